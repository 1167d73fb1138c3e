"""`segue melody`."""

import argparse
import os
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

from segue.errors import SegueError
from segue.hearing.charts import parse_progression
from segue.music.clip import DEFAULT_BPM
from segue.music.sheet import LeadSheet, between
from segue.music.song import Song
from segue.music.theory import Meter
from segue_app.commands import composing, hints, options

if TYPE_CHECKING:
    from segue.jobs import Take


def add_arguments(parser: argparse.ArgumentParser) -> None:
    composing.add_files(parser, required=False)
    parser.add_argument("--chords", help='in place of a file: "C Am F G7", one a bar, or "C Am | F G7" with bar lines')
    options.add_bars(parser, None, "how many to write, going round --chords again (once through)")
    hints.add_hints(parser)
    composing.add_arguments(parser)


def _typed(args: argparse.Namespace) -> Song:
    from segue.arranging import song_from_sheet

    sheet = parse_progression(args.chords, args.meter or Meter())
    if args.bars:
        turn, sheet = sheet, LeadSheet(key=sheet.key).with_more_bars(args.bars, args.meter)
        starts = range(0, sheet.end_pulse, turn.end_pulse)
        chords = (span for start in starts for span in between(turn.chords, 0, sheet.end_pulse - start, move=start))
        sheet = replace(sheet, chords=tuple(chords))
    sheet = replace(sheet, key=args.key or sheet.key)
    return song_from_sheet(sheet, args.tempo or DEFAULT_BPM, options.controls_from(args), "chords", args.swing or 0.5)


def _built_in_chords(args: argparse.Namespace) -> Song:
    from segue.arranging import demo_clip
    from segue.hearing import hear

    clip = demo_clip()
    clip = replace(clip, tracks=clip.tracks[1:])
    return hear(clip, hints.hints_from(args, clip))


def _job(song: Song, **how: Any) -> list["Take"]:
    from segue.jobs import write_melody

    if not song.sheet.chords:
        raise SegueError(
            f"{song.clip.name} has no chords to write over. `segue harmonize` writes some; "
            "if Segue misheard, add --contents chords or --contents bass."
        )
    composing.mention_old_part(song, "melody")
    return write_melody(song, **how)


def run(args: argparse.Namespace) -> int:
    if args.files and args.chords is not None:
        raise SegueError('Give either files or --chords, and put the chords in quotes: --chords "C Am F G7".')
    if args.bars and args.chords is None:
        raise SegueError(
            "--bars goes with --chords. A file's melody is as long as its chords; `segue continue` adds more."
        )
    if len(args.files) > 1 and not any(path.suffix or os.path.lexists(path) for path in args.files):
        raise SegueError(f'Those are not files. For chords, type: --chords "{" ".join(map(str, args.files))}".')
    if args.files:
        return composing.run(args, composing.files(args), _job)
    stem, load = ("demo", _built_in_chords) if args.chords is None else ("melody", _typed)
    return composing.run(args, [composing.Source(stem, partial(load, args))], _job)
