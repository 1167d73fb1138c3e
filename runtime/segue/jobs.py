"""The things that Segue writes. The window, the command line and programs all call these."""

import dataclasses
import os
import zlib
from dataclasses import dataclass
from functools import cache
from itertools import cycle, islice
from threading import Event
from typing import TypedDict, Unpack, get_args

import msgspec
import numpy as np

from segue.arranging import changed_parts, perform, song_from_sheet
from segue.composing.composer import compose
from segue.controls import Controls, Layer
from segue.errors import SegueError
from segue.hearing.hints import Hints
from segue.model import Model
from segue.music.sheet import MOST_BARS, Bar, Draft, LeadSheet, Span, between
from segue.music.song import Song
from segue.music.theory import PULSES_PER_QUARTER, Key, Meter

MOST_DRAWS = 2048  # takes times candidates


@dataclass(frozen=True, slots=True)
class Take:
    song: Song  # the user's music with the new; its clip is ready to write, and it is ready for another job
    draft: Draft
    seed: int  # with the same song and options, gives the same takes again
    base: Song | None = None  # that the draft was played onto, unless it was played live
    replace: bool = False  # whether the user's notes gave way to the draft

    @property
    def changed_parts(self) -> tuple[str, ...]:
        """The names of the parts in which notes of the user's were removed, cut short or refitted."""
        return changed_parts(self.base, self.song) if self.base else ()


class Options(TypedDict, total=False):
    """What every job takes by name."""

    controls: Controls
    takes: int  # 1 by default
    seed: int | None
    model: Model | None
    cancel: Event | None  # once it is set, the job raises Cancelled


def continue_song(
    song: Song, bars: int | None = None, chords: LeadSheet | None = None, **options: Unpack[Options]
) -> list[Take]:
    """More melody and chords after the song's end: eight bars by default, or once through the given `chords`."""
    count = _checked_bars(bars if bars is not None else len(chords.bars) if chords else 8)
    sheet = with_chart(song.sheet, chords, count) if chords else song.sheet.with_more_bars(count)
    more = Span(song.sheet.end_pulse, sheet.end_pulse)
    if chords:
        return write("melody", song, Draft(sheet, more), given_chords=more, **options)
    return write("continue", song, Draft(sheet, more, more), **options)


def harmonize(song: Song, **options: Unpack[Options]) -> list[Take]:
    """Chords for the song's melody. The first take is the likeliest, and the others are alternatives."""
    sheet = song.sheet
    if not sheet.melody:
        raise SegueError(f"{song.clip.name} has no melody to harmonize.")
    bars = sheet.bars[sheet.pickup :] or sheet.bars
    first = next((bar for bar in bars if bar.end_pulse > sheet.melody[0].start_pulse), bars[0])
    draft = Draft(dataclasses.replace(sheet, chords=()), new_chords=Span(first.start_pulse, sheet.end_pulse))
    return _afresh("harmonize", song, draft, **options)


def write_melody(song: Song, **options: Unpack[Options]) -> list[Take]:
    """A melody over the song's chords."""
    sheet = song.sheet
    if not sheet.chords:
        raise SegueError(f"{song.clip.name} has no chords to write over.")
    end = next(bar.end_pulse for bar in sheet.bars if bar.end_pulse >= sheet.chords[-1].end_pulse)
    draft = Draft(
        dataclasses.replace(sheet, melody=()), new_melody=Span(sheet.chords[0].start_pulse, min(end, sheet.end_pulse))
    )
    return _afresh("melody", song, draft, **options)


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
    return write("redo", song, Draft(sheet, melody, chords), replace=True, **options)


def new_song(
    bars: int = 16, key: Key = Key(), meter: Meter = Meter(), tempo_bpm: float = 120.0, **options: Unpack[Options]
) -> list[Take]:
    """Melody and chords from nothing."""
    Hints(meter=meter, tempo_bpm=tempo_bpm)  # checks them
    sheet = LeadSheet(key=key).with_more_bars(_checked_bars(bars), meter)
    whole = Span(0, sheet.end_pulse)
    blank = song_from_sheet(sheet, tempo_bpm, Controls(), "New song")
    return write("new", blank, Draft(sheet, whole, whole), **options)


