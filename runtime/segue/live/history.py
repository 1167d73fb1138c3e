"""The last bars of a jam, a melody token and a harmony token a step. Older bars are forgotten."""

from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache

import numpy as np

from segue.encoding.grid import STEP_PULSES, Grid, Ints
from segue.encoding.surroundings import REACH_BARS
from segue.encoding.vocabulary import HARMONY, MELODY, REST, Vocabulary
from segue.music.sheet import Bar, ChordSpan, LeadSheet, MelodyNote
from segue.music.theory import QUALITIES, Chord

# Every pitch and chord as played, so that a change of key rewrites nothing.
ALL = Vocabulary(
    ("rest", "hold", "triplet", *range(1, 128)),
    (None, *(Chord(root, quality) for root in range(12) for quality in QUALITIES)),
    home_tonic=0,
    home_pitch=60,
)
HOLD, TRIPLET = ALL.melody.index("hold"), ALL.melody.index("triplet")
BARS_AHEAD = 2


@lru_cache(maxsize=1024)
def harmony_token(chord: Chord | None) -> int:
    """In ALL, where a power chord stays one: its third depends on the key that a model hears it in."""
    return ALL.harmony.index(chord and Chord(chord.root, chord.quality))


@lru_cache(maxsize=64)
def _translation(vocabulary: Vocabulary, shift: int) -> tuple[Ints, Ints]:
    melody = [
        vocabulary.pitch_token(token + shift) if isinstance(token, int) else vocabulary.melody.index(token)
        for token in ALL.melody
    ]
    harmony = [vocabulary.chord_token(chord.transposed(shift)) if chord else REST for chord in ALL.harmony]
    return np.array(melody), np.array(harmony)


class History:
    """Steps are counted from the clock's start, and bars from the first that was played in."""

    def __init__(self, bars: Iterator[Bar]) -> None:
        self._coming = bars
        self._bars: list[Bar] = []
        self._first_number = 0
        self._tokens = np.zeros((0, 2), np.int64)
        self.first_step = 0
        self.reach(0)

    def reach(self, step: int) -> None:
        """Make room for `step` and the bars just after it."""
        while len(self._bars) <= BARS_AHEAD or self._bars[-BARS_AHEAD].start_pulse <= step * STEP_PULSES:
            bar = next(self._coming)
            self._bars.append(bar)
            steps = (bar.end_pulse - bar.start_pulse) // STEP_PULSES
            self._tokens = np.concatenate([self._tokens, np.full((steps, 2), REST)])
            self._keep_from(max(len(self._bars) - REACH_BARS - BARS_AHEAD, 0))

    def begin(self, step: int, *, pickup: bool) -> None:
        """Forget all before `step`'s bar, and count the phrase from there."""
        self.forget_before(step)
        self._first_number = -pickup
        self._keep_from(0)

    def forget_before(self, step: int) -> None:
        self._keep_from(self.number(step) - self._first_number)

    def number(self, step: int) -> int:
        return int(self._grid.bar[step - self.first_step])

    def bar(self, step: int) -> Bar:
        return self._bars[self.number(step) - self._first_number]

    def bars_back(self, step: int, count: int) -> int:
        """The first step of the bar `count` before `step`'s, or of the oldest that is kept."""
        return self._bars[max(self.number(step) - self._first_number - count, 0)].start_pulse // STEP_PULSES

    def __getitem__(self, step: int) -> Ints:
        """A step's two tokens, which may be written to."""
        return np.asarray(self._tokens[step - self.first_step])

    def between(self, first: int, stop: int) -> Ints:
        return self._tokens[max(first - self.first_step, 0) : max(stop - self.first_step, 0)]

    def sounding(self, step: int) -> int:
        """The pitch, or 0 for a rest or a note held since before the last bar."""
        return int(ALL.sounding(self.between(self.bars_back(step, 1), step + 1)[:, MELODY])[-1])

    def grid(self, first: int, stop: int) -> Grid:
        return self._grid[first - self.first_step : stop - self.first_step]

    def tokens(self, first: int, stop: int, vocabulary: Vocabulary, shift: int = 0) -> Ints:
        """As a model reads them, `shift` semitones up."""
        melody, harmony = _translation(vocabulary, shift)
        tokens = self.between(first, stop)
        return np.column_stack([melody[tokens[:, MELODY]], harmony[tokens[:, HARMONY]]])

    def melody(self, first: int, stop: int) -> list[MelodyNote]:
        return ALL.decode_melody(self.between(first, stop)[:, MELODY], first)

    def chords(self, first: int, stop: int) -> list[ChordSpan]:
        return ALL.decode_chords(self.between(first, stop)[:, HARMONY], first)

    def _keep_from(self, index: int) -> None:
        first_step = self._bars[index].start_pulse // STEP_PULSES
        self._tokens = self._tokens[first_step - self.first_step :]
        self._first_number += index
        self.first_step = first_step
        del self._bars[:index]
        grid = Grid.of(LeadSheet(tuple(self._bars), self._bars[-1].end_pulse))
        self._grid = replace(grid, bar=grid.bar + self._first_number, in_bar=grid.in_bar + first_step)
