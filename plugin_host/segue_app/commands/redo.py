"""`segue redo`."""

import argparse
import re
from typing import TYPE_CHECKING, Any, get_args

from segue.controls import Layer
from segue.errors import SegueError
from segue.music.song import Song
from segue.project.planning import layers
from segue_app.commands import composing, hints

if TYPE_CHECKING:
    from segue.jobs import Take


def _bar_numbers(text: str) -> tuple[int, int]:
    match = re.fullmatch(r"\s*(\d{1,6})\s*(?:(?:[-–—−:]|\.\.|to)\s*(\d{1,6})\s*)?", text)
    if not match or int(match[1]) > int(match[2] or match[1]):
        raise argparse.ArgumentTypeError(f"{text!r} is neither a bar, as in 5, nor a run of bars, as in 5-6")
    return int(match[1]), int(match[2] or match[1])


def add_arguments(parser: argparse.ArgumentParser) -> None:
    composing.add_files(parser, required=True)
    parser.add_argument(
        "--bars", type=_bar_numbers, required=True, metavar="FIRST-LAST", help="counted from 1; a pickup is bar 0"
    )
    parser.add_argument("--part", type=str.lower, choices=get_args(Layer), help="(whichever the clip has)")
    hints.add_hints(parser)
    composing.add_arguments(parser)


def run(args: argparse.Namespace) -> int:
    def job(song: Song, **how: Any) -> list["Take"]:
        from segue.jobs import redo

        (first, last), sheet = args.bars, song.sheet
        numbers = range(not sheet.pickup, len(sheet.bars) + (not sheet.pickup))
        if first not in numbers or last not in numbers:
            missing = last if first in numbers else first
            raise SegueError(f"{song.clip.name} has no bar {missing}. Its bars are {numbers[0]} to {numbers[-1]}.")
        return redo(song, range(numbers.index(first), numbers.index(last) + 1), args.part or layers(song), **how)

    return composing.run(args, composing.files(args), job)
