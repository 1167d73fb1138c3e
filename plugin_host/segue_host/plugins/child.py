"""The process that a plugin lives in: `python -m segue_host.plugins.child`, or a frozen Segue's `--plugin-child`."""

import ctypes
import os
import sys
from contextlib import suppress
from typing import NoReturn

_PIPE_BYTES = 1 << 20  # room for the next blocks of sound, so that the plugin need not wait for Segue to read


def main() -> NoReturn:
    # The pipes come off the standard streams, where a plugin that prints would garble them.
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    if sys.platform == "linux":
        import fcntl

        with suppress(OSError):
            fcntl.fcntl(replies, fcntl.F_SETPIPE_SZ, _PIPE_BYTES)
        if getattr(sys, "frozen", False):
            with suppress(OSError):
                ctypes.CDLL("libstdc++.so.6")  # the system's, before a module of the bundle brings in its own
    elif sys.platform == "win32":
        # NumPy first, while the bundle's C++ runtime can still be found: a system may have none.
        import numpy  # noqa: F401

        ctypes.windll.kernel32.SetDllDirectoryW(None)  # a frozen Segue points it at the bundle
        ctypes.windll.kernel32.SetErrorMode(3)  # a crash ends the process with no dialog

    from segue_host.plugins.server import Server  # brings in NumPy, so it comes last

    Server(requests, replies).run()


if __name__ == "__main__":
    main()
