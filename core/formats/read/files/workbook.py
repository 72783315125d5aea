"""XLSX, XLS and ODS as a spreadsheet shows them. They are told by their first bytes, and read in another process."""

import io
import zipfile
from dataclasses import dataclass
from typing import Any

import msgspec

from ....errors import InputError
from ...limits import MAX_TEXT, MAX_WORKSHEET_BYTES, MAX_WORKSHEET_CELLS
from ...wording import counted, listed
from ..choices import column_letters
from ..fields import Fields
from ..findings import Findings
from .workbook_child import ask_child
from .worksheet import Worksheet

_ZIP = b"PK\x03\x04"
_COMPOUND_FILE = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"
_SECONDS = 60
_PROBLEMS = {
    "locked": "The workbook is protected by a password. Save a copy without one.",
    "damaged": "The file is not CSV or TSV text, nor an XLSX, XLS or ODS workbook that can be opened.",
    "large": f"A worksheet reaches past the limit of {MAX_WORKSHEET_CELLS:,} cells, empty ones included. "
    "Delete any stray cell far from the table, or save it as CSV.",
}


@dataclass(frozen=True)
class Workbook:
    """One worksheet of a workbook, and in a workbook that Gapsheet wrote, those that go with it."""

    names: list[str]
    name: str
    tables: int  # How many worksheets could have been the table.
    is_own: bool
    sheets: dict[str, Worksheet]

    @property
    def contents(self) -> Worksheet:
        """The worksheet that was chosen."""
        return self.sheets[self.name]


def is_workbook(data: bytes) -> bool:
    """Whether the bytes start as a workbook's do."""
    return data.startswith((_ZIP, _COMPOUND_FILE))


def read_workbook(data: bytes, worksheet: str) -> Workbook:
    """`worksheet` is a name, a number, or empty for the first that holds a table."""
    if data.startswith(_ZIP):
        _check_unzipped_size(data)
    try:
        answer = ask_child(data, worksheet[:MAX_TEXT], MAX_WORKSHEET_CELLS, _SECONDS)
    except TimeoutError:
        raise InputError(f"The workbook took longer than the limit of {_SECONDS} s to read. Save it as CSV.") from None
    found = msgspec.json.decode(answer) if answer else {"problem": "damaged"}
    return _workbook(found, worksheet)


def _workbook(found: dict[str, Any], worksheet: str) -> Workbook:
    if found.get("problem") == "missing":
        raise InputError(f"There is no worksheet {worksheet!r:.40}. The workbook has {listed(found['names'], 12)}.")
    if "problem" in found:
        raise InputError(_PROBLEMS[found["problem"]])
    for name, parts in found["sheets"].items():
        found["sheets"][name] = Worksheet.of(parts)
    return Workbook(**found)


def shown_fields(book: Workbook, findings: Findings) -> Fields:
    """The worksheet's cells as they are shown, with its merges and hidden lines."""
    contents = book.contents
    if places := contents.uncalculated:
        first = f"{column_letters(places[0][1])}{places[0][0] + 1}"
        findings.remarks.append(
            f"The workbook was never calculated: {counted(len(places), 'formula')} with no result, the first in "
            f"{first}, left as gaps. To mend that, open it in a spreadsheet, recalculate, and save it again."
        )
    return contents.fields(exact=book.is_own)


def _check_unzipped_size(data: bytes) -> None:
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            largest = max((member.file_size for member in archive.infolist()), default=0)
    except (zipfile.BadZipFile, NotImplementedError, ValueError):
        raise InputError(_PROBLEMS["damaged"]) from None
    if largest > MAX_WORKSHEET_BYTES:
        limit = MAX_WORKSHEET_BYTES // 10**6
        raise InputError(f"A part of the workbook unzips to {largest // 10**6:,} MB; the limit is {limit} MB.")
