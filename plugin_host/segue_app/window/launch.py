"""Starting the app: the log, the theme, the window, and only then whatever is slow."""

import logging
import signal
import sys
from contextlib import suppress
from pathlib import Path

from PySide6.QtCore import QEvent, QObject, QTimer
from PySide6.QtGui import QFileOpenEvent
from PySide6.QtWidgets import QApplication

from segue.errors import SegueError
from segue_app.window import folders, theme
from segue_app.window.main_window import MainWindow
from segue_app.window.workers import explain, log

LOG_BYTES = 1_000_000


def start_log() -> None:
    from logging.handlers import RotatingFileHandler

    with suppress(OSError, SegueError):  # a log that cannot be written is no reason not to run
        path = folders.with_folder(folders.log_file())
        handler = RotatingFileHandler(path, "a", LOG_BYTES, 1, "utf-8", errors="backslashreplace")
        handler.setFormatter(logging.Formatter("%(asctime)s %(levelname)s %(message)s"))
        log.addHandler(handler)


class Launcher(QObject):
    """Wakes the window after its first frame, and passes on files that macOS opens with the app."""

    def __init__(self, window: MainWindow, path: Path | None) -> None:
        super().__init__(window)
        self._window, self._path = window, path
        self._asleep = True
        window.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if isinstance(event, QFileOpenEvent):
            self._window.files.open(Path(event.file()))
        elif self._asleep and event.type() == QEvent.Type.Paint:
            self._asleep = False
            QTimer.singleShot(0, self._wake)
        return False

    def _wake(self) -> None:
        start_log()
        self._window.wake(self._path)


def run(path: Path | None) -> int:
    app = QApplication(["Segue"])
    app.setDesktopFileName("segue")
    theme.apply(app)
    window = MainWindow()
    launcher = Launcher(window, path)
    if sys.platform == "darwin":
        app.installEventFilter(launcher)
    sys.excepthook = lambda _kind, error, _trace: window.complain(explain(error))
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Python would not see it while Qt waits; the work is autosaved
    window.show()
    return app.exec()
