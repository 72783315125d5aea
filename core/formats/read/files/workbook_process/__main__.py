"""Workbooks on standard input, and for each a line of JSON with one worksheet's cells and looks.

Each workbook follows a line of JSON that gives its size in bytes, the wanted worksheet and the most cells.
"""

import io
import json
import sys
import zipfile
from typing import Any

import msgspec

from . import EVERY_WORKSHEET
from .contents import Book, Contents
from .ods import open_ods
from .xls import open_xls
from .xlsx import open_xlsx

MEMORY_BYTES = 1_500_000_000
# The worksheets that stand beside the table in a workbook that Gapsheet wrote.
COMPANIONS = ("Low", "High", "Weak", "Notes", "Estimates", "Units", "Limits")
_TABLE_SHARE = 0.25  # Of numbers. A cover or a list of contents has fewer.


def main(data: bytes, wanted: str, most_cells: int) -> dict[str, Any]:
    """The wanted worksheet, or else the first that is mostly numbers."""
    if data.startswith(b"PK"):
        is_ods = "content.xml" in zipfile.ZipFile(io.BytesIO(data)).namelist()
        book = (open_ods if is_ods else open_xlsx)(data, most_cells)
    else:
        book = open_xls(data, most_cells)
    names = [name for name, is_visible in book.is_visible.items() if is_visible]
    if wanted.isdecimal() and wanted not in names and 1 <= int(wanted) <= len(names):
        wanted = names[int(wanted) - 1]
    wanted = next((name for name in names if name.casefold() == wanted.casefold()), wanted)
    if wanted and wanted not in (*names, EVERY_WORKSHEET):
        return {"names": names, "problem": "missing"}
    is_own = book.is_visible.get("Estimates") is False or {"Low", "High", "Weak"} <= set(names)
    tables = [name for name in names if not (is_own and name in (*COMPANIONS, "Cells"))] or names
    if wanted == EVERY_WORKSHEET:
        sheets = _every_table(book, tables, most_cells)
        return {"names": names, "name": next(iter(sheets)), "tables": len(tables), "is_own": is_own, "sheets": sheets}
    if is_own and not wanted and "Cells" in names:  # It holds every layer, and the worksheet Table only one.
        sheets = {name: book.read(name) for name in ("Cells", "Table", "Notes") if name in book.is_visible}
        return {"names": names, "name": "Cells", "tables": 1, "is_own": True, "sheets": sheets}
    read: dict[str, Contents] = {}
    for name in [wanted] if wanted else tables:
        read[name] = book.read(name)
        if read[name].share_of_numbers() >= _TABLE_SHARE:
            break
    name = max(read, key=lambda name: read[name].share_of_numbers())
    companions = [other for other in ("Estimates", "Notes") if is_own and other in book.is_visible]
    sheets = {other: book.read(other) for other in companions} | {name: read[name]}
    return {"names": names, "name": name, "tables": len(tables), "is_own": is_own, "sheets": sheets}


def _every_table(book: Book, names: list[str], most_cells: int) -> dict[str, Contents]:
    """The worksheets that hold tables, or failing any the first. The limit on cells is for them all together."""
    tables = {}
    for name in names:
        contents = book.read(name)
        if contents.share_of_numbers() >= _TABLE_SHARE / 5:  # A layer may be mostly gaps.
            tables[name] = contents
            most_cells -= contents.height * contents.width
        if most_cells < 0:
            raise MemoryError
    return tables or {names[0]: book.read(names[0])}


def _answer(data: bytes, wanted: str, most_cells: int) -> bytes:
    try:
        return msgspec.json.encode(main(data, wanted, most_cells), enc_hook=bytes)
    except MemoryError:
        return b'{"problem": "large"}'
    except PermissionError:
        return b'{"problem": "locked"}'


if __name__ == "__main__":
    import gc

    gc.disable()  # Looking for cycles while reading takes a third of the time.
    if sys.platform == "linux":
        import resource

        resource.setrlimit(resource.RLIMIT_AS, (MEMORY_BYTES, MEMORY_BYTES))
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    for request in sys.stdin.buffer:
        size, wanted, most_cells = json.loads(request)
        sys.stdout.buffer.writelines([_answer(sys.stdin.buffer.read(size), wanted, most_cells), b"\n"])
        sys.stdout.buffer.flush()
        gc.collect(0)
