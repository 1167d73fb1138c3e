"""What the model's harmonizer makes of the melody so far. It needs no key, and no memory of the chords played."""

from collections import deque
from typing import NamedTuple

import numpy as np

from segue.encoding.grid import Floats, Ints
from segue.encoding.scene import Scene
from segue.encoding.surroundings import FACTS, surroundings
from segue.encoding.vocabulary import MELODY
from segue.live.history import ALL, History
from segue.model import Model

LOW_C = 12  # as low as the model hears, where a melody seldom goes
TRIADS = 24
# Chosen on the validation split: how far hindsight counts, for a phrase that comes back after this many bars.
HINDSIGHT_WEIGHTS = {4: 0.5, 8: 1.0}
COMPARED_BEATS, STRICTNESS = 4, 4  # the likeness of this many beats, to this power, says whether it has come back
SLIGHT = 0.05  # added to a chance before its logarithm is taken


class Guess(NamedTuple):
    odds: Floats  # for each harmony token
    change: float  # the logit of the chord being new


class Review(NamedTuple):
    """A past beat."""

    chances: Floats  # of each triad, as they seemed on the beat
    lesson: Floats  # what the notes after it added to their logarithms


class Guesser:
    def __init__(self, model: Model, history: History) -> None:
        self._model, self._history = model, history
        self.members = np.equal.outer(np.arange(1, TRIADS + 1), model.vocabulary.triads)  # [triads, harmony tokens]
        self._foreseen_step, self._foreseen = -1, np.zeros(0, np.float32)
        self._reviews: dict[int, Review] = {}  # by step
        self._likenesses = {bars: deque([0.0], maxlen=COMPARED_BEATS) for bars in HINDSIGHT_WEIGHTS}

    def foresee(self, step: int, style: str | None) -> None:
        """Just before the beat at `step`, guess for whichever note may be struck on it."""
        if step != self._foreseen_step:
            self._foreseen_step, self._foreseen = step, self._model.chord_guesses(self._rows_if_struck(step, style))

    def guess(self, step: int, style: str | None) -> Guess:
        """For the beat at `step`, whose note has been heard."""
        struck = int(ALL.pitches[self._history[step][MELODY]])
        if struck and step == self._foreseen_step:
            logits = self._foreseen[struck % 12]
        else:
            logits = self._model.chord_guesses(self._row(step, step, style, struck and LOW_C + struck % 12))[0]
        return Guess(_odds(logits), float(logits[-1]))

    def expect(self, step: int, beat: int, style: str | None) -> Floats:
        """The odds for a coming `beat`, as heard from `step`."""
        return _odds(self._model.chord_guesses(self._row(step, beat, style))[0])

    def review(self, step: int, style: str | None) -> None:
        """Hear the bar before last again, now that what followed it is known."""
        history = self._history
        first, stop, end = (history.bars_back(step, bars) for bars in (2, 1, 0))
        if first == stop:
            return
        beats = first + np.flatnonzero(history.grid(first, stop).on_beat)
        tokens = history.tokens(history.first_step, end, self._model.vocabulary)
        rows = [surroundings(self._scene(tokens, style, live), beats - history.first_step) for live in (True, False)]
        then, since = np.split(self._chances(_odds(self._model.chord_guesses(np.vstack(rows)))), 2)
        lessons = np.log((since + SLIGHT) / (then + SLIGHT))
        oldest = history.bars_back(step, max(HINDSIGHT_WEIGHTS))
        self._reviews = {beat: review for beat, review in self._reviews.items() if beat >= oldest}
        self._reviews.update(zip(beats.tolist(), map(Review, then, lessons), strict=True))

    def hindsight(self, step: int, odds: Floats) -> Floats:
        """What to add to each triad's logarithm, if the melody is going as it did a phrase ago. Ask once a beat."""
        history, chances, lessons = self._history, self._chances(odds), np.zeros(TRIADS, np.float32)
        in_bar = step - history.bars_back(step, 0)
        for bars, likenesses in self._likenesses.items():
            remembered = history.bars_back(step, bars) != history.bars_back(step, bars - 1)
            review = self._reviews.get(history.bars_back(step, bars) + in_bar) if remembered else None
            likenesses.append(float(np.sqrt(chances * review.chances).sum()) if review else 0.0)
            if review:
                lessons += HINDSIGHT_WEIGHTS[bars] * (sum(likenesses) / COMPARED_BEATS) ** STRICTNESS * review.lesson
        return lessons

    def _chances(self, odds: Floats) -> Floats:
        """Of each triad."""
        sums = odds @ self.members.T
        return np.asarray(sums / sums.sum(axis=-1, keepdims=True))

    def _scene(self, tokens: Ints, style: str | None, live: bool) -> Scene:
        """For the tokens from the history's first step on."""
        first, known = self._history.first_step, np.broadcast_to(np.arange(2) == MELODY, tokens.shape)
        grid = self._history.grid(first, first + len(tokens))
        return Scene(self._model.vocabulary, grid, tokens, known, live=live, style=style)

    def _row(self, step: int, beat: int, style: str | None, pitch: int = 0) -> Floats:
        """The surroundings of `beat` as heard from `step`, or as they would be with `pitch` struck on it."""
        first, vocabulary = self._history.first_step, self._model.vocabulary
        tokens = self._history.tokens(first, beat + 1, vocabulary)
        tokens[step + 1 - first :, MELODY] = vocabulary.melody.index("hold")
        if pitch:
            tokens[-1, MELODY] = vocabulary.pitch_token(pitch)
        return surroundings(self._scene(tokens, style, True), np.array([beat - first]), hears_beat=beat == step)

    def _rows_if_struck(self, step: int, style: str | None) -> Floats:
        """A row for each pitch class. Two are enough to show what a note adds to its own class in each channel."""
        on_c, on_d = (self._row(step, step, style, pitch) for pitch in (LOW_C, LOW_C + 2))
        added = (on_c - on_d)[0, FACTS::12, None]
        moved = added * (np.eye(12, dtype=np.float32)[:, None] - (np.arange(12) == 0))
        return np.asarray(on_c + np.pad(moved.reshape(12, -1), ((0, 0), (FACTS, 0))))


def _odds(logits: Floats) -> Floats:
    chords = logits[..., :-1]
    return np.asarray(np.exp(chords - chords.max(axis=-1, keepdims=True)))
