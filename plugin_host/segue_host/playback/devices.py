"""The sound cards, through PortAudio. Nothing else in the host needs one.

Every call into PortAudio is made on one thread, as Windows demands of its low-latency driver.
"""

import atexit
import sys
import time
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from queue import SimpleQueue
from threading import Lock, Thread
from typing import Any, TypeVar

from segue.errors import SegueError
from segue_host.audio import SAMPLE_RATE

Result = TypeVar("Result")

STALLED_SECONDS = 4.0  # some drivers never say that a device has gone, and only stop asking for sound
_SWITCH_SECONDS = 0.0005
_WASAPI = "Windows WASAPI"

_jobs: SimpleQueue[tuple[Callable[[], Any], Future[Any]]] = SimpleQueue()
_started = Lock()
_open: list["Output"] = []


def _work() -> None:
    while True:
        job, future = _jobs.get()
        try:
            future.set_result(job())
        except Exception as error:
            future.set_exception(error)


def _on_own_thread(job: Callable[[], Result]) -> Result:
    if _started.acquire(blocking=False):
        Thread(target=_work, name="PortAudio", daemon=True).start()
    future: Future[Result] = Future()
    _jobs.put((job, future))
    return future.result()


def _sounddevice() -> Any:
    fresh = "sounddevice" not in sys.modules
    try:
        import sounddevice

        if not sounddevice._initialized:
            sounddevice._initialize()
    except OSError as error:
        raise SegueError("Playing sound needs PortAudio. Install it (libportaudio2 on Debian and Ubuntu).") from error
    except Exception as error:  # PortAudio starts up on import, and fails if a sound server does
        raise SegueError(f"The audio system did not start: {error}.") from error
    if fresh:
        atexit.unregister(sounddevice._exit_handler)
        atexit.register(_on_own_thread, sounddevice._exit_handler)
    return sounddevice


def _outputs() -> dict[str | None, int]:
    """By name, with the system's default under None.

    Windows lists each device once for every driver model. Its default one is 90 ms late, so only WASAPI's are offered.
    """
    sounddevice = _sounddevice()
    drivers = sounddevice.query_hostapis()
    devices = [device for device in sounddevice.query_devices() if device["max_output_channels"] >= 2]
    quick = [device for device in devices if drivers[device["hostapi"]]["name"] == _WASAPI]
    if not devices:
        return {}
    usual = quick[0]["hostapi"] if quick else sounddevice.default.hostapi
    outputs: dict[str | None, int] = {None: drivers[usual]["default_output_device"]}
    for device in quick or devices:
        driver = "" if device["hostapi"] == usual else f" ({drivers[device['hostapi']]['name']})"
        outputs[device["name"] + driver] = device["index"]
    return outputs


def _look_again() -> None:
    """PortAudio lists devices only as it starts. Restarting it ends every stream, so they are opened again."""
    running = [output for output in _open if output.active]
    for output in list(_open):
        output._stop()
    _sounddevice()._terminate()
    for output in running:
        with suppress(SegueError):  # its owner finds that it is no longer active
            output._start()


def output_devices(*, look_again: bool = False) -> list[str]:
    """Empty if there is no way to play sound. Looking again finds what was plugged in since, and costs a short gap."""

    def find() -> list[str]:
        if look_again:
            _look_again()
        return [name for name in _outputs() if name]

    try:
        return _on_own_thread(find)
    except SegueError:
        return []


class Output:
    """Stereo sound, on its way to a device."""

    def __init__(self, callback: Callable[..., None], device: str | None, frames: int, latency: str | float) -> None:
        self._callback, self._device, self._frames, self._latency = callback, device, frames, latency
        self._stream: Any = None
        self._asked_at: float | None = None  # when the device last took sound; None once it has stopped

    @property
    def active(self) -> bool:
        """False once the device has gone. It never waits."""
        asked_at = self._asked_at
        return asked_at is not None and time.monotonic() - asked_at < STALLED_SECONDS

    def close(self) -> None:
        _on_own_thread(self._stop)
        self._asked_at = None

    def _start(self) -> None:
        try:
            self._stream = self._new_stream()
        except SegueError:
            self._asked_at = None
            raise
        self._asked_at = time.monotonic()
        _open.append(self)

    def _new_stream(self) -> Any:
        sounddevice, outputs = _sounddevice(), _outputs()
        if not outputs:
            raise SegueError("There is no audio device to play on. Saving and dragging out still work.")
        if self._device not in outputs:
            names = ", ".join(filter(None, outputs))
            raise SegueError(f"The audio device {self._device} is not connected. Choose from: {names}.")
        index = outputs[self._device]
        try:
            wasapi = sounddevice.query_hostapis(sounddevice.query_devices(index)["hostapi"])["name"] == _WASAPI
            settings = sounddevice.WasapiSettings(auto_convert=True) if wasapi else None
            layout = (SAMPLE_RATE, self._frames, index, 2, "float32", self._latency, settings)
            stream = sounddevice.OutputStream(*layout, self._fill, self._finished)
            stream.start()
        except sounddevice.PortAudioError as error:
            raise SegueError(
                f"Cannot play on {self._device or 'the default audio device'}: {error.args[0]}."
            ) from error
        return stream

    def _stop(self) -> None:
        stream, self._stream = self._stream, None
        if stream:
            _open.remove(self)
            stream.close()

    def _fill(self, *arguments: Any) -> None:
        self._asked_at = time.monotonic()
        self._callback(*arguments)

    def _finished(self) -> None:
        if self._stream:  # so it was not we who stopped it
            self._asked_at = None


def open_output(
    callback: Callable[..., None], device: str | None = None, frames: int = 256, latency: str | float = "low"
) -> Output:
    """On the named device, or on the system's default. `callback` is as sounddevice's."""
    # Sound takes Python's lock dozens of times a block, and by default a busy thread keeps it for 5 ms each time.
    sys.setswitchinterval(min(sys.getswitchinterval(), _SWITCH_SECONDS))
    output = Output(callback, device, frames, latency)

    def start() -> None:
        try:
            output._start()
        except SegueError:
            _look_again()
            output._start()

    _on_own_thread(start)
    return output
