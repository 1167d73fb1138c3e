"""`segue continue` as a whole process, beside importing ONNX Runtime and beside the paper's sampler in PyTorch.

python -m benchmarks.command_line [CLIP]
"""

import compileall
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import torch

import segue
import segue_app
from segue.midi import read_midi

ROUNDS = 11
FEW_BARS, MANY_BARS = 8, 408
STEPS_PER_BAR = 16
PAPER_CLASSES, PAPER_UNITS, PAPER_BARS = (34, 32), 200, 32


@torch.inference_mode()
def sample_as_the_paper_does(lstm: torch.nn.LSTM, output: torch.nn.Linear) -> None:
    """The tokens alone, with no MIDI written. The time does not depend on the weights."""
    step, state = torch.zeros(1, 1, sum(PAPER_CLASSES)), None
    for _ in range(PAPER_BARS * STEPS_PER_BAR):
        hidden, state = lstm(step, state)
        melody, chord = (torch.multinomial(part.softmax(0), 1) for part in output(hidden[0, 0]).split(PAPER_CLASSES))
        step = torch.zeros_like(step)
        step[0, 0, melody] = step[0, 0, PAPER_CLASSES[0] + chord] = 1


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def main() -> None:
    clip = Path(sys.argv[1]).resolve() if sys.argv[1:] else Path(segue.__path__[0], "data", "demo.mid")
    for package in segue, segue_app:
        compileall.compile_dir(package.__path__[0], quiet=1)  # as pip does for ONNX Runtime, and for a plain install
    torch.set_num_threads(1)  # its fastest for one take
    paper = torch.nn.LSTM(sum(PAPER_CLASSES), PAPER_UNITS, 2), torch.nn.Linear(PAPER_UNITS, sum(PAPER_CLASSES))

    with tempfile.TemporaryDirectory() as scratch:
        run = partial(subprocess.run, cwd=scratch, stdout=subprocess.DEVNULL, check=True)
        command = [Path(sys.executable).with_name("segue"), "continue", clip, "-o", "out.mid", "--force", "--bars"]
        # Set by Segue too. It keeps ONNX Runtime off the network, and costs the import nothing.
        plain = "import os; os.environ['ORT_DISABLE_TELEMETRY'] = '1'; import onnxruntime"
        works = [
            partial(run, [sys.executable, "-c", plain]),
            partial(run, [*command, str(FEW_BARS)]),
            partial(run, [*command, str(FEW_BARS), "--candidates", "1"]),
            partial(run, [*command, str(MANY_BARS), "--candidates", "1"]),
            partial(sample_as_the_paper_does, *paper),
        ]
        rounds = [[seconds(work) for work in works] for _ in range(ROUNDS)]
        meter = read_midi(Path(scratch, "out.mid")).meters[-1].meter
    importing, whole, few, many, sampler = (1000 * min(times) for times in zip(*rounds, strict=True))
    bar = (many - few) / (MANY_BARS - FEW_BARS)
    paper_bar = sampler / PAPER_BARS * meter.numerator / meter.denominator

    print(f"| Best of {ROUNDS} | Segue | Beside | Result | Goal |\n|---|---|---|---|---|")
    print(
        f"| `segue continue --bars {FEW_BARS}`, the whole process | {whole:.0f} ms "
        f"| importing ONNX Runtime, {importing:.0f} ms | {whole / importing:.2f}x as long | ≤ 2.5x |"
    )
    print(
        f"| Each further bar with `--candidates 1`, MIDI written | {bar:.2f} ms "
        f"| the paper's 2 x 200 sampler in PyTorch, {paper_bar:.2f} ms | {paper_bar / bar:.1f}x as fast | ≥ 4x |"
    )


if __name__ == "__main__":
    main()
