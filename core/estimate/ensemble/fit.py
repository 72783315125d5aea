"""Estimate a matrix with the ensemble."""

import numpy as np

from ..dense.matrix import CellEstimates, Matrix
from ..numerics.arrays import Floats, positive_sd
from ..numerics.runtime import Progress, stage
from ..numerics.triplets import Triplets
from ..settings import Settings
from ..structure.bounds import are_points
from ..structure.units import magnitudes_differ
from . import network
from .features import FeatureBuilder
from .members.roster import MAX_WIDTH, WORK_LIMITS, Members
from .scales import best_scales
from .stacking import MemberStack

_GAPS_AT_ONCE = 4096
# Real tables differ from generated ones. These adjustments to the network's outputs were chosen on the tuning tables.
_SHIFT_DISCOUNT = 0.2  # Of the first median error of a move. A larger move is a sure one.
_RANGE_FACTOR = 1.05
_ERROR_FACTOR = 0.93
_ERROR_OF_WIDTH = 0.205  # A normal distribution's median error, over its 90% range.


def fit_dense(matrix: Matrix, settings: Settings, progress: Progress) -> CellEstimates:
    """Estimate every cell of a matrix."""
    builder, transposed = prepare(matrix, stage(progress, 0, 0.7))
    members = builder.stack.members
    found = _refine(builder, stage(progress, 0.7, 1))
    if settings.lower is None:
        _keep_positive(found, members)
    if transposed:
        return _keep_constants(members.matrix.values.T, CellEstimates(*found.mT))
    return _keep_constants(members.matrix.values, CellEstimates(*found))


def prepare(
    matrix: Matrix, progress: Progress, work_limits: tuple[float, float] = WORK_LIMITS
) -> tuple[FeatureBuilder, bool]:
    """All that comes before the network, in a fit and in training alike; and whether the matrix was transposed."""
    transposed = _should_transpose(matrix)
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
    members = Members(matrix, best_scales(matrix.values, unit_axis, unit), work_limits)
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


def _refine(builder: FeatureBuilder, progress: Progress) -> Floats:
    """(4, rows, columns), as in `CellEstimates`. Gaps go through the network; known cells are left out in turn."""
    matrix = builder.stack.members.matrix
    found = np.empty((4, *matrix.values.shape))
    values, scale = builder.leave_one_out()
    found[:, matrix.known] = values, values - 3 * scale, values + 3 * scale, scale

    gaps = np.argwhere(~matrix.known)
    point_masses = _point_masses(matrix.values)
    is_on_points = not matrix.mixed_units and are_points((matrix.values[matrix.known] * matrix.divisor).round(9))
    for start in range(0, len(gaps), _GAPS_AT_ONCE):
        progress(start / len(gaps))
        rows, columns = gaps[start : start + _GAPS_AT_ONCE].T
        inputs = builder.describe(rows, columns)
        weights = network.load_weights(inputs.feature_names)
        shift, distances = network.forward(weights, inputs.features, inputs.candidates, inputs.log_prior)
        below, above, median_error = distances.T * inputs.scale
        values = inputs.blend + (shift - _SHIFT_DISCOUNT * shift.clip(-1, 1)) * inputs.scale
        low = values - _RANGE_FACTOR * below
        high = values + _RANGE_FACTOR * above
        # A range that stops just short of a value that many cells hold, such as 0, would miss them all.
        floor, ceiling = point_masses[:, columns]
        low = np.where(low - inputs.scale / 2 < floor, np.fmin(low, floor), low)
        high = np.where(high + inputs.scale / 2 > ceiling, np.fmax(high, ceiling), high)
        median_error = _ERROR_FACTOR * median_error
        if is_on_points:  # The median of a rating is a whole point, which ranks nothing and hides how far off it is.
            values = inputs.blend.clip(low, high)
            median_error = _ERROR_OF_WIDTH * (high - low)
        found[:, rows, columns] = values, low, high, median_error
    return found


def _point_masses(values: Floats) -> Floats:
    """(2, columns): each column's least and largest value, or NaN unless a tenth of its cells, and two, hold it."""
    extremes = np.array([np.nanmin(values, 0), np.nanmax(values, 0)])
    enough = np.maximum(2, 0.1 * (~np.isnan(values)).sum(0))
    return np.where((values == extremes[:, None]).sum(1) >= enough, extremes, np.nan)


def _keep_positive(found: Floats, members: Members) -> None:
    """Where every value is positive, an estimate that is not gives way to row and column effects on logs, in place."""
    values, _, high, _ = found
    impossible = values <= 0
    if impossible.any() and np.nanmin(members.matrix.values) > 0:
        # Two of the three scales are in use, and both the log and the logit stay above 0.
        positive = next(table for table in members.tables if table.scale.transform != "linear").by_effects
        values[impossible] = positive[impossible]
        high[impossible] = np.maximum(high, 2 * positive)[impossible]


def _keep_constants(table: Floats, found: CellEstimates) -> CellEstimates:
    """A column that is mostly known and never varies keeps its value. Its range still allows for doubt."""
    least = np.nanmin(table, 0)
    mostly_known = (~np.isnan(table)).sum(0) >= max(3, len(table) / 2)
    values = np.where(mostly_known & (least == np.nanmax(table, 0)), least, found.values)
    return CellEstimates(values, np.minimum(found.low, values), np.maximum(found.high, values), found.median_error)
