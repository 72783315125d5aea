"""Read what a caller's list, array or Series holds: its gaps, its numbers, and its text as the page reads it."""

import datetime
import math
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator
from decimal import Decimal
from itertools import chain, count
from numbers import Real
from types import NoneType
from typing import Any, NamedTuple
from unicodedata import normalize

import narwhals.stable.v2 as nw
import numpy as np
from narwhals.dependencies import get_pyarrow
from numpy.typing import NDArray

from ...errors import InputError
from ...estimate.numerics.arrays import Flags, Floats, Indices
from ...formats import ABSENT, NOT_A_NUMBER, UNITS, Entry, Number, Text, limit_of, read_entry, read_with_error
from ...formats.labels import JOINER

NOT_NUMBERS = "The values must be numbers in rows of equal length, with NaN or None for gaps."
_NUMBER_TYPES = (Real, Decimal, np.bool_)
_OBJECTS_AT_ONCE = 65_536


class Entries(NamedTuple):
    """What each cell holds. Every array has the cells' shape, and may be a read-only view."""

    values: Floats  # NaN unless it is a number
    errors: Floats  # From "2333 ± 125"
    unit_codes: NDArray[np.uint8]  # Positions in UNITS
    at_least: Floats  # NaN unless it is a limit
    at_most: Floats
    absent: Flags


def is_gap(value: Any) -> bool:
    """Whether it is None, NaN, NaT or `pd.NA`."""
    try:
        return value is None or bool(value != value)
    except (TypeError, ArithmeticError):  # pd.NA is neither equal nor unequal, and a signalling NaN raises.
        return True


def as_native(values: Any) -> Any:
    """Arrow's arrays and batches as its chunked arrays and tables, which are what narwhals takes."""
    if arrow := get_pyarrow():
        if isinstance(values, arrow.Array):
            return arrow.chunked_array([values])
        if isinstance(values, arrow.RecordBatch):
            return arrow.Table.from_batches([values])
    return values


def as_array(values: Any) -> NDArray[Any]:
    """An array of the same shape. Numbers and text that came packed stay so, and all else is Python's objects."""
    if not isinstance(values, list | tuple | np.ndarray | str | int | float):
        values = nw.from_native(as_native(values), series_only=True, pass_through=True)
        values = _unwrapped(values)
    if isinstance(values, nw.Series):
        return _of_series(values)
    if isinstance(values, np.ma.MaskedArray):
        return np.where(np.ma.getmaskarray(values), np.nan if values.dtype.kind == "f" else None, as_array(values.data))  # type: ignore[arg-type]
    dtype = getattr(values, "dtype", None)
    if isinstance(dtype, np.dtype) and dtype.kind in "biufU":
        return np.asarray(values)
    if isinstance(values, np.ndarray | np.generic) and values.dtype.kind in "mM":
        # Finer than microseconds, numpy would give bare whole numbers.
        is_fine = values.dtype.name.endswith("[ns]")
        return np.asarray(values, f"{values.dtype.kind}8[us]" if is_fine else None).astype(object)
    if isinstance(values, list | tuple) and len(values) and _is_line(values[0]):
        values = [as_array(line) for line in values]  # Each may have a mask or gaps of its own.
    try:
        objects = np.asarray(values, object)
    except (TypeError, ValueError):
        raise InputError(NOT_NUMBERS) from None
    if any(kind is type(np.ma.masked) or hasattr(kind, "as_py") for kind in _types(objects)):
        return np.asarray(np.frompyfunc(_unwrapped, 1, 1)(objects), object)
    return objects


def as_numbers(values: Any) -> Floats:
    """An array of the same shape, with NaN for every kind of gap. Raises InputError for what is no number."""
    cells = as_array(values)
    if cells.dtype.kind in "biuf":
        return np.asarray(cells, float)
    entries = read_entries(cells, lambda place, entry: f"{NOT_NUMBERS} One is {entry.text!r:.40}.")
    if entries.absent.any() or not np.isnan(entries.at_least).all():
        raise InputError(NOT_NUMBERS)
    return entries.values


