"""Starting the app: first the window, and only then whatever is slow."""

import gc
import signal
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
        # macOS also sends each of the process's arguments as a file to open, and Qt drops only those that it was given.
        super().__init__([*sys.orig_argv, *theme.STYLE])
        self.setApplicationName("Segue")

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
    from segue_app.window.controllers.signals import quit_on_signals
    from segue_app.window.controllers.workers import explain
    from segue_app.window.main_window import MainWindow

    gc.enable()
    _start_log()
    window = MainWindow(shell)
    quit_on_signals(window.quit_unasked, app)
    sys.excepthook = lambda _kind, error, _trace: window.notices.complain(explain(error))
    app.asked_to_open.connect(lambda: window.openers.open(app.to_open) if app.to_open else None)
    window.start(app.to_open)


def run(path: Path | None) -> int:
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # until there is work to save
    app = Application(path)
    app.setDesktopFileName("segue")
    theme.apply(app)
    shell = Shell()
    shell.shown.connect(lambda: _wake(app, shell))
    shell.show()
    return app.exec()
