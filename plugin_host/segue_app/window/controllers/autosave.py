"""Every song is saved as it changes, each to a file of its own, so that neither a crash nor quitting loses it.

A lock beside the file says that a window has it open. A lock whose process is gone says that Segue was cut off.
"""

from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from PySide6.QtCore import QLockFile, QObject, QTimer

from segue.project.work import SESSION_SUFFIX, Work
from segue_app.window import folders
from segue_app.window.controllers.document import Document
from segue_app.window.controllers.workers import Worker

DELAY_MS = 400


class Autosaved(NamedTuple):
    path: Path
    when: datetime
    interrupted: bool

    @property
    def title(self) -> str:
        return self.path.stem.rpartition(" ")[0]

    @property
    def identity(self) -> str:
        return self.path.stem.rpartition(" ")[2]


def _lock(path: Path) -> QLockFile:
    lock = QLockFile(str(path.with_suffix(".lock")))
    lock.setStaleLockTime(0)  # stale only when its process is gone, however old it is
    return lock


def recent(count: int) -> list[Autosaved]:
    """Newest first, leaving out what a window has open."""
    found: list[Autosaved] = []
    paths = (path for path in folders.autosaves().glob(f"*{SESSION_SUFFIX}") if not path.name.startswith("."))
    for seconds, path in sorted(((path.stat().st_mtime, path) for path in paths), reverse=True):
        if locked := path.with_suffix(".lock").exists():
            if not (lock := _lock(path)).tryLock(0):
                continue
            lock.unlock()
        found.append(Autosaved(path, datetime.fromtimestamp(seconds), locked))
        if len(found) == count:
            break
    return found


class Autosave(QObject):
    def __init__(self, document: Document, parent: QObject) -> None:
        super().__init__(parent)
        self.worker = Worker(self)
        self._document = document
        self._waiting: Work | None = None
        self._rack = document.work.rack
        self._held: tuple[Path, QLockFile] | None = None  # touched only by the worker
        self._timer = QTimer(self, singleShot=True, interval=DELAY_MS)
        self._timer.timeout.connect(self.flush)
        document.changed.connect(self._note_change)

    @property
    def idle(self) -> bool:
        return self._waiting is None and self.worker.idle

    def flush(self) -> None:
        work, self._waiting = self._waiting, None
        if work:
            self.worker.run(lambda: self._write(work))

    def close(self) -> None:
        """Save for the last time, here and now. Raises SegueError if that fails."""
        self._timer.stop()
        self.worker.wait()
        self._waiting = None
        if self._document.unsaved or self._document.work.rack != self._rack:
            self._write(self._document.work)
        self._hold(None)

    def _note_change(self) -> None:
        work = self._document.work
        if self._waiting and self._waiting.identity != work.identity:
            self.flush()
        if self._document.unsaved or self._waiting or work.rack != self._rack:
            self._waiting = work
            if not self._timer.isActive():  # not restarted, or a long gesture would put it off for ever
                self._timer.start()

    def _write(self, work: Work) -> None:
        from segue.project.session import save_session

        if work.kept:
            path = folders.autosaves() / f"{folders.file_stem(work.title)} {work.identity}{SESSION_SUFFIX}"
            self._hold(folders.with_folder(path))
            save_session(work, path)
        if work.rack != self._rack:
            work.rack.save(folders.with_folder(folders.last_rack()))
            self._rack = work.rack

    def _hold(self, path: Path | None) -> None:
        if self._held and self._held[0] != path:
            self._held[1].unlock()
            self._held = None
        if path and not self._held:
            self._held = path, _lock(path)
            self._held[1].tryLock(0)
