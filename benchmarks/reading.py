"""How fast Segue reads beside mido: python -m benchmarks.reading, with SEGUE_TEST_MIDI set."""

import os
import zipfile
from collections.abc import Iterator
from contextlib import suppress
from io import BytesIO
from pathlib import Path

import mido

from benchmarks.timing import side_by_side
from segue.errors import SegueError
from segue.midi import parse_midi


def files_both_read() -> Iterator[bytes]:
    public = zipfile.ZipFile(Path(os.environ["SEGUE_TEST_MIDI"], "public.zip"))
    for data in map(public.read, public.namelist()):
        with suppress(SegueError, OSError, EOFError, ValueError, mido.KeySignatureError):
            parse_midi(data, "")
            mido.MidiFile(file=BytesIO(data))
            yield data


if __name__ == "__main__":
    files = list(files_both_read())
    readers = {
        "Segue": lambda: [parse_midi(data, "") for data in files],
        "mido": lambda: [mido.MidiFile(file=BytesIO(data)) for data in files],
    }
    ours, theirs = side_by_side(readers, rounds=3).values()
    print(f"{len(files)} files: Segue {ours:,.0f} ms, mido {theirs:,.0f} ms, {theirs / ours:.1f}x as long")
