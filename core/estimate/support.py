"""How much each gap has to rest on: why an estimate is weak, and whether a table can be checked at all."""

from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

from .arrays import Flags, Floats, Indices
from .grid import Grid


class Reason(IntEnum):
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


REASONS = (
    "",
    "Its row has no values.",
    "Its column has no values.",
    "This step has no values, so it is read from the steps on either side.",
    "No values link its row to its column.",
    "It rests on one value in its row.",
    "It rests on one value in its column.",
    "It lies before the first value in its row.",
    "It lies after the last value in its row.",
    "It lies before the first value in its column.",
    "It lies after the last value in its column.",
    "It rests on two values in its row.",
    "It rests on two values in its column.",
    "It is a total with nothing to work it out from.",
    "It rests on a total alone.",
    "It is marked as not existing.",
    "Its row or column is left out of the fit.",
)
Blocks = tuple[Indices, Indices]


def blocks(known: Flags) -> Blocks:
    """Number each row and each column by its block: lines that a chain of known cells links share one."""
    of_row, of_column = np.full(known.shape[0], -1), np.full(known.shape[1], -1)
    count = 0
    while (of_row < 0).any():
        rows = np.array([of_row.argmin()])
        while len(rows):
            of_row[rows] = count
            columns = known[rows].any(0) & (of_column < 0)
            of_column[columns] = count
            rows = np.flatnonzero(known[:, columns].any(1) & (of_row < 0))
        count += 1
    return of_row, of_column


def too_few(known: Flags) -> bool:
    """Whether hiding a value to test the rest would prove nothing."""
    spare = known.sum() - (sum(known.shape) - 1)  # Beyond what fixes a level for each row and column.
    return bool(min(known.shape) < 2 or (known.sum() < 8 and spare < 2))


def weak_reasons(grid: Grid, linked: Blocks) -> NDArray[np.uint8]:
    """The gravest `Reason` that applies to each cell, were it a gap."""
    in_row, in_column = grid.known.sum(1, keepdims=True), grid.known.sum(0)
    height, width = grid.known.shape
    before_row, after_row = _beyond(grid.known, grid.column_places)
    before_column, after_column = _beyond(grid.known.T, grid.row_places)
    applies = {
        Reason.UNCONNECTED: linked[0][:, None] != linked[1],
        Reason.ONE_IN_ROW: in_row == 1,
        Reason.ONE_IN_COLUMN: in_column == 1,
        Reason.BEFORE_ROW: before_row,
        Reason.AFTER_ROW: after_row,
        Reason.BEFORE_COLUMN: before_column.T,
        Reason.AFTER_COLUMN: after_column.T,
        # Two values are few only in a line that has room for many more.
        Reason.TWO_IN_ROW: (in_row == 2) & (width > 5),
        Reason.TWO_IN_COLUMN: (in_column == 2) & (height > 5),
    }
    return np.select(list(applies.values()), [np.uint8(reason) for reason in applies], np.uint8(Reason.NONE))


def _beyond(known: Flags, places: Floats | None) -> tuple[Flags, Flags]:
    """The cells before each row's first known step, and those after its last."""
    if places is None:
        return np.zeros_like(known), np.zeros_like(known)
    first = np.where(known, places, np.inf).min(1, keepdims=True)
    last = np.where(known, places, -np.inf).max(1, keepdims=True)
    return places < first, places > last
