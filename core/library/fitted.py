"""`fit`: a model of (row, column, value) triples."""

from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..errors import InputError
from ..estimate import Accuracy, Model, Prediction, Problem, Settings, estimate, top
from .axis import Axis, each, flat
from .inputs import as_numbers


@dataclass(frozen=True, eq=False)
class Fitted:
    """A model that is asked by label."""

    _rows: Axis
    _columns: Axis
    _problem: Problem
    _model: Model

    @property
    def accuracy(self) -> Accuracy:
        """Its figures for each column are in the order of `columns`."""
        return self._model.accuracy

    @property
    def columns(self) -> list[Hashable]:
        return list(self._columns.labels)

    @property
    def notes(self) -> tuple[str, ...]:
        return self._model.notes

    def predict(self, row_labels: ArrayLike, column_labels: ArrayLike) -> Prediction:
        """Estimates and ranges for pairs of labels. One label on either side goes with each on the other."""
        rows, columns = self._rows.find(each(flat(row_labels))), self._columns.find(each(flat(column_labels)))
        if len(rows) != len(columns) and 1 not in (len(rows), len(columns)):
            raise InputError(f"There are {len(rows)} row labels for {len(columns)} column labels.")
        return self._model.predict(rows, columns)

    def recommend(self, row: Hashable, n: int = 10) -> list[Hashable]:
        """Labels of the row's `n` best gaps, from high to low. Columns with under three values come last."""
        if n < 0:
            raise InputError(f"The number of recommendations cannot be {n}.")
        best = top(self._model, self._problem, self._rows.find([row]), min(n, len(self._columns.labels)))[0]
        return [self._columns.labels[column] for column in best[best >= 0]]


def fit(
    row_labels: ArrayLike, column_labels: ArrayLike, values: ArrayLike, method: str = "auto", **settings: Any
) -> Fitted:
    """Fit three arrays of equal length, one entry a cell. The settings are those of `complete`."""
    chosen, rows, columns, numbers = (
        Settings(method, **settings),
        flat(row_labels),
        flat(column_labels),
        as_numbers(values),
    )
    if not rows.shape == columns.shape == numbers.shape:
        raise InputError("The row labels, column labels and values must be three lists of equal length.")
    (row_axis, down), (column_axis, across) = Axis.of_cells("row", rows), Axis.of_cells("column", columns)
    if not (known := ~np.isnan(numbers)).all():
        down, across, numbers = down[known], across[known], numbers[known]
    problem = Problem(row_axis.texts, column_axis.texts, down, across, numbers)
    model = estimate(problem, chosen)
    if model.is_sparse:  # It has the known cells already, in a fifth of the memory.
        problem = Problem(problem.rows, problem.columns, np.empty(0, np.intp), np.empty(0, np.intp), np.empty(0))
    return Fitted(row_axis, column_axis, problem, model)
