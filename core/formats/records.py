"""The lines behind a pivot table, the facts about its rows and columns, and how lines combine into cells.

Like NUMBERS, these name rows and columns by position in a `Source`, and by id in a sheet's table.
"""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Literal, NamedTuple, Self

import numpy as np
from numpy.lib.recfunctions import require_fields
from numpy.typing import NDArray

from ..caching import cached_property
from ..combining import combine, run_starts
from .entries import ABSENT, ANY_DECIMALS, NUMBERS, UNITS, Entry, Mark, Number, Text
from .numbers import read_entry

ABSENT_MEANINGS = ("gaps", "do-not-exist")  # Of the cells that no line names.
NO_LABEL = "(blank)"  # In a layer, of the lines that gave none.
UNKNOWN = -1  # The code of a line that has no label in a spare column.

# A line with no value is a listed gap, or holds text. With no count and no standard error, it is one answer.
LINES = np.dtype([*NUMBERS.descr, ("id", "<i8"), ("count", "<f8"), ("error", "<f8")])
LayerChoice = tuple[str | None, ...]  # A label for each layer, or None to pool its lines. () pools them all.
_WITH_ERROR = re.compile(r"(.+?)(?:±|\+/-|\+-)(.+)")
_EXTRA_DECIMALS = 6  # A third has no end.
_SHOWN_DIGITS = 5


class Layer(NamedTuple):
    """A further dimension. A line's *code* in it is the position of its label."""

    name: str
    labels: tuple[str, ...]


class Fact(NamedTuple):
    """Something true of whole rows, or of whole columns. Those of which it is not known have no entry in `values`."""

    name: str
    side: Literal["rows", "columns"]
    values: Mapping[int, str]

    def renumbered(self, numbers: Mapping[int, int]) -> "Fact":
        """With another position or id for each of its lines. One that gets none is dropped."""
        return self._replace(values={numbers[line]: text for line, text in self.values.items() if line in numbers})

    def transposed(self) -> "Fact":
        """As it stands once rows and columns are swapped."""
        return self._replace(side="columns" if self.side == "rows" else "rows")


class Line(NamedTuple):
    """One of the records. `labels` has one for each layer and then each spare column, where it may be empty."""

    row: int
    column: int
    labels: tuple[str, ...]
    entry: Entry
    weight: float | None = None  # Its count: how many answers a published figure rests on.
    error: float | None = None  # Its standard error.

    def with_unit(self, unit: str) -> "Line":
        """With this unit on its number, if that has none."""
        entry = self.entry
        return self._replace(entry=entry._replace(unit=entry.unit or unit)) if isinstance(entry, Number) else self

    def marked(self, mark: int) -> "Line":
        """With this `Mark` on its number, if it has one."""
        return self._replace(entry=self.entry._replace(mark=mark)) if isinstance(self.entry, Number) else self


@dataclass(frozen=True, eq=False)
class Cells:
    """Lines combined by row and column. The three arrays have one item a cell."""

    numbers: NDArray[Any]  # Of NUMBERS. A combined figure shows few decimals, and keeps the rest.
    counts: NDArray[np.float64]  # How many answers it rests on. NaN for a figure with only a standard error.
    sizes: NDArray[np.intp]  # How many lines it combines.
    texts: dict[tuple[int, int], Text]  # Of the cells whose lines have no number.


