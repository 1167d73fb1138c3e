"""`segue arrange`."""

import argparse

from segue_app.commands import composing, hints


def add_arguments(parser: argparse.ArgumentParser) -> None:
    composing.add_files(parser, required=False)
    hints.add_hints(parser)
    composing.add_arguments(parser)


def run(args: argparse.Namespace) -> int:
    from segue.jobs import arrange

    return composing.run(args, composing.files(args), arrange)
