"""Finding the notes in a stretch of a song, at a cost that follows the stretch."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator
from operator import attrgetter, sub
from typing import NamedTuple

from segue.music.clip import Note, Track
from segue.music.song import Song


class Outline(NamedTuple):
    track: Track  # held so that its id is not reused
    longest_ticks: int
    keys: set[tuple[int, int]]  # each pitch played, with its part


def _measure(track: Track) -> Outline:
    lengths = map(sub, map(attrgetter("end_tick"), track.notes), map(attrgetter("start_tick"), track.notes))
    return Outline(track, max(lengths, default=0), set(map(attrgetter("pitch", "part"), track.notes)))


class NoteIndex:
    """Tracks are known by identity: versions of a song share most, and hashing one costs as much as measuring it."""

    def __init__(self) -> None:
        self._outlines: dict[int, Outline] = {}

    def keep_only(self, songs: Iterable[Song]) -> None:
        wanted = {id(track) for song in songs for track in song.clip.tracks}
        self._outlines = {key: outline for key, outline in self._outlines.items() if key in wanted}

    def keys(self, song: Song) -> set[tuple[int, int]]:
        """Each pitch played, with its part."""
        return {key for track in song.clip.tracks for key in self._outline(track).keys}

    def sounding(self, song: Song, start_tick: float, end_tick: float) -> Iterator[Note]:
        """Track by track. A note of no length counts at its start."""
        for track in song.clip.tracks:
            first = bisect_left(track.notes, (start_tick - self._outline(track).longest_ticks,))
            for note in track.notes[first : bisect_left(track.notes, (end_tick,))]:
                if note.end_tick > start_tick or note.start_tick >= start_tick:
                    yield note

    def _outline(self, track: Track) -> Outline:
        if id(track) not in self._outlines:
            self._outlines[id(track)] = _measure(track)
        return self._outlines[id(track)]
