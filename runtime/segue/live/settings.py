"""What kind of jam it is."""

from dataclasses import dataclass, field
from typing import Literal, get_args

from segue.controls import Controls
from segue.errors import SegueError
from segue.music.theory import Key, Meter

Mode = Literal["accompany", "solo", "trade"]
MODES: tuple[Mode, ...] = get_args(Mode)
MOST_TRADE_BARS = 16


@dataclass(frozen=True, slots=True)
class Settings:
    mode: Mode = "accompany"
    meter: Meter = field(default_factory=Meter)
    key: Key | None = None  # found by ear when not given
    trade_bars: int = 4
    controls: Controls = field(default_factory=lambda: Controls(bass=True))

    def __post_init__(self) -> None:
        if self.mode not in MODES:
            raise SegueError(f"The mode must be one of {', '.join(MODES)}.")
        if not 1 <= self.trade_bars <= MOST_TRADE_BARS:
            raise SegueError(f"A turn must last between 1 and {MOST_TRADE_BARS} bars.")
