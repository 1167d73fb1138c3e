"""The melody around a beat, from which the harmonizer guesses that beat's chord in any key.

It is part of format 1, and as frozen.
"""

import numpy as np
from numpy.typing import ArrayLike

from segue.encoding.format1 import PHRASE_BARS, metrical_position, style_flags
from segue.encoding.grid import Floats, Ints
from segue.encoding.scene import Scene, one_hot, pitch_classes, window_means
from segue.encoding.vocabulary import MELODY

NEAR_BEATS = np.arange(-8, 8)
WINDOW_BEATS = np.array([-64, -32, -16, *NEAR_BEATS, 8, 16, 32, 64])
ECHO_BARS = np.array([1, 2, 4, 8, 16])
ECHO_BEATS = np.array([0, 1, 2, 4])
CONTOUR_BEATS, CONTOUR_KINDS = np.array([-4, -2, -1, 0, 1, 2, 4]), 4
CONTOUR_CHANNELS = CONTOUR_KINDS * (len(CONTOUR_BEATS) - 1)
PITCH_CHANNELS = len(NEAR_BEATS) + len(WINDOW_BEATS) - 1 + len(ECHO_BEATS) - 1 + 2 + CONTOUR_CHANNELS
FACTS = 65
SURROUNDINGS_SIZE = FACTS + 12 * PITCH_CHANNELS
REACH_BARS = 34  # nothing further from a beat than this changes its row


def contour(strikes: Ints, home_pitch: int) -> Floats:
    """[steps, kinds]: a note struck; reached by a leap, and left by one, as chord tones are; and its height."""
    kinds, steps = np.zeros((len(strikes), CONTOUR_KINDS), np.float32), np.flatnonzero(strikes)
    kinds[steps, 0] = 1
    kinds[steps[1:], 1] = kinds[steps[:-1], 2] = abs(np.diff(strikes[steps])) > 2
    kinds[steps, 3] = (strikes[steps] - home_pitch) / 8
    return kinds


def surroundings(scene: Scene, steps: Ints, *, hears_beat: bool = True) -> Floats:
    """A row for each of `steps`: facts that no transposition changes, the first always 1, then channels of 12 pitches.

    Only known notes are read, and in a live scene none after the row's own step;
    without `hears_beat`, not that step either, which asks what chord is expected there.
    """
    grid, count = scene.grid[steps], len(scene.grid)
    known, pitches = scene.known[:, MELODY], scene.known_pitches()
    struck = scene.vocabulary.strikes(scene.tokens[:, MELODY]) * known > 0
    classes, now, beat = pitch_classes(pitches), steps[:, None], grid.beat_steps[:, None]
    horizon = now + hears_beat if scene.live else np.full_like(now, count)

    def at(values: np.ndarray, when: Ints) -> np.ndarray:
        audible = (when >= 0) & (when < horizon)
        return np.asarray(values.take(when, axis=0, mode="clip").T * audible.T).T

    def over(values: Floats, edges: Ints) -> Floats:
        return window_means(values, np.minimum(edges, horizon))

    # What followed, one to sixteen bars ago, wherever the last four beats were most like these.
    lags, recent = np.outer(grid.bar_steps, ECHO_BARS), now - np.arange(16)
    likeness = np.stack([(at(pitches, recent - lag) == at(pitches, recent)).mean(1) for lag in lags.T[..., None]], 1)
    best = (likeness + 0.002 * ECHO_BARS - (lags > now)).argmax(1)[:, None]
    echo = over(classes, now - np.take_along_axis(lags, best, 1) + beat * ECHO_BEATS)
    strength = np.take_along_axis(likeness, best, 1)

    last_heard = np.maximum.accumulate(np.arange(count) * (pitches > 0))
    held_longest = over(classes * ~struck[:, None], now + beat * np.array([-32, 32]))
    if scene.live:  # where a note's contour is not yet known
        shape = np.zeros((len(steps), CONTOUR_CHANNELS * 12), np.float32)
    else:
        kinds = contour(pitches * struck, scene.vocabulary.home_pitch)
        shape = over((kinds[..., None] * classes[:, None]).reshape(count, -1), now + beat * CONTOUR_BEATS)
    channels = [
        (shape.T * grid.beat_steps).T,
        at(classes, now + beat * NEAR_BEATS),
        over(classes, now + beat * WINDOW_BEATS) * np.minimum(np.diff(WINDOW_BEATS), 3)[:, None],
        echo * strength[..., None],
        at(classes[last_heard], np.minimum(now, horizon - 1)),
        3 * held_longest,
    ]
    rhythm = np.column_stack([struck[:, None] * one_hot(scene.grid.in_beat % 4, 4) * 4, known & (pitches == 0)])
    facts: list[ArrayLike] = [
        np.ones_like(now),
        metrical_position(grid)[:, 6:],
        *(one_hot(grid.bar % length, length) for length in (2, 4, PHRASE_BARS)),
        np.tile([*style_flags(scene), scene.live], (len(steps), 1)),
        at(struck, now + beat * np.arange(-4, 4)),
        at(known, now + beat * np.array([-16, -8, -4, -2, -1, 0, 1, 2, 4, 8])),
        over(rhythm, now + beat * np.array([-32, 0, 4, 32])).reshape(len(steps), -1),
        strength,
    ]
    rows = [*facts, *(channel.reshape(len(steps), -1) for channel in channels)]
    return np.concatenate(rows, axis=1, dtype=np.float32)
