"""Array types, and summaries of the known cells that stay quiet where there are none."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Singles = NDArray[np.float32]
Flags = NDArray[np.bool_]
Indices = NDArray[np.intp]
Tick = Callable[[float], None]


def median(values: Floats, axis: int = 0) -> Floats:
    """The median of what is not NaN along `axis`; NaN where nothing is."""
    ordered = np.sort(values, axis)
    count = (~np.isnan(values)).sum(axis, keepdims=True)
    below, above = (np.take_along_axis(ordered, k, axis) for k in (np.maximum(count - 1, 0) // 2, count // 2))
    middle: Floats = (below + above).squeeze(axis) / 2
    return middle


def mean(values: Floats, axis: int = 0, keep: bool = False) -> Floats:
    """The mean of what is not NaN along `axis`; 0 where nothing is."""
    known = ~np.isnan(values)
    average: Floats = np.where(known, values, 0).sum(axis, keepdims=keep) / np.maximum(
        known.sum(axis, keepdims=keep), 1
    )
    return average


def others_mean(values: Floats, weights: Floats, axis: int, shrink: float) -> Floats:
    """For each cell, the weighted mean of the others along `axis`, with a weight of `shrink` on 0."""
    weighted = values * weights
    others = np.maximum(weights.sum(axis, keepdims=True) - weights, 0)
    average: Floats = (weighted.sum(axis, keepdims=True) - weighted) / (others + shrink)
    return average


def part(tick: Tick, start: float, end: float) -> Tick:
    """Report a step's progress as the stretch from `start` to `end` of the whole."""
    return lambda fraction: tick(start + (end - start) * fraction)
