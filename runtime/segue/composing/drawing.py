"""Drawing takes: the lead-in is read once, then each phrase is the best of a batch of candidates."""

from collections.abc import Sequence
from threading import Event

import numpy as np

from segue.composing import ranking, steering
from segue.composing.passage import Passage
from segue.controls import Controls
from segue.encoding.conditioning import Scene, conditioning
from segue.encoding.grid import Floats, Ints
from segue.encoding.habits import RECALLED_BARS
from segue.errors import check_cancelled
from segue.model import Model, Played

ATTEMPTS = 12  # at a phrase whose candidates are all broken, or copies
INSISTENCE = 0.5  # added at each attempt to the logit of every pitch, and a fifth of it to the temperature


class Drawing:
    def __init__(
        self,
        model: Model,
        passage: Passage,
        scene: Scene,
        bias: Floats,
        controls: Controls,
        rng: np.random.Generator,
        cancel: Event | None = None,
    ) -> None:
        self.model, self.passage, self.scene, self.bias, self.rng = model, passage, scene, bias, rng
        self.cancel = cancel
        self.told = conditioning(scene, model.info.conditioning)
        self.temperatures, self.candidates = steering.temperatures(passage.grid, controls), controls.candidates
        self.tokens, self.state = passage.tokens.copy(), model.initial_state()
        if passage.start:
            lead_in = self.play(self.state, slice(0, passage.start))
            self.tokens[: passage.start], self.state = lead_in.tokens[:, 0], lead_in.state

    def play(self, state: Floats, steps: slice, attempt: int = 0) -> Played:
        check_cancelled(self.cancel)
        bias, temperature = self.bias[steps].copy(), self.temperatures[steps].copy()
        bias[:, np.flatnonzero(self.model.vocabulary.pitches)] += INSISTENCE * attempt
        temperature += (temperature > 0) * np.float32(INSISTENCE / 5 * attempt)
        forced = self.passage.forced[steps]
        return self.model.run(state, forced, self.told[steps], temperature=temperature, bias=bias, rng=self.rng)

    def takes(self, count: int, unlike: Sequence[Ints] = ()) -> Ints:
        """[count, steps, 2] tokens: unlike each other, what the stretches held before, and those given."""
        tokens, states = np.repeat(self.tokens[None], count, axis=0), np.repeat(self.state, count, axis=0)
        rivals = np.stack([self.passage.old, *unlike])
        for phrase in self.passage.phrases():
            others = ranking.sound(self.passage, phrase, rivals[:, phrase])
            lead_in = slice(
                max(phrase.start - RECALLED_BARS * self.passage.grid.bar_steps[phrase.start], 0), phrase.start
            )
            waiting = list(range(count))
            for attempt in range(ATTEMPTS):
                rows = np.repeat(waiting, self.candidates)
                played = self.play(states[rows], phrase, attempt)
                drawn, log_probs = played.tokens.swapaxes(0, 1), played.log_probs.swapaxes(0, 1)
                costs = ranking.costs(self.passage, self.scene, phrase, tokens[rows, lead_in], drawn, log_probs)
                sounds = ranking.sound(self.passage, phrase, drawn)
                for take in waiting.copy():
                    own = np.flatnonzero(rows == take)
                    totals = costs[own] + ranking.likeness_costs(sounds[own], others)
                    best = own[totals.argmin()]
                    if totals.min() < ranking.COPY or attempt == ATTEMPTS - 1:
                        tokens[take, phrase], states[take] = drawn[best], played.state[best]
                        others = np.vstack([others, sounds[best]])
                        waiting.remove(take)
                if not waiting:
                    break
        return tokens
