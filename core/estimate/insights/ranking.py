"""Cells, rows or columns from high to low, and whether the first of them truly leads."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Flags, Floats, Indices
from ..model import Model
from .effects import Effects
from .known import Known, Side, across

REACH = 1.645  # Standard deviations to either end of a 90% range.


@dataclass(frozen=True, eq=False)
class Ranking:
    """Every array has one entry a place, the highest first."""

    index: Indices  # Of the row or column in that place.
    values: Floats
    low: Floats  # The 90% range; NaN with too few values to give one.
    high: Floats
    estimated: Flags

    @property
    def contenders(self) -> Flags:
        """The first, and those that it is not ahead of by more than their two ranges allow."""
        lead = self.values[:1] - self.values
        doubt = np.hypot(self.values[:1] - self.low[:1], self.high - self.values)
        return ~(lead > doubt)

    @property
    def tied(self) -> int:
        """How many cannot be told apart for first place: 1 is a clear leader."""
        return int(self.contenders.sum())

    def at(self, places: Indices) -> "Ranking":
        return Ranking(*(array[places] for array in vars(self).values()))

    def sorted(self) -> "Ranking":
        """Without its blanks."""
        order = np.argsort(-self.values, kind="stable")
        return self.at(order[~np.isnan(self.values[order])])


def rank_cells(known: Known, model: Model, side: Side, line: int, estimated_only: bool) -> Ranking:
    """The cells of a row, or of a column. `known` holds the suspects too.

    Where each column has a unit of its own, a row's cells are given in standard deviations above their column's mean.
    """
    others = np.flatnonzero(~(model.total_columns if side == "rows" else model.total_rows))
    found = model.predict(line, others) if side == "rows" else model.predict(others, line)
    numbers = np.array([found.values, found.low, found.high])
    if side == "rows" and model.accuracy.mixed_units:
        centre, unit = known.column_scales()
        numbers = (numbers - centre[others]) / unit[others]
    estimated = ~np.isin(others, known.lines(across(side))[known.lines(side) == line])
    ranking = Ranking(others, numbers[0], numbers[1], numbers[2], estimated)
    return (ranking.at(np.flatnonzero(estimated)) if estimated_only else ranking).sorted()


def rank_effects(known: Known, effects: Effects, side: Side, mixed_units: bool) -> Ranking:
    """Each row by its value in a typical column, or each column by its value in a typical row.

    Where each column has a unit of its own, rows are given in standard deviations, and columns cannot be compared.
    """
    count = known.sums(side)
    lines = np.flatnonzero((count > 0) & (side == "rows" or not mixed_units))
    reach = REACH * effects.noise / np.sqrt(count[lines])
    z = effects.level + effects.of(side)[lines] + np.array([[0], [-1], [1]]) * reach
    values, low, high = z - effects.level if mixed_units else effects.scale.back(z, 0)
    return Ranking(lines, values, low, high, np.zeros(len(lines), bool)).sorted()
