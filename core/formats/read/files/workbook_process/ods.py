"""ODS, from its XML."""

import io
import re
import zipfile
from collections.abc import Iterator
from typing import Any
from xml.etree import ElementTree

from .contents import Book, Contents, Look, finite

_OFFICE, _TABLE, _TEXT, _STYLE, _FO = (
    f"{{urn:oasis:names:tc:opendocument:xmlns:{name}:1.0}}"
    for name in ("office", "table", "text", "style", "xsl-fo-compatible")
)
_CELL = f"{_TABLE}table-cell"
_PARAGRAPH = f"{_TEXT}p"
_VALUE = f"{_OFFICE}value"
_VALUE_TYPE = f"{_OFFICE}value-type"
_STYLE_NAME = f"{_TABLE}style-name"
_ROWS_SPANNED = f"{_TABLE}number-rows-spanned"
_COLUMNS_SPANNED = f"{_TABLE}number-columns-spanned"
_ONES = str.maketrans("0123456789", "1" * 10)
_MOST_COLUMNS = 16_384


def open_ods(data: bytes, most_cells: int) -> Book:
    """ODS holds each cell's shown text beside its value, so its number formats need no reading."""
    archive = zipfile.ZipFile(io.BytesIO(data))
    if b"encryption-data" in archive.read("META-INF/manifest.xml"):
        raise PermissionError
    document = ElementTree.parse(archive.open("content.xml")).getroot()
    styles = {
        style.get(f"{_STYLE}name"): {key: value for part in style for key, value in part.items()}
        for style in document.iter(f"{_STYLE}style")
    }
    tables = {table.get(f"{_TABLE}name", ""): table for table in document.iter(f"{_TABLE}table")}

    displays = {name: styles.get(table.get(f"{_TABLE}style-name"), {}) for name, table in tables.items()}
    return Book(
        {name: style.get(f"{_TABLE}display") != "false" for name, style in displays.items()},
        lambda name: _ods_contents(tables[name], styles, most_cells),
    )


def _ods_contents(table: ElementTree.Element, styles: dict[Any, dict[str, str]], most_cells: int) -> Contents:
    contents = Contents(most_cells, [Look()])
    look_of: dict[tuple[str | None, str, bool], int] = {}  # Numbers of one style and shape have one format.
    column_styles: dict[int, str | None] = {}
    for columns, element in _repeated(table.iter(f"{_TABLE}table-column"), "columns"):
        column_styles |= dict.fromkeys(columns[:_MOST_COLUMNS], element.get(f"{_TABLE}default-cell-style-name"))
        contents.hidden_columns += columns[:_MOST_COLUMNS] if _is_hidden(element) else []
    for rows, line in _repeated(table.iter(f"{_TABLE}table-row"), "rows"):
        cells = [(span, cell, *_ods_cell(cell)) for span, cell in _repeated(iter(line), "columns") if cell.tag == _CELL]
        cells = [cell for cell in cells if cell[2] != ""]
        for row in rows if cells else []:
            contents.hidden_rows += [row] if _is_hidden(line) else []
            for columns, cell, value, shown in cells:
                height = int(cell.get(_ROWS_SPANNED, 1))
                width = int(cell.get(_COLUMNS_SPANNED, 1))
                shape = shown if shown[:1].isalpha() else shown.translate(_ONES)
                for column in columns:
                    style = cell.get(_STYLE_NAME) or column_styles.get(column)
                    look = look_of.setdefault((style, shape, bool(value)), len(contents.looks))
                    if look == len(contents.looks):
                        code = "0.###############%" if cell.get(_VALUE_TYPE) == "percentage" else "General"
                        colour = styles.get(style, {}).get(f"{_FO}color", "")[1:]
                        contents.looks.append(Look(code, colour, shown, value if isinstance(value, float) else 0))
                    contents.put(row, column, "" if value is None else value, look)
                    if value is None:
                        contents.uncalculated.append((row, column))
                    if height * width > 1:
                        contents.merges.append((row, column, row + height, column + width))
    return contents


def _repeated(elements: Iterator[ElementTree.Element], side: str) -> Iterator[tuple[range, ElementTree.Element]]:
    start = 0
    repeats = f"{_TABLE}number-{side}-repeated"
    for element in elements:
        span = range(start, start + int(element.get(repeats, 1)))
        yield span, element
        start = span.stop


def _is_hidden(line: ElementTree.Element) -> bool:
    return line.get(f"{_TABLE}visibility", "visible") != "visible"


def _ods_cell(cell: ElementTree.Element) -> tuple[str | float | None, str]:
    """Its value, which is None for a formula without a result, and for a number the text that is shown."""
    text = "\n".join([_ods_text(part) for part in cell if part.tag == _PARAGRAPH])
    kind = cell.get(_VALUE_TYPE)
    if kind in ("float", "percentage", "currency") and (value := cell.get(_VALUE)):
        return (text, "") if re.match(r"#[A-Z]|Err:", text) else (finite(value), text)
    if kind is None and not len(cell) and f"{_TABLE}formula" in cell.attrib:
        return None, ""
    return text or cell.get(f"{_OFFICE}string-value") or cell.get(f"{_OFFICE}date-value", ""), ""


def _ods_text(paragraph: ElementTree.Element) -> str:
    if not len(paragraph):
        return paragraph.text or ""
    for space in paragraph.iter(f"{_TEXT}s"):
        space.text = " " * min(int(space.get(f"{_TEXT}c", 1)), 500)
    return "".join(paragraph.itertext())
