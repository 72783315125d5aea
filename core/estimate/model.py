"""What a fit returns.

A model holds no entered value. A sheet shows its last model while the next is being fitted, so a model that knew the
values would show one that has just been deleted. `predict` leaves the observed cells blank, and `complete` takes their
values from the observations that it is given.
"""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..caching import cached_property
from .accuracy import Accuracy
from .constraints.gaps import ConstrainedGaps
from .foldin.edits import SettledRow, follow_edits
from .foldin.row_model import RowModel
from .numerics import npz
from .numerics.arrays import Flags, Floats, Indices
from .numerics.copula import logistic_scores
from .numerics.marginals import Marginals
from .numerics.triplets import CellSet
from .observations import Observations
from .structure import IS_WEAK, Reason, Structure
from .structure.support import TRANSPOSED_REASONS

_QUICK_TERMS = 2_000_000


@dataclass(frozen=True, eq=False)
class Prediction:
    """Estimates with their 90% ranges. The four arrays have one shape."""

    values: NDArray[np.float64]  # NaN where there is no estimate.
    low: NDArray[np.float64]  # NaN also where there are too few values to give a range.
    high: NDArray[np.float64]
    reason: NDArray[np.uint8]  # A `Reason`: why the estimate is weak or certain, or the gap blank.

    @property
    def is_weak(self) -> Flags:
        """Which estimates are weak, or gaps blank. One that follows from other cells has a reason, but is not weak."""
        return IS_WEAK[self.reason]


