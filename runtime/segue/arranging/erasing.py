"""Clearing one part out of a stretch of the clip, to make way for a new one."""

from collections.abc import Iterator
from dataclasses import replace

from segue.arranging.feel import swung_tick
from segue.music.clip import BASS_TRACK, CHORDS_TRACK, MELODY_TRACK, Note, Track
from segue.music.sheet import Span
from segue.music.song import Song

MARKER = b"\xff\x06"
OWN_TRACKS = (MELODY_TRACK, CHORDS_TRACK, BASS_TRACK)


def _outside(note: Note, start: int, end: int, slack: int) -> Iterator[Note]:
    """What is left of a note. One played up to `slack` ticks early belongs to the beat that follows it."""
    if note.start_tick >= end - slack or (note.start_tick < start - slack and note.end_tick <= start + slack):
        yield note
        return
    if note.start_tick < start - slack:
        yield note._replace(end_tick=start)
    if note.end_tick > end + 2 * slack:
        yield note._replace(start_tick=end)


def erase(song: Song, span: Span, *, melody: bool, users_too: bool) -> Song:
    """Without the melody in `span`, or else without the chords, which are all the other pitched notes."""
    start, end = (swung_tick(song, pulse) for pulse in span)
    slack = song.clip.ticks_per_quarter // 8 - 1  # under half a sixteenth
    tracks, sung = list(song.clip.tracks), song.melody_notes
    for index, track in enumerate(tracks):
        if not users_too and track.name not in OWN_TRACKS:
            continue
        notes: list[Note] = []
        cut: list[Note] = []
        for note in track.notes:
            if song.is_melody(index, note) == melody and not song.is_drum(index, note):
                cut += _outside(note, start, end, slack)
            else:
                notes.append(note)
        if melody and track.name != MELODY_TRACK:
            sung |= {(index, note) for note in cut}
        events = track.events
        if track.name == CHORDS_TRACK and not melody:
            events = tuple(event for event in events if not (event.data[:2] == MARKER and start <= event.tick < end))
        tracks[index] = Track(track.name, tuple(sorted(notes + cut)), events)
    return replace(song, clip=replace(song.clip, tracks=tuple(tracks)), melody_notes=sung)
