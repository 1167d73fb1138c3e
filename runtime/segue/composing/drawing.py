"""Drawing takes: the lead-in is read once, then each phrase gets a plan, and is drawn again only if it has a fault."""

from collections.abc import Sequence
from dataclasses import replace
from threading import Event

import numpy as np

from segue.composing import faults, form, planning, steering
from segue.composing.briefing import centre_of, mean_height, scene_of, style_of
from segue.composing.passage import Passage
from segue.composing.planning import Occasion
from segue.encoding.conditioning import conditioning
from segue.encoding.format1 import PHRASE_BARS
from segue.encoding.grid import Floats, Ints
from segue.encoding.habits import RECALLED_BARS
from segue.encoding.plans import Trait
from segue.encoding.vocabulary import HARMONY, MELODY
from segue.errors import check_cancelled
from segue.model import Model

ATTEMPTS = 12  # at a phrase that is broken, however few candidates were asked for
PATIENCE = (
    3  # attempts, after which each adds INSISTENCE to the logit of every pitch, and a fifth of it to the temperature
)
INSISTENCE = 0.5
MOST_AT_ONCE = 16_384  # steps times takes in one call, which bounds the memory


class Drawing:
    def __init__(
        self,
        model: Model,
        passage: Passage,
        bias: Floats,
        rng: np.random.Generator,
        cancel: Event | None = None,
        chord_pace: float = np.nan,  # in place of the clip's
    ) -> None:
        self.model, self.passage, self.bias, self.rng, self.cancel = model, passage, bias, rng, cancel
        self.chord_pace, self.forced = chord_pace, passage.forced
        self.controls = replace(passage.controls, style=style_of(passage) or "auto")  # type: ignore[arg-type]
        self.temperatures, self.centre = steering.temperatures(passage.grid, self.controls), centre_of(passage)
        self.tokens, self.state = passage.tokens.copy(), model.initial_state()
        first, scene = passage.phrases()[0], scene_of(passage)
        if "plan" in model.info.conditioning:  # a format-1 model has one plan throughout
            usual = planning.usual_plan(self.last_plan(self.tokens, first), self.occasion(first), self.controls)
            scene = replace(scene, plan=self.with_chord_pace(usual))
        self.told = conditioning(scene, model.info.conditioning)
        if passage.start:
            lead_in, self.state = self.play(self.state, slice(0, passage.start))
            self.tokens[: passage.start] = lead_in[0]

    def play(
        self,
        state: Floats,
        steps: slice,
        plans: Floats | None = None,
        urge: int = 0,
        logits: list[Floats] | None = None,
    ) -> tuple[Ints, Floats]:
        """The tokens [takes, steps, 2] and the state after them. Each call's logits are added to `logits`, if given."""
        drawn, at_once = [], max(MOST_AT_ONCE // len(state), 1)
        for first in range(steps.start, steps.stop, at_once):
            check_cancelled(self.cancel)
            some = slice(first, min(first + at_once, steps.stop))
            bias, temperature = self.bias[some].copy(), self.temperatures[some].copy()
            bias[:, np.flatnonzero(self.model.vocabulary.pitches)] += INSISTENCE * urge
            temperature += (temperature > 0) * np.float32(INSISTENCE / 5 * urge)
            played = self.model.run(
                state,
                self.forced[some],
                self.told[some],
                temperature=temperature,
                bias=bias,
                rng=self.rng,
                plan=plans,
                focus=steering.FOCUS,
            )
            state = played.state
            drawn.append(played.tokens)
            if logits is not None:
                logits.append(played.logits)
        return np.concatenate(drawn).swapaxes(0, 1), state

    def lead_in(self, phrase: slice, bars: int) -> slice:
        return slice(self.passage.bar_start(self.passage.grid.bar[phrase.start] - bars), phrase.start)

    def last_plan(self, tokens: Ints, phrase: slice) -> Floats:
        """What the phrase before was like or, where it lacks a part, what the stretch held before."""
        passage, heard = self.passage, self.lead_in(phrase, RECALLED_BARS + PHRASE_BARS)
        first = self.lead_in(phrase, PHRASE_BARS).start - heard.start
        real = np.where(passage.free[heard] & ~passage.new[heard], passage.tokens[heard], tokens[heard])
        last = planning.last_plan(real, passage.grid[heard], first, passage.vocabulary)
        if np.isnan(last).any() and passage.old[phrase].any():
            own = planning.last_plan(passage.old[phrase], passage.grid[phrase], 0, passage.vocabulary)
            return np.where(np.isnan(last), own, last)
        return last

    def occasion(self, phrase: slice) -> Occasion:
        passage, bar = self.passage, int(self.passage.grid.bar[phrase.start : phrase.stop][-1:].min())
        first_bar = min(int(passage.grid.bar[phrase.start]) + bool(passage.grid.in_bar[phrase.start]), bar)
        now, before = (form.section_at(passage.sections, n) for n in (first_bar, first_bar - 1))
        parts = tuple(part for part in (MELODY, HARMONY) if passage.new[phrase, part].any())
        heard = -(-max(first_bar - 1, 0) // PHRASE_BARS)
        return Occasion(parts, heard, self.centre, now.kind if now else None, before.kind if before else None)

    def with_chord_pace(self, plan: Floats) -> Floats:
        if not np.isnan(self.chord_pace):
            plan[Trait.CHORD_PACE] = self.chord_pace * 2**self.controls.chord_rate
        return plan

    def plans(self, phrase: slice, lasts: Sequence[Floats]) -> Floats:
        book, occasion = self.model.phrasebook, self.occasion(phrase)
        drawn = (planning.draw_plan(book, last, occasion, self.controls, self.rng) for last in lasts)
        return np.stack(list(map(self.with_chord_pace, drawn)))

    def takes(self, count: int, unlike: Sequence[Ints] = ()) -> Ints:
        """[count, steps, 2] tokens: unlike each other, what the stretches held before, and those given."""
        tokens, states = np.repeat(self.tokens[None], count, axis=0), np.repeat(self.state, count, axis=0)
        rivals = np.stack([self.passage.old, *unlike])
        for phrase in self.passage.phrases():
            states = self.draw_phrase(tokens, states, phrase, faults.sound(self.passage, phrase, rivals[:, phrase]))
            if np.isnan(self.centre):  # a melody with none to follow keeps to its own first phrase's register
                self.centre = mean_height(tokens[:, phrase, MELODY], self.passage)
        return tokens

    def draw_phrase(self, tokens: Ints, states: Floats, phrase: slice, rivals: Ints) -> Floats:
        """Write each take's first sound draw into `tokens`, or else its least faulty. Returns the states after."""
        candidates, lead_in = self.controls.candidates, self.lead_in(phrase, RECALLED_BARS)
        lasts = [self.last_plan(take, phrase) for take in tokens]
        after, least, waiting = states.copy(), np.full(len(tokens), np.inf), list(range(len(tokens)))
        for attempt in range(max(candidates, ATTEMPTS)):
            urge = min(max(attempt + 1 - PATIENCE, 0), ATTEMPTS) * bool(least[waiting].max() >= faults.BROKEN)
            drawn, played = self.play(states[waiting], phrase, self.plans(phrase, [lasts[n] for n in waiting]), urge)
            for take, draw, state in zip(waiting.copy(), drawn, played, strict=True):
                cost = faults.cost(self.passage, phrase, tokens[take, lead_in], draw, rivals)
                if cost < least[take]:
                    least[take], tokens[take, phrase], after[take] = cost, draw, state
                if least[take] < (faults.BROKEN if attempt + 1 >= candidates else faults.FLAWED):
                    rivals = np.vstack([rivals, faults.sound(self.passage, phrase, tokens[take, phrase])])
                    waiting.remove(take)
            if not waiting:
                break
        return after
