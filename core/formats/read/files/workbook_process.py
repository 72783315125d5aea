"""Run as a program: workbooks on standard input, and for each a line of JSON with one worksheet's cells and looks.

Each workbook follows a line of JSON that gives its size in bytes, the wanted worksheet and the most cells.

A small workbook can make its reader ask for gigabytes or minutes, so this has a process to itself.
It imports nothing of Gapsheet, and each library only when it is needed, which keeps it quick to start.
"""

import io
import json
import math
import re
import sys
import zipfile
from array import array
from bisect import bisect_left
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cache
from itertools import compress
from typing import Any, NamedTuple
from xml.etree import ElementTree

import msgspec

MEMORY_BYTES = 1_500_000_000
# The worksheets that stand beside the table in a workbook that Gapsheet wrote.
COMPANIONS = ("Low", "High", "Weak", "Notes", "Estimates", "Units", "Limits")
EVERY_WORKSHEET = "*"  # No worksheet can have this name.
_SPREADSHEET = "{http://schemas.openxmlformats.org/spreadsheetml/2006/main}"
_TABLE_SHARE = 0.25  # Of numbers. A cover or a list of contents has fewer.


class Look(NamedTuple):
    """A number format, and the font's colour as RRGGBB. In ODS the format is told by one value and its shown text."""

    code: str = "General"
    colour: str = ""
    shown: str = ""
    example: float = 0


@dataclass
class Contents:
    """A worksheet. Rows and columns count from 0, and a range is (top, left, bottom, right), ends excluded.

    Each of the four arrays has an item for each cell that is not empty.
    """

    most_cells: int
    looks: list[Look]
    rows: "array[int]" = field(default_factory=lambda: array("i"))
    columns: "array[int]" = field(default_factory=lambda: array("i"))
    look_of: "array[int]" = field(default_factory=lambda: array("i"))
    numbers: "array[float]" = field(default_factory=lambda: array("d"))
    texts: list[str] = field(default_factory=list)  # One for each NaN in `numbers`
    merges: list[tuple[int, int, int, int]] = field(default_factory=list)
    hidden_rows: list[int] = field(default_factory=list)
    hidden_columns: list[int] = field(default_factory=list)
    uncalculated: list[tuple[int, int]] = field(default_factory=list)
    counts_from_1904: bool = False
    height: int = 0
    width: int = 0

    def put(self, row: int, column: int, value: str | float, look: int) -> None:
        """Add a cell. Raises MemoryError if it lies past `most_cells`."""
        if not (0 <= row < self.height and 0 <= column < self.width):
            self.reach(row, column)
        self.rows.append(row)
        self.columns.append(column)
        self.look_of.append(look)
        if isinstance(value, str):
            self.texts.append(value)
            value = math.nan
        self.numbers.append(value)

    def reach(self, row: int, column: int) -> None:
        """Grow to hold a cell. Raises MemoryError if it lies past `most_cells`."""
        if row < 0 or column < 0:
            raise ValueError
        self.height = max(self.height, row + 1)
        self.width = max(self.width, column + 1)
        if self.height * self.width > self.most_cells:
            raise MemoryError

    def share_of_numbers(self) -> float:
        """How much of its top is numbers; -1 if it is empty."""
        top = self.numbers[: bisect_left(self.rows, 300)]
        texts = self.texts[: sum(map(math.isnan, top))]
        filled = len(top) - texts.count("")
        numbers = len(top) - len(texts) + sum(len(text) < 20 and text[-1:].isdecimal() for text in texts)
        return numbers / (filled + 2) if filled else -1


class Book(NamedTuple):
    """An open workbook, whose worksheets are read when they are asked for."""

    is_visible: dict[str, bool]  # By the worksheets' names, in order.
    read: Callable[[str], Contents]


def _finite(text: str | float) -> str | float:
    return number if math.isfinite(number := float(text)) else str(text)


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
                    contents.put(number - 1, column, _finite(text), int(cell.get("s", 0)))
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


