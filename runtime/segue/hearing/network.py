"""The small networks that hearing rests on. `tools/fit_hearing` fits their weights."""

from functools import cache
from pathlib import Path

import numpy as np

from segue.arrays import Array
from segue.errors import SegueError

WEIGHTS = Path(__file__).parent / "data"
VERSION = 1


@cache
def _weights(name: str) -> dict[str, Array]:
    """One record with a field for each array. An .npz would cost the import of zipfile."""
    record = np.load(WEIGHTS / f"{name}.npy")
    if record["version"] != VERSION:
        raise SegueError(f"{name}.npy belongs to another version of Segue. Install Segue again.")
    return {field: record[field].astype(np.float32) for field in record.dtype.names}


def run_network(name: str, features: Array) -> Array:
    """Scores for each row of features, which lie on the last axis.

    After the first layer, each one also sees the rows a fixed reach before and after, along the first axis.
    """
    weights = _weights(name)
    hidden = np.maximum(_layer(features.astype(np.float32), weights["first"]), 0)
    for index, reach in enumerate(weights["reaches"].astype(int)):
        before, after = np.zeros_like(hidden), np.zeros_like(hidden)
        before[reach:], after[:-reach] = hidden[:-reach], hidden[reach:]
        hidden += np.maximum(_layer(np.concatenate([before, hidden, after], axis=-1), weights[f"context{index}"]), 0)
    return _layer(hidden, weights["last"])


def _layer(rows: Array, weights: Array) -> Array:
    """The last row of the weights is the bias."""
    flat: Array = rows.reshape(-1, rows.shape[-1]) @ weights[:-1] + weights[-1]
    return flat.reshape(*rows.shape[:-1], weights.shape[1])


def from_each_root(profiles: Array) -> Array:
    """Profiles of shape (..., kinds, 12 pitch classes) as seen from each root: (..., 12 roots, kinds * 12)."""
    turned = profiles[..., (np.arange(12)[:, None] + np.arange(12)) % 12].swapaxes(-3, -2)
    return turned.reshape(*profiles.shape[:-2], 12, profiles.shape[-2] * 12)
