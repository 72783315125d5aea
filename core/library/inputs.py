"""Arrays and DataFrames as the estimator takes them."""

from collections import Counter
from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..errors import InputError
from ..estimate import Problem
from ..estimate.arrays import Floats, Indices
from .axis import Axis


@dataclass(frozen=True, eq=False)
class Matrix:
    """The problem has its axes sorted by label; `down` and `across` say where each given line went."""

    values: Floats
    problem: Problem
    down: Indices
    across: Indices


def read_matrix(values: Any, rows: Iterable[Hashable] | None, columns: Iterable[Hashable] | None) -> Matrix:
    table = as_numbers(values)
    if table.ndim != 2:
        raise InputError(f"The values must have two dimensions, rows and columns, not {table.ndim}.")
    row_names = _names("row", _frame_labels(values, "index") if rows is None else rows, table.shape[0])
    column_names = _names("column", _frame_labels(values, "columns") if columns is None else columns, table.shape[1])
    row_axis, column_axis = Axis("row", row_names), Axis("column", column_names)
    down, across = row_axis.find(row_names), column_axis.find(column_names)
    i, j = np.nonzero(~np.isnan(table))
    return Matrix(table, Problem(row_axis.texts, column_axis.texts, down[i], across[j], table[i, j]), down, across)


def as_numbers(values: Any) -> Floats:
    try:
        if hasattr(values, "isna"):  # pandas has gaps of its own, which numpy cannot convert.
            values = np.where(values.isna(), np.nan, values.to_numpy(dtype=object))
        if np.ma.isMaskedArray(values):
            values = np.ma.filled(values.astype(float), np.nan)
        return np.asarray(values, dtype=float)
    except (TypeError, ValueError, OverflowError):
        raise InputError("The values must be numbers in rows of equal length, with NaN or None for gaps.") from None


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
