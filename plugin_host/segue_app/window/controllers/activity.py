"""Everything that the window's workers are busy with, seen as one."""

from collections.abc import Callable

from PySide6.QtCore import QObject, Signal

from segue_app.window.controllers.workers import Worker


class Activity(QObject):
    changed = Signal()
    failed = Signal(str)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.workers: list[Worker] = []
        self._cancels: list[Callable[[], object]] = []

    def watch(self, *workers: Worker, cancel: Callable[[], object] | None = None) -> None:
        """Their failures are told, and the header says what they are doing. Its Cancel button calls `cancel`."""
        for worker in workers:
            self.workers.append(worker)
            worker.failed.connect(self.failed)
            worker.busy_changed.connect(self.changed)
        if cancel:
            self._cancels.append(cancel)

    @property
    def doing(self) -> str:
        return next((worker.doing for worker in self.workers if worker.doing), "")

    @property
    def idle(self) -> bool:
        return all(worker.idle for worker in self.workers)

    def cancel(self) -> None:
        for cancel in self._cancels:
            cancel()

    def close(self) -> None:
        for worker in self.workers:
            worker.close()
