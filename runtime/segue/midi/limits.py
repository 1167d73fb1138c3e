"""How much a file may hold. Each limit is far above any real song."""

from segue.errors import SegueError

LIMITS = {
    "megabytes": 8,
    "tracks": 2_000,
    "notes": 250_000,
    "controller and other events": 500_000,
    "beats": 50_000,
    "hours": 24,
}


def check_limit(name: str, amount: float, unit: str) -> None:
    if amount > LIMITS[unit]:
        raise SegueError(f"{name} has more than {LIMITS[unit]:,} {unit}, the most Segue reads. Export a part of it.")
