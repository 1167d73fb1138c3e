"""Clips with a character that takes should keep, and ways to tell whether they have."""

from dataclasses import replace
from itertools import pairwise

import numpy as np

from segue.music.sheet import Draft, Section, Span
from segue.music.theory import BLUE_NOTES
from tests.support.composing import BAR, VERSE, VERSE_CHORDS, chord_at, composed, typed

_CALL = "G4 Bb4 - G4 E4 - D4 E4 | G4 - - - . . E4 G4 | Bb4 A4 G4 E4 - - . . | . . . . . . B3 D4 |"
_ANSWER = "B4 - B4 D5 B4 - A4 G4 | A4 - G4 E4 G4 - E4 D4 | E4 - - - . . . . | . . . . . . . ."
_MOAN = "C5 - Eb5 C5 | G4 Bb4 C5 - | C5 - . . | . . . G4 |"
BLUES_CHORDS = {
    "Blues in E": typed(chords="E7 A7 E7 E7 A7 A7 E7 E7 B7 A7 E7 B7", key="E blues"),
    "Blues in F, in ninths": typed(chords="F9 F9 F9 F9 Bb9 Bb9 F9 F9 C9 Bb9 F9 F9", key="F blues"),
}
BLUES_TUNES = {
    "Blues in E": typed(2 * _CALL + _ANSWER, "E7 E7 E7 E7 A7 A7 E7 E7 B7 A7 E7 B7", "E blues"),
    "Blues in C minor": typed(
        2 * _MOAN + "D5 - B4 G4 | F4 Ab4 G4 F4 | C4 - . . | .", "Cm Cm Cm Cm Fm Fm Cm Cm G7 Fm Cm G7", "Cm"
    ),
}
MODAL = {
    "D Dorian": typed("D4 F4 A4 C5 | B4 - G4 - | A4 F4 E4 F4 | D4 - B3 . |" * 2, "Dm G Dm G " * 2, "D dorian"),
    "G Mixolydian": typed("G4 B4 D5 B4 | F5 - C5 - | E5 C5 G4 A4 | G4 - - . |" * 2, "G F C G " * 2, "G mixolydian"),
    "E Phrygian, in power chords": typed(chords="E5 F5 E5 D5 " * 2, key="E phrygian"),
}
COLOURS = {
    "Triads": typed(VERSE, VERSE_CHORDS),
    "Diatonic sevenths": typed(VERSE, "Cmaj7 G7 Am7 Fmaj7 Cmaj7 Fmaj7 G7 Cmaj7"),
    "Ninths, with no melody": typed(chords="Dm9 G13 Cmaj9 Am9 " * 2),
}
JAZZ = {
    "Jazz in F": typed(chords="Fmaj7 Dm7 Gm7 C7 Am7 D7 Gm7 C7", key="F"),
    "Jazz in G minor": typed(chords="Cm7 F7 Bbmaj7 Ebmaj7 Am7b5 D7 Gm6 Gm6", key="Gm"),
}
HIGH_TUNE = typed(
    "G4 B4 D5 B4 | C5 E5 G5 - | F#5 D5 A4 C5 | B4 - G4 . | B4 D5 G5 D5 | E5 C5 A4 - | D5 C5 A4 F#5 | G5 - - .",
    "G C D G G Am D G",
    "G",
)


def is_twelve_bar(sheet):
    return [(chord_at(sheet, sheet.bars[bar][0]).root - sheet.key.tonic) % 12 for bar in (0, 4, 8)] == [0, 5, 7]


def blue_share(sheets):
    return np.mean([(note.pitch - sheet.key.tonic) % 12 in BLUE_NOTES for sheet in sheets for note in sheet.melody])


def in_mode(sheets):
    """The lesser of the shares of notes and of chords that lie in the scale."""
    scale = set(sheets[0].key.scale)
    notes = [note.pitch % 12 in scale for sheet in sheets for note in sheet.melody]
    chords = [set(span.chord.pitch_classes) <= scale for sheet in sheets for span in sheet.chords]
    return min(np.mean(notes), np.mean(chords))


def is_rich(chord):
    return len(chord.pitch_classes) > 3


def two_fives(sheet):
    """How many there are of the major kind, and of the minor."""
    moves = [(a.chord, b.chord) for a, b in pairwise(sheet.chords) if (b.chord.root - a.chord.root) % 12 == 5]
    return [sum((a.quality, b.quality) == (quality, "7") for a, b in moves) for quality in ("m7", "m7b5")]


def choruses(takes, seed=0):
    sheet = replace(
        COLOURS["Triads"].with_more_bars(8), sections=(Section("Verse 1", 0, 8), Section("Chorus 1", 8, 16))
    )
    return composed(Draft(sheet, *[Span(8 * BAR, 16 * BAR)] * 2), takes, seed)


def chorus_lifts(takes, seed=0):
    halves = ([take.excerpt(first, first + 8).melody for first in (0, 8)] for take in choruses(takes, seed))
    return [np.mean([n.pitch for n in chorus]) - np.mean([n.pitch for n in verse]) for verse, chorus in halves]
