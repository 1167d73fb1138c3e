"""Choosing each beat's chord from the melody heard so far."""

import numpy as np

from segue.composing.steering import forbidden
from segue.controls import Controls
from segue.encoding.conditioning import Scene
from segue.encoding.grid import Floats
from segue.encoding.surroundings import surroundings
from segue.encoding.vocabulary import MELODY
from segue.live.history import ALL, History
from segue.model import Model, gumbel
from segue.theory import Chord, Key

# Each is added to a log probability. They were chosen on the validation split.
LOYALTY = 0.85  # to the chord that is playing
CHANGE_WEIGHT = 0.4  # times the harmonizer's logit for a change, which counts against that chord
CHORD_RATE_WEIGHT = 1.2  # times the control, likewise
CHORD_TONE_BONUS = 0.7  # for a chord that holds the note on the beat
DARING = 0.5  # times Gumbel noise, for each unit of chord temperature above 1


class Accompanist:
    """The model's harmonizer needs no key and no memory of its own choices, so one wrong chord leads to no more."""

    def __init__(self, model: Model, history: History, rng: np.random.Generator, daring: bool) -> None:
        self._model, self._history, self._rng, self._daring = model, history, rng, daring
        self._members = np.equal.outer(np.arange(1, 25), model.vocabulary.triads)  # [triads, harmony tokens]
        self._whims = gumbel(rng, (24,))  # drawn once a bar, so that they cause no flicker

    def choose(self, step: int, playing: Chord | None, key: Key, controls: Controls) -> Chord:
        """The chord for the beat at `step`, whose note has been heard. Its colour changes only on a downbeat."""
        history = self._history
        odds, change = self._hints(step, step, key, controls)
        if pitch := ALL.sounding(history.between(history.bars_back(step, 1), step + 1)[:, MELODY])[-1]:
            odds *= np.exp(CHORD_TONE_BONUS * self._model.vocabulary.chord_tones[:, pitch % 12])
        if downbeat := step == history.bars_back(step, 0):
            self._whims = gumbel(self._rng, (24,))
        scores = np.log(self._members @ odds + 1e-30)
        scores += DARING * max(controls.chord_temperature - 1 + self._daring, 0) * self._whims
        if playing:
            same = self._triad(playing)
            scores[same] += LOYALTY - CHANGE_WEIGHT * change - CHORD_RATE_WEIGHT * controls.chord_rate
            if scores.argmax() == same and not downbeat:
                return playing
        return self._coloured(int(scores.argmax()), odds)

    def expect(self, step: int, beat: int, playing: Chord | None, key: Key, controls: Controls) -> Chord:
        """The likeliest other chord for a coming `beat`, as heard from `step`."""
        odds, _ = self._hints(step, beat, key, controls)
        scores = self._members @ odds
        if playing:
            scores[self._triad(playing)] = 0
        return self._coloured(int(scores.argmax()), odds)

    def _hints(self, step: int, beat: int, key: Key, controls: Controls) -> tuple[Floats, float]:
        """Each harmony token's odds on `beat`, and the log odds that the chord changes there."""
        history, vocabulary = self._history, self._model.vocabulary
        first = history.first_step
        tokens = history.tokens(first, beat + 1, vocabulary)
        known = np.zeros(tokens.shape, bool)
        known[:, MELODY] = True
        tokens[step + 1 - first :, MELODY] = vocabulary.melody.index("hold")
        style = None if controls.style == "auto" else controls.style
        scene = Scene(vocabulary, history.grid(first, beat + 1), tokens, known, live=True, style=style)
        hints = self._model.chord_hints(surroundings(scene, np.array([beat - first]), hears_beat=beat == step))[0]
        odds = np.exp(hints[:-1] - hints[:-1].max())
        odds[forbidden(vocabulary, key, 0, controls)[-len(odds) :]] = 0
        return odds, float(hints[-1])

    def _triad(self, chord: Chord) -> int:
        vocabulary = self._model.vocabulary
        return int(vocabulary.triads[vocabulary.chord_token(chord)]) - 1

    def _coloured(self, triad: int, odds: Floats) -> Chord:
        """The likeliest chord of that root and third."""
        chord = self._model.vocabulary.harmony[int(((odds + 1e-30) * self._members[triad]).argmax())]
        assert chord is not None
        return chord
