"""A musician's own MIDI files, heard as the app hears them."""

import zlib
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from tqdm import tqdm

from segue.errors import SegueError
from segue.hearing import hear
from segue.jobs import harmonize
from segue.midi import read_midi
from segue.music.clip import CLIP_SUFFIXES
from segue_training.corpora.piece import SHORTEST_STRETCH_BARS, Piece, Split, sung_stretches

HELD_OUT_SHARE = 0.12  # of the songs choose the best epoch, and as many again are only scored
FEWEST_SONGS = 2


def midi_files(paths: Iterable[Path]) -> Iterator[Path]:
    for path in paths:
        if path.is_dir():
            found = (file for file in sorted(path.rglob("*")) if file.suffix.lower() in CLIP_SUFFIXES)
            yield from (file for file in found if not file.name.startswith("."))
        elif path.exists():
            yield path
        else:
            raise SegueError(f"There is no file or folder {path}.")


def stretches(path: Path) -> list[Piece]:
    """A melody without chords gets the default model's."""
    song = hear(read_midi(path))
    if not song.sheet.melody:
        raise SegueError(f"{path.name} has no melody.")
    found = list(sung_stretches(Piece(path.name, "train", song.sheet)))
    if not found:
        raise SegueError(f"{path.name} has under {SHORTEST_STRETCH_BARS} bars of melody in a row.")
    if any(piece.sheet.chords for piece in found):
        return found
    return list(sung_stretches(Piece(path.name, "train", harmonize(song, seed=0)[0].draft.sheet)))


def pieces(paths: Iterable[Path], skipped: Callable[[str], None]) -> list[Piece]:
    """Whole songs are held out, and a second copy of a melody is skipped so that it cannot be on both sides."""
    songs: dict[int, list[Piece]] = {}
    for path in tqdm(dict.fromkeys(midi_files(paths)), "Listening", leave=False, disable=None):
        try:
            song = stretches(path)
            melody = [note.pitch for piece in song for note in piece.sheet.melody]
            first = songs.setdefault(zlib.crc32(bytes((pitch - melody[0]) % 256 for pitch in melody)), song)
            if first is not song:
                raise SegueError(f"{path.name} has the same melody as {first[0].name}.")
        except SegueError as error:
            skipped(str(error))
    if len(songs) < FEWEST_SONGS:
        raise SegueError(f"Training needs {FEWEST_SONGS} or more songs with a melody, and found {len(songs)}.")
    share = round(HELD_OUT_SHARE * len(songs))
    counts: dict[Split, int] = {"valid": max(share, 1), "test": share, "train": len(songs) - max(2 * share, 1)}
    splits = [split for split, count in counts.items() for _ in range(count)]
    return [
        replace(piece, split=split) for key, split in zip(sorted(songs), splits, strict=True) for piece in songs[key]
    ]
