"""Clearing one part out of a stretch of the clip, to make way for a new one."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace

from segue.clip import BASS_TRACK, CHORDS_TRACK, DRUM_CHANNEL, MELODY_TRACK, Note, Track
from segue.performing.feel import SIXTEENTH, swung_tick
from segue.sheet import Span
from segue.song import Song
from segue.theory import PULSES_PER_QUARTER

MARKER = b"\xff\x06"
MOSTLY = 0.75  # a channel with this share of its sound in the melody is all melody, ornaments included


def _ticks_by_channel(notes: Iterable[Note]) -> Counter[int]:
    ticks: Counter[int] = Counter()
    for note in notes:
        ticks[note.channel] += note.end_tick - note.start_tick
    return ticks


def _melody_notes(song: Song, index: int) -> set[Note]:
    """The notes of a track that carry the tune, even when it holds the accompaniment too."""
    track, melody = song.clip.tracks[index], song.sheet.melody
    if track.name == MELODY_TRACK:
        return set(track.notes)
    if index not in song.melody_tracks or track.name in (CHORDS_TRACK, BASS_TRACK):
        return set()
    starts = [note.start_pulse for note in melody]
    heard = set()
    for note in track.notes:
        pulse = song.tick_to_pulse(note.start_tick)
        near = melody[bisect_left(starts, pulse - SIXTEENTH) : bisect_left(starts, pulse + SIXTEENTH)]
        if any(other.pitch == note.pitch for other in near):
            heard.add(note)
    sung, played = _ticks_by_channel(heard), _ticks_by_channel(track.notes)
    return heard | {note for note in track.notes if sung[note.channel] >= MOSTLY * played[note.channel]}


def _outside(note: Note, start: int, end: int, slack: int) -> Iterator[Note]:
    """What is left of a note. One played up to `slack` ticks early belongs to the beat that follows it."""
    if note.start_tick >= end - slack or (note.start_tick < start - slack and note.end_tick <= start + slack):
        yield note
        return
    if note.start_tick < start - slack:
        yield note._replace(end_tick=start)
    if note.end_tick > end + 2 * slack:
        yield note._replace(start_tick=end)


def _without(song: Song, track: Track, span: Span, goes: Callable[[Note], bool]) -> Track:
    start, end = (swung_tick(song, pulse) for pulse in span)
    slack = song.clip.ticks_per_quarter * SIXTEENTH // PULSES_PER_QUARTER // 2 - 1
    notes = (kept for note in track.notes for kept in (_outside(note, start, end, slack) if goes(note) else [note]))
    events = track.events
    if track.name == CHORDS_TRACK:
        events = tuple(event for event in events if not (event.data[:2] == MARKER and start <= event.tick < end))
    return replace(track, notes=tuple(sorted(notes)), events=events)


def erase(song: Song, melody: Span | None, chords: Span | None, *, users_too: bool) -> tuple[Track, ...]:
    """The clip's tracks less each part in its span. Every pitched note but the melody's counts as the chords'."""
    tracks = list(song.clip.tracks)
    for index, track in enumerate(tracks):
        if not users_too and track.name not in (MELODY_TRACK, CHORDS_TRACK, BASS_TRACK):
            continue
        pitched = {note for note in track.notes if note.channel != DRUM_CHANNEL}
        tune = _melody_notes(song, index) & pitched
        for span, notes in ((melody, tune), (chords, pitched - tune)):
            if span and notes:
                tracks[index] = _without(song, tracks[index], span, notes.__contains__)
    return tuple(tracks)
