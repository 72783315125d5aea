"""Give ranges to a method that has only point estimates, from its errors on known cells.

On the dense path every known cell is hidden once, by cross-validation. On the sparse path the method is fitted twice:
without the holdout, and with it.
"""

from collections.abc import Callable

import numpy as np

from ..dense.matrix import CellEstimates, Matrix
from ..numerics.arrays import Flags, Floats, median, nan_mean, positive_sd
from ..numerics.runtime import Progress, stage
from ..numerics.triplets import Grouping, Triplets
from ..sparse.factors import FactorFits, FactorModel, LineFactors, TrainingSet

_NOISE_SHRINKAGE = 6  # A line's own errors count as much as the table's once it has this many values.
FactorPair = tuple[Floats, Floats]  # (1 + rank, rows) and (1 + rank, columns), the effects first


def cross_validated(matrix: Matrix, fill: Callable[[Floats], Floats], with_ranges: bool) -> CellEstimates:
    """Run `fill` on the matrix and on 3 to 20 folds of it, all in one stack.

    `fill` takes (tables, rows, columns) with NaN for gaps, and estimates every cell. Unless `with_ranges`, there are no
    folds: the estimates of the gaps are the same, and nothing else in the result means anything.
    """
    values = matrix.values
    known = matrix.known
    count = int(known.sum())
    centre = nan_mean(values) if matrix.mixed_units else np.zeros(1)
    unit = positive_sd(values) if matrix.mixed_units else np.ones(1)

    if not with_ranges:
        estimates = centre + unit * fill((values - centre)[None] / unit)[0]
        return CellEstimates(estimates, estimates, estimates, np.zeros(values.shape))

    folds = min(count, int(np.clip(20_000 // values.size, 3, 20)))
    fold = np.zeros(values.shape, np.intp)  # The table of the stack that hides each cell. Table 0 hides nothing.
    if count > 1:
        fold[known] = 1 + np.random.default_rng(0).permutation(count) % folds
    hidden = (fold == np.arange(folds + 1)[:, None, None]) & (fold > 0)
    filled = fill(np.where(hidden, np.nan, (values - centre) / unit))
    estimates = centre + unit * np.take_along_axis(filled, fold[None], 0)[0]

    errors = np.abs(values - estimates)
    scale = unit * _error_scale(errors / unit, known)
    scaled_errors = np.sort((errors / scale)[known])
    half_width = scale * scaled_errors[min(int(0.9 * (count + 1)), count - 1)] * (1 + 3 / count)
    return CellEstimates(estimates, estimates - half_width, estimates + half_width, scale * median(scaled_errors))


def _error_scale(errors: Floats, known: Flags) -> Floats:
    """Each cell's likely error up to one factor, from the other errors in its row and column and how few they are."""
    errors = np.fmax(errors, 0)  # A gap has none.
    overall = errors.sum() / known.sum() + 1e-15
    relative = errors / overall
    scale = np.full(errors.shape, overall)
    for axis in (0, 1):
        others = known.sum(axis, keepdims=True) - known
        scale *= (relative.sum(axis, keepdims=True) - relative + 5) / (others + 5) * np.sqrt(1 + 1 / (others + 0.5))
    return scale


def fit_twice(
    training: TrainingSet, factorise: Callable[[Triplets, Progress], FactorPair], progress: Progress
) -> FactorFits:
    """Run `factorise` without the holdout, and then on every cell."""
    rest = training.cells.without(training.holdout)
    validation = _with_variances(rest, factorise(rest, stage(progress, 0, 0.5)))
    final = _with_variances(training.cells, factorise(training.cells, stage(progress, 0.5, 1)))
    return FactorFits(validation, final)


def _with_variances(cells: Triplets, factors: FactorPair) -> FactorModel:
    """A line's noise is the size of its own residuals, and its parameter variance falls with their number."""
    rows = _point_factors(factors[0])
    columns = _point_factors(factors[1])
    errors = np.abs(cells.values - FactorModel(rows, columns).mean(*cells.positions))
    overall = float(errors.mean()) + 1e-6

    def with_variances(point: LineFactors, lines: Grouping) -> LineFactors:
        relative = 1 + lines.mean(errors / overall - 1, _NOISE_SHRINKAGE)
        parameter_variance = overall**2 * len(factors[0]) / (lines.count + 0.5)
        return LineFactors(point.effect, point.vectors, overall * relative**2, parameter_variance)

    return FactorModel(with_variances(rows, cells.rows), with_variances(columns, cells.columns))


def _point_factors(factors: Floats) -> LineFactors:
    no_variance = np.zeros(factors.shape[1])
    vectors = np.ascontiguousarray(factors[1:].T, np.float32)
    return LineFactors(factors[0].astype(float), vectors, no_variance, no_variance)
