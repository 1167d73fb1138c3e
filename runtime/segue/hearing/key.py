"""The key of a melody, of chords, or of both."""

from collections.abc import Sequence

import numpy as np

from segue.arrays import Array
from segue.hearing.markers import Markings
from segue.hearing.network import from_each_root, run_network
from segue.hearing.notes import Notes
from segue.music.sheet import ChordSpan, KeyChange, LeadSheet, MelodyNote
from segue.music.theory import PULSES_PER_QUARTER, QUALITIES, Key

STATED_ODDS = 4.0  # as a logarithm
LONGEST_NOTE = 2 * PULSES_PER_QUARTER  # a note held longer says no more about the key


def find_key(melody: Sequence[MelodyNote], chords: Sequence[ChordSpan], stated_sharps: int = 0) -> Key:
    """The likeliest key signature, then the likelier of its two modes. Nothing at all is C major.

    A signature in the file settles a close call, unless it is the empty one that programs write by default.
    """
    if not melody and not chords:
        return Key()
    scores = run_network("key", key_features(melody, chords))
    scores[7 * stated_sharps % 12] += STATED_ODDS * bool(stated_sharps)
    signature = int(np.logaddexp(scores[:, 0], scores[:, 1]).round(3).argmax())
    minor = bool(scores[signature, 1] > scores[signature, 0])
    return Key((signature + 9 * minor) % 12, "minor" if minor else "major")


def find_keys(sheet: LeadSheet, notes: Notes, markings: Markings, name: str) -> tuple[Key, tuple[KeyChange, ...]]:
    """The key that a sheet starts in, and its changes."""
    stated = {key.major_tonic for _, key in markings.signatures}
    return find_key(sheet.melody, sheet.chords, 7 * stated.pop() % 12 if len(stated) == 1 else 0), ()


def key_features(melody: Sequence[MelodyNote], chords: Sequence[ChordSpan]) -> Array:
    """One row for each major key's signature."""
    profiles = np.zeros((10, 12))
    sung, held, first_note, last_note, tones, major, minor, dominant, first_chord, last_chord = profiles
    if melody:
        start, end, pitch = np.array(melody).T
        until_next = np.minimum(np.diff(start, append=end[-1]), LONGEST_NOTE)
        sung += np.bincount(pitch % 12, minlength=12) / len(pitch)
        held += np.bincount(pitch % 12, until_next**2, 12) / max((until_next**2).sum(), 1)
        first_note[pitch[0] % 12] = last_note[pitch[-1] % 12] = 1
    if chords:
        total = max(sum(end - start for start, end, _ in chords), 1)
        for start, end, chord in chords:
            share, intervals = (end - start) / total, QUALITIES[chord.quality]
            tones[list(chord.pitch_classes)] += share / 2
            major[chord.root] += share * (intervals[1:3] == (4, 7))
            minor[chord.root] += share * (intervals[1:3] == (3, 7))
            dominant[chord.root] += share * (chord.quality == "7")
        first_chord[chords[0].chord.root] = last_chord[chords[-1].chord.root] = 1
    amounts = np.log1p(np.minimum([len(melody), len(chords)], 200)) / 4
    return np.hstack([from_each_root(np.sqrt(profiles)), np.tile(amounts, (12, 1))])
