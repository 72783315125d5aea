"""A filled table as CSV, long CSV or JSON."""

import csv
import io
import json
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

from .display import digits, show_number
from .entries import Number, Text
from .filled import Cell, Filled
from .numbers import read_entry
from .workbook import write_workbook


def _as_text(text: str) -> str:
    """A leading apostrophe keeps a spreadsheet from running the text as a formula."""
    is_formula = text.startswith(("=", "+", "-", "@")) and not isinstance(read_entry(text), Number)
    return "'" + text if is_formula else text


def _float(value: float | None) -> str:
    return "" if value is None else f"{value:z.10g}"


def _filled_field(cell: Cell) -> str:
    return digits(cell.entry) if isinstance(cell.entry, Number) else _entered_field(cell) or _float(cell.value)


def _entered_field(cell: Cell) -> str:
    if isinstance(cell.entry, Text):
        return _as_text(cell.entry.text)
    return show_number(cell.entry, grouping="") if cell.entry else ""


def _csv(lines: Iterable[list[str]]) -> bytes:
    text = io.StringIO()
    csv.writer(text).writerows(lines)
    return text.getvalue().encode("utf-8-sig")  # Excel needs the mark to read UTF-8.


def _wide(table: Filled, field: Callable[[Cell], str]) -> Iterator[list[str]]:
    yield [_as_text(label) for label in (table.corner, *table.columns)]
    for label, cells in zip(table.rows, table.cells, strict=True):
        yield [_as_text(label), *map(field, cells)]


def _long(table: Filled) -> Iterator[list[str]]:
    yield ["row", "column", "value", "estimated", "low", "high", "weak"]
    columns = [_as_text(label) for label in table.columns]
    for row, cells in zip(map(_as_text, table.rows), table.cells, strict=True):
        for column, cell in zip(columns, cells, strict=True):
            span = [_float(cell.low), _float(cell.high)] if cell.estimated else ["", ""]
            yield [row, column, _filled_field(cell), str(cell.estimated).lower(), *span, cell.reason or ""]


def _json(table: Filled) -> bytes:
    parts = {"values": "value", "estimated": "estimated", "low": "low", "high": "high", "weak": "reason"}
    body = {
        "title": table.title,
        "description": table.description,
        "rows": table.rows,
        "columns": table.columns,
        **{key: [[getattr(cell, name) for cell in line] for line in table.cells] for key, name in parts.items()},
        "notes": table.notes,
    }
    return json.dumps(body, ensure_ascii=False, allow_nan=False).encode()


@dataclass(frozen=True)
class Format:
    file_name: str
    media_type: str
    write: Callable[[Filled], bytes]
    has_estimates: bool = True


FORMATS = {
    "csv": Format("table.csv", "text/csv", lambda table: _csv(_wide(table, _filled_field))),
    "xlsx": Format("table.xlsx", "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet", write_workbook),
    "json": Format("table.json", "application/json", _json),
    "long": Format("long.csv", "text/csv", lambda table: _csv(_long(table))),
    "entered": Format("entered.csv", "text/csv", lambda table: _csv(_wide(table, _entered_field)), False),
}
