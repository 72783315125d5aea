"""Tell whether each column has a unit of its own, and put such columns on one scale."""

import numpy as np

from .arrays import Floats, mean, median


def units_differ(values: Floats) -> bool:
    """Whether the columns of `values` (rows, columns) differ in magnitude far more than their cells do."""
    size = np.log(np.abs(np.where(values == 0, np.nan, values)))
    usual = median(size)
    if (~np.isnan(usual)).sum() < 2:
        return False
    within = 1.48 * median(np.abs(size - usual).ravel())
    return bool(np.nanstd(usual) > max(1.0, 1.3 * float(within)))


def column_units(values: Floats, axis: int = 0) -> Floats:
    """The standard deviation along `axis`, which is kept. A line with none gets the others' share of its magnitude."""
    size = mean(np.abs(values), axis, keep=True)
    spread = np.sqrt(mean((values - mean(values, axis, keep=True)) ** 2, axis, keep=True))
    varies = spread > 1e-12 * size
    share = np.median(spread[varies] / size[varies]) if varies.any() else 1.0
    return np.maximum(np.where(varies, spread, share * np.where(size > 0, size, 1e-12)), 1e-100)
