"""Starts a process that cannot outlive Segue, and nor can those that it starts.

What ends it is outside the process, because a plugin may hang with Python's lock held.
"""

import ctypes
import os
import signal
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

if sys.platform == "win32":
    _EXTENDED_LIMITS, _KILL_ON_CLOSE = 9, 0x2000

    @contextmanager
    def dependent_process(command: list[str], **options: Any) -> Iterator["subprocess.Popen[bytes]"]:
        """Windows ends a job's processes when the last handle to the job closes."""
        kernel = ctypes.WinDLL("kernel32")
        job = kernel.CreateJobObjectW(None, None)
        limits = (ctypes.c_uint64 * 18)(0, 0, _KILL_ON_CLOSE)
        kernel.SetInformationJobObject(job, _EXTENDED_LIMITS, limits, ctypes.sizeof(limits))
        process = subprocess.Popen(command, creationflags=subprocess.CREATE_NO_WINDOW, **options)
        kernel.AssignProcessToJobObject(job, int(process._handle))  # type: ignore[attr-defined]
        try:
            yield process
        finally:
            kernel.CloseHandle(job)
            process.kill()
            process.wait()

else:

    @contextmanager
    def dependent_process(command: list[str], **options: Any) -> Iterator["subprocess.Popen[bytes]"]:
        """A shell leads a new process group, which Ctrl-C does not reach, and kills it when its pipe from us closes."""
        shell = ["/bin/sh", "-c", "trap '' HUP; read _; kill -KILL 0"]
        nowhere = subprocess.DEVNULL
        with subprocess.Popen(shell, stdin=subprocess.PIPE, stdout=nowhere, env={}, process_group=0) as guard:
            process = subprocess.Popen(command, process_group=guard.pid, **options)
            try:
                yield process
            finally:
                os.killpg(guard.pid, signal.SIGKILL)
                process.wait()
