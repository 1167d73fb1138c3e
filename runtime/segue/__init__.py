"""Segue writes what comes next for a MIDI clip. Each name here loads on first use, so importing is instant."""

from importlib import import_module
from typing import Any

__version__ = "0.1.0"

_NAMES = {
    "controls": ["Controls"],
    "errors": ["SegueError"],
    "hearing": ["Hints", "hear"],
    "jobs": ["Take", "continue_song", "harmonize", "new_song", "redo", "write_melody"],
    "midi": ["read_midi", "write_midi"],
    "model": ["Model"],
    "arranging": ["demo_clip", "song_from_sheet"],
    "hearing.charts": ["parse_progression"],
    "music.symbols": ["parse_key"],
    "music.theory": ["Chord", "Key", "Meter"],
}
__all__ = [name for names in _NAMES.values() for name in names]


def __getattr__(name: str) -> Any:
    for module, names in _NAMES.items():
        if name in names:
            return getattr(import_module(f"segue.{module}"), name)
    raise AttributeError(f"module 'segue' has no attribute {name!r}")
