"""What a model is told at each step, beside the tokens so far. A model names the blocks that it reads."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from segue.encoding.grid import Bools, Floats, Grid, Ints
from segue.encoding.vocabulary import FREE, HARMONY, MELODY, Vocabulary
from segue.music.sheet import LeadSheet

STYLES = ("folk", "pop", "standards")
PHRASE_BARS = 8
MELODY_AHEAD_BEATS = (0, 1, 2, 3, 4, 6, 8)  # edges of the windows that look ahead
CHORDS_AHEAD_BEATS = (0, 1, 2, 4, 8)
LANDING_STEPS = 16  # how soon before a fixed note its height is announced


@dataclass(frozen=True, slots=True)
class Scene:
    """A stretch of music in the home key, and what is known or wanted of it. NaN leaves a wish open."""

    vocabulary: Vocabulary
    grid: Grid
    tokens: Ints  # [steps, 2]; read only where `known`
    known: Bools  # [steps, 2]; what the user has fixed, and so may be looked ahead at
    live: bool = False  # nothing after the present step may be looked at
    style: str | None = None
    minor: bool = False
    notes_per_quarter: Floats | float = np.nan  # each of these three over the present phrase
    changes_per_quarter: Floats | float = np.nan
    repeated_bars: Floats | float = np.nan  # the share whose melody has been heard before
    ends: bool = False  # whether the last bar closes the piece

    def known_pitches(self) -> Ints:
        """The known pitch sounding on each step, or 0."""
        known = self.known[:, MELODY]
        return self.vocabulary.sounding(self.tokens[:, MELODY] * known) * known


def one_hot(index: Ints, size: int) -> Floats:
    """All zeros where the index is out of range."""
    return np.asarray(index[..., None] == np.arange(size), np.float32)


def pitch_classes(pitches: Ints) -> Floats:
    return one_hot(np.where(pitches > 0, pitches % 12, -1), 12)


def window_means(values: Floats, edges: Ints) -> Floats:
    """[rows, windows, columns]: means of `values` between each row's edges. Beyond either end lie zeros."""
    sums = np.concatenate([np.zeros_like(values[:1]), np.cumsum(values, axis=0)])
    widths = np.maximum(np.diff(edges), 1).astype(np.float32)
    return np.asarray(np.diff(sums.take(edges, axis=0, mode="clip"), axis=1) / widths[..., None])


def metrical_position(grid: Grid) -> Floats:
    beats_left = (grid.bar_steps - grid.in_bar - 1) // grid.beat_steps
    return np.column_stack(
        [
            one_hot(grid.in_beat, 6),
            one_hot(grid.in_bar // grid.beat_steps, 4),
            one_hot(beats_left, 4),
            one_hot(grid.bar_steps // grid.beat_steps - 2, 3),
            grid.beat_steps == 6,
        ]
    )


def bar(scene: Scene) -> Floats:
    """The bar's length, by which recall steps back, then the position in the beat, the bar and the phrase."""
    grid = scene.grid
    phrase = [one_hot(grid.bar % length, length) for length in (2, 4, PHRASE_BARS)]
    odd_phrase = (grid.bar // PHRASE_BARS % 2).astype(np.float32)
    return np.column_stack([grid.bar_steps.astype(np.float32) / 16, metrical_position(grid), *phrase, odd_phrase])


def counters(scene: Scene) -> Floats:
    """For models that know no meter: the steps since the first downbeat, in the usual lengths of bars and phrases.

    They are blank until it has passed, so they never tell when it will come.
    """
    step = np.cumsum(scene.grid.bar >= 0) - 1
    cycles = [(1, 4), (1, 6), (4, 4), (6, 2), (12, 8), (16, 8), (96, 4), (128, 4)]
    return np.hstack([one_hot(np.where(step > 0, step // unit % length, -1), length) for unit, length in cycles])


def plan(scene: Scene) -> Floats:
    """The style, the mode, the wishes, and whether the end is one or two bars away."""
    grid = scene.grid
    wishes = np.zeros((len(grid), 3), np.float32)
    wishes[:, 0] = 2 * np.log((scene.notes_per_quarter + 0.1) / 1.5)
    wishes[:, 1] = 2 * np.log((scene.changes_per_quarter + 0.05) / 0.35)
    wishes[:, 2] = 3 * scene.repeated_bars - 1.5
    kind = np.array([*(scene.style == style for style in STYLES), scene.minor], np.float32)
    ending = one_hot(grid.bar[-1] - grid.bar, 2) * np.float32(scene.ends)
    return np.hstack([np.tile(kind, (len(grid), 1)), np.nan_to_num(wishes), ~np.isnan(wishes), ending])


def ahead(scene: Scene) -> Floats:
    """The fixed melody and chords, now and in the coming beats, and the height of a fixed note that is near."""
    vocabulary, count = scene.vocabulary, len(scene.grid)
    step, pitches = np.arange(count), scene.known_pitches()
    chord_rows = (vocabulary.chord_tones + one_hot(vocabulary.roots, 12)) / 2
    parts = (
        (pitch_classes(pitches), MELODY, MELODY_AHEAD_BEATS),
        (chord_rows[scene.tokens[:, HARMONY]], HARMONY, CHORDS_AHEAD_BEATS),
    )
    blocks = []
    for values, part, beats in parts:
        known = scene.known[:, [part]]
        now = np.hstack([values * known, known])
        if scene.live or not known.any():
            coming = np.zeros((count, (len(beats) - 1) * now.shape[1]), np.float32)
        else:
            coming = window_means(now, step[:, None] + np.outer(scene.grid.beat_steps, beats)).reshape(count, -1)
        blocks += [now, coming]
    landing = np.minimum.accumulate(np.where(pitches > 0, step, count + LANDING_STEPS)[::-1])[::-1]
    nearness = np.maximum(1 - (landing - step) / LANDING_STEPS, 0) * ~scene.known[:, MELODY] * (not scene.live)
    height = (pitches[np.minimum(landing, count - 1)] - vocabulary.home_pitch) / 6
    return np.hstack([*blocks, np.column_stack([nearness, nearness * height]).astype(np.float32)])


BLOCKS: dict[str, Callable[[Scene], Floats]] = {"bar": bar, "counters": counters, "plan": plan, "ahead": ahead}


def conditioning(scene: Scene, blocks: Sequence[str]) -> Floats:
    """[steps, width]: the named blocks side by side."""
    return np.hstack([np.zeros((len(scene.grid), 0), np.float32), *(BLOCKS[name](scene) for name in blocks)])


def empty_scene(vocabulary: Vocabulary, bars: int) -> Scene:
    """Bars of 4/4 in which every token is free and nothing is wished."""
    grid = Grid.of(LeadSheet().with_more_bars(bars))
    free = np.full((len(grid), 2), FREE)
    return Scene(vocabulary, grid, free, free != FREE)


def conditioning_size(vocabulary: Vocabulary, blocks: Sequence[str]) -> int:
    return int(conditioning(empty_scene(vocabulary, 1), blocks).shape[1])
