"""Some of a table's lines made dense, with their estimates: what the grid, the heatmap and exports show."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ...caching import cached_property
from ...estimate import DERIVATIONS, WEAKNESSES, Prediction, Reason
from ...formats import ABSENT, Cell, Mark, Number, Text
from ..axis import Indices, locate
from ..table import Table
from .estimates import Estimates


def why_unused(text: Text) -> str:
    """Why a cell that holds text has no number."""
    return text.reason if text == ABSENT else f"The cell holds “{text.text}”. {text.reason}"


@dataclass(frozen=True, eq=False)
class Block:
    """The cells where the lines with these ids cross. Every array is (rows, columns)."""

    table: Table
    estimates: Estimates | None
    rows: Sequence[int]
    columns: Sequence[int]

    @classmethod
    def whole(cls, table: Table, estimates: Estimates | None) -> "Block":
        """Every line, in the sheet's order."""
        return cls(table, estimates, table.rows.ids, table.columns.ids)

    @cached_property
    def measured(self) -> NDArray[np.float64]:
        """The entered numbers, or the figures that the cells' lines combine to; NaN elsewhere."""
        return self._spread(self.table.numbers["value"])

    @cached_property
    def counts(self) -> NDArray[np.float64]:
        """How many answers each of those rests on. All NaN in a table without counts."""
        combined = self.table.combined
        return (
            self._spread(combined.counts)
            if combined and self.table.has_counts
            else np.full(self.measured.shape, np.nan)
        )

    @cached_property
    def sizes(self) -> NDArray[np.float64]:
        """How many lines each of those combines. All NaN in a table without lines."""
        combined = self.table.combined
        return self._spread(combined.sizes) if combined else np.full(self.measured.shape, np.nan)

    @cached_property
    def entered(self) -> NDArray[np.float64]:
        """The measured numbers that are shown: in the view of best estimates, only those that have none."""
        return np.where(np.isnan(self.best.values), self.measured, np.nan) if self.table.view.is_best else self.measured

    def _spread(self, of_numbers: NDArray[Any]) -> NDArray[np.float64]:
        values = np.full((len(self.rows), len(self.columns)), np.nan)
        inside, i, j = self._numbers
        values[i, j] = of_numbers[inside]
        return values

    @cached_property
    def _numbers(self) -> tuple[Indices, Indices, Indices]:
        """Which of the table's numbers lie in the block, and in which of its rows and columns."""
        table = self.table
        inside = np.flatnonzero(table.within(self.rows, self.columns))
        i = locate(table.rows.id_array, self.rows)[table.positions[0][inside]]
        j = locate(table.columns.id_array, self.columns)[table.positions[1][inside]]
        return inside, i, j

    @cached_property
    def estimated(self) -> Prediction:
        """The estimates that the sheet shows: of gaps and limits, and no weak one if it leaves those blank."""
        return self.best if self.table.view.is_best else self._shown(False, ~np.isnan(self.measured))

    @cached_property
    def best(self) -> Prediction:
        """The best estimate of each cell, measured or not, with the range of its true figure."""
        return self._shown(True, self._left_out)

    def _shown(self, is_best: bool, hidden: NDArray[np.bool_]) -> Prediction:
        if self.estimates is None:
            blank = np.full(self.measured.shape, np.nan)
            return Prediction(blank, blank, blank, np.zeros(blank.shape, np.uint8))
        found = self.estimates.at(self.rows, self.columns, is_best)
        hidden = hidden | self._in_left_out_line
        if words := self.table.texts.keys() - self.table.limits.keys():
            hidden |= self.marked(*zip(*words, strict=True))
        if self.table.settings.blank_weak:
            hidden |= found.is_weak
        return Prediction(
            values=np.where(hidden, np.nan, found.values),
            low=np.where(hidden, np.nan, found.low),
            high=np.where(hidden, np.nan, found.high),
            reason=np.where(self._in_left_out_line, np.uint8(Reason.LEFT_OUT), found.reason),
        )

    @property
    def provisional(self) -> NDArray[np.bool_]:
        """Which of the estimates that the sheet shows are provisional."""
        is_shown = ~np.isnan(self.estimated.values)
        return is_shown & (self.estimates is not None and self.estimates.are_provisional(self.rows, self.columns))

    @property
    def completed(self) -> NDArray[np.float64]:
        """Entered numbers and estimates together."""
        return np.where(np.isnan(self.estimated.values), self.entered, self.estimated.values)

    @property
    def comparable(self) -> NDArray[np.bool_]:
        """The cells that count in a ranking or a colour scale: those that are neither left out nor in a total."""
        excluded = self._in_left_out_line | self._left_out
        if self.estimates:
            excluded |= self._in_lines(self.estimates.totals("rows"), self.estimates.totals("columns"))
        return ~excluded

    @cached_property
    def cells(self) -> list[list[Cell]]:
        """Each cell as it is shown, row by row."""
        entries = self.table.entries(self.rows, self.columns)
        limits = self.table.limits
        found = self.estimated
        numbers = np.array([found.values, found.low, found.high])
        values, lows, highs = np.where(np.isnan(numbers), np.array(None), numbers).tolist()
        cells = []
        for row, *in_row in zip(self.rows, values, lows, highs, found.reason.tolist(), strict=True):
            line = []
            for column, value, low, high, reason in zip(self.columns, *in_row, strict=True):
                entry = entries.get((row, column))
                if entry is None or value is not None or (row, column) in limits:
                    limit = limits.get((row, column))
                    line.append(Cell(limit, value, low, high, WEAKNESSES[reason], DERIVATIONS[reason]))
                elif isinstance(entry, Number):
                    line.append(Cell(entry, entry.value, entry.value, entry.value))
                else:
                    line.append(Cell(entry, reason=why_unused(entry)))
            cells.append(line)
        return cells

    def marked(self, row_ids: ArrayLike, column_ids: ArrayLike) -> NDArray[np.bool_]:
        """True at each of the given cells that lies in the block."""
        i = locate(row_ids, self.rows)
        j = locate(column_ids, self.columns)
        inside = (i >= 0) & (j >= 0)
        marks = np.zeros((len(self.rows), len(self.columns)), bool)
        marks[i[inside], j[inside]] = True
        return marks

    @property
    def _left_out(self) -> NDArray[np.bool_]:
        return np.asarray(self._spread(self.table.numbers["mark"]) == Mark.LEFT_OUT)

    @cached_property
    def _in_left_out_line(self) -> NDArray[np.bool_]:
        return self._in_lines(self.table.settings.left_out, self.table.settings.left_out)

    def _in_lines(self, row_ids: Sequence[int], column_ids: Sequence[int]) -> NDArray[np.bool_]:
        return np.isin(self.rows, row_ids)[:, None] | np.isin(self.columns, column_ids)
