"""Ctrl-C, a kill and a closed terminal all quit as the menu does."""

import signal
import socket
from collections.abc import Callable

from PySide6.QtCore import QObject, QSocketNotifier, QTimer

ENDINGS = [number for number in signal.Signals if number.name in ("SIGINT", "SIGTERM", "SIGHUP", "SIGBREAK")]


def quit_on_signals(quit_now: Callable[[], object], parent: QObject) -> None:
    """Python handles a signal only when it next runs, so a socket wakes Qt's loop for it.

    One that was ignored, as under `nohup`, still is. A second of the same kind ends the process at once.
    """

    def handle(number: int, _frame: object) -> None:
        signal.signal(number, signal.SIG_DFL)
        QTimer.singleShot(0, quit_now)  # not here, in the middle of whatever was running

    reader, writer = socket.socketpair()
    writer.setblocking(False)
    signal.set_wakeup_fd(writer.detach())
    notifier = QSocketNotifier(reader.fileno(), QSocketNotifier.Type.Read, parent)
    notifier.activated.connect(lambda: reader.recv(64))
    for number in ENDINGS:
        if signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, handle)
