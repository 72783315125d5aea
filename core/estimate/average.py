"""The yardstick: the overall mean, plus a row effect, plus a column effect."""

import numpy as np

from .arrays import Floats, Tick, mean
from .folds import cross_validated
from .grid import Grid, Guess
from .settings import Settings

ROUNDS = 40


def guess(grid: Grid, settings: Settings, tick: Tick) -> Guess:
    return cross_validated(grid, lambda stack: additive(stack, tick))


def additive(stack: Floats, tick: Tick) -> Floats:
    """Least squares for y = mean + row + column on each of (tables, rows, columns), one side at a time."""
    known = 1.0 * ~np.isnan(stack)
    level = mean(stack.reshape(len(stack), -1), 1)[:, None, None]
    rest = np.nan_to_num(stack - level)
    row_sum, row_count = rest.sum(2, keepdims=True), np.maximum(known.sum(2, keepdims=True), 1)
    column_sum, column_count = rest.sum(1, keepdims=True), np.maximum(known.sum(1, keepdims=True), 1)
    row = np.zeros_like(row_sum)
    for done in range(ROUNDS):
        tick(done / ROUNDS)
        column = (column_sum - row.mT @ known) / column_count
        row = (row_sum - known @ column.mT) / row_count
    fitted: Floats = level + row + column
    return fitted
