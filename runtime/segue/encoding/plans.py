"""A phrase's plan: a few figures that say what it is like. Training measures them, and playing asks for them.

Stored models depend on each figure and its scale, so neither may change.
"""

from enum import IntEnum

import numpy as np

from segue.encoding import habits
from segue.encoding.grid import Bools, Floats, Grid, Ints
from segue.encoding.vocabulary import HARMONY, MELODY, REST, Vocabulary
from segue.music.theory import MAJOR_SCALE


class Trait(IntEnum):
    """The columns of a plan. NaN leaves one open."""

    PACE = 0  # notes a quarter
    BREATH = 1  # the share of the time that the melody rests
    SYNCOPATION = 2  # the share of its notes that are off the beat
    HEIGHT = 3  # their mean, in semitones above the home pitch
    SPREAD = 4  # and their standard deviation
    REPEATS = 5  # the share of its bars that have been heard before
    MOTIFS = 6  # the share of its notes that end a figure heard before, at any pitch
    CHORD_PACE = 7  # changes of root or third a quarter
    COLOUR = 8  # the share of the time that the chord is more than a major or minor triad
    SPICE = 9  # and that it has a note from outside the key


PARTS = np.array([MELODY] * 7 + [HARMONY] * 3)  # that each trait describes
PACES = [Trait.PACE, Trait.CHORD_PACE]
SHARES = [trait for trait in Trait if trait not in (*PACES, Trait.HEIGHT, Trait.SPREAD)]
PACE_FLOOR = 0.05  # added before a pace's logarithm is taken
CENTRES = np.array([0.3, 0.15, 0.45, 0, 3.5, 0.3, 0.4, -1.1, 0.2, 0.1], np.float32)
SPREADS = np.array([0.3, 0.12, 0.15, 3.5, 1, 0.3, 0.3, 0.45, 0.25, 0.15], np.float32)
PLAN_SIZE = 2 * len(Trait)


def open_plan() -> Floats:
    return np.full(len(Trait), np.nan, np.float32)


def standardized(plans: Floats) -> Floats:
    """Each trait on one scale, on which a step means about as much anywhere."""
    values = plans.astype(np.float32)
    values[..., PACES] = np.log(values[..., PACES] + PACE_FLOOR)
    return (values - CENTRES) / SPREADS


def natural(values: Floats) -> Floats:
    """The inverse of `standardized`."""
    plans = values * SPREADS + CENTRES
    plans[..., PACES] = np.exp(plans[..., PACES]) - PACE_FLOOR
    return plans


def told(plans: Floats) -> Floats:
    """[..., PLAN_SIZE], as a model reads them: each trait, then whether it is asked for."""
    return np.concatenate([np.nan_to_num(standardized(plans)).clip(-4, 4), ~np.isnan(plans)], axis=-1, dtype=np.float32)


def measure(tokens: Ints, grid: Grid, phrase: Ints, vocabulary: Vocabulary) -> Floats:
    """[phrases, traits] of tokens in the home key, given each step's `phrase`. A part that is silent has NaN."""

    def mean(values: Ints | Bools, among: Bools) -> Floats:
        counts = np.bincount(phrase, among)
        return np.asarray(np.bincount(phrase, values * among) / np.where(counts, counts, np.nan), np.float32)

    melody, chords = tokens[:, MELODY], tokens[:, HARMONY]
    strikes, played = vocabulary.strikes(melody), chords != REST
    struck, prints, bar = strikes > 0, habits.bar_prints(strikes, grid), grid.bar - grid.bar[0]
    sung = (np.bincount(phrase, struck) > 0)[phrase]
    scale = [(vocabulary.home_tonic + degree) % 12 for degree in MAJOR_SCALE]
    outside = np.asarray(np.delete(vocabulary.chord_tones, scale, axis=1).any(axis=1))
    height = mean(strikes - vocabulary.home_pitch, struck)
    traits = {
        Trait.PACE: 4 * mean(struck, sung),
        Trait.BREATH: mean(vocabulary.sounding(melody) == 0, sung),
        Trait.SYNCOPATION: mean(~grid.on_beat, struck),
        Trait.HEIGHT: height,
        Trait.SPREAD: np.sqrt(np.maximum(mean((strikes - vocabulary.home_pitch) ** 2, struck) - height**2, 0)),
        Trait.REPEATS: mean(habits.heard_before(prints)[bar], prints[bar] != 0),
        Trait.MOTIFS: mean(habits.ends_a_motif(strikes), struck),
        Trait.CHORD_PACE: 4 * mean(habits.changes(vocabulary.triads[chords]), played),
        Trait.COLOUR: mean(~vocabulary.plain[chords], played),
        Trait.SPICE: mean(outside[chords], played),
    }
    return np.column_stack([traits[trait] for trait in Trait])