@dataclass(frozen=True, eq=False)
class Records:
    """Any number of lines a cell. Spare columns play no part until the table is pivoted again."""

    lines: NDArray[Any]  # Of LINES. Ids are unique.
    codes: NDArray[np.int32]  # (lines, layers + spare columns)
    layers: tuple[Layer, ...] = ()
    spare: tuple[Layer, ...] = ()
    texts: Mapping[int, Text] = field(default_factory=dict)  # By the id of the line.
    names: tuple[str, str, str] = ("", "", "")  # The headers over the rows' labels, the columns' labels and the values.
    hidden_below: int = 0  # In a viewer's table: cells with fewer answers than this have no line.

    @classmethod
    def of(cls, numbers: NDArray[Any], codes: NDArray[Any] | None = None, **rest: Any) -> Self:
        """From an array of NUMBERS, with NaN where a line has no value. A line's id is its position.

        `rest` are the other fields. Counts and standard errors can then be written into `lines`.
        """
        lines = require_fields(numbers, LINES)
        lines["id"] = np.arange(len(lines))
        lines["count"] = lines["error"] = np.nan
        is_blank = np.isnan(lines["value"])
        lines["decimals"][is_blank] = ANY_DECIMALS
        lines["unit"][is_blank] = lines["mark"][is_blank] = 0
        return cls(lines, np.empty((len(lines), 0), np.int32) if codes is None else codes.astype(np.int32), **rest)

    @classmethod
    def of_cells(cls, numbers: NDArray[Any], texts: Mapping[tuple[int, int], Text]) -> Self:
        """One line for each cell of a plain table. Ids follow from the cells' places alone."""
        records = cls.of(numbers[np.lexsort((numbers["column"], numbers["row"]))])
        lines = (Line(*place, (), text) for place, text in sorted(texts.items()))
        return records.with_lines(dict(enumerate(lines, len(numbers))))

    def emptied(self) -> Self:
        """With its layers, and no lines."""
        return replace(self, lines=self.lines[:0], codes=self.codes[:0], texts={})

    @property
    def dimensions(self) -> tuple[Layer, ...]:
        """The layers and then the spare columns, as in `codes`."""
        return self.layers + self.spare

    def in_layer(self, choice: LayerChoice) -> NDArray[np.bool_]:
        """Which lines have the chosen labels."""
        chosen = np.ones(len(self.lines), bool)
        for codes, layer, label in zip(self.codes.T, self.layers, choice, strict=False):
            if label is not None:
                chosen &= codes == layer.labels.index(label)
        return chosen

    def unpacked(self, chosen: NDArray[np.bool_]) -> dict[int, Line]:
        """The chosen lines, by id."""
        labels = [(*dimension.labels, "") for dimension in self.dimensions]
        found = {}
        for fields, codes in zip(self.lines[chosen].tolist(), self.codes[chosen].tolist(), strict=True):
            row, column, value, decimals, unit, mark, line_id, count, error = fields
            entry = self.texts.get(line_id) if math.isnan(value) else Number(value, decimals, UNITS[unit], mark)
            names = tuple(each[code] for each, code in zip(labels, codes, strict=True))
            found[line_id] = Line(row, column, names, entry, _or_none(count), _or_none(error))
        return found

    def with_lines(self, lines: Mapping[int, Line | None]) -> Self:
        """A copy with these lines added, changed or, for None, removed. Their labels must exist."""
        added = {line_id: line for line_id, line in lines.items() if line}
        code_of = [{label: code for code, label in enumerate(each.labels)} for each in self.dimensions]
        codes = [
            [known[label] if label else UNKNOWN for known, label in zip(code_of, line.labels, strict=True)]
            for line in added.values()
        ]
        kept = ~np.isin(self.lines["id"], list(lines))
        texts = {line_id: text for line_id, text in self.texts.items() if line_id not in lines}
        return replace(
            self,
            lines=np.concatenate([self.lines[kept], np.array([_packed(*item) for item in added.items()], LINES)]),
            codes=np.concatenate([self.codes[kept], np.array(codes, np.int32).reshape(len(added), len(code_of))]),
            texts=texts | {line_id: line.entry for line_id, line in added.items() if isinstance(line.entry, Text)},
        )

    def moved(self, rows: NDArray[Any], columns: NDArray[Any]) -> Self:
        """A copy with this row and column for each line."""
        lines = self.lines.copy()
        lines["row"] = rows
        lines["column"] = columns
        return replace(self, lines=lines)

    def transposed(self) -> Self:
        """With rows for columns."""
        rows, columns, values = self.names
        return replace(self.moved(self.lines["column"], self.lines["row"]), names=(columns, rows, values))

    def same_as(self, other: "Records") -> bool:
        """Whether they hold the same lines, in any order."""
        if any(getattr(self, name) != getattr(other, name) for name in ("layers", "spare", "texts", "names")):
            return False
        ours = np.argsort(self.lines["id"])
        theirs = np.argsort(other.lines["id"])
        return np.array_equal(self.codes[ours], other.codes[theirs]) and all(
            np.array_equal(self.lines[name][ours], other.lines[name][theirs], equal_nan=True)
            for name in LINES.names or ()
        )

    def cells(self, statistic: str, choice: LayerChoice = ()) -> Cells:
        """The cells of one layer. The pooled ones are kept, since every copy of a table asks for them."""
        if any(choice):
            return self._combined(statistic, self.in_layer(choice))
        if statistic not in self._pooled:
            self._pooled[statistic] = self._combined(statistic, self.in_layer(()))
        return self._pooled[statistic]

    @cached_property
    def _pooled(self) -> dict[str, Cells]:
        return {}

    def _combined(self, statistic: str, chosen: NDArray[np.bool_]) -> Cells:
        has_value = ~np.isnan(self.lines["value"])
        numbers, counts, sizes = _combine(self.lines.compress(chosen & has_value), statistic)
        texts = _cell_texts(self.lines.compress(chosen & ~has_value), self.texts) if self.texts else {}
        if texts:
            near = np.isin(numbers["row"], [row for row, _ in texts])
            for place in numbers[["row", "column"]][near].tolist():
                texts.pop(place, None)
        return Cells(numbers, counts, sizes, texts)


