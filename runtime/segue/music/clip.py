"""A MIDI file's contents, exactly as they were played. Time is in ticks."""

from dataclasses import dataclass
from typing import NamedTuple

from segue.music.theory import Meter

MELODY_TRACK = "Segue melody"
CHORDS_TRACK = "Segue chords"
BASS_TRACK = "Segue bass"
CLIP_SUFFIXES = (".mid", ".midi", ".kar", ".rmi", ".smf")
DRUM_CHANNEL = 9
DEFAULT_BPM = 120.0


class Note(NamedTuple):
    start_tick: int
    end_tick: int
    pitch: int
    velocity: int
    channel: int = 0


class Event(NamedTuple):
    """Anything in a track but its notes, name, tempos and meters."""

    tick: int
    data: bytes  # a channel message or sysex as sent on the wire, or 0xFF, a meta type and its payload


class Tempo(NamedTuple):
    tick: int
    bpm: float  # quarter notes a minute


class MeterChange(NamedTuple):
    tick: int
    meter: Meter


@dataclass(frozen=True, slots=True)
class Track:
    name: str = ""
    notes: tuple[Note, ...] = ()  # sorted
    events: tuple[Event, ...] = ()  # in time order


@dataclass(frozen=True, slots=True)
class Clip:
    """`tempos` and `meters` are in time order, and empty when the file states none."""

    name: str
    ticks_per_quarter: int
    end_tick: int
    tracks: tuple[Track, ...] = ()
    tempos: tuple[Tempo, ...] = ()
    meters: tuple[MeterChange, ...] = ()
