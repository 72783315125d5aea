"""The Python interface: `complete` for an array or a DataFrame, `fit` for (row, column, value) triples."""

from collections import Counter
from collections.abc import Hashable, Iterable
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .errors import InputError
from .estimate import REASONS, Accuracy, Model, Prediction, Problem, Settings, estimate
from .estimate.arrays import Flags, Floats, Indices


@dataclass(frozen=True, eq=False)
class Completion:
    """A filled table. Every array is (rows, columns), in the order given."""

    values: Floats
    low: Floats
    high: Floats
    estimated: Flags
    weak: NDArray[np.object_]  # Why an estimate is weak or a gap stays blank; else None.
    notes: tuple[str, ...]
    accuracy: Accuracy
    _suspects: tuple[tuple[int, int], ...] = field(repr=False)

    def suspects(self) -> list[tuple[int, int]]:
        """(row index, column index) of values far from what the rest implies, the most doubtful first."""
        return list(self._suspects)


class Axis:
    """Distinct labels in sorted order, which makes a fit independent of the order they came in."""

    def __init__(self, name: str, labels: Iterable[Hashable]) -> None:
        self.name = name
        self.labels = sorted(dict.fromkeys(labels), key=str)
        self.texts = tuple(map(str, self.labels))
        self._index = {label: index for index, label in enumerate(self.labels)}

    def find(self, labels: Iterable[Hashable]) -> Indices:
        try:
            return np.array([self._index[label] for label in labels], dtype=np.intp)
        except KeyError as error:
            raise InputError(f"There is no {self.name} labelled {error.args[0]!r}.") from None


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
        index = self._rows.find([row])
        known = self._problem.column_index[self._problem.row_index == index]
        gaps = np.setdiff1d(np.arange(len(self._columns.labels)), known)
        found = self._model.predict(index, gaps)
        support = np.bincount(self._problem.column_index, minlength=len(self._columns.labels))
        order = np.lexsort((-found.values, support[gaps] < 3))
        return [self._columns.labels[gaps[k]] for k in order[np.isfinite(found.values[order])][:n]]


def complete(
    values: ArrayLike,
    rows: Iterable[Hashable] | None = None,
    columns: Iterable[Hashable] | None = None,
    method: str = "auto",
    *,
    rank: int | None = None,
    rate: float | None = None,
    steps: int | None = None,
    lower: float | None = None,
    upper: float | None = None,
) -> Completion:
    """Fill the gaps of `values` (rows, columns), which are NaN or None. A DataFrame brings its own labels."""
    settings, table = Settings(method, rank, rate, steps, lower, upper), _numbers(values)
    if table.ndim != 2:
        raise InputError(f"The values must have two dimensions, rows and columns, not {table.ndim}.")
    row_names = _names("row", _frame_labels(values, "index") if rows is None else rows, table.shape[0])
    column_names = _names("column", _frame_labels(values, "columns") if columns is None else columns, table.shape[1])
    row_axis, column_axis = Axis("row", row_names), Axis("column", column_names)
    down, across = row_axis.find(row_names), column_axis.find(column_names)
    i, j = np.nonzero(~np.isnan(table))
    model = estimate(Problem(row_axis.texts, column_axis.texts, down[i], across[j], table[i, j]), settings)
    found, accuracy = model.predict(down[:, None], across), model.accuracy
    given_row, given_column = np.argsort(down), np.argsort(across)
    return Completion(
        found.values,
        found.low,
        found.high,
        estimated=np.isnan(table) & ~np.isnan(found.values),
        weak=np.array([None, *REASONS[1:]], dtype=object)[found.reason],
        notes=model.notes,
        accuracy=replace(
            accuracy, column_miss=accuracy.column_miss[across], column_average_miss=accuracy.column_average_miss[across]
        ),
        _suspects=tuple((int(given_row[row]), int(given_column[column])) for row, column in model.suspects),
    )


def fit(
    row_labels: ArrayLike, column_labels: ArrayLike, values: ArrayLike, method: str = "auto", **settings: Any
) -> Fitted:
    """Fit three arrays of equal length, one entry a cell. The settings are those of `complete`."""
    rows, columns, numbers = _listed(row_labels), _listed(column_labels), _numbers(values)
    if not (len(rows),) == (len(columns),) == numbers.shape:
        raise InputError("The row labels, column labels and values must be three lists of equal length.")
    row_axis, column_axis, known = Axis("row", rows), Axis("column", columns), ~np.isnan(numbers)
    problem = Problem(
        row_axis.texts, column_axis.texts, row_axis.find(rows)[known], column_axis.find(columns)[known], numbers[known]
    )
    return Fitted(row_axis, column_axis, problem, estimate(problem, Settings(method, **settings)))


def _numbers(values: Any) -> Floats:
    try:
        if hasattr(values, "isna"):  # pandas has gaps of its own, which numpy cannot convert.
            values = np.where(values.isna(), np.nan, values.to_numpy(dtype=object))
        if np.ma.isMaskedArray(values):
            values = np.ma.filled(values.astype(float), np.nan)
        return np.asarray(values, dtype=float)
    except (TypeError, ValueError, OverflowError):
        raise InputError("The values must be numbers in rows of equal length, with NaN or None for gaps.") from None


def _listed(labels: ArrayLike) -> list[Hashable]:
    return list(np.asarray(labels, dtype=object).ravel())


def _frame_labels(values: Any, axis: str) -> Iterable[Hashable] | None:
    """A DataFrame's labels, unless they are pandas' own numbering, which says nothing about order."""
    labels = getattr(values, axis) if hasattr(values, "columns") else None
    return None if labels is None or set(labels) == set(range(len(labels))) else labels


def _names(name: str, labels: Iterable[Hashable] | None, count: int) -> list[str]:
    """One distinct text a line: a repeated label gets its count, as in "Math (2)"."""
    if labels is None:
        return [f"{name.title()} {number}" for number in range(1, count + 1)]
    names: dict[str, None] = {}
    seen: Counter[str] = Counter()
    for text in map(str, labels):
        unique = text
        while unique in names:
            seen[text] += 1
            unique = f"{text} ({seen[text] + 1})"
        names[unique] = None
    if len(names) != count:
        raise InputError(f"There are {len(names)} {name} labels for {count} {name}s.")
    return list(names)
