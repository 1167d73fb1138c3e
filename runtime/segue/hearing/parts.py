"""A clip's notes sorted into parts."""

from dataclasses import replace

import numpy as np

from segue.arrays import Array
from segue.hearing.melody import is_bass
from segue.hearing.notes import SEGUE_TRACKS, Notes
from segue.music.clip import BASS_TRACK, CHORDS_TRACK, Note
from segue.music.part import Part, Role
from segue.music.song import Song


def with_parts(song: Song, drums: Notes, pitched: Notes, tune: Array) -> Song:
    """Every note gets its part and, if it has none, an id."""
    tracks = song.clip.tracks
    groups: list[tuple[Role, Notes]] = [("drums", notes) for notes in drums.by_track() if len(notes)]
    groups += [("melody", notes) for notes in pitched[tune].by_track() if len(notes)]
    for notes in filter(len, pitched[~tune].by_track()):
        name = tracks[notes.track[0]].name
        groups.append(("bass" if name == BASS_TRACK or (name != CHORDS_TRACK and is_bass(notes)) else "chords", notes))

    parts: list[Part] = []
    part_of = [np.zeros(len(track.notes), int) for track in tracks]
    for role, notes in sorted(groups, key=lambda group: int(group[1].track[0])):
        index = int(notes.track[0])
        track, part_of[index][notes.index] = tracks[index], len(parts)
        channel, by_segue = track.notes[notes.index[-1]].channel, track.name in SEGUE_TRACKS
        parts.append(Part(track.name or role.capitalize(), role, index, channel, track.port, by_segue=by_segue))

    last_id = max(note.id for track in tracks for note in track.notes)
    for index, track in enumerate(tracks):
        known = [
            Note(
                *note[:6],
                note.id or last_id + place,
                part,
                note.by_segue if note.id else parts[part].by_segue,
                note.locked,
            )
            for place, (note, part) in enumerate(zip(track.notes, part_of[index].tolist(), strict=True), 1)
        ]
        song, last_id = song.with_track(index, replace(track, notes=tuple(known))), last_id + len(known)
    return replace(song, parts=tuple(parts), last_id=last_id)
