"""`segue new`."""

import argparse
from typing import TYPE_CHECKING, Any

from segue.music.clip import DEFAULT_BPM
from segue.music.theory import Key, Meter
from segue_app.commands import composing, hints, options

if TYPE_CHECKING:
    from segue.jobs import Take


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_bars(parser, 16)
    hints.add_setting(parser)
    composing.add_arguments(parser)


def run(args: argparse.Namespace) -> int:
    def job(_: None, **how: Any) -> list["Take"]:
        from segue.jobs import new_song

        return new_song(args.bars, args.key or Key(), args.meter or Meter(), args.tempo or DEFAULT_BPM, **how)

    return composing.run(args, [composing.Input("new", lambda: None)], job)
