"""`fit`: a model of (row, column, value) triples."""

from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..errors import InputError
from ..estimate import Accuracy, Model, Observations, Prediction, Settings, estimate
from ..estimate.insights import top
from ..estimate.numerics.arrays import Floats, Indices
from .inputs import as_numbers, draw_count, read_limits
from .labels import LabelIndex, as_label_array, as_objects


@dataclass(frozen=True, eq=False)
class Fitted:
    """A fitted table that is asked by label."""

    _rows: LabelIndex
    _columns: LabelIndex
    _observations: Observations
    _model: Model

    @property
    def accuracy(self) -> Accuracy:
        """How far off the estimates typically are. Its figures for each column are in the order of `columns`."""
        return self._model.accuracy

    @property
    def columns(self) -> list[Hashable]:
        """The column labels, sorted as text."""
        return self._columns.labels(np.arange(len(self._observations.columns)))

    @property
    def notes(self) -> tuple[str, ...]:
        """Sentences about the table as a whole."""
        return self._model.notes

    def predict(self, row_labels: ArrayLike, column_labels: ArrayLike) -> Prediction:
        """Estimates and ranges (pairs,) for pairs of labels. One label on either side goes with each on the other.

        A known cell comes back unchanged.
        """
        return self._model.complete(self._observations, *self._pairs(row_labels, column_labels))

    def draws(self, n: int, row_labels: ArrayLike, column_labels: ArrayLike) -> Floats:
        """(n, pairs): joint draws at the pairs of labels that `predict` takes. They are the same on every call."""
        return self._model.complete_draws(self._observations, draw_count(n), *self._pairs(row_labels, column_labels))

    def suspects(self) -> list[tuple[Hashable, Hashable]]:
        """The row and column label of each value that the fit has set aside as a likely typo, the likeliest first."""
        rows, columns = self._model.suspects.T
        return list(zip(self._rows.labels(rows), self._columns.labels(columns), strict=True))

    def recommend(self, row: Hashable, n: int = 10) -> list[Hashable]:
        """Labels of the row's `n` best gaps, from high to low. Columns with under three values come last."""
        if n < 0:
            raise InputError(f"The number of recommendations cannot be {n}.")
        best = top(self._model, self._rows.codes([row]), min(n, len(self._observations.columns)))[0]
        return self._columns.labels(best[best >= 0])

    def _pairs(self, row_labels: ArrayLike, column_labels: ArrayLike) -> tuple[Indices, Indices]:
        rows = self._rows.codes(as_objects(as_label_array(row_labels)))
        columns = self._columns.codes(as_objects(as_label_array(column_labels)))
        if len(rows) != len(columns) and 1 not in (len(rows), len(columns)):
            raise InputError(f"There are {len(rows)} row labels for {len(columns)} column labels.")
        return rows, columns


def fit(
    row_labels: ArrayLike,
    column_labels: ArrayLike,
    values: ArrayLike,
    method: str = "auto",
    *,
    confirmed: ArrayLike | None = None,
    at_least: ArrayLike | None = None,
    at_most: ArrayLike | None = None,
    **settings: Any,
) -> Fitted:
    """Fit three arrays of equal length, one entry a cell. A NaN is a gap. The settings are those of `complete`.

    `confirmed` is a fourth such array, true for the values that are no typos. So are `at_least` and `at_most`, which
    hold the known limits of the gaps, and NaN elsewhere.
    """
    chosen = Settings(method, **settings)
    rows, columns, observations = _read_triples(row_labels, column_labels, values, confirmed, at_least, at_most)
    return Fitted(rows, columns, observations, estimate(observations, chosen))


def _read_triples(
    row_labels: ArrayLike,
    column_labels: ArrayLike,
    values: ArrayLike,
    confirmed: ArrayLike | None,
    at_least: ArrayLike | None,
    at_most: ArrayLike | None,
) -> tuple[LabelIndex, LabelIndex, Observations]:
    row_array = as_label_array(row_labels)
    column_array = as_label_array(column_labels)
    numbers = as_numbers(values)
    if not row_array.shape == column_array.shape == numbers.shape:
        raise InputError("The row labels, column labels and values must be three lists of equal length.")
    is_confirmed = np.zeros(numbers.shape, bool) if confirmed is None else as_numbers(confirmed) > 0
    if is_confirmed.shape != numbers.shape:
        raise InputError("`confirmed` must be true or false for each of the values.")
    rows, row_index = LabelIndex.factorise("row", row_array)
    columns, column_index = LabelIndex.factorise("column", column_array)
    limited, limits = read_limits(at_least, at_most, numbers.shape)
    limits = np.column_stack([row_index[limited], column_index[limited], limits])
    known = ~np.isnan(numbers)  # Indexing by it copies, so later changes to the caller's array do not reach the model.
    row_index = row_index[known]
    column_index = column_index[known]
    observations = Observations.build(
        rows.dimension,
        columns.dimension,
        row_index,
        column_index,
        numbers[known],
        confirmed=is_confirmed[known],
        limits=limits,
    )
    return rows, columns, observations
