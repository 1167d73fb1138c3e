"""One layer of one note while it sounds."""

from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from segue_host.audio import SAMPLE_RATE, Audio

Travel = NDArray[np.float64]  # under a bend, how far a source has been read at each frame of a block, and at its end

CHUNK = 16_384
FOREVER = 1 << 60
FULL_FALL = 10 ** (-96 / 20)
HEARD_OF_FALL = 0.7  # 67 dB


class Chunked(Protocol):
    """Sound that is made a chunk at a time and kept, so that playing a note again mostly costs an addition."""

    @property
    def frames(self) -> int: ...

    def chunk(self, index: int) -> Audio:
        """CHUNK frames, in mono or stereo."""


class Envelope(NamedTuple):
    """A SoundFont's. Times are in frames, and a decay is the time that a full fall would take."""

    delay: int
    attack: int
    hold: int
    decay: int
    sustain: float  # the share of a full fall that is left

    @property
    def settled(self) -> int:
        return self.delay + self.attack + self.hold + int(self.decay * (1 - self.sustain)) + 1

    @property
    def frames(self) -> int:
        return FOREVER

    def rise(self, frames: NDArray[np.int64]) -> Audio:
        return np.clip((frames - self.delay).astype(np.float32) / self.attack, 0, 1)

    def fall(self, frames: NDArray[np.int64]) -> Audio:
        falling = (frames - (self.delay + self.attack + self.hold)).astype(np.float32)
        return np.clip(falling / self.decay, 0, 1 - self.sustain)

    def level(self, frame: int) -> float:
        """It rises in a straight line, and falls by 96 dB."""
        rise = min(max((frame - self.delay) / self.attack, 0), 1)
        fall = min(max((frame - self.delay - self.attack - self.hold) / self.decay, 0), 1 - self.sustain)
        return float(rise * FULL_FALL**fall)

    def chunk(self, index: int) -> Audio:
        return _levels(self, index)


@lru_cache(maxsize=512)
def _levels(envelope: Envelope, index: int) -> Audio:
    frames = np.arange(index * CHUNK, (index + 1) * CHUNK)
    levels: Audio = envelope.rise(frames) * np.exp(envelope.fall(frames) * np.float32(np.log(FULL_FALL)))
    return levels[None]


@lru_cache(maxsize=64)
def fade(frames: int) -> Audio:
    """Starts level and ends at zero, close to an exponential in between."""
    along = np.linspace(0, 1, frames, dtype=np.float32)
    curve: Audio = (1 + 7 * along) * np.exp(-7 * along) * (1 - along**2)
    return curve


class Layer(NamedTuple):
    source: Chunked
    gain: float
    release: Audio | None  # the fade once the key is let go; None if the sound plays to its end
    envelope: Envelope | None = None
    pan: float = 0.0
    group: int = 0  # a note chokes those of its group, as a closed hi-hat does an open one

    @property
    def frames(self) -> int:
        """Until its envelope has fallen out of hearing."""
        envelope = self.envelope
        if envelope is None or 1 - envelope.sustain < HEARD_OF_FALL:
            return FOREVER
        return envelope._replace(sustain=1 - HEARD_OF_FALL).settled


def interpolated(sound: Audio, whole: NDArray[np.intp], x: Audio) -> Audio:
    """`sound` at `whole + 1 + x`, on a Catmull-Rom spline through four frames."""
    a, b, c, d = (sound[:, tap:].take(whole, axis=1, mode="clip") for tap in range(4))
    # In place, which takes half the time.
    slope, rise = np.subtract(c, a, a), np.subtract(c, b, c)
    slope *= np.float32(0.5)
    cubic: Audio = np.subtract(d, b, d)
    cubic *= np.float32(0.5)
    cubic -= rise
    rise -= slope
    cubic -= rise
    rise -= cubic
    for term in (rise, slope, b):
        cubic *= x
        cubic += term
    return cubic


def _read(source: Chunked, start: int, frames: int, gain: float) -> Audio:
    """Silence lies before and after the source."""
    audio, done = None, 0
    while done < frames:
        index, offset = divmod(start + done, CHUNK)
        count = min(frames - done, CHUNK - offset)
        if 0 <= index * CHUNK < source.frames:
            chunk = source.chunk(index)[:, offset : offset + count]
            if count == frames:
                return chunk * np.float32(gain)
            audio = np.zeros((len(chunk), frames), np.float32) if audio is None else audio
            np.multiply(chunk, gain, audio[:, done : done + count])
        done += count
    return np.zeros((1, frames), np.float32) if audio is None else audio


@dataclass(slots=True, eq=False)
class Voice:
    layer: Layer
    pitch: int
    start: int  # on the synth's clock, as are `released` and `end`
    end: int
    released: int = FOREVER
    key_down: bool = True
    position: float = 0  # in the source; a bend makes it fractional
    _fade: Audio | None = None

    def release(self, frame: int) -> None:
        if self.layer.release is not None and self.released == FOREVER:
            self._fade, self.released = self.layer.release, frame
            self.end = min(self.end, frame + len(self._fade))

    def choke(self, frame: int) -> None:
        """Even a sound that is already dying away is gone in 30 ms."""
        quick = fade(SAMPLE_RATE // 30)
        if self._fade is None:
            self._fade, self.released = quick, frame
        elif (since := frame - self.released) + len(quick) < len(self._fade):
            self._fade = np.concatenate([self._fade[:since], self._fade[since] * quick])
        self.end = min(self.end, self.released + len(self._fade))

    def play(self, clock: int, frames: int, travel: Travel | None) -> tuple[int, Audio]:
        """Where in the block that begins at `clock` the voice comes in, and its sound from there."""
        source, gain, _, envelope, _, _ = self.layer
        first = max(self.start - clock, 0)
        count = max(min(frames, self.end - clock) - first, 0)
        if travel is None and self.position % 1 == 0:
            audio = _read(source, int(self.position), min(count, source.frames - int(self.position)), gain)
            self.position += count
        else:
            audio = self._bent(np.arange(count + 1.0) if travel is None else travel[first : first + count + 1])
        if self.position >= source.frames:
            self.end = clock
        count, age = audio.shape[1], clock + first - self.start
        held = min(max(self.released - clock - first, 0), count)
        if envelope and held:
            audio[:, :held] *= envelope.level(age) if age >= envelope.settled else _read(envelope, age, held, 1)
        if self._fade is not None and held < count:
            since = clock + first + held - self.released
            level = envelope.level(self.released - self.start) if envelope else 1
            audio[:, held:] *= self._fade[since : since + count - held] * np.float32(level)
        return first, audio

    def _bent(self, travel: Travel) -> Audio:
        if len(travel) < 2:
            return np.zeros((1, 0), np.float32)
        origin = int(self.position)
        steps = travel[:-1] + (self.position - origin - travel[0])
        self.position += float(travel[-1] - travel[0])
        whole = steps.astype(np.intp)
        sound = _read(self.layer.source, origin - 1, int(whole[-1]) + 4, self.layer.gain)
        return interpolated(sound, whole, (steps - whole).astype(np.float32))
