"""NumPy's own `median` and `unique` import its masked arrays, which takes longer than hearing a clip."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Array = NDArray[Any]


def median(values: ArrayLike) -> float:
    ordered = np.sort(values)
    return float(ordered[(len(ordered) - 1) // 2] + ordered[len(ordered) // 2]) / 2


def distinct(values: Array) -> Array:
    """In order."""
    return np.unique(values, return_counts=True)[0]
