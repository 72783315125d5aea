"""Read the arguments of `complete`: an array, a list of lists or a frame, with its labels and limits."""

import operator
from collections.abc import Iterable, Mapping, Sized
from os import PathLike
from typing import Any, NamedTuple

import numpy as np
from narwhals.dependencies import is_pandas_series
from numpy.typing import NDArray

from ...errors import InputError
from ...estimate import Dimension, Observations
from ...estimate.numerics.arrays import Flags, Floats, Indices
from ...formats import MAX_TEXT, NOT_A_NUMBER, UNITS, Number, Text, unique_labels
from .cells import NOT_NUMBERS, Entries, as_array, as_numbers, entry_of, label_text, read_entries
from .frames import Frame, backend_of, holding, is_frame
from .layout import Key, Layout, index_keys, name_of
from .sparse import as_dense, check_no_unstored, is_sparse

_SAMPLED_LABELS = 1000


class Table(NamedTuple):
    """A caller's table: its cells (rows, columns), its labels, and what was assumed in reading it."""

    entries: Entries
    layout: Layout
    notes: tuple[str, ...] = ()

    def observations(self, confirmed: Any = (), at_least: Any = None, at_most: Any = None) -> Observations:
        """The arguments are those of `complete`."""
        entries = self.entries
        layout = self.layout
        known = ~np.isnan(entries.values)
        limited, limits = read_limits(entries, at_least, at_most, layout)
        row_index, column_index = np.nonzero(known)
        return Observations.build(
            _dimension("row", () if not layout.places and _is_numbering(layout.index) else layout.rows, known.shape[0]),
            _dimension("column", () if _is_numbering(layout.header) else layout.columns, known.shape[1]),
            row_index,
            column_index,
            entries.values[known],
            confirmed=_confirmed_cells(confirmed, known)[known],
            unit_codes=entries.unit_codes[known],
            units=UNITS,
            absent=np.argwhere(entries.absent),
            limits=np.column_stack([*limited, limits]),
        )


def read_table(
    values: Any, rows: Any, columns: Any, confirmed: Any = (), at_least: Any = None, at_most: Any = None
) -> Observations:
    """`values` is (rows, columns). Labels that are not given come from a frame, or else are numbered."""
    return as_table(values, rows, columns).observations(confirmed, at_least, at_most)


def as_table(values: Any, rows: Any = None, columns: Any = None, unstored: str | None = None) -> Table:
    """The arguments are those of `complete`."""
    if is_sparse(values):
        values = as_dense(values, unstored)
    else:
        check_no_unstored(unstored)
    if isinstance(values, Mapping):
        indexes = [column.index for column in values.values() if is_pandas_series(column)]
        if not all(index.equals(indexes[0]) for index in indexes):
            raise InputError("The Series have different indexes. Align them first, with `pd.DataFrame(values)`.")
    if isinstance(values, str | PathLike):
        raise InputError("The values must be a table, not text or a path. Read a file first, as with `pd.read_csv`.")
    if isinstance(values, list | tuple) and values and isinstance(values[0], Mapping):
        raise InputError("The values are a list of dicts. Make a frame of them first, as with `pd.DataFrame(values)`.")
    if is_frame(values):
        return _of_frame(Frame(values), rows, columns)
    cells = as_array(values)

    def refusal(place: int, bad: Text) -> str:
        return f"{NOT_NUMBERS} The cell at {divmod(place, cells.shape[1])} holds {bad.text!r:.40}. {bad.reason}"

    if cells.ndim != 2:
        as_numbers(cells)  # Rows of unequal length are told so.
        raise InputError(f"The values must have two dimensions, rows and columns, not {cells.ndim}.")
    return Table(read_entries(cells, refusal), Layout(None, _keys("row", rows), _keys("column", columns)))


def read_limits(
    entries: Entries, at_least: Any, at_most: Any, layout: Layout | None = None
) -> tuple[tuple[Indices, ...], Floats]:
    """The places that have a limit, as text or in the arguments, and their two limits (places, 2), NaN where open."""
    shape = entries.values.shape
    pairs = [(entries.at_least, entries.at_most)]
    if at_least is not None or at_most is not None:
        pairs.append((_limit_side("at_least", at_least, shape, layout), _limit_side("at_most", at_most, shape, layout)))
    places = [np.nonzero(~np.isnan(least) | ~np.isnan(most)) for least, most in pairs]
    limits = [np.column_stack([least[at], most[at]]) for (least, most), at in zip(pairs, places, strict=True)]
    return tuple(np.hstack(places)), np.vstack(limits)


def draw_count(n: object) -> int:
    """Raises InputError unless `n` is a number of draws."""
    if not isinstance(n, int | np.integer) or n < 0:
        raise InputError(f"The number of draws must be a whole number, at least 0, not {n!r}.")
    return int(n)


def _limit_side(name: str, given: Any, shape: tuple[int, ...], layout: Layout | None) -> Floats:
    try:
        table = as_table(given) if is_frame(given) else None
        numbers = table.entries.values if table else as_numbers(given)
    except InputError:
        raise InputError(f"{name} must hold numbers, with NaN or None where there is no limit.") from None
    if numbers.shape not in ((), shape):
        raise InputError(f"{name} must be one number, or have the values' shape {shape}, not {numbers.shape}.")
    if table and layout:  # Limits go by position, so in another order they would bind the wrong cells.
        _check_order(name, "rows", _texts(table.layout.rows), _texts(layout.rows))
        _check_order(name, "columns", _texts(table.layout.columns), _texts(layout.columns))
    return np.broadcast_to(numbers, shape)