def as_objects(cells: NDArray[Any]) -> Iterator[Any]:
    """The cells (n,) as Python objects, a batch at a time: millions at once would take gigabytes."""
    batches = (cells[start : start + _OBJECTS_AT_ONCE] for start in range(0, len(cells), _OBJECTS_AT_ONCE))
    return chain.from_iterable(batch.tolist() for batch in batches)


def factorise(cells: NDArray[Any]) -> tuple[list[Hashable], Indices]:
    """The distinct cells (n,) in order of appearance, and each one's position among them. TypeError if unhashable."""
    seen: dict[Hashable, int] = defaultdict(count().__next__)
    positions = np.fromiter(map(seen.__getitem__, as_objects(cells)), np.intp, len(cells))
    return list(seen), positions


def read_entries(cells: NDArray[Any], refusal: Callable[[int, Text], str], takes_errors: bool = False) -> Entries:
    """Text is read as on the page, so it may be "$61k", "<5" or "does not exist".

    For a cell that cannot be read, `refusal` gives the message from its position in `cells.flat` and its entry.
    """
    blank = Entries(np.nan, np.nan, np.uint8(0), np.nan, np.nan, False)  # type: ignore[arg-type]
    try:
        if cells.dtype.kind in "biuf" or all(issubclass(kind, (*_NUMBER_TYPES, NoneType)) for kind in _types(cells)):
            rest = Entries._make(np.broadcast_to(each, cells.shape) for each in blank)
            return rest._replace(values=np.asarray(cells, float))
        distinct, positions = factorise(cells.ravel())
        read = [(takes_errors and read_with_error(str(cell))) or (entry_of(cell), np.nan) for cell in distinct]
    except InputError:
        raise
    except (TypeError, ValueError, OverflowError):
        raise InputError(NOT_NUMBERS) from None
    found = Entries._make(np.full(len(distinct), each) for each in blank)
    for place, (entry, error) in enumerate(read):
        if isinstance(entry, Number):
            found.values[place] = entry.value
            found.errors[place] = error
            found.unit_codes[place] = UNITS.index(entry.unit)
        elif limit := limit_of(entry):
            found.at_least[place], found.at_most[place] = limit.at_least, limit.at_most
        elif entry == ABSENT:
            found.absent[place] = True
        elif entry:
            raise InputError(refusal(int((positions == place).argmax()), entry))
    return Entries._make(array[positions].reshape(cells.shape) for array in found)


def entry_of(cell: Any) -> Entry:
    """One cell as the page would hold it."""
    if isinstance(cell, str):
        return read_entry(cell)
    if is_gap(cell):
        return None
    return Number(float(cell)) if isinstance(cell, _NUMBER_TYPES) else Text(label_text(cell), NOT_A_NUMBER)


def label_text(value: Any) -> str:
    """As a file would have it: 2019 and not 2019.0, a date without its midnight, and "" for a gap."""
    if isinstance(value, str):
        return " ".join(normalize("NFC", value).split())
    if isinstance(value, tuple):  # The levels of a MultiIndex are joined as a file's label columns are.
        return JOINER.join(map(label_text, value))
    if is_gap(value):
        return ""
    if isinstance(value, float | np.floating) and math.fabs(value) < 1e16 and float(value).is_integer():
        return str(int(value))
    return str(value).removesuffix(" 00:00:00") if isinstance(value, datetime.datetime) else str(value)


def _of_series(series: nw.Series[Any]) -> NDArray[Any]:
    dtype = series.dtype
    has_gaps = series.null_count() > 0
    if dtype.is_float() or (not has_gaps and (dtype.is_integer() or dtype == nw.Boolean)):
        return series.to_numpy()
    if dtype == nw.String:
        objects = np.array(series.to_numpy(), object)  # Quicker than a list.
    else:
        objects = np.fromiter(series.to_list(), object, len(series))  # As floats, long whole numbers would lose digits.
    if has_gaps:
        objects[series.is_null().to_numpy()] = None
    return as_array(objects)


def _is_line(value: Any) -> bool:
    return hasattr(value, "__array__") and hasattr(value, "__len__") and getattr(value, "ndim", 1) > 0


def _types(objects: NDArray[Any]) -> set[type]:
    return set(map(type, objects.flat))


def _unwrapped(value: Any) -> Any:
    if value is np.ma.masked:
        return None
    return value.as_py() if hasattr(value, "as_py") else value
