"""What a band needs to know to play one bar."""

from typing import NamedTuple

from segue.music.sheet import Bar, ChordSpan
from segue.music.theory import Chord, Key


class Cue(NamedTuple):
    bar: Bar
    chords: tuple[ChordSpan, ...]  # within the bar. Where there is none, only the drums play
    key: Key
    place: int = 0  # bars since the section began
    next_chord: Chord | None = None  # on the next downbeat, if it is known
    energy: int | None = None  # from SPARSE to FULL, or None for the groove at its fullest
    fill: bool = False  # the drums lead into the next bar
    crash: bool = False
    last: bool = False  # the band ends on this bar's last chord
    level: float | None = None  # the mean velocity, or None for the groove's own
    last_chord: Chord | None = None  # just before the bar
    around: tuple[tuple[int, tuple[ChordSpan, ...]], ...] = ()  # the chords so many bars away, from their bar line
    contrast: bool = False  # for a bridge: the drums go into half time, on the ride cymbal

    def chord_at(self, pulse: float) -> Chord | None:
        if pulse >= self.bar.end_pulse:
            return self.next_chord or (self.chords[-1].chord if self.chords else None)
        pulse = max(pulse, self.bar.start_pulse)
        return next((chord for start, end, chord in self.chords if start <= pulse < end), None)
