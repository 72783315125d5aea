"""A pandas, polars or Arrow frame, read by column. None of the three is imported unless the caller has done so."""

from collections import defaultdict
from collections.abc import Hashable, Mapping
from itertools import count
from typing import Any, NamedTuple

import narwhals.stable.v2 as nw
import numpy as np
from narwhals.dependencies import is_pandas_dataframe
from numpy.typing import NDArray

from ...errors import InputError
from ...estimate.numerics.arrays import Flags, Floats, Indices
from ...formats import checked_text
from .cells import Entries, as_array, as_native, factorise, label_text, read_entries


class Labels(NamedTuple):
    """A column's distinct texts in order of appearance, and each line's position among them; -1 where it is blank."""

    texts: list[str]
    positions: Indices


def backend_of(data: Any) -> str | None:
    """The library that a frame, Series or Index comes from: "pandas", "polars" or "pyarrow". Else None."""
    libraries = (kind.__module__.partition(".")[0] for kind in type(data).__mro__)
    return next((name for name in libraries if name in ("pandas", "polars", "pyarrow")), None)


def is_frame(data: Any) -> bool:
    """Whether `Frame` takes it, or can say what it lacks."""
    if isinstance(data, list | tuple | np.ndarray | str | int | float):  # Asking narwhals is slow.
        return False
    if isinstance(data, Mapping) or is_pandas_dataframe(data):
        return True
    return isinstance(
        nw.from_native(_with_unique_names(as_native(data)), pass_through=True), nw.DataFrame | nw.LazyFrame
    )


class Frame:
    """A data frame, or a mapping of names to columns. Messages count its lines from 1."""

    def __init__(self, frame: Any) -> None:
        self.backend = backend_of(frame)
        self.pandas: Any = frame if is_pandas_dataframe(frame) else None  # Only it has an index.
        self._frame: Any = frame
        self.names: list[Any]
        if isinstance(frame, Mapping):
            self.names = list(frame)
            lengths = {len(column) for column in frame.values() if not _is_single(column)}
            if len(lengths) > 1:
                raise InputError("The columns must be of equal length.")
            self._length = lengths.pop() if lengths else 1
            self._frame = [[each] * self._length if _is_single(each) else each for each in frame.values()]
            return
        if self.pandas is None:  # narwhals would refuse the repeated names that pandas allows.
            self._frame = nw.from_native(_with_unique_names(as_native(frame)), pass_through=True)
            if isinstance(self._frame, nw.LazyFrame):
                raise InputError("The frame is lazy. Collect it first, as with `frame.collect()` in polars.")
            if not isinstance(self._frame, nw.DataFrame):
                kind = type(frame).__name__
                raise InputError(f"A pandas, polars or Arrow frame, or a dict of columns, is needed, not a {kind}.")
        self.names = list(self._frame.columns)
        self._length = len(self._frame)

    def __len__(self) -> int:
        return self._length

    @property
    def stored_index(self) -> list[int]:
        """The columns in which an Arrow table keeps the index of the pandas frame that it was made from."""
        metadata = self._frame.to_native().schema.pandas_metadata if self.backend == "pyarrow" else None
        return [self.names.index(name) for name in (metadata or {}).get("index_columns", ()) if name in self.names]

    def position(self, name: Any) -> int:
        """Raises InputError unless exactly one column has the name."""
        if name not in self.names:
            known = ", ".join(f"{each!r:.40}" for each in self.names[:20])
            raise InputError(f"There is no column {name!r:.40}. The columns are {known}.")
        if self.names.count(name) > 1:
            raise InputError(f"There are {self.names.count(name)} columns named {name!r:.40}.")
        return self.names.index(name)

    def column(self, position: int) -> Any:
        """As the caller has it: a Series of the frame's kind, or whatever the mapping holds."""
        if self.pandas is not None:
            return self.pandas.iloc[:, position]
        if isinstance(self._frame, list):
            return self._frame[position]
        return self._frame.get_column(self.names[position]).to_native()

    def cells(self, positions: list[int]) -> NDArray[Any]:
        """(lines, positions), as floats if all those columns are of numeric types."""
        if self.pandas is not None:  # At once, since taking a column from pandas is slow.
            block = self.pandas.iloc[:, positions]
            if all(isinstance(dtype, np.dtype) and dtype.kind in "biuf" for dtype in block.dtypes):
                return np.asarray(block, float)
        columns = [self.array(position) for position in positions]
        is_numeric = all(column.dtype.kind in "biuf" for column in columns)
        cells = np.empty((len(self), len(columns)), float if is_numeric else object)
        for place, column in enumerate(columns):
            cells[:, place] = column
        return cells

    def labels(self, name: Hashable) -> Labels:
        """A column as texts. Values that are written alike, as 2019 and 2019.0 are, are one label."""
        column = self.array(self.position(name))
        try:
            distinct, arrivals = factorise(column)
        except TypeError:
            raise _holds_lists(name) from None
        if column.dtype == np.float32:  # It keeps its own type, or 0.3 would be written 0.30000001192092896.
            distinct = list(np.array(distinct, np.float32))
        places: dict[str, int] = defaultdict(count().__next__)
        positions = [places[text] if (text := checked_text(label_text(value))) else -1 for value in distinct]
        return Labels(list(places), np.array(positions, np.intp)[arrivals])

    def entries(self, name: Hashable) -> Entries:
        """A column of values, which may have standard errors."""
        cells = self.array(self.position(name))
        return read_entries(cells, lambda line, bad: f"{holding(name, bad.text, line)} {bad.reason}", takes_errors=True)

    def precisions(self, name: Hashable | None, noun: str) -> Floats:
        """A column of counts or of standard errors, with NaN where it is blank, or if there is no such column."""
        if name is None:
            return np.full(len(self), np.nan)
        numbers = self.entries(name).values
        if (bad := (numbers < 0) | np.isinf(numbers)).any():
            raise InputError(f"{holding(name, numbers[bad][0], bad)} A {noun} is a finite number of at least 0.")
        return numbers

    def array(self, position: int) -> NDArray[Any]:
        """A column's cells (lines,), with None or NaN for each kind of gap."""
        column = as_array(self.column(position))
        if column.ndim != 1:
            raise _holds_lists(self.names[position])
        return column


def holding(name: Hashable, value: object, lines: Flags | int) -> str:
    """A sentence that names a column, and the line, or the first of the `lines`, that holds a value."""
    line = lines if isinstance(lines, int) else lines.argmax()
    return f"The column {name!r:.40} holds {label_text(value)!r:.40} in line {line + 1:,}."


def _holds_lists(name: Hashable) -> InputError:
    return InputError(f"The column {name!r:.40} holds lists or the like, which cannot be labels or values.")


def _is_single(value: Any) -> bool:
    return isinstance(value, str | bytes) or not hasattr(value, "__len__") or getattr(value, "ndim", 1) == 0


def _with_unique_names(frame: Any) -> Any:
    names = getattr(frame, "column_names", ())
    if len(set(names)) < len(names):
        raise InputError(f"The table has two columns named {max(names, key=names.count)!r:.40}. Rename one.")
    return frame
