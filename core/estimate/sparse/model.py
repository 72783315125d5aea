"""A fitted table that works out each cell when it is asked for."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from ..arrays import Floats, Indices
from ..model import Model, Prediction
from ..problem import Problem
from ..support import Reason
from .estimator import Estimator
from .known import CellSet, Known
from .similar import most_alike
from .totals import Sums


@dataclass(frozen=True, eq=False)
class SparseModel(Model):
    """Holds a short vector for each line, and the known cells."""

    is_sparse = True

    level: float  # The estimate for an average row, averaged over the columns.
    row_effects: Floats  # How far a line's estimates lie above the level; NaN for a total or a blank line.
    column_effects: Floats
    _estimator: Estimator
    _known: Known
    _absent: CellSet
    _sums: Sums

    def predict(self, row_index: ArrayLike, column_index: ArrayLike) -> Prediction:
        support = self._estimator.support
        rows, columns = _within(row_index, len(self.total_rows)), _within(column_index, len(self.total_columns))
        found, reason = np.array(self._estimator.guess(rows, columns)), support.reasons(rows, columns)
        np.copyto(found, np.nan, where=support.rows.blank[rows] | support.columns.blank[columns])
        summed, at = self._sums.cells.find(rows, columns)
        found[:, summed], reason[summed] = self._sums.filled[:, at], Reason.NONE
        if self.accuracy.verdict == "too_few":
            found[1:] = np.nan
        known, at = self._known.cells.find(rows, columns)
        found[:, known], reason[known] = self._known.values(at), Reason.NONE
        absent, _ = self._absent.find(rows, columns)
        found[:, absent], reason[absent] = np.nan, Reason.ABSENT
        return Prediction(found[0], found[1], found[2], reason)

    def merits(self, rows: Indices, problem: Problem) -> Floats:
        estimator, columns = self._estimator, np.arange(len(self.total_columns))
        rows = _within(rows, len(self.total_rows))
        # With one unit the way back keeps the order, and estimates that meet a bound are still told apart.
        merits = estimator.surface.mean(rows[:, None], columns)
        if estimator.trail:
            merits += estimator.trail.corrections(rows[:, None], columns)[0]
        if estimator.scale.mixed_units:
            merits = estimator.values(merits, columns)
        merits[estimator.support.rows.blank[rows]] = merits[:, estimator.support.columns.blank] = -np.inf
        merits[self._known.cells.within(rows)] = merits[self._absent.within(rows)] = -np.inf
        return merits

    def column_counts(self, problem: Problem) -> Indices:
        return self._estimator.support.columns.count

    def similar_rows(self, row: int, n: int) -> Indices:
        """Up to `n` other rows, the most alike first."""
        return most_alike(self._estimator.surface.rows, self._estimator.support.rows.count, row, n)

    def similar_columns(self, column: int, n: int) -> Indices:
        """Up to `n` other columns, the most alike first."""
        return most_alike(self._estimator.surface.columns, self._estimator.support.columns.count, column, n)


def _within(index: ArrayLike, length: int) -> Indices:
    """As numpy reads an index: negative from the end, and an error past it."""
    return np.asarray(np.arange(length)[np.asarray(index, np.intp)])
