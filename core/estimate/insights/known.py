"""The entered cells that speak for a table: neither totals nor likely typos."""

from dataclasses import dataclass
from typing import Literal, Self

import numpy as np

from ..arrays import Floats, Indices
from ..model import Model
from ..problem import Problem

Side = Literal["rows", "columns"]
SIDES: tuple[Side, Side] = ("rows", "columns")


@dataclass(frozen=True, eq=False)
class Known:
    """Cell k holds `values[k]` at (`rows[k]`, `columns[k]`)."""

    rows: Indices
    columns: Indices
    values: Floats
    shape: tuple[int, int]

    @classmethod
    def of(cls, problem: Problem, model: Model, with_suspects: bool = False) -> Self:
        rows, columns, width = problem.row_index, problem.column_index, len(problem.columns)
        kept = ~model.total_rows[rows] & ~model.total_columns[columns]
        if len(model.suspects) and not with_suspects:
            kept &= ~np.isin(rows * width + columns, model.suspects @ [width, 1])
        return cls(rows[kept], columns[kept], problem.values[kept], (len(problem.rows), width))

    def lines(self, side: Side) -> Indices:
        return self.rows if side == "rows" else self.columns

    def sums(self, side: Side, values: Floats | None = None) -> Floats:
        """Of `values` (cells,) along each line; without them, how many cells each line has."""
        return np.bincount(self.lines(side), values, self.shape[side == "columns"]).astype(float)

    def means(self, side: Side, values: Floats) -> Floats:
        """0 for an empty line."""
        return self.sums(side, values) / np.maximum(self.sums(side), 1)

    def column_scales(self) -> tuple[Floats, Floats]:
        """Each column's mean and standard deviation. One that never varies gets a tenth of its size."""
        centre = self.means("columns", self.values)
        spread = np.sqrt(self.means("columns", (self.values - centre[self.columns]) ** 2))
        size = np.where(centre == 0, 1, np.abs(centre))
        return centre, np.where(spread > 1e-9 * size, spread, size / 10)

    def dense(self) -> Floats:
        table = np.full(self.shape, np.nan)
        table[self.rows, self.columns] = self.values
        return table


def across(side: Side) -> Side:
    return "columns" if side == "rows" else "rows"
