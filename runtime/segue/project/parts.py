"""Edits of the parts, and of the song as a whole. They reach what is kept and every take."""

from collections.abc import Callable
from dataclasses import replace

from segue.arranging import labelled
from segue.errors import SegueError
from segue.hearing import Hints, hear_again
from segue.music.part import Part, Role
from segue.music.sheet import ChordSpan, KeyChange
from segue.music.song import Song
from segue.project.planning import is_one_line
from segue.project.work import Work, checked_name


def set_role(work: Work, part: int, role: Role) -> Work:
    """The lead sheet is heard again."""
    hints = replace(work.hints or Hints(), roles={}, contents=None, melody_track=None)
    cast = _with_part(work, part, lambda old: replace(old, role=role))
    changed = {id(new.song) for old, new in zip(work.versions, cast.versions, strict=True) if new.song != old.song}
    heard = cast.with_songs(lambda song: hear_again(song, hints) if id(song) in changed else song)
    return replace(heard, hints=work.hints and hints)


def to_harmonize(song: Song) -> Song:
    """A single line that was heard as a bass or an arpeggio, heard as a melody."""
    return hear_again(song, Hints(contents="melody")) if not song.sheet.melody and is_one_line(song) else song


def lock_part(work: Work, part: int, locked: bool) -> Work:
    """No job touches a locked part."""
    return _with_part(work, part, lambda old: replace(old, locked=locked))


def rename_part(work: Work, part: int, name: str) -> Work:
    return _with_part(work, part, lambda old: replace(old, name=checked_name(name)))


def transpose_song(work: Work, semitones: int) -> Work:
    """With its keys and chords. Drums and keyswitches stay."""
    work = work.with_songs(lambda song: _transposed(song, semitones))
    if work.hints and work.hints.key:
        return replace(work, hints=replace(work.hints, key=work.hints.key.transposed(semitones)))
    return work


def _transposed(song: Song, semitones: int) -> Song:
    moves = [semitones * (part.role != "drums" and not part.keyswitches) for part in song.parts]
    tracks = []
    for track in song.clip.tracks:
        notes = tuple(sorted(note._replace(pitch=note.pitch + moves[note.part]) for note in track.notes))
        if not all(0 <= note.pitch <= 127 for note in notes):
            raise SegueError("That would take some of the notes off the keyboard.")
        tracks.append(replace(track, notes=notes))
    sheet = replace(
        song.sheet,
        melody=tuple(note._replace(pitch=note.pitch + semitones) for note in song.sheet.melody),
        chords=tuple(ChordSpan(start, end, chord.transposed(semitones)) for start, end, chord in song.sheet.chords),
        key=song.sheet.key.transposed(semitones),
        key_changes=tuple(KeyChange(pulse, key.transposed(semitones)) for pulse, key in song.sheet.key_changes),
    )
    return labelled(replace(song, clip=replace(song.clip, tracks=tuple(tracks)), sheet=sheet))


def _with_part(work: Work, index: int, change: Callable[[Part], Part]) -> Work:
    """In each version that has that part of the song on show."""
    if not 0 <= index < len(work.song.parts):
        raise SegueError("The song has no such part.")
    part = work.song.parts[index]
    return work.with_songs(lambda song: song.with_part(index, change(part)) if part in song.parts[index:][:1] else song)
