"""How a musician steers what is written, and how it is played."""

from dataclasses import dataclass
from typing import Literal, get_args

from segue.errors import SegueError

Layer = Literal["melody", "chords", "both"]
Style = Literal["auto", "folk", "pop", "standards"]
Ending = Literal["open", "final", "loop"]
Voicing = Literal["smooth", "block", "pulse", "arpeggio", "waltz"]

CHOICES = {"style": get_args(Style), "ending": get_args(Ending), "voicing": get_args(Voicing)}
RANGES = {
    "temperature": (0.1, 2.0),
    "chord_temperature": (0.1, 2.0),
    "density": (-1.0, 1.0),
    "chord_rate": (-1.0, 1.0),
    "echo": (-1.0, 1.0),
    "lowest_pitch": (0, 127),
    "highest_pitch": (0, 127),
    "candidates": (1, 256),
}


@dataclass(frozen=True, slots=True)
class Controls:
    """The three controls that run from -1 to 1 follow the clip at 0."""

    temperature: float = 1.0  # how adventurous the melody is
    chord_temperature: float = 1.0  # how adventurous the chords are
    density: float = 0.0  # fewer or more melody notes
    chord_rate: float = 0.0  # slower or faster chord changes
    echo: float = 0.0  # further from or closer to what has been heard
    lowest_pitch: int = 0
    highest_pitch: int = 127
    in_key: bool = False  # only the key's own notes and chords
    ending: Ending = "open"  # go on, come to rest, or lead back to the start
    style: Style = "auto"
    candidates: int = 8  # draws per take, of which the best is kept; 1 is plain sampling
    voicing: Voicing = "smooth"
    bass: bool = False  # add a bass line to new chords

    def __post_init__(self) -> None:
        for name, (low, high) in RANGES.items():
            if not low <= getattr(self, name) <= high:
                raise SegueError(f"The {name.replace('_', ' ')} must be between {low:g} and {high:g}.")
        for name, choices in CHOICES.items():
            if getattr(self, name) not in choices:
                raise SegueError(f"The {name} must be one of {', '.join(choices)}.")
        if self.highest_pitch - self.lowest_pitch < 5:
            raise SegueError("The highest pitch must be at least five semitones above the lowest.")
