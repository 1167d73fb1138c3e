"""Meters, keys and chords."""

from typing import NamedTuple

PULSES_PER_QUARTER = 12  # the coarsest unit that holds both sixteenths (3) and triplet eighths (4)
MAJOR_SCALE = (0, 2, 4, 5, 7, 9, 11)

# Each chord quality, by the suffix that Segue prints, as semitones above the root.
QUALITIES: dict[str, tuple[int, ...]] = {
    "": (0, 4, 7),
    "m": (0, 3, 7),
    "7": (0, 4, 7, 10),
    "maj7": (0, 4, 7, 11),
    "m7": (0, 3, 7, 10),
    "dim": (0, 3, 6),
    "m7b5": (0, 3, 6, 10),
    "sus2": (0, 2, 7),
    "sus4": (0, 5, 7),
    "aug": (0, 4, 8),
    "dim7": (0, 3, 6, 9),
    "7sus4": (0, 5, 7, 10),
    "6": (0, 4, 7, 9),
    "m6": (0, 3, 7, 9),
}


class Meter(NamedTuple):
    numerator: int = 4
    denominator: int = 4

    def __str__(self) -> str:
        return f"{self.numerator}/{self.denominator}"

    @property
    def compound(self) -> bool:
        """Whether beats are dotted quarters, as in 6/8."""
        return self.denominator == 8 and self.numerator % 3 == 0

    @property
    def bar_pulses(self) -> int:
        """A bar's length, rounded up to whole sixteenths."""
        return -(-16 * self.numerator // self.denominator) * PULSES_PER_QUARTER // 4

    @property
    def beat_pulses(self) -> int:
        """A dotted quarter in compound time, else a quarter. The last beat of a 7/8 bar is cut short."""
        return PULSES_PER_QUARTER * 3 // 2 if self.compound else PULSES_PER_QUARTER


class Key(NamedTuple):
    tonic: int = 0  # pitch class
    minor: bool = False

    @property
    def major_tonic(self) -> int:
        """The tonic of the major key with the same signature."""
        return (self.tonic + 3 * self.minor) % 12

    @property
    def scale(self) -> tuple[int, ...]:
        return tuple((self.major_tonic + degree) % 12 for degree in MAJOR_SCALE)


class Chord(NamedTuple):
    root: int  # pitch class
    quality: str = ""  # a key of QUALITIES
    bass: int | None = None  # the pitch class after the slash, when it is not the root

    @property
    def pitch_classes(self) -> tuple[int, ...]:
        return tuple((self.root + interval) % 12 for interval in QUALITIES[self.quality])

    def transposed(self, semitones: int) -> "Chord":
        bass = None if self.bass is None else (self.bass + semitones) % 12
        return Chord((self.root + semitones) % 12, self.quality, bass)
