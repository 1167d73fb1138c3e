"""Starting the app: first the window, and only then whatever is slow."""

import gc
import sys
from contextlib import suppress
from pathlib import Path

from PySide6.QtCore import QEvent, Signal
from PySide6.QtGui import QFileOpenEvent
from PySide6.QtWidgets import QApplication

from segue.errors import SegueError
from segue_app.window import folders
from segue_app.window.shell import Shell
from segue_app.window.widgets import theme

LOG_BYTES = 1_000_000


class Application(QApplication):
    """macOS names the files to open in events, which may come before the window is ready for them."""

    asked_to_open = Signal()

    def __init__(self, path: Path | None) -> None:
        self.to_open = path
        super().__init__(theme.ARGUMENTS)

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QFileOpenEvent):
            self.to_open = Path(event.file())
            self.asked_to_open.emit()
        return super().event(event)


def _start_log() -> None:
    import logging.handlers

    with suppress(OSError, SegueError):  # a log that cannot be written is no reason not to run
        path = folders.with_folder(folders.log_file())
        handler = logging.handlers.RotatingFileHandler(path, "a", LOG_BYTES, 1, "utf-8", errors="backslashreplace")
        handler.setFormatter(logging.Formatter("%(asctime)s %(levelname)s %(message)s"))
        logging.getLogger("segue").addHandler(handler)


def _wake(app: Application, shell: Shell) -> None:
    import signal

    from segue_app.window.controllers.workers import explain
    from segue_app.window.main_window import MainWindow

    gc.enable()
    _start_log()
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Python would not see it while Qt waits; the work is autosaved
    window = MainWindow(shell)
    sys.excepthook = lambda _kind, error, _trace: window.complain(explain(error))
    app.asked_to_open.connect(lambda: window.files.open(app.to_open) if app.to_open else None)
    window.start(app.to_open)


def run(path: Path | None) -> int:
    app = Application(path)
    app.setDesktopFileName("segue")
    theme.apply(app)
    shell = Shell()
    shell.shown.connect(lambda: _wake(app, shell))
    shell.show()
    return app.exec()
