"""How the lines of a cell combine into one figure. The grid and the estimator must agree on it."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

STATISTICS = ("mean", "median", "sum")
MAX_LAYERS = 4


def run_starts(keys: NDArray[np.intp]) -> NDArray[np.intp]:
    """Where each run of equal keys begins."""
    return np.flatnonzero(np.diff(keys, prepend=-1))


def combine(
    values: NDArray[np.floating[Any]], weights: NDArray[np.floating[Any]], starts: NDArray[np.intp], statistic: str
) -> NDArray[np.float64]:
    """The statistic of each run. A mean or median counts each value by its weight; a median needs rising runs."""
    if statistic == "sum":
        return np.add.reduceat(values, starts)
    # As shares of their run, the weights of a run of small counts are not lost in a sum of large ones.
    shares = weights / np.repeat(np.add.reduceat(weights, starts), np.diff(starts, append=len(values)))
    if statistic == "mean":
        return np.add.reduceat(values * shares, starts)
    reached = np.cumsum(shares)
    halves = np.append(0, reached)[starts] + 0.5
    below = np.searchsorted(reached, halves - 1e-9)
    above = np.searchsorted(reached, halves + 1e-9)
    return np.asarray((values[below] + values[above]) / 2)
