"""Fine-tune the default model on thirty of Bach's chorales, and on a folder of chord loops, and hear what changes."""

import json
import os
import subprocess
import sys
from collections.abc import Callable
from itertools import permutations
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from music21 import bar, corpus

from segue.model import Model
from segue.music.sheet import Draft, LeadSheet, Span
from segue.music.theory import Key
from tests.support.composing import composed, time_on, transposed, typed
from tests.support.tunes import write_song

SONGS, TAKES = 30, 48
PRODUCERS_CHORDS = ("Fmaj7", "E7", "Dm7", "Bbmaj7", "Em7")  # each loop has Am7, then three of these


def write_chorales(folder: Path) -> None:
    for number, chorale in enumerate(corpus.chorales.Iterator(1, SONGS), 1):
        chorale.remove(list(chorale[bar.Repeat]), recurse=True)  # music21 cannot play some of them out
        chorale.write("midi", folder / f"chorale {number}.mid")


def write_loops(folder: Path) -> None:
    """Four bars each, with no melody, in several keys."""
    for number, chords in enumerate(list(permutations(PRODUCERS_CHORDS, 3))[::2]):
        loop = typed(chords=" ".join(["Am7", *chords]), key="Am")
        write_song(transposed(loop, number % 7), folder / f"loop {number}.mid")


def quarter_notes(takes: list[LeadSheet]) -> float:
    return float(np.mean([start % 12 == 0 and end - start == 12 for take in takes for start, end, _ in take.melody]))


def producers_chords(takes: list[LeadSheet]) -> float:
    own = {span.chord for span in typed(chords=" ".join(["Am7", *PRODUCERS_CHORDS])).chords}
    return float(time_on(takes, own.__contains__))


def new_songs(model: Model, count: int) -> list[LeadSheet]:
    empty = LeadSheet(key=Key(9, "minor")).with_more_bars(8)
    return list(composed(Draft(empty, *[Span(0, empty.end_pulse)] * 2), count, model=model))


def report(name: str, write: Callable[[Path], None], trait: str, measure: Callable[[list[LeadSheet]], float]) -> None:
    with TemporaryDirectory() as scratch:
        folder, output = Path(scratch), Path(scratch) / "mine.pt"
        write(folder)
        start = os.times().children_user
        for command in (["segue_training.cli", folder, "-o", output], ["segue_export.cli", output]):
            subprocess.run([sys.executable, "-m", *command], check=True, stdout=sys.stderr)
        cpu_seconds, metrics = os.times().children_user - start, json.loads(output.with_suffix(".json").read_text())
        before, after = (measure(new_songs(Model(path), TAKES)) for path in (None, output.with_suffix(".onnx")))
    print(f"| {name} | Held-out loss | {metrics['before']['loss']:.3f} | {metrics['test']['loss']:.3f} |")
    print(f"| | {trait}, in {TAKES} new songs | {before:.0%} | {after:.0%} |")
    print(f"| | Training and export, CPU seconds | | {cpu_seconds:.0f} |", flush=True)


def main() -> None:
    print("| Folder | Measure | Before | After |\n|---|---|--:|--:|")
    report(f"{SONGS} chorales", write_chorales, "Quarter notes on the beat", quarter_notes)
    report(f"{SONGS} chord loops", write_loops, "Time on the loops' chords", producers_chords)


if __name__ == "__main__":
    main()