# A cell that holds a plain number, a shared text or nothing, as spreadsheets and libraries write one.
_PLAIN_CELL = (
    rb'<c r="[A-Z]{1,3}[1-9]\d{0,6}"(?: s="\d{1,6}")?(?: t="[ns]")?'
    rb"(?:><v>-?\d[\d.]{0,40}(?:[eE][-+]?\d\d?)?</v></c>| ?/>|></c>)"
)
_PLAIN_ROW = rb'<row r="\d+"(?: (?!hidden="[1t])[\w:]+="[^"<]*")*>(?>%b)*</row>' % _PLAIN_CELL
_RUN = re.compile(rb"(?>%b){1,50}|(?>%b){4,16384}" % (_PLAIN_ROW, _PLAIN_CELL))
_CELL_PARTS = re.compile(rb'<c r="([A-Z]+)(\d+)"(?: s="(\d+)"|)(?: t="(?:n|(s))"|)><v>([^<]+)</v></c>')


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
    numbers = list(map(float, digits))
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
    codes = {str(number): _unlocalised(number, code) for number, code in BUILTIN_FORMATS.items()}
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


def _unlocalised(number: int, code: str) -> str:
    """Excel shows two built-in formats in the order of the reader's country, which a file does not tell."""
    return {14: "yyyy-mm-dd", 22: "yyyy-mm-dd hh:mm"}.get(number, code)


def open_xls(data: bytes, most_cells: int) -> Book:
    """The binary format of Excel 97 to 2003, through xlrd."""
    import xlrd

    if "EncryptedPackage".encode("utf-16-le") in data:  # An XLSX with a password is wrapped like an XLS.
        raise PermissionError
    try:
        book = xlrd.open_workbook(
            file_contents=data,
            formatting_info=True,
            ragged_rows=True,
            ignore_workbook_corruption=True,
            logfile=sys.stderr,
        )
    except xlrd.XLRDError as error:
        raise (PermissionError if "encrypted" in str(error) else ValueError) from error
    looks = []
    for style in book.xf_list:
        form = book.format_map.get(style.format_key)
        code = (form and form.format_str) or ("yyyy-mm-dd" if form and form.type == xlrd.FDT else "General")
        colour = book.colour_map.get(book.font_list[style.font_index].colour_index) or ()
        looks.append(Look(_unlocalised(style.format_key, code), bytes(colour).hex()))

    def read(name: str) -> Contents:
        sheet = book.sheet_by_name(name)
        contents = Contents(most_cells, looks, counts_from_1904=bool(book.datemode))
        for row in range(sheet.nrows):
            for column, (kind, value) in enumerate(zip(sheet.row_types(row), sheet.row_values(row), strict=True)):
                if kind == xlrd.XL_CELL_ERROR:
                    value = xlrd.error_text_from_code.get(value, "#N/A")
                elif kind == xlrd.XL_CELL_BOOLEAN:
                    value = str(bool(value))
                if value != "":
                    value = value if isinstance(value, str) else _finite(value)
                    contents.put(row, column, value, sheet.cell_xf_index(row, column))
        contents.merges = [(top, left, bottom, right) for top, bottom, left, right in sheet.merged_cells]
        contents.hidden_rows = [row for row, about in sheet.rowinfo_map.items() if about.hidden]
        contents.hidden_columns = [column for column, about in sheet.colinfo_map.items() if about.hidden]
        return contents

    return Book({sheet.name: not sheet.visibility for sheet in book.sheets()}, read)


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
        return (text, "") if re.match(r"#[A-Z]|Err:", text) else (_finite(value), text)
    if kind is None and not len(cell) and f"{_TABLE}formula" in cell.attrib:
        return None, ""
    return text or cell.get(f"{_OFFICE}string-value") or cell.get(f"{_OFFICE}date-value", ""), ""


def _ods_text(paragraph: ElementTree.Element) -> str:
    if not len(paragraph):
        return paragraph.text or ""
    for space in paragraph.iter(f"{_TEXT}s"):
        space.text = " " * min(int(space.get(f"{_TEXT}c", 1)), 500)
    return "".join(paragraph.itertext())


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
