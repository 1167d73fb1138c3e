"""A lead sheet with its place in a corpus."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from segue.hearing.key import find_key
from segue.music.sheet import LeadSheet

Split = Literal["train", "valid", "test"]

LONGEST_REST_BARS = 1
SHORTEST_STRETCH_BARS = 4


@dataclass(frozen=True, slots=True)
class Piece:
    name: str
    split: Split
    sheet: LeadSheet
    style: str | None = None
    ends: bool = True  # whether its last bar closes the music


def with_key(sheet: LeadSheet) -> LeadSheet:
    return replace(sheet, key=find_key(sheet.melody, sheet.chords))


def sung_stretches(piece: Piece) -> Iterator[Piece]:
    """The piece less its instrumental breaks, which would teach a model to fall silent."""
    sheet = piece.sheet
    bar_starts = [bar.start_pulse for bar in sheet.bars]
    sung = np.unique(np.searchsorted(bar_starts, [note.start_pulse for note in sheet.melody], side="right") - 1)
    for run in np.split(sung, np.flatnonzero(np.diff(sung) > LONGEST_REST_BARS + 1) + 1):
        if len(run) >= SHORTEST_STRETCH_BARS:
            stretch = sheet.excerpt(int(run[0]), int(run[-1]) + 1)
            late = 2 * stretch.melody[0].start_pulse >= stretch.bars[0].end_pulse
            stretch = with_key(replace(stretch, pickup=stretch.pickup or late))
            yield replace(piece, sheet=stretch, ends=piece.ends and bool(run[-1] == sung[-1]))
