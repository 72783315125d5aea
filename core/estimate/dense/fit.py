"""Run an estimator on a whole table, then widen, bound and test what it says."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ..accuracy import Accuracy, pooled_median, relative_error, verdict_of
from ..model import Model
from ..numerics.arrays import Flags, Floats, Indices, nan_mean, nan_median, positive_sd, weighted_median
from ..numerics.runtime import Progress
from ..observations import Observations
from ..settings import Settings
from ..structure import Structure
from .assemble import assemble
from .matrix import CellEstimates, DenseEstimator, Matrix


@dataclass(frozen=True, eq=False)
class DenseModel(Model):
    """Holds the estimate of every gap."""

    estimates: Floats  # (3, rows, columns): estimate, low, high
    reasons: NDArray[np.uint8]  # (rows, columns)

    def _predict(self, rows: Indices, columns: Indices) -> tuple[Floats, NDArray[np.uint8]]:
        return self.estimates[:, rows, columns], self.reasons[rows, columns]


def fit_dense(
    observations: Observations, structure: Structure, estimator: DenseEstimator, settings: Settings, progress: Progress
) -> DenseModel:
    """The model of a table that has a value to fit."""
    rows = np.flatnonzero(structure.rows.fitted)
    columns = np.flatnonzero(structure.columns.fitted)
    matrix = Matrix.of(observations, structure)
    unconnected = structure.unconnected(rows[:, None], columns)
    found = _widened(estimator(matrix, settings, progress), matrix, unconnected)
    bounded = structure.bounds.clip_ranges(
        matrix.divisor * found.values, matrix.divisor * found.low, matrix.divisor * found.high, columns
    )
    estimates, reasons = assemble(observations, structure, bounded)

    if matrix.is_testable:
        accuracy = _assess(matrix, found, structure.columns.fitted)
    else:
        estimates[1:] = np.nan
        accuracy = Accuracy.untested(len(observations.columns), matrix.mixed_units)
    return DenseModel(
        structure=structure,
        accuracy=accuracy,
        notes=(),
        estimates=estimates,
        reasons=reasons,
    )


def _widened(found: CellEstimates, matrix: Matrix, unconnected: Flags) -> CellEstimates:
    """Add to each range, in quadrature, the uncertainty that no test on the known cells can show."""
    known = matrix.known
    count = int(known.sum())
    sd = positive_sd(matrix.values) if matrix.mixed_units else matrix.values[known].std()
    # A few values can agree by luck, and in a small table one value says little about its line.
    rests_on_one = ~known & ((known.sum(1, keepdims=True) == 1) | (known.sum(0) == 1))
    extra = sd * np.where(rests_on_one, min(1, 11 / count) ** 1.5, min(1, 5 / count) ** 2.5)
    # Nothing at all says how the levels of two unconnected blocks compare.
    extra = np.where(unconnected, np.hypot(2 * sd, found.values / 4), extra)
    return CellEstimates(
        values=found.values,
        low=found.values - np.hypot(found.low - found.values, extra),
        high=found.values + np.hypot(found.high - found.values, extra),
        median_error=np.hypot(found.median_error, extra / 3),
    )


def _assess(matrix: Matrix, found: CellEstimates, fitted_columns: Flags) -> Accuracy:
    """The accuracy in the table's units. `fitted_columns` marks the matrix's columns among the table's."""
    values = matrix.values
    known = matrix.known
    count = known.sum(0)
    # The leave-one-out error of each column's average.
    average_errors = np.abs(values - nan_mean(values)) * count / np.where(count > 1, count - 1, np.nan)
    # A table or a column with no gap is described by its known cells, as if each were one.
    gaps = known if known.all() else ~known
    column_errors = np.where(~known | known.all(0), found.median_error, np.nan)

    column_miss, column_average_miss = np.full((2, len(fitted_columns)), np.nan)
    column_miss[fitted_columns] = matrix.divisor * pooled_median(column_errors)
    column_average_miss[fitted_columns] = matrix.divisor * nan_median(average_errors)
    average_miss = weighted_median(average_errors, np.broadcast_to(gaps.sum(0) / count, known.shape))

    unit = positive_sd(values) if matrix.mixed_units else 1
    compared = ~np.isnan(average_errors)
    return Accuracy(
        verdict=verdict_of((np.abs(values - found.values) / unit)[compared], (average_errors / unit)[compared]),
        miss=matrix.divisor * float(pooled_median(found.median_error[gaps])),
        relative_miss=relative_error(values[known], found.values[gaps], found.median_error[gaps], matrix.mixed_units),
        average_miss=None if np.isnan(average_miss) else matrix.divisor * average_miss,
        mixed_units=matrix.mixed_units,
        column_miss=column_miss,
        column_average_miss=column_average_miss,
    )
