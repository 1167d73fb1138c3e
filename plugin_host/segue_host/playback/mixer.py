"""A rack at work: messages in, one block of the mix out. Rendering, playback and live play all use it."""

from collections import deque
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from threading import Event, Lock, RLock
from typing import Self

import numpy as np

from segue.errors import SegueError
from segue.rack import PARTS, Plugin, Rack
from segue_host.audio import SAMPLE_RATE, Audio, Delay, Glide, Limiter, silence
from segue_host.messages import Message, decode
from segue_host.plugins.pool import Pool
from segue_host.plugins.remote import Remote
from segue_host.sounds.synth import Room, Synth

_ROOM_RINGS_FRAMES = 3 * SAMPLE_RATE
_SILENT_AFTER_STRIKES = 16


@dataclass(slots=True)
class _Strip:
    synth: Synth  # plays whenever there is no plugin
    gain: Glide
    plugin: Remote | None = None
    effects: list[Remote] = field(default_factory=list)
    delay: Delay = field(default_factory=Delay)

    @property
    def latency(self) -> int:
        return (self.plugin.latency if self.plugin else 0) + sum(effect.latency for effect in self.effects)


class Mixer:
    """Made by `Studio.mixer`. Block sizes are multiples of 64 frames.

    Parts are delayed to line up with the slowest, unless `live`, where a key must sound at once.
    """

    def __init__(self, pool: Pool, parts: Iterable[str] = PARTS, *, live: bool = False) -> None:
        self.cancel: Event | None = None  # ends the wait for a plugin's block
        self._pool, self._live = pool, live
        self._strips = {part: _Strip(Synth(part), Glide(1.0)) for part in parts}
        self._effects: list[Remote] = []
        self._leased: list[Remote] = []
        self._inbox: deque[tuple[str, Message]] = deque()
        self._playing, self._changing = RLock(), Lock()
        self._room, self._room_until = Room(), 0
        self._limiter = Limiter()
        self._clock = 0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def latency(self) -> int:
        """Frames from a message to its sound."""
        return self._slowest_strip() + sum(effect.latency for effect in self._effects) + Limiter.LATENCY

    @property
    def has_effects(self) -> bool:
        return bool(self._effects) or any(strip.effects for strip in self._strips.values())

    def set_rack(self, rack: Rack, cancel: Event | None = None, *, mix_effects: bool = True) -> None:
        """Blocks while plugins load. Another thread can play on meanwhile, with the rack as it was."""
        with self._changing:
            spare, used = list(self._leased), list[Remote]()

            def lease(plugin: Plugin | str, instrument: bool) -> Remote | None:
                if isinstance(plugin, str):
                    return None
                held = next((r for r in spare if r.plugin.id == plugin.id and r.child.alive), None)
                if held:
                    spare.remove(held)
                if remote := self._pool.lease(plugin, instrument, cancel, held):
                    used.append(remote)
                    self._leased += [] if held else [remote]
                return remote

            def chain(effects: Sequence[Plugin]) -> list[Remote]:
                return [remote for effect in effects if (remote := lease(effect, False))]

            loaded = {
                part: (lease(rack.strip(part).instrument, True), chain(rack.strip(part).effects))
                for part in self._strips
            }
            effects = chain(rack.effects if mix_effects else ())
            with self._playing:
                self._effects = effects
                for part, strip in self._strips.items():
                    strip.plugin, strip.effects = loaded[part]
                    sound = rack.strip(part).instrument
                    strip.synth.sound = sound if isinstance(sound, str) else "auto"
                    if self._clock:
                        strip.gain.move(self._clock, rack.gain(part))
                    else:
                        strip.gain.jump(rack.gain(part))
            self._keep(used)
            self._pool.trim(rack)

    def send(self, part: str, data: bytes) -> None:
        """Play a MIDI message at the start of the next block. Any thread may call it, and it never waits."""
        if decoded := decode(data):
            self._inbox.append((part, Message(0, data[0] & 15, *decoded)))

    def process(self, frames: int, messages: Mapping[str, list[Message]] | None = None) -> Audio:
        with self._playing:
            return self.start(frames, messages or {})()

    def start(self, frames: int, messages: Mapping[str, list[Message]]) -> Callable[[], Audio]:
        """Set every plugin instrument playing at once, and return the rest of `process`. Blocks finish in order."""
        with self._playing:
            sent = [self._inbox.popleft() for _ in range(len(self._inbox))]
            parts = {
                part: self._play(strip, [m for to, m in sent if to == part] + messages.get(part, []), frames)
                for part, strip in self._strips.items()
            }
        return partial(self._mix, frames, parts)

    def release(self) -> None:
        """Let go of every note and pedal. Tails ring on."""
        with self._playing:
            self._inbox.clear()
            for strip in self._strips.values():
                strip.synth.release()
                if strip.plugin:
                    strip.plugin.release()

    def clear(self) -> None:
        """Fall silent at once, as if nothing had been played."""
        with self._playing:
            for strip in self._strips.values():
                strip.synth.clear()
                strip.delay = Delay()
            for remote in list(self._leased):
                try:
                    if remote.child.alive:
                        remote.clear(self.cancel)
                except SegueError as error:
                    self._pool.fail(remote.plugin, error, remote.is_instrument)
            self._room, self._limiter = Room(), Limiter()

    def warn_of_silence(self, strikes: int = 1) -> None:
        for strip in self._strips.values():
            if strip.plugin and strip.plugin.strikes >= strikes:
                self._pool.warn(f"{strip.plugin.plugin.label} made no sound. Open its editor and choose a patch.")

    def close(self) -> None:
        """The plugins stay loaded for the next mixer."""
        with self._changing, self._playing:
            self._effects = []
            for strip in self._strips.values():
                strip.plugin, strip.effects = None, []
            self._keep([])

    def _keep(self, used: list[Remote]) -> None:
        for remote in self._leased:
            if remote not in used:
                self._pool.give_back(remote)
        self._leased = used

    def _slowest_strip(self) -> int:
        return max((strip.latency for strip in self._strips.values()), default=0)

    def _play(self, strip: _Strip, messages: list[Message], frames: int) -> Callable[[], Audio | None]:
        built_in = partial(strip.synth.play, messages, frames)
        if not (remote := strip.plugin):
            return built_in
        coming = remote.play(messages, frames, self.cancel)

        def sound() -> Audio | None:
            try:
                audio = coming()
            except SegueError as error:
                self._pool.fail(remote.plugin, error, True)
                strip.plugin = None
                return built_in()
            strip.synth.follow(messages)
            self.warn_of_silence(_SILENT_AFTER_STRIKES)
            return audio

        return sound

    def _mix(self, frames: int, parts: Mapping[str, Callable[[], Audio | None]]) -> Audio:
        """Effects, levels, the built-in sounds' room and the limiter."""
        with self._playing:
            slowest = 0 if self._live else self._slowest_strip()
            buses: dict[bool, Audio] = {}  # by whether it goes into the room
            for part, strip in self._strips.items():
                audio, wait = parts[part](), max(slowest - strip.latency, 0)
                if audio is None and not strip.effects and not wait:
                    continue
                audio = self._through(strip.effects, silence(frames) if audio is None else audio)
                audio = strip.delay.process(audio, wait)
                gain = strip.gain.over(self._clock, frames)
                if not (isinstance(gain, float) and gain == 1):
                    audio = audio * gain
                bus = strip.plugin is None
                buses[bus] = buses[bus] + audio if bus in buses else audio
            if True in buses:
                self._room_until = self._clock + frames + _ROOM_RINGS_FRAMES
            if self._clock < self._room_until:
                buses[True] = self._room.process(buses[True] if True in buses else silence(frames))
            first, *others = list(buses.values()) or [silence(frames)]
            self._clock += frames
            mix = self._limiter.process(self._through(self._effects, sum(others, first)))
            return np.broadcast_to(mix, (2, frames))

    def _through(self, effects: list[Remote], audio: Audio) -> Audio:
        for effect in list(effects):
            try:
                audio = effect.process(audio, self.cancel)
            except SegueError as error:
                self._pool.fail(effect.plugin, error, False)
                effects.remove(effect)
        return audio
