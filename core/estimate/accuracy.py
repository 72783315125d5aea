"""How far off a table's estimates typically are, beside a column average."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from .arrays import Flags, Floats, mean, median
from .grid import Grid, Guess
from .units import column_units

Verdict = Literal["tested", "too_few", "no_better"]


@dataclass(frozen=True, eq=False)
class Accuracy:
    """A miss is the median absolute error to expect on the table's own gaps."""

    verdict: Verdict
    miss: float | None
    relative_miss: float | None  # As a fraction of the value; None where values are often 0 or change sign.
    average_miss: float | None  # What each column's average would miss by.
    mixed_units: bool  # If so, only the relative and the per-column figures mean anything.
    column_miss: Floats  # (columns,), NaN where unknown
    column_average_miss: Floats


def untested(width: int, mixed_units: bool = False) -> Accuracy:
    return Accuracy("too_few", None, None, None, mixed_units, np.full(width, np.nan), np.full(width, np.nan))


def assess(grid: Grid, guess: Guess, scale: float, columns: Flags) -> Accuracy:
    """Sum up a guess in the table's units (`scale`). `columns` marks the grid's among the table's columns."""
    values, known = grid.values, grid.known
    count = known.sum(0)
    by_average = np.abs(values - mean(values)) * count / np.where(count > 1, count - 1, np.nan)
    # A column or a table with no gap is described by its known cells, as if each were one.
    asked = ~known if not known.all() else known
    column_miss, column_average_miss = np.full((2, len(columns)), np.nan)
    column_miss[columns] = scale * pooled(np.where(~known | known.all(0), guess.miss, np.nan))
    column_average_miss[columns] = scale * median(by_average)
    average_miss = weighted_median(by_average, np.broadcast_to(asked.sum(0) / count, known.shape))
    is_ratio_scale = (values[known] > 0).mean() > 0.8 and (grid.mixed_units or values[known].min() >= 0)
    size = np.abs(guess.values[asked])
    relative = pooled(guess.miss[asked] / np.where(size > 0, size, np.nan)) if is_ratio_scale else np.nan
    return Accuracy(
        verdict="tested" if _beats(grid, np.abs(values - guess.values), by_average) else "no_better",
        miss=scale * float(pooled(guess.miss[asked])),
        relative_miss=None if np.isnan(relative) else float(relative),
        average_miss=None if np.isnan(average_miss) else scale * average_miss,
        mixed_units=grid.mixed_units,
        column_miss=column_miss,
        column_average_miss=column_average_miss,
    )


def pooled(miss: Floats) -> Floats:
    """The median miss of cells taken together, along axis 0, given each one's own.

    It solves mean(P(|error| < t)) = 1/2, with P = 1 / (1 + (miss / t)^1.5), by damped Newton steps in log t.
    """
    logs = np.log(np.maximum(miss, 1e-300))
    level = median(logs)
    for _ in range(4):
        below = 0.5 + 0.5 * np.tanh(0.75 * (level - logs))
        level -= (mean(below) - 0.5) / np.maximum(1.5 * mean(below * (1 - below)), 0.1)
    return np.where(level < -600, 0, np.exp(level))


def weighted_median(values: Floats, weights: Floats) -> float:
    usable = ~np.isnan(values) & (weights > 0)
    if not usable.any():
        return np.nan
    return float(np.quantile(values[usable], 0.5, weights=weights[usable], method="inverted_cdf"))


def _beats(grid: Grid, ours: Floats, theirs: Floats) -> bool:
    unit = column_units(grid.values) if grid.mixed_units else 1
    compared = ~np.isnan(theirs)
    return clearly_smaller((ours / unit)[compared], (theirs / unit)[compared])


def clearly_smaller(ours: Floats, theirs: Floats) -> bool:
    """Whether misses on the same cells are smaller by more than luck would make them."""
    if not len(ours):
        return False
    margin = max(0.03, 0.9 / np.sqrt(len(ours)))
    return bool(ours.mean() < (1 - margin) * theirs.mean() - 1e-12)
