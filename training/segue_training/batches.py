"""Batches for truncated backpropagation: each row of a batch plays one piece after another."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor

from segue_training.examples import Example


class Batch(NamedTuple):
    tokens: Tensor  # [steps, rows, parts]
    conditioning: Tensor
    scored: Tensor
    first_step: Tensor  # [rows]: how far into its piece each row is; 0 calls for a fresh state


def deal(steps: Sequence[int], rows: int, window_steps: int, rng: Generator) -> list[list[int]]:
    """Share out pieces of these lengths, by index, so that the rows end together."""
    windows = -(-np.array(steps) // window_steps)
    hands: list[list[int]] = [[] for _ in range(rows)]
    loads = np.zeros(rows, int)
    for index in sorted(rng.permutation(len(steps)), key=lambda index: -windows[index]):
        row = loads.argmin()
        hands[row].append(index)
        loads[row] += windows[index]
    return [rng.permutation(np.array(hand, int)).tolist() for hand in hands]


def batch_count(hands: list[list[int]], steps: Sequence[int], window_steps: int) -> int:
    return max(sum(-(-steps[index] // window_steps) for index in hand) for hand in hands)


def batches(
    hands: list[list[int]], count: int, window_steps: int, example: Callable[[int], Example], device: torch.device
) -> Iterator[Batch]:
    """A row that has run out is padded with steps that are not scored."""

    def windows(hand: list[int]) -> Iterator[tuple[int, list[np.ndarray]]]:
        for whole in map(example, hand):
            for start in range(0, len(whole.tokens), window_steps):
                yield start, [array[start : start + window_steps] for array in whole]

    rows, like = [windows(hand) for hand in hands], example(0)
    for _ in range(count):
        arrays = [np.zeros((window_steps, len(rows), array.shape[1]), array.dtype) for array in like]
        first_step = np.zeros(len(rows), np.int64)
        for row, stream in enumerate(rows):
            first_step[row], window = next(stream, (0, []))
            for array, values in zip(arrays, window, strict=False):
                array[: len(values), row] = values
        yield Batch(*(torch.from_numpy(array).to(device) for array in (*arrays, first_step)))
