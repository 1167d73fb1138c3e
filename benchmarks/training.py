"""How long `paper` and `recall` each take to get their validation loss under the paper's published loss.

Each is the start of its recipe's own run. The clock is the CPU's and stops for validation, which `recall` undergoes
ten times an epoch and `paper` twice.
"""

import time

import torch

from segue_training.corpora.corpus import Corpus, public_corpus
from segue_training.fitting import make_optimizers, marks, teach
from segue_training.machine import Machine, open_machine
from segue_training.recipe import load_recipe
from segue_training.sequence import SequenceCourse
from segue_training.train import first_weights

PAPER_LOSS = 0.5363


def time_to_pass(name: str, checks_an_epoch: int, corpus: Corpus, machine: Machine) -> tuple[float, float]:
    """In epochs and in seconds."""
    recipe = load_recipe(name)
    network = first_weights(recipe, corpus, None).network
    course = SequenceCourse(network, recipe, corpus, machine)
    optimizers, seconds = make_optimizers(network, recipe.training, machine), 0.0
    for epoch in range(1, recipe.training.epochs + 1):
        torch.manual_seed(hash((recipe.seed, epoch, machine.rank)))
        start, checks = time.process_time(), 0
        for done, _ in teach(course, network, optimizers, machine, epoch):
            if done * checks_an_epoch >= checks + 1:
                seconds, checks = seconds + time.process_time() - start, checks + 1
                if marks(course, "valid")["loss"] < PAPER_LOSS:
                    return epoch - 1 + done, seconds
                network.train()
                start = time.process_time()
    raise SystemExit(f"{name} never got under {PAPER_LOSS}.")


def main() -> None:
    corpus = public_corpus(load_recipe("paper").data)
    with open_machine("cpu") as machine:
        recall, paper = time_to_pass("recall", 10, corpus, machine), time_to_pass("paper", 2, corpus, machine)
    print(f"| To a validation loss of {PAPER_LOSS} | Epochs | CPU seconds |\n|---|--:|--:|")
    print(f"| `paper` | {paper[0]:.1f} | {paper[1]:.1f} |")
    print(f"| `recall` | {recall[0]:.1f} | {recall[1]:.1f} |")
    print(f"| `recall` is sooner by | | {paper[1] / recall[1]:.0f}x |")


if __name__ == "__main__":
    main()
