"""XLSX: runs of plain cells by patterns, and all else through openpyxl."""

import io
import math
import re
import sys
import zipfile
from functools import cache
from itertools import compress
from typing import Any
from xml.etree import ElementTree

import msgspec

from .contents import Book, Contents, Look, finite, unlocalised

_SPREADSHEET = "{http://schemas.openxmlformats.org/spreadsheetml/2006/main}"

# A cell that holds a plain number, a shared text or nothing, as spreadsheets and libraries write one.
_PLAIN_CELL = (
    rb'<c r="[A-Z]{1,3}[1-9]\d{0,6}"(?: s="\d{1,6}")?(?: t="[ns]")?'
    rb"(?:><v>-?(?:0|[1-9]\d{0,17})(?:\.\d{1,40})?(?:[eE][-+]?\d\d?)?</v></c>| ?/>|></c>)"
)
_PLAIN_ROW = rb'<row r="\d+"(?: (?!hidden="[1t])[\w:]+="[^"<]*")*>(?>%b)*</row>' % _PLAIN_CELL
_RUN = re.compile(rb"(?>%b){1,50}|(?>%b){4,16384}" % (_PLAIN_ROW, _PLAIN_CELL))
_CELL_PARTS = re.compile(rb'<c r="([A-Z]+)(\d+)"(?: s="(\d+)"|)(?: t="(?:n|(s))"|)><v>([^<]+)</v></c>')


def open_xlsx(data: bytes, most_cells: int) -> Book:
    """Through openpyxl's streaming parser: its loaders give a formula or its result but not both, and are slower."""
    sys.modules.update(dict.fromkeys(("numpy", "PIL", "lxml")))  # type: ignore[arg-type]  # Optional, and slow to import.
    from openpyxl.reader.excel import ExcelReader
    from openpyxl.utils.cell import column_index_from_string, range_boundaries
    from openpyxl.worksheet._reader import FORMULA_TAG, VALUE_TAG, WorkSheetParser
    from openpyxl.xml.constants import SHARED_STRINGS

    package: Any = ExcelReader(_as_transitional(data), read_only=True, keep_links=False)
    package.read_manifest()
    package.read_workbook()
    sheets = {sheet.name: (sheet, link) for sheet, link in package.parser.find_sheets() if "worksheet" in link.Type}
    looks = _xlsx_looks(package.archive)
    strings = package.package.find(SHARED_STRINGS)
    shared = [] if strings is None else _xlsx_strings(package.archive.open(strings.PartName[1:]))
    # A program that cannot calculate saves 0 for every formula, and asks for a calculation on opening.
    zeros_are_placeholders = re.search(
        rb'fullCalcOnLoad="(1|true)"', package.archive.read(package.parser.workbook_part_name)
    )

    class Parser(WorkSheetParser):
        def parse_cell(self, element: Any) -> Any:
            return element

    def read(name: str) -> Contents:
        contents = Contents(most_cells, looks, counts_from_1904=package.wb.epoch.year == 1904)
        part = package.archive.getinfo(sheets[name][1].target)
        xml, runs = _without_runs(package.archive.open(part).read(part.file_size))
        parser: Any = Parser(io.BytesIO(xml), shared, data_only=True)
        for number, cells in parser.parse():
            column = -1
            for cell in cells:
                letters = cell.get("r", "").rstrip("0123456789")
                column = column_index_from_string(letters) - 1 if letters else column + 1
                if not len(cell):
                    if (run := cell.get("run")) in runs:
                        _put_run(contents, runs.pop(run), shared)
                    continue
                kind = cell.get("t", "n")
                text = cell.findtext(VALUE_TAG)
                has_no_result = (not text and kind != "str") or (zeros_are_placeholders and text == "0")
                if has_no_result and cell.find(FORMULA_TAG) is not None:
                    contents.uncalculated.append((number - 1, column))
                elif kind == "n" and text:
                    contents.put(number - 1, column, finite(text), int(cell.get("s", 0)))
                elif (value := WorkSheetParser.parse_cell(parser, cell)["value"]) not in (None, ""):
                    words = value if kind == "s" else _unescaped(str(value))
                    contents.put(number - 1, column, words, int(cell.get("s", 0)))
        for merge in parser.merged_cells.mergeCell if parser.merged_cells else []:
            left, top, right, bottom = (bound or 1 for bound in range_boundaries(merge.ref))
            contents.merges.append((top - 1, left - 1, bottom, right))
        for number, row in parser.row_dimensions.items():
            if row.get("hidden") in ("1", "true"):
                contents.hidden_rows.append(int(number) - 1)
        for span in parser.column_dimensions.values():
            if span.get("hidden") in ("1", "true"):
                contents.hidden_columns += range(int(span["min"]) - 1, min(int(span["max"]), contents.width))
        return contents

    return Book({name: sheet.state == "visible" for name, (sheet, _) in sheets.items()}, read)


