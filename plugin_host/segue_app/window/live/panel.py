"""The Live page's settings, and its Start button."""

from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QFrame

from segue.controls import CHOICES, RANGES
from segue.live.settings import MOST_TRADE_BARS, Settings
from segue.music.theory import Key, Meter
from segue_app.window.live.rig import Setup
from segue_app.window.widgets.choices import KEYS, LISTS, METERS, PANEL_WIDTH
from segue_app.window.widgets.controls import (
    Button,
    Choice,
    Number,
    Segmented,
    ValueSlider,
    column,
    describe,
    grid,
    label,
    row,
    rule,
    scrolling,
    tick,
)
from segue_host.live.clocks import FASTEST_BPM, SLOWEST_BPM
from segue_host.live.ports import HAS_VIRTUAL_PORTS, Ports

MODES = {
    "accompany": "You play a melody. Segue listens for two bars, then plays chords and bass.",
    "solo": "You hold chords, and Segue plays a melody over them.",
    "trade": "You play a few bars, and Segue answers with as many.",
}
CLOCKS = {"own": "Segue's own", "midi": "MIDI clock", "link": "Ableton Link"}
SLIDERS = {
    "chord_rate": ("Chord rate", "Slower or faster chord changes"),
    "chord_temperature": ("Chord colour", "From safe chords to surprising ones"),
    "density": ("Note density", "Fewer or more notes in Segue's melody"),
    "temperature": ("Adventure", "From a safe melody to a surprising one"),
}


class Panel(QFrame):
    rewired = Signal()  # by a choice that needs a new jam
    steered = Signal()  # by one that a running jam can take

    def __init__(self) -> None:
        super().__init__()
        self.setProperty("role", "panel")
        self.setFixedWidth(PANEL_WIDTH)
        self.setup = Setup(Settings(), "own", 100.0, True, None, None)
        self._running = False

        self.mode = Segmented({mode: mode.capitalize() for mode in MODES})
        for mode, tip in MODES.items():
            describe(self.mode.buttons[mode], mode.capitalize(), tip)
        self.key = Choice("Key", {None: "By ear", **KEYS})
        self.meter = Choice("Meter", {meter: str(meter) for meter in METERS})
        self.bars = Number("Bars a turn", 1, MOST_TRADE_BARS)
        self.clock = Choice("Clock", CLOCKS, "Ableton Link uses the local network, and only while a jam runs")
        self.tempo = Number("Tempo", SLOWEST_BPM, FASTEST_BPM, 1, " bpm")
        self.midi_in = Choice("MIDI in", {None: "Every input"})
        self.midi_out = Choice("MIDI out", {}, "Segue's melody is on channel 2, its chords on 3 and its bass on 4")
        self.mode.picked.connect(lambda mode: self._settle(mode=mode))
        self.key.picked.connect(lambda key: self._settle(key=key and Key(*key)))
        self.meter.picked.connect(lambda meter: self._settle(meter=Meter(*meter)))
        self.bars.picked.connect(lambda bars: self._settle(trade_bars=int(bars)))
        self.clock.picked.connect(lambda clock: self.rewire(clock=clock, click=clock == "own"))
        self.midi_in.picked.connect(lambda name: self.rewire(midi_in=name))
        self.midi_out.picked.connect(lambda name: self.rewire(midi_out=name))
        self.tempo.picked.connect(lambda bpm: self._steer(bpm=bpm))

        self.controls: dict[str, ValueSlider | Choice] = {
            name: Choice(LISTS[name][0], {value: value.capitalize() for value in CHOICES[name]}, LISTS[name][1])
            for name in ("voicing", "style")
        }
        for name, (text, tip) in SLIDERS.items():
            self.controls[name] = ValueSlider(text, *RANGES[name], getattr(self.setup.settings.controls, name), tip=tip)
        for name, control in self.controls.items():
            control.picked.connect(partial(self._control, name))
        self.bass = tick("Bass", "A bass line under the chords", partial(self._control, "bass"))
        self.click = tick("Click", "On every beat", lambda click: self._steer(click=click))
        self.sound = tick("Sound", "Play through the rack. Turn it off if your DAW makes the sound.", self._sounded)
        self.sound.setChecked(True)

        self.plan, self.trouble = label(role="muted", wrap=True), label(role="muted", wrap=True)
        self.plan.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.start = Button("Start", "primary", tip="Start or stop the jam (Space)")
        self.start.setFixedHeight(38)
        choices = column(
            label("What to play", "heading"),
            self.mode,
            grid(3, self.key, self.meter, self.bars),
            grid(2, self.controls["voicing"], self.controls["style"]),
            2,
            column(*(self.controls[name] for name in SLIDERS), spacing=6),
            10,
            label("Time and ports", "heading"),
            grid(2, self.clock, self.tempo, self.midi_in, self.midi_out),
            2,
            row(self.sound, self.click, self.bass),
            self.trouble,
            None,
            margins=(16, 14, 16, 4),
        )
        foot = column(self.plan, self.start, margins=(16, 10, 16, 14))
        self.setLayout(column(scrolling(choices), rule(), foot, spacing=0))
        self.show_running(False)

    def rewire(self, **changes: Any) -> None:
        self.setup = self.setup._replace(**changes)
        self.show_running(self._running)
        self.rewired.emit()

    def show_running(self, running: bool) -> None:
        self._running, setup, settings = running, self.setup, self.setup.settings
        self.start.setText("Stop" if running else "Start")
        self.plan.setText(MODES[settings.mode])
        self.mode.show_value(settings.mode)
        self.meter.show_value(settings.meter)
        self.bars.show_value(settings.trade_bars)
        self.tempo.show_value(setup.bpm)
        self.click.setChecked(setup.click)
        self.bass.setChecked(settings.controls.bass)
        for control in (self.mode, self.key, self.meter, self.clock, self.midi_in, self.midi_out):
            control.setEnabled(not running)
        self.bars.setEnabled(not running and settings.mode == "trade")
        self.tempo.setEnabled(setup.clock != "midi")

    def show_ports(self, ports: Ports | None) -> None:
        own = "Segue's port" if ports and HAS_VIRTUAL_PORTS else "None"
        for choice, default, names, chosen in (
            (self.midi_in, "Every input", ports.sources if ports else [], self.setup.midi_in),
            (self.midi_out, own, ports.destinations if ports else [], self.setup.midi_out),
        ):
            if not choice.view().isVisible():
                choice.set_choices({None: default, **{name: name for name in (*names, chosen) if name}})
                choice.show_value(chosen)
        self.trouble.setText("" if ports else "No MIDI system is running, so only the computer's keyboard plays.")

    def _settle(self, **changes: Any) -> None:
        self.rewire(settings=replace(self.setup.settings, **changes))

    def _steer(self, **changes: Any) -> None:
        self.setup = self.setup._replace(**changes)
        self.steered.emit()

    def _control(self, name: str, value: object) -> None:
        changes: dict[str, Any] = {name: value}
        self._steer(settings=replace(self.setup.settings, controls=replace(self.setup.settings.controls, **changes)))

    def _sounded(self, _: bool) -> None:
        self.steered.emit()
