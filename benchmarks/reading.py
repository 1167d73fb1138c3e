"""How fast Segue reads, and how its costs grow: python -m benchmarks.reading, with SEGUE_TEST_MIDI set."""

import time
import tracemalloc
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from io import BytesIO

import mido

from benchmarks.hearing import print_table
from segue.errors import SegueError
from segue.hearing import hear
from segue.midi import midi_bytes, parse_midi
from segue.music.clip import Clip, Event, Note, Track
from tools.fit_hearing.material import archive


def seconds(work: Callable[[], object]) -> float:
    """Processor time, the best of three."""
    times = []
    for _ in range(3):
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return min(times)


def megabytes(work: Callable[[], object]) -> float:
    tracemalloc.start()
    work()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


def files_both_read() -> Iterator[bytes]:
    public = archive("SEGUE_TEST_MIDI", "public.zip")
    for data in map(public.read, public.namelist()):
        with suppress(SegueError, OSError, EOFError, ValueError, mido.KeySignatureError):
            parse_midi(data, "")
            mido.MidiFile(file=BytesIO(data))
            yield data


def repeated(clip: Clip, times: int) -> Clip:
    moves = range(0, times * clip.end_tick, clip.end_tick)
    tracks = (
        Track(
            track.name,
            tuple(Note(start + move, end + move, *rest) for move in moves for start, end, *rest in track.notes),
            tuple(Event(tick + move, data) for move in moves for tick, data in track.events),
        )
        for track in clip.tracks
    )
    return replace(clip, tracks=tuple(tracks), end_tick=times * clip.end_tick)


def note_count(clip: Clip) -> int:
    return sum(len(track.notes) for track in clip.tracks)


def speed_rows(files: list[bytes]) -> Iterator[tuple[str, ...]]:
    ours = seconds(lambda: [parse_midi(data, "") for data in files])
    theirs = seconds(lambda: [mido.MidiFile(file=BytesIO(data)) for data in files])
    yield (
        f"The {len(files)} public files that mido reads",
        f"{ours:.2f} s",
        f"{theirs:.2f} s",
        f"{theirs / ours:.1f}x",
        "3x",
    )


def growth_rows(song: Clip) -> Iterator[tuple[str, ...]]:
    clips = [repeated(song, times) for times in (1, 10)]
    for title, works in (
        ("Reading", [partial(parse_midi, midi_bytes(clip), "") for clip in clips]),
        ("Hearing", [partial(hear, clip) for clip in clips]),
        ("Writing", [partial(midi_bytes, clip) for clip in clips]),
    ):
        for measure, unit in ((seconds, "s"), (megabytes, "MB")):
            once, tenfold = map(measure, works)
            yield title, f"{once:.3g} {unit}", f"{tenfold:.3g} {unit}", f"{tenfold / once:.1f}x", "about 10x"


if __name__ == "__main__":
    files = list(files_both_read())
    print_table(("Reading", "Segue", "mido", "Faster by", "Goal"), speed_rows(files))
    largest = max((parse_midi(data, "") for data in files), key=note_count)
    print_table(
        ("", f"Largest song, {note_count(largest):,} notes", "Ten of it", "Growth", "Goal"), growth_rows(largest)
    )
