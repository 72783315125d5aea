"""A filled table as an XLSX workbook, in which estimates look like estimates."""

import io
from functools import cache
from typing import Any

from ..errors import InputError
from .entries import ANY_DECIMALS, Number, Text
from .filled import Cell, Filled

_EXCEL_COLUMNS = 16_384
_LOOKS: dict[str, dict[str, Any]] = {
    "entered": {},
    "label": {"bold": True},
    "estimate": {"italic": True, "font_color": "#2B55C7", "bg_color": "#EDF2FF"},
    "weak": {"italic": True, "font_color": "#667399", "bg_color": "#F6F8FF"},
    "unreadable": {"font_color": "#B42318"},
}
_LEGEND = "Estimates are in tinted italics, weak ones fainter. The sheets Low and High hold their 90% ranges."


def write_workbook(table: Filled) -> bytes:
    import xlsxwriter

    if len(table.columns) >= _EXCEL_COLUMNS:
        raise InputError(f"A workbook holds at most {_EXCEL_COLUMNS - 1:,} columns. Export CSV instead.")
    file = io.BytesIO()
    book = xlsxwriter.Workbook(file, {"in_memory": True})

    @cache
    def look(name: str, number_format: str = "General") -> Any:
        return book.add_format(_LOOKS[name] | {"num_format": number_format})

    def labelled(name: str) -> Any:
        sheet = book.add_worksheet(name)
        sheet.freeze_panes(1, 1)
        sheet.set_column(0, 0, min(max(map(len, table.rows), default=0), 45) + 3)
        sheet.set_column(1, len(table.columns), 14)
        for j, label in enumerate([table.corner, *table.columns]):
            sheet.write_string(0, j, label, look("label"))
        for i, label in enumerate(table.rows, 1):
            sheet.write_string(i, 0, label, look("label"))
        return sheet

    values, low, high, weak = map(labelled, ("Table", "Low", "High", "Weak"))
    for j, cells in enumerate(zip(*table.cells, strict=True), 1):
        column_format = _column_format(cells)
        for i, cell in enumerate(cells, 1):
            if cell.reason:
                weak.write_string(i, j, cell.reason)
            if isinstance(cell.entry, Text):
                values.write_string(i, j, cell.entry.text, look("unreadable"))
            elif cell.entry:
                values.write_number(i, j, cell.value, look("entered", _number_format(*cell.entry[1:3])))
            else:
                for sheet, value in ((values, cell.value), (low, cell.low), (high, cell.high)):
                    if value is not None:
                        sheet.write_number(i, j, value, look("weak" if cell.reason else "estimate", column_format))
    notes = book.add_worksheet("Notes")
    notes.set_column(0, 0, 120)
    for i, note in enumerate(filter(None, [table.title, table.description, _LEGEND, *table.notes])):
        notes.write_string(i, 0, note)
    book.close()
    return file.getvalue()


def _column_format(cells: tuple[Cell, ...]) -> str:
    numbers = [cell.entry for cell in cells if isinstance(cell.entry, Number)]
    if not numbers:
        return "General"
    finest = max(numbers, key=lambda number: number.decimals)
    are_small_and_whole = finest.decimals == 0 and all(abs(number.value) < 100 for number in numbers)
    return _number_format(finest.decimals + are_small_and_whole, finest.unit)


def _number_format(decimals: int, unit: str) -> str:
    pattern = "General" if decimals == ANY_DECIMALS else f"#,##0.{'0' * decimals}".rstrip(".")
    return pattern if not unit else f'{pattern}"%"' if unit == "%" else f'"{unit}"{pattern}'
