"""A clip's chords: the user's accompaniment, under whatever Segue has written."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence

import numpy as np

from segue.errors import SegueError
from segue.hearing.blocks import block_chords, snap_chord_times
from segue.hearing.chords import implied_chords, joined
from segue.hearing.notes import Notes
from segue.hearing.quantize import SIXTEENTH, beat_edges, unswing
from segue.midi.reading import decode_text
from segue.music.clip import Track
from segue.music.sheet import Bar, ChordSpan
from segue.music.song import Song
from segue.music.symbols import parse_chord

MARKER = b"\xff\x06"


def played_chords(notes: Notes, backing: Notes, bars: Sequence[Bar], swing: float) -> list[ChordSpan]:
    if not len(backing):
        return []
    return block_chords(backing, bars, swing) or implied_chords(notes, backing, bars)


def written_chords(song: Song, track: Track, notes: Notes) -> list[ChordSpan]:
    """The chords on Segue's own track: its markers, except where the notes have since been edited."""
    bars = song.sheet.bars
    marked = list(_marked(song, track, notes))
    explained = np.zeros(len(notes), bool)
    for start, end, _ in marked:
        explained[slice(*np.searchsorted(notes.start, np.array([start, end]) - SIXTEENTH / 2))] = True
    edited = notes[~explained]
    return overlaid(played_chords(edited, edited, bars, song.swing), marked)


def _marked(song: Song, track: Track, notes: Notes) -> Iterator[ChordSpan]:
    markers = [(tick, decode_text(data[2:])) for tick, data in track.events if data.startswith(MARKER)]
    edges = beat_edges(song.sheet.bars)
    pulses = np.array([song.tick_to_pulse(tick) for tick, _ in markers])
    starts = np.clip(snap_chord_times(unswing(pulses, edges, song.swing)), 0, edges[-1]).tolist()
    firsts = np.searchsorted(notes.start, np.append(pulses - SIXTEENTH / 2, np.inf)).tolist()
    for index, (_, text) in enumerate(markers):
        try:
            chord = parse_chord(text)
        except SegueError:
            continue  # a marker of the user's
        under = slice(firsts[index], firsts[index + 1])
        sounded = set((notes.pitch[under] % 12).tolist())
        if chord and sounded and sounded <= {*chord.pitch_classes, chord.bass}:
            released = edges[min(np.searchsorted(edges, notes.end[under].max() - 1), len(edges) - 1)]
            yield ChordSpan(starts[index], int(min([released, *starts[index + 1 : index + 2]])), chord)


def overlaid(under: Sequence[ChordSpan], over: Sequence[ChordSpan]) -> list[ChordSpan]:
    """`over`, with `under` in its gaps."""
    starts, ends = [span.start_pulse for span in over], [span.end_pulse for span in over]
    spans = list(over)
    for start, end, chord in under:
        for cover in over[bisect_right(ends, start) : bisect_left(starts, end)]:
            spans.append(ChordSpan(start, cover.start_pulse, chord))
            start = cover.end_pulse
        spans.append(ChordSpan(start, end, chord))
    return joined(sorted((span for span in spans if span.end_pulse > span.start_pulse), key=lambda span: span[0]))
