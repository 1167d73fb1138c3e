"""The five things that Segue writes. The window, the command line and programs all call these."""

import os
import zlib
from dataclasses import dataclass, replace
from functools import cache
from threading import Event
from typing import TypedDict, Unpack, get_args

import msgspec
import numpy as np

from segue.arranging import perform, song_from_sheet
from segue.composing.composer import compose
from segue.controls import Controls, Layer
from segue.errors import SegueError
from segue.hearing.hints import Hints
from segue.model import Model
from segue.music.sheet import MOST_BARS, Draft, LeadSheet, Span
from segue.music.song import Song
from segue.music.theory import Key, Meter

MOST_DRAWS = 2048  # takes times candidates


@dataclass(frozen=True, slots=True)
class Take:
    song: Song  # the user's music with the new; its clip is ready to write, and it is ready for another job
    draft: Draft
    seed: int  # with the same song and options, gives the same takes again


class Options(TypedDict, total=False):
    """What every job takes by name."""

    controls: Controls
    takes: int  # 1 by default
    seed: int | None
    model: Model | None
    cancel: Event | None  # once it is set, the job raises Cancelled


def continue_song(song: Song, bars: int = 8, **options: Unpack[Options]) -> list[Take]:
    """More melody and chords after the song's end."""
    sheet = song.sheet.with_more_bars(_checked_bars(bars))
    more = Span(song.sheet.end_pulse, sheet.end_pulse)
    return _takes("continue", song, Draft(sheet, more, more), **options)


def harmonize(song: Song, **options: Unpack[Options]) -> list[Take]:
    """Chords for the song's melody. The first take is the likeliest, and the others are alternatives."""
    sheet = song.sheet
    if not sheet.melody:
        raise SegueError(f"{song.clip.name} has no melody to harmonize.")
    bars = sheet.bars[sheet.pickup :] or sheet.bars
    first = next((bar for bar in bars if bar.end_pulse > sheet.melody[0].start_pulse), bars[0])
    draft = Draft(replace(sheet, chords=()), new_chords=Span(first.start_pulse, sheet.end_pulse))
    return _takes("harmonize", song, draft, **options)


def write_melody(song: Song, **options: Unpack[Options]) -> list[Take]:
    """A melody over the song's chords."""
    sheet = song.sheet
    if not sheet.chords:
        raise SegueError(f"{song.clip.name} has no chords to write over.")
    end = next(bar.end_pulse for bar in sheet.bars if bar.end_pulse >= sheet.chords[-1].end_pulse)
    draft = Draft(replace(sheet, melody=()), new_melody=Span(sheet.chords[0].start_pulse, min(end, sheet.end_pulse)))
    return _takes("melody", song, draft, **options)


def redo(song: Song, bars: range, part: Layer = "both", **options: Unpack[Options]) -> list[Take]:
    """Those of `song.sheet.bars` written again, so that they lead into what follows. A note held into them stays."""
    sheet = song.sheet
    if part not in get_args(Layer):
        raise SegueError(f"The part must be melody, chords or both, not {part}.")
    if not (bars.step == 1 and 0 <= bars.start < bars.stop <= len(sheet.bars)):
        raise SegueError(f"The bars to redo must be a run within {song.clip.name}'s {len(sheet.bars)}.")
    start, end = sheet.bars[bars.start].start_pulse, min(sheet.bars[bars.stop - 1].end_pulse, sheet.end_pulse)
    if sheet.pickup and not bars.start:
        start = min((items[0].start_pulse for items in (sheet.melody, sheet.chords) if items), default=start)
    held_until = next((note.end_pulse for note in sheet.melody if note.start_pulse < start < note.end_pulse), start)
    melody = Span(held_until, end) if part != "chords" and held_until < end else None
    chords = Span(start, end) if part != "melody" and start < end else None
    if not (melody or chords):
        raise SegueError(f"No note of {song.clip.name} starts in those bars. Include the bar before them.")
    return _takes("redo", song, Draft(sheet, melody, chords), **options)


def new_song(
    bars: int = 16, key: Key = Key(), meter: Meter = Meter(), tempo_bpm: float = 120.0, **options: Unpack[Options]
) -> list[Take]:
    """Melody and chords from nothing."""
    Hints(meter=meter, tempo_bpm=tempo_bpm)  # checks them
    sheet = LeadSheet(key=key).with_more_bars(_checked_bars(bars), meter)
    whole = Span(0, sheet.end_pulse)
    return _takes(
        "new", song_from_sheet(sheet, tempo_bpm, Controls(), "New song"), Draft(sheet, whole, whole), **options
    )


def _checked_bars(bars: int) -> int:
    if not 1 <= bars <= MOST_BARS:
        raise SegueError(f"The number of bars must be between 1 and {MOST_BARS:,}.")
    return bars


@cache
def default_model() -> Model:
    return Model()


def fresh_seed() -> int:
    """Short enough to type."""
    return int.from_bytes(os.urandom(4)) % 1_000_000


def _takes(
    job: str,
    song: Song,
    draft: Draft,
    controls: Controls = Controls(),
    takes: int = 1,
    seed: int | None = None,
    model: Model | None = None,
    cancel: Event | None = None,
) -> list[Take]:
    model, seed = model or default_model(), fresh_seed() if seed is None else seed
    if job not in model.info.jobs:
        raise SegueError(f"{model.path.name} cannot {job}. It can do: {', '.join(model.info.jobs)}.")
    if not 1 <= takes <= MOST_DRAWS // controls.candidates:
        raise SegueError(f"The takes, times the candidates for each, must be between 1 and {MOST_DRAWS:,}.")
    if seed < 0:
        raise SegueError("The seed cannot be negative.")
    music = zlib.crc32(msgspec.json.encode(draft.sheet))  # or one seed would give every clip much the same rhythm
    rng = np.random.default_rng([seed, music])
    sheets = compose(draft, model, controls, takes, rng, agreed=job == "harmonize", cancel=cancel)
    if job in ("harmonize", "melody"):  # the whole of Segue's earlier part goes, even where the new one rests
        whole = Span(0, draft.sheet.end_pulse)
        draft = Draft(draft.sheet, draft.new_melody and whole, draft.new_chords and whole)
    drafts = (replace(draft, sheet=sheet) for sheet in sheets)
    return [Take(perform(song, draft, controls, replace=job == "redo"), draft, seed) for draft in drafts]
