"""How good each candidate for a phrase is. Likelihood alone would pick the dullest, and copies of the clip."""

from collections.abc import Iterator

import numpy as np

from segue.arrays import Array, median
from segue.composing.passage import Passage
from segue.composing.steering import on_beat_share
from segue.encoding import habits
from segue.encoding.conditioning import Scene
from segue.encoding.grid import Floats, Ints
from segue.encoding.vocabulary import HARMONY, MELODY, REST, Vocabulary

BROKEN, COPY = 100.0, 50.0  # the costs of silence or a stuck note, and of nothing new; other faults cost about 1
LONGEST_NOTE_BARS = 2
EASY_LEAP = 5  # semitones, into or out of the phrase
QUOTED_NOTES = 6  # this many pitches in a row, heard before, are a quotation
PASSING_STEPS = 4  # the longest note outside the chord that is no clash
ALIKE = 0.5  # two takes may share this much at no cost
WIDEST_SPAN = 16  # semitones that a phrase may cover at no cost, unless the clip covers more
MOST_OLD_RHYTHMS = 0.6  # no more than this share of bars is asked to reuse a rhythm

# What each fault costs, for each unit that it is measured in. Chosen on the validation songs.
WEIGHTS = {
    "broken": BROKEN,
    "note pace": 3.5,  # the log ratio to the wish
    "chord pace": 2.0,
    "last-beat change": 0.5,  # which sounds like a slip where a take stops
    "groove": 8.0,  # the difference from the wish in the share of notes on the beat
    "empty bars": 2.0,  # a share, as are the next five
    "repeats": 1.0,
    "stray rhythms": 1.0,
    "quotation": 2.0,
    "clashes": 6.0,
    "foreign": 3.0,
    "joins": 0.3,  # semitones
    "span": 0.08,
    "oddness": 1.0,  # nats an event
    "likeness": 6.0,
}

Faults = Iterator[tuple[str, Array]]  # each with an amount for every candidate


def costs(passage: Passage, scene: Scene, phrase: slice, before: Ints, drawn: Ints, log_probs: Floats) -> Floats:
    """A cost for each candidate. `before` and `drawn` are [candidates, steps, 2], and so are the `log_probs`."""
    faults = [("clashes", clashes(passage.vocabulary, drawn))]
    for part, find in ((MELODY, melody_faults), (HARMONY, chord_faults)):
        if passage.new[phrase, part].any():
            faults += find(passage, scene, phrase, before[..., part], drawn[..., part], log_probs[..., part])
    return np.asarray(sum(WEIGHTS[name] * amounts for name, amounts in faults), np.float32)


def chord_faults(passage: Passage, scene: Scene, phrase: slice, before: Ints, drawn: Ints, log_probs: Floats) -> Faults:
    changes = habits.changes(passage.vocabulary.triads[np.hstack([before[:, -1:], drawn])])
    asked = 1 + 3 * abs(passage.controls.chord_rate)  # recall pulls hard towards the clip's own rate
    yield "chord pace", asked * misses(habits.per_quarter(changes), scene.changes_per_quarter)
    yield "last-beat change", changes[:, -passage.grid.beat_steps[phrase.stop - 1] :].max(axis=1)
    yield "foreign", (passage.vocabulary.chord_tones @ passage.foreign > 0)[drawn].mean(axis=1)
    yield "oddness", oddness(log_probs.sum(axis=1), changes.sum(axis=1))


def melody_faults(
    passage: Passage, scene: Scene, phrase: slice, before: Ints, drawn: Ints, log_probs: Floats
) -> Faults:
    vocabulary, lead_in = passage.vocabulary, before.shape[1]
    strikes = vocabulary.strikes(np.hstack([before, drawn]))
    new, grid = strikes[:, lead_in:], passage.grid[phrase.start - lead_in : phrase.stop]
    struck = new > 0
    notes, bars = np.maximum(struck.sum(axis=1), 1), max(int(np.count_nonzero(grid.in_bar[lead_in:] == 0)), 1)
    yield "note pace", misses(habits.per_quarter(struck), scene.notes_per_quarter)
    yield "groove", np.nan_to_num(abs((struck & grid.on_beat[lead_in:]).sum(axis=1) / notes - on_beat_share(passage)))
    yield "foreign", (struck & passage.foreign[new % 12]).sum(axis=1) / notes
    yield "span", np.maximum(span(new) - span(passage.old_strikes).clip(WIDEST_SPAN), 0)
    yield "oddness", oddness(log_probs.sum(axis=1), notes)

    prints = habits.bar_prints(np.stack([strikes, strikes > 0]), grid)
    sung = np.count_nonzero(prints[0, :, -bars:], axis=1)
    repeats, rhythms = habits.heard_before(prints)[..., -bars:].sum(axis=2) / np.maximum(sung, 1)
    yield "empty bars", 1 - sung / bars
    yield "repeats", abs(repeats - scene.repeated_bars)
    yield "stray rhythms", np.maximum(np.minimum(2 * scene.repeated_bars, MOST_OLD_RHYTHMS) - rhythms, 0)

    following = vocabulary.strikes(passage.tokens[:, MELODY][phrase.stop : phrase.stop + 2 * grid.bar_steps[-1]])
    landing = following[following > 0][:1].tolist() if phrase.stop == passage.stop else []
    lines = [(old[old > 0].tolist(), row[row > 0].tolist()) for old, row in zip(strikes[:, :lead_in], new, strict=True)]
    pitches, quotes, leaps = np.array([(len({*b}), quoted(a, b), hard_leaps(a, b, landing)) for a, b in lines]).T
    yield "quotation", np.maximum(quotes - scene.repeated_bars, 0)
    yield "joins", leaps

    step, own = np.arange(new.shape[1]), prints[0, :, -bars:]
    stuck = (step - np.maximum.accumulate(struck * step, axis=1)).max(axis=1) > LONGEST_NOTE_BARS * grid.bar_steps[-1]
    looped = (bars > 2) & ((own == own.max(axis=1, keepdims=True)).sum(axis=1) == sung)
    yield "broken", (2 * sung < bars) | (pitches < min(bars, 3)) | stuck | looped


def clashes(vocabulary: Vocabulary, tokens: Ints) -> Floats:
    """The share of steps on which a note outside the chord has sounded for longer than a passing note would."""
    pitches, chords = vocabulary.sounding(tokens[..., MELODY]), tokens[..., HARMONY]
    outside = (pitches > 0) & (chords != REST) & (vocabulary.chord_tones[chords, pitches % 12] == 0)
    lasting = outside[:, PASSING_STEPS:] & (pitches[:, PASSING_STEPS:] == pitches[:, :-PASSING_STEPS])
    return np.asarray((lasting & outside[:, :-PASSING_STEPS]).sum(axis=1) / tokens.shape[1], np.float32)


def span(strikes: Ints) -> Ints:
    """From the lowest pitch to the highest, along the last axis."""
    return np.asarray(strikes.max(axis=-1) - strikes.min(axis=-1, where=strikes > 0, initial=127))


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
    return np.asarray(WEIGHTS["likeness"] * np.maximum(shared - ALIKE, 0) + (shared == 1) * COPY, np.float32)
