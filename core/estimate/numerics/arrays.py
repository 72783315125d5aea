"""Array types, and summaries that skip NaN and give no warning where a line is all NaN."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Singles = NDArray[np.float32]
Flags = NDArray[np.bool_]
Indices = NDArray[np.intp]

MAD_TO_SD = 1.48  # A normal distribution's standard deviation, over its median absolute deviation.


def nan_median(values: Floats, axis: int = 0) -> Floats:
    """The median of what is not NaN along `axis`; NaN where nothing is."""
    ordered = np.sort(values, axis)
    count = (~np.isnan(values)).sum(axis, keepdims=True)
    below = np.take_along_axis(ordered, np.maximum(count - 1, 0) // 2, axis)
    above = np.take_along_axis(ordered, count // 2, axis)
    middle: Floats = (below + above).squeeze(axis) / 2
    return middle


def nan_mean(values: Floats, axis: int = 0, keepdims: bool = False) -> Floats:
    """The mean of what is not NaN along `axis`; 0 where nothing is."""
    known = ~np.isnan(values)
    total = np.where(known, values, 0).sum(axis, keepdims=keepdims)
    mean: Floats = total / np.maximum(known.sum(axis, keepdims=keepdims), 1)
    return mean


def positive_sd(values: Floats, axis: int = 0) -> Floats:
    """The standard deviation along `axis`, which is kept with length 1. It is always safe to divide by.

    A constant line gets its magnitude times the other lines' median coefficient of variation.
    """
    magnitude = nan_mean(np.abs(values), axis, keepdims=True)
    deviations = values - nan_mean(values, axis, keepdims=True)
    sd = np.sqrt(nan_mean(deviations**2, axis, keepdims=True))
    varies = sd > 1e-12 * magnitude
    variation = np.median(sd[varies] / magnitude[varies]) if varies.any() else 1.0
    borrowed = variation * np.where(magnitude > 0, magnitude, 1e-12)
    return np.maximum(np.where(varies, sd, borrowed), 1e-100)


def leave_one_out_mean(values: Floats, weights: Floats, axis: int, shrinkage: float) -> Floats:
    """For each cell, the weighted mean of the others along `axis`, with a weight of `shrinkage` on 0."""
    weighted = values * weights
    other_weights = np.maximum(weights.sum(axis, keepdims=True) - weights, 0)
    mean: Floats = (weighted.sum(axis, keepdims=True) - weighted) / (other_weights + shrinkage)
    return mean


def weighted_median(values: Floats, weights: Floats) -> float:
    """The weighted median of what is not NaN; NaN if nothing has weight."""
    usable = ~np.isnan(values) & (weights > 0)
    if not usable.any():
        return np.nan
    return float(np.quantile(values[usable], 0.5, weights=weights[usable], method="inverted_cdf"))


def resolution(values: Floats) -> float:
    """The largest power of ten, up to a thousand, of which every value is a multiple; 0 if there is none in sight."""
    values = values[:1000]
    for power in range(3, -9, -1):
        steps = values / 10.0**power
        if (np.abs(steps - np.round(steps)) <= 1e-9 * np.abs(steps)).all():
            return float(10.0**power)
    return 0.0


def sum_of_squares(draws: Floats) -> Floats:
    """(n,) from (n, draws)."""
    return np.asarray(np.einsum("ij,ij->i", draws, draws))
