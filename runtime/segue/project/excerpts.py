"""The pieces of a song that can be taken to a DAW, and what their files are called."""

from collections.abc import Iterator
from dataclasses import replace
from typing import TypeVar

from segue.music.clip import Clip, Event, MeterChange, Tempo, Track
from segue.music.symbols import key_name
from segue.project.work import OWN_TRACKS, Version, Work, tempo_bpm

PIECES = {"song": "Song", "new": "New bars", "melody": "Melody", "chords": "Chords", "bass": "Bass", "audio": "Audio"}
PART_TRACKS = {part: track for track, part in OWN_TRACKS.items()}
META = 0xFF

Change = TypeVar("Change", Tempo, MeterChange)


def has_piece(version: Version, piece: str) -> bool:
    if piece == "new":
        return version.new_bars is not None
    tracks = version.song.clip.tracks
    return any(track.notes for track in tracks if track.name == PART_TRACKS.get(piece, track.name))


def piece_name(work: Work, piece: str) -> str:
    """Such as `verse take 2 chords - A minor 96 bpm`."""
    assert work.shown
    song, bars = work.shown.song, work.shown.new_bars
    take = "" if work.chosen is None else f" take {work.chosen + 1}"
    what = f" {piece}" if piece in PART_TRACKS else f" {bars.name(song.sheet)}" if piece == "new" and bars else ""
    return f"{work.title[:40]}{take}{what.replace('–', '-')} - {key_name(song.sheet.key)} {tempo_bpm(song):.0f} bpm"


def excerpt(version: Version, piece: str) -> Clip:
    """A part is Segue's track of it, lined up with the song. New bars are Segue's notes there, moved to the start."""
    song, clip = version.song, version.song.clip
    if piece in PART_TRACKS:
        return replace(clip, tracks=tuple(track for track in clip.tracks if track.name == PART_TRACKS[piece]))
    if piece != "new" or not version.new_bars:
        return clip
    start, end = (max(song.pulse_to_tick(pulse), 0) for pulse in version.new_bars.span(song.sheet))
    tracks = (_cut(track, start, end) for track in clip.tracks if track.name in OWN_TRACKS)
    return replace(
        clip,
        end_tick=end - start,
        tracks=tuple(track for track in tracks if track.notes),
        tempos=tuple(_in_force(clip.tempos, start, end)),
        meters=tuple(_in_force(clip.meters, start, end)),
    )


def _cut(track: Track, start: int, end: int) -> Track:
    notes = (
        note._replace(start_tick=max(note.start_tick - start, 0), end_tick=min(note.end_tick, end) - start)
        for note in track.notes
        if note.start_tick < end and note.end_tick > start
    )
    # Earlier markers go, but earlier messages still choose the sound.
    events = (
        Event(max(tick - start, 0), data)
        for tick, data in track.events
        if tick < end and (tick >= start or data[0] != META)
    )
    return Track(track.name, tuple(sorted(notes)), tuple(events))


def _in_force(changes: tuple[Change, ...], start: int, end: int) -> Iterator[Change]:
    first = max(sum(change.tick <= start for change in changes) - 1, 0)
    for change in changes[first:]:
        if change.tick < end:
            yield change._replace(tick=max(change.tick - start, 0))
