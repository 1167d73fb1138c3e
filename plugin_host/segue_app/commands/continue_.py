"""`segue continue`."""

import argparse
from functools import partial

from segue_app.commands import composing, hints, options


def add_arguments(parser: argparse.ArgumentParser) -> None:
    composing.add_files(parser, required=False)
    options.add_bars(parser, 8)
    hints.add_hints(parser)
    composing.add_arguments(parser)


def run(args: argparse.Namespace) -> int:
    from segue.jobs import continue_song

    return composing.run(args, composing.files(args), partial(continue_song, bars=args.bars))
