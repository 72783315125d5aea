"""An imputer's columns as numbers to fit, and back. A column of categories becomes indicator columns of 1 and 0."""

from collections.abc import Hashable, Sequence
from numbers import Integral, Real
from typing import Any, NamedTuple, Self

import narwhals.stable.v2 as nw
import numpy as np
from numpy.typing import NDArray

from ..errors import InputError
from ..estimate.numerics.arrays import Flags, Floats
from ..estimate.observations import MAX_MAGNITUDE
from ..formats import Number
from .reading.cells import as_numbers, entry_of, factorise, is_gap
from .reading.frames import Frame, backend_of, holding, is_frame
from .reading.layout import Key
from .results.frames import lines_frame
from .times import Timeline

Column = NDArray[Any]
# A level without an indicator counts only as being none of the others. Many rare ones would add more noise than news.
_FEW_LEVELS = 20
_COMMON_LEVEL_ROWS = 10
_MOST_INDICATORS = 60
_SAMPLED_LEVELS = 200
_CATEGORICAL = (nw.Categorical, nw.Enum)
_TIMES = (nw.Date, nw.Datetime, nw.Duration)


class Feature(NamedTuple):
    """What one column held when it was fitted."""

    name: Hashable
    levels: list[Any] | None  # The commonest first; None for a quantity.
    indicated: range  # The levels that have an indicator. Of two, the first needs none.
    is_numeric: bool  # Whether an array of floats can hold it, as it can 0 and 1 for no and yes.
    is_empty: bool
    dtype: Any  # In a frame
    backend: str | None  # The library of that frame
    timeline: Timeline | None = None  # For a quantity that is a date or a duration

    @classmethod
    def of(cls, samples: "Samples", place: int, is_listed: bool) -> Self:
        """From a column of the samples. If it `is_listed` as categorical, so are its numbers."""
        name = samples.names[place]
        cells = samples.columns[place]
        blanks = _blanks(cells)
        quantity = cls(
            name, None, range(1), is_numeric=True, is_empty=False, dtype=samples.dtype(place), backend=samples.backend
        )
        kind = samples.kind(place)
        is_typed = kind in _CATEGORICAL
        if blanks.all() and kind in (*_CATEGORICAL, *_TIMES, nw.String, nw.Boolean):
            return quantity._replace(levels=[], indicated=range(0), is_numeric=False)
        is_numeric = _are_numbers(cells) and _fit_in_floats(cells) and not is_typed
        if (is_numeric and not is_listed) or blanks.all():
            numbers = _quantities(name, cells)
            held = numbers[~np.isnan(numbers)]
            if not 0 < np.count_nonzero(held) == np.count_nonzero(held == 1) < len(held):  # It is no yes and no.
                return quantity._replace(is_empty=not len(held))
        if not is_listed and not is_typed and (timeline := Timeline.of(cells[~blanks].tolist())):
            return quantity._replace(is_numeric=False, timeline=timeline)
        distinct, positions = _distinct(name, cells)
        counts = np.bincount(positions)
        order = [level for level in np.argsort(-counts, kind="stable") if not _is_blank(distinct[level])]
        levels = [distinct[level] for level in order]
        if not is_listed and not is_typed:
            _check_not_quantities(name, levels)
        # A level that is seen once, as a name is, says nothing about another row.
        repeated = min(int((counts[order] > 1).sum()), _FEW_LEVELS)
        common = min(int((counts[order] >= _COMMON_LEVEL_ROWS).sum()), _MOST_INDICATORS)
        indicated = range(1, 2) if len(levels) == 2 else range(max(repeated, common))
        return quantity._replace(levels=levels, indicated=indicated, is_numeric=is_numeric)

    @property
    def labels(self) -> list[str]:
        """Those of its encoded columns. A quantity's name may show that it is a step in a sequence."""
        if self.levels is None:
            return [self.name if isinstance(self.name, str) else ""]
        return [""] * len(self.indicated)

    def encoded(self, cells: Column) -> Floats:
        """(rows, encoded columns), with NaN for a gap, and for a level that was not there to be fitted."""
        if self.timeline:
            days = np.full(len(cells), np.nan)
            known = ~_blanks(cells)
            days[known] = self.timeline.days(self.name, cells[known].tolist())
            return days[:, None]
        if self.levels is None:
            return _quantities(self.name, cells)[:, None]
        distinct, positions = _distinct(self.name, cells)
        codes = {level: code for code, level in enumerate(self.levels)}
        level = np.array([np.nan if _is_blank(each) else codes.get(each, np.nan) for each in distinct])[positions, None]
        return np.where(np.isnan(level), np.nan, level == np.array(self.indicated))

    def decoded(self, cells: Column, numbers: Floats) -> Column:
        """The cells, with their gaps filled from the encoded `numbers`. Where no level ever repeats, they stay."""
        if self.levels is None and not self.timeline:
            return numbers[:, 0]
        levels = self.levels or []
        if not self.indicated and len(levels) != 1:
            return cells
        gaps = _blanks(cells)
        filled = cells.astype(object)
        if self.timeline:
            filled[gaps] = np.fromiter(self.timeline.times(numbers[gaps, 0]), object)
        else:
            likeliest = numbers[gaps].argmax(1) if len(levels) > 2 else (numbers[gaps] > 0.5).sum(1)
            filled[gaps] = np.fromiter(levels, object)[likeliest]
        return filled


