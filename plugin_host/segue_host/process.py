"""A plugin's process, as its parent sees it: started, asked, watched and ended."""

import os
import signal
import subprocess
import sys
import time
from concurrent.futures import Future
from contextlib import suppress
from threading import Event, Lock, Thread
from typing import Any

from segue.errors import SegueError
from segue_host import wire
from segue_host.errors import Cancelled, PluginError

HANG_SECONDS = 30.0  # for one block of sound
LOAD_SECONDS = 600.0  # samplers and licence dialogs are slow
_WATCH_SECONDS = 0.1


def _start() -> "subprocess.Popen[bytes]":
    # Plugins do their own threading, and BLAS would start a pool in every child.
    environment = os.environ | {"OPENBLAS_NUM_THREADS": "1"}
    if getattr(sys, "frozen", False):
        command = [sys.executable, "--plugin-child"]
        # The bundle's libraries must not shadow the newer ones that a plugin may need.
        environment["LD_LIBRARY_PATH"] = environment.get("LD_LIBRARY_PATH_ORIG", "")
    else:
        # -P: a stray numpy.py beside the user's clips is not imported.
        command = [sys.executable, "-P", "-m", "segue_host.child"]
        environment["PYTHONPATH"] = os.pathsep.join(filter(None, sys.path))
    return subprocess.Popen(
        command,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=None if os.environ.get("SEGUE_PLUGIN_OUTPUT") else subprocess.DEVNULL,
        env=environment,
        start_new_session=True,  # Ctrl-C goes to Segue alone, and a plugin's helpers end with it
        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
    )


class ChildProcess:
    """Answers one request at a time. A watchdog kills it when it overruns, which wakes whoever waits."""

    def __init__(self, label: str) -> None:
        self.label = label
        self._lock = Lock()
        self._waiting: tuple[float, Event | None] | None = None  # the seconds allowed, and the cancel event
        self._verdict: SegueError | None = None
        self._ended = Event()
        started: Future[subprocess.Popen[bytes]] = Future()
        self._watchdog = Thread(target=self._watch, args=(started,), name=f"watchdog of {label}", daemon=True)
        self._watchdog.start()
        try:
            self._process = started.result()
        except OSError as error:
            raise PluginError(f"Cannot start a process for {label}: {error.strerror}.") from error

    @property
    def alive(self) -> bool:
        return not self._ended.is_set()

    def ask(
        self,
        command: str,
        payload: bytes | memoryview = b"",
        *,
        seconds: float,
        cancel: Event | None = None,
        **arguments: Any,
    ) -> wire.Packet:
        """Raises PluginError or Cancelled if the process ends, and SegueError if it only refuses."""
        assert self._process.stdin and self._process.stdout
        with self._lock:
            self._waiting = (seconds, cancel)
            try:
                wire.send(self._process.stdin, {"command": command, **arguments}, payload)
                reply, payload = wire.receive(self._process.stdout)
            except (EOFError, OSError, ValueError) as error:
                self._end(PluginError(f"{self.label} crashed."))
                assert self._verdict
                raise self._verdict from error
            except BaseException:  # Ctrl-C: the reply would be taken for the next request's
                self._end(Cancelled())
                raise
            finally:
                self._waiting = None
        if "refusal" in reply:
            raise SegueError(f"{self.label} {reply['refusal']}")
        return reply, payload

    def close(self) -> None:
        """Plugins often hang or crash as they unload, and their state is already saved, so this just kills."""
        self._end(Cancelled())
        self._watchdog.join()

    def _end(self, verdict: SegueError) -> None:
        self._verdict = self._verdict or verdict
        self._ended.set()

    def _watch(self, started: "Future[subprocess.Popen[bytes]]") -> None:
        # Linux kills the child when the thread that started it ends, so it has to be this one.
        try:
            process = _start()
        except OSError as error:
            started.set_exception(error)
            return
        started.set_result(process)
        watched, waited = None, 0.0
        while True:
            before = time.monotonic()
            if self._ended.wait(_WATCH_SECONDS):
                break
            if (waiting := self._waiting) is None:
                continue
            # A laptop's sleep, or Ctrl-Z, counts for a second at most.
            waited = waited + min(time.monotonic() - before, 1.0) if waiting is watched else 0.0
            watched = waiting
            seconds, cancel = waiting
            if cancel and cancel.is_set():
                self._end(Cancelled())
            elif waited > seconds:
                self._end(PluginError(f"{self.label} hung: it did not answer for {seconds:g} seconds."))
        with suppress(OSError):
            if sys.platform == "win32":
                process.kill()
            else:
                os.killpg(process.pid, signal.SIGKILL)
        process.wait()
        with self._lock, suppress(OSError), process:  # closes the pipes
            pass
