"""How `train-mlm` and `export-onnx` start and fail. This module imports nothing that the train extra brings."""

import argparse
import sys
from collections.abc import Callable
from importlib.util import find_spec
from pathlib import Path

from segue.errors import SegueError

TRAIN_EXTRA = ("torch", "onnx", "matplotlib", "music21", "pooch", "pyreadr")


def check_output(path: Path, suffix: str, *, force: bool) -> None:
    """Fail now, and not after the work."""
    if path.suffix.lower() != suffix or path.is_dir():
        raise SegueError(f"The output must be a {suffix} file, which {path} is not.")
    if not path.parent.is_dir():
        raise SegueError(f"There is no folder {path.parent}.")
    if path.exists() and not force:
        raise SegueError(f"{path} exists. Choose another name with -o, or add --force to overwrite it.")


def run_command(
    parser: argparse.ArgumentParser, run: Callable[[argparse.Namespace], None], argv: list[str] | None, stopped: str
) -> int:
    args = parser.parse_args(argv)
    try:
        if not all(map(find_spec, TRAIN_EXTRA)):
            raise SegueError('This needs the training tools. In Segue\'s folder, run: pip install ".[train]"')
        run(args)
    except SegueError as error:
        print(f"{parser.prog}: {error}", file=sys.stderr)
        return 1
    except (MemoryError, RuntimeError) as error:
        if isinstance(error, RuntimeError) and "memory" not in str(error):  # PyTorch's has no class of its own
            raise
        print(f"{parser.prog}: Out of memory. Use a smaller network, batch_size or window_steps.", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print(stopped, file=sys.stderr)
        return 130
    return 0