def _check_order(name: str, noun: str, labels: list[str], wanted: list[str]) -> None:
    if labels != wanted and sorted(labels) == sorted(wanted):
        raise InputError(f"{name} has the values' {noun} in another order. Reorder them, or pass an array.")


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


def _of_frame(frame: Frame, rows: Any, columns: Any) -> Table:
    places = frame.stored_index or _leading_labels(frame) if rows is None else _named_labels(frame, rows)
    data = [place for place in range(len(frame.names)) if place not in places]
    names = [frame.names[place] for place in data]
    if places and not data:
        raise InputError(f"The frame has no column of numbers: {frame.names[-1]!r:.40} and any before it hold labels.")

    def refusal(place: int, bad: Text) -> str:
        column, line = divmod(place, len(frame))
        hint = f"If it holds the row labels, pass rows={names[column]!r:.40}; else mend or drop it."
        return f"{holding(names[column], bad.text, line)} {bad.reason} {hint}"

    entries = Entries._make(array.T for array in read_entries(frame.cells(data).T, refusal))
    index = header = None
    if frame.pandas is not None:
        index = frame.pandas.index.copy() if places or rows is None or rows is False else None
        header = frame.pandas.columns.take(data) if columns is None else None
    if places:
        row_keys = tuple(Key.of(frame.names[place], frame.column(place)) for place in places)
    else:
        row_keys = _keys("row", rows) if index is None else index_keys(index)
    column_keys = _keys("column", names if columns is None else columns) if header is None else index_keys(header)
    guessed = " and ".join(f"{frame.names[place]!r:.40}" for place in places if rows is None)
    notes = (f"The rows are labelled by {guessed}.",) if guessed else ()
    return Table(entries, Layout(frame.backend, row_keys, column_keys, tuple(places), index, header), notes)


def _named_labels(frame: Frame, rows: Any) -> list[int]:
    """The columns that `rows` names. A list with a label for each row names none."""
    if rows is False:
        return []
    if isinstance(rows, str) or not isinstance(rows, Iterable):
        return [frame.position(rows)]
    if isinstance(rows, list | tuple) and len(rows) != len(frame) and all(name in frame.names for name in rows):
        return [frame.position(name) for name in dict.fromkeys(rows)]
    return []


def _leading_labels(frame: Frame) -> list[int]:
    """The first columns, as long as they are mostly words or dates. An index of pandas that has labels goes first."""
    if frame.pandas is not None and (frame.pandas.index.name is not None or frame.pandas.index.dtype.kind != "i"):
        return []
    places: list[int] = []
    for place in range(len(frame.names)):
        cells = frame.cells([place])[:_SAMPLED_LABELS, 0]
        entries = [entry_of(cell[:MAX_TEXT] if isinstance(cell, str) else cell) for cell in cells.tolist()]
        words = sum(isinstance(entry, Text) and entry.reason == NOT_A_NUMBER for entry in entries)
        if 2 * words <= sum(entry is not None for entry in entries):
            if not places and frame.pandas is None and _may_be_codes(frame, cells, entries):
                raise InputError(
                    f"The first column, {frame.names[0]!r:.40}, holds text that could be labels or values. "
                    f"Pass rows={frame.names[0]!r:.40} if they are labels, or rows=False if they are values."
                )
            break
        places.append(place)
    return places


def _may_be_codes(frame: Frame, cells: NDArray[Any], entries: list[Any]) -> bool:
    """Whether the first column is like postcodes or age bands: distinct texts without units, before real numbers."""
    if len(frame.names) < 2 or not len(cells) or not all(isinstance(cell, str) for cell in cells):
        return False
    if len(set(cells)) < len(cells) or any(
        not entry or (isinstance(entry, Number) and entry.unit) for entry in entries
    ):
        return False
    return not any(isinstance(cell, str) for cell in frame.cells([1])[:_SAMPLED_LABELS, 0])


def _is_numbering(index: Any) -> bool:
    """Whether it is pandas' own 0, 1, 2 and so on, which says nothing about order."""
    return index is not None and set(index) == set(range(len(index)))


def _keys(noun: str, labels: Any) -> tuple[Key, ...]:
    """For labels that are given as an argument."""
    if labels is None or labels is False:
        return ()
    if not isinstance(labels, Iterable):
        raise InputError(f"The {noun} labels must be a list, not {labels!r:.40}.")
    if backend_of(labels) == "pandas" and hasattr(labels, "nlevels"):
        return index_keys(labels)
    if isinstance(labels, np.ndarray) or (backend_of(labels) and isinstance(labels, Sized)):
        if as_array(labels).ndim != 1:
            raise InputError(f"The {noun} labels must have one dimension.")
        return (Key.of(name_of(labels), labels),)
    return (Key.of(None, np.fromiter(labels, object)),)


def _texts(keys: tuple[Key, ...]) -> list[str]:
    levels = [as_array(key.labels) for key in keys]
    return [label_text(label)[:MAX_TEXT] for label in zip(*levels, strict=True)]


def _dimension(noun: str, keys: tuple[Key, ...], count: int) -> Dimension:
    """Labels become text, and are made present and unique as in a sheet: "Row 3", "Math (2)"."""
    texts = _texts(keys) if keys else [""] * count
    if len(texts) != count:
        raise InputError(f"There are {len(texts)} {noun} labels for {count} {noun}s.")
    return Dimension.of(unique_labels(texts, noun.title()))
