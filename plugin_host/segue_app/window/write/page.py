"""The Write page: the side panel, the piano roll and the takes, joined to the document."""

from dataclasses import replace

from PySide6.QtWidgets import QFrame

from segue_app.window.commands import Command, Commands, button_for
from segue_app.window.controllers.audition import Audition
from segue_app.window.controllers.composer import WRITING, Composer
from segue_app.window.controllers.exporting import Exports
from segue_app.window.controllers.pages import Pages
from segue_app.window.controllers.sound import Sound
from segue_app.window.roll.view import Roll
from segue_app.window.widgets import theme
from segue_app.window.widgets.controls import ElidedLabel, column, row, rule
from segue_app.window.widgets.dragging import Handle
from segue_app.window.write.side_panel import SidePanel
from segue_app.window.write.takes import Takes


class WritePage(QFrame):
    def __init__(
        self, composer: Composer, sound: Sound, audition: Audition, exports: Exports, commands: Commands, pages: Pages
    ) -> None:
        super().__init__()
        self._composer, self._document, self._sound, self._exports = composer, composer.document, sound, exports
        self._audition, self._identity, actions = audition, "", commands.actions
        self.panel = SidePanel(composer, actions["generate"])
        self.roll, self.takes = Roll(), Takes(actions["take0"])
        commands.add("Edit", Command("chord", "&Type a chord", "T", self.roll.type_chord, pages.writing))
        commands.add(
            "View",
            Command("in", "Zoom &in", "+; =; Ctrl++; Ctrl+=", lambda: self.roll.zoom(1.5), pages.writing),
            Command("out", "Zoom &out", "-; Ctrl+-", lambda: self.roll.zoom(1 / 1.5), pages.writing),
            Command("fit", "&Fit the song", "F", self.roll.fit, pages.writing),
            Command("roll", "Go to the &piano roll", "P", self.roll.setFocus, pages.writing),
        )
        self.locks = {part: button_for(actions[f"lock_{part}"], text=f"Lock {part}") for part in ("melody", "chords")}
        self.rewrite = button_for(actions["rewrite"], text="Rewrite", role="")
        self.hint = ElidedLabel("muted")
        self.hint.setText("Space plays. Drag to select bars. Click a chord to change it.")
        zoom = (button_for(actions[name], icon) for name, icon in (("out", "minus"), ("in", "plus"), ("fit", "fit")))
        tools = row(*self.locks.values(), None, self.hint, self.rewrite, 12, *zoom, spacing=2, margins=(8, 6, 10, 4))
        centre = column(tools, self.roll, rule(), self.takes, spacing=0)
        self.setLayout(row(self.panel, rule(vertical=True), centre, spacing=0))

        self.roll.sought.connect(sound.seek)
        self.roll.selected.connect(audition.select)
        self.roll.chord_typed.connect(lambda span, text: composer.type_chords(span, text))
        self.takes.heard.connect(audition.hear_or_pause)
        self.takes.kept.connect(composer.choose)
        self.takes.kept.connect(lambda _: composer.keep())
        self.takes.pulled.connect(self._pull)
        self.takes.saved.connect(exports.save_piece)
        self._document.changed.connect(self.refresh)
        composer.worker.busy_changed.connect(self.refresh)
        composer.wrote.connect(self._turn_to_takes)
        sound.moved.connect(lambda: self.roll.show_playhead(sound.playhead_pulse, follow=not sound.playing))
        sound.started.connect(lambda: self.roll.show_playhead(sound.playhead_pulse, follow=True))
        sound.changed.connect(lambda: self.takes.show_playing(sound.playing))
        self.refresh()

    def refresh(self) -> None:
        work = self._document.work
        if not (work.kept and work.shown):
            return
        bars = work.selected_bars
        self.panel.refresh()
        self.takes.show_work(work, self._composer.worker.doing == WRITING)
        self.roll.show_version(work.shown, work.takes, bars)
        if work.identity != self._identity:
            self._identity = work.identity
            self.roll.frame(work.shown.new_bars)
            self._audition.cue()
        for (part, lock), colour in zip(self.locks.items(), (theme.MELODY, theme.CHORDS), strict=True):
            lock.setIcon(theme.icon("locked" if work.task.locked == part else "unlocked", colour.name()))
        self.rewrite.setVisible(bars is not None)
        self.hint.setVisible(bars is None)
        self.rewrite.setText(f"Rewrite {bars.name(work.shown.song.sheet)}" if bars else "")

    def _turn_to_takes(self) -> None:
        work = self._document.work
        if work.shown and not work.selected_bars:
            self.roll.frame(work.shown.new_bars)
        self._audition.cue()

    def _pull(self, piece: str, take: int | None, handle: Handle) -> None:
        work = self._document.work
        self._exports.drag(self._exports.of(work if take is None else replace(work, chosen=take), piece), handle)
