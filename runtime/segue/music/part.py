"""One instrument in a song."""

from dataclasses import dataclass
from typing import Literal, get_args

Role = Literal["melody", "chords", "bass", "drums", "other", "alone"]  # "alone": neither heard nor continued
ROLES: tuple[Role, ...] = get_args(Role)
BACKING: tuple[Role, ...] = ("chords", "bass", "other")
PITCHED: tuple[Role, ...] = ("melody", *BACKING)


@dataclass(frozen=True, slots=True)
class Part:
    """Its notes lie on one track, and each names it. A track may hold several parts, as a pianist has two hands."""

    name: str
    role: Role
    track: int  # an index into the clip's tracks
    channel: int = 0  # where its new notes go
    port: int = 0
    locked: bool = False  # no job touches it
    by_segue: bool = False  # Segue added it. Any part may hold notes of both authors
    belongs_to: int | None = None  # for keyswitches and overtone ghosts, which are left alone: their instrument's part
    keyswitches: bool = False  # its notes choose how that part's notes are played
