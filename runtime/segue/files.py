"""Writing a file so that it is either whole or untouched."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from segue.errors import SegueError


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a scratch path with `path`'s suffix, which takes its place if the block succeeds."""
    scratch = path.with_name(f".segue-{os.urandom(6).hex()}{path.suffix}")
    try:
        scratch.touch(exist_ok=False)
        try:
            yield scratch
            with scratch.open("rb+") as file:
                os.fsync(file.fileno())
            scratch.replace(path)
        finally:
            scratch.unlink(missing_ok=True)
    except OSError as error:
        raise SegueError(f"Cannot write {path}: {error.strerror or error}.") from error
