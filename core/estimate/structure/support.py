"""A table's structure, and what it says of each gap: why its estimate is weak, or why it has none."""

from dataclasses import dataclass, replace
from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

from ...caching import cached_property
from ..numerics.arrays import Flags, Floats, Indices
from ..numerics.triplets import Side
from .bounds import Bounds


class Reason(IntEnum):
    """Why an estimate is weak or certain, or a gap blank. `REASONS` has the sentence for each."""

    NONE = 0
    EMPTY_ROW = 1
    EMPTY_COLUMN = 2
    EMPTY_STEP = 3
    UNCONNECTED = 4
    ONE_IN_ROW = 5
    ONE_IN_COLUMN = 6
    BEFORE_ROW = 7
    AFTER_ROW = 8
    BEFORE_COLUMN = 9
    AFTER_COLUMN = 10
    TWO_IN_ROW = 11
    TWO_IN_COLUMN = 12
    LONE_TOTAL = 13
    ONLY_TOTAL = 14
    ABSENT = 15
    LEFT_OUT = 16
    DIAGONAL = 17
    ONLY_LIMITS = 18
    FROM_TOTAL = 19
    FROM_MIRROR = 20
    FROM_PRODUCT = 21
    FROM_PARTS = 22
    FROM_DIAGONAL = 23
    ONLY_FACTS = 24
    EMPTY_LAYER = 25


_SENTENCES = {
    Reason.NONE: None,
    Reason.EMPTY_ROW: "Its row has no values.",
    Reason.EMPTY_COLUMN: "Its column has no values.",
    Reason.EMPTY_STEP: "This step has no values, so it is read from the steps on either side.",
    Reason.UNCONNECTED: "No values link its row to its column.",
    Reason.ONE_IN_ROW: "It rests on one value in its row.",
    Reason.ONE_IN_COLUMN: "It rests on one value in its column.",
    Reason.BEFORE_ROW: "It lies before the first value in its row.",
    Reason.AFTER_ROW: "It lies after the last value in its row.",
    Reason.BEFORE_COLUMN: "It lies before the first value in its column.",
    Reason.AFTER_COLUMN: "It lies after the last value in its column.",
    Reason.TWO_IN_ROW: "It rests on two values in its row.",
    Reason.TWO_IN_COLUMN: "It rests on two values in its column.",
    Reason.LONE_TOTAL: "It is a total with nothing to work it out from.",
    Reason.ONLY_TOTAL: "It rests on a total alone.",
    Reason.ABSENT: "It is marked as not existing.",
    Reason.LEFT_OUT: "Its row or column is left out of the fit.",
    Reason.DIAGONAL: "Its row and its column are the same thing, and the whole diagonal is blank.",
    Reason.ONLY_LIMITS: "It rests on limits alone.",
    Reason.FROM_TOTAL: "It follows from the total.",
    Reason.FROM_MIRROR: "It follows from the opposite cell, as the table is symmetric.",
    Reason.FROM_PRODUCT: "It follows from two other cells, as one is the product of the others.",
    Reason.FROM_PARTS: "It is a total, and follows from the cells that it adds up with.",
    Reason.FROM_DIAGONAL: "It follows from the rest of the diagonal.",
    Reason.ONLY_FACTS: "Its row or column has no values, so it rests on facts.",
    Reason.EMPTY_LAYER: "Its layer has no values.",
}
# Index it with one reason, or with an array of them.
REASONS: NDArray[np.object_] = np.array([_SENTENCES[reason] for reason in Reason], object)
_DETERMINES = np.array([reason.name.startswith("FROM_") for reason in Reason])
# The same sentences in two parts, each with None for the other's reasons.
WEAKNESSES: NDArray[np.object_] = np.where(_DETERMINES, np.array(None), REASONS)
DERIVATIONS: NDArray[np.object_] = np.where(_DETERMINES, REASONS, np.array(None))
IS_WEAK: Flags = WEAKNESSES.astype(bool)


def _transposed(reason: Reason) -> Reason:
    name = reason.name
    return Reason[name.replace("ROW", "COLUMN") if "ROW" in name else name.replace("COLUMN", "ROW")]


TRANSPOSED_REASONS = np.array([_transposed(reason) for reason in Reason], np.uint8)  # With rows and columns swapped.


@dataclass(frozen=True, eq=False)
class LineStructure:
    """The rows, or the columns. Every array has one entry a line."""

    count: Indices  # Of the values that are fitted, so 0 for a total.
    totals: Flags
    block: Indices  # Lines that a chain of known cells links have the same number; -1 if nothing is fitted.
    steps: Floats | None  # If the labels are a sequence, each one's place in it; NaN for a line outside it.
    span: Floats | None  # (2, lines): each one's first and last known step, if the other side has steps.

    @cached_property
    def fitted(self) -> Flags:
        """The lines that take part in the fit."""
        return self.count > 0

    @cached_property
    def is_sequence(self) -> bool:
        """Whether enough steps have values for a method to follow them."""
        return self.steps is not None and int(self.fitted.sum()) >= 3

    @cached_property
    def empty_steps(self) -> Flags:
        """Steps with no values, between steps that have some. They are interpolated."""
        if self.steps is None or not self.fitted.any():
            return np.zeros_like(self.totals)
        present = self.steps[self.fitted]
        inside: Flags = ~self.fitted & (self.steps > present.min()) & (self.steps < present.max())
        return inside

    def brackets(self) -> tuple[Indices, Indices]:
        """The fitted lines in the order of their steps, and the position among them that follows each empty step."""
        assert self.steps is not None
        lines = np.flatnonzero(self.fitted)
        lines = lines[np.argsort(self.steps[lines])]
        return lines, np.searchsorted(self.steps[lines], self.steps[self.empty_steps])


