"""Give a method that has only point estimates its ranges, by hiding each known cell once."""

from collections.abc import Callable

import numpy as np

from .arrays import Floats, mean
from .grid import Grid, Guess
from .units import column_units


def cross_validated(grid: Grid, fill: Callable[[Floats], Floats]) -> Guess:
    """`fill` estimates every cell of a stack of tables (tables, rows, columns) with NaN for gaps."""
    values, known, count = grid.values, grid.known, int(grid.known.sum())
    centre, unit = (mean(values), column_units(values)) if grid.mixed_units else (np.zeros(1), np.ones(1))
    folds = min(count, int(np.clip(20_000 // values.size, 3, 20)))
    fold = np.zeros(values.shape, np.intp)  # Table 0 hides nothing.
    fold[known] = 1 + np.random.default_rng(0).permutation(count) % folds if count > 1 else 0
    stack = np.where((fold == np.arange(folds + 1)[:, None, None]) & (fold > 0), np.nan, (values - centre) / unit)
    estimates = centre + unit * np.take_along_axis(fill(stack), fold[None], 0)[0]

    misses = np.abs(values - estimates)
    spread = unit * _spread(misses / unit, grid)
    scores = np.sort((misses / spread)[known])
    reach = spread * scores[min(int(0.9 * (count + 1)), count - 1)] * (1 + 3 / count)
    return Guess(estimates, estimates - reach, estimates + reach, spread * np.median(scores))


def _spread(misses: Floats, grid: Grid) -> Floats:
    """Each cell's likely miss up to one factor: its row's and column's other misses, and how few they are."""
    usual = np.nanmean(misses) + 1e-15
    own = np.nan_to_num(misses) / usual
    spread = np.full(misses.shape, usual)
    for axis in (0, 1):
        others = grid.known.sum(axis, keepdims=True) - grid.known
        spread *= (own.sum(axis, keepdims=True) - own + 5) / (others + 5) * np.sqrt(1 + 1 / (others + 0.5))
    return spread
