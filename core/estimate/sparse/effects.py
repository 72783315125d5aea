"""Row and column effects of sparse cells."""

import numpy as np

from ..arrays import Floats
from .cells import Cells


def effects(cells: Cells, rounds: int, shrink: float = 0) -> tuple[Floats, Floats]:
    """Least squares by turns, with a weight of `shrink` on 0 in each line."""
    rows, columns = cells.rows, cells.columns
    row: Floats = np.zeros(rows.length)
    column: Floats = np.zeros(columns.length)
    for _ in range(rounds):
        column = columns.mean(cells.values - row[rows.index], shrink)
        row = rows.mean(cells.values - column[columns.index], shrink)
    return row, column
