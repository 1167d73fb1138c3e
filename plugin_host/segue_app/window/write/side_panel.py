"""What Segue heard, the task, the controls and the Generate button."""

from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import QRegularExpression, Qt
from PySide6.QtGui import QAction, QRegularExpressionValidator
from PySide6.QtWidgets import QFrame, QLineEdit

from segue.controls import CHOICES, RANGES, Controls
from segue.errors import SegueError
from segue.music.song import Song
from segue.music.symbols import key_name, pitch_name
from segue.music.theory import Key, Meter
from segue.project.work import MOST_BARS, MOST_TAKES, meter, plan, tempo_bpm
from segue_app.window.commands import button_for
from segue_app.window.controllers.composer import WRITING, Composer
from segue_app.window.roll.backdrop import engraved
from segue_app.window.widgets import theme
from segue_app.window.widgets.controls import (
    Button,
    Choice,
    Number,
    Segmented,
    ValueSlider,
    column,
    describe,
    frame,
    grid,
    label,
    literal,
    rule,
    scrolling,
    tick,
)

WIDTH = 312
CONTENTS = {"melody": "A melody", "chords": "Chords", "bass": "A bass line", "both": "Both parts"}
METERS = [Meter(*pair) for pair in ((2, 2), (2, 4), (3, 4), (4, 4), (5, 4), (6, 4), (7, 4))]
METERS += [Meter(beats, 8) for beats in (3, 5, 6, 7, 9, 12)]
JOBS = {
    "continue": ("Continue", "More bars of melody and chords"),
    "harmonize": ("Chords", "Chords for the melody"),
    "melody": ("Melody", "A melody over the chords"),
    "redo": ("Rewrite", "Rewrite the selected bars, so that they lead into what follows"),
    "new": ("New", "A new song from nothing"),
}
SLIDERS = {
    "temperature": ("Adventure", "From a safe melody to a surprising one"),
    "density": ("Note density", "Fewer or more melody notes than your clip has"),
    "chord_rate": ("Chord rate", "Slower or faster chord changes than your clip has"),
    "echo": ("Echo", "Further from or closer to what has been heard"),
    "chord_temperature": ("Chord colour", "From safe chords to surprising ones"),
}
LISTS = {
    "style": ("Style", "The kind of music to lean towards"),
    "ending": ("Ending", "Open goes on, Final comes to rest, and Loop leads back to the start"),
    "voicing": ("Voicing", "How new chords are played"),
}


class Heard(QFrame):
    def __init__(self, composer: Composer) -> None:
        super().__init__()
        keys = [Key(tonic, mode) for mode in ("major", "minor") for tonic in range(12)]
        self.contents = Choice("The clip holds", CONTENTS, "Which parts your clip has")
        self.track = Choice("Melody track", {None: "None"}, "The track that carries the tune")
        self.key = Choice("Key", {key: key_name(key)[0] + engraved(key_name(key)[1:]) for key in keys})
        self.meter = Choice("Meter", {meter: str(meter) for meter in METERS})
        self.tempo = Number("Tempo", 4, 1000, 2, " bpm")
        self.downbeat = Number(
            "First downbeat", -64, 9999, 3, " beats in", "Quarter notes from the clip's start to its first bar line"
        )
        self.downbeat.setSingleStep(0.5)

        def hold(contents: str) -> None:
            composer.correct(contents=contents, **({"melody_track": None} if contents in ("chords", "bass") else {}))

        self.contents.picked.connect(hold)
        self.track.picked.connect(
            lambda track: composer.correct(melody_track=track, contents="chords" if track is None else None)
        )
        self.key.picked.connect(lambda key: composer.correct(key=Key(*key)))
        self.meter.picked.connect(lambda meter: composer.correct(meter=Meter(*meter)))
        self.tempo.picked.connect(composer.set_tempo)
        self.downbeat.picked.connect(lambda quarters: composer.correct(first_downbeat_quarters=quarters))
        fields = grid(2, self.contents, self.track, self.key, self.meter, self.tempo, self.downbeat)
        self.setLayout(column(label("What Segue heard", "heading"), fields))

    def show_song(self, song: Song) -> None:
        blank, clip, sheet = song.contents == "nothing", song.clip, song.sheet
        tracks = {index: track.name or f"Track {index + 1}" for index, track in enumerate(clip.tracks) if track.notes}
        self.track.set_choices({None: "None", **tracks})
        self.track.show_value(
            next((part.track for part in song.parts if part.role == "melody" and part.track in tracks), None)
        )
        self.contents.set_choices({"nothing": "Nothing yet"} if blank else CONTENTS)
        self.contents.show_value(song.contents)
        self.key.show_value(sheet.key)
        self.meter.show_value(meter(song))
        self.tempo.show_value(tempo_bpm(song))
        downbeat = song.pulse_to_tick(sheet.bars[0].end_pulse if sheet.pickup else 0)
        self.downbeat.show_value(downbeat / clip.ticks_per_quarter)
        if (unit := " beat in" if self.downbeat.value() == 1 else " beats in") != self.downbeat.suffix():
            self.downbeat.setSuffix(unit)
        for control in (self.contents, self.track, self.downbeat):
            control.setEnabled(not blank)


