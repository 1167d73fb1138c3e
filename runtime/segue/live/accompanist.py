"""Choosing each beat's chord from the melody heard so far."""

import numpy as np

from segue.composing.steering import forbidden
from segue.controls import Controls
from segue.encoding.grid import Floats
from segue.encoding.scene import Scene
from segue.encoding.surroundings import FACTS, surroundings
from segue.encoding.vocabulary import MELODY
from segue.live.history import ALL, History
from segue.model import Model, gumbel
from segue.music.theory import Chord, Key

# Each is added to a log probability. They were chosen on the validation split.
LOYALTY = 0.7  # to the chord that is playing
CHANGE_WEIGHT = 0.7  # times the harmonizer's logit for a change, which counts against that chord
CHORD_RATE_WEIGHT = 1.2  # times the control, likewise
CHORD_TONE_BONUS = 0.7  # for a chord that holds the note on the beat
DARING = 0.5  # times Gumbel noise, for each unit of chord temperature above 1

LOW_C = 12  # as low as the model hears, where a melody seldom goes


class Accompanist:
    """The model's harmonizer needs no key and no memory of its own choices, so one wrong chord leads to no more."""

    def __init__(self, model: Model, history: History, rng: np.random.Generator, daring: bool) -> None:
        self._model, self._history, self._rng, self._daring = model, history, rng, daring
        self._members = np.equal.outer(np.arange(1, 25), model.vocabulary.triads)  # [triads, harmony tokens]
        self._whims = gumbel(rng, (24,))  # drawn once a bar, so that they cause no flicker
        self._foreseen_step, self._foreseen = -1, np.zeros(0, np.float32)

    def foresee(self, step: int, controls: Controls) -> None:
        """Just before the beat at `step`, work out the hints for whichever note may be struck on it."""
        if step != self._foreseen_step:
            self._foreseen_step, self._foreseen = step, self._model.chord_guesses(self._rows_if_struck(step, controls))

    def choose(self, step: int, playing: Chord | None, key: Key, controls: Controls, *, key_is_told: bool) -> Chord:
        """The chord for the beat at `step`, whose note has been heard. Its colour changes only on a downbeat."""
        history = self._history
        struck, pitch = ALL.pitches[history[step][MELODY]], history.sounding(step)
        if not struck:
            hints = self._model.chord_guesses(self._row(step, step, controls))[0]
        elif step == self._foreseen_step:
            hints = self._foreseen[pitch % 12]
        else:
            hints = self._model.chord_guesses(self._rows_if_struck(step, controls)[[pitch % 12]])[0]
        odds, change = self._odds(hints, key, controls), hints[-1]
        if pitch:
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
        odds = self._odds(self._model.chord_guesses(self._row(step, beat, controls))[0], key, controls)
        scores = self._members @ odds
        if playing:
            scores[self._triad(playing)] = 0
        return self._coloured(int(scores.argmax()), odds)

    def _row(self, step: int, beat: int, controls: Controls, pitch: int | None = None) -> Floats:
        """The surroundings of `beat` as heard from `step`, or as they would be with `pitch` struck on it."""
        history, vocabulary = self._history, self._model.vocabulary
        first = history.first_step
        tokens = history.tokens(first, beat + 1, vocabulary)
        tokens[step + 1 - first :, MELODY] = vocabulary.melody.index("hold")
        if pitch:
            tokens[-1, MELODY] = vocabulary.pitch_token(pitch)
        known = np.broadcast_to(np.arange(2) == MELODY, tokens.shape)
        style = None if controls.style == "auto" else controls.style
        scene = Scene(vocabulary, history.grid(first, beat + 1), tokens, known, live=True, style=style)
        return surroundings(scene, np.array([beat - first]), hears_beat=beat == step)

    def _rows_if_struck(self, step: int, controls: Controls) -> Floats:
        """A row for each pitch class. Two are enough to show what a note adds to its own class in each channel."""
        on_c, on_d = (self._row(step, step, controls, pitch) for pitch in (LOW_C, LOW_C + 2))
        added = (on_c - on_d)[0, FACTS::12, None]
        moved = added * (np.eye(12, dtype=np.float32)[:, None] - (np.arange(12) == 0))
        return np.asarray(on_c + np.pad(moved.reshape(12, -1), ((0, 0), (FACTS, 0))))

    def _odds(self, hints: Floats, key: Key, controls: Controls) -> Floats:
        """For each harmony token."""
        odds = np.exp(hints[:-1] - hints[:-1].max())
        odds[forbidden(self._model.vocabulary, key, 0, controls)[-len(odds) :]] = 0
        return np.asarray(odds)

    def _triad(self, chord: Chord) -> int:
        vocabulary = self._model.vocabulary
        return int(vocabulary.triads[vocabulary.chord_token(chord)]) - 1

    def _coloured(self, triad: int, odds: Floats) -> Chord:
        """The likeliest chord of that root and third."""
        chord = self._model.vocabulary.harmony[int(((odds + 1e-30) * self._members[triad]).argmax())]
        assert chord is not None
        return chord
