"""What NumPy lacks. Its own `median` and `unique` import masked arrays, which takes longer than hearing a clip."""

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


def best_path(gains: Array, change_costs: Array, distances: Array) -> Array:
    """A column for each row of `gains`, with the greatest sum less the costs of changing column (Viterbi).

    A change into a row costs that row's `change_costs`, times the `distances` between the two columns.
    """
    columns = np.arange(gains.shape[1])
    totals, sources = gains[0], np.zeros(gains.shape, np.min_scalar_type(len(columns)))
    for row in range(1, len(gains)):
        ways = totals - change_costs[row] * distances
        sources[row] = ways.argmax(axis=1)
        totals = ways[columns, sources[row]] + gains[row]
    path = [totals.argmax()]
    for source in sources[:0:-1]:
        path.append(source[path[-1]])
    return np.array(path[::-1])