@dataclass(frozen=True, eq=False)
class Structure:
    """All that is known of a table before a method runs. Its methods take index arrays that broadcast."""

    rows: LineStructure
    columns: LineStructure
    mixed_units: bool  # Whether each column has a unit of its own.
    bounds: Bounds
    totals_include_gaps: bool | None = None  # Whether totals were taken to count the gaps; None if there is no total.
    shapes: tuple[str, ...] = ()  # Of "symmetric", "blank diagonal", "order", "product" and "shares".

    @property
    def shape(self) -> tuple[int, int]:
        """The number of rows and of columns."""
        return len(self.rows.count), len(self.columns.count)

    def lines(self, side: Side) -> LineStructure:
        """The rows, or the columns."""
        return self.rows if side == "rows" else self.columns

    def transposed(self) -> "Structure":
        """That of the table on its side, whose columns then share no unit and only the loosest bounds."""
        return replace(
            self, rows=self.columns, columns=self.rows, mixed_units=False, bounds=self.bounds.loosest(self.shape[0])
        )

    def in_total(self, rows: Indices, columns: Indices) -> Flags:
        """Which cells lie in a total row or a total column."""
        return self.rows.totals[rows] | self.columns.totals[columns]

    def unconnected(self, rows: Indices, columns: Indices) -> Flags:
        """Which cells have a fitted row and a fitted column that no chain of known cells links."""
        row_block = self.rows.block[rows]
        column_block = self.columns.block[columns]
        apart: Flags = (row_block != column_block) & (row_block >= 0) & (column_block >= 0)
        return apart

    def reasons_in_new_rows(self, given: Flags, blank: Flags) -> NDArray[np.uint8]:
        """As `reasons`, for every cell of rows that have values at `given` (n, columns) and took no part in the fit."""
        columns = self.columns
        in_row = (given & columns.fitted).sum(1, keepdims=True)
        applies = {
            Reason.LONE_TOTAL: blank & columns.totals,
            Reason.EMPTY_COLUMN: blank,
            Reason.EMPTY_ROW: in_row == 0,
            Reason.EMPTY_STEP: columns.empty_steps,
            Reason.ONE_IN_ROW: in_row == 1,
            Reason.ONE_IN_COLUMN: columns.count == 1,
            Reason.TWO_IN_ROW: (in_row == 2) & (np.count_nonzero(columns.fitted) > 5),
            Reason.TWO_IN_COLUMN: (columns.count == 2) & (np.count_nonzero(self.rows.fitted) > 5),
        }
        return np.select(list(applies.values()), [np.uint8(reason) for reason in applies], np.uint8(Reason.NONE))

    def reasons(self, rows: Indices, columns: Indices, blank: Flags) -> NDArray[np.uint8]:
        """The gravest `Reason` that applies to each cell, were it a gap. `blank` marks those with no estimate."""
        in_row = self.rows.count[rows]
        in_column = self.columns.count[columns]
        applies = {
            Reason.EMPTY_ROW: blank & ((in_row == 0) & ~self.rows.totals[rows]),
            Reason.EMPTY_COLUMN: blank & ((in_column == 0) & ~self.columns.totals[columns]),
            Reason.LONE_TOTAL: blank,
            Reason.EMPTY_STEP: self.rows.empty_steps[rows] | self.columns.empty_steps[columns],
            Reason.NONE: (in_row == 0) | (in_column == 0),  # A total that was summed from its parts.
            Reason.UNCONNECTED: self.unconnected(rows, columns),
            Reason.ONE_IN_ROW: in_row == 1,
            Reason.ONE_IN_COLUMN: in_column == 1,
        }
        if self.columns.is_sequence and self.columns.steps is not None and self.rows.span is not None:
            applies[Reason.BEFORE_ROW] = self.columns.steps[columns] < self.rows.span[0, rows]
            applies[Reason.AFTER_ROW] = self.columns.steps[columns] > self.rows.span[1, rows]
        if self.rows.is_sequence and self.rows.steps is not None and self.columns.span is not None:
            applies[Reason.BEFORE_COLUMN] = self.rows.steps[rows] < self.columns.span[0, columns]
            applies[Reason.AFTER_COLUMN] = self.rows.steps[rows] > self.columns.span[1, columns]
        # Two values are few only in a line that has room for many more.
        applies[Reason.TWO_IN_ROW] = (in_row == 2) & (np.count_nonzero(self.columns.fitted) > 5)
        applies[Reason.TWO_IN_COLUMN] = (in_column == 2) & (np.count_nonzero(self.rows.fitted) > 5)
        found = np.zeros(np.broadcast(rows, columns, blank).shape, np.uint8)
        for reason, where in reversed(applies.items()):
            if where.any():
                np.copyto(found, np.uint8(reason), where=where)
        return found