def read_with_error(text: str, decimal: str = ".") -> tuple[Number, float] | None:
    """The figure and the standard error of "2333 ± 125". In "2333 ± 5%", the error is a share of the figure."""
    found = _WITH_ERROR.fullmatch(text)
    figure, error = (read_entry(part.strip(), decimal) for part in found.groups()) if found else (None, None)
    if not (isinstance(figure, Number) and isinstance(error, Number) and error.value > 0):
        return None
    is_share = error.unit == "%" and figure.unit != "%"
    return figure, abs(figure.value) * error.value / 100 if is_share else error.value


def _or_none(number: float) -> float | None:
    return None if math.isnan(number) else number


def _packed(line_id: int, line: Line) -> tuple[float, ...]:
    value, decimals, unit, mark = line.entry if isinstance(line.entry, Number) else Number(math.nan)
    precision = (math.nan if number is None else number for number in (line.weight, line.error))
    return line.row, line.column, value, decimals, UNITS.index(unit), mark, line_id, *precision


def _cell_texts(lines: NDArray[Any], texts: Mapping[int, Text]) -> dict[tuple[int, int], Text]:
    """A cell shows a text only if all its lines have that text: one layer's limit says nothing of another's."""
    found: dict[tuple[int, int], set[Text | None]] = {}
    for row, column, line_id in lines[["row", "column", "id"]].tolist():
        found.setdefault((row, column), set()).add(texts.get(line_id))
    shown = {place: held - {ABSENT} or held for place, held in found.items()}
    return {place: text for place, (text, *others) in shown.items() if text and not others}


def _combine(lines: NDArray[Any], statistic: str) -> tuple[NDArray[Any], NDArray[np.float64], NDArray[np.intp]]:
    """One number a cell, with its count and its number of lines."""
    cell = _cell_codes(lines)
    is_left_out = lines["mark"] == Mark.LEFT_OUT
    if is_left_out.any():  # They count only in a cell that has no other line, which is then left out as a whole.
        kept = ~is_left_out | ~np.isin(cell, cell[~is_left_out])
        lines = lines.compress(kept)
        cell = cell[kept]
    order = np.argsort(lines["value"])
    order = order[np.argsort(cell[order], kind="stable")]
    lines = lines.take(order)
    starts = run_starts(cell[order])
    sizes = np.diff(starts, append=len(lines))
    numbers = require_fields(lines.take(starts), NUMBERS)
    weights = np.where(np.isnan(lines["count"]), 1, lines["count"])
    counts = np.add.reduceat(weights, starts)
    counts[np.logical_and.reduceat(np.isnan(lines["count"]) & ~np.isnan(lines["error"]), starts)] = np.nan
    values = lines["value"]
    differ = sizes > 1 if statistic == "sum" else values[starts] < values[starts + sizes - 1]
    figures = combine(values, np.where(weights > 0, weights, 1), starts, statistic)
    decimals = np.maximum.reduceat(lines["decimals"], starts).astype(int)
    decimals[np.minimum.reduceat(lines["decimals"], starts) < 0] = ANY_DECIMALS
    numbers["value"][differ], numbers["decimals"][differ] = _rounded(figures[differ], decimals[differ])
    numbers["unit"] = np.maximum.reduceat(lines["unit"], starts)
    numbers["mark"] = np.minimum.reduceat(lines["mark"], starts)
    return numbers, counts, sizes


def _cell_codes(lines: NDArray[Any]) -> NDArray[np.intp]:
    """Equal for the lines of one cell. Ids that a page has made are too large to be multiplied as they are."""
    rows, columns = (
        ids if ids.max(initial=0) < 2**31 else np.searchsorted(np.unique(ids), ids)
        for ids in (lines["row"], lines["column"])
    )
    return np.asarray(rows * (columns.max(initial=0) + 1) + columns)


def _rounded(figures: NDArray[np.float64], given: NDArray[Any]) -> tuple[NDArray[np.float64], NDArray[Any]]:
    """Figures without float noise, and the decimals to show: those of their lines, and one more for a small one."""
    is_short = (given >= 0) & (given < 9) & (np.abs(figures) < 1e9)
    scale = 10.0 ** (given + _EXTRA_DECIMALS)
    figures = np.where(is_short, (figures * scale).round() / scale, figures)
    in_last_place = figures * 10.0**given
    needs_more = (np.abs(in_last_place) < 100) & ~np.isclose(in_last_place, in_last_place.round(), rtol=0)
    most = (_SHOWN_DIGITS - 1 - np.floor(np.log10(np.abs(figures).clip(1e-10)))).clip(0).astype(int)
    return figures, np.where(given < 0, most, np.minimum(given + needs_more, most))
