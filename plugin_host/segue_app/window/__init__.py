"""The desktop app.

The work (`work`) is immutable data in a `document`, which keeps its history. `composer`, `sound`, `autosave` and
`exporting` act on it with `workers`. The other modules are widgets, which `main_window` joins to the `shell`.
"""

import gc
from pathlib import Path


def main(path: Path | None = None) -> int:
    """Open the window, with a MIDI file or a session if one is given, and return when it closes."""
    gc.disable()  # until the first frame: there is nothing to collect yet, and looking takes time
    from segue_app.window.launch import run

    return run(path)
