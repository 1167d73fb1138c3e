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


def sides(pan: float) -> tuple[float, float]:
    """The left and right gain for a pan from -1 to 1, at constant power."""
    return (1 - pan) ** 0.5, (1 + pan) ** 0.5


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
    _ACROSS = np.linspace((1, 0), (0, 1), CELL, endpoint=False, dtype=np.float32, axis=1)  # a cell's two edges

    def __init__(self) -> None:
        self._held = silence(self.CELL)
        self._cut = 0.0  # in nepers, what the held cell needs
        self._gain = 1.0  # where the last block ended

    def process(self, audio: Audio) -> Audio:
        """Mono stays mono, unless the block before was stereo."""
        held, self._held = self._held, audio[:, -self.CELL :].copy()
        delayed = np.empty((max(len(held), len(audio)), audio.shape[1]), np.float32)
        delayed[:, : self.CELL], delayed[:, self.CELL :] = held, audio[:, : -self.CELL]
        if self._gain < 1 or peak(audio) > CEILING:
            delayed *= self._gains(audio)
        return delayed

    def _gains(self, audio: Audio) -> Audio:
        sizes = audio.view(np.int32) & 0x7FFFFFFF  # without its sign a float sorts as its bits do, which is quicker
        peaks = np.maximum.reduceat(sizes, np.arange(0, audio.shape[1], self.CELL), axis=1).max(axis=0).view(np.float32)
        needed = np.concatenate([[self._cut], np.log(np.maximum(peaks / CEILING, 1))])
        recovered = self._RECOVERY * np.arange(len(needed))
        cuts = np.maximum.accumulate(needed + recovered) - recovered
        edges = np.concatenate([[self._gain], np.exp(-np.maximum(cuts[:-1], cuts[1:]))], dtype=np.float32)
        self._cut, self._gain = float(cuts[-1]), float(edges[-1])
        gains: Audio = np.column_stack([edges[:-1], edges[1:]]) @ self._ACROSS
        return gains.ravel()


class Room:
    """The reverb that the built-in sounds share."""

    def __init__(self) -> None:
        from pedalboard import Reverb

        self._reverb = Reverb(room_size=0.55, damping=0.6, wet_level=0.075, dry_level=0.5)  # 0.5 is unity

    def process(self, audio: Audio) -> Audio:
        stereo = audio if len(audio) == 2 else np.repeat(audio, 2, axis=0)
        wet: Audio = self._reverb.process(stereo, SAMPLE_RATE, buffer_size=64, reset=False)
        return wet