class SidePanel(QFrame):
    def __init__(self, composer: Composer, generate: QAction) -> None:
        super().__init__()
        self.setProperty("role", "panel")
        self.setFixedWidth(WIDTH)
        self._composer = composer
        self.heard = Heard(composer)

        self.job = Segmented({job: text for job, (text, _) in JOBS.items()})
        for job, (text, tip) in JOBS.items():
            describe(self.job.buttons[job], text, tip)
            self.job.buttons[job].setFont(theme.font(12))
        self.job.picked.connect(lambda job: composer.set_task(job=job))
        self.bars, self.takes = Number("Bars", 1, MOST_BARS), Number("Takes", 1, MOST_TAKES)
        self.bars.picked.connect(lambda bars: composer.set_task(bars=int(bars)))
        self.takes.picked.connect(lambda takes: composer.set_task(takes=int(takes)))
        self.seed = QLineEdit(placeholderText="Random")
        self.seed.setValidator(QRegularExpressionValidator(QRegularExpression("[0-9]{0,18}"), self))
        describe(self.seed, "Seed", "The same seed and settings give the same takes")
        self.seed.textEdited.connect(lambda text: composer.set_task(seed=int(text) if text else None))

        self.controls = self._controls()
        self.ticks = {
            name: tick(text, tip, partial(self._set, name))
            for name, text, tip in (
                ("bass", "Add a bass line", "Under new chords"),
                ("in_key", "Stay in the key", "Only the key's own notes and chords"),
            )
        }
        control = self.controls
        self.more = frame(
            column(
                control["chord_temperature"],
                grid(2, control["lowest_pitch"], control["highest_pitch"], control["candidates"], self.seed),
                2,
                self.ticks["in_key"],
                6,
            )
        )
        self.more.hide()
        self.disclose = Button("More controls", "disclosure")
        self.disclose.setIcon(theme.icon("right", theme.MUTED.name()))
        self.disclose.clicked.connect(self._toggle_more)
        task = column(
            label("What to write", "heading"),
            self.job,
            grid(3, self.bars, self.takes, control["style"]),
            grid(2, control["voicing"], control["ending"]),
            2,
            column(*(control[name] for name in ("temperature", "density", "chord_rate", "echo")), spacing=6),
            2,
            self.ticks["bass"],
            self.disclose,
            self.more,
        )
        self._scroll = scrolling(column(self.heard, 8, task, None, margins=(16, 14, 16, 4)))

        self.plan = label(role="muted", wrap=True)
        self.plan.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.generate = button_for(generate, text="Generate", role="primary")
        self.generate.setFixedHeight(38)
        foot = column(self.plan, self.generate, margins=(16, 10, 16, 14))
        self.setLayout(column(self._scroll, rule(), foot, spacing=0))

    def refresh(self) -> None:
        work = self._composer.document.work
        if not work.kept:
            return
        if self._composer.worker.idle:  # or a number that is being stepped through would jump back
            self.heard.show_song(work.kept.song)
        self.job.show_value(work.task.job)
        self.bars.show_value(work.task.bars)
        self.bars.setEnabled(work.task.job in ("continue", "new"))
        self.takes.show_value(work.task.takes)
        if work.task.seed != (int(self.seed.text()) if self.seed.text() else None):
            self.seed.setText("" if work.task.seed is None else str(work.task.seed))
        for name, control in self.controls.items():
            control.show_value(getattr(work.controls, name))
        for name, box in self.ticks.items():
            box.setChecked(getattr(work.controls, name))
        verb = f"Generate with {Path(work.model_path).name}" if work.model_path else "Generate"
        verb = self.generate.fontMetrics().elidedText(verb, Qt.TextElideMode.ElideRight, WIDTH - 72)
        self.generate.setText("Writing…" if self._composer.worker.doing == WRITING else literal(verb))
        try:
            self.plan.setText(plan(work).text)
        except SegueError as obstacle:
            self.plan.setText(str(obstacle))

    def _controls(self) -> dict[str, ValueSlider | Choice | Number]:
        made: dict[str, ValueSlider | Choice | Number] = {}
        for name, (text, tip) in SLIDERS.items():
            low, high = RANGES[name]
            spell = (lambda value: f"{value:+.0%}" if value else "0") if low < 0 else "{:.2f}".format
            made[name] = ValueSlider(text, low, high, getattr(Controls(), name), tip=tip, spell=spell)
        for name, (text, tip) in LISTS.items():
            made[name] = Choice(text, {value: value.capitalize() for value in CHOICES[name]}, tip)
        pitches = {pitch: engraved(pitch_name(pitch)) for pitch in range(36, 97)}
        made["lowest_pitch"] = Choice("Lowest note", {0: "Any", **pitches}, "Of the melody. Middle C is C4.")
        made["highest_pitch"] = Choice("Highest note", {127: "Any", **pitches}, "Of the melody. Middle C is C4.")
        made["candidates"] = Number("Best of", *RANGES["candidates"], tip="Draws for each take. The best one is kept.")
        for name, control in made.items():
            control.picked.connect(partial(self._set, name))
        return made

    def _set(self, name: str, value: Any) -> None:
        self._composer.set_controls(**{name: int(value) if name == "candidates" else value})

    def _toggle_more(self) -> None:
        opening = self.more.isHidden()
        self.more.setVisible(opening)
        self.disclose.setIcon(theme.icon("down" if opening else "right", theme.MUTED.name()))
        if opening:
            bar = self._scroll.verticalScrollBar()
            bar.rangeChanged.connect(lambda _, end: bar.setValue(end), Qt.ConnectionType.SingleShotConnection)
