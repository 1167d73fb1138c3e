"""The PyTorch twin of `segue.hearing.network`, and its training loop."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import dropout, pad

from segue.arrays import Array
from segue.hearing.network import VERSION, WEIGHTS

Example = tuple[Array, Array]  # features and targets, with the same number of rows


class Network(nn.Module):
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
    examples: Sequence[Example],
    loss: Callable[[Tensor, Tensor], Tensor],
    *,
    width: int,
    outputs: int,
    steps: int,
    batch: int,
    reaches: Sequence[int] = (),
    decay: float = 0.05,
) -> None:
    """Train on `batch` examples at a time, laid end to end, and save the weights under `name`."""
    torch.set_num_threads(1)
    torch.manual_seed(0)
    random = np.random.default_rng(0)
    network = Network(examples[0][0].shape[-1], width, outputs, reaches)
    optimizer = torch.optim.AdamW(network.parameters(), weight_decay=decay, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, 0.01, total_steps=steps, pct_start=0.1)
    losses = []
    for _ in range(steps):
        chosen = [examples[index] for index in random.integers(len(examples), size=batch)]
        features, targets = (torch.from_numpy(np.concatenate(column)) for column in zip(*chosen, strict=True))
        with torch.autocast("cpu"):
            scores = network(features.float())
        error = loss(scores.float(), targets)
        optimizer.zero_grad()
        error.backward()
        nn.utils.clip_grad_norm_(network.parameters(), 1.0)
        optimizer.step()
        schedule.step()
        losses.append(error.item())
    layers: dict[str, Any] = {"first": network.first, "last": network.last}
    layers |= {f"context{index}": layer for index, layer in enumerate(network.context)}
    weights = {key: torch.vstack([x.weight.T, x.bias]).detach().half().numpy() for key, x in layers.items()}
    weights |= {"version": np.array(VERSION), "reaches": np.array(reaches, int)}
    fields = [(key, array.dtype, array.shape) for key, array in weights.items()]
    np.save(WEIGHTS / f"{name}.npy", np.array(tuple(weights.values()), fields))
    print(f"{name}: {len(examples):,} examples, final loss {np.mean(losses[-100:]):.3f}")
