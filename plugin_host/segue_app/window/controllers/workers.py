"""Slow work, done off the window's thread."""

import logging
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from typing import Any, TypeVar

from PySide6.QtCore import QObject, Qt, Signal

from segue.errors import SegueError

Result = TypeVar("Result")
log = logging.getLogger("segue")


def explain(error: BaseException) -> str:
    """What to tell the user. A fault's traceback goes to the log."""
    if isinstance(error, SegueError):
        return str(error)
    log.error("Unexpected error", exc_info=error)
    return "Segue ran into a fault of its own. Your work is unharmed, and the log has the details."


class Worker(QObject):
    """Runs jobs in order on a thread, and hands each result back on the window's thread."""

    failed = Signal(str)
    busy_changed = Signal()
    _finished = Signal(object)

    def __init__(self, parent: QObject, threads: int = 1) -> None:
        super().__init__(parent)
        self._pool = ThreadPoolExecutor(threads)
        self._pending: dict[Future[Any], tuple[Callable[[Any], object] | None, str]] = {}
        self._finished.connect(self._deliver, Qt.ConnectionType.QueuedConnection)

    @property
    def idle(self) -> bool:
        return not self._pending

    @property
    def doing(self) -> str:
        """What to tell someone who is waiting."""
        return next((doing for _, doing in self._pending.values() if doing), "")

    def run(self, job: Callable[[], Result], then: Callable[[Result], object] | None = None, doing: str = "") -> None:
        future = self._pool.submit(job)
        self._pending[future] = then, doing
        future.add_done_callback(self._finished.emit)
        self.busy_changed.emit()

    def cancel(self) -> None:
        """Drop the jobs that wait, and the result of any that has begun."""
        pending, self._pending = self._pending, {}
        for future in pending:
            future.cancel()
        if pending:
            self.busy_changed.emit()

    def wait(self) -> None:
        """Deliver the results of the jobs begun so far, here and now."""
        for future in list(self._pending):
            wait([future])
            self._deliver(future)

    def close(self) -> None:
        """Wait for the jobs that were not cancelled."""
        self._pool.shutdown()
        self._pending.clear()

    def _deliver(self, future: Future[Any]) -> None:
        if future not in self._pending:
            return
        then, _ = self._pending.pop(future)
        try:
            result = future.result()
            if then:
                then(result)
        except Exception as error:
            self.failed.emit(explain(error))
        self.busy_changed.emit()
