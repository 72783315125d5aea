"""How far off a sparse table's estimates typically are, from a sample of its gaps."""

import numpy as np

from ..accuracy import Accuracy, clearly_smaller, pooled, weighted_median
from ..arrays import Floats, Indices
from .cells import SAMPLE, Cells, some_of
from .estimator import Estimator

GAPS = 4000


def assess(cells: Cells, estimator: Estimator, trial: Estimator, probe: Indices) -> Accuracy:
    """A column average's misses are weighted by each column's gaps, so that they compare with ours."""
    columns, values, mixed_units = cells.columns, cells.values, estimator.scale.mixed_units
    count, unit = columns.count, float(np.abs(values).max()) or 1.0
    by_average = np.abs(values - columns.mean(values)[columns.index])
    by_average *= (count / np.maximum(count - 1, 1) / unit)[columns.index]
    column_average_miss = np.where(count > 1, unit * columns.median(by_average), np.nan)
    by_average[(count == 1)[columns.index]] = np.nan
    used = np.flatnonzero(count)
    gaps = (np.count_nonzero(cells.rows.count) - count + 1e-6) * (count > 0)
    some = some_of(len(cells))
    average_miss = unit * weighted_median(by_average[some], (gaps / np.maximum(count, 1))[columns.index[some]])

    column_miss = np.full(columns.length, np.nan)
    rows = _rows_with_gaps(cells, estimator, np.clip(SAMPLE // len(used), 5, 200))
    column_miss[used] = pooled(estimator.misses(rows[:, None], used)[1])
    drawn = np.random.default_rng(0).choice(len(gaps), GAPS, p=gaps / gaps.sum())
    estimates, misses = estimator.misses(_rows_with_gaps(cells, estimator, GAPS), drawn)
    is_ratio_scale = (values > 0).mean() > 0.8 and (mixed_units or values.min() >= 0)
    relative = pooled(misses / np.where(estimates != 0, np.abs(estimates), np.nan)) if is_ratio_scale else np.nan

    tested = cells.only(probe)
    ours = np.abs(trial.guess(tested.rows.index, tested.columns.index)[0] - tested.values) / unit
    own_unit = (estimator.scale.knee / unit)[tested.columns.index] if mixed_units else 1
    return Accuracy(
        verdict="tested" if clearly_smaller(ours / own_unit, by_average[probe] / own_unit) else "no_better",
        miss=float(pooled(misses)),
        relative_miss=None if np.isnan(relative) else float(relative),
        average_miss=None if np.isnan(average_miss) else average_miss,
        mixed_units=mixed_units,
        column_miss=column_miss,
        column_average_miss=column_average_miss,
    )


def _rows_with_gaps(cells: Cells, estimator: Estimator, n: int) -> Indices:
    """`n` rows, evenly from the surest to the least sure, each as likely as it has gaps."""
    count, columns = cells.rows.count, cells.columns.count
    gaps: Floats = (np.count_nonzero(columns) - count + 1e-6) * (count > 0)
    order = np.argsort(estimator.misses(np.arange(len(count)), np.asarray(columns.argmax()))[1], kind="stable")
    reached = gaps[order].cumsum()
    return np.asarray(order[np.searchsorted(reached, (np.arange(n) + 0.5) / n * reached[-1])])
