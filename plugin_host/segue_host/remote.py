"""A plugin loaded in its own process, which the mixer plays like any other instrument or effect."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from threading import Event
from typing import Any, NamedTuple

import numpy as np

from segue.errors import SegueError
from segue_host import process
from segue_host.audio import SILENCE, Audio, peak
from segue_host.errors import Cancelled, PluginError
from segue_host.messages import (
    BEND,
    BEND_CENTRE,
    CONTROL,
    EXPRESSION,
    KEY_PRESSURE,
    NOTE_OFF,
    NOTE_ON,
    NOTES_OFF,
    PEDAL,
    PRESSURE,
    RESTING,
    SOUND_OFF,
    Message,
    encode,
)
from segue_host.rack import PLUGIN_SUFFIXES, Plugin

Wire = list[tuple[int, ...]]  # a frame, then the message's bytes

# Wheel, breath, foot, expression and the other pedals. The rest could change the patch or its level for good.
_PLAYED_CONTROLS = {1, 2, 4, EXPRESSION, 66, 67}
_ABSURD_PEAK = 1e6


class Parameter(NamedTuple):
    name: str
    value: float  # 0 to 1
    text: str  # as the plugin shows it


class Keyboard:
    """Merges a part's channels into channel 1, the only one that every plugin listens to."""

    def __init__(self) -> None:
        self._held: dict[int, Counter[int]] = {}  # pitches, by channel
        self._holders: Counter[int] = Counter()  # how many notes hold each pitch
        self._pedals: set[int] = set()
        self._bends: dict[int, int] = {}
        self._sent: dict[tuple[int, int], int] = {}
        self._wire: Wire = []

    def merge(self, messages: Sequence[Message]) -> Wire:
        for frame, channel, kind, number, value in messages:
            held = self._held.get(channel)
            if held is None:
                held = self._held[channel] = Counter()
            if kind == NOTE_ON:
                if self._holders[number]:
                    self._wire.append((frame, NOTE_OFF, number, 0))
                held[number] += 1
                self._holders[number] += 1
                if self._bends:
                    self._bend(frame, channel)
                self._wire.append((frame, NOTE_ON, number, value))
            elif kind == NOTE_OFF:
                self._let_go(frame, held, number)
            elif kind == BEND:
                self._bends[channel] = value
                self._bend(frame, channel)
            elif kind == CONTROL and number == PEDAL:
                (self._pedals.add if value >= 64 else self._pedals.discard)(channel)
                self._control(frame, CONTROL, PEDAL, 127 if self._pedals else 0)
            elif kind == CONTROL and number in (SOUND_OFF, NOTES_OFF):
                for pitch in list(held.elements()):
                    self._let_go(frame, held, pitch)
            elif kind in (PRESSURE, KEY_PRESSURE) or (kind == CONTROL and number in _PLAYED_CONTROLS):
                self._control(frame, kind, number, value)
        wire, self._wire = self._wire, []
        return wire

    def release(self) -> None:
        """Let go of every key, pedal and wheel at the start of the next block."""
        self._wire += [(0, NOTE_OFF, pitch, 0) for pitch in +self._holders]
        for control in self._sent:
            self._control(0, *control, RESTING.get(control, 0))
        for memory in (self._held, self._holders, self._pedals, self._bends):
            memory.clear()

    def _let_go(self, frame: int, held: Counter[int], pitch: int) -> None:
        if held[pitch]:
            held[pitch] -= 1
            self._holders[pitch] -= 1
            if not self._holders[pitch]:
                self._wire.append((frame, NOTE_OFF, pitch, 0))

    def _bend(self, frame: int, channel: int) -> None:
        """One wheel moves every note, so it moves only while all the tracks that hold notes agree."""
        holding = [other for other, held in self._held.items() if held.total()] or [channel]
        bends = {self._bends.get(other, BEND_CENTRE) for other in holding}
        self._control(frame, BEND, 0, bends.pop() if len(bends) == 1 else BEND_CENTRE)

    def _control(self, frame: int, kind: int, number: int, value: int) -> None:
        if value != self._sent.get((kind, number), RESTING.get((kind, number), 0)):
            self._sent[kind, number] = value
            self._wire.append((frame, *encode(kind, number, value)))


