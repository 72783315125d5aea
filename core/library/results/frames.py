"""Put results into a frame of the caller's kind, under the caller's own labels."""

from collections.abc import Mapping, Sequence
from datetime import date, time, timedelta
from decimal import Decimal
from importlib import import_module
from typing import Any

import narwhals.stable.v2 as nw
import numpy as np
from numpy.typing import NDArray

from ...errors import InputError
from ...formats import unique_labels
from ..reading.cells import as_array, is_gap, label_text
from ..reading.frames import backend_of
from ..reading.layout import Key, Layout

Arrays = Mapping[str, NDArray[Any]]
_BACKENDS = ("pandas", "polars", "pyarrow")


def table_frame(layout: Layout, part: str, parts: Arrays, long: Sequence[str], backend: str | None) -> Any:
    """One of `parts`, each (rows, columns), as a table. For "long", those that `long` names, one line a cell."""
    backend = _chosen(backend or layout.backend)
    if part == "long":
        return _long(layout, {name: parts[name] for name in long}, backend)
    if part not in parts:
        raise InputError(f"There is no part {part!r:.40}; choose one of {', '.join([*parts, 'long'])}.")
    return _pandas_table(layout, parts[part]) if backend == "pandas" else _table(layout, parts[part], backend)


def lines_frame(keys: Sequence[Key], parts: Arrays, backend: str | None, index: Any = None) -> Any:
    """One line a cell: its keys, then its parts. `index` is for pandas."""
    results = [Key("value" if name == "values" else name, array) for name, array in parts.items()]
    frame = _frame([*keys, *results], backend := _chosen(backend))
    return frame.set_axis(index) if backend == "pandas" and index is not None else frame


def _long(layout: Layout, parts: Arrays, backend: str) -> Any:
    keys = []
    shape = parts["values"].shape
    for noun, side, lines in zip(("row", "column"), (layout.rows, layout.columns), np.indices(shape), strict=True):
        keys += [_named(key, noun).take(lines.ravel()) for key in side] or [Key(noun, lines.ravel())]
    return lines_frame(keys, {name: array.ravel() for name, array in parts.items()}, backend)


def _pandas_table(layout: Layout, cells: NDArray[Any]) -> Any:
    index = _pandas_index(() if layout.places else layout.rows) if layout.index is None else layout.index.copy()
    header = _pandas_index(layout.columns) if layout.header is None else layout.header.copy()
    frame = import_module("pandas").DataFrame(cells, index, header, copy=True)
    for place, key in sorted(zip(layout.places, layout.rows, strict=False), key=lambda pair: pair[0]):
        frame.insert(place, key.name, _column(key.labels, "pandas"), allow_duplicates=True)
    return frame


def _table(layout: Layout, cells: NDArray[Any], backend: str) -> Any:
    levels = [as_array(key.labels) for key in layout.columns] or [np.arange(cells.shape[1])]
    names = [label[0] if len(label) == 1 else label for label in zip(*levels, strict=True)]
    columns = [Key(name, column) for name, column in zip(names, cells.T, strict=True)]
    for place, key in sorted(
        zip(layout.places or range(len(layout.rows)), layout.rows, strict=True), key=lambda p: p[0]
    ):
        columns.insert(place, _named(key, "row"))
    return _frame(columns, backend)


def _chosen(backend: str | None) -> str:
    backend = backend or "pandas"
    if backend not in _BACKENDS:
        raise InputError(f"The backend must be one of {', '.join(_BACKENDS)}, not {backend!r:.40}.")
    try:
        import_module(backend)
    except ImportError as error:
        raise ImportError(f"Install {backend}, or pass `backend=` another of {', '.join(_BACKENDS)}.") from error
    return backend


def _named(key: Key, noun: str) -> Key:
    return key._replace(name=noun) if key.name is None else key


def _pandas_index(keys: Sequence[Key]) -> Any:
    pandas = import_module("pandas")
    levels = [pandas.Index(_column(key.labels, "pandas"), name=key.name, copy=True) for key in keys]
    return pandas.MultiIndex.from_arrays(levels) if len(levels) > 1 else next(iter(levels), None)


def _frame(columns: Sequence[Key], backend: str) -> Any:
    """Names become unique, and outside pandas they become text."""
    texts = [name if isinstance(name, str) else label_text(name) for name, _ in columns]
    if len(set(texts)) < len(texts):
        texts = unique_labels(texts, "Column")
    named = {
        name if backend == "pandas" and label_text(name) == text else text: _column(labels, backend)
        for text, (name, labels) in zip(texts, columns, strict=True)
    }
    library = import_module(backend)
    return library.table(named) if backend == "pyarrow" else library.DataFrame(named)


def _column(values: Any, backend: str) -> Any:
    """As the backend's frames take a column. Outside pandas, NaN becomes null."""
    if backend_of(values) == backend:
        return getattr(values, "array", values) if backend == "pandas" else values  # Without its index.
    values = as_array(values)
    if backend == "pandas":
        return values.tolist() if values.dtype == object else values
    library: Any = backend
    if values.dtype != object:
        series = nw.new_series("", values.copy(), backend=library)
        return (series.fill_nan(None) if values.dtype.kind == "f" else series).to_native()
    objects = [None if is_gap(value) else value for value in values.tolist()]
    kinds = {type(value) for value in objects if value is not None}
    if len(kinds) == 1 and issubclass(kinds.pop(), int | float | Decimal | date | time | timedelta):
        return nw.new_series("", objects, backend=library).to_native()
    # A column has one type, so labels of several, or of one that only pandas has, become text.
    texts = [value if value is None or isinstance(value, str) else label_text(value) for value in objects]
    return nw.new_series("", texts, nw.String, backend=library).to_native()
