"""Opening, restoring and saving session files."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject

from segue.errors import SegueError
from segue.project.session import load_session, save_session
from segue_app.window.controllers.autosave import Autosave, Autosaved, recent, stamp
from segue_app.window.controllers.composer import Composer
from segue_app.window.controllers.pages import Pages
from segue_app.window.controllers.workers import Worker


class Sessions(QObject):
    def __init__(self, composer: Composer, autosave: Autosave, pages: Pages, parent: QObject) -> None:
        super().__init__(parent)
        self.worker = Worker(self)
        self._composer, self._document, self._autosave, self._pages = composer, composer.document, autosave, pages

    def open(self, path: Path) -> None:
        def mark_saved() -> None:
            self._document.mark_saved(self._document.work, path)

        self._pages.turn_to("write")
        self._composer.open(f"Open {path.name}", lambda _: load_session(path), generate=False, then=mark_saved)

    def restore(self, saved: Autosaved) -> None:
        """It goes on being saved where it was, which is not a file that Save writes to."""
        adopt = partial(self._autosave.adopt, saved, stamp(saved.path))
        self._pages.turn_to("write")
        self._composer.open("Restore", lambda _: load_session(saved.path), generate=False, then=adopt)

    def restore_last(self) -> None:
        def found(last: list[Autosaved]) -> None:
            if not last:
                raise SegueError("There is no earlier work to reopen.")
            self.restore(last[0])

        self.worker.run(lambda: recent(1), found)

    def save_to(self, path: Path) -> None:
        work = self._document.work
        self.worker.run(lambda: save_session(work, path), lambda _: self._document.mark_saved(work, path), "Saving")