class Samples:
    """A frame or an array (rows, columns), read by column."""

    def __init__(self, table: Any) -> None:
        self._table = table
        self.backend = backend_of(table)
        self._frame = frame = Frame(table) if is_frame(table) else None
        if frame is None:
            self.names: list[Any] = list(range(table.shape[1]))
            self.columns: list[Column] = list(table.T)
        elif not len(frame) or not frame.names:
            raise InputError("The frame must have at least one row and one column.")
        else:
            self.names = frame.names
            self.columns = [frame.array(place) for place in range(len(frame.names))]

    def series(self, place: int) -> Any:
        """A frame's column, as the caller has it."""
        assert self._frame is not None
        return self._frame.column(place)

    def dtype(self, place: int) -> Any:
        """A column's type: pandas' own, narwhals' for another frame, and None in an array."""
        if self._frame is None:
            return None
        series = self.series(place)
        return series.dtype if self._frame.pandas is not None else nw.from_native(series, series_only=True).dtype

    def kind(self, place: int) -> Any:
        """A column's type in narwhals' terms. None where it may hold anything."""
        dtype = self.dtype(place)
        if dtype is None or isinstance(dtype, np.dtypes.ObjectDType):
            return None
        return nw.from_native(self.series(place), series_only=True).dtype

    def encoded(self, features: Sequence[Feature]) -> Floats:
        """(rows, encoded columns), with NaN for gaps."""
        return np.hstack([feature.encoded(cells) for feature, cells in zip(features, self.columns, strict=True)])

    def decoded(self, features: Sequence[Feature], numbers: Floats, backend: str | None) -> Any:
        """With their gaps filled from the encoded `numbers`: as floats if they can be, and else as they came.

        `backend` is the kind of frame that scikit-learn will make of the result, if any.
        """
        parts = np.split(numbers, np.cumsum([len(feature.indicated) for feature in features[:-1]]), 1)
        filled = [
            feature.decoded(cells, part) for feature, cells, part in zip(features, self.columns, parts, strict=True)
        ]
        if all(feature.is_numeric for feature in features):
            is_single = all(cells.dtype == np.float32 for cells in self.columns)
            return np.column_stack(filled).astype(np.float32 if is_single else float, copy=False)
        # From an array, or into pandas, scikit-learn would give every column the type `object`.
        if backend and (self._frame is None or (backend == "pandas" and self.backend != backend)):
            return lines_frame(list(map(Key, self.names, filled)), {}, backend)
        if self._frame is None:
            return np.column_stack([cells.astype(object) for cells in filled])

        is_pandas = self._frame.pandas is not None
        frame = self._table.copy() if is_pandas else nw.from_native(self._table)
        for place, (feature, cells) in enumerate(zip(features, filled, strict=True)):
            gaps = _blanks(self.columns[place])
            if not gaps.any() or cells is self.columns[place]:
                continue
            dtype = self._filled_dtype(place, feature, gaps)
            if is_pandas:
                frame.isetitem(place, _as_pandas(cells, dtype))
            else:
                frame = frame.with_columns(_in_place_of(frame[self.names[place]], cells, dtype))
        return frame if is_pandas else frame.to_native()

    def _filled_dtype(self, place: int, feature: Feature, gaps: Flags) -> Any:
        """None leaves it to the frame's library. Whole numbers become floats, since their estimates are not whole."""
        if feature.levels is None and not feature.timeline:
            return self.dtype(place) if self.kind(place) in (nw.Float32, nw.Float64) else None
        if gaps.all():  # A column of nothing but gaps has no telling type of its own.
            return feature.dtype if feature.backend == self.backend else None
        return self.dtype(place)


