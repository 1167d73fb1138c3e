"""A stretch of music as a model is told of it, and the arrays that the telling is made of."""

from dataclasses import dataclass

import numpy as np

from segue.encoding.grid import Bools, Floats, Grid, Ints
from segue.encoding.vocabulary import FREE, MELODY, Vocabulary
from segue.music.sheet import LeadSheet, Section
from segue.music.theory import Mode


@dataclass(frozen=True, slots=True)
class Scene:
    """A stretch of music in the home key, and what is known of it."""

    vocabulary: Vocabulary
    grid: Grid
    tokens: Ints  # [steps, 2]; read only where `known`
    known: Bools  # [steps, 2]; what the user has fixed, and so may be looked ahead at
    live: bool = False  # nothing after the present step may be looked at
    style: str | None = None
    mode: Mode | None = None
    sections: tuple[Section, ...] = ()  # with their bars counted as the grid counts them
    ends: bool = False  # whether the last bar closes the piece
    plan: Floats | None = None  # [traits] or [steps, traits], for a format-1 model, which reads it as conditioning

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


def empty_scene(vocabulary: Vocabulary, bars: int) -> Scene:
    """Bars of 4/4 in which every token is free."""
    grid = Grid.of(LeadSheet().with_more_bars(bars))
    free = np.full((len(grid), 2), FREE)
    return Scene(vocabulary, grid, free, free != FREE)


def grid_sections(sheet: LeadSheet) -> tuple[Section, ...]:
    """The sheet's sections, with their bars counted as its grid counts them."""
    return tuple(Section(name, first - sheet.pickup, stop - sheet.pickup) for name, first, stop, _ in sheet.sections)
