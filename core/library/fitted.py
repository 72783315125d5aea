"""`fit`: a model of (row, column, value) triples."""

from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..errors import InputError
from ..estimate import Model, Prediction, Problem, Settings, estimate
from ..estimate.ranking import top
from .axis import Axis
from .inputs import as_numbers


@dataclass(frozen=True, eq=False)
class Fitted:
    """A model that is asked by label."""

    _rows: Axis
    _columns: Axis
    _problem: Problem
    _model: Model

    def predict(self, row_labels: ArrayLike, column_labels: ArrayLike) -> Prediction:
        """Estimates and ranges for pairs of labels. One label on either side goes with each on the other."""
        rows, columns = self._rows.find(_listed(row_labels)), self._columns.find(_listed(column_labels))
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
    rows, columns, numbers = _listed(row_labels), _listed(column_labels), as_numbers(values)
    if not (len(rows),) == (len(columns),) == numbers.shape:
        raise InputError("The row labels, column labels and values must be three lists of equal length.")
    row_axis, column_axis, known = Axis("row", rows), Axis("column", columns), ~np.isnan(numbers)
    problem = Problem(
        row_axis.texts, column_axis.texts, row_axis.find(rows)[known], column_axis.find(columns)[known], numbers[known]
    )
    return Fitted(row_axis, column_axis, problem, estimate(problem, Settings(method, **settings)))


def _listed(labels: ArrayLike) -> list[Hashable]:
    return list(np.asarray(labels, dtype=object).ravel())
