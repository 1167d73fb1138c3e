"""A plugin's process, as its parent sees it: started, asked, watched and ended."""

import os
import subprocess
import sys
import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from dataclasses import dataclass
from threading import Event, RLock, Thread
from typing import Any

from segue.errors import Cancelled, SegueError
from segue_host.errors import PluginError
from segue_host.plugins import wire
from segue_host.plugins.lifetime import dependent_process

HANG_SECONDS = 30.0  # for one block of sound
LOAD_SECONDS = 600.0  # samplers and licence dialogs are slow
_WATCH_SECONDS = 0.1


def _child() -> AbstractContextManager["subprocess.Popen[bytes]"]:
    # Plugins do their own threading, and BLAS would start a pool in every child.
    environment = os.environ | {"OPENBLAS_NUM_THREADS": "1"}
    if getattr(sys, "frozen", False):
        command = [sys.executable, "--plugin-child"]
        # The bundle's libraries must not shadow the newer ones that a plugin may need.
        environment["LD_LIBRARY_PATH"] = environment.get("LD_LIBRARY_PATH_ORIG", "")
    else:
        # -P: a stray numpy.py beside the user's clips is not imported.
        command = [sys.executable, "-P", "-m", "segue_host.plugins.child"]
        environment["PYTHONPATH"] = os.pathsep.join(filter(None, sys.path))
    chatter = None if os.environ.get("SEGUE_PLUGIN_OUTPUT") else subprocess.DEVNULL
    return dependent_process(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=chatter, env=environment)


@dataclass(eq=False, slots=True)
class _Request:
    seconds: float  # allowed for it
    cancel: Event | None
    reply: wire.Packet | None = None


class ChildProcess:
    """Answers requests in order. A watchdog kills it when it overruns, which wakes whoever waits."""

    def __init__(self, label: str) -> None:
        self.label = label
        self._lock = RLock()
        self._unanswered: deque[_Request] = deque()
        self._waiting: _Request | None = None
        self._verdict: SegueError | None = None
        self._ended = Event()
        self._lifetime = ExitStack()
        try:
            self._process = self._lifetime.enter_context(_child())
        except OSError as error:
            raise PluginError(f"Cannot start a process for {label}: {error.strerror}.") from error
        self._watchdog = Thread(target=self._watch, name=f"watchdog of {label}", daemon=True)
        self._watchdog.start()

    @property
    def alive(self) -> bool:
        return not self._ended.is_set()

    def ask(self, command: str, payload: bytes | memoryview = b"", **options: Any) -> wire.Packet:
        """Post a request and wait for the answer, with nothing else under way in the child."""
        with self._lock:
            while self._unanswered:
                self._receive()
            return self.post(command, payload, **options)()

    def post(
        self,
        command: str,
        payload: bytes | memoryview = b"",
        *,
        seconds: float,
        cancel: Event | None = None,
        **arguments: Any,
    ) -> Callable[[], wire.Packet]:
        """Returns the way to wait for the answer, so the child can be kept busy meanwhile.

        Waiting raises PluginError or Cancelled if the process ends, and SegueError if it only refuses.
        """
        assert self._process.stdin
        request = _Request(seconds, cancel)
        with self._lock, self._watched(request):
            self._unanswered.append(request)
            wire.send(self._process.stdin, {"command": command, **arguments}, payload)

        def answer() -> wire.Packet:
            with self._lock:
                while request in self._unanswered:
                    self._receive()
            if request.reply is None:
                assert self._verdict
                raise self._verdict
            if refusal := request.reply[0].get("refusal"):
                raise SegueError(f"{self.label} {refusal}")
            return request.reply

        return answer

    def close(self, verdict: SegueError | None = None) -> None:
        """Plugins often hang or crash as they unload, and their state is already saved, so this just kills."""
        self._end(verdict or Cancelled())
        self._watchdog.join()

    def _receive(self) -> None:
        assert self._process.stdout
        request = self._unanswered.popleft()
        with self._watched(request):
            if self.alive:
                request.reply = wire.receive(self._process.stdout)

    @contextmanager
    def _watched(self, request: _Request) -> Iterator[None]:
        self._waiting = request
        try:
            yield
        except (EOFError, OSError, ValueError):
            self._end(PluginError(f"{self.label} crashed."))
        except BaseException:  # Ctrl-C: half a packet may be left in the pipe
            self._end(Cancelled())
            raise
        finally:
            self._waiting = None

    def _end(self, verdict: SegueError) -> None:
        self._verdict = self._verdict or verdict
        self._ended.set()

    def _watch(self) -> None:
        watched, waited = None, 0.0
        while True:
            before = time.monotonic()
            if self._ended.wait(_WATCH_SECONDS):
                break
            if (waiting := self._waiting) is None:
                continue
            if self._process.poll() is not None:  # a helper that the plugin forked may be holding the pipe open
                self._end(PluginError(f"{self.label} crashed."))
            # A laptop's sleep, or Ctrl-Z, counts for a second at most.
            waited = waited + min(time.monotonic() - before, 1.0) if waiting is watched else 0.0
            watched = waiting
            if waiting.cancel and waiting.cancel.is_set():
                self._end(Cancelled())
            elif waited > waiting.seconds:
                self._end(PluginError(f"{self.label} hung: it did not answer for {waiting.seconds:g} seconds."))
        self._lifetime.close()
        with self._lock, suppress(OSError), self._process:  # closes the pipes
            pass
