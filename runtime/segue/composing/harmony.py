"""Chords for a known melody: the harmonizer's hints, and the progression that most hearings agree on."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from segue.composing.drawing import Drawing
from segue.composing.passage import Passage
from segue.controls import Controls
from segue.encoding.conditioning import Scene
from segue.encoding.grid import Floats, Ints
from segue.encoding.surroundings import surroundings
from segue.encoding.vocabulary import HARMONY, MELODY
from segue.model import Model, gumbel

H = dict(guide=0.5, change=0.25, lstm=0.4, hearings=16, floor=0.03, even=0.0, eps=0.15, log=0.0)


class Hints(NamedTuple):
    beats: Ints  # the steps that begin a beat whose chord is free and whose melody is known
    chances: Floats  # [beats, harmony tokens]
    changes: Floats  # [beats]: the chance that the chord is new

    @classmethod
    def of(cls, passage: Passage, model: Model, controls: Controls) -> "Hints | None":
        beats = np.flatnonzero(passage.grid.on_beat & passage.free[:, HARMONY] & ~passage.free[:, MELODY])
        if not model.info.has_harmonizer or not len(beats):
            return None
        style = None if controls.style == "auto" else controls.style
        scene = Scene(passage.vocabulary, passage.grid, passage.tokens, ~passage.free, style=style)
        logits = model.chord_hints(surroundings(scene, beats))
        return cls(beats, softmax(logits[:, :-1]), (1 + np.tanh(logits[:, -1] / 2)) / 2)

    def guide(self, bias: Floats) -> None:
        """Lean the LSTM's draws towards these hints."""
        bias[self.beats, -self.chances.shape[1] :] += H["guide"] * np.log(self.chances + 1e-6)

    def changes_per_quarter(self, passage: Passage) -> float:
        return float(4 * self.changes.sum() / passage.grid.beat_steps[self.beats].sum())


def softmax(logits: Floats) -> Floats:
    odds = np.exp(logits - logits.max(axis=-1, keepdims=True))
    return np.asarray(odds / odds.sum(axis=-1, keepdims=True))


def consensus(drawing: Drawing, hints: Hints, controls: Controls) -> Ints:
    """[steps, 2] tokens whose chords are right on the most beats, by the harmonizer and by a vote of LSTM draws."""
    passage, columns = drawing.passage, hints.chances.shape[1]
    votes, state = np.zeros((len(passage.grid), columns), np.float32), np.repeat(drawing.state, H["hearings"], axis=0)
    for phrase in passage.phrases():
        played = drawing.play(state, phrase)
        beats, state = np.flatnonzero(passage.grid.on_beat[phrase]), played.state
        votes[phrase][beats] = softmax(played.logits[beats, :, -columns:]).mean(axis=1)
    new = passage.new[hints.beats, HARMONY]
    beats, changes = hints.beats[new], hints.changes[new]
    chances = (1 - H["lstm"]) * hints.chances[new] + H["lstm"] * votes[beats]
    daring = gumbel(drawing.rng, (passage.grid.bar[-1] + 2, columns))[passage.grid.bar[beats]]
    chances = softmax(np.log(chances + 1e-9) + max(controls.chord_temperature - 1, 0) * 2 * daring)
    chances = np.where(drawing.bias[beats, -columns:] < -1e3, 0, chances + 1e-9)

    members = passage.vocabulary.triads[:, None] == np.arange(25)
    gains = chances @ members
    gains = gains * (gains.max(axis=1).mean() / (gains.mean(axis=0) + H["eps"])) ** H["even"]
    costs = (
        H["floor"] + H["change"] * (1 - changes) - H["log"] * np.log(changes + 1e-3)
    ) * 4**-controls.chord_rate - 0.3 * controls.chord_rate
    triads = best_path(
        np.where(gains > 0, gains, -np.inf), np.maximum(costs, -0.25 * (passage.grid.in_bar[beats] % 8 == 0))
    )
    tokens, steps = drawing.tokens.copy(), [*beats, passage.stop]
    for first, stop in pairwise([*np.flatnonzero(np.diff(triads, prepend=-1)), len(beats)]):
        chord = (chances[first:stop].sum(axis=0) * members[:, triads[first]]).argmax()
        tokens[steps[first] : steps[stop], HARMONY] = chord
    return tokens


def best_path(gains: Floats, change_costs: Floats) -> Ints:
    """A column for each row of `gains`, with the greatest sum less the costs of changing column (Viterbi)."""
    columns = np.arange(gains.shape[1])
    changing = columns[:, None] != columns
    totals, sources = gains[0], np.zeros(gains.shape, np.int64)
    for row in range(1, len(gains)):
        ways = totals - change_costs[row] * changing
        sources[row], totals = ways.argmax(axis=1), ways.max(axis=1) + gains[row]
    path = [int(totals.argmax())]
    for source in sources[:0:-1]:
        path.append(source[path[-1]])
    return np.array(path[::-1])
