"""A SoundFont's sample at one pitch: resampled, looped, filtered, and moved by its LFOs and its sweep."""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from segue_host.audio import SAMPLE_RATE, Audio
from segue_host.sounds.soundfont import Sample, SoundFont
from segue_host.sounds.voice import CHUNK, FOREVER, Envelope, interpolated

OPEN_CUTOFF = 13_500  # cents above the lowest C; about 20 kHz
_LOWEST_C_HZ = 440 * 2 ** (-69 / 12)
_LOWEST_CUTOFF = 1500
_FASTEST = 256  # frames of the sample for one of ours
_STEP = 256  # frames between settings of what moves
_BEFORE, _AFTER = 7 * _STEP, _STEP  # the filter's run-up and run-out. With a chunk they make a quick size of FFT
_WINDOW = np.hanning(2 * _STEP + 1)[:-1].astype(np.float32)
_CUTOFF_STEP = 20  # cents
_FRAMES = np.arange(_BEFORE + CHUNK + _AFTER, dtype=np.float64)

read_sample = lru_cache(maxsize=512)(SoundFont.read_sample)


class Lfo(NamedTuple):
    delay: int
    hz: float

    def at(self, frames: NDArray[np.int64]) -> NDArray[np.float64]:
        """A triangle from -1 to 1, which sets off upwards from 0."""
        turns = np.maximum(frames - self.delay, 0) * (self.hz / SAMPLE_RATE)
        triangle: NDArray[np.float64] = 4 * np.abs((turns - 0.25) % 1 - 0.5) - 1
        return triangle


class Movement(NamedTuple):
    """How far something that moves takes the pitch and the cutoff, in cents, and the volume, in centibels."""

    by: Lfo | Envelope
    pitch: float
    cutoff: float
    volume: float

    def at(self, frames: NDArray[np.int64]) -> NDArray[np.float64]:
        by = self.by
        if isinstance(by, Lfo):
            return np.outer(self[1:], by.at(frames))
        rise = 1 + 40 / 96 * np.log10(np.maximum(by.rise(frames), 10 ** (-96 / 40)))  # the format's convex curve
        return np.outer(self[1:], rise - by.fall(frames))


class WaveShape(NamedTuple):
    """Everything that the wave depends on. Places count the sample's frames."""

    font: SoundFont
    sample: int
    start: int
    end: int
    loop: tuple[int, int] | None
    speed: float
    cutoff: int  # cents
    resonance: int  # centibels
    movements: tuple[Movement, ...]


