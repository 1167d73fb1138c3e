"""Where the General MIDI set that `auto` plays is installed."""

import os
from pathlib import Path, PureWindowsPath

import platformdirs

NAME = "FluidR3Mono_GM.sf3"
BUNDLED = Path(__file__).parent / "data" / NAME


def general_midi_path() -> Path | None:
    """SEGUE_SOUNDFONT names another set or, if it is empty, none."""
    if (named := os.environ.get("SEGUE_SOUNDFONT")) is not None:
        return Path(named) if named else None
    own = platformdirs.user_data_path("segue", appauthor=False) / NAME
    return next((path for path in (BUNDLED, own, Path("/usr/share/sounds/sf3", NAME)) if path.is_file()), None)


def located(path: str) -> Path:
    """A rack from another machine, or from before Segue was moved, names the General MIDI set where it then was."""
    is_moved = PureWindowsPath(path).name == NAME and not Path(path).exists()
    return (is_moved and general_midi_path()) or Path(path)
