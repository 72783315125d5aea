"""A table as the estimators receive it: labels, and the known cells alone."""

from dataclasses import dataclass

import numpy as np

from ..errors import InputError
from .arrays import Floats, Indices

MAX_CELLS = 2_000_000
MAX_MAGNITUDE = 1e100


@dataclass(frozen=True, eq=False)
class Problem:
    """Cell k holds `values[k]` at (`row_index[k]`, `column_index[k]`). Every other cell is a gap."""

    rows: tuple[str, ...]
    columns: tuple[str, ...]
    row_index: Indices
    column_index: Indices
    values: Floats
    percent: tuple[bool, ...] = ()  # For each column, whether it was typed with %, so that 12% is 12.0.
    ordinary_rows: tuple[int, ...] = ()  # Fitted like any other, even if they look like totals.
    ordinary_columns: tuple[int, ...] = ()
    absent: tuple[tuple[int, int], ...] = ()  # Gaps that do not exist: they stay blank, and count in no total.

    def dense(self) -> Floats:
        """The table as (rows, columns), with NaN for gaps."""
        height, width = len(self.rows), len(self.columns)
        if height * width > MAX_CELLS:
            raise InputError(f"A table of {height:,} rows by {width:,} columns has more than {MAX_CELLS:,} cells.")
        table = np.full((height, width), np.nan)
        if not len(self.values):
            return table
        table[self.row_index, self.column_index] = self.values
        if (wild := ~(np.abs(self.values) <= MAX_MAGNITUDE)).any():
            raise InputError(f"{self._name(wild.argmax())} is not a finite number of at most {MAX_MAGNITUDE:g}.")
        if (repeated := table[self.row_index, self.column_index] != self.values).any():
            raise InputError(f"{self._name(repeated.argmax())} is given two different values.")
        return table

    def _name(self, cell: np.intp) -> str:
        return f"The cell at {self.rows[self.row_index[cell]]!r}, {self.columns[self.column_index[cell]]!r}"
