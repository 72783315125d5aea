"""Orders for the lines of a filled table, which bring out its patterns.

Similar lines are put together by divisive clustering along principal directions (Boley 1998, "Principal direction
divisive partitioning").
"""

from collections.abc import Sequence

import numpy as np

from ..numerics.arrays import Floats, Indices, nan_mean, nan_median
from ..numerics.triplets import Side, Triplets, opposite
from ..structure.sequences import find_sequence

ORDERS = ("average", "similar")
_DIRECTIONS = 12
_MOST_CLUSTERS = 300


def arranged(
    values: Floats, labels: Sequence[str], side: Side, by: str, mixed_units: bool, by_row: bool = False
) -> Indices:
    """The rows or the columns of `values` (rows, columns), whose `labels` these are, in one of the ORDERS.

    Totals must be NaN. `by_row` says that it is the rows that differ in unit.
    """
    if by_row:
        if side == "columns" and values.size and _stay_put(values, labels, by, mixed_units=False):
            return np.arange(len(labels))
        return arranged(values.T, labels, opposite(side), by, mixed_units=True)
    if not values.size or (side == "columns" and _stay_put(values, labels, by, mixed_units)):
        return np.arange(len(labels))
    if by == "similar" or mixed_units:
        values = robust_scores(values)
    lines = values if side == "rows" else values.T
    return _by_similarity(lines) if by == "similar" else _by_average(lines)


def robust_scores(values: Floats) -> Floats:
    """Each column of (rows, columns) at about 0 +- 1, with its far values drawn in."""
    deviations = values - nan_median(values)
    scale = nan_mean(np.abs(deviations))
    return np.arcsinh(deviations / np.where(scale > 0, scale, 1))


def _stay_put(values: Floats, labels: Sequence[str], by: str, mixed_units: bool) -> bool:
    """Columns that are a sequence, such as years, read best in their order. Unlike units have no order by average."""
    if by == "average" and mixed_units:
        return True
    cells = Triplets.from_dense(values)
    return find_sequence(cells, labels, totals=cells.columns.count == 0) is not None


def _by_average(values: Floats) -> Indices:
    """From high to low; blank rows last."""
    return np.lexsort((-nan_mean(values, 1), np.isnan(values).all(1)))


def _by_similarity(values: Floats) -> Indices:
    """The higher end first; blank rows last."""
    blank = np.isnan(values).all(1)
    rows = np.flatnonzero(~blank)
    if len(rows) < 3:
        return _by_average(values)
    points = np.nan_to_num(values[rows])
    left, singular_values, _ = np.linalg.svd(points - points.mean(0), full_matrices=False)
    points = left[:, :_DIRECTIONS] * singular_values[:_DIRECTIONS]
    order = rows[_divided(points, np.arange(len(rows)), max(2, len(rows) // _MOST_CLUSTERS))]
    if nan_mean(values[order[0]]) < nan_mean(values[order[-1]]):
        order = order[::-1]
    return np.concatenate([order, np.flatnonzero(blank)])


def _divided(points: Floats, members: Indices, smallest: int) -> Indices:
    """Order `members` by cutting them in two along their principal direction, and again within each part."""
    count = len(members)
    centred = points[members] - points[members].mean(0)
    along = centred @ np.linalg.eigh(centred.T @ centred).eigenvectors[:, -1]
    order = np.argsort(along, kind="stable")
    if count <= smallest or not np.ptp(along):
        return members[order]
    sizes = np.arange(1, count)
    between_squares = np.cumsum(along[order])[:-1] ** 2 / (sizes * (count - sizes))
    is_balanced = np.minimum(sizes, count - sizes) >= count // 10
    cut = 1 + np.where(is_balanced, between_squares, -1).argmax()
    first = _divided(points, members[order[:cut]], smallest)
    second = _divided(points, members[order[cut:]], smallest)
    # Either part may be turned round, so that the two ends which are most alike meet.
    pairs = [(a, b) for a in (first, first[::-1]) for b in (second, second[::-1])]
    return np.concatenate(min(pairs, key=lambda pair: np.square(points[pair[0][-1]] - points[pair[1][0]]).sum()))
