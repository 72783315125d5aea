"""Each row's best gaps."""

import numpy as np
from numpy.typing import ArrayLike

from .arrays import Floats, Indices
from .model import Model
from .problem import Problem

ENOUGH_VALUES = 3  # A column with fewer comes after all the others, however high its estimate.
CELLS_AT_ONCE = 1_000_000


def top(model: Model, problem: Problem, rows: ArrayLike, n: int) -> Indices:
    """(rows, n): the columns of each row's gaps from high to low, then -1. Totals and blanks are left out."""
    asked = np.asarray(rows, np.intp).ravel()
    best = np.full((len(asked), n), -1, np.intp)
    enough, parts = model.column_counts(problem) >= ENOUGH_VALUES, ~model.total_columns
    scarce, passed_over = np.flatnonzero(parts & ~enough), np.flatnonzero(~parts | ~enough)
    step = max(CELLS_AT_ONCE // max(len(parts), 1), 1)
    for start in range(0, len(asked) if n and len(parts) else 0, step):
        merits = model.merits(asked[start : start + step], problem)
        of_scarce = merits[:, scarce]
        merits[:, passed_over] = -np.inf
        found = highest(merits, n)
        if (found < 0).any() and len(scarce):
            found = np.hstack([found, np.append(scarce, -1)[highest(of_scarce, n)]])
            found = np.take_along_axis(found, np.argsort(found < 0, axis=1, kind="stable"), 1)[:, :n]
        best[start : start + step, : found.shape[1]] = found
    best[model.total_rows[asked]] = -1
    return best


def highest(merits: Floats, n: int) -> Indices:
    """Where each row's `n` highest merits are, the earlier of equals first; -1 in place of -inf."""
    height, width = merits.shape
    n = min(n, width)
    # Each of n stretches has a cell at least as high as the lowest of their peaks, so no lower cell can win.
    stretches = min(width, max(4 * n, 64))
    peaks = np.maximum.reduceat(merits, np.arange(stretches) * width // stretches, axis=1)
    least = np.maximum(np.partition(peaks, -n, axis=1)[:, -n, None], np.finfo(merits.dtype).min)
    rows, columns = np.divmod(np.flatnonzero(merits >= least), width)
    columns = columns[np.lexsort((-merits[rows, columns], rows))]
    place = np.arange(len(rows)) - np.searchsorted(rows, rows)
    found = np.full((height, n), -1, np.intp)
    found[rows[place < n], place[place < n]] = columns[place < n]
    return found
