"""Saving a jam, while it goes on and when it ends."""

from datetime import datetime
from pathlib import Path

import platformdirs

from segue.errors import SegueError
from segue.live.capture import Capture
from segue.midi import write_midi

AUTOSAVE_SECONDS = 15


def jams_folder() -> Path:
    folder = platformdirs.user_data_path("segue", appauthor=False) / "jams"
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise SegueError(f"Cannot make the folder {folder}: {error.strerror}.") from error
    return folder


def new_jam_path() -> Path:
    """A free name in Segue's own folder of jams."""
    path = jams_folder() / f"Jam {datetime.now():%Y-%m-%d %H.%M.%S}.mid"
    while path.exists():
        path = path.with_stem(f"{path.stem}+")
    return path


def save(capture: Capture, path: Path) -> Path | None:
    """Where the jam went, or None if no note has been played."""
    if not (clip := capture.clip(path.name)):
        return None
    write_midi(clip, path)
    return path
