"""Arrays and DataFrames as the estimator takes them."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..errors import InputError
from ..estimate import Problem
from ..estimate.arrays import Floats, Indices
from ..formats import MAX_TEXT, Number, Text, read_entry, unique_labels
from .axis import Axis


@dataclass(frozen=True, eq=False)
class Matrix:
    """The problem has its axes sorted by label; `down` and `across` say where each given line went."""

    values: Floats
    problem: Problem
    down: Indices
    across: Indices


def read_matrix(values: Any, rows: Iterable[Hashable] | None, columns: Iterable[Hashable] | None) -> Matrix:
    table, percent = _read_cells(values)
    if table.ndim != 2:
        raise InputError(f"The values must have two dimensions, rows and columns, not {table.ndim}.")
    row_names = _names("row", _frame_labels(values, "index") if rows is None else rows, table.shape[0])
    column_names = _names("column", _frame_labels(values, "columns") if columns is None else columns, table.shape[1])
    row_axis, column_axis = Axis("row", row_names), Axis("column", column_names)
    down, across = row_axis.find(row_names), column_axis.find(column_names)
    i, j = np.nonzero(~np.isnan(table))
    percent_by_label = tuple(percent[column] for column in np.argsort(across)) if percent else ()
    problem = Problem(row_axis.texts, column_axis.texts, down[i], across[j], table[i, j], percent_by_label)
    return Matrix(table, problem, down, across)


def _read_cells(values: Any) -> tuple[Floats, list[bool]]:
    """The numbers, and which columns are percentages. A DataFrame's text, such as "$61k", is read as on the page."""
    try:
        return as_numbers(values), []
    except InputError:
        if not hasattr(values, "columns"):
            raise
    table, percent = np.full(values.shape, np.nan), []
    for j, (name, column) in enumerate(values.items()):
        entries = [
            None if is_gap else read_entry(str(cell)) for cell, is_gap in zip(column, column.isna(), strict=True)
        ]
        if text := next((entry for entry in entries if isinstance(entry, Text)), None):
            hint = "If it holds the row labels, make it the index."
            raise InputError(f"The column {name!r:.40} holds {text.text!r:.40}. {text.reason} {hint}")
        table[:, j] = [entry.value if isinstance(entry, Number) else np.nan for entry in entries]
        units = [entry.unit for entry in entries if isinstance(entry, Number)]
        percent.append(2 * units.count("%") > len(units))
    return table, percent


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
    parts = [""] * count if labels is None else [label if isinstance(label, tuple) else (label,) for label in labels]
    if len(parts) != count:
        raise InputError(f"There are {len(parts)} {name} labels for {count} {name}s.")
    return unique_labels([" | ".join(map(str, label))[:MAX_TEXT] for label in parts], name.title())