def check_path(path: str) -> None:
    if Path(path).suffix.lower() not in PLUGIN_SUFFIXES:
        raise PluginError(f"{Path(path).name} is not a VST3 or Audio Unit plugin.")
    if not Path(path).exists():
        raise PluginError(f"{Path(path).stem} is missing: there is nothing at {path}.")


class Remote:
    def __init__(self, plugin: Plugin) -> None:
        check_path(plugin.path)
        self.plugin = replace(plugin, state=b"")  # as it now is in the child
        self.is_instrument = False
        self.latency = 0
        self.editing = False
        self.strikes = 0  # since it last made a sound; -1 once it has
        self._keyboard = Keyboard()
        self._ringing = False
        self.child = process.ChildProcess(plugin.label)

    def load(self, cancel: Event | None) -> None:
        try:
            reply, _ = self._ask(
                "load", cancel=cancel, path=str(Path(self.plugin.path).absolute()), name=self.plugin.name
            )
        except SegueError as error:
            self.child.close()
            if isinstance(error, Cancelled):
                raise
            raise PluginError(str(error)) from error
        self.is_instrument = reply["is_instrument"]

    def restore(self, plugin: Plugin, cancel: Event | None) -> None:
        """An open editor knows better than the rack does."""
        if plugin.state != self.plugin.state and not self.editing:
            self._ask("restore", plugin.state, cancel=cancel)
            self.plugin = plugin

    def play(self, messages: Sequence[Message], frames: int, cancel: Event | None = None) -> Audio:
        wire = self._keyboard.merge(messages)
        audio, loudest = self._sound("play", b"", frames, cancel, messages=wire)
        if self.strikes >= 0:
            self.strikes = -1 if loudest > SILENCE else self.strikes + sum(row[1] == NOTE_ON for row in wire)
        return audio

    def process(self, audio: Audio, cancel: Event | None = None) -> Audio:
        return self._sound("process", np.ascontiguousarray(audio).data.cast("B"), audio.shape[1], cancel)[0]

    def release(self) -> None:
        self._keyboard.release()

    def clear(self, cancel: Event | None = None) -> None:
        """Run out whatever still sounds. Far quicker than the reload that pedalboard's reset is."""
        self._keyboard.release()
        if (wire := self._keyboard.merge(())) or self._ringing:
            self._ask("clear", seconds=process.HANG_SECONDS, cancel=cancel, messages=wire)
            self._ringing = False

    def parameters(self) -> list[Parameter]:
        return [Parameter(*row) for row in self._ask("parameters")[0]["parameters"]]

    def adjust(self, values: Mapping[str, float | str]) -> Plugin:
        return self._saved(self._ask("adjust", values=dict(values))[1])

    def load_preset(self, path: Path) -> Plugin:
        return self._saved(self._ask("load_preset", path=str(path.absolute()))[1])

    def open_editor(self) -> bytes:
        """Returns the state that editing starts from."""
        return self._ask("open_editor")[1]

    def poll_editor(self, *, close: bool) -> tuple[bool, bytes]:
        """Whether the editor is still open, and the plugin's state."""
        reply, state = self._ask("poll_editor", close=close)
        return reply["open"], state

    def _saved(self, state: bytes) -> Plugin:
        self.plugin = replace(self.plugin, state=state)
        return self.plugin

    def _sound(
        self, command: str, payload: bytes | memoryview, frames: int, cancel: Event | None, **arguments: Any
    ) -> tuple[Audio, float]:
        _, samples = self._ask(command, payload, process.HANG_SECONDS, cancel, frames=frames, **arguments)
        audio = np.frombuffer(samples, np.float32).reshape(-1, frames)
        loudest = peak(audio)
        if math.isnan(loudest) or loudest > _ABSURD_PEAK:
            self.child.close()
            raise PluginError(f"{self.plugin.label} made invalid sound (NaN or infinity).")
        self._ringing = loudest > SILENCE or bool(arguments.get("messages")) or bool(payload) or self.latency > 0
        return audio, loudest

    def _ask(
        self,
        command: str,
        payload: bytes | memoryview = b"",
        seconds: float | None = None,
        cancel: Event | None = None,
        **arguments: Any,
    ) -> tuple[dict[str, Any], bytes]:
        reply, data = self.child.ask(
            command, payload, seconds=seconds or process.LOAD_SECONDS, cancel=cancel, **arguments
        )
        self.latency = reply["latency"]
        return reply, data
