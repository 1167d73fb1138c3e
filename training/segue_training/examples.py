"""A piece as the network meets it: tokens, conditioning, and a different job each epoch."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from segue.encoding import habits
from segue.encoding.conditioning import PHRASE_BARS, Scene, conditioning
from segue.encoding.grid import Bools, Floats, Grid, Ints
from segue.encoding.vocabulary import HARMONY, MELODY, Vocabulary
from segue.music.sheet import LeadSheet
from segue_training.corpora.piece import Piece
from segue_training.recipe import Data

JOB_SHARES = {"continue": 0.42, "melody": 0.22, "redo": 0.16, "harmonize": 0.13, "live": 0.07}
HIDDEN_SHARE = 0.3  # how often each wish, the style and the ending go untold
NEIGHBOURING_KEYS = (-7, -5, 5, 7)  # where a wrong guess at the key puts a clip


class Example(NamedTuple):
    tokens: Ints  # [steps, parts]
    conditioning: Floats  # [steps, width]
    scored: Bools  # [steps, parts]; a token that the conditioning gives away is no target


def part_sizes(data: Data, vocabulary: Vocabulary) -> tuple[int, ...]:
    sizes = {"melody": len(vocabulary.melody), "harmony": len(vocabulary.harmony), "bass": 13}
    return tuple(sizes[part] for part in data.parts)


def example(piece: Piece, data: Data, vocabulary: Vocabulary, rng: Generator | None = None) -> Example:
    """Without `rng`, as it is scored: untransposed, with nothing given away."""
    sheet = piece.sheet
    as_written = data.encoding == "paper" and piece.style == "folk"  # the paper leaves Nottingham in its own keys
    shift = 0 if as_written else vocabulary.shift_for(sheet)
    if rng and rng.random() < data.transposed:
        shift += rng.choice(spellable_shifts(sheet, vocabulary) if as_written else NEIGHBOURING_KEYS)
    tokens = vocabulary.encode(sheet, int(shift))
    scene = Scene(vocabulary, Grid.of(sheet), tokens, np.zeros(tokens.shape, bool), minor=sheet.key.minor)
    if rng and "ahead" in data.conditioning:
        scene = with_job(scene, rng)
    if rng and "plan" in data.conditioning:
        scene = with_plan(scene, piece, rng)
    columns = {"melody": MELODY, "harmony": HARMONY, "bass": HARMONY}
    parts = [vocabulary.roots[tokens[:, HARMONY]] + 1 if p == "bass" else tokens[:, columns[p]] for p in data.parts]
    scored = ~scene.known[:, [columns[part] for part in data.parts]]
    scored[0] &= data.encoding != "paper"  # its equation 3 starts at the second step
    return Example(np.column_stack(parts), conditioning(scene, data.conditioning), scored)


def spellable_shifts(sheet: LeadSheet, vocabulary: Vocabulary) -> list[int]:
    """The transpositions that keep every note and chord inside the vocabulary."""
    pitches, chords = {note.pitch for note in sheet.melody}, {span.chord for span in sheet.chords}
    return [
        shift
        for shift in range(-7, 8)
        if all(pitch + shift in vocabulary.melody for pitch in pitches)
        and all(chord.transposed(shift) in vocabulary.harmony for chord in chords)
    ] or [0]


def with_job(scene: Scene, rng: Generator) -> Scene:
    """Fix what the user of a random job would have fixed."""
    job, known = rng.choice(list(JOB_SHARES), p=list(JOB_SHARES.values())), scene.known.copy()
    if job == "redo":
        bars: list[bool] = []
        while len(bars) < scene.grid.bar[-1] + 2:
            bars += [False] * rng.choice([1, 2, 2, 4, 4, 8]) + [True] * rng.integers(1, 3)
        known[:] = np.array(bars)[scene.grid.bar + 1, None]
        known |= np.arange(2) == rng.integers(4)  # half the time, one part is kept throughout
    elif job != "continue":
        known[:, HARMONY if job == "melody" else MELODY] = True
    return replace(scene, known=known, live=job == "live")


def with_plan(scene: Scene, piece: Piece, rng: Generator) -> Scene:
    """Tell each phrase roughly what it will be like."""
    grid, strikes = scene.grid, scene.vocabulary.strikes(scene.tokens[:, MELODY])
    phrase, bar = np.maximum(grid.bar, 0) // PHRASE_BARS, grid.bar - grid.bar[0]
    prints = habits.bar_prints(strikes, grid)

    def wish(events: Ints | Bools, among: Bools | None = None) -> Floats:
        means = np.bincount(phrase, events) / np.maximum(np.bincount(phrase, among), 1)
        blurred = means * rng.normal(1, 0.04, len(means))
        return np.asarray(np.where(rng.random() < HIDDEN_SHARE, np.nan, blurred)[phrase], np.float32)

    return replace(
        scene,
        style=piece.style if rng.random() > HIDDEN_SHARE else None,
        notes_per_quarter=wish(4 * (strikes > 0)),
        changes_per_quarter=wish(4 * habits.changes(scene.vocabulary.triads[scene.tokens[:, HARMONY]])),
        repeated_bars=wish(habits.heard_before(prints)[bar], prints[bar] != 0),
        ends=piece.ends and rng.random() > HIDDEN_SHARE,
    )
