"""`fit`: a model of (row, column, value) triples."""

from collections.abc import Hashable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..errors import InputError
from ..estimate import Accuracy, Model, Observations, Prediction, Settings, estimate
from ..estimate.insights import top, top_folded_in
from ..estimate.numerics.arrays import Floats, Indices
from ..estimate.numerics.runtime import one_blas_thread
from .reading.cells import as_objects
from .reading.frames import backend_of
from .reading.inputs import draw_count
from .reading.labels import LabelIndex
from .reading.newcomers import read_ratings
from .reading.sparse import check_no_unstored, is_sparse
from .reading.triples import read_matrix, read_triples
from .results.notebook import summary, table_html
from .results.predictions import Predictions


@dataclass(frozen=True, eq=False, repr=False)
class Fitted:
    """A fitted table that is asked by label."""

    _rows: LabelIndex
    _columns: LabelIndex
    _observations: Observations
    _model: Model
    _backend: str | None = None  # The library whose Series came in
    _notes: tuple[str, ...] = ()  # What was assumed in reading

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
        return (*self._notes, *self._model.notes)

    def predict(self, row_labels: ArrayLike, column_labels: ArrayLike) -> Predictions:
        """Estimates and ranges (pairs,) for pairs of labels. One label on either side goes with each on the other.

        A known cell comes back unchanged.
        """
        pairs = self._pairs(row_labels, column_labels)
        found = self._model.complete(self._observations, *pairs)
        keys = self._rows.key(row_labels), self._columns.key(column_labels)
        backend = backend_of(row_labels) or backend_of(column_labels) or self._backend
        return Predictions.of(found, self._observations.cells.find(*pairs)[0], keys, backend, row_labels, column_labels)

    def draws(self, n: int, row_labels: ArrayLike, column_labels: ArrayLike) -> Floats:
        """(n, pairs): joint draws at the pairs of labels that `predict` takes. They are the same on every call."""
        return self._model.complete_draws(self._observations, draw_count(n), *self._pairs(row_labels, column_labels))

    def suspects(self) -> list[tuple[Hashable, Hashable]]:
        """The row and column label of each value that the fit has set aside as a likely typo, the likeliest first."""
        rows, columns = self._model.suspects.T
        return list(zip(self._rows.labels(rows), self._columns.labels(columns), strict=True))

    def recommend(self, row: Hashable, n: int = 10) -> list[Hashable]:
        """Labels of the row's `n` best gaps, from high to low. Columns with under three values come last."""
        best = top(self._model, self._rows.codes([row]), self._list_length(n))[0]
        return self._columns.labels(best[best >= 0])

    def recommend_for(self, ratings: Any, n: int = 10) -> list[Hashable]:
        """As `recommend`, for someone who was not in the fit. `ratings` is a dict or a pandas Series: {item: rating}.

        With no ratings it gives the items that many people like.
        """
        row = read_ratings(ratings, self._columns, self._model)
        with one_blas_thread():
            best = top_folded_in(self._model, row[None], self._list_length(n))[0]
        return self._columns.labels(best[best >= 0])

    def predict_for(self, ratings: Any, items: ArrayLike | None = None) -> Predictions:
        """Estimates and ranges (items,) for someone who was not in the fit, from `ratings` as in `recommend_for`.

        Without `items` they are for all of `columns`. A given rating comes back unchanged.
        """
        row = read_ratings(ratings, self._columns, self._model)
        asked = np.fromiter(self.columns, object) if items is None else items
        codes = self._columns.codes(as_objects(self._columns.asked(asked)))
        with one_blas_thread():
            found = self._model.fold_in(row[None])
        is_known = ~np.isnan(row[codes])
        values, low, high = (
            np.where(is_known, row[codes], each[0, codes]) for each in (found.values, found.low, found.high)
        )
        found = Prediction(values, low, high, found.reason[0, codes])
        backend = backend_of(items) or backend_of(ratings) or self._backend
        return Predictions.of(found, is_known, (self._columns.key(asked),), backend, items)

    def __repr__(self) -> str:
        return f"<Fitted: {summary(self._observations, self.accuracy)}>"

    def _repr_html_(self) -> str:
        estimates = partial(self._model.complete, self._observations)
        return table_html(self._observations, estimates, self.accuracy, self.notes)

    def _list_length(self, n: object) -> int:
        if not isinstance(n, int | np.integer) or n < 0:
            raise InputError(f"The number of recommendations cannot be {n!r:.40}.")
        return min(int(n), len(self._observations.columns))

    def _pairs(self, row_labels: ArrayLike, column_labels: ArrayLike) -> tuple[Indices, Indices]:
        rows = self._rows.codes(as_objects(self._rows.asked(row_labels)))
        columns = self._columns.codes(as_objects(self._columns.asked(column_labels)))
        if len(rows) != len(columns) and 1 not in (len(rows), len(columns)):
            raise InputError(f"There are {len(rows)} row labels for {len(columns)} column labels.")
        return rows, columns


def fit(
    row_labels: Any,
    column_labels: ArrayLike | None = None,
    values: ArrayLike | None = None,
    method: str = "auto",
    *,
    confirmed: ArrayLike | None = None,
    at_least: ArrayLike | None = None,
    at_most: ArrayLike | None = None,
    unstored: str | None = None,
    **settings: Any,
) -> Fitted:
    """Fit three arrays of equal length, one entry a cell. A NaN is a gap. The settings are those of `complete`.

    `confirmed` is a fourth such array, true for the values that are no typos. So are `at_least` and `at_most`, which
    hold the known limits of the gaps, and NaN elsewhere.

    `fit(matrix)` takes the cells that a SciPy sparse matrix stores. If any is 0, it asks for `unstored="gaps"`.
    """
    chosen = Settings(method, **settings)
    if is_sparse(row_labels):
        if any(each is not None for each in (column_labels, values, confirmed, at_least, at_most)):
            raise InputError(
                "A sparse matrix comes alone, with settings by name. For labels, limits or `confirmed`, "
                "pass `cells = matrix.tocoo()` as `fit(cells.row, cells.col, cells.data)`."
            )
        rows, columns, observations = read_matrix(row_labels, unstored)
        notes = ("The cells that the matrix does not store are taken as gaps, not as zeros.",) * (unstored is None)
        return Fitted(rows, columns, observations, estimate(observations, chosen), _notes=notes)
    check_no_unstored(unstored)
    rows, columns, observations = read_triples(row_labels, column_labels, values, confirmed, at_least, at_most)
    backend = backend_of(row_labels) or backend_of(column_labels) or backend_of(values)
    return Fitted(rows, columns, observations, estimate(observations, chosen), backend)
