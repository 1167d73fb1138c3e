"""A clip together with what Segue hears in it."""

from dataclasses import dataclass
from typing import Literal

from segue.music.clip import DRUM_CHANNEL, MELODY_TRACK, Clip, Note
from segue.music.sheet import LeadSheet
from segue.music.theory import PULSES_PER_QUARTER

Contents = Literal["melody", "chords", "bass", "both", "nothing"]


@dataclass(frozen=True, slots=True)
class Song:
    clip: Clip
    sheet: LeadSheet
    contents: Contents  # the sheet of a melody alone has no chords; that of a bass line has the chords it implies
    origin_tick: int = 0  # where the sheet's pulse 0 falls; negative when the file starts on a pickup
    swing: float = 0.5  # where the off-beat eighth falls in its beat: 0.5 is straight, 0.67 a shuffle
    melody_tracks: tuple[int, ...] = ()  # indexes into clip.tracks
    melody_notes: frozenset[tuple[int, Note]] = frozenset()  # the user's notes heard as melody, each with its track
    drums: frozenset[tuple[int, int]] | None = None  # each kit's track and channel; None for General MIDI's rule

    def is_melody(self, track: int, note: Note) -> bool:
        return self.clip.tracks[track].name == MELODY_TRACK or (track, note) in self.melody_notes

    def is_drum(self, track: int, note: Note) -> bool:
        return note.channel == DRUM_CHANNEL if self.drums is None else (track, note.channel) in self.drums

    def pulse_to_tick(self, pulse: float) -> int:
        """Without swing."""
        return self.origin_tick + round(pulse * self.clip.ticks_per_quarter / PULSES_PER_QUARTER)

    def tick_to_pulse(self, tick: float) -> float:
        return (tick - self.origin_tick) * PULSES_PER_QUARTER / self.clip.ticks_per_quarter
