"""Keys, chords and forms for corpora that state none.

These are plain rules, apart from `segue.hearing`, so that a better ear does not change what a recipe trains.
"""

from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby

import numpy as np

from segue.arrays import Array, best_path
from segue.encoding.grid import STEP_PULSES
from segue.music.sheet import Bar, ChordSpan, LeadSheet, Section
from segue.music.theory import MODES, Chord, Key, Mode

SCALE_FIT = np.array([5, 0, 4, 0, 4.2, 3.6, 0, 5, 0, 4.2, 0, 3.4])  # what each degree says for a major key's signature
SIGNATURE_WEIGHT = 5.0  # against the share of the time spent on the tonic chord
MODE_ODDS: dict[Mode, float] = {
    **{"major": 0.3, "minor": 0.27, "dorian": 0.0, "mixolydian": 0.0, "phrygian": -0.05, "lydian": -0.15}
}
FIRST_CHORD, LAST_CHORD = 0.1, 0.15  # for a key that has it as its tonic

QUALITY_ODDS = {"": 0.0, "m": 0.0, "7": -0.04, "m7": -0.07, "maj7": -0.08, "dim": -0.07, "m7b5": -0.1, "dim7": -0.1}
CHORDS = [Chord(root, quality) for quality in QUALITY_ODDS for root in range(12)]
BASS_WEIGHT = 0.2
SURROUNDING_WEIGHT = 0.35  # of the whole piece's pitches in each beat's, which gives a power chord its third
CHANGE_COSTS = (0.08, 0.16, 0.35)  # on a downbeat, halfway through the bar, and on another beat

BLUES_BARS = 12


def label_key(sheet: LeadSheet) -> Key:
    """The scale that holds most of the music, on the tonic whose chord is heard most."""
    sung, played, homes = np.zeros(12), np.zeros(12), np.zeros((12, 2))
    for start, end, pitch in sheet.melody:
        sung[pitch % 12] += min(end - start, 12)
    for start, end, chord in sheet.chords:
        played[list(chord.pitch_classes)] += end - start
        homes[chord.root, int(3 in chord.intervals)] += end - start
    homes /= max(homes.sum(), 1)
    for span, worth in zip((*sheet.chords[:1], *sheet.chords[-1:]), (FIRST_CHORD, LAST_CHORD), strict=False):
        homes[span.chord.root, int(3 in span.chord.intervals)] += worth
    heard = sum(weights / max(weights.sum(), 1) for weights in (sung, played)) / (1 + bool(sung.any() and played.any()))
    fits = [np.roll(SCALE_FIT, tonic) @ heard for tonic in range(12)]
    keys = (Key((tonic + MODES[mode]) % 12, mode) for tonic in range(12) for mode in MODE_ODDS)
    return max(
        keys, key=lambda k: SIGNATURE_WEIGHT * fits[k.major_tonic] + homes[k.tonic, int(k.minor)] + MODE_ODDS[k.mode]
    )


def label_chords(notes: Array, bars: Sequence[Bar]) -> tuple[ChordSpan, ...]:
    """A chord for each beat, from rows of start pulse, end pulse and pitch."""
    beats = [(pulse, bar) for bar in bars for pulse in range(bar.start_pulse, bar.end_pulse, bar.meter.beat_pulses)]
    edges = [pulse for pulse, _ in beats] + [bars[-1].end_pulse]
    roll = np.zeros((edges[-1] // STEP_PULSES, 132))
    for start, end, pitch in notes:
        first = max(round(start / STEP_PULSES), 0)
        roll[first : max(round(end / STEP_PULSES), first + 1), int(pitch)] = 1
    lowest = np.eye(12)[roll.argmax(axis=1) % 12] * roll.any(axis=1, keepdims=True)
    classes, bass = (
        unit_rows(np.add.reduceat(steps, np.array(edges[:-1]) // STEP_PULSES))
        for steps in (roll.reshape(-1, 11, 12).sum(axis=1), lowest)
    )
    classes += SURROUNDING_WEIGHT * unit_rows(classes.mean(axis=0, keepdims=True))
    templates = unit_rows(np.array([[pc in chord.pitch_classes for pc in range(12)] for chord in CHORDS], float))
    odds = np.repeat(list(QUALITY_ODDS.values()), 12)
    gains = classes @ templates.T + BASS_WEIGHT * bass[:, np.arange(len(CHORDS)) % 12] + odds
    places = np.array([(pulse - bar.start_pulse) / (bar.end_pulse - bar.start_pulse) for pulse, bar in beats])
    costs = np.select([places == 0, places == 0.5], CHANGE_COSTS[:2], CHANGE_COSTS[2])
    path = best_path(gains, costs, 1 - np.eye(len(CHORDS)))
    return chord_spans([CHORDS[index] for index in path], edges)


def unit_rows(rows: Array) -> Array:
    return np.asarray(rows / np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1e-9))


def chord_spans(chords: Sequence[Chord | None], edges: Sequence[int]) -> tuple[ChordSpan, ...]:
    """Each chord lasts from its edge to the next, and equal neighbours join."""
    runs = ((chord, list(indexes)) for chord, indexes in groupby(range(len(chords)), chords.__getitem__))
    spans = (ChordSpan(edges[run[0]], edges[run[-1] + 1], chord) for chord, run in runs if chord)
    return tuple(span for span in spans if span.start_pulse < span.end_pulse)


def as_blues(sheet: LeadSheet) -> LeadSheet | None:
    """The sheet in choruses of twelve bars, if it goes to the fourth in bar 5 and is home again in bar 7."""
    bars = sheet.bars[sheet.pickup :]
    roots = [
        next((span.chord for span in sheet.chords if span.end_pulse > bar.start_pulse), Chord(0)) for bar in bars[:7]
    ]
    if (
        len(bars) % BLUES_BARS
        or not bars
        or (roots[4].root - roots[0].root) % 12 != 5
        or roots[6].root != roots[0].root
    ):
        return None
    firsts = range(sheet.pickup, len(sheet.bars), BLUES_BARS)
    return replace(
        sheet,
        key=Key(roots[0].root, "minor" if 3 in roots[0].intervals else "blues"),
        sections=tuple(Section("Blues", first, first + BLUES_BARS) for first in firsts),
    )
