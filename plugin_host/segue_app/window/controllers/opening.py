"""Files coming in, whether dropped, chosen or named on the command line. Each part of the app says which it opens."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import NamedTuple

from PySide6.QtWidgets import QWidget

from segue.music.clip import CLIP_SUFFIXES


class Opener(NamedTuple):
    open: Callable[[Path, QWidget | None], object]  # given the file, and the widget that it was dropped on
    promise: str = ""  # what letting go will do, shown over the whole window
    hover: Callable[[], object] = lambda: None  # called as such a file is dragged in


class Openers:
    def __init__(self) -> None:
        self._by_suffix: dict[str, Opener] = {}

    def add(self, suffixes: Iterable[str], opener: Opener) -> None:
        self._by_suffix |= dict.fromkeys(suffixes, opener)

    def of(self, path: Path) -> Opener:
        """A file of no known kind is tried as MIDI, but nothing is promised."""
        return self._by_suffix.get(path.suffix.lower()) or Opener(self._by_suffix[CLIP_SUFFIXES[0]].open)

    def open(self, path: Path, under: QWidget | None = None) -> None:
        self.of(path).open(path, under)
