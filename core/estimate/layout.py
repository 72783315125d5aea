"""Which lines of a table take part in a fit, and how the others are filled afterwards."""

from dataclasses import dataclass
from itertools import compress
from typing import Self

import numpy as np
from numpy.typing import NDArray

from . import sequences
from .arrays import Flags, Floats
from .problem import Problem
from .steps import fill_steps
from .support import Reason
from .totals import fill_total, split_total, total_rows


@dataclass(frozen=True, eq=False)
class Lines:
    """A table's rows, or its columns. Every array has one entry a line."""

    labels: tuple[str, ...]
    totals: Flags
    empty: Flags
    places: Floats | None  # NaN off the sequence

    @classmethod
    def of(cls, labels: tuple[str, ...], totals: Flags, values: Floats) -> Self:
        """Describe the rows of `values` (rows, columns), from which the totals have been blanked."""
        empty = (~np.isnan(values)).sum(1) == 0
        # A spare line that is empty and not yet named does not break a sequence.
        for members in (~totals, ~totals & ~empty)[: 1 + empty.any()]:
            names = list(compress(labels, members))
            found = sequences.places(names)
            if found is not None and not sequences.are_identifiers(names, values[members]):
                places = np.full(len(labels), np.nan)
                places[members] = found
                return cls(labels, totals, empty, places)
        return cls(labels, totals, empty, None)

    @property
    def fitted(self) -> Flags:
        return ~self.totals & ~self.empty

    @property
    def fitted_labels(self) -> tuple[str, ...]:
        return tuple(compress(self.labels, self.fitted))

    @property
    def fitted_places(self) -> Floats | None:
        return None if self.places is None or self.fitted.sum() < 3 else self.places[self.fitted]

    def fill_rest(self, table: Floats, filled: Floats, reason: NDArray[np.uint8]) -> None:
        """Fill empty steps and totals of these rows, in place, in `filled` (3, rows, columns) and `reason`."""
        if self.places is not None:
            reason[fill_steps(filled, self.places, self.fitted)] = Reason.EMPTY_STEP
        for row in np.flatnonzero(self.totals):
            total = table[row]
            only_total = self.fitted[:, None] & np.isnan(table[self.fitted]).all(0) & ~np.isnan(total)
            filled[:, only_total], reason[only_total] = split_total(total, table)[:, only_total], Reason.ONLY_TOTAL
            filled[:, row] = np.where(np.isnan(total), fill_total(total, filled[:, ~self.totals]), total)


def lay_out(table: Floats, problem: Problem) -> tuple[Lines, Lines]:
    """Describe both axes of `table` (rows, columns). A line that holds only its total counts as empty."""
    rows, columns = problem.rows, problem.columns
    row_totals, column_totals = total_rows(table, rows), total_rows(table.T, columns)
    row_totals[list(problem.ordinary_rows)] = column_totals[list(problem.ordinary_columns)] = False
    parts = np.where(row_totals[:, None] | column_totals, np.nan, table)
    return Lines.of(rows, row_totals, parts), Lines.of(columns, column_totals, parts.T)
