"""The rack that the next start begins with."""

from dataclasses import fields, replace

from PySide6.QtCore import QObject, QTimer

from segue.project.work import Work
from segue_app.window import folders
from segue_app.window.controllers.autosave import DELAY_MS
from segue_app.window.controllers.document import Document
from segue_app.window.controllers.rack import last_rack
from segue_app.window.controllers.workers import Worker


class RackMemory(QObject):
    """It takes in only what the musician changes by hand, so the rack of a session that is opened never replaces it."""

    def __init__(self, document: Document, parent: QObject) -> None:
        super().__init__(parent)
        self.worker = Worker(self)
        self._document = document
        self._before = document.work
        self._changed: set[str] = set()  # the names of the rack's fields that wait to be written
        self._timer = QTimer(self, singleShot=True, interval=DELAY_MS)
        self._timer.timeout.connect(self.flush)
        document.changed.connect(self._note_change)

    def flush(self) -> None:
        changes = {name: getattr(self._before.rack, name) for name in self._changed}
        self._changed = set()
        if changes:
            self.worker.run(lambda: replace(last_rack(), **changes).save(folders.with_folder(folders.last_rack())))

    def _note_change(self) -> None:
        before, work = self._before, self._document.work
        if work.identity != before.identity:
            self.flush()
        elif work.rack is not before.rack:
            self._changed |= _differences(before, work)
            if not self._timer.isActive():
                self._timer.start()
        self._before = work


def _differences(before: Work, after: Work) -> set[str]:
    """A part's own strip belongs to its song. What should last has gone to its role too."""
    names = (field.name for field in fields(after.rack) if field.name != "parts")
    return {name for name in names if getattr(before.rack, name) != getattr(after.rack, name)}
