"""The child's side of the conversation.

The main thread loads the plugin, changes its settings and shows its editor, as plugins insist. A second thread makes
the sound, so that it goes on while the editor is open. A third reads requests, and notices when Segue has gone.
"""

import ctypes
import os
import sys
from contextlib import suppress
from queue import SimpleQueue
from threading import Thread
from typing import IO, Any, NoReturn

import numpy as np

from segue.errors import SegueError
from segue_host.plugins import parameters, wire
from segue_host.plugins.hosted import Hosted, open_plugin, plugin_names

Reply = tuple[dict[str, Any], bytes | memoryview]

_SOUND_COMMANDS = ("play", "process", "clear")

# Xlib would end the process over a harmless BadWindow, on a desktop with no XSETTINGS manager.
_ignore_x_error = ctypes.CFUNCTYPE(ctypes.c_int, ctypes.c_void_p, ctypes.c_void_p)(lambda _display, _event: 0)


class Server:
    """A request is answered by the method `on_` + its command, which gets its payload and its fields."""

    _hosted: Hosted

    def __init__(self, requests: IO[bytes], replies: IO[bytes]) -> None:
        self._requests, self._replies = requests, replies
        self._for_main: SimpleQueue[wire.Packet] = SimpleQueue()
        self._for_sound: SimpleQueue[wire.Packet] = SimpleQueue()
        self._described: list[Any] = []  # kept, since plugins often crash as they unload
        self._editor_open = self._editor_closing = False
        self._editor_checks = 0

    def run(self) -> NoReturn:
        Thread(target=self._read, daemon=True).start()
        Thread(target=self._serve, args=(self._for_sound,), daemon=True).start()
        self._serve(self._for_main)

    def _read(self) -> None:
        try:
            while True:
                request = wire.receive(self._requests)
                (self._for_sound if request[0]["command"] in _SOUND_COMMANDS else self._for_main).put(request)
        finally:
            os._exit(0)

    def _serve(self, queue: SimpleQueue[wire.Packet]) -> NoReturn:
        while True:
            self._answer(*queue.get())

    def _answer(self, fields: dict[str, Any], payload: bytes) -> None:
        try:
            reply = getattr(self, f"on_{fields.pop('command')}")(payload, **fields)
        except SegueError as error:
            reply = {"refusal": str(error)}, b""
        except Exception as error:
            reply = {"refusal": f"failed: {' '.join(str(error).split()).rstrip('.')}."}, b""
        if reply:
            self._reply(*reply)

    def _reply(self, fields: dict[str, Any], payload: bytes | memoryview) -> None:
        latency = self._hosted.latency if hasattr(self, "_hosted") else 0
        wire.send(self._replies, fields | {"latency": latency}, payload)

    def _state(self) -> Reply:
        self._hosted.settle()
        return {}, self._hosted.plugin.raw_state

    def on_names(self, _: bytes, path: str) -> Reply:
        return {"names": plugin_names(path)}, b""

    def on_describe(self, _: bytes, path: str, name: str) -> Reply:
        self._described.append(plugin := open_plugin(path, name))
        return {"maker": plugin.manufacturer_name, "is_instrument": plugin.is_instrument}, b""

    def on_load(self, _: bytes, path: str, name: str) -> Reply:
        self._hosted = Hosted(path, name)
        return {"is_instrument": self._hosted.is_instrument}, b""

    def on_play(self, _: bytes, messages: list[list[int]], frames: int) -> Reply:
        return {}, wire.samples(self._hosted.play(messages, frames))

    def on_process(self, samples: bytes, frames: int) -> Reply:
        return {}, wire.samples(self._hosted.process(np.frombuffer(samples, np.float32).reshape(-1, frames)))

    def on_clear(self, _: bytes, messages: list[list[int]], quiet_frames: int) -> Reply:
        self._hosted.clear(messages, quiet_frames)
        return {}, b""

    def on_restore(self, state: bytes) -> Reply:
        self._hosted.restore(state)
        self._hosted.settle()
        return {}, b""

    def on_parameters(self, _: bytes) -> Reply:
        return {"parameters": parameters.describe(self._hosted.plugin)}, b""

    def on_adjust(self, _: bytes, values: dict[str, float | str]) -> Reply:
        parameters.adjust(self._hosted.plugin, values)
        return self._state()

    def on_load_preset(self, _: bytes, path: str) -> Reply:
        self._hosted.load_preset(path)
        return self._state()

    def on_poll_editor(self, _: bytes, close: bool, settle: bool) -> Reply:
        self._editor_closing |= close
        if settle:
            self._hosted.settle()
        return {"open": self._editor_open and not close}, self._hosted.plugin.raw_state

    def on_open_editor(self, _: bytes) -> None:
        """Stays here until the window closes. `is_set` sends the reply, once the window is up."""
        if self._editor_open:
            raise SegueError("already has its editor open.")
        if sys.platform == "linux":
            if not os.environ.get("DISPLAY"):
                raise SegueError("cannot show an editor: there is no X display.")
            with suppress(OSError):
                ctypes.CDLL("libX11.so.6").XSetErrorHandler(_ignore_x_error)
        self._editor_checks, self._editor_closing = 0, False
        try:
            self._hosted.plugin.show_editor(self)
        except RuntimeError as error:
            reason = "there is no display" if "display" in str(error) else "it has none"
            raise SegueError(f"cannot show an editor: {reason}.") from error
        finally:
            shown, self._editor_open = self._editor_open, False
        if not shown:
            raise SegueError("closed its editor at once.")

    def is_set(self) -> bool:
        """pedalboard asks this of its `close_event` before opening the editor and then every 10 ms, on the main thread.

        It is the only way to do the main thread's other work while the editor holds it.
        """
        self._editor_checks += 1
        if self._editor_checks == 2:
            self._editor_open = True
            self._reply(*self._state())
        while self._editor_open and not self._editor_closing and not self._for_main.empty():
            self._answer(*self._for_main.get())
        return self._editor_closing