def _in_place_of(series: nw.Series[Any], cells: Column, dtype: Any) -> nw.Series[Any]:
    """The filled `cells` of a polars or Arrow column, in that type. Any categories that it lacks come last."""
    if isinstance(dtype, nw.Enum):
        dtype = nw.Enum(dict.fromkeys([*dtype.categories, *cells]))
    filled = nw.new_series(series.name, cells.tolist(), dtype, backend=series.implementation)
    # Python's times have no nanoseconds, so the known ones are taken from the column.
    return filled.zip_with(series.is_null(), series) if dtype in _TIMES and dtype == series.dtype else filled


def _as_pandas(cells: Column, dtype: Any) -> Any:
    """As an array of that type. Categories keep their order, and any that the type lacks come last."""
    pandas = nw.dependencies.get_pandas()
    if isinstance(dtype, pandas.CategoricalDtype):
        dtype = pandas.CategoricalDtype(list(dict.fromkeys([*dtype.categories, *cells])), dtype.ordered)
    return pandas.Series(cells.tolist() if dtype is None else cells, dtype=dtype).array


def _is_blank(cell: Any) -> bool:
    return not cell.strip() if isinstance(cell, str) else is_gap(cell)


def _blanks(cells: Column) -> Flags:
    if cells.dtype.kind in "biuf":
        return np.asarray(np.isnan(cells))
    return np.fromiter(map(_is_blank, cells.tolist()), bool, len(cells))


def _are_numbers(cells: Column) -> bool:
    """Whether every cell is a number or blank. True and False are not."""
    if cells.dtype.kind in "biuf":
        return cells.dtype.kind != "b"
    return all(
        _is_blank(cell) or (not isinstance(cell, str | bool | np.bool_) and isinstance(entry_of(cell), Number))
        for cell in cells.tolist()
    )


def _fit_in_floats(cells: Column) -> bool:
    """Whether no whole number would lose digits as a float, as a long id does."""
    if cells.dtype.kind == "f":
        return True
    whole = (int(cell) for cell in cells.tolist() if isinstance(cell, Integral))
    return all(abs(number) > MAX_MAGNITUDE or float(number) == number for number in whole)


def _quantities(name: Hashable, cells: Column) -> Floats:
    try:
        numbers = as_numbers(cells)
    except InputError:
        others = (line for line in range(len(cells)) if not _are_numbers(cells[line : line + 1]))
        line = next(others, 0)
        raise InputError(f"{holding(name, cells[line], line)} It was fitted as numbers.") from None
    if (wild := np.abs(numbers) > MAX_MAGNITUDE).any():
        raise InputError(f"{holding(name, numbers[wild][0], wild)} A value is finite, and at most {MAX_MAGNITUDE:g}.")
    return numbers


def _distinct(name: Hashable, cells: Column) -> tuple[list[Hashable], NDArray[np.intp]]:
    try:
        return factorise(cells)
    except TypeError:
        raise InputError(f"The column {name!r:.40} holds lists or the like, which cannot be categories.") from None


def _check_not_quantities(name: Hashable, levels: list[Any]) -> None:
    """Refuse measurements that were never converted from text. A few whole numbers are taken for codes."""
    sample = levels[:_SAMPLED_LEVELS]
    entries = {level: entry_of(level) for level in sample if isinstance(level, str | Real)}
    numbers = [entry.value for entry in entries.values() if isinstance(entry, Number)]
    texts = [level for level in entries if isinstance(level, str)]
    are_codes = len(sample) <= _FEW_LEVELS and all(number.is_integer() for number in numbers)
    if texts and 2 * len(numbers) > len(sample) and not are_codes:
        example = min(texts, key=lambda text: isinstance(entries[text], Number))
        raise InputError(
            f"The column {name!r:.40} is mostly numbers, but holds text such as {example!r:.40}. "
            "Convert it to numbers, or list it in `categorical` if they are codes."
        )
