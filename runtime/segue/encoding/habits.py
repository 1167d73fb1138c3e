"""What comes back in a stretch of music, and what changes."""

import numpy as np

from segue.encoding.grid import Bools, Grid, Ints

RECALLED_BARS, RECALLED_NOTES = 16, 96
MOTIF_MOVES = 5
SCALE_STEPS = np.array([0, 1, 1, 2, 2, 3, 3, 4, 5, 5, 6, 6, 7, 8])  # by semitones, up to more than an octave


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


def moves(semitones: Ints) -> Ints:
    """Intervals as seconds, thirds and so on, so that a figure played a degree higher makes the same moves."""
    return np.asarray(np.sign(semitones) * SCALE_STEPS.take(abs(semitones), mode="clip"))


def ends_a_motif(strikes: Ints) -> Bools:
    """The steps whose note ends a run of moves that was made not long before."""
    steps, found = np.flatnonzero(strikes), np.zeros(len(strikes), bool)
    line, latest = moves(np.diff(strikes[steps])).tolist(), dict[tuple[int, ...], int]()
    for stop in range(MOTIF_MOVES, len(line) + 1):
        motif = tuple(line[stop - MOTIF_MOVES : stop])
        found[steps[stop]] = stop - latest.get(motif, -RECALLED_NOTES) <= RECALLED_NOTES
        latest[motif] = stop
    return found
