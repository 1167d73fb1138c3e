"""A plugin loaded in its own process, which the mixer plays like any other instrument or effect."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from threading import Event
from typing import Any, NamedTuple

import numpy as np

from segue.errors import Cancelled, SegueError
from segue.midi.messages import NOTE_ON
from segue.rack import PLUGIN_SUFFIXES, SOUNDFONT_SUFFIXES, Plugin
from segue_host.audio import ECHO_GAP_FRAMES, SILENCE, Audio, peak
from segue_host.errors import PluginError
from segue_host.messages import Message, Timeline
from segue_host.plugins import process, wire
from segue_host.plugins.folders import OWN_PLUGIN
from segue_host.plugins.keyboard import Keyboard

_ABSURD_PEAK = 1e6


class Parameter(NamedTuple):
    name: str
    value: float  # 0 to 1
    text: str  # as the plugin shows it


def check_path(path: str) -> None:
    if Path(path).suffix.lower() in SOUNDFONT_SUFFIXES:
        raise PluginError(f"{Path(path).name} is a SoundFont, not a plugin. It is an instrument, and has no settings.")
    if Path(path).suffix.lower() not in PLUGIN_SUFFIXES:
        raise PluginError(f"{Path(path).name} is not a VST3 or Audio Unit plugin.")
    if Path(path).name.lower() == OWN_PLUGIN:
        raise PluginError(f"{Path(path).name} is Segue's own plugin. Put it on a track in your DAW.")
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
        self._quiet_frames = math.inf  # since it last took or made a sound
        self._heard = False  # whether a block has gone through since the editor was last polled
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

    def play(
        self, messages: Sequence[Message], frames: int, timeline: Timeline, cancel: Event | None = None
    ) -> Callable[[], Audio]:
        """Starts the block, and returns the way to wait for it."""
        keys = self._keyboard.merge(messages)
        answer = self.child.post("play", seconds=process.HANG_SECONDS, cancel=cancel, frames=frames, messages=keys)
        if keys:
            self._quiet_frames = -frames

        def sound() -> Audio:
            audio = self._checked(answer(), frames)
            if self.strikes >= 0:
                self.strikes = self.strikes + sum(row[1] == NOTE_ON for row in keys) if peak(audio) <= SILENCE else -1
            return audio

        return sound

    def process(self, audio: Audio, timeline: Timeline, cancel: Event | None = None) -> Audio:
        frames = audio.shape[1]
        if peak(audio) > SILENCE:
            self._quiet_frames = -frames
        return self._checked(
            self._ask("process", wire.samples(audio), process.HANG_SECONDS, cancel, frames=frames), frames
        )

    def release(self) -> None:
        self._keyboard.release()

    def clear(self, cancel: Event | None = None) -> None:
        """Run out whatever still sounds. Far quicker than the reload that pedalboard's reset is."""
        self._keyboard.release()
        gap = 0 if self.is_instrument else ECHO_GAP_FRAMES
        if (keys := self._keyboard.merge(())) or self._quiet_frames <= gap + self.latency:
            self._ask("clear", seconds=process.HANG_SECONDS, cancel=cancel, messages=keys, quiet_frames=gap)
            self._quiet_frames = math.inf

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
        settle, self._heard = not self._heard, False  # an extra block would click in sound that is playing
        reply, state = self._ask("poll_editor", close=close, settle=settle)
        return reply["open"], state

    def _saved(self, state: bytes) -> Plugin:
        self.plugin = replace(self.plugin, state=state)
        return self.plugin

    def _checked(self, packet: wire.Packet, frames: int) -> Audio:
        reply, samples = packet
        audio = np.frombuffer(samples, np.float32).reshape(-1, frames)
        loudest = peak(audio)
        if math.isnan(loudest) or loudest > _ABSURD_PEAK:
            fault = PluginError(f"{self.plugin.label} made invalid sound (NaN or infinity).")
            self.child.close(fault)
            raise fault
        self._quiet_frames = 0 if loudest > SILENCE else self._quiet_frames + frames
        self.latency, self._heard = reply["latency"], True
        return audio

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
