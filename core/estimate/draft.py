"""Put a method's estimates back into the whole table, around the lines that it never saw."""

import numpy as np
from numpy.typing import NDArray

from .arrays import Floats, Indices
from .layout import Lines
from .support import Reason


class Draft:
    """A table on its way to being filled. `values` is the part that is fitted."""

    def __init__(self, table: Floats, rows: Lines, columns: Lines, absent: tuple[tuple[int, int], ...]) -> None:
        self.rows, self.columns, self._table = rows, columns, table
        self._absent = np.array(absent, np.intp).reshape(-1, 2).T
        self._inner = np.flatnonzero(rows.fitted)[:, None], np.flatnonzero(columns.fitted)
        self.values = table[self._inner]
        self._filled, self._reason = np.full((3, *table.shape), np.nan), np.zeros(table.shape, np.uint8)

    def fill(self, estimates: Floats, reasons: NDArray[np.uint8], lower: Floats, upper: Floats) -> None:
        """Take estimate, low and high (3, rows, columns) of the fitted part, then work out the rest from them."""
        table, filled, reason = self._table, self._filled, self._reason
        rows, columns = self._inner
        filled[:, rows, columns] = np.where(np.isnan(self.values), estimates, self.values)
        reason[rows, columns] = reasons
        filled[:, self._absent[0], self._absent[1]] = np.nan
        self.columns.fill_rest(table.T, filled.mT, reason.T)
        self.rows.fill_rest(table, filled, reason)

        limits = np.array([[lower.min()], [upper.max()]]).repeat(table.shape[1], 1)
        limits[:, columns] = lower, upper
        is_part = ~self.rows.totals[:, None] & ~self.columns.totals
        np.clip(filled, limits[0], limits[1], out=filled, where=is_part)
        # A total may pass its parts' bounds, but it keeps their sign.
        np.maximum(filled, 0, out=filled, where=limits[0] >= 0)

    def withhold_ranges(self) -> None:
        self._filled[1:] = np.nan

    def locate(self, cells: Indices) -> Indices:
        """Where (n, 2) cells of the fitted part lie in the table."""
        return np.column_stack([self._inner[0][cells[:, 0], 0], self._inner[1][cells[:, 1]]])

    def finish(self) -> tuple[Floats, NDArray[np.uint8]]:
        """Estimates and reasons, with the known cells put back untouched and every blank explained."""
        filled, reason, known = self._filled, self._reason, ~np.isnan(self._table)
        filled[:, known], reason[known] = self._table[known], Reason.NONE
        filled[:, self._absent[0], self._absent[1]] = np.nan
        blank = np.isnan(filled[0])
        reason[blank] = Reason.LONE_TOTAL
        reason[blank & self.columns.empty & ~self.columns.totals] = Reason.EMPTY_COLUMN
        reason[blank & (self.rows.empty & ~self.rows.totals)[:, None]] = Reason.EMPTY_ROW
        reason[self._absent[0], self._absent[1]] = Reason.ABSENT
        return filled, reason
