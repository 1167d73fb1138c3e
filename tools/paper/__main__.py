"""python -m tools.paper: train whatever is missing, then rewrite the page's tables and figures."""

import argparse
import re
from pathlib import Path

from segue.errors import SegueError
from segue.files import replacing
from segue_training.command import run_command
from segue_training.machine import open_machine
from tools.paper.figures import FIGURES
from tools.paper.runs import Runs
from tools.paper.tables import TABLES

ROOT = Path(__file__).parents[2]


def parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="python -m tools.paper", description="Reproduce docs/paper.md.")
    parser.add_argument("--runs", type=Path, default=ROOT / "runs" / "paper", help="where the models are kept")
    parser.add_argument("--page", type=Path, default=ROOT / "docs" / "paper.md", help="its figures go beside it")
    parser.add_argument("--epochs", type=int, help="in place of each recipe's, for a quick trial")
    parser.add_argument("--device", choices=["auto", "cpu", "cuda"], default="auto")
    return parser


def with_table(page: str, name: str, table: str) -> str:
    page, found = re.subn(rf"(<!-- {name} -->\n).*?(<!-- end -->)", rf"\1\n{table}\n\n\2", page, flags=re.DOTALL)
    if not found:
        raise SegueError(f"The page has no place marked <!-- {name} -->.")
    return page


def run(args: argparse.Namespace) -> None:
    if not args.page.is_file():
        raise SegueError(f"There is no page {args.page}.")
    pictures = args.page.with_suffix("")
    for folder in (args.runs, pictures):
        folder.mkdir(parents=True, exist_ok=True)
    with open_machine(args.device) as machine:
        runs = Runs(args.runs, machine, args.epochs)
        tables = {make.__name__: make(runs) for make in TABLES}
        for draw in FIGURES:
            with replacing(pictures / f"{draw.__name__}.png") as scratch:
                draw(runs).savefig(scratch, dpi=100)
    page = args.page.read_text("utf-8")
    for name, table in tables.items():
        page = with_table(page, name, table)
    with replacing(args.page) as scratch:
        scratch.write_text(page, "utf-8")
    print(f"Wrote {args.page}.")


if __name__ == "__main__":
    raise SystemExit(run_command(parser(), run, None, "Paused. Give the same command to resume."))
