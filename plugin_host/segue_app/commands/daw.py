"""`segue daw`: put the plugin and the scripts into the user's DAWs, or take them out."""

import argparse
from pathlib import Path

from segue_app.commands.console import say
from segue_host.bridge import installing


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "action",
        choices=("install", "remove", "answer"),
        help="install or remove the plugin and the scripts, for this user. The scripts themselves run `answer`",
    )
    parser.add_argument("request", nargs="?", type=Path, metavar="REQUEST", help="for `answer`, the script's file")
    parser.set_defaults(refuse=parser.error)


def run(args: argparse.Namespace) -> int:
    if (args.action == "answer") != bool(args.request):
        args.refuse("only `answer` takes a file, and it needs one")
    if args.action == "answer":
        from segue_host.bridge.scripts import answer

        answer(args.request)
    elif args.action == "install":
        for piece in installing.install():
            say(f"{piece.name} is in {piece.place}")
        say(installing.next_step())
    else:
        for line in [f"Removed {piece.place}" for piece in installing.remove()] or ["Nothing was installed."]:
            say(line)
    return 0
