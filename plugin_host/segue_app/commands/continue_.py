"""`segue continue`."""

import argparse
from typing import TYPE_CHECKING, Any

from segue.music.song import Song
from segue_app.commands import charts, composing, hints, options

if TYPE_CHECKING:
    from segue.jobs import Take


def add_arguments(parser: argparse.ArgumentParser) -> None:
    composing.add_files(parser, required=False)
    charts.add_chords(parser, "the chords of the new bars")
    options.add_bars(parser, None, "how many to write (8, or once through --chords)")
    hints.add_hints(parser)
    composing.add_arguments(parser)


def run(args: argparse.Namespace) -> int:
    def job(song: Song, **how: Any) -> list["Take"]:
        from segue.jobs import continue_song

        return continue_song(song, args.bars, charts.chart_for(args, song), **how)

    charts.refuse_unquoted(args)
    return composing.run(args, composing.files(args), job)