def _without_runs(xml: bytes) -> tuple[bytes, dict[str, bytes]]:
    """A worksheet in which one empty cell stands for each run of plain cells or plain rows, and the runs by name.

    An XML parser is slow to build elements, and nearly all of a large worksheet is plain. All the rest is left to it.
    """
    runs: dict[str, bytes] = {}

    def stand_in(found: re.Match[bytes]) -> bytes:
        run = found[0]
        name = str(found.start())
        runs[name] = run
        # It takes the last one's place, from which a row or cell that gives none is counted.
        tag = b"<row " if run.startswith(b"<row ") else b"<c "
        last = run.rindex(tag)
        opening = run[last : run.index(b'"', last + len(tag) + 3) + 1]
        return (b'%b><c run="%b"/></row>' if tag == b"<row " else b'%b run="%b"/>') % (opening, name.encode())

    return xml if b"<![CDATA[" in xml else _RUN.sub(stand_in, xml), runs


def _put_run(contents: Contents, run: bytes, shared: list[str]) -> None:
    parts = _CELL_PARTS.split(run)
    letters, rows, looks, is_text, digits = (parts[start::6] for start in range(1, 6))
    texts = [shared[int(position)] for position in compress(digits, is_text)]
    if "" in texts:
        is_kept = [not kind or shared[int(position)] for kind, position in zip(is_text, digits, strict=True)]
        letters, rows, looks, is_text, digits = (list(compress(parts[start::6], is_kept)) for start in range(1, 6))
    if not digits:
        return
    row_of = {row: int(row) - 1 for row in set(rows)}
    column_of = {column: _column_number(column) for column in set(letters)}
    look_of = {look: int(look or 0) for look in set(looks)}
    contents.reach(max(row_of.values()), max(column_of.values()))
    numbers = msgspec.json.decode(b"[%b]" % b",".join(digits), type=list[float])  # Quicker than `float`.
    for place in compress(range(len(numbers)), is_text):
        numbers[place] = math.nan
    contents.rows.fromlist(list(map(row_of.__getitem__, rows)))
    contents.columns.fromlist(list(map(column_of.__getitem__, letters)))
    contents.look_of.fromlist(list(map(look_of.__getitem__, looks)))
    contents.numbers.fromlist(numbers)
    contents.texts += filter(None, texts)


@cache
def _column_number(letters: bytes) -> int:
    from openpyxl.utils.cell import column_index_from_string

    return column_index_from_string(letters.decode()) - 1


def _xlsx_strings(part: Any) -> list[str]:
    """The shared texts, without their phonetic guides. openpyxl's reader is slower, and drops every "x005F_"."""
    strings = []
    for _, item in ElementTree.iterparse(part):
        if item.tag == f"{_SPREADSHEET}si":
            pieces = [item, *item.findall(f"{_SPREADSHEET}r")]
            strings.append(_unescaped("".join([piece.findtext(f"{_SPREADSHEET}t", "") for piece in pieces])))
            item.clear()
    return strings


def _unescaped(text: str) -> str:
    """Excel writes what XML cannot hold as _x000D_."""
    if "_x" not in text:
        return text
    return re.sub(r"_x([0-9a-fA-F]{4})_", lambda code: chr(int(code[1], 16)), text).encode(errors="replace").decode()


def _as_transitional(data: bytes) -> io.BytesIO:
    """Excel's "Strict Open XML" differs, for our ends, only in its namespaces."""
    archive = zipfile.ZipFile(io.BytesIO(data))
    if b"purl.oclc.org" not in archive.read("_rels/.rels"):
        return io.BytesIO(data)
    with zipfile.ZipFile(file := io.BytesIO(), "w") as copy:
        for name in archive.namelist():
            part = re.sub(rb"purl\.oclc\.org/ooxml/(\w+)", rb"schemas.openxmlformats.org/\1/2006", archive.read(name))
            copy.writestr(name, part.replace(b'conformance="strict"', b""))
    return file


def _xlsx_looks(archive: zipfile.ZipFile) -> list[Look]:
    """Only what is needed, since openpyxl refuses a whole workbook for one odd fill or border."""
    from openpyxl.styles.numbers import BUILTIN_FORMATS

    if "xl/styles.xml" not in archive.namelist():
        return []
    styles = ElementTree.fromstring(archive.read("xl/styles.xml"))
    codes = {str(number): unlocalised(number, code) for number, code in BUILTIN_FORMATS.items()}
    codes |= {str(number): "yyyy-mm-dd" for number in (*range(27, 37), *range(50, 59))}  # East Asian dates.
    codes |= {form.attrib["numFmtId"]: form.get("formatCode", "") for form in styles.iterfind("{*}numFmts/{*}numFmt")}
    colours = {
        str(place): "".join(colour.get("rgb", "")[-6:] for colour in font.iterfind("{*}color"))
        for place, font in enumerate(styles.iterfind("{*}fonts/{*}font"))
    }
    return [
        Look(codes.get(style.get("numFmtId", ""), "General"), colours.get(style.get("fontId", ""), ""))
        for style in styles.iterfind("{*}cellXfs/{*}xf")
    ]
