"""Array types, and summaries that skip NaN and give no warning where a line is all NaN."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Singles = NDArray[np.float32]
Flags = NDArray[np.bool_]
Indices = NDArray[np.intp]

NORMAL_REACH = 1.645  # The standard deviations each way that hold 90% of a normal distribution.
MAD_TO_SD = 1.48  # A normal distribution's standard deviation, over its median absolute deviation.
_POWERS = np.array([10.0**power for power in range(3, -9, -1)])
_FIRST_FEW = 32  # Values enough to rule out most powers of ten at once.


def median(values: Floats) -> float:
    """The median of (n,) values, none of them NaN. It takes a tenth of the time of numpy's on a few hundred."""
    return quantile(values, 0.5)


def quantile(values: Floats, share: float) -> float:
    """As `median`, for any `share` of the values. It is interpolated between the two nearest."""
    place = share * (len(values) - 1)
    above = math.ceil(place)
    split = np.partition(values, above)  # With one pivot, numpy uses vector instructions.
    if above == place:
        return float(split[above])
    return float((above - place) * split[:above].max() + (1 - (above - place)) * split[above])


def nan_median(values: Floats, axis: int = 0) -> Floats:
    """The median of what is not NaN along `axis`; NaN where nothing is."""
    axis %= values.ndim
    ordered = values.transpose(*range(axis), *range(axis + 1, values.ndim), axis).copy()
    ordered.sort()
    length = ordered.shape[-1]
    count = length - np.isnan(ordered).sum(-1)
    starts = np.arange(0, ordered.size, length).reshape(count.shape)
    middle: Floats = (ordered.take(starts + np.maximum(count - 1, 0) // 2) + ordered.take(starts + count // 2)) / 2
    return middle


def nan_mean(values: Floats, axis: int = 0, keepdims: bool = False) -> Floats:
    """The mean of what is not NaN along `axis`; 0 where nothing is."""
    known = ~np.isnan(values)
    total = np.where(known, values, 0).sum(axis, keepdims=keepdims)
    mean: Floats = total / np.maximum(known.sum(axis, keepdims=keepdims), 1)
    return mean


def column_extremes(values: Floats) -> Floats:
    """(2, columns): each column's least and largest value that is not NaN."""
    return np.array([np.fmin.reduce(values), np.fmax.reduce(values)])


def positive_sd(values: Floats, axis: int = 0) -> Floats:
    """The standard deviation along `axis`, which is kept with length 1. It is always safe to divide by.

    A constant line gets its magnitude times the other lines' median coefficient of variation.
    """
    magnitude = nan_mean(np.abs(values), axis, keepdims=True)
    deviations = values - nan_mean(values, axis, keepdims=True)
    sd = np.sqrt(nan_mean(deviations**2, axis, keepdims=True))
    varies = sd > 1e-12 * magnitude
    variation = median(sd[varies] / magnitude[varies]) if varies.any() else 1.0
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
    values = values[usable]
    order = values.argsort()
    below = weights[usable][order].cumsum()
    return float(values[order[(below / below[-1]).searchsorted(0.5)]])


def resolution(values: Floats) -> float:
    """The largest power of ten, up to a thousand, of which every value is a multiple; 0 if there is none in sight."""
    values = values[:1000]
    for power in _POWERS[_are_multiples(values[:_FIRST_FEW], _POWERS[:, None])]:
        if len(values) <= _FIRST_FEW or _are_multiples(values, power):
            return float(power)
    return 0.0


def _are_multiples(values: Floats, step: Floats) -> Flags:
    steps = values / step
    return np.asarray((np.abs(steps - np.rint(steps)) <= 1e-9 * np.abs(steps)).all(-1))


def sum_of_squares(draws: Floats) -> Floats:
    """(n,) from (n, draws)."""
    return np.asarray(np.einsum("ij,ij->i", draws, draws))
