"""From a file's bytes, or pasted text, to a table and an account of how it was read."""

import json
import re
from dataclasses import replace

import numpy as np

from ...errors import InputError
from ..limits import check_bytes
from ..source import Source
from . import own_workbook
from .captions import captioned
from .cells import Cells
from .choices import Choices
from .columns import Column, describe_columns
from .delimited import decode, read_delimited
from .frame import Frame, find_frame, lacks_corner
from .gap_codes import NO_CODES
from .long import read_long
from .payload import read_payload
from .result import Reading
from .roles import Roles, find_roles
from .spelling import Spelling
from .wide import read_wide
from .workbooks import is_workbook, read_workbook

_GUESS = Choices()


def read_file(data: bytes, choices: Choices = _GUESS) -> Source:
    return examine(data, choices).table()


def read_text(text: str, decimal: str = "") -> Source:
    return examine(text, Choices(decimal=decimal)).table()


def examine(data: bytes | str, choices: Choices = _GUESS) -> Reading:
    """Bad input is not raised but reported, with what was understood before it, so that a choice can mend it."""
    reading = Reading()
    try:
        check_bytes(len(data))
        if isinstance(data, bytes) and is_workbook(data):
            reading.source = _from_workbook(data, choices, reading)
        else:
            text = decode(data) if isinstance(data, bytes) else data
            reading.source = _from_text(text.removeprefix("\ufeff"), choices, reading)
    except InputError as error:
        reading.problem = str(error)
    return reading


def _from_text(text: str, choices: Choices, reading: Reading) -> Source:
    if not text or text.isspace():
        raise InputError("There is no table here: the text is empty.")
    if re.match(r'\s*\{\s*"', text):
        try:
            return read_payload(json.loads(text))
        except (json.JSONDecodeError, RecursionError) as error:
            raise InputError(f"The file starts like JSON, but is not valid: {error}") from error
    if re.match(r"\s*<(?:!doctype|html|table|\?xml)", text, re.IGNORECASE):
        raise InputError("The file is a web page or XML. Open it in a spreadsheet, and save it as XLSX or CSV.")
    return _from_cells(read_delimited(text, choices.delimiter), choices, reading)


def _from_workbook(data: bytes, choices: Choices, reading: Reading) -> Source:
    book = read_workbook(data, choices.worksheet)
    reading.worksheets, reading.worksheet = book.names, book.name
    cells = Cells.of(book.sheets[book.name])
    if not own_workbook.is_own(book):
        if len(book.names) > 1 and not choices.worksheet:
            reading.remarks.append(f"Read the worksheet “{book.name}”, one of {len(book.names)}.")
        return _from_cells(cells, choices, reading)
    if own_workbook.is_in_place(book) and choices == Choices(choices.worksheet):
        frame = Frame([], [0], [0], np.arange(1, cells.shape[0]), [])
        roles = Roles([0], [], [*range(1, cells.shape[1])])
        source = read_wide(Spelling(cells), frame, roles, Choices(decimal=".", gap_codes=NO_CODES), reading)
    else:
        source = _from_cells(cells, replace(choices, gap_codes=choices.gap_codes or NO_CODES), reading)
    return own_workbook.as_entered(source, book, reading)


def _from_cells(cells: Cells, choices: Choices, reading: Reading) -> Source:
    reading.cells, spelling = cells, Spelling(cells)
    reading.frame = frame = find_frame(spelling, choices, reading)
    if not choices.header_row and lacks_corner(spelling, frame):
        codes = cells.codes.copy()
        codes[frame.header] = np.roll(codes[frame.header], 1, 1)
        reading.cells = cells = replace(cells, codes=codes)
        spelling = Spelling(cells)
        reading.remarks.append("The header is one cell short, so it is read as starting over the second column.")
    columns = describe_columns(spelling, frame)
    if not choices.header_row:
        _check_overflow(cells, columns, reading)
    reading.roles = roles = find_roles(columns, choices, reading)
    source = (read_long if roles.layout == "long" else read_wide)(spelling, frame, roles, choices, reading)
    return captioned(source, cells, frame, columns, roles)


def _check_overflow(cells: Cells, columns: list[Column], reading: Reading) -> None:
    """Numbers past the header's end, as when a comma inside a number has split it."""
    named = [column.position for column in columns if any(column.headings)]
    if named and any(column.numbers for column in columns[named[-1] + 1 :]):
        overflow = "Some rows have more cells than the header."
        if cells.delimiter == ",":
            reading.ask("header_row", f"{overflow} A number with a comma in it must be in quotes.")
        else:
            reading.remarks.append(overflow)
