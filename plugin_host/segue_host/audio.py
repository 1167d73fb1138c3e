"""Blocks of sound, and the small processors that the mixer is built from."""

import numpy as np
from numpy.typing import NDArray

Audio = NDArray[np.float32]  # (2, frames); a mono plugin's (1, frames) broadcasts to it

SAMPLE_RATE = 44_100
SILENCE = 1e-4  # -80 dBFS
ECHO_GAP_FRAMES = 3 * SAMPLE_RATE  # how long an effect may be silent and still come back
CEILING = 0.89  # -1 dBFS, which leaves room for an MP3's overshoot


def silence(frames: int) -> Audio:
    return np.zeros((2, frames), np.float32)


def peak(audio: Audio) -> float:
    """NaN if any sample is."""
    return float(max(audio.max(), -audio.min()))


def ramp(start: float, end: float, frames: int) -> Audio:
    return np.linspace(start, end, frames, dtype=np.float32)


class Glide:
    """A setting that moves to each new value over 5 ms, since a jump would click."""

    FRAMES = 220

    def __init__(self, value: float) -> None:
        self._frames, self._values = [0], [value]

    def move(self, frame: int, value: float) -> None:
        if value == self._values[-1]:
            return
        now = float(np.interp(frame, self._frames[-2:], self._values[-2:]))
        if self._frames[-1] >= frame:
            del self._frames[-1], self._values[-1]
        self._frames += [frame, frame + self.FRAMES]
        self._values += [now, value]

    def jump(self, value: float) -> None:
        self._frames, self._values = [0], [value]

    def over(self, start: int, frames: int) -> float | Audio:
        """One number while the setting is at rest. Forgets what lies before `start + frames`."""
        if self._frames[-1] <= start or len(self._frames) == 1:
            return self._values[-1]
        curve = np.interp(np.arange(start, start + frames), self._frames, self._values).astype(np.float32)
        del self._frames[:-2], self._values[:-2]
        return curve


class Delay:
    def __init__(self) -> None:
        self._waiting = silence(0)

    def process(self, audio: Audio, delay_frames: int) -> Audio:
        if delay_frames != self._waiting.shape[1]:
            self._waiting = silence(delay_frames)
        if not delay_frames:
            return audio
        frames = audio.shape[1]
        line = np.concatenate([self._waiting, np.broadcast_to(audio, (2, frames))], axis=1)
        self._waiting = line[:, frames:].copy()
        return line[:, :frames]


class Limiter:
    """Holds peaks under CEILING by looking one cell ahead. Quieter sound passes untouched, and nearly free."""

    LATENCY = CELL = 64  # blocks are whole cells
    _RECOVERY = np.log(10) * CELL / SAMPLE_RATE / 2  # 10 dB a second, in nepers a cell
    _ACROSS = np.arange(CELL, dtype=np.float32) / CELL

    def __init__(self) -> None:
        self._delay = Delay()
        self._cut = 0.0  # in nepers, what the cell still in the delay needs
        self._gain = 1.0  # where the last block ended

    def process(self, audio: Audio) -> Audio:
        delayed = self._delay.process(audio, self.LATENCY)
        if self._gain == 1 and peak(audio) <= CEILING:
            return delayed
        peaks = np.maximum.reduceat(np.abs(audio), np.arange(0, audio.shape[1], self.CELL), axis=1).max(axis=0)
        needed = np.r_[self._cut, np.log(np.maximum(peaks / CEILING, 1))]
        recovered = self._RECOVERY * np.arange(len(needed))
        cuts = np.maximum.accumulate(needed + recovered) - recovered
        edges = np.r_[self._gain, np.exp(-np.maximum(cuts[:-1], cuts[1:]))].astype(np.float32)
        self._cut, self._gain = float(cuts[-1]), float(edges[-1])
        delayed *= (edges[:-1, None] + np.diff(edges)[:, None] * self._ACROSS).ravel()
        return delayed
