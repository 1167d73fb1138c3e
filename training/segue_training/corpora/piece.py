"""A lead sheet with its place in a corpus."""

import zlib
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from segue.music.sheet import LeadSheet
from segue_training.corpora.labelling import label_key

Split = Literal["train", "valid", "test"]

# What a set of notes may be called, the likelier first. It is fixed, so that a new quality changes no corpus.
NAMED_QUALITIES = ("", "m", "7", "maj7", "m7", "dim", "m7b5", "sus2", "sus4", "aug", "dim7", "7sus4", "6", "m6")
SPLITS_BY_DIGIT: dict[int, Split] = {0: "test", 5: "valid"}
LONGEST_REST_BARS = 2
SHORTEST_STRETCH_BARS = 4


@dataclass(frozen=True, slots=True)
class Piece:
    """Its sheet may lack a melody or chords. Then only the other part learns from it."""

    name: str
    split: Split
    sheet: LeadSheet
    style: str | None = None
    ends: bool = True  # whether its last bar closes the music
    source: str = ""  # the name of its corpus


def split_by_number(number: int) -> Split:
    return SPLITS_BY_DIGIT.get(number % 10, "train")


def split_by_title(title: str) -> Split:
    return split_by_number(zlib.crc32(title.lower().encode()))


def with_key(sheet: LeadSheet) -> LeadSheet:
    return replace(sheet, key=label_key(sheet))


def sung_stretches(piece: Piece) -> Iterator[Piece]:
    """The piece less its instrumental breaks, which would teach a model to fall silent. Chords alone stay whole."""
    sheet = piece.sheet
    if not sheet.melody:
        yield piece
        return
    bar_starts = [bar.start_pulse for bar in sheet.bars]
    sung = np.unique(np.searchsorted(bar_starts, [note.start_pulse for note in sheet.melody], side="right") - 1)
    for run in np.split(sung, np.flatnonzero(np.diff(sung) > LONGEST_REST_BARS + 1) + 1):
        if len(run) >= SHORTEST_STRETCH_BARS:
            stretch = sheet.excerpt(int(run[0]), int(run[-1]) + 1)
            late = 2 * stretch.melody[0].start_pulse >= stretch.bars[0].end_pulse
            stretch = replace(stretch, pickup=stretch.pickup or late)
            yield replace(piece, sheet=stretch, ends=piece.ends and bool(run[-1] == sung[-1]))
