"""The desktop app.

The work (`segue.project`) is immutable data in a `Document`, which keeps its history. `controllers` act on it, `menus`
name what they can do, and `write`, `roll`, `rack` and `live` show it. `main_window` makes them all and hands each the
few others that it needs.
"""

import gc
from pathlib import Path


def main(path: Path | None = None) -> int:
    """Open the window, with a MIDI file or a session if one is given, and return when it closes."""
    gc.disable()  # until the first frame: there is nothing to collect yet, and looking takes time
    from segue_app.window.launch import run

    return run(path)
