"""The sound cards, through PortAudio. Nothing else in the host needs one."""

import sys
from collections.abc import Callable
from typing import Any

from segue.errors import SegueError
from segue_host.audio import SAMPLE_RATE

_SWITCH_SECONDS = 0.0005


def _sounddevice() -> Any:
    try:
        import sounddevice
    except OSError as error:
        raise SegueError("Playing sound needs PortAudio. Install it (libportaudio2 on Debian and Ubuntu).") from error
    except Exception as error:  # PortAudio starts up on import, and fails if a sound server does
        raise SegueError(f"The audio system did not start: {error}.") from error
    return sounddevice


def _outputs() -> dict[str, int]:
    """Windows lists each device once for every driver model, so those that are not the default are named."""
    sounddevice = _sounddevice()
    outputs = {}
    for device in sounddevice.query_devices():
        if device["max_output_channels"] >= 2:
            usual = device["hostapi"] == sounddevice.default.hostapi
            driver = "" if usual else f" ({sounddevice.query_hostapis(device['hostapi'])['name']})"
            outputs[device["name"] + driver] = device["index"]
    return outputs


def output_devices() -> list[str]:
    """Empty if there is no way to play sound."""
    try:
        return list(_outputs())
    except SegueError:
        return []


def open_output(
    callback: Callable[..., None], device: str | None = None, frames: int = 256, latency: str | float = "low"
) -> Any:
    """A running stereo `sounddevice.OutputStream` on the named device, or on the system's default."""
    sounddevice, outputs = _sounddevice(), _outputs()
    if not outputs:
        raise SegueError("There is no audio device to play on. Saving and dragging out still work.")
    if device is not None and device not in outputs:
        raise SegueError(f"The audio device {device} is not connected. Choose from: {', '.join(outputs)}.")
    # Sound takes Python's lock dozens of times a block, and by default a busy thread keeps it for 5 ms each time.
    sys.setswitchinterval(min(sys.getswitchinterval(), _SWITCH_SECONDS))
    index = None if device is None else outputs[device]
    try:
        wasapi = "WASAPI" in sounddevice.query_hostapis(sounddevice.query_devices(index, "output")["hostapi"])["name"]
        settings = sounddevice.WasapiSettings(auto_convert=True) if wasapi else None
        stream = sounddevice.OutputStream(SAMPLE_RATE, frames, index, 2, "float32", latency, settings, callback)
        stream.start()
    except sounddevice.PortAudioError as error:
        raise SegueError(f"Cannot play on {device or 'the default audio device'}: {error.args[0]}.") from error
    return stream
