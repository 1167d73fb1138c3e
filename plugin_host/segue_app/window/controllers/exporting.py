"""The pieces of the song on show, as files."""

from pathlib import Path
from threading import Event

from PySide6.QtWidgets import QWidget

from segue.errors import SegueError
from segue.project.excerpts import excerpt, piece_name
from segue.project.work import Work
from segue_app.window.controllers.document import Document
from segue_app.window.controllers.sound import Sound
from segue_app.window.widgets.dragging import AUDIO_FILES, Export, Exporter, midi_export


class Exports(Exporter):
    def __init__(self, document: Document, sound: Sound, window: QWidget) -> None:
        super().__init__(window)
        self._document, self._sound, self._window = document, sound, window

    def of(self, work: Work, piece: str) -> Export:
        assert work.shown
        clip, name = excerpt(work.shown, piece), piece_name(work, piece)
        rack = self._sound.rack

        def render(path: Path, cancel: Event) -> None:
            if not self._sound.studio:
                raise SegueError("The sound is still starting. Try again in a moment.")
            self._sound.studio.render_file(clip, rack, path, cancel=cancel)

        return Export(name, AUDIO_FILES, render, (clip, rack)) if piece == "audio" else midi_export(clip, name)

    def save_piece(self, piece: str) -> None:
        self.save(self.of(self._document.work, piece), self._window)

    def copy_piece(self, piece: str) -> None:
        self.copy(self.of(self._document.work, piece))
