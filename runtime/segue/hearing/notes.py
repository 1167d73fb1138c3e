"""A clip's notes as columns of numbers, and which of its notes are drums."""

import re
from collections import defaultdict
from dataclasses import dataclass, fields, replace
from itertools import chain

import numpy as np

from segue.arrays import Array, median
from segue.music.clip import BASS_TRACK, CHORDS_TRACK, DRUM_CHANNEL, MELODY_TRACK, Clip, Note, Track
from segue.music.theory import PULSES_PER_QUARTER

SEGUE_TRACKS = (MELODY_TRACK, CHORDS_TRACK, BASS_TRACK)
TOGETHER = 1.25  # pulses: notes that start this close are one chord
LONGEST_RING = 8 * PULSES_PER_QUARTER  # a pedalled note has faded by then
BANK, PEDAL = 0, 64
MELODIC_BANK = 121  # with which General MIDI 2 frees channel 10
KICKS, SNARES, HATS = (35, 36), (37, 38, 39, 40), (42, 44, 46, 49, 51)
DRUM_NAME = re.compile(
    r"(?<!steel )(?<!steel)drum|percussion|(?<![a-z])(perc|kit|kick|snare|(hi)?hat|clap|tom|rim|ride|crash|cymbal"
    r"|shaker|tambourine|conga|bongo|cowbell)s?(?![a-z])"
)


@dataclass(frozen=True, slots=True)
class Notes:
    """In order of start, in fractional pulses."""

    start: Array
    end: Array
    ring: Array  # the end, with the sustain pedal
    pitch: Array
    velocity: Array
    track: Array
    index: Array  # in its track's notes

    def __len__(self) -> int:
        return len(self.start)

    def __getitem__(self, chosen: Array) -> "Notes":
        return Notes(*(getattr(self, column.name)[chosen] for column in fields(self)))

    def earlier(self, pulses: float) -> "Notes":
        return replace(self, start=self.start - pulses, end=self.end - pulses, ring=self.ring - pulses)

    def by_track(self) -> list["Notes"]:
        order = np.argsort(self.track, kind="stable")
        return [self[rows] for rows in np.split(order, np.flatnonzero(np.diff(self.track[order])) + 1)]

    def strikes(self) -> Array:
        """A number for each note, counting up, which notes struck together share."""
        return np.cumsum(np.diff(self.start, prepend=self.start[:1]) > TOGETHER)

    def best_of_each_strike(self, merit: Array) -> Array:
        """Whether each note has the most merit of those struck with it."""
        strikes = self.strikes()
        order = np.lexsort((merit, strikes))
        best = np.zeros(len(self), bool)
        best[order[np.diff(strikes[order], append=-1) != 0]] = True
        return best


def clip_notes(clip: Clip, drums: frozenset[tuple[int, int]] = frozenset()) -> tuple[Notes, Array]:
    """Every note, and whether it is one of the drums."""
    pedals: defaultdict[int, list[tuple[int, bool]]] = defaultdict(list)
    for tick, data in chain.from_iterable(track.events for track in clip.tracks):
        if data[0] >> 4 == 0xB and data[1] == PEDAL:
            pedals[data[0] & 15].append((tick, data[2] >= 64))
    counts = [len(track.notes) for track in clip.tracks]
    numbers = chain.from_iterable(chain.from_iterable(track.notes for track in clip.tracks))
    start, end, pitch, velocity, channel = np.fromiter(numbers, np.int64).reshape(-1, len(Note._fields)).T[:5]
    track = np.repeat(np.arange(len(counts)), counts)
    index = np.arange(len(track)) - np.searchsorted(track, track)
    ring = end.astype(float)
    for number, moves in pedals.items():
        ticks, down = np.array([(-1, False), *sorted(moves, key=lambda move: move[0])]).T
        lifts, mine = np.append(ticks[down == 0], np.inf), channel == number
        held = down[np.searchsorted(ticks, end[mine]) - 1]
        ring[mine] = np.where(held, lifts[np.searchsorted(lifts, end[mine])], end[mine])
    start, end, ring = np.array([start, end, ring]) * PULSES_PER_QUARTER / clip.ticks_per_quarter
    notes = Notes(start, end, np.clip(ring, end, np.maximum(end, start + LONGEST_RING)), pitch, velocity, track, index)
    order = np.lexsort((pitch, start))
    return notes[order], np.isin(track * 16 + channel, [16 * kit + number for kit, number in drums])[order]


def find_drums(clip: Clip) -> frozenset[tuple[int, int]]:
    """Each kit's track and channel. Many DAWs export drums on channel 1, so channel 10 is not the only sign."""
    drums = set()
    for index, track in enumerate(clip.tracks):
        if track.name in SEGUE_TRACKS or not track.notes:
            continue
        banks = {data[0] & 15: data[2] for _, data in track.events if data[0] >> 4 == 0xB and data[1] == BANK}
        kit = _is_kit(track)
        for channel in {note.channel for note in track.notes}:
            if kit or (channel == DRUM_CHANNEL and banks.get(channel) != MELODIC_BANK):
                drums.add((index, channel))
    return frozenset(drums)


def _is_kit(track: Track) -> bool:
    pitches = np.array([note.pitch for note in track.notes])
    counts = np.bincount(pitches, minlength=128)
    kicks, snares, hats = (counts[list(group)].sum() / len(pitches) for group in (KICKS, SNARES, HATS))
    if DRUM_NAME.search(track.name.lower()):
        return bool(kicks + snares + hats > 0.5 or np.count_nonzero(counts) <= 3 or counts[35:52].sum() == len(pitches))
    if kicks + snares + hats < 0.85 or min(kicks, hats) < 0.1:
        return False
    # A bass line may use the same keys, but two at once only as fifths and octaves.
    together = np.diff([note.start_tick for note in track.notes]) <= 0.1 * median([n[1] - n[0] for n in track.notes])
    return bool(np.mean(together & np.isin(abs(np.diff(pitches)), (1, 2, 4, 6, 8, 10, 11, 13, 15))) > 0.1)


def chroma(start: Array, end: Array, pitch: Array, edges: Array, weight: Array | float = 1.0) -> Array:
    """For each stretch between edges, how much of it each pitch class sounds, summed over the notes."""
    changes = np.zeros((len(edges) + 1) * 12)
    for times, signed in ((start, weight), (end, -weight)):
        frame, part = np.divmod(np.interp(times, edges, np.arange(len(edges))), 1)
        cell = frame.astype(int) * 12 + pitch % 12
        changes += np.bincount(cell, signed * (1 - part), len(changes))
        changes += np.bincount(cell + 12, signed * part, len(changes))
    return np.asarray(np.maximum(changes.reshape(-1, 12).cumsum(axis=0)[:-2], 0))
