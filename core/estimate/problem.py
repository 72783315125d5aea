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
        table, (keys, values) = np.full(height * width, np.nan), self.checked()
        table[keys] = values
        return table.reshape(height, width)

    def checked(self) -> tuple[Indices, Floats]:
        """Each known cell once, in reading order: its key, which is row * width + column, and its value."""
        keys = np.asarray(self.row_index, np.intp) * len(self.columns) + np.asarray(self.column_index, np.intp)
        values = np.asarray(self.values, float)
        if (wild := ~(np.abs(values) <= MAX_MAGNITUDE)).any():
            raise InputError(f"{self._name(keys[wild][0])} is not a finite number of at most {MAX_MAGNITUDE:g}.")
        if (keys[1:] > keys[:-1]).all():
            return keys, values
        order = np.argsort(keys)
        keys, values = keys[order], values[order]
        again = keys[1:] == keys[:-1]
        if (differs := again & (values[1:] != values[:-1])).any():
            raise InputError(f"{self._name(keys[differs.argmax()])} is given two different values.")
        first = np.append(True, ~again)
        return (keys[first], values[first]) if again.any() else (keys, values)

    def _name(self, key: np.intp) -> str:
        row, column = divmod(int(key), len(self.columns))
        return f"The cell at {self.rows[row]!r}, {self.columns[column]!r}"
