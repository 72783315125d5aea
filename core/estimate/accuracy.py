"""How far off a table's estimates typically are, beside a column average. Each path measures; this sums up."""

from dataclasses import dataclass
from typing import Literal, Self

import numpy as np

from .numerics.arrays import Floats, nan_median

Verdict = Literal["tested", "too_few", "no_better"]


@dataclass(frozen=True, eq=False)
class Accuracy:
    """The library shows these names to users. A *miss* is the median absolute error to expect on the table's gaps."""

    verdict: Verdict
    miss: float | None
    relative_miss: float | None  # As a fraction of the value; None where values are often 0 or change sign.
    average_miss: float | None  # The error of each column's average.
    mixed_units: bool  # If so, only the relative and the per-column figures mean anything.
    column_miss: Floats  # (columns,), NaN where unknown
    column_average_miss: Floats

    @classmethod
    def untested(cls, width: int, mixed_units: bool) -> Self:
        """For a table of `width` columns with too few values to test."""
        return cls("too_few", None, None, None, mixed_units, np.full(width, np.nan), np.full(width, np.nan))


def pooled_median(median_errors: Floats) -> Floats:
    """The median absolute error of cells taken together along axis 0, given each one's own. NaN is skipped.

    A cell's absolute error is taken as log-logistic: P(|error| < t) = 1 / (1 + (median / t)^1.5). The mixture's median
    is found by damped Newton steps in log t.
    """
    logs = np.log(np.maximum(median_errors, 1e-300))
    level = nan_median(logs)
    is_missing = np.isnan(logs)
    count = np.maximum(len(logs) - is_missing.sum(0), 1)
    logs[is_missing] = np.inf  # Such a cell adds nothing to either sum.
    for _ in range(4):
        below = 0.5 + 0.5 * np.tanh(0.75 * (level - logs))
        level -= (below.sum(0) / count - 0.5) / np.maximum(1.5 * (below * (1 - below)).sum(0) / count, 0.1)
    return np.where(level < -600, 0, np.exp(level))


def relative_error(values: Floats, estimates: Floats, median_errors: Floats, mixed_units: bool) -> float | None:
    """The pooled error of some gaps as a fraction of their estimates; None unless the known `values` are amounts."""
    if (values > 0).mean() <= 0.8 or (values.min() < 0 and not mixed_units):
        return None
    relative = pooled_median(median_errors / np.where(estimates != 0, np.abs(estimates), np.nan))
    return None if np.isnan(relative) else float(relative)


def verdict_of(errors: Floats, average_errors: Floats) -> Verdict:
    """Whether absolute errors are below a column average's on the same cells by more than luck would make them."""
    if not len(errors):
        return "no_better"
    margin = max(0.03, 0.9 / np.sqrt(len(errors)))
    return "tested" if errors.mean() < (1 - margin) * average_errors.mean() - 1e-12 else "no_better"
