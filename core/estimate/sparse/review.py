"""What a sparse fit says about itself: the width of its ranges, its typical misses, and each line's level."""

import numpy as np

from ..accuracy import Accuracy, clearly_smaller, pooled, weighted_median
from ..arrays import Floats, Indices
from .cells import Cells
from .estimator import Estimator
from .surface import Surface

TAIL = 0.0475  # On each side. A little under 5%, since the probe is a sample.
SAMPLE = 20_000


def calibrated(trial: Surface, probe: Cells) -> tuple[float, float, float]:
    """How many spreads reach down to a range's low end, up to its high end, and to the median miss."""
    if not len(probe):
        return 1.645, 1.645, 0.675
    at = probe.rows.index, probe.columns.index
    scores = (probe.values - trial.mean(*at)) / trial.spread(*at)
    low, high = np.quantile(scores, [TAIL, 1 - TAIL]) * (1 + 3 / len(probe))
    return max(-float(low), 0), max(float(high), 0), float(np.median(np.abs(scores)))


def assess(cells: Cells, estimator: Estimator, probe: Indices, probe_estimates: Floats) -> Accuracy:
    """Our misses are those to expect on the gaps of a sample of rows; a column average's are weighted to match."""
    columns, values, scale = cells.columns, cells.values, estimator.scale
    count, unit = columns.count, float(np.abs(values).max()) or 1.0
    by_average = np.abs(values - columns.mean(values)[columns.index])
    by_average *= (count / np.maximum(count - 1, 1) / unit)[columns.index]
    column_average_miss = np.where(count > 1, unit * columns.median(by_average), np.nan)
    by_average[(count == 1)[columns.index]] = np.nan

    used = np.flatnonzero(count)
    gaps = (np.count_nonzero(cells.rows.count) - count + 1e-6) * (count > 0)
    rows = _spread_over(len(used) - cells.rows.count + 1e-6, cells.rows.count, max(SAMPLE // len(used), 6), estimator)
    column_miss = np.full(columns.length, np.nan)
    column_miss[used] = pooled(estimator.misses(rows[:, None], used)[1])
    random = np.random.default_rng(0)
    rows = _spread_over(len(used) - cells.rows.count + 1e-6, cells.rows.count, SAMPLE // 4, estimator)
    estimates, misses = estimator.misses(rows, random.choice(len(gaps), len(rows), p=gaps / gaps.sum()))
    is_ratio_scale = (values > 0).mean() > 0.8 and (scale.mixed_units or values.min() >= 0)
    relative = pooled(misses / np.where(estimates != 0, np.abs(estimates), np.nan)) if is_ratio_scale else np.nan

    some = slice(None, None, len(cells) // SAMPLE + 1)
    average_miss = unit * weighted_median(by_average[some], (gaps / np.maximum(count, 1))[columns.index[some]])
    compared = ~np.isnan(by_average[probe])
    own_unit = np.nan_to_num(column_average_miss)[columns.index[probe]] / unit + 1e-12 if scale.mixed_units else 1
    ours, theirs = np.abs(probe_estimates - values[probe]) / unit / own_unit, by_average[probe] / own_unit
    return Accuracy(
        verdict="tested" if clearly_smaller(ours[compared], theirs[compared]) else "no_better",
        miss=float(pooled(misses)),
        relative_miss=None if np.isnan(relative) else float(relative),
        average_miss=None if np.isnan(average_miss) else average_miss,
        mixed_units=scale.mixed_units,
        column_miss=column_miss,
        column_average_miss=column_average_miss,
    )


def _spread_over(gaps: Floats, count: Indices, n: int, estimator: Estimator) -> Indices:
    """`n` rows, from the surest to the least sure, each as likely as it has gaps."""
    side = estimator.surface.rows
    order = np.argsort(side.noise * np.median(estimator.surface.columns.noise) + side.doubt, kind="stable")
    reached = (gaps * (count > 0))[order].cumsum()
    return np.asarray(order[np.searchsorted(reached, (np.arange(n) + 0.5) / n * reached[-1])])


def levels(estimator: Estimator) -> tuple[float, Floats, Floats]:
    """The estimate for an average row in an average column, and how far each row and each column moves it."""
    down, across, support = estimator.surface.rows, estimator.surface.columns, estimator.support
    rows, columns = ~support.rows.blank, ~support.columns.blank
    if not rows.any():
        return np.nan, np.full(len(rows), np.nan), np.full(len(columns), np.nan)
    of_row = down.effect + down.vectors @ across.vectors[columns].mean(0) + across.effect[columns].mean()
    of_column = across.effect + across.vectors @ down.vectors[rows].mean(0) + down.effect[rows].mean()
    by_column = np.where(columns, estimator.values(of_column, np.arange(len(columns))), np.nan)
    middle = np.argsort(by_column, kind="stable")[columns.sum() // 2]  # Mixed units: rows are told in this one's.
    by_row = np.where(rows, estimator.values(of_row, np.asarray(middle)), np.nan)
    level = float(np.nanmean(by_column))
    return level, by_row - np.nanmean(by_row), by_column - level
