"""Read the columns of a pandas, polars or Arrow frame as labels, numbers and facts, as the file reader would."""

import datetime
from collections import defaultdict
from collections.abc import Hashable, Mapping
from itertools import count
from typing import Any, NamedTuple
from unicodedata import normalize

import narwhals.stable.v2 as nw
import numpy as np
from numpy.typing import NDArray

from ..errors import InputError
from ..estimate.numerics.arrays import Flags, Floats, Indices
from ..formats import ABSENT, UNITS, Number, checked_text, limit_of, read_entry, read_with_error


class Labels(NamedTuple):
    """A column's distinct texts in order of appearance, and each line's position among them; -1 where it is blank."""

    texts: list[str]
    positions: Indices


class Entries(NamedTuple):
    """What each line of a column holds."""

    values: Floats  # NaN unless it is a number
    errors: Floats  # From "2333 ± 125"
    unit_codes: NDArray[np.uint8]
    limits: Floats  # (lines, 2): at least and at most, NaN unless it is a limit
    absent: Flags


class Frame:
    """A data frame, or a mapping of names to columns. Messages count its lines from 1."""

    def __init__(self, frame: Any) -> None:
        self._columns: Mapping[Any, Any] | None = frame if isinstance(frame, Mapping) else None
        if self._columns is None:
            try:
                self._frame = nw.from_native(frame, eager_only=True)
            except (TypeError, ValueError) as error:
                raise InputError(f"A pandas, polars or Arrow frame, or a dict of columns, is needed. {error}") from None
            self.names: list[Any] = list(self._frame.columns)
            self._length = len(self._frame)
        else:
            self.names = list(self._columns)
            lengths = {len(column) for column in self._columns.values() if np.ndim(column)}
            if len(lengths) > 1:
                raise InputError("The columns must be of equal length.")
            self._length = lengths.pop() if lengths else 1

    def __len__(self) -> int:
        return self._length

    def labels(self, name: Hashable) -> Labels:
        """A column as texts. Values that are written alike, as 2019 and 2019.0 are, are one label."""
        column = self._column(name)
        seen: dict[Hashable, int] = defaultdict(count().__next__)
        try:
            arrivals = np.fromiter(map(seen.__getitem__, _as_objects(column)), np.intp, len(self))
        except TypeError:
            raise InputError(f"The column {name!r:.40} holds lists or the like, which cannot be labels.") from None
        places: dict[str, int] = defaultdict(count().__next__)
        positions = [places[text] if (text := label_text(value)) else -1 for value in seen]
        return Labels(list(places), np.array(positions, np.intp)[arrivals])

    def entries(self, name: Hashable) -> Entries:
        """A column of values. Text is read as on the page, so it may be "$61k", "<5" or "does not exist"."""
        column = self._column(name)
        numbers = _as_numbers(column)
        size = len(self)
        if numbers is None:
            texts, positions = self.labels(name)
            size = len(texts) + 1  # The last is for the blanks.
        found = Entries(
            values=np.full(size, np.nan),
            errors=np.full(size, np.nan),
            unit_codes=np.zeros(size, np.uint8),
            limits=np.full((size, 2), np.nan),
            absent=np.zeros(size, bool),
        )
        if numbers is not None:
            return found._replace(values=numbers)
        for place, text in enumerate(texts):
            entry, found.errors[place] = read_with_error(text) or (read_entry(text), np.nan)
            if isinstance(entry, Number):
                found.values[place] = entry.value
                found.unit_codes[place] = UNITS.index(entry.unit)
            elif limit := limit_of(entry):
                found.limits[place] = limit.at_least, limit.at_most
            elif entry == ABSENT:
                found.absent[place] = True
            elif entry:
                raise InputError(f"{holding(name, text, positions == place)} {entry.reason}")
        return Entries._make(array[positions] for array in found)

    def precisions(self, name: Hashable | None, noun: str) -> Floats:
        """A column of counts or of standard errors, with NaN where it is blank, or if there is no such column."""
        if name is None:
            return np.full(len(self), np.nan)
        numbers = self.entries(name).values
        if (bad := (numbers < 0) | np.isinf(numbers)).any():
            raise InputError(f"{holding(name, numbers[bad][0], bad)} A {noun} is a finite number of at least 0.")
        return numbers

    def _column(self, name: Any) -> Any:
        if name not in self.names:
            known = ", ".join(f"{each!r:.40}" for each in self.names[:20])
            raise InputError(f"There is no column {name!r:.40}. The columns are {known}.")
        if self._columns is None:
            return self._frame.get_column(name)
        column = self._columns[name]
        return nw.from_native(column, series_only=True, pass_through=True) if np.ndim(column) else [column] * len(self)


def holding(name: Hashable, value: object, lines: Flags) -> str:
    """A sentence that names a column, and the first of the `lines` that hold a value."""
    return f"The column {name!r:.40} holds {label_text(value)!r:.40} in line {lines.argmax() + 1:,}."


def label_text(value: Any) -> str:
    """As a file would have it: 2019 and not 2019.0, a date without its midnight, and "" for a gap."""
    if isinstance(value, str):
        return checked_text(" ".join(normalize("NFC", value).split()))
    if value is None or value != value:
        return ""
    if isinstance(value, float | np.floating):
        return str(int(value)) if float(value).is_integer() and abs(float(value)) < 1e16 else str(value)
    if isinstance(value, datetime.datetime):
        return str(value).removesuffix(" 00:00:00")
    return checked_text(str(value))


def _as_objects(column: Any) -> list[Any]:
    """Python objects, with None for each of a frame's gaps."""
    if not isinstance(column, nw.Series):
        return list(column)
    # Single precision keeps its own type, or 0.3 would be written 0.30000001192092896.
    if column.dtype == nw.Float32:
        objects = list(column.to_numpy())
    else:
        objects = column.to_numpy().tolist() if column.dtype == nw.String else column.to_list()  # The first is quicker.
    for line in np.flatnonzero(column.is_null().to_numpy()).tolist():
        objects[line] = None
    return objects


def _as_numbers(column: Any) -> Floats | None:
    """A new array, if the column is of a numeric type."""
    if isinstance(column, nw.Series):
        if not (column.dtype.is_numeric() or column.dtype == nw.Boolean):
            return None
        column = column.cast(nw.Float64).fill_null(np.nan).to_numpy()
        return np.array(column, float)
    array = np.asarray(column)
    return array.astype(float) if array.dtype.kind in "biuf" else None
