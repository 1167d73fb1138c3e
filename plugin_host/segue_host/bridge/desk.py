"""The plugins that are linked, and the one song that they share."""

import secrets
from dataclasses import dataclass, field
from enum import Enum, auto

from segue.errors import SegueError
from segue.music.clip import Clip, MeterChange, Note
from segue.music.part import Role
from segue.music.song import Song
from segue_host.bridge import casting
from segue_host.bridge.casting import CHOICES, Heard, Performer
from segue_host.bridge.link import Instance
from segue_host.bridge.saved import Saved, parse_song
from segue_host.bridge.tape import Finder, Tape, clip_of, track_of
from segue_host.bridge.wire import PEDAL_KEY, Record, RecordKind, Topic, records

CLIP_NAME = "DAW clip"


class News(Enum):
    SEATED = auto()  # a plugin came, went or changed its part
    BROUGHT = auto()  # it came with a song, and no other plugin has one in hand
    SHOW = auto()
    MOVED = auto()  # the transport did
    HEARD = auto()  # and a clip may have changed


def _name() -> str:
    return secrets.token_hex(6)


@dataclass(eq=False)
class Seat:
    """A plugin, as the desk knows it."""

    instance: Instance
    project: str
    key: str = field(default_factory=_name)
    saved: Saved | None = None  # what it came with, or was last given
    choice: Role | None = None
    tape: Tape = field(default_factory=Tape)
    offered: tuple[Note, ...] = ()  # the tape when a clip was last made of it

    @property
    def player(self) -> Performer:
        return Performer(self.key, self.choice)


class Desk:
    """A plugin that holds another project's song is left alone until the desk turns to it."""

    def __init__(self) -> None:
        self.project = _name()
        self.seats: dict[Instance, Seat] = {}
        self.transport: Record | None = None
        self._bpm: float | None = None
        self._meters: list[MeterChange] = []

    @property
    def members(self) -> list[Seat]:
        return [seat for seat in list(self.seats.values()) if seat.project == self.project]

    def hear(self, instance: Instance, kind: Topic, body: bytes) -> News | None:
        """Raises SegueError for a song that cannot be read."""
        if kind == Topic.SONG:
            return self._seat(instance, body)
        seat = self.seats[instance]
        if kind == Topic.RECORDS:
            return self._listen(seat, body)
        if kind == Topic.SHOW:
            return News.SHOW
        if kind == Topic.PART:
            seat.choice = CHOICES[body[0]] if body[0] < len(CHOICES) else None
        else:
            del self.seats[instance]
        return News.SEATED

    def turn_to(self, project: str) -> None:
        """Plugins that have no song yet come along."""
        for seat in self.members:
            if not seat.saved:
                seat.project = project
        self.project = project

    def has_changed(self, song: Song | None) -> bool:
        """Whether the clips or their meters are new since this was last asked. A recording of `song` is not."""
        members, clip = self.members, self.clip()[0]
        meters = [change for change in clip.meters if change.tick < clip.end_tick]
        other_meters = bool(meters) and self._meters not in ([], meters)
        self._meters = meters
        before = {(seat, note) for seat in members for note in seat.offered}
        now = {(seat, note) for seat in members for note in seat.tape.notes}
        for seat in members:
            seat.offered = seat.tape.notes
        if not clip.tracks or (now == before and not other_meters):
            return False
        if not song or other_meters or before - now:
            return True
        known = Finder(note for track in range(len(song.clip.tracks)) for note in casting.on_timeline(song, track))
        return not all(known.twin(note) for _, note in now - before)

    def new_tempo(self) -> float | None:
        """The project's tempo, if it has only one and that has been edited since this was last asked."""
        tempos = self.clip()[0].tempos
        before, self._bpm = self._bpm, tempos[0].bpm if len(tempos) == 1 else None
        return self._bpm if before != self._bpm else None

    def advice(self, song: Song, heard: Heard, new_tick: int) -> str | None:
        """Why the new notes, which start at that tick of the song, may not be heard."""
        cast_as = casting.cast(song.parts, [seat.player for seat in self.members], list(heard))
        for part, players in zip(song.parts, cast_as, strict=True):
            if not players and part.track >= len(heard):
                return f"No plugin plays {part.name}. Put Segue on another track of your DAW, for the {part.role}."
        now = self.transport
        if now and now.loop_start < now.loop_end <= new_tick / song.clip.ticks_per_quarter + 0.01:
            return "The new bars come after your DAW's loop. Make the loop longer to hear them."
        return None

    def clip(self) -> tuple[Clip, Heard]:
        """A track for each plugin that has heard notes."""
        seats = [seat for seat in self.members if any(note.pitch != PEDAL_KEY for note in seat.tape.notes)]
        names = ("Drums" if seat.choice == "drums" else f"Track {number}" for number, seat in enumerate(seats, 1))
        tracks = (track_of(name, seat.tape.notes) for name, seat in zip(names, seats, strict=True))
        marks = {tick: mark for seat in seats for tick, mark in seat.tape.marks.items()}
        return clip_of(CLIP_NAME, tracks, marks), {seat.key: seat.tape.notes for seat in seats}

    def _seat(self, instance: Instance, text: bytes) -> News:
        if not text:
            if not self.members:
                self.project = _name()
            self.seats[instance] = Seat(instance, self.project)
            return News.SEATED
        try:
            saved = parse_song(text)
        except SegueError:
            self.seats[instance] = Seat(instance, _name())
            raise
        alone = not any(seat.saved for seat in self.members)
        is_copy = any((seat.project, seat.key) == (saved.project, saved.key) for seat in self.seats.values())
        key = _name() if is_copy else saved.key
        notes = saved.heard.get(key, ())
        self.seats[instance] = Seat(instance, saved.project, key, saved, tape=Tape(notes), offered=notes)
        return News.BROUGHT if alone else News.SEATED

    def _listen(self, seat: Seat, body: bytes) -> News | None:
        heard = False
        for record in records(body):
            spliced = seat.tape.hear(record)
            heard |= spliced and (record.kind == RecordKind.BREAK or all(other.tape.resting for other in self.members))
            if seat.project == self.project and record.kind in (RecordKind.TICK, RecordKind.MARK):
                self.transport = record
        return None if seat.project != self.project else News.HEARD if heard else News.MOVED
