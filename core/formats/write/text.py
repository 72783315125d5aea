"""A table as CSV, long CSV or JSON."""

import csv
import io
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import msgspec
import numpy as np
from numpy.typing import NDArray

from ..entries import LIMIT
from ..filled import Filled, Listing, Picks
from ..limits import MAX_LISTED_CELLS
from ..numbers import escaped
from ..source import Source
from .fields import LIMIT_COLUMN, LONG_HEADER, Strings, floats, in_batches, written
from .listing import Listed, of_cells, of_lines
from .workbook import write_workbook


def _csv(*parts: Iterable[Sequence[object]]) -> bytes:
    file = io.TextIOWrapper(io.BytesIO(), "utf-8-sig", newline="")  # Excel needs the mark to read UTF-8.
    for lines in parts:
        csv.writer(file).writerows(lines)
    file.flush()
    return file.buffer.getvalue()


def _labels(labels: list[str]) -> Strings:
    return np.array(list(map(escaped, labels)), object)


def _fields(entered: Source, gaps: Strings, with_units: bool = False) -> Strings:
    gaps[entered.numbers["row"], entered.numbers["column"]] = written(entered.numbers, with_units)
    for place, text in entered.texts.items():
        if not (gaps[place] and text.reason == LIMIT):  # A limit's estimate stays.
            gaps[place] = escaped(text.text)
    return gaps


def _limits(table: Filled, write: Callable[[str], str] = str) -> Strings:
    limits = np.full(table.entered.shape, None, object)
    for place, text in table.limits.items():
        limits[place] = write(text)
    return limits


def _wide(entered: Source, fields: Strings) -> bytes:
    header = _labels([entered.corner, *entered.columns]).tolist()
    return _csv([header], np.column_stack([_labels(entered.rows), fields]).tolist())


def write_filled(table: Filled) -> bytes:
    """CSV with estimates in the gaps, which nothing marks."""
    return _wide(table.entered, _fields(table.entered, floats(table.estimates, parts=slice(1))[0]))


def write_entered(entered: Source, errors: NDArray[np.float64] | None = None) -> bytes:
    """CSV of what was entered, with its digits, its units and its standard `errors` (rows, columns)."""
    fields = _fields(entered, np.full(entered.shape, "", object), with_units=True)
    if errors is not None:
        given = ~np.isnan(errors)
        fields[given] += [f" ± {error:.10g}" for error in errors[given].tolist()]
    return _wide(entered, fields)


def write_cells(listing: Listing) -> bytes:
    """CSV with one line for each of the listed cells, of any layer."""
    return _listed_csv(of_cells(listing, escaped))


def write_records(listing: Listing) -> bytes:
    """CSV of a table's records."""
    return _listed_csv(of_lines(listing, escaped))


def _listed_csv(listed: Listed) -> bytes:
    return _csv([[column.header for column in listed.columns]], listed.lines())


def write_long(table: Filled) -> bytes:
    """CSV with one line a cell, which says whether it is an estimate."""
    if table.list_cells:
        return write_cells(table.list_cells(MAX_LISTED_CELLS))
    entered = table.entered
    rows = _labels(entered.rows)
    columns = _labels(entered.columns)
    typed = _fields(entered, np.full(entered.shape, None, object))
    typed[~np.isnan(table.estimates[0])] = None
    limits = [_limits(table, escaped)] if table.limits else []

    def lines(batch: slice) -> Iterable[Sequence[object]]:
        i, j = np.divmod(np.arange(batch.start, batch.stop), len(columns))
        values, low, high = floats(table.estimates[:, i, j])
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

    return _csv([LONG_HEADER + [LIMIT_COLUMN] * len(limits)], in_batches(typed.size, lines))


def write_entered_long(entered: Source) -> bytes:
    """For a table too large to list its gaps."""
    rows = _labels(entered.rows)
    columns = _labels(entered.columns)
    order = np.lexsort((entered.numbers["column"], entered.numbers["row"]))

    def lines(batch: slice) -> Iterable[Sequence[object]]:
        numbers = entered.numbers[order[batch]]
        return zip(rows[numbers["row"]], columns[numbers["column"]], written(numbers, False), strict=True)

    cells = in_batches(len(order), lines)
    texts = ((rows[i], columns[j], escaped(text.text)) for (i, j), text in entered.texts.items())
    return _csv([LONG_HEADER], *(((*cell, "false", "", "", "") for cell in part) for part in (cells, texts)))


def write_picks(picks: Picks) -> bytes:
    """CSV with one line a pick."""
    rows = _labels(picks.rows)
    columns = _labels(picks.columns)

    def lines(batch: slice) -> Iterable[Sequence[object]]:
        labels = rows[picks.row[batch]], picks.rank[batch], columns[picks.column[batch]]
        parts = *labels, *floats(picks.estimates[:, batch]), picks.reasons[batch]
        return zip(*(part.tolist() for part in parts), strict=True)

    return _csv([["row", "rank", "column", "estimate", "low", "high", "weak"]], in_batches(len(picks.row), lines))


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
        "layers": dict(table.layers),
        **_of_records(table),
        "notes": table.notes,
    }
    return msgspec.json.encode(body, enc_hook=lambda array: list(array) if array.ndim > 1 else array.tolist())


def _of_records(table: Filled) -> dict[str, Any]:
    """The keys that a plain table lacks."""
    entered = table.entered
    keys: dict[str, Any] = {"layer": table.layer} if table.layers else {}
    if measures := table.measures:
        counts = measures.counts.astype(object)
        is_whole = measures.counts == measures.counts.round().clip(0, 2**53)
        counts[is_whole] = measures.counts[is_whole].astype(np.int64).tolist()
        keys |= {"statistic": entered.statistic, "measured": measures.measured.dense(), "n": counts}
        keys |= {} if measures.errors is None else {"standard_error": measures.errors}
        keys |= dict(zip(("best", "best_low", "best_high"), measures.best, strict=True))
    for fact in entered.facts:
        labels = entered.rows if fact.side == "rows" else entered.columns
        keys.setdefault(f"{fact.side[:-1]}_facts", {})[fact.name] = list(map(fact.values.get, range(len(labels))))
    return keys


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