def arrange(song: Song, **options: Unpack[Options]) -> list[Take]:
    """The band of `controls` for the whole song, in place of any that Segue gave it. A bare melody is harmonized."""
    controls = options.get("controls", Controls())
    if controls.band == controls.voicing == "auto":
        options["controls"] = controls = dataclasses.replace(controls, band=fitting_band(song))
    if not song.sheet.chords:
        return harmonize(song, **options)
    draft = Draft(song.sheet, new_chords=Span(0, song.sheet.end_pulse))
    return [Take(perform(song, draft, controls), draft, options.get("seed") or 0, song)]


def replay(take: Take, controls: Controls) -> Take:
    """The same melody and chords, played by another band or in another voicing. Nothing is drawn."""
    song = perform(take.base or take.song, take.draft, controls, replace=take.replace)
    return dataclasses.replace(take, song=song)


def fitting_band(song: Song) -> str:
    """The built-in band that best suits the song's meter and swing."""
    meter = song.sheet.bars[-1].meter
    swung = song.swing > 0.56
    if meter.compound:
        return "soul"
    if meter.numerator == 3:
        return "jazz-waltz" if swung else "waltz"
    if not swung:
        return "pop"
    return (
        "lofi"
        if song.swung_pulses < PULSES_PER_QUARTER // 2
        else "blues"
        if song.sheet.key.mode == "blues"
        else "swing"
    )


def with_chart(sheet: LeadSheet, chart: LeadSheet, bars: int) -> LeadSheet:
    """That many more bars, going round the chart's bars and chords."""
    new_bars, chords = list(sheet.bars), list(sheet.chords)
    for start, end, meter in islice(cycle(chart.bars), bars):
        move = (new_bars[-1].end_pulse if new_bars else 0) - start
        new_bars.append(Bar(start + move, end + move, meter))
        for span in between(chart.chords, start, end, move=move):
            held = start and len(chords) > len(sheet.chords) and chords[-1][1:] == (span.start_pulse, span.chord)
            chords.append(span._replace(start_pulse=chords.pop().start_pulse) if held else span)
    return dataclasses.replace(sheet, bars=tuple(new_bars), end_pulse=new_bars[-1].end_pulse, chords=tuple(chords))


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


def write(
    job: str,
    song: Song,
    draft: Draft,
    *,
    replace: bool = False,
    given_chords: Span | None = None,
    **options: Unpack[Options],
) -> list[Take]:
    """Any draft, composed and then played onto `song`. The band also plays the stretch of `given_chords`."""
    sheets, seed = draw(job, draft, **options)
    played = Draft(draft.sheet, draft.new_melody, draft.new_chords or given_chords)
    return _takes(song, played, sheets, seed, options.get("controls", Controls()), replace)


def _afresh(job: str, song: Song, draft: Draft, **options: Unpack[Options]) -> list[Take]:
    """The whole of Segue's earlier part goes, even where the new one rests."""
    sheets, seed = draw(job, draft, **options)
    whole = Span(0, draft.sheet.end_pulse)
    played = Draft(draft.sheet, draft.new_melody and whole, draft.new_chords and whole)
    return _takes(song, played, sheets, seed, options.get("controls", Controls()), False)


def _takes(
    song: Song, draft: Draft, sheets: list[LeadSheet], seed: int, controls: Controls, replace: bool
) -> list[Take]:
    drafts = (dataclasses.replace(draft, sheet=sheet) for sheet in sheets)
    return [Take(perform(song, draft, controls, replace=replace), draft, seed, song, replace) for draft in drafts]


def draw(
    job: str,
    draft: Draft,
    controls: Controls = Controls(),
    takes: int = 1,
    seed: int | None = None,
    model: Model | None = None,
    cancel: Event | None = None,
) -> tuple[list[LeadSheet], int]:
    """The draft's sheet with its new stretches composed, once for each take, and the seed. Nothing is played."""
    model, seed = model or default_model(), fresh_seed() if seed is None else seed
    if job not in model.info.jobs:
        raise SegueError(f"{model.path.name} cannot {job}. It can do: {', '.join(model.info.jobs)}.")
    if not 1 <= takes <= MOST_DRAWS // controls.candidates:
        raise SegueError(f"The takes, times the candidates for each, must be between 1 and {MOST_DRAWS:,}.")
    if seed < 0:
        raise SegueError("The seed cannot be negative.")
    music = zlib.crc32(msgspec.json.encode(draft.sheet))  # or one seed would give every clip much the same rhythm
    rng = np.random.default_rng([seed, music])
    return compose(draft, model, controls, takes, rng, agreed=job == "harmonize", cancel=cancel), seed
