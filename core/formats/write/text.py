"""A table as CSV, long CSV or JSON."""

import csv
import io
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

import msgspec
import numpy as np
from numpy.typing import NDArray

from ..display import digits, show_number
from ..entries import LIMIT, UNITS, Number
from ..filled import Filled, Picks
from ..numbers import escaped
from ..source import Source
from .workbook import write_workbook

_Strings = NDArray[np.object_]
_LINES_AT_ONCE = 20_000
LONG_HEADER = ["row", "column", "value", "estimated", "low", "high", "weak"]
LIMIT_COLUMN = "limit"  # It follows those, in a table that has limits.


def _csv(*parts: Iterable[Sequence[object]]) -> bytes:
    file = io.TextIOWrapper(io.BytesIO(), "utf-8-sig", newline="")  # Excel needs the mark to read UTF-8.
    for lines in parts:
        csv.writer(file).writerows(lines)
    file.flush()
    return file.buffer.getvalue()


def _labels(labels: list[str]) -> _Strings:
    return np.array(list(map(escaped, labels)), object)


def _floats(estimates: NDArray[np.float64], parts: int = 3) -> _Strings:
    """Estimates, lows and highs with ten digits, or as many more as it takes to tell the three apart."""
    value, low, high = estimates
    with np.errstate(all="ignore"):
        size = np.log10(np.abs(value))
        needed = np.fmax(size - np.log10(np.fmin(high - low, 1e3)) + 5, size + 1)
    significant = np.where(np.isfinite(needed), needed, 15).clip(10, 15 + 2 * (high > low)).astype(int)
    estimates = estimates[:parts]
    fields = np.full(estimates.shape, "", object)
    given = ~np.isnan(estimates)
    pairs = zip(estimates[given].tolist(), np.broadcast_to(significant, given.shape)[given].tolist(), strict=True)
    fields[given] = [f"{number:z.{count}g}" for number, count in pairs]
    return fields


def _written(numbers: NDArray[Any], with_units: bool) -> list[str]:
    @cache
    def write(value: float, decimals: int, unit: int) -> str:
        number = Number(value, decimals, UNITS[unit])
        return show_number(number, grouping="", exact=True) if with_units and unit else digits(number)

    return list(map(write, *(numbers[name].tolist() for name in ("value", "decimals", "unit"))))


def _fields(entered: Source, gaps: _Strings, with_units: bool = False) -> _Strings:
    gaps[entered.numbers["row"], entered.numbers["column"]] = _written(entered.numbers, with_units)
    for place, text in entered.texts.items():
        if not (gaps[place] and text.reason == LIMIT):  # A limit's estimate stays.
            gaps[place] = escaped(text.text)
    return gaps


def _limits(table: Filled, write: Callable[[str], str] = str) -> _Strings:
    limits = np.full(table.entered.shape, None, object)
    for place, text in table.limits.items():
        limits[place] = write(text)
    return limits


def _wide(entered: Source, fields: _Strings) -> bytes:
    header = _labels([entered.corner, *entered.columns]).tolist()
    return _csv([header], np.column_stack([_labels(entered.rows), fields]).tolist())


def write_filled(table: Filled) -> bytes:
    """CSV with estimates in the gaps, which nothing marks."""
    return _wide(table.entered, _fields(table.entered, _floats(table.estimates, parts=1)[0]))


def write_entered(entered: Source) -> bytes:
    """CSV of what was entered, with its digits and units."""
    return _wide(entered, _fields(entered, np.full(entered.shape, "", object), with_units=True))


def _in_batches(count: int, lines: Callable[[slice], Iterable[Sequence[object]]]) -> Iterator[Sequence[object]]:
    """As Python's strings, a million lines would take ten times the memory of their file."""
    for start in range(0, count, _LINES_AT_ONCE):
        yield from lines(slice(start, min(start + _LINES_AT_ONCE, count)))


