"""Pitched sounds, each a sum of decaying sine waves.

No partial lies near the Nyquist frequency, so nothing aliases. Any stretch of a note is one small matrix product,
and stretches are cached, so playing a note mostly costs an addition.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from segue_host.audio import SAMPLE_RATE, Audio
from segue_host.sounds.voice import CHUNK

Floats = NDArray[np.float64]

TOP_HZ = 11_000  # a bend of an octave still stays under the Nyquist frequency
LAYERS = 4  # of brightness, chosen by velocity; loudness follows velocity in full
_ROW = 128
_ROWS = 16  # in one product: few enough that BLAS wakes no threads
_FAINT = 2e-5


class Modes(NamedTuple):
    hz: Floats
    level: Floats
    decay: Floats  # in nepers a second
    pan: Floats  # -1 to 1


def _join(*groups: tuple[Floats, Floats | float, Floats | float, Floats | float]) -> Modes:
    return Modes(*np.concatenate([np.broadcast_arrays(*group) for group in groups], axis=1))


def _keys(hz: float, force: float) -> Modes:
    """A piano: stiff strings struck near one end, with a quick first decay and a slow, beating second one."""
    n = np.arange(1.0, 33)
    height = hz / 262
    stiffness = min(2.5e-4 * max(height, 0.4) ** 1.3, 4e-3)
    partial = hz * n * np.sqrt((1 + stiffness * n**2) / (1 + stiffness))
    hammer = (0.25 + np.abs(np.sin(np.pi * n * 0.122))) / n**0.95
    felt = 1 / (1 + (partial / ((520 + 2100 * force**2) * height**0.45)) ** 2.4)
    board = partial**2 / (partial**2 + 95**2) * (1 + 0.28 * np.sin(9.0 * np.log(partial)))
    level = hammer * felt * board
    decay = 0.42 * height**0.6 + partial / 2400 + (partial / 3600) ** 2
    side = float(np.clip(np.log2(height) / 7, -0.3, 0.3))
    spread = 0.35 * np.sin(2.4 * n)
    slow = n <= 16
    knock = np.array([97.0, 163, 251, 389, 601, 947, 1430])
    return _join(
        (partial, 0.66 * level, 1.3 + 3.2 * decay, side + spread),
        (partial[slow] * 1.0005, 0.24 * level[slow], decay[slow], (side - spread)[slow]),
        (partial[:8] * 0.9994, 0.10 * level[:8], 1.2 * decay[:8], side + 0.4 * np.cos(3.1 * n[:8])),
        (knock, level.max() * 0.05 * force, 45 + knock / 20, side),
    )


def _pluck(hz: float, force: float) -> Modes:
    """A nylon string, plucked a fifth of the way along."""
    n = np.arange(1.0, 29)
    partial = hz * n * np.sqrt((1 + 2e-5 * n**2) / (1 + 2e-5))
    level = (0.1 + np.abs(np.sin(np.pi * n * 0.19))) / n**1.25 / (1 + (partial / (1300 + 4200 * force**2)) ** 2)
    decay = 1.3 + partial / 420 + (partial / 1900) ** 2
    return _join(
        (partial, 0.75 * level, 1.5 * decay, 0.25 * np.sin(1.9 * n)),
        (partial[:10] * 1.0007, 0.25 * level[:10], 0.6 * decay[:10], -0.4 * np.sin(1.9 * n[:10])),
        (np.array([104.0, 207, 412]), level[0] * 0.06, 38.0, 0.0),
    )


def _bass(hz: float, force: float) -> Modes:
    """A fingered electric bass, with enough overtones to be heard on a laptop."""
    n = np.arange(1.0, 21)
    partial = hz * n
    level = (0.3 + np.abs(np.sin(np.pi * n * 0.21))) / n**1.15 / (1 + (partial / (2 * hz + 180 + 750 * force**2)) ** 2)
    return _join((partial, level, 0.55 + partial / 260, 0.0))


def _pad(hz: float, force: float) -> Modes:
    """Three detuned saws behind a soft filter. The middle one leads, so the beating never empties a note."""
    n = np.arange(1.0, 19)
    level = 1 / n / (1 + (hz * n / (hz + 700 + 1500 * force)) ** 2.5)
    return _join(
        (hz * n, level, 0.0, 0.0),
        (hz * n * 1.0036, 0.36 * level, 0.0, 0.85),
        (hz * n * 0.9969, 0.36 * level, 0.0, -0.85),
    )


def _lead(hz: float, force: float) -> Modes:
    """A steady, hollow tone for winds, organs and synth leads, a little brighter as it starts."""
    n = np.arange(1.0, 17)
    level = np.where(n % 2, 1, 0.5) / n**1.1 / (1 + (hz * n / (hz + 900 + 2200 * force**2)) ** 2.5)
    return _join(
        (hz * n, level, 0.0, 0.0),
        (hz * n * 1.0021, 0.16 * level, 0.0, 0.6 * np.cos(np.pi * n)),
        (hz * n[1:] * 0.999, 0.5 * level[1:], 7.0, 0.0),
    )


@dataclass(frozen=True, eq=False)
class Timbre:
    modes: Callable[[float, float], Modes]  # from the pitch in hertz and a force from 0 to 1
    level: float
    attack_seconds: float
    release_seconds: float


TIMBRES = {
    "keys": Timbre(_keys, 0.30, 0.002, 0.28),
    "pluck": Timbre(_pluck, 0.32, 0.0015, 0.22),
    "bass": Timbre(_bass, 0.30, 0.004, 0.09),
    "pad": Timbre(_pad, 0.11, 0.09, 0.6),
    "lead": Timbre(_lead, 0.14, 0.014, 0.12),
}


class Tone:
    """One pitch of one timbre at one brightness, for as long as the key is held."""

    def __init__(self, timbre: Timbre, pitch: int, layer: int) -> None:
        fundamental = 440 * 2 ** ((pitch - 69) / 12)
        hz, level, decay, pan = timbre.modes(fundamental, (layer + 0.5) / LAYERS)
        keep = hz < max(TOP_HZ, 1.01 * fundamental)
        hz, level, decay, pan = hz[keep], level[keep], decay[keep], pan[keep]
        # Strings of one partial start in phase and partials do not, which keeps the peaks low.
        harmonic = np.rint(hz / fundamental)
        self._phase = 0.37 * harmonic * (harmonic - 1) * np.pi
        level *= timbre.level / np.sqrt(np.sum(np.bincount(harmonic.astype(int), level) ** 2))
        self._levels = (level * np.sqrt([(1 - pan) / 2, (1 + pan) / 2])).astype(np.float32)
        self._turn, self._decay = 2 * np.pi * hz / SAMPLE_RATE, decay / SAMPLE_RATE
        self._lasts = np.log(np.maximum(level, _FAINT) / _FAINT) / np.maximum(self._decay, 1e-12)
        self._row = np.stack(self._waves(np.arange(_ROW), slice(None), 0.0)[::-1]).transpose(0, 2, 1)
        self._attack_frames = round(timbre.attack_seconds * SAMPLE_RATE)
        self.release_frames = round(timbre.release_seconds * SAMPLE_RATE)
        self.frames = int(self._lasts.max())

    def _waves(self, frames: NDArray[np.int64], modes: slice | NDArray[np.bool_], phase: Floats | float) -> list[Audio]:
        """Decaying sines and cosines, each (frames, modes)."""
        turns = (frames[:, None] * self._turn[modes] + phase) / (2 * np.pi)
        angle = ((turns - np.rint(turns)) * (2 * np.pi)).astype(np.float32)
        size = np.exp(np.maximum(frames[:, None] * -self._decay[modes], -30).astype(np.float32))
        return [size * np.sin(angle), size * np.cos(angle)]

    def compute(self, index: int) -> Audio:
        """sin(a + b) = sin a cos b + cos a sin b, with a at the start of each row and b along it."""
        start = index * CHUNK
        alive = self._lasts > start
        starts = np.concatenate(self._waves(np.arange(start, start + CHUNK, _ROW), alive, self._phase[alive]), axis=1)
        weighted = starts * np.tile(self._levels[:, alive], 2)[:, None]
        rows = weighted.reshape(2 * CHUNK // _ROW // _ROWS, _ROWS, starts.shape[1])
        audio: Audio = (rows @ np.concatenate(self._row[:, alive])).reshape(2, CHUNK)
        if not index:
            audio[:, : self._attack_frames] *= np.sin(np.linspace(0, np.pi / 2, self._attack_frames)) ** 2
        return audio

    def chunk(self, index: int) -> Audio:
        return _chunk(self, index)


_chunk = lru_cache(maxsize=768)(Tone.compute)  # 100 MB when full
tone = lru_cache(maxsize=512)(Tone)
