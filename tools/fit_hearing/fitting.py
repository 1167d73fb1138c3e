"""The PyTorch twin of `segue.hearing.network`, and its training loop."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy, dropout, pad

from segue.arrays import Array
from segue.hearing.network import VERSION, WEIGHTS, Features, network, table

Example = tuple[Features, Array]  # with a target for each row, or one for all: the row to choose
Loss = Callable[[Tensor, Tensor], Tensor]
UNLABELLED = -100


def label_loss(scores: Tensor, targets: Tensor) -> Tensor:
    """Each row has one right answer among all its scores."""
    return cross_entropy(scores.flatten(1), targets, ignore_index=UNLABELLED)


def yes_or_no_loss(scores: Tensor, targets: Tensor) -> Tensor:
    return binary_cross_entropy_with_logits(scores[:, 0], targets.float())


def one_of(features: Features, right: int, rows: int) -> Example:
    """A choice among rows, as one example. Wrong rows are repeated, or the last left out, to make `rows` of them."""
    wrong = np.delete(np.arange(len(next(iter(features.values())))), right)
    order = np.append(right, np.resize(wrong, rows - 1))
    return {name: block.reshape(len(block), -1)[None, order] for name, block in features.items()}, np.array([0])


class Twin(nn.Module):
    def __init__(self, inputs: int, width: int, outputs: int, reaches: Sequence[int] = ()) -> None:
        super().__init__()
        self.first, self.last, self.reaches = nn.Linear(inputs, width), nn.Linear(width, outputs), reaches
        self.context = nn.ModuleList(nn.Linear(3 * width, width) for _ in reaches)

    def forward(self, features: Tensor) -> Tensor:
        hidden = self.first(features).relu()
        for layer, reach in zip(self.context, self.reaches, strict=True):
            padded = pad(hidden, (0, 0) * (hidden.dim() - 1) + (reach, reach))
            hidden = hidden + layer(torch.cat([padded[: -2 * reach], hidden, padded[2 * reach :]], -1)).relu()
        scores: Tensor = self.last(dropout(hidden, 0.1, self.training))
        return scores


def fit(
    name: str,
    examples: Iterable[Example],
    loss: Loss,
    labels: Sequence[str],
    *,
    width: int,
    steps: int,
    batch: int,
    window: int | None = None,
    reaches: Sequence[int] = (),
    decay: float = 0.05,
) -> None:
    """Train on `batch` examples at a time, laid end to end, and save the weights under `name`.

    Long examples are cut into overlapping pieces of `window` rows.
    """
    inputs: list[str] = []
    pieces = []
    for features, targets in examples:
        inputs = list(features)
        pieces += _windows(table(features, inputs).astype(np.float16), targets, window)
    random = np.random.default_rng(0)

    def drawn(count: int) -> tuple[Tensor, Tensor]:
        rows, targets = zip(*(pieces[index] for index in random.integers(len(pieces), size=count)), strict=True)
        return torch.from_numpy(np.concatenate(rows)).float(), torch.from_numpy(np.concatenate(targets))

    sample = drawn(40 * batch)[0].flatten(0, -2)
    mean, spread = sample.mean(0), sample.std(0) + 0.05
    torch.set_num_threads(1)
    torch.manual_seed(0)
    twin = Twin(len(mean), width, len(labels), reaches)
    optimizer = torch.optim.AdamW(twin.parameters(), weight_decay=decay, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, 0.008, total_steps=steps, pct_start=0.1)
    losses = []
    for _ in range(steps):
        rows, targets_drawn = drawn(batch)
        error = loss(twin((rows - mean) / spread), targets_drawn)
        optimizer.zero_grad()
        error.backward()
        nn.utils.clip_grad_norm_(twin.parameters(), 1.0)
        optimizer.step()
        schedule.step()
        losses.append(error.item())
    with torch.no_grad():  # so that the saved network takes its features in their own units
        twin.first.weight /= spread
        twin.first.bias -= twin.first.weight @ mean
    _save(name, twin, inputs, labels)
    print(f"{name}: {len(pieces):,} examples, final loss {np.mean(losses[-100:]):.3f}", flush=True)


def _windows(rows: Array, targets: Array, window: int | None) -> Iterator[tuple[Array, Array]]:
    window = window or 2 * len(targets)
    for start in range(0, max(len(targets) - window // 2, 1), window // 2):
        if targets[start : start + window].max() > UNLABELLED:
            yield rows[start : start + window], targets[start : start + window]


def _save(name: str, twin: Twin, inputs: Sequence[str], labels: Sequence[str]) -> None:
    layers: dict[str, Any] = {"first": twin.first, "last": twin.last}
    layers |= {f"context{index}": layer for index, layer in enumerate(twin.context)}
    record = {key: torch.vstack([layer.weight.T, layer.bias]).detach().half().numpy() for key, layer in layers.items()}
    record |= {"version": np.array(VERSION), "reaches": np.array(twin.reaches, int)}
    record |= {"inputs": np.array(inputs, "S"), "labels": np.array(labels, "S")}
    fields = [(key, array.dtype, array.shape) for key, array in record.items()]
    np.save(WEIGHTS / f"{name}.npy", np.array(tuple(record.values()), fields))
    network.cache_clear()
