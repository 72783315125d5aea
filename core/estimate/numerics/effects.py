"""Row and column effects: least squares for y_ij = a_i + b_j + noise on the known cells.

The fit is by backfitting (Buja, Hastie and Tibshirani 1989, "Linear smoothers and additive models"): each side in turn
becomes the mean of what the other leaves. The `average` method, the ensemble, the choice of scale and the Why tab all
use it.
"""

import numpy as np

from .arrays import Floats
from .runtime import Progress, no_progress
from .triplets import Triplets


def fit_effects(
    table: Floats | Triplets,
    rounds: int,
    *,
    shrinkage: tuple[float, float] = (0, 0),
    tolerance: float = 0,
    start: Floats | None = None,
    progress: Progress = no_progress,
) -> tuple[Floats, Floats]:
    """The row effects (..., rows) and the column effects (..., columns). An empty line has 0.

    A dense `table` is (..., rows, columns) with NaN for gaps; leading axes hold separate tables. `shrinkage` is the
    ridge penalty on a row's effect and on a column's. The fit begins from the row effects `start`, or from 0, and
    ends early once no row effect moves by `tolerance`.
    """
    sums = _SparseSums(table) if isinstance(table, Triplets) else _DenseSums(table)
    row_weights = np.maximum(sums.row_counts + shrinkage[0], 1)
    column_weights = np.maximum(sums.column_counts + shrinkage[1], 1)
    row_effects = np.zeros(row_weights.shape) if start is None else start
    for done in range(rounds):
        progress(done / rounds)
        previous = row_effects
        column_effects = sums.by_column(row_effects) / column_weights
        row_effects = sums.by_row(column_effects) / row_weights
        if tolerance and np.abs(row_effects - previous).max() < tolerance:
            break
    return row_effects, column_effects


def rough_fit(cells: Triplets, rounds: int = 4) -> tuple[Floats, Floats, Floats, float]:
    """A quick guess at cell (i, j): `rows[i] * slopes[j] + offsets[j]`. Gives those, and its mean relative error.

    Rows and columns multiply, or add where there are negative values. An empty line is like the average one.
    """
    height, width = cells.shape
    if (cells.values < 0).any():
        rows, offsets = fit_effects(cells, rounds)
        slopes = np.ones(width)
        offsets[cells.columns.count == 0] = offsets[cells.columns.count > 0].mean()
    else:
        rows = np.ones(height)
        offsets = np.zeros(width)
        for _ in range(rounds):
            slopes = cells.columns.sum(cells.values) / (cells.columns.sum(rows[cells.rows.index]) + 1e-300)
            rows = cells.rows.sum(cells.values) / (cells.rows.sum(slopes[cells.columns.index]) + 1e-300)
        rows[cells.rows.count == 0] = np.median(rows[cells.rows.count > 0])
        slopes[cells.columns.count == 0] = np.median(slopes[cells.columns.count > 0])
    errors = cells.values - rows[cells.rows.index] * slopes[cells.columns.index] - offsets[cells.columns.index]
    return rows, slopes, offsets, float(np.abs(errors).sum() / (np.abs(cells.values).sum() + 1e-300))


class _DenseSums:
    """Each line's sum of its values less the other side's effects, as one product with the mask."""

    def __init__(self, table: Floats) -> None:
        known = ~np.isnan(table)
        values = np.where(known, table, 0)
        self._mask = 1.0 * known
        self._row_totals = values.sum(-1)
        self._column_totals = values.sum(-2)
        self.row_counts = self._mask.sum(-1)
        self.column_counts = self._mask.sum(-2)

    def by_row(self, column_effects: Floats) -> Floats:
        return np.asarray(self._row_totals - (self._mask @ column_effects[..., None])[..., 0])

    def by_column(self, row_effects: Floats) -> Floats:
        return np.asarray(self._column_totals - (row_effects[..., None, :] @ self._mask)[..., 0, :])


class _SparseSums:
    """The same sums, from the known cells alone."""

    def __init__(self, cells: Triplets) -> None:
        self._cells = cells
        self.row_counts = cells.rows.count
        self.column_counts = cells.columns.count

    def by_row(self, column_effects: Floats) -> Floats:
        return self._cells.rows.sum(self._cells.values - column_effects[self._cells.columns.index])

    def by_column(self, row_effects: Floats) -> Floats:
        return self._cells.columns.sum(self._cells.values - row_effects[self._cells.rows.index])