@dataclass(frozen=True, eq=False)
class Model(ABC):
    """A fitted table. Rows and columns are the codes of the observations that it was fitted on."""

    structure: Structure
    accuracy: Accuracy
    notes: tuple[str, ...]
    # (n, 2): the row and column of each value that was left out of the fit as a typo, the likeliest first
    suspects: Indices = field(default_factory=lambda: np.empty((0, 2), np.intp), kw_only=True)
    implied: Floats = field(default_factory=lambda: np.empty(0), kw_only=True)  # (n,): the estimate at each suspect
    constrained: ConstrainedGaps | None = field(default=None, kw_only=True)
    learned_rows: RowModel | None = field(default=None, kw_only=True)  # Read it as `row_model`.

    def predict(self, row_index: ArrayLike, column_index: ArrayLike) -> Prediction:
        """The estimates at two index arrays, which broadcast. A cell that was observed is NaN."""
        numbers, reason = self._estimates(*self._codes(row_index, column_index))
        return Prediction(numbers[0], numbers[1], numbers[2], reason)

    def best(self, row_index: ArrayLike, column_index: ArrayLike) -> Prediction:
        """The best estimate of each true figure. Only a model of records has one where a cell was measured."""
        return self.predict(row_index, column_index)

    def layer(self, codes: Sequence[int | None]) -> "Model":
        """The model of one layer, from a label's code for each or None to pool it. A plain table has only itself."""
        return self

    def complete(self, observations: Observations, row_index: ArrayLike, column_index: ArrayLike) -> Prediction:
        """As `predict`, but a cell of `observations` comes back unchanged, as all three numbers."""
        rows, columns = self._codes(row_index, column_index)
        numbers, reason = self._estimates(rows, columns)
        observed, found = observations.cells.find(rows, columns)
        numbers[:, observed] = observations.values[found]
        return Prediction(numbers[0], numbers[1], numbers[2], np.where(observed, np.uint8(Reason.NONE), reason))

    def fold_in(self, values: ArrayLike, rows: ArrayLike | None = None, before: Floats | None = None) -> Prediction:
        """Estimate rows from their own `values` (n, columns), which have NaN for gaps. No row affects another.

        `rows` (n,) has the fitted row that each is an edited form of, or -1 for a new one. `before` (n, columns) then
        has its values as they were fitted. The result is NaN at the given cells, in totals and in empty columns.
        """
        return self.fold_in_with_scores(values, rows, before)[0]

    def fold_in_with_scores(
        self, values: ArrayLike, rows: ArrayLike | None = None, before: Floats | None = None
    ) -> tuple[Prediction, Floats]:
        """`fold_in`, and scores (n, columns) as `ranking_scores` gives. They tell apart estimates that meet a bound."""
        table = np.asarray(values, float)
        structure = self.structure
        width = structure.shape[1]
        if table.ndim != 2 or table.shape[1] != width or np.isinf(table).any():
            raise ValueError(f"Each row must have {width} cells, each a finite number or NaN.")
        codes = np.full(len(table), -1) if rows is None else np.asarray(rows, np.intp).reshape(len(table))
        numbers = np.empty((3, *table.shape))
        scores = np.empty(table.shape)
        reason = np.zeros(table.shape, np.uint8)
        is_new = codes < 0
        for line in np.flatnonzero(~is_new):
            settled = self._settled_row(codes[line])
            is_new[line] = settled.is_empty
            if not settled.is_empty:
                assert before is not None
                numbers[:, line], scores[line] = follow_edits(self.row_model, settled, table[line], before[line])
                reason[line] = settled.lasting_reasons
        if is_new.any():
            scores[is_new], low, high = self.estimate_new_rows(table[is_new])
            numbers[:, is_new] = structure.bounds.clip_ranges(scores[is_new], low, high, np.arange(width))
        if self.accuracy.verdict == "too_few":
            numbers[1:] = np.nan
        given = ~np.isnan(table)
        reason = np.where(reason, reason, structure.reasons_in_new_rows(given, blank=np.isnan(numbers[0])))
        numbers[:, given] = np.nan
        reason[given] = Reason.NONE
        return Prediction(numbers[0], numbers[1], numbers[2], reason), np.where(np.isnan(numbers[0]), -np.inf, scores)

    def estimate_new_rows(self, values: Floats) -> Floats:
        """Estimate, low and high (3, n, columns) from `values` (n, columns). `fold_in` bounds and blanks them."""
        return self.row_model.estimate(values)

    @cached_property
    def row_model(self) -> RowModel:
        """What the rows have in common."""
        return self.learned_rows or self._derive_row_model()

    def _derive_row_model(self) -> RowModel:
        """The row model of a fit that kept none. Here it has nothing to say."""
        return RowModel.blank(self.structure.shape[1])

    def _settled_row(self, row: int) -> SettledRow:
        rows, columns = np.broadcast_arrays(*self._codes(row, np.arange(self.structure.shape[1])))
        numbers, reason = self._estimates(rows[:1], columns)
        return SettledRow(
            numbers=numbers,
            unbounded=numbers[0],
            limits=self.gap_limits(rows, columns),
            reason=reason,
            is_total=self.structure.in_total(rows, columns),
            is_suspect=self.suspect_cells.find(rows, columns)[0],
        )

    def gap_limits(self, rows: Indices, columns: Indices) -> Floats:
        """(2, cells): the least and the most that some gaps may be. Both are NaN where a known total binds one."""
        bounds = self.structure.bounds
        limits = np.array([bounds.floor[columns], bounds.upper[columns]])
        if self.constrained:
            inside, found = self.constrained.shown.cells.find(*self.constrained.representatives(rows, columns)[:2])
            own = self.constrained.marginals.take(found)
            limits[:, inside] = np.where(self.constrained.is_bound[found], np.nan, [own.lower, own.upper])
        return limits

    def draws(self, n: int, row_index: ArrayLike, column_index: ArrayLike) -> Floats:
        """(n, ...): joint draws at two index arrays, which broadcast. They are NaN wherever `predict` is.

        A cell's k-th draw is always the same, whatever `n` is and whichever other cells are asked for.
        """
        rows, columns = np.broadcast_arrays(*self._codes(row_index, column_index))
        return self._draws(n, rows.ravel(), columns.ravel()).reshape(n, *rows.shape)

    def complete_draws(
        self, observations: Observations, n: int, row_index: ArrayLike, column_index: ArrayLike
    ) -> Floats:
        """As `draws`, but a cell of `observations` has its own value in every draw."""
        drawn = self.draws(n, row_index, column_index)
        observed, found = observations.cells.find(*self._codes(row_index, column_index))
        drawn[:, observed] = observations.values[found]
        return drawn

    def tied_count(self, row_index: ArrayLike, column_index: ArrayLike) -> int:
        """The work, in cells, that totals and products add to one draw of these cells. It may be a whole table's."""
        return self.constrained.tied_count(*self._codes(row_index, column_index)) if self.constrained else 0

    def quick(self, n: int, row_index: ArrayLike, column_index: ArrayLike) -> "Model":
        """One whose draws nearly add up, if `n` of these cells take under a second; else one whose draws need not."""
        if not self.constrained:
            return self
        is_slow = n * self.tied_count(row_index, column_index) > _QUICK_TERMS
        return replace(self, constrained=self.constrained.untied() if is_slow else self.constrained.loosened())

    def ranking_scores(self, rows: Indices) -> Floats:
        """(rows, columns): numbers that order each row's gaps as their estimates do; -inf at every other cell."""
        values = self.predict(rows[:, None], np.arange(self.structure.shape[1])).values
        return np.where(np.isnan(values), -np.inf, values)

    @abstractmethod
    def _predict(self, rows: Indices, columns: Indices) -> tuple[Floats, NDArray[np.uint8]]:
        """A new array (3, ...) of estimate, low and high, and the reasons (...)."""

    def _estimates(self, rows: Indices, columns: Indices) -> tuple[Floats, NDArray[np.uint8]]:
        """As `_predict`, with the constrained gaps in their places."""
        if self.constrained:
            own_rows, own_columns, is_mirrored = self.constrained.representatives(rows, columns)
            numbers, reason = self._predict(own_rows, own_columns)
            reason = np.array(reason)  # That of a single cell may come as a scalar.
            self.constrained.shown.write(own_rows, own_columns, numbers, reason)
            reason = np.where(is_mirrored, TRANSPOSED_REASONS[reason], reason)
            self.constrained.copied.write(rows, columns, numbers, reason)
        else:
            numbers, reason = self._predict(rows, columns)
        if len(self.suspects):  # They were fitted as gaps, but are none.
            is_suspect, _ = self.suspect_cells.find(rows, columns)
            numbers[:, is_suspect] = np.nan
            reason = np.where(is_suspect, np.uint8(Reason.NONE), reason)
        return numbers, reason

    def _draws(self, n: int, rows: Indices, columns: Indices) -> Floats:
        """(n, cells), for lists of cells. Each follows its own range, and those in a line move together."""
        structure = self.structure
        numbers, _ = self._estimates(rows, columns)
        is_free = ~np.isnan(numbers[0])
        drawn = np.full((n, len(rows)), np.nan)
        if self.constrained:
            rows, columns, _ = self.constrained.representatives(rows, columns)
            inside, found = self.constrained.shown.cells.find(rows, columns)
            drawn[:, inside & is_free] = self.constrained.draws(n, found[is_free[inside]], structure)
            is_free &= ~inside
        numbers = numbers[:, is_free]
        rows = rows[is_free]
        columns = columns[is_free]
        # A total, or a gap that repeats another cell, may lie past the bounds.
        lower = np.where(
            np.fmin(*numbers[:2]) < structure.bounds.lower[columns], -np.inf, structure.bounds.lower[columns]
        )
        is_past = (np.fmax(*numbers[::2]) > structure.bounds.upper[columns]) | structure.in_total(rows, columns)
        upper = np.where(is_past, np.inf, structure.bounds.upper[columns])
        scores = logistic_scores(range(n), rows, columns, structure.rows.count, structure.columns.count)
        drawn[:, is_free] = Marginals.of(numbers, lower, upper).at(scores)
        return drawn

    def _codes(self, row_index: ArrayLike, column_index: ArrayLike) -> tuple[Indices, Indices]:
        """Read indices as numpy does: negative from the end, and an IndexError past it."""
        height, width = self.structure.shape
        rows = np.arange(height)[np.asarray(row_index, np.intp)]
        columns = np.arange(width)[np.asarray(column_index, np.intp)]
        return np.asarray(rows), np.asarray(columns)

    @cached_property
    def suspect_cells(self) -> CellSet:
        """The positions of `suspects`."""
        rows, columns = np.unique(self.suspects, axis=0).T
        return CellSet.of(rows, columns, self.structure.shape)

    @property
    def is_sparse(self) -> bool:
        """Whether it works out each cell when asked, so that the whole table may be too large to read."""
        return False

    @property
    def bounds(self) -> tuple[float, float]:
        """The limits of every estimate; infinite where there is none, or where it varies by column."""
        return self.structure.bounds.shared()

    @property
    def total_rows(self) -> Flags:
        """Which rows are totals."""
        return self.structure.rows.totals

    @property
    def total_columns(self) -> Flags:
        """Which columns are totals."""
        return self.structure.columns.totals

    @property
    def size(self) -> int:
        """Its memory, in numbers of eight bytes."""
        return npz.array_bytes(self) // 8

    def to_bytes(self) -> bytes:
        """The model as an npz file. Only the same estimator `VERSION` can read it back."""
        return npz.to_bytes(self)

    @staticmethod
    def from_bytes(data: bytes) -> "Model":
        """Read what `to_bytes` wrote. It needs only numpy."""
        model: Model = npz.from_bytes(data, Model)
        return model


@dataclass(frozen=True, eq=False)
class BlankModel(Model):
    """The model of a table with no values to fit, of any size."""

    absent: CellSet

    def _predict(self, rows: Indices, columns: Indices) -> tuple[Floats, NDArray[np.uint8]]:
        absent, _ = self.absent.find(rows, columns)
        reason = self.structure.reasons(rows, columns, blank=np.ones(absent.shape, bool))
        reason[absent] = Reason.ABSENT
        return np.full((3, *absent.shape), np.nan), reason
