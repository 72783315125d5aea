"""How much each gap of a sparse table has to rest on."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from ..arrays import Flags, Floats, Indices
from ..support import Reason
from .cells import Cells, Lines


@dataclass(frozen=True, eq=False)
class LineSupport:
    """Every array has one entry a line."""

    count: Indices  # Of the values that took part in the fit.
    block: Indices
    totals: Flags
    places: Floats | None  # Where these lines are a sequence; NaN off it.
    span: Floats | None  # (2, lines): each one's first and last known step, where the other side is a sequence.

    @property
    def empty_steps(self) -> Flags:
        """Lines with no values between steps that have some."""
        if self.places is None:
            return np.zeros_like(self.totals)
        present = self.places[self.count > 0]
        inside: Flags = (self.count == 0) & (self.places > present.min()) & (self.places < present.max())
        return inside

    @property
    def blank(self) -> Flags:
        blank: Flags = (self.count == 0) & ~self.empty_steps
        return blank


@dataclass(frozen=True, eq=False)
class Support:
    rows: LineSupport
    columns: LineSupport

    @classmethod
    def of(cls, cells: Cells, totals: tuple[Flags, Flags], places: tuple[Floats | None, Floats | None]) -> Self:
        rows, columns, (of_row, of_column) = cells.rows, cells.columns, _blocks(cells)
        return cls(
            LineSupport(rows.count, of_row, totals[0], places[0], _span(rows, columns, places[1])),
            LineSupport(columns.count, of_column, totals[1], places[1], _span(columns, rows, places[0])),
        )

    def unconnected(self, rows: Indices, columns: Indices) -> Flags:
        down, across = self.rows.block[rows], self.columns.block[columns]
        apart: Flags = (down != across) & (down >= 0) & (across >= 0)
        return apart

    def reasons(self, rows: Indices, columns: Indices) -> NDArray[np.uint8]:
        """The gravest `Reason` that applies to each cell, were it a gap."""
        down, across = self.rows, self.columns
        in_row, in_column = down.count[rows], across.count[columns]
        applies = {
            Reason.EMPTY_ROW: (down.blank & ~down.totals)[rows],
            Reason.EMPTY_COLUMN: (across.blank & ~across.totals)[columns],
            Reason.LEFT_OUT: down.totals[rows] | across.totals[columns],
            Reason.EMPTY_STEP: (in_row == 0) | (in_column == 0),
            Reason.UNCONNECTED: self.unconnected(rows, columns),
            Reason.ONE_IN_ROW: in_row == 1,
            Reason.ONE_IN_COLUMN: in_column == 1,
        }
        if down.span is not None and across.places is not None:
            applies[Reason.BEFORE_ROW] = across.places[columns] < down.span[0, rows]
            applies[Reason.AFTER_ROW] = across.places[columns] > down.span[1, rows]
        if across.span is not None and down.places is not None:
            applies[Reason.BEFORE_COLUMN] = down.places[rows] < across.span[0, columns]
            applies[Reason.AFTER_COLUMN] = down.places[rows] > across.span[1, columns]
        applies[Reason.TWO_IN_ROW] = (in_row == 2) & (len(across.count) > 5)
        applies[Reason.TWO_IN_COLUMN] = (in_column == 2) & (len(down.count) > 5)
        return np.select(list(applies.values()), [np.uint8(reason) for reason in applies], np.uint8(Reason.NONE))


def _span(lines: Lines, steps: Lines, places: Floats | None) -> Floats | None:
    if places is None:
        return None
    span = np.array([[np.inf], [-np.inf]]).repeat(lines.length, 1)
    np.minimum.at(span[0], lines.index, places[steps.index])
    np.maximum.at(span[1], lines.index, places[steps.index])
    return span


def _blocks(cells: Cells) -> tuple[Indices, Indices]:
    """Number the lines by block, -1 if empty. Each round hooks trees onto smaller roots and then flattens them."""
    height = cells.rows.length
    root, ends = np.arange(sum(cells.shape)), (cells.rows.index, cells.columns.index + height)
    while len(ends[0]):
        np.minimum.at(root, np.maximum(*ends), np.minimum(*ends))
        while ((above := root[root]) != root).any():
            root = above
        ends = root[ends[0]], root[ends[1]]
        apart = np.flatnonzero(ends[0] != ends[1])
        ends = ends[0][apart], ends[1][apart]
    used = np.concatenate([cells.rows.count, cells.columns.count]) > 0
    block = np.full(len(root), -1)
    block[used] = np.unique(root[used], return_inverse=True)[1]
    return block[:height], block[height:]
