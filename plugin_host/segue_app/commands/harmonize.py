"""`segue harmonize`."""

import argparse
from typing import TYPE_CHECKING, Any

from segue.errors import SegueError
from segue.music.song import Song
from segue_app.commands import composing, hints

if TYPE_CHECKING:
    from segue.jobs import Take


def add_arguments(parser: argparse.ArgumentParser) -> None:
    composing.add_files(parser, required=True)
    parser.add_argument("--live", action="store_true", help="as `segue live` would, without seeing the melody ahead")
    hints.add_hints(parser)
    composing.add_arguments(parser)


def run(args: argparse.Namespace) -> int:
    def job(song: Song, **how: Any) -> list["Take"]:
        from segue.project.parts import to_harmonize

        song = song if args.contents or args.role else to_harmonize(song)
        if not song.sheet.melody:
            raise SegueError(
                f"{song.clip.name} has no melody to harmonize. `segue melody` writes one; "
                "if Segue misheard, add --contents melody."
            )
        if args.live:
            from segue.live import harmonize_live

            return harmonize_live(song, **how)
        from segue.jobs import harmonize

        return harmonize(song, **how)

    return composing.run(args, composing.files(args), job)
