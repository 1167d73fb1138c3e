"""How good each candidate for a phrase is. Likelihood alone would pick the dullest, and copies of the clip."""

import numpy as np

from segue.arrays import median
from segue.composing.passage import Passage
from segue.encoding import habits
from segue.encoding.conditioning import Scene
from segue.encoding.grid import Floats, Ints
from segue.encoding.vocabulary import HARMONY, MELODY, REST, Vocabulary

BROKEN = 100.0  # the cost of silence or a stuck note; other faults cost about 1
LONGEST_NOTE_BARS = 2
EASY_LEAP = 5  # semitones, into or out of the phrase
QUOTED_NOTES = 6  # this many pitches in a row, heard before, are a quotation
PASSING_STEPS = 4
ALIKE = 0.5  # two takes may share this much at no cost
W = dict(
    pace=4.0,
    repeats=1.0,
    quotes=2.0,
    leap=0.15,
    odd=1.5,
    gaps=2.0,
    alike=6.0,
    chord_pace=2.0,
    chord_odd=1.0,
    clash=4.0,
    foreign=3.0,
)


def costs(passage: Passage, scene: Scene, phrase: slice, before: Ints, drawn: Ints, log_probs: Floats) -> Floats:
    """A cost for each candidate. `before` and `drawn` are [candidates, steps, 2], and so are the `log_probs`."""
    total = np.zeros(len(drawn), np.float32)
    if passage.new[phrase, MELODY].any():
        total += melody_costs(passage, scene, phrase, before[..., MELODY], drawn[..., MELODY], log_probs[..., MELODY])
    if passage.new[phrase, HARMONY].any():
        changes = habits.changes(passage.vocabulary.triads[np.hstack([before[:, -1:], drawn])[..., HARMONY]])
        total += W["chord_pace"] * misses(habits.per_quarter(changes), scene.changes_per_quarter)
        foreign = passage.vocabulary.chord_tones @ passage.foreign > 0
        total += W["foreign"] * foreign[drawn[..., HARMONY]].mean(axis=1)
        total += W["chord_odd"] * oddness(log_probs[..., HARMONY].sum(axis=1), changes.sum(axis=1))
    return total + W["clash"] * clashes(passage.vocabulary, drawn)


def clashes(vocabulary: Vocabulary, tokens: Ints) -> Floats:
    """The share of steps on which a note outside the chord has sounded for longer than a passing note would."""
    pitches, chords = vocabulary.sounding(tokens[..., MELODY]), tokens[..., HARMONY]
    outside = (pitches > 0) & (chords != REST) & (vocabulary.chord_tones[chords, pitches % 12] == 0)
    lasting = outside[:, PASSING_STEPS:] & (pitches[:, PASSING_STEPS:] == pitches[:, :-PASSING_STEPS])
    return np.asarray((lasting & outside[:, :-PASSING_STEPS]).sum(axis=1) / tokens.shape[1], np.float32)


def melody_costs(passage: Passage, scene: Scene, phrase: slice, before: Ints, drawn: Ints, log_probs: Floats) -> Floats:
    vocabulary, lead_in = passage.vocabulary, before.shape[1]
    strikes = vocabulary.strikes(np.hstack([before, drawn]))
    new, grid = strikes[:, lead_in:], passage.grid[phrase.start - lead_in : phrase.stop]
    bars = max(int(np.count_nonzero(grid.in_bar[lead_in:] == 0)), 1)
    prints = habits.bar_prints(strikes, grid)
    sung = np.count_nonzero(prints[:, -bars:], axis=1)
    repeats = habits.heard_before(prints)[:, -bars:].sum(axis=1) / np.maximum(sung, 1)

    following = vocabulary.strikes(passage.tokens[:, MELODY][phrase.stop : phrase.stop + 2 * grid.bar_steps[-1]])
    landing = following[following > 0][:1].tolist() if phrase.stop == passage.stop else []
    lines = [(old[old > 0].tolist(), row[row > 0].tolist()) for old, row in zip(strikes[:, :lead_in], new, strict=True)]
    pitches, quotes, leaps = np.array([(len({*b}), quoted(a, b), hard_leaps(a, b, landing)) for a, b in lines]).T

    step = np.arange(new.shape[1])
    waits = (step - np.maximum.accumulate((new > 0) * step, axis=1)).max(axis=1)
    looped = (bars > 2) & ((prints[:, -bars:] == prints[:, -bars:].max(axis=1, keepdims=True)).sum(axis=1) == sung)
    broken = (2 * sung < bars) | (pitches < min(bars, 3)) | (waits > LONGEST_NOTE_BARS * grid.bar_steps[-1]) | looped
    return np.asarray(
        BROKEN * broken
        + W["pace"] * misses(habits.per_quarter(new > 0), scene.notes_per_quarter)
        + W["gaps"] * (1 - sung / bars)
        + W["repeats"] * abs(repeats - scene.repeated_bars)
        + W["quotes"] * np.maximum(quotes - scene.repeated_bars, 0)
        + W["foreign"] * ((new > 0) * passage.foreign[new % 12]).sum(axis=1) / np.maximum((new > 0).sum(axis=1), 1)
        + W["leap"] * leaps
        + W["odd"] * oddness(log_probs.sum(axis=1), np.count_nonzero(new, axis=1)),
        np.float32,
    )


def misses(rates: Floats, wish: Floats | float) -> Floats:
    """How far each rate is from the wish, as a log ratio."""
    return np.asarray(abs(np.log((rates + 0.05) / (wish + 0.05))))


def oddness(log_probs: Floats, events: Ints) -> Floats:
    """How much more surprising each candidate is, for each of its notes or chords, than the middle one."""
    surprise = -log_probs / (events + 1)
    return np.asarray(np.maximum(surprise - median(surprise), 0))


def quoted(earlier: list[int], line: list[int]) -> float:
    """The share of the line's runs of pitches that come from the earlier one."""
    old, new = (list(zip(*(notes[n:] for n in range(QUOTED_NOTES)), strict=False)) for notes in (earlier, line))
    return sum(map(set(old).__contains__, new)) / max(len(new), 1)


def hard_leaps(earlier: list[int], line: list[int], later: list[int]) -> int:
    """The semitones by which the joins are wider than is easy."""
    joins = [*zip(earlier[-1:], line, strict=False), *zip(line[-1:], later, strict=False)]
    return sum(max(abs(a - b) - EASY_LEAP, 0) for a, b in joins)


def sound(passage: Passage, phrase: slice, tokens: Ints) -> Ints:
    """[rows, steps]: what tells takes apart. It is the melody's pitch or, where only chords are new, their triad."""
    if passage.new[phrase, MELODY].any():
        return passage.vocabulary.sounding(tokens[..., MELODY])
    return passage.vocabulary.triads[tokens[..., HARMONY]]


def likeness_costs(candidates: Ints, others: Ints) -> Floats:
    """For each candidate's `sound`, the cost of being like the nearest of the `others`."""
    shared = (candidates[:, None] == others).mean(axis=2).max(axis=1, initial=0)
    return np.asarray(W["alike"] * np.maximum(shared - ALIKE, 0) + (shared == 1) * BROKEN / 4, np.float32)