class Wave:
    def __init__(self, shape: WaveShape) -> None:
        self._shape = shape
        self._bends = any(movement.pitch for movement in shape.movements)
        slowest = shape.speed * 2 ** (-sum(abs(movement.pitch) for movement in shape.movements) / 1200)
        self.frames = FOREVER if shape.loop else math.ceil((shape.end - shape.start) / slowest)
        self._places = {0: 0.0}  # where each chunk begins in the sample, if the pitch moves

    def chunk(self, index: int) -> Audio:
        return _chunk(self, index)

    def compute(self, index: int) -> Audio:
        shape = self._shape
        _, cutoffs, volumes = self._moved(index)
        cutoffs = np.clip(np.rint((shape.cutoff + cutoffs) / _CUTOFF_STEP) * _CUTOFF_STEP, _LOWEST_CUTOFF, OPEN_CUTOFF)
        sound = self._resampled(index)
        if cutoffs.min() < cutoffs.max():
            sound = _swept(sound, cutoffs, shape.resonance)
        elif cutoffs[0] < OPEN_CUTOFF or shape.resonance:
            sound = _filtered(sound, len(sound), _low_pass(len(sound), cutoffs[0], shape.resonance))
        if volumes.any():
            sound *= _smooth(10 ** (volumes / 200))
        return sound[None, _BEFORE:-_AFTER]

    def _moved(self, index: int) -> NDArray[np.float64]:
        """Pitch, cutoff and volume at each step of the chunk and its margins."""
        frames = np.arange(index * CHUNK - _BEFORE, (index + 1) * CHUNK + _AFTER + 1, _STEP)
        return sum((movement.at(frames) for movement in self._shape.movements), np.zeros((3, len(frames))))

    def _travel(self, index: int) -> NDArray[np.float64]:
        """How far into the sample each step of the chunk is, from the chunk's own start."""
        speeds = np.minimum(self._shape.speed * 2 ** (self._moved(index)[0] / 1200), _FASTEST)
        travelled = np.r_[0, np.cumsum(speeds[:-1] + speeds[1:]) * (_STEP / 2)]
        return np.asarray(travelled - travelled[_BEFORE // _STEP])

    def _resampled(self, index: int) -> Audio:
        shape = self._shape
        if self._bends:
            for earlier in range(len(self._places) - 1, index):
                self._places[earlier + 1] = self._places[earlier] + self._travel(earlier)[(_BEFORE + CHUNK) // _STEP]
            places = _smooth(self._places[index] + self._travel(index))
        elif shape.speed == 1:
            return self._unrolled(index * CHUNK - _BEFORE, len(_FRAMES))
        else:
            places = (_FRAMES + (index * CHUNK - _BEFORE)) * min(shape.speed, _FASTEST)
        first = math.floor(places[0])
        places -= first
        whole = places.astype(np.intp)
        sound = self._unrolled(first - 1, int(whole[-1]) + 4)
        resampled: Audio = interpolated(sound[None], whole, (places - whole).astype(np.float32))[0]
        return resampled

    def _unrolled(self, first: int, count: int) -> Audio:
        """The sample as it is played, round and round its loop, with silence before and after."""
        shape, out = self._shape, np.zeros(count, np.float32)
        sample: Sample = read_sample(shape.font, shape.sample)
        once = sample.sound[shape.start : shape.loop[1] if shape.loop else shape.end]
        piece = once[max(first, 0) : max(first + count, 0)]
        out[max(-first, 0) :][: len(piece)] = piece
        if shape.loop and (done := max(len(once) - first, 0)) < count:
            loop = sample.sound[slice(*shape.loop)]
            head = loop[(first + done - len(once)) % len(loop) :][: count - done]
            out[done : done + len(head)] = head
            turns, rest = divmod(count - done - len(head), len(loop))
            out[done + len(head) : count - rest].reshape(turns, len(loop))[:] = loop
            out[count - rest :] = loop[:rest]
        return out


def _smooth(steps: NDArray[np.float64]) -> NDArray[np.float64]:
    """From a value for each step to one for each frame."""
    return (steps[:-1, None] + np.diff(steps)[:, None] * (_FRAMES[:_STEP] / _STEP)).ravel()


@lru_cache(maxsize=2048)
def _small_low_pass(cutoff: float, resonance: int) -> NDArray[np.complex64]:
    return _low_pass.__wrapped__(4 * _STEP, cutoff, resonance)


@lru_cache(maxsize=256)
def _low_pass(frames: int, cutoff: float, resonance: int) -> NDArray[np.complex64]:
    """The response of the format's two-pole filter, at the frequencies of an FFT of that size."""
    hz = min(_LOWEST_C_HZ * 2 ** (cutoff / 1200), 0.45 * SAMPLE_RATE)
    ratio = _warped(frames) / np.float32(math.tan(math.pi * hz / SAMPLE_RATE))
    damping = np.complex64(1j * math.sqrt(2) * 10 ** (-resonance / 200))
    response: NDArray[np.complex64] = 1 / (1 - ratio * ratio + damping * ratio)
    return response


@lru_cache
def _warped(frames: int) -> Audio:
    return np.asarray(np.tan(np.pi * np.minimum(np.fft.rfftfreq(frames), 0.4999)), np.float32)


def _filtered(sound: Audio, frames: int, response: NDArray[np.complex64]) -> Audio:
    return np.asarray(np.fft.irfft(np.fft.rfft(sound, frames) * response), np.float32)


def _swept(sound: Audio, cutoffs: NDArray[np.float64], resonance: int) -> Audio:
    """A filter that moves: each overlapping window of the sound gets its own, and rings into those after it."""
    windows = sliding_window_view(sound, 2 * _STEP)[::_STEP] * _WINDOW
    responses = np.array([_small_low_pass(cutoff, resonance) for cutoff in cutoffs[1:-1].tolist()])
    rung = _filtered(windows, 4 * _STEP, responses).reshape(len(windows), 4, _STEP)
    out: Audio = np.zeros((len(windows) + 3, _STEP), np.float32)
    for step in range(4):
        out[step : step + len(windows)] += rung[:, step]
    return out.ravel()[: len(sound)]


_chunk = lru_cache(maxsize=1536)(Wave.compute)  # 110 MB when full
wave = lru_cache(maxsize=2048)(Wave)
