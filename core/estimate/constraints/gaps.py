"""The part of a model that holds the gaps of which something is known, and draws them together."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from ..numerics.arrays import Flags, Floats, Indices, median
from ..numerics.copula import logistic_scores
from ..numerics.marginals import Marginals
from ..numerics.triplets import CellSet
from ..structure import Structure
from ..structure.shapes import opposite_cells
from .chains import Chains
from .equations import EXACT, Equations

_NUMBERS_AT_ONCE = 60_000  # Of draws times gaps. So many stay in the processor's cache.
_CLOSE_ENOUGH = 1e-8
_ROUGHLY = 1e-3  # Of the gaps' usual range.
_ORDER_ROUNDS = 4


@dataclass(frozen=True, eq=False)
class Ties:
    """What holds between the gaps, and how readily each gives way. Each array is (gaps,)."""

    equations: Equations
    along_rows: Chains
    along_columns: Chains
    groups: Indices  # Gaps that nothing ties to each other are in different groups.
    widths: Floats
    gains: Floats
    tolerance: float = EXACT  # What the equations may lack, as a share of their terms.

    def among(self, kept: Flags) -> "Ties":
        """Those of the `kept` gaps, which must be whole groups, and are numbered anew."""
        equations, _ = self.equations.with_terms(kept[self.equations.gaps])
        return Ties(
            replace(equations, gaps=(kept.cumsum() - 1)[equations.gaps]),
            self.along_rows.among(kept),
            self.along_columns.among(kept),
            self.groups[kept],
            self.widths[kept],
            self.gains[kept],
            self.tolerance,
        )

    def settle(self, values: Floats, lower: Floats, upper: Floats) -> tuple[Floats, Flags]:
        """Move `values` (n, gaps) until all holds. Also gives, as (n, gaps), the groups in which that failed."""
        if not len(self.equations) or len(self.along_rows.gaps) or len(self.along_columns.gaps):
            values = self._sorted(values)
        if not len(self.equations):
            return values, np.zeros(values.shape, bool)
        values = self.equations.rake(values, (lower, upper), self.widths, self.gains, self.groups, self.tolerance)
        for _ in range(_ORDER_ROUNDS):
            ordered = self._sorted(values)
            is_disordered = self._in_group_with(ordered != values)
            if not is_disordered.any():
                break
            # Sorting may have broken an equation. It is mended between fences that keep the order.
            fences = np.tile(lower, (len(values), 1)), np.tile(upper, (len(values), 1))
            self.along_rows.fence(ordered, *fences)
            self.along_columns.fence(ordered, *fences)
            mended = self.equations.rake(ordered, fences, self.widths, self.gains, self.groups, self.tolerance)
            is_stuck = self._are_unmet(mended)
            if is_stuck.any():
                freely = self.equations.rake(
                    mended, (lower, upper), self.widths, self.gains, self.groups, self.tolerance
                )
                mended = np.where(is_stuck, freely, mended)
            values = np.where(is_disordered, mended, values)
        return values, self._are_unmet(values) | self._in_group_with(self._sorted(values) != values)

    def _sorted(self, values: Floats) -> Floats:
        return self.along_columns.sorted(self.along_rows.sorted(values))

    def _are_unmet(self, values: Floats) -> Flags:
        shortfalls, sizes = self.equations.shortfalls(values)
        draws, unmet = np.nonzero(~(np.abs(shortfalls) <= max(_CLOSE_ENOUGH, self.tolerance) * sizes))
        marked = np.zeros(values.shape, bool)
        marked[draws, self.equations.gaps[self.equations.terms.starts[unmet]]] = True
        return self._in_group_with(marked)

    def _in_group_with(self, marked: Flags) -> Flags:
        """Which gaps (n, gaps) share a group with a marked one."""
        if not marked.any():
            return marked
        found, groups = np.unique(self.groups, return_inverse=True)
        draws, gaps = np.nonzero(marked)
        is_marked = np.zeros((len(marked), len(found)), bool)
        is_marked[draws, groups[gaps]] = True
        return is_marked[:, groups]


@dataclass(frozen=True, eq=False)
class CellValues:
    """Some cells' estimates, which take the place of the method's."""

    cells: CellSet
    numbers: Floats  # (3, cells): estimate, low, high; or (1, cells), where they are certain
    reasons: NDArray[np.uint8]

    def write(self, rows: Indices, columns: Indices, numbers: Floats, reasons: NDArray[np.uint8]) -> None:
        """Put them into the `numbers` (3, ...) and `reasons` (...) of some cells, in place."""
        inside, found = self.cells.find(rows, columns)
        numbers[:, inside] = self.numbers[:, found]
        reasons[inside] = self.reasons[found]


@dataclass(frozen=True, eq=False)
class ConstrainedGaps:
    """The gaps that have a limit, or are tied to other cells."""

    shown: CellValues
    marginals: Marginals  # What is drawn for each of those, before the ties are made to hold.
    is_bound: Flags  # Which of them a known total binds. It leaves them no error in common with their lines.
    ties: Ties
    copied: CellValues  # Gaps that repeat their mirror image or the rest of the diagonal, and a blank diagonal.
    column_of_row: Indices | None = None  # In a symmetric table, as in `Pairing`.
    row_of_column: Indices | None = None

    def representatives(self, rows: Indices, columns: Indices) -> tuple[Indices, Indices, Flags]:
        """The cell that stands for each, and whether it is its mirror image. A symmetric pair is estimated once."""
        return representatives(self.column_of_row, self.row_of_column, rows, columns)

    def tied_count(self, rows: Indices, columns: Indices) -> int:
        """How many terms of equations have to be worked through to draw some cells."""
        rows, columns, _ = self.representatives(rows, columns)
        _, wanted = self.shown.cells.find(rows, columns)
        return int(np.isin(self.ties.groups[self.ties.equations.gaps], self.ties.groups[wanted]).sum())

    def loosened(self) -> "ConstrainedGaps":
        """With equations that hold far more closely than the gaps are known, but not exactly. It halves the work."""
        relative = self.ties.widths / (np.abs(self.marginals.median) + self.ties.widths + 1e-300)
        if not len(self.ties.equations) or not relative.any():
            return self
        tolerance = max(_ROUGHLY * median(relative[relative > 0]), EXACT)
        return replace(self, ties=replace(self.ties, tolerance=tolerance))

    def untied(self) -> "ConstrainedGaps":
        """Without the equations. Each gap's draws still follow its own range."""
        equations, _ = self.ties.equations.with_terms(np.zeros(len(self.ties.equations.gaps), bool))
        ties = Ties(
            equations, Chains.none(), Chains.none(), np.arange(len(self.is_bound)), self.ties.widths, self.ties.gains
        )
        marginals = Marginals.of(self.shown.numbers, self.marginals.lower, self.marginals.upper)
        return replace(self, marginals=marginals, ties=ties)

    def draws(self, n: int, wanted: Indices, structure: Structure) -> Floats:
        """(n, wanted): draws of some of the gaps in `shown`. All that are tied to those are drawn with them."""
        kept = np.isin(self.ties.groups, self.ties.groups[wanted])
        places = (kept.cumsum() - 1)[wanted]
        ties = self.ties.among(kept)
        marginals = self.marginals.take(kept)
        rows, columns = np.divmod(self.shown.cells.keys[kept].astype(np.intp), self.shown.cells.width)
        drawn = np.empty((n, len(wanted)))
        batch = 2 * (_NUMBERS_AT_ONCE // (2 * len(rows) + 1) + 1)
        for start in range(0, n, batch):
            numbers = range(start, min(start + batch, n))
            counts = structure.rows.count, structure.columns.count
            scores = logistic_scores(numbers, rows, columns, *counts, is_alone=self.is_bound[kept])
            values, failed = ties.settle(marginals.at(scores), marginals.lower, marginals.upper)
            # A draw too wild to be brought into line gives way to the estimates, which are.
            drawn[start : start + batch] = np.where(failed, marginals.median, values)[:, places]
        return drawn


def representatives(
    column_of_row: Indices | None, row_of_column: Indices | None, rows: Indices, columns: Indices
) -> tuple[Indices, Indices, Flags]:
    """As `ConstrainedGaps.representatives`. Of a symmetric pair, it is the cell in the earlier row."""
    if column_of_row is None or row_of_column is None:
        return rows, columns, np.zeros((), bool)
    opposite_rows, opposite_columns, _ = opposite_cells(column_of_row, row_of_column, rows, columns)
    swapped = opposite_rows < rows
    return np.where(swapped, opposite_rows, rows), np.where(swapped, opposite_columns, columns), swapped
