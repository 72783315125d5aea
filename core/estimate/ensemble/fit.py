"""Estimate a matrix with the ensemble."""

import numpy as np

from ..dense.matrix import CellEstimates, Matrix
from ..numerics.arrays import Floats, column_extremes, positive_sd
from ..numerics.runtime import Progress, batches, in_parallel, no_progress, stage
from ..numerics.triplets import Triplets
from ..settings import Settings
from ..structure.bounds import are_points
from ..structure.units import magnitudes_differ
from . import network
from .features import FeatureBuilder
from .members.roster import MAX_WIDTH, WORK_LIMITS, Members
from .scales import best_scales
from .stacking import MemberStack

_GAPS_AT_ONCE = 2048
_NEW_CELLS_AT_ONCE = 30_000
# Real tables differ from generated ones. These adjustments to the network's outputs were chosen on the tuning tables.
_SHIFT_DISCOUNT = 0.2  # Of the first median error of a move. A larger move is a sure one.
_RANGE_FACTOR = 1.05
_ERROR_FACTOR = 0.93
_ERROR_OF_WIDTH = 0.205  # A normal distribution's median error, over its 90% range.


def fit_dense(matrix: Matrix, settings: Settings, progress: Progress) -> CellEstimates:
    """Estimate every cell of a matrix."""
    builder, transposed = prepare(matrix, stage(progress, 0, 0.7))
    return _estimate(builder, settings, stage(progress, 0.7, 1), transposed)


