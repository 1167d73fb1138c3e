"""What kind of jam it is."""

from dataclasses import dataclass, field
from typing import Literal, get_args

from segue.controls import Controls
from segue.errors import SegueError
from segue.music.song import Song
from segue.music.theory import Key, Meter

Mode = Literal["accompany", "solo", "trade"]
MODES: tuple[Mode, ...] = get_args(Mode)
MOST_TRADE_BARS = 16


@dataclass(frozen=True, slots=True)
class Settings:
    mode: Mode = "accompany"
    meter: Meter | None = None  # by default the song's, else the band's, else 4/4
    key: Key | None = None  # when not given, it starts as the song's and is then found by ear
    trade_bars: int = 4
    controls: Controls = field(default_factory=lambda: Controls(bass=True))
    song: Song | None = None  # whose band is the "own" one
    over_song: bool = False  # go round and round its bars and chords, in place of following the player's
    swing: float | None = None  # as in Song; by default the band's

    def __post_init__(self) -> None:
        if self.mode not in MODES:
            raise SegueError(f"The mode must be one of {', '.join(MODES)}.")
        if not 1 <= self.trade_bars <= MOST_TRADE_BARS:
            raise SegueError(f"A turn must last between 1 and {MOST_TRADE_BARS} bars.")
        if self.swing is not None and not 0.5 <= self.swing <= 0.75:
            raise SegueError("The swing must be between 0.5 and 0.75.")
        if not self.song and (self.over_song or self.controls.band == "own"):
            raise SegueError("There is no song to take the band or the chords from.")
        if self.song and self.over_song and not self.song.sheet.chords:
            raise SegueError(f"{self.song.clip.name} has no chords to play over. Harmonize it first.")
