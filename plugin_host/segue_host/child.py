"""The process that a plugin lives in: `python -m segue_host.child`, or a frozen Segue's `--plugin-child`."""

import ctypes
import os
import signal
import sys
from contextlib import suppress
from typing import NoReturn

_PR_SET_PDEATHSIG = 1


def main() -> NoReturn:
    # The pipes come off the standard streams, where a plugin that prints would garble them.
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)  # works even if a plugin hangs holding the GIL
        if getattr(sys, "frozen", False):
            with suppress(OSError):
                ctypes.CDLL("libstdc++.so.6")  # the system's, before a module of the bundle brings in its own
    elif sys.platform == "win32":
        ctypes.windll.kernel32.SetDllDirectoryW(None)  # a frozen Segue points it at the bundle
        ctypes.windll.kernel32.SetErrorMode(3)  # a crash ends the process with no dialog

    from segue_host.server import Server  # brings in NumPy and pedalboard, so it comes last

    Server(requests, replies).run()


if __name__ == "__main__":
    main()
