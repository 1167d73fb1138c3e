"""Clearing one part out of a stretch of the clip, to make way for a new one."""

from collections.abc import Iterator
from dataclasses import replace

from segue.arranging.feel import swung_tick
from segue.music.clip import Note
from segue.music.sheet import Span
from segue.music.song import Song

MARKER = b"\xff\x06"


def _outside(note: Note, start: int, end: int, slack: int) -> Iterator[Note]:
    """What is left of a note. One played up to `slack` ticks early belongs to the beat that follows it."""
    if note.start_tick >= end - slack or (note.start_tick < start - slack and note.end_tick <= start + slack):
        yield note
        return
    if note.start_tick < start - slack:
        yield note._replace(end_tick=start)
    if note.end_tick > end + 2 * slack:
        yield note._replace(start_tick=end, id=0 if note.start_tick < start - slack else note.id)


def erase(song: Song, span: Span, *, melody: bool, users_too: bool) -> Song:
    """Without the melody in `span`, or else without the chords, which are all the other pitched notes."""
    start, end = (swung_tick(song, pulse) for pulse in span)
    slack = song.clip.ticks_per_quarter // 8 - 1  # under half a sixteenth
    for index in song.playing("melody") if melody else song.playing("chords", "bass", "other"):
        part = song.parts[index]
        notes: list[Note] = []
        for note in song.notes(index):
            erasable = (users_too or note.by_segue) and not (part.locked or note.locked)
            notes += _outside(note, start, end, slack) if erasable else [note]
        song = song.with_notes(index, notes)
        if part.by_segue and part.role == "chords":
            track = song.clip.tracks[part.track]
            events = (event for event in track.events if not (event.data[:2] == MARKER and start <= event.tick < end))
            song = song.with_track(part.track, replace(track, events=tuple(events)))
    return song


def changed_parts(before: Song, after: Song) -> tuple[str, ...]:
    """The names of the parts in which notes of the user's were removed, cut short or refitted."""
    finer = after.clip.ticks_per_quarter // before.clip.ticks_per_quarter
    kept = {
        (note.id, note.pitch, note.end_tick - note.start_tick) for track in after.clip.tracks for note in track.notes
    }
    parts = {
        note.part
        for track in before.clip.tracks
        for note in track.notes
        if not note.by_segue and (note.id, note.pitch, finer * (note.end_tick - note.start_tick)) not in kept
    }
    return tuple(dict.fromkeys(before.parts[part].name for part in sorted(parts)))