class KeptEnsemble:
    """A dense estimator that keeps its members, so that new rows can go through them and the network as well.

    The members borrow from the table's own values, so it is never stored.
    """

    def __call__(self, matrix: Matrix, settings: Settings, progress: Progress) -> CellEstimates:
        """Estimate every cell of a matrix whose rows are no sequence."""
        builder, _ = prepare(matrix, stage(progress, 0, 0.7), for_new_rows=True)
        self._members = builder.stack.members
        self._unit = builder.stack.unit
        self._settings = settings
        return _estimate(builder, settings, stage(progress, 0.7, 1))

    def fold_in(self, values: Floats) -> Floats:
        """Estimate, low and high (3, rows, columns) of new rows. All are in the table's units, not the matrix's."""
        matrix = self._members.matrix
        found = np.empty((3, *values.shape))
        is_empty = np.isnan(values).all(1)
        if is_empty.any():
            found[:, is_empty] = np.nanquantile(matrix.values, [0.5, 0.05, 0.95], 0)[:, None]

        with_values = np.flatnonzero(~is_empty)

        def estimate(batch: slice) -> None:
            rows = with_values[batch]
            members = self._members.fold_in(values[rows] / matrix.divisor)
            builder = FeatureBuilder(MemberStack.of(members, self._unit, no_progress))
            found[:, rows] = _estimate(builder, self._settings, no_progress)[:3]

        in_parallel(estimate, batches(len(with_values), _NEW_CELLS_AT_ONCE // values.shape[1] + 1))
        return matrix.divisor * found


def prepare(
    matrix: Matrix, progress: Progress, work_limits: tuple[float, float] = WORK_LIMITS, for_new_rows: bool = False
) -> tuple[FeatureBuilder, bool]:
    """All that comes before the network, in a fit and in training alike; and whether the matrix was transposed."""
    transposed = not for_new_rows and _should_transpose(matrix)
    unit_axis = 0 if matrix.mixed_units else None  # The axis along which cells share a unit; None if all do.
    if transposed:
        units_by_row = (
            not matrix.mixed_units
            and matrix.row_steps is None
            and magnitudes_differ(Triplets.from_dense(matrix.values.T))
        )
        unit_axis = 1 if matrix.mixed_units else 0 if units_by_row else None
        matrix = matrix.transposed(units_by_row)
    unit = np.ones(1) if unit_axis is None else positive_sd(matrix.values, unit_axis)
    members = Members(matrix, best_scales(matrix.values, unit_axis, unit), work_limits, for_new_rows)
    return FeatureBuilder(MemberStack.of(members, unit, progress)), transposed


def _should_transpose(matrix: Matrix) -> bool:
    """Members learn how columns relate from many rows, so the columns should be the sequence or the shorter side."""
    height = len(matrix.row_labels)
    width = len(matrix.column_labels)
    rows_are_steps = matrix.row_steps is not None
    columns_are_steps = matrix.column_steps is not None
    if matrix.mixed_units or (columns_are_steps and not rows_are_steps):
        return width > max(height, MAX_WIDTH)
    return width > height or (rows_are_steps and not columns_are_steps and height <= MAX_WIDTH)


def _estimate(
    builder: FeatureBuilder, settings: Settings, progress: Progress, transposed: bool = False
) -> CellEstimates:
    """From the members' predictions to the estimates of the matrix as it was given."""
    members = builder.stack.members
    found = _refine(builder, progress)
    if settings.lower is None:
        _keep_positive(found, members)
    table = members.matrix.values
    constants = members.first.learned("constants", lambda: _constants(table.T if transposed else table))
    values, low, high, median_error = found.mT if transposed else found
    values = np.where(np.isnan(constants), values, constants)  # The range still allows for doubt.
    return CellEstimates(values, np.minimum(low, values), np.maximum(high, values), median_error)


def _refine(builder: FeatureBuilder, progress: Progress) -> Floats:
    """(4, rows, columns), as in `CellEstimates`. Gaps go through the network; known cells are left out in turn."""
    members = builder.stack.members
    matrix = members.matrix
    found = np.empty((4, matrix.values.size))
    values, scale = builder.leave_one_out()
    found[:, builder.stack.known] = values, values - 3 * scale, values + 3 * scale, scale

    point_masses = members.first.learned("point masses", lambda: _point_masses(members))
    is_on_points = members.first.learned("is on points", lambda: _is_on_points(matrix))
    every_gap = np.flatnonzero(~matrix.known)

    def refine(batch: slice) -> None:
        gaps = every_gap[batch]
        rows, columns = np.divmod(gaps, matrix.values.shape[1])
        inputs = builder.describe(rows, columns)
        weights = network.specialised(network.load_weights(inputs.feature_names), inputs.constants, inputs.varying)
        shift, distances = network.forward(weights, inputs.features, inputs.candidates, inputs.log_prior)
        below, above, median_error = distances * inputs.scale
        values = inputs.blend + (shift - _SHIFT_DISCOUNT * shift.clip(-1, 1)) * inputs.scale
        low = values - _RANGE_FACTOR * below
        high = values + _RANGE_FACTOR * above
        # A range that stops just short of a value that many cells hold, such as 0, would miss them all.
        floor, ceiling = point_masses.take(columns, 1)
        low = np.where(low - inputs.scale / 2 < floor, np.fmin(low, floor), low)
        high = np.where(high + inputs.scale / 2 > ceiling, np.fmax(high, ceiling), high)
        median_error = _ERROR_FACTOR * median_error
        if is_on_points:  # The median of a rating is a whole point, which ranks nothing and hides how far off it is.
            values = inputs.blend.clip(low, high)
            median_error = _ERROR_OF_WIDTH * (high - low)
        found[:, gaps] = values, low, high, median_error

    in_parallel(refine, batches(len(every_gap), _GAPS_AT_ONCE), progress)
    return found.reshape(4, *matrix.values.shape)


def _is_on_points(matrix: Matrix) -> bool:
    return not matrix.mixed_units and are_points((matrix.values[matrix.known] * matrix.divisor).round(9))


def _point_masses(members: Members) -> Floats:
    """(2, columns): each column's least and largest value, or NaN unless a tenth of its cells, and two, hold it."""
    enough = np.maximum(2, 0.1 * members.first.in_column)
    return np.where((members.matrix.values == members.extremes[:, None]).sum(1) >= enough, members.extremes, np.nan)


def _keep_positive(found: Floats, members: Members) -> None:
    """Where every value is positive, an estimate that is not gives way to row and column effects on logs, in place."""
    values, _, high, _ = found
    impossible = values <= 0
    if impossible.any() and members.extremes.min() > 0:
        # Two of the three scales are in use, and both the log and the logit stay above 0.
        positive = next(table for table in members.tables if table.scale.transform != "linear").by_effects
        values[impossible] = positive[impossible]
        high[impossible] = np.maximum(high, 2 * positive)[impossible]


def _constants(table: Floats) -> Floats:
    """(columns,): the value of each that is mostly known and never varies; NaN for the others."""
    least, largest = column_extremes(table)
    mostly_known = (~np.isnan(table)).sum(0) >= max(3, len(table) / 2)
    return np.where(mostly_known & (least == largest), least, np.nan)
