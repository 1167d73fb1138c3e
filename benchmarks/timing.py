"""The one timing loop."""

import subprocess
import time
from collections.abc import Callable, Mapping
from pathlib import Path
from statistics import median


def side_by_side(
    rivals: Mapping[str, Callable[[], object]], rounds: int = 9, clock: Callable[[], float] = time.perf_counter
) -> dict[str, float]:
    """Each one's median milliseconds. They take turns, so that a busy moment costs all alike, after one to warm up."""
    times: dict[str, list[float]] = {name: [] for name in rivals}
    for _ in range(rounds + 1):
        for name, work in rivals.items():
            start = clock()
            work()
            times[name].append(1000 * (clock() - start))
    return {name: median(taken[1:]) for name, taken in times.items()}


def process(*command: str | Path, folder: Path | None = None) -> Callable[[], object]:
    """A whole command, as work to time."""
    return lambda: subprocess.run(command, cwd=folder, check=True, stdout=subprocess.DEVNULL)
