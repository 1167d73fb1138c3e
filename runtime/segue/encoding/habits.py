"""Counts that describe a stretch of music. Training conditions on them, and playing asks for them."""

import numpy as np

from segue.encoding.grid import Bools, Floats, Grid, Ints

RECALLED_BARS = 16


def bar_prints(events: Ints, grid: Grid) -> Ints:
    """[..., bars]: a number that is the same for bars with the same events, and 0 for an empty bar."""
    weights = (grid.in_bar + 1) ** 7 * 2654435761 % (2**31 - 1)
    return np.add.reduceat(events * weights, np.flatnonzero(np.diff(grid.bar, prepend=-2)), axis=-1)


def heard_before(prints: Ints) -> Bools:
    """Which bars repeat one of the 16 before them. Empty bars do not count."""
    repeats = np.zeros(prints.shape, bool)
    for back in range(1, min(RECALLED_BARS + 1, prints.shape[-1])):
        repeats[..., back:] |= prints[..., back:] == prints[..., :-back]
    return np.asarray(repeats & (prints != 0))


def changes(triads: Ints) -> Bools:
    """The steps on which the root or the third changes."""
    return np.asarray(np.diff(triads, prepend=triads[..., :1]) != 0)


def per_quarter(events: Bools) -> Floats:
    """How often something happens along the last axis."""
    return np.asarray(4 * events.mean(axis=-1), np.float32)
