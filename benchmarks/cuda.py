"""The batch from which CUDA draws eight bars sooner than the CPU. `segue.model.CUDA_FROM_BATCH` should be that.

python -m benchmarks.cuda
"""

from benchmarks.generation import segue_loop
from benchmarks.timing import side_by_side
from segue.errors import SegueError
from segue.model import CUDA_FROM_BATCH, Model

BATCHES = [2**power for power in range(12)]


def main() -> None:
    try:
        models = Model(device="cpu"), Model(device="cuda")
    except SegueError as error:
        raise SystemExit(error) from error
    print("| Batch | CPU, ms | CUDA, ms |\n|--:|--:|--:|")
    wins_from = None
    for batch in BATCHES:
        cpu, cuda = side_by_side({model.device: segue_loop(model, batch) for model in models}, rounds=5).values()
        wins_from = (wins_from or batch) if cuda < cpu else None
        print(f"| {batch} | {cpu:.1f} | {cuda:.1f} |")
    verdict = f"wins from a batch of {wins_from}" if wins_from else "does not win"
    print(f"\nCUDA {verdict}; `auto` takes it from {CUDA_FROM_BATCH}.")


if __name__ == "__main__":
    main()