def write_long(table: Filled) -> bytes:
    """CSV with one line a cell, which says whether it is an estimate."""
    entered = table.entered
    rows = _labels(entered.rows)
    columns = _labels(entered.columns)
    typed = _fields(entered, np.full(entered.shape, None, object))
    typed[~np.isnan(table.estimates[0])] = None
    limits = [_limits(table, escaped)] if table.limits else []

    def lines(batch: slice) -> Iterable[Sequence[object]]:
        i, j = np.divmod(np.arange(batch.start, batch.stop), len(columns))
        values, low, high = _floats(table.estimates[:, i, j])
        shown = np.where(typed[i, j].astype(bool), typed[i, j], values)
        estimated = np.where(np.isnan(table.estimates[0, i, j]), "false", "true")
        parts = (
            rows[i],
            columns[j],
            shown,
            estimated,
            low,
            high,
            table.reasons[i, j],
            *(texts[i, j] for texts in limits),
        )
        return zip(*(part.tolist() for part in parts), strict=True)

    return _csv([LONG_HEADER + [LIMIT_COLUMN] * len(limits)], _in_batches(typed.size, lines))


def write_entered_long(entered: Source) -> bytes:
    """For a table too large to list its gaps."""
    rows = _labels(entered.rows)
    columns = _labels(entered.columns)
    order = np.lexsort((entered.numbers["column"], entered.numbers["row"]))

    def lines(batch: slice) -> Iterable[Sequence[object]]:
        numbers = entered.numbers[order[batch]]
        return zip(rows[numbers["row"]], columns[numbers["column"]], _written(numbers, False), strict=True)

    cells = _in_batches(len(order), lines)
    texts = ((rows[i], columns[j], escaped(text.text)) for (i, j), text in entered.texts.items())
    return _csv([LONG_HEADER], *(((*cell, "false", "", "", "") for cell in part) for part in (cells, texts)))


def write_picks(picks: Picks) -> bytes:
    """CSV with one line a pick."""
    rows = _labels(picks.rows)
    columns = _labels(picks.columns)

    def lines(batch: slice) -> Iterable[Sequence[object]]:
        labels = rows[picks.row[batch]], picks.rank[batch], columns[picks.column[batch]]
        parts = *labels, *_floats(picks.estimates[:, batch]), picks.reasons[batch]
        return zip(*(part.tolist() for part in parts), strict=True)

    return _csv([["row", "rank", "column", "estimate", "low", "high", "weak"]], _in_batches(len(picks.row), lines))


def write_lines(header: Sequence[str], lines: Iterable[Sequence[str | float]]) -> bytes:
    """A small CSV file of texts, flags and numbers, with NaN for blanks."""

    def field(item: str | float) -> str:
        if isinstance(item, str):
            return escaped(item)
        return str(item).lower() if isinstance(item, bool) else "" if np.isnan(item) else f"{item:z.15g}"

    return _csv([list(map(field, line)) for line in (header, *lines)])


def write_json(table: Filled) -> bytes:
    """The table JSON."""
    entered = table.entered
    known = table.entered.dense()
    values, low, high = np.where(np.isnan(known), table.estimates, known)
    body = {
        "title": entered.title,
        "description": entered.description,
        "rows": entered.rows,
        "columns": entered.columns,
        "values": values,
        "estimated": ~np.isnan(table.estimates[0]),
        "low": low,
        "high": high,
        "weak": table.reasons,
        **({"limits": _limits(table)} if table.limits else {}),
        "notes": table.notes,
    }
    return msgspec.json.encode(body, enc_hook=lambda array: list(array) if array.ndim > 1 else array.tolist())


@dataclass(frozen=True)
class Format:
    """One of the exports of a filled table."""

    file_name: str
    media_type: str
    write: Callable[[Filled], bytes]


FORMATS = {
    "csv": Format("table.csv", "text/csv", write_filled),
    "xlsx": Format("table.xlsx", "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet", write_workbook),
    "json": Format("table.json", "application/json", write_json),
    "long": Format("long.csv", "text/csv", write_long),
}
