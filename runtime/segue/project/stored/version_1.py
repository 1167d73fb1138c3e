"""Sessions as Segue 0.1.0 saved them, and their migration.

Their songs have no parts and their notes no ids. Segue knew its own notes by the name of their track.
"""

from collections import Counter
from collections.abc import Iterator
from itertools import pairwise
from statistics import median
from typing import Any

import msgspec
from msgspec import Struct

from segue.midi.messages import PORT
from segue.project.stored import version_2 as new

Note = tuple[int, int, int, int, int]  # start and end ticks, pitch, velocity, channel
Key = tuple[int, bool]  # tonic, and whether it is minor
Ids = dict[tuple[int, Note, int], int]  # by track, note, and how many of the very same came before

SEGUE_ROLES = {"Segue melody": "melody", "Segue chords": "chords", "Segue bass": "bass"}
DRUM_CHANNEL = 9
HIGHEST_BASS_CENTRE = 50


class Track(Struct):
    name: str
    notes: tuple[Note, ...]
    events: tuple[new.Event, ...]


class Clip(Struct):
    name: str
    ticks_per_quarter: int
    end_tick: int
    tracks: tuple[Track, ...]
    tempos: tuple[tuple[int, float], ...]
    meters: tuple[tuple[int, new.Meter], ...]


class Sheet(Struct):
    bars: tuple[tuple[int, int, new.Meter], ...]
    end_pulse: int
    melody: tuple[tuple[int, int, int], ...]
    chords: tuple[tuple[int, int, tuple[int, str, int | None]], ...]
    key: Key
    pickup: bool


class Song(Struct):
    clip: Clip
    sheet: Sheet
    contents: str
    origin_tick: int
    swing: float
    melody_notes: frozenset[tuple[int, Note]]  # the user's, each with its track
    drums: frozenset[tuple[int, int]] | None  # tracks and channels; None for General MIDI's rule


class Version(Struct):
    song: Song
    new_bars: new.Stretch | None
    seed: int | None


class Hints(Struct):
    melody_track: int | None
    key: Key | None
    meter: new.Meter | None
    tempo_bpm: float | None
    first_downbeat_quarters: float | None
    contents: str | None
    swing: float | None


class Session(Struct):
    rack: dict[str, Any]
    kept: Version
    hints: Hints | None
    takes: tuple[Version, ...]
    chosen: int | None
    selection: new.Stretch | None
    task: dict[str, Any]
    controls: dict[str, Any]
    model_path: str | None


def migrated(old: Session) -> new.Session:
    """Raises msgspec.ValidationError for what version 2 does not allow."""
    ids: Ids = {}  # so that a note has one id in every take
    kept, *takes = (_fields(version, song=_song(version.song, ids)) for version in (old.kept, *old.takes))
    hints = old.hints and _fields(old.hints, key=old.hints.key and _key(old.hints.key))
    unnamed = old.controls.get("voicing") == "smooth"  # the default then. Naming a voicing now leaves the band out
    controls = old.controls | {"voicing": "auto"} if unnamed else old.controls
    return msgspec.convert(_fields(old, kept=kept, takes=takes, hints=hints, controls=controls), new.Session)


def _fields(old: Struct, **changes: object) -> dict[str, Any]:
    return msgspec.structs.asdict(old) | changes


def _key(key: Key) -> new.Key:
    return key[0], "minor" if key[1] else "major"


def _song(old: Song, ids: Ids) -> dict[str, Any]:
    parts: list[dict[str, Any]] = []
    tracks = []
    for index, track in enumerate(old.clip.tracks):
        notes, by_segue = [], track.name in SEGUE_ROLES
        port = next((data[2] for _, data in track.events if data.startswith(PORT) and len(data) == 3), 0)
        for role, played in _by_role(old, index).items():
            numbered = zip(played, _ids(index, played, ids), strict=True)
            notes += [(*note, 0, number, len(parts), by_segue, False) for note, number in numbered]
            part = new.Part(track.name or role.capitalize(), role, index, played[-1][4], port, by_segue=by_segue)
            parts.append(_fields(part))
        tracks.append(_fields(track, notes=sorted(notes)))
    chords = [(start, end, (*chord, ())) for start, end, chord in old.sheet.chords]
    sheet = _fields(old.sheet, chords=chords, key=_key(old.sheet.key))
    return _fields(old, clip=_fields(old.clip, tracks=tracks), sheet=sheet, parts=parts, last_id=len(ids))


def _ids(track: int, notes: list[Note], ids: Ids) -> Iterator[int]:
    seen: Counter[Note] = Counter()
    for note in notes:
        yield ids.setdefault((track, note, seen[note]), len(ids) + 1)
        seen[note] += 1


def _by_role(song: Song, index: int) -> dict[str, list[Note]]:
    track = song.clip.tracks[index]
    found: dict[str, list[Note]] = {}
    for note in track.notes:
        drum = note[4] == DRUM_CHANNEL if song.drums is None else (index, note[4]) in song.drums
        sung = (index, note) in song.melody_notes
        role = "drums" if drum else "melody" if sung else SEGUE_ROLES.get(track.name, "chords")
        found.setdefault(role, []).append(note)
    if track.name not in SEGUE_ROLES and "chords" in found and (song.contents == "bass" or _is_bass(found["chords"])):
        found["bass"] = found.pop("chords")
    return found


def _is_bass(notes: list[Note]) -> bool:
    """Low, and mostly one note at a time."""
    together = sum(later[0] < (note[0] + note[1]) / 2 for note, later in pairwise(notes))
    return median(note[2] for note in notes) <= HIGHEST_BASS_CENTRE and together < len(notes) / 4
