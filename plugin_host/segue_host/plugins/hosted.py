"""One plugin inside its child process, with pedalboard's traps stepped around."""

import re
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pedalboard
from pedalboard._pedalboard import PARAMETER_NAME_REGEXES_TO_IGNORE

from segue.errors import SegueError
from segue.midi.messages import NOTE_OFF, NOTE_ON, PROGRAM
from segue_host.audio import SAMPLE_RATE, SILENCE, Audio, peak, silence

# pedalboard tries each parameter at 1,001 values as it loads, and DPF instruments have over 2,000. We need none tried.
PARAMETER_NAME_REGEXES_TO_IGNORE.add(re.compile(""))

BUFFER_FRAMES = 8192
_WARM_UP_SECONDS = 2.0  # pedalboard plays a note until it hears it, and a sampler with no patch never sounds
_MOST_EVENTS = 256  # in one buffer; plugins drop what overflows their queue
_LONGEST_CLEARING_FRAMES = 12 * SAMPLE_RATE


def _located(path: str) -> tuple[Any, str]:
    """pedalboard's class for the plugin, and the path it wants: on Windows, the file inside the bundle."""
    bundle = Path(path)
    if bundle.suffix.lower() != ".vst3":
        if not hasattr(pedalboard, "AudioUnitPlugin"):
            raise SegueError("is an Audio Unit, and those work only on macOS.")
        return pedalboard.AudioUnitPlugin, path
    inside = sorted(bundle.glob("Contents/x86_64-win/*.vst3")) if sys.platform == "win32" else []
    return pedalboard.VST3Plugin, str(inside[0] if inside else bundle)


_UNLOADABLE = "could not be loaded. It may be damaged, be built for another system, or lack a library."


def plugin_names(path: str) -> list[str]:
    kind, path = _located(path)
    try:
        names: list[str] = kind.get_plugin_names_for_file(path)
    except ImportError:
        names = []
    if not names:
        raise SegueError(_UNLOADABLE)
    return names


def open_plugin(path: str, name: str, warm_up_seconds: float = 0.0) -> Any:
    kind, located = _located(path)
    try:
        return kind(located, plugin_name=name or None, initialization_timeout=warm_up_seconds)
    except ImportError as error:
        raise SegueError(_UNLOADABLE) from error
    except ValueError as error:
        if len(names := plugin_names(path)) > 1 and name not in names:
            raise SegueError(f"is not the name of a plugin in {Path(path).name}, which holds {len(names)}.") from error
        raise


class Hosted:
    """Every block comes back whole and `latency` frames late. The plugin is never reset, since that reloads it."""

    def __init__(self, path: str, name: str) -> None:
        self.plugin = open_plugin(path, name, _WARM_UP_SECONDS)
        self.is_instrument = bool(self.plugin.is_instrument)
        for self._channels in (2, 1, *range(3, 17)):  # it has to match the main bus, which pedalboard keeps to itself
            try:
                self._idle()
                break
            except ValueError:
                continue
        else:
            raise SegueError("has inputs and outputs that Segue cannot connect.")
        # An effect swallows its latency's worth of frames once. Some instruments still hold the warm-up note.
        self.clear([(0, NOTE_OFF, 60, 0)])
        self._initial_state: bytes = self.plugin.raw_state

    @property
    def latency(self) -> int:
        return max(int(self.plugin.reported_latency_samples), 0)

    def play(self, messages: Sequence[Sequence[int]], frames: int) -> Audio:
        """Each message is a frame and then its bytes."""
        pieces = [self._play(events, length) for events, length in _stretches(messages, frames)]
        audio: Audio = pieces[0] if len(pieces) == 1 else np.concatenate(pieces, axis=1)
        return audio[:2]

    def process(self, audio: Audio) -> Audio:
        frames = audio.shape[1]
        if len(audio) != self._channels:
            source = audio.mean(axis=0) if self._channels == 1 else audio
            audio = np.zeros((self._channels, frames), np.float32)
            audio[:2] = source
        out: Audio = self.plugin.process(audio, SAMPLE_RATE, BUFFER_FRAMES, False)[:2]
        return np.pad(out, ((0, 0), (frames - out.shape[1], 0))) if out.shape[1] < frames else out

    def clear(self, messages: Sequence[Sequence[int]], quiet_frames: int = 0) -> None:
        """Deliver `messages`, then run until the plugin has been silent for its latency and `quiet_frames` more."""
        if self.is_instrument:
            self.play(messages, 64)
        quiet = 0
        for _ in range((_LONGEST_CLEARING_FRAMES + self.latency) // BUFFER_FRAMES):
            quiet = 0 if peak(self._idle()) > SILENCE else quiet + BUFFER_FRAMES
            if quiet > self.latency + quiet_frames:
                break

    def restore(self, state: bytes) -> None:
        self.plugin.raw_state = state or self._initial_state

    def settle(self) -> None:
        """A changed setting reaches the plugin's saved state only with the next block."""
        self._idle(64)

    def load_preset(self, path: str) -> None:
        try:
            self.plugin.load_preset(path)
        except (AttributeError, RuntimeError) as error:
            raise SegueError(f"cannot use {Path(path).name}: it is not one of its own .vstpreset files.") from error

    def _idle(self, frames: int = BUFFER_FRAMES) -> Audio:
        return self._play((), frames) if self.is_instrument else self.process(silence(frames))

    def _play(self, events: Sequence[bytes], frames: int) -> Audio:
        seconds = (frames + 0.5) / SAMPLE_RATE  # pedalboard rounds down
        timed = [(event, 0.0) for event in events]
        audio: Audio = self.plugin.process(timed, seconds, SAMPLE_RATE, self._channels, BUFFER_FRAMES, False)
        return audio


def _stretches(messages: Sequence[Sequence[int]], frames: int) -> Iterator[tuple[list[bytes], int]]:
    """Split a block so that every message begins a buffer. Yields each piece's messages and length.

    Plugins move or drop notes that fall inside a buffer, and pedalboard refuses a hundred that share a later time.
    A VST3 is told only a pedal's or wheel's last value in a buffer, so if one moves twice, the second waits a frame.
    """
    events: list[bytes] = []
    moved: set[tuple[int, ...]] = set()
    start = 0
    for frame, *data in messages:
        control = None if data[0] in (NOTE_ON, NOTE_OFF) else tuple(data[: 1 + (data[0] < PROGRAM)])
        full = control in moved or len(events) >= _MOST_EVENTS
        if (cut := min(max(frame, start + full), frames - 1)) > start:
            yield events, cut - start
            events, moved, start = [], set(), cut
        if control:
            moved.add(control)
        events.append(bytes(data))
    yield events, frames - start
