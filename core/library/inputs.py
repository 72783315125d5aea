"""Read an array, a list of lists or a DataFrame as observations."""

import operator
from collections.abc import Hashable, Iterable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..errors import InputError
from ..estimate import Dimension, Observations
from ..estimate.numerics.arrays import Flags, Floats, Indices
from ..formats import ABSENT, MAX_TEXT, UNITS, Number, limit_of, read_entry, unique_labels

_NOT_NUMBERS = "The values must be numbers in rows of equal length, with NaN or None for gaps."


class _ReadCells(NamedTuple):
    """Each array is (rows, columns)."""

    values: Floats  # NaN for gaps
    unit_codes: NDArray[np.uint8]  # Positions in UNITS
    absent: Flags
    limits: list[tuple[float, ...]]  # Those written as text: row, column, at least, at most.


def read_table(
    values: Any,
    rows: Iterable[Hashable] | None,
    columns: Iterable[Hashable] | None,
    confirmed: Any = (),
    at_least: Any = None,
    at_most: Any = None,
) -> Observations:
    """`values` is (rows, columns). Labels that are not given come from a DataFrame, or else are numbered."""
    cells = _read_cells(values)
    if cells.values.ndim != 2:
        raise InputError(f"The values must have two dimensions, rows and columns, not {cells.values.ndim}.")
    height, width = cells.values.shape
    known = ~np.isnan(cells.values)
    row_index, column_index = np.nonzero(known)
    limited, limits = read_limits(at_least, at_most, known.shape)
    return Observations.build(
        _dimension("row", _frame_labels(values, "index") if rows is None else rows, height),
        _dimension("column", _frame_labels(values, "columns") if columns is None else columns, width),
        row_index,
        column_index,
        cells.values[known],
        confirmed=_confirmed_cells(confirmed, known)[known],
        unit_codes=cells.unit_codes[known],
        units=UNITS,
        absent=np.argwhere(cells.absent),
        limits=np.vstack([np.column_stack([*limited, limits]), np.reshape(cells.limits, (-1, 4))]),
    )


def read_limits(at_least: Any, at_most: Any, shape: tuple[int, ...]) -> tuple[tuple[Indices, ...], Floats]:
    """The places in an array of `shape` that have a limit, and their two limits (places, 2), NaN where open."""
    if at_least is None and at_most is None:
        return (np.empty(0, np.intp),) * len(shape), np.empty((0, 2))
    sides = []
    for name, given in (("at_least", at_least), ("at_most", at_most)):
        try:
            numbers = as_numbers(given)
        except InputError:
            raise InputError(f"{name} must hold numbers, with NaN or None where there is no limit.") from None
        if numbers.shape not in ((), shape):
            raise InputError(f"{name} must be one number, or have the values' shape {shape}, not {numbers.shape}.")
        sides.append(np.broadcast_to(numbers, shape))
    places = np.nonzero(~np.isnan(sides[0]) | ~np.isnan(sides[1]))
    return places, np.column_stack([side[places] for side in sides])


def draw_count(n: object) -> int:
    """Raises InputError unless `n` is a number of draws."""
    if not isinstance(n, int | np.integer) or n < 0:
        raise InputError(f"The number of draws must be a whole number, at least 0, not {n!r}.")
    return int(n)


def as_numbers(values: Any) -> Floats:
    """An array of the same shape, with NaN for every kind of gap."""
    try:
        return np.asarray(_with_nan_gaps(values), dtype=float)
    except (TypeError, ValueError, OverflowError):
        raise InputError(_NOT_NUMBERS) from None


def _confirmed_cells(pairs: Any, known: Flags) -> Flags:
    """(rows, columns), from pairs of a row index and a column index."""
    confirmed = np.zeros(known.shape, bool)
    try:
        for row, column in pairs:
            confirmed[operator.index(row), operator.index(column)] = True
    except (TypeError, ValueError, IndexError):
        raise InputError("`confirmed` must list cells of the table, each as (row index, column index).") from None
    if len(gaps := np.argwhere(confirmed & ~known)):
        raise InputError("The cell at ({}, {}) is confirmed, but holds no number.".format(*gaps[0]))
    return confirmed


def _with_nan_gaps(values: Any) -> Any:
    if hasattr(values, "isna"):  # pandas has gaps of its own, which numpy cannot convert.
        return np.where(values.isna(), np.nan, values.to_numpy(dtype=object))
    return np.ma.filled(values.astype(float), np.nan) if np.ma.isMaskedArray(values) else values


def _read_cells(values: Any) -> _ReadCells:
    try:
        numbers = as_numbers(values)
    except InputError:
        return _read_texts(values)
    return _ReadCells(numbers, np.zeros(numbers.shape, np.uint8), np.zeros(numbers.shape, bool), [])


def _read_texts(values: Any) -> _ReadCells:
    """Read text, such as "$61k", "<5" or "does not exist", as the page does."""
    try:
        table = np.asarray(_with_nan_gaps(values), dtype=object)
    except (TypeError, ValueError):
        raise InputError(_NOT_NUMBERS) from None
    if table.ndim != 2:
        raise InputError(_NOT_NUMBERS)
    cells = _ReadCells(np.full(table.shape, np.nan), np.zeros(table.shape, np.uint8), np.zeros(table.shape, bool), [])
    for (column, row), cell in np.ndenumerate(table.T):
        entry = Number(cell) if isinstance(cell, float) and not np.isnan(cell) else read_entry(str(cell))
        if isinstance(entry, Number):
            cells.values[row, column] = entry.value
            cells.unit_codes[row, column] = UNITS.index(entry.unit)
        elif entry == ABSENT:
            cells.absent[row, column] = True
        elif limit := limit_of(entry):
            cells.limits.append((row, column, *limit.ends))
        elif entry and hasattr(values, "columns"):
            raise InputError(
                f"The column {values.columns[column]!r:.40} holds {entry.text!r:.40}. {entry.reason} "
                "If it holds the row labels, make it the index."
            )
        elif entry:
            raise InputError(f"{_NOT_NUMBERS} The cell at ({row}, {column}) holds {entry.text!r:.40}. {entry.reason}")
    return cells


def _frame_labels(values: Any, axis: str) -> Iterable[Hashable] | None:
    """A DataFrame's labels, unless they are pandas' own numbering, which says nothing about order."""
    labels = getattr(values, axis) if hasattr(values, "columns") else None
    return None if labels is None or set(labels) == set(range(len(labels))) else labels


def _dimension(noun: str, labels: Iterable[Hashable] | None, count: int) -> Dimension:
    """Labels become text, and are made present and unique as in a sheet: "Row 3", "Math (2)"."""
    texts = [""] * count if labels is None else [_label_text(label) for label in labels]
    if len(texts) != count:
        raise InputError(f"There are {len(texts)} {noun} labels for {count} {noun}s.")
    return Dimension.of(unique_labels(texts, noun.title()))


def _label_text(label: Hashable) -> str:
    """The levels of a MultiIndex are joined as a file's label columns are."""
    levels = label if isinstance(label, tuple) else (label,)
    return " | ".join(map(str, levels))[:MAX_TEXT]
