"""The stretches to be written and the bars around them, as a model sees them."""

from bisect import bisect_right
from dataclasses import replace

import numpy as np

from segue.controls import Controls
from segue.encoding.conditioning import PHRASE_BARS
from segue.encoding.grid import STEP_PULSES, Bools, Grid, Ints, pulse_to_step
from segue.encoding.habits import RECALLED_BARS
from segue.encoding.vocabulary import FREE, HARMONY, MELODY, REST, UNSUNG_CENTRE, Vocabulary
from segue.hearing.key import find_key
from segue.music.sheet import Draft, LeadSheet, MelodyNote, Span, between
from segue.music.theory import Key

FOLLOWING_BARS = 2  # as far as the model looks ahead
CHANGE_OF_KEY = 0.1  # how much more of the music another key must hold
FOREIGN_SHARE = 0.04  # of the steps
RANGE_MARGIN = 6  # semitones kept between the melody's centre and the ends of its range


class Passage:
    """Arrays here have a row for each step, counted from the passage's first bar, and a column for each part.

    The model reads in its home key and register, `shift` semitones from the song's. What it writes comes back by
    `new_shift`, which differs by octaves when the range that was asked for lies elsewhere.
    """

    def __init__(self, draft: Draft, vocabulary: Vocabulary, controls: Controls) -> None:
        self.draft, self.vocabulary, self.controls = draft, vocabulary, controls
        sheet, spans = draft.sheet, (draft.new_melody, draft.new_chords)
        pulses = [pulse for span in spans if span for pulse in (span.start_pulse, span.end_pulse - 1)]
        first, last = (bisect_right(sheet.bars, p, key=lambda bar: bar.end_pulse) for p in (min(pulses), max(pulses)))
        phrases_before = (first - sheet.pickup - RECALLED_BARS) // PHRASE_BARS
        bars = (phrases_before * PHRASE_BARS + sheet.pickup if phrases_before > 0 else 0, last + 1 + FOLLOWING_BARS)
        self.first_step = sheet.bars[bars[0]].start_pulse // STEP_PULSES

        self.reaches_the_end = bars[1] >= len(sheet.bars)
        heard = sheet.excerpt(*bars)
        self.key = sheet.key if len(heard.bars) == len(sheet.bars) else local_key(heard)
        self.shift = vocabulary.shift_for(replace(heard, key=self.key))
        centre = vocabulary.home_pitch - self.shift
        self.new_shift = self.shift - 12 * round((into_range(centre, controls) - centre) / 12)

        self.grid = Grid.of(heard)
        self.bar_starts = np.flatnonzero(self.grid.in_bar == 0)
        self.old = vocabulary.encode(heard, self.shift)  # with whatever the stretches held before
        self.old_strikes = vocabulary.strikes(self.old[:, MELODY])
        self.tokens = vocabulary.encode(self.filled().excerpt(*bars), self.shift)
        classes = np.bincount(vocabulary.sounding(self.old[:, MELODY]), minlength=132)[12:].reshape(-1, 12).sum(axis=0)
        classes = classes + vocabulary.chord_tones[self.old[:, HARMONY]].sum(axis=0)
        self.foreign = classes < FOREIGN_SHARE * len(self.old)  # pitch classes in neither the key nor the clip
        self.foreign[[(degree + self.shift) % 12 for degree in self.key.scale]] = False
        self.new = np.zeros(self.tokens.shape, bool)
        for part, span in enumerate(spans):
            if span:
                self.new[slice(*(pulse_to_step(pulse) - self.first_step for pulse in span)), part] = True
        steps = np.flatnonzero(self.new.any(axis=1))
        self.start, self.stop = int(steps[0]), int(steps[-1]) + 1

        self.free = self.new | self._lacking()
        self.forced = np.where(self.free, FREE, self.tokens)
        # The model learnt to look ahead at what follows a stretch, and at a part that is given while the other is not.
        self.known = ~self.free
        self.known[: self.start] &= ~self.new.any(axis=0) | self.free[: self.start, ::-1]

    def _lacking(self) -> Bools:
        """Where the lead-in has no chord, or no melody for two bars. The model imagines them, or it would go quiet."""
        resting = np.add.reduceat(self.vocabulary.sounding(self.tokens[:, MELODY]), self.bar_starts) == 0
        resting &= (self.bar_starts < self.start) & (self.grid.bar[self.bar_starts] >= 0)
        resting &= np.convolve(resting, [1, 1, 1])[1:-1] > 1
        lacking = np.column_stack([resting[self.grid.bar - self.grid.bar[0]], self.tokens[:, HARMONY] == REST])
        lacking[self.start :] = False
        lacking[self.grid.bar < 0] = False
        return lacking

    def phrases(self) -> list[slice]:
        """The steps to be written, eight bars at a time. A short remainder joins the last phrase."""
        inside = self.bar_starts[(self.bar_starts >= self.start) & (self.bar_starts < self.stop)]
        edges = [self.start, *inside[PHRASE_BARS : -PHRASE_BARS // 2 + 1 : PHRASE_BARS].tolist(), self.stop]
        return list(map(slice, edges, edges[1:]))

    def filled(self, tokens: Ints | None = None) -> LeadSheet:
        """The whole sheet with these tokens in its stretches, or with nothing."""
        sheet, melody, chords = self.draft.sheet, self.draft.new_melody, self.draft.new_chords
        if melody:
            notes = [] if tokens is None else self.vocabulary.decode_melody(*self._written(tokens, MELODY))
            notes = notes if self.old[:, MELODY].any() else in_the_clear(notes, self.controls)
            before = (note for note in sheet.melody if note.start_pulse < melody.start_pulse)
            after = (note for note in sheet.melody if note.start_pulse >= melody.end_pulse)
            sheet = replace(sheet, melody=(*before, *between(notes, *melody), *after))
        if chords:
            spans = [] if tokens is None else self.vocabulary.decode_chords(*self._written(tokens, HARMONY))
            before_and_after = Span(0, chords.start_pulse), Span(chords.end_pulse, sheet.end_pulse)
            earlier, later = (between(sheet.chords, *span) for span in before_and_after)
            sheet = replace(sheet, chords=(*earlier, *between(spans, *chords), *later))
        return sheet

    def _written(self, tokens: Ints, part: int) -> tuple[Ints, int, int]:
        steps = np.flatnonzero(self.new[:, part])
        return tokens[steps, part], self.first_step + int(steps[0]), self.new_shift


def into_range(pitch: float, controls: Controls) -> float:
    """The nearest pitch that a melody could centre on."""
    margin = min(RANGE_MARGIN, (controls.highest_pitch - controls.lowest_pitch) / 2)
    return min(max(pitch, controls.lowest_pitch + margin), controls.highest_pitch - margin)


def in_the_clear(notes: list[MelodyNote], controls: Controls) -> list[MelodyNote]:
    """A melody with none to follow, moved by octaves to lie above the chords if the range allows."""
    pitches = np.array([note.pitch for note in notes] or [UNSUNG_CENTRE])
    move = 12 * round((UNSUNG_CENTRE - pitches.mean()) / 12)
    fits = controls.lowest_pitch <= pitches.min() + move and pitches.max() + move <= controls.highest_pitch
    return [note._replace(pitch=note.pitch + move) for note in notes] if fits else notes


def local_key(excerpt: LeadSheet) -> Key:
    """The song's key, unless these bars have plainly left it."""
    classes = [note.pitch % 12 for note in excerpt.melody] + [p for s in excerpt.chords for p in s.chord.pitch_classes]
    found = find_key(excerpt.melody, excerpt.chords)
    gain = sum((pitch in found.scale) - (pitch in excerpt.key.scale) for pitch in classes)
    return found if gain > CHANGE_OF_KEY * len(classes) else excerpt.key
