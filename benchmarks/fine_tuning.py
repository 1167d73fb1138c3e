"""Fine-tune the default model on thirty of Bach's chorales, a style that it has not seen."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from music21 import bar, corpus

SONGS = 30


def main() -> None:
    with TemporaryDirectory() as scratch:
        folder, output = Path(scratch), Path(scratch) / "chorales.pt"
        for number, chorale in enumerate(corpus.chorales.Iterator(1, SONGS), 1):
            chorale.remove(list(chorale[bar.Repeat]), recurse=True)  # music21 cannot play some of them out
            chorale.write("midi", folder / f"chorale {number}.mid")
        start, cpu_start = time.monotonic(), os.times().children_user
        subprocess.run(
            [sys.executable, "-m", "segue_training.cli", folder, "-o", output], check=True, stdout=sys.stderr
        )
        seconds, cpu_seconds = time.monotonic() - start, os.times().children_user - cpu_start
        report = json.loads(output.with_suffix(".json").read_text())
    before, after = report["before"], report["test"]
    print(f"| Held out from {SONGS} chorales | Before | After | Goal |\n|---|--:|--:|---|")
    print(f"| Loss | {before['loss']:.4f} | {after['loss']:.4f} | lower |")
    print(f"| Sampled accuracy | {before['sampled_accuracy']:.2%} | {after['sampled_accuracy']:.2%} | |")
    print(f"| The whole command | | {seconds:.0f} s ({cpu_seconds:.0f} s of CPU) | a few minutes |")


if __name__ == "__main__":
    main()
