"""A filled table as an XLSX workbook, in which estimates look like estimates."""

import io
import math
import unicodedata
from collections import defaultdict
from collections.abc import Callable
from decimal import Decimal
from functools import cache
from itertools import zip_longest
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...errors import InputError
from ..display import Style, Styles
from ..entries import ABSENT, ANY_DECIMALS, LIMIT, UNITS, Mark
from ..filled import Filled, Listing
from ..limits import MAX_WORKBOOK_CELLS, MAX_WORKSHEET_CELLS
from ..recipe import checksum
from ..source import Source
from .listing import of_cells

# An import looks for these words and colours, also in workbooks of earlier versions.
LEGEND = "Estimates are in tinted italics, weak ones fainter. The sheets Low and High hold their 90% ranges."
_LIMITS_LEGEND = "Limits stand as they were written. The sheet Limits holds their estimates."
CELLS = "Cells"
DECIMAL_COMMA = "The sheet writes its numbers with a decimal comma."
COLOURS = {"estimate": "#2B55C7", "weak": "#667399", "left out": "#5C6475", "confirmed": "#17663A"}

_MARK_LEGENDS = {
    Mark.LEFT_OUT: "What is grey was left out of the fit.",
    Mark.CONFIRMED: "A green value looked like a typo, and someone confirmed it.",
}
_MARK_LOOKS: dict[int, str] = {Mark.NONE: "entered", Mark.LEFT_OUT: "left out", Mark.CONFIRMED: "confirmed"}
_TEXT_LOOKS = {ABSENT.reason: "absent", LIMIT: "limit"}
_LABEL = {"bold": True, "text_wrap": True}
_HEADER = _LABEL | {"align": "right", "bottom": 1}
_LEFT_OUT = {"font_color": COLOURS["left out"], "bg_color": "#ECEEF3"}
_LOOKS: dict[str, dict[str, Any]] = {
    "entered": {},
    "estimate": {"italic": True, "font_color": COLOURS["estimate"], "bg_color": "#EDF2FF"},
    "weak": {"italic": True, "font_color": COLOURS["weak"], "bg_color": "#F6F8FF"},
    "confirmed": {"font_color": COLOURS["confirmed"]},
    "left out": _LEFT_OUT,
    "limit": {"align": "right"},
    "absent": _LEFT_OUT | {"align": "right"},
    "unreadable": {"font_color": "#B42318", "align": "right"},
    "words": {"text_wrap": True, "valign": "top"},
    "corner": _HEADER | {"align": "left"},
    "header": _HEADER,
    "header left out": _HEADER | _LEFT_OUT,
    "label": _LABEL,
    "label left out": _LABEL | _LEFT_OUT,
}
_EXCEL_COLUMNS = 16_384
# In characters. Longer labels wrap.
_WIDEST_LABELS = 60
_WIDEST_HEADER = 24
_REASON_WIDTH = 40


class _Exact(float):
    """XlsxWriter formats 16 digits, and some floats need 17."""

    def __format__(self, _spec: str) -> str:
        return float.__repr__(self)


def write_workbook(table: Filled) -> bytes:
    """The table, its ranges, why estimates are weak, and notes. A hidden worksheet repeats the estimates."""
    import xlsxwriter

    if len(table.entered.columns) >= _EXCEL_COLUMNS:
        raise InputError(f"A workbook holds at most {_EXCEL_COLUMNS - 1:,} columns. Export CSV instead.")
    file = io.BytesIO()
    # Rows go to temporary files as they are written. In memory, a million cells would take a gigabyte.
    with TemporaryDirectory() as folder, xlsxwriter.Workbook(file, {"constant_memory": True, "tmpdir": folder}) as book:
        _write_sheets(book, table)
    return file.getvalue()


def _write_sheets(book: Any, table: Filled) -> None:
    """A worksheet cannot go back to an earlier row, so all are written together from the top down."""

    @cache
    def look(name: str, decimals: int = ANY_DECIMALS, unit: str = "") -> Any:
        return book.add_format(_LOOKS[name] | {"num_format": _number_format(decimals, unit)})

    entered = table.entered
    widths = _number_widths(table)
    values, low, high = (_with_header(book, name, entered, widths, look) for name in ("Table", "Low", "High"))
    weak = _with_header(book, "Weak", entered, [_REASON_WIDTH] * len(widths), look)
    if table.list_cells:
        _write_cells(book.add_worksheet(CELLS), table, table.list_cells(MAX_WORKBOOK_CELLS), look)
    _write_notes(book.add_worksheet("Notes"), table, look)
    record = _with_header(book, "Estimates", entered, widths, look)
    record.hide()
    limits = [_with_header(book, "Limits", entered, widths, look)] if _is_limit(entered).any() else []
    write_entered = _entered_writer(values, entered, look)
    write_estimates = _estimates_writer([values, record, low, high, *limits], table, look)
    left_out = set(entered.left_out_rows)
    for i, label in enumerate(entered.rows):
        for sheet in (values, low, high, weak, record, *limits):
            sheet.write_string(i + 1, 0, label, look("label left out" if i in left_out else "label"))
        write_entered(i)
        write_estimates(i)
        for j, reason in enumerate(table.reasons[i].tolist()):
            if reason:
                weak.write_string(i + 1, j + 1, reason, look("words"))


def _entered_writer(sheet: Any, entered: Source, look: Any) -> Callable[[int], None]:
    """A function that writes a row's numbers and texts."""
    numbers = entered.numbers[np.argsort(entered.numbers["row"], kind="stable")]
    lines = np.isin(numbers["row"], entered.left_out_rows) | np.isin(numbers["column"], entered.left_out_columns)
    numbers["mark"][lines] = Mark.LEFT_OUT
    starts = np.searchsorted(numbers["row"], np.arange(len(entered.rows) + 1))
    texts = defaultdict(list)
    for (i, j), text in entered.texts.items():
        texts[i].append((j, text))

    def write(i: int) -> None:
        for _, j, *number in numbers[starts[i] : starts[i + 1]].tolist():
            sheet.write_number(i + 1, j + 1, *_as_stored(look, *number))
        for j, text in texts.get(i, ()):
            sheet.write_string(i + 1, j + 1, text.text, look(_TEXT_LOOKS.get(text.reason, "unreadable")))

    return write


def _as_stored(look: Any, value: float, decimals: int, unit: int, mark: int) -> tuple[float, Any]:
    """An entered number and its format."""
    if UNITS[unit] == "%":  # Excel has no format for a percentage with any decimals.
        exact = Decimal(repr(value))
        decimals = _decimals_of(exact) if decimals == ANY_DECIMALS else decimals
        value = float(exact.scaleb(-2))
    return _Exact(value), look(_MARK_LOOKS[mark], decimals, UNITS[unit])


def _write_cells(sheet: Any, table: Filled, listing: Listing, look: Any) -> None:
    """One line for each cell of every layer. Its estimates have columns of their own."""
    listed = of_cells(listing, str, checksum(_numbers_in_table(table).tolist()))
    lines = listed.length + len(listed.unlisted)
    if lines * len(listed.columns) >= MAX_WORKSHEET_CELLS - len(listed.columns):
        raise InputError(f"The sheet has {lines:,} cells in all its layers, too many for a workbook. Export long.csv.")
    last = len(listed.columns) - 1
    sheet.freeze_panes(1, 2)
    sheet.autofilter(0, 0, lines, last)
    sheet.set_column(0, 1, _WIDEST_HEADER)
    sheet.set_column(2, last - 1, 14)
    sheet.set_column(last, last, 14, None, {"hidden": True})
    for j, column in enumerate(listed.columns):
        sheet.write_string(0, j, column.header, look("corner" if j < last else "entered"))
    styles, by_row = _estimate_styles(_measured(table))
    kinds = [column.kind for column in listed.columns]
    numbers = listing.records.lines[["row", "column", "value", "decimals", "unit", "mark"]].tolist()
    for i, (texts, found) in enumerate(zip_longest(listed.lines(), numbers), 1):
        for j, (kind, text) in enumerate(zip(kinds, texts, strict=True)):
            if not text:
                continue
            if kind == "estimate":
                style = styles[found[not by_row]]
                scale = 100 if style.unit == "%" else 1
                sheet.write_number(i, j, float(str(text)) / scale, look("estimate", style.decimals, style.unit))
            elif kind == "count":
                sheet.write_number(i, j, _Exact(str(text)))
            elif kind == "measured" and not math.isnan(found[2]):
                sheet.write_number(i, j, *_as_stored(look, *found[2:]))
            else:
                sheet.write_string(i, j, text)


def _measured(table: Filled) -> Source:
    return table.measures.measured if table.measures else table.entered


def _numbers_in_table(table: Filled) -> NDArray[np.float64]:
    """Those of the worksheet Table, as it stores them."""
    styles, by_row = _estimate_styles(_measured(table))
    scales = np.array([100 if style.unit == "%" else 1 for style in styles])
    estimates = np.where(_is_limit(table.entered), np.nan, table.estimates[0]) / (scales[:, None] if by_row else scales)
    numbers = table.entered.numbers
    entered = numbers["value"] / np.where(numbers["unit"] == UNITS.index("%"), 100, 1)
    return np.concatenate([entered, estimates[~np.isnan(estimates)]])


def _estimates_writer(sheets: list[Any], table: Filled, look: Any) -> Callable[[int], None]:
    """A function that writes a row's estimates into the table, the record, and the sheets Low, High and Limits."""
    styles, by_row = _estimate_styles(_measured(table))
    looks = np.array([[look(name, s.decimals, s.unit) for s in styles] for name in ("estimate", "weak")], object)
    scales = np.array([100 if style.unit == "%" else 1 for style in styles])
    is_weak = table.reasons.astype(bool).astype(np.int8)
    is_limit = _is_limit(table.entered)

    def write(i: int) -> None:
        values, low, high = table.estimates[:, i]
        of_gaps = np.where(is_limit[i], np.nan, values)
        of_limits = np.where(is_limit[i], values, np.nan)
        for sheet, row in zip(sheets, (of_gaps, of_gaps, low, high, of_limits), strict=False):
            j = np.flatnonzero(~np.isnan(row))
            line = i if by_row else j
            parts = j + 1, row[j] / scales[line], looks[is_weak[i, j], line]
            for cell in zip(*(part.tolist() for part in parts), strict=True):
                sheet.write_number(i + 1, *cell)

    return write


def _is_limit(entered: Source) -> NDArray[np.bool_]:
    is_limit = np.zeros(entered.shape, bool)
    for place, text in entered.texts.items():
        is_limit[place] = text.reason == LIMIT
    return is_limit


def _write_notes(sheet: Any, table: Filled, look: Any) -> None:
    entered = table.entered
    has_lines = bool(entered.left_out_rows or entered.left_out_columns)
    marks = [mark for mark in _MARK_LEGENDS if mark in entered.numbers["mark"] or (mark == Mark.LEFT_OUT and has_lines)]
    legends = [LEGEND, *map(_MARK_LEGENDS.__getitem__, marks), DECIMAL_COMMA * (entered.decimal == ",")]
    legends.append(_LIMITS_LEGEND * bool(_is_limit(entered).any()))
    legends += _about_view(table) if table.list_cells else []
    sheet.set_column(0, 0, 120)
    for i, note in enumerate(filter(None, [entered.title, entered.description, *legends, *table.notes])):
        sheet.write_string(i, 0, note, look("words"))


def _about_view(table: Filled) -> list[str]:
    chosen = ", ".join(f"{layer.name}: {table.layer.get(layer.name, 'all, pooled')}" for layer in table.layers)
    cells = f"The sheet {CELLS} lists the cells of every layer, with their counts and facts. An import reads that one."
    return [f"The sheet Table shows {chosen}." * bool(chosen), cells]


def _with_header(book: Any, name: str, entered: Source, widths: list[int], look: Any) -> Any:
    """A new worksheet with the columns' labels, and columns wide enough for their labels and numbers."""
    sheet = book.add_worksheet(name)
    sheet.freeze_panes(1, 1)
    sheet.repeat_rows(0)
    sheet.set_column(0, 0, min(max(map(_width, [entered.corner, *entered.rows])), _WIDEST_LABELS) + 2)
    sheet.write_string(0, 0, entered.corner, look("corner"))
    left_out = set(entered.left_out_columns)
    for j, label in enumerate(entered.columns):
        sheet.set_column(j + 1, j + 1, max(min(_width(label), _WIDEST_HEADER), widths[j]) + 2)
        sheet.write_string(0, j + 1, label, look("header left out" if j in left_out else "header"))
    return sheet


def _width(label: str) -> int:
    """In digits' widths. Bold letters are a little wider, and East Asian ones twice as wide."""
    wide = 0 if label.isascii() else sum(unicodedata.east_asian_width(sign) in "WF" for sign in label)
    return math.ceil(1.15 * (len(label) + wide))


def _number_widths(table: Filled) -> list[int]:
    """For each column, room for its longest number, since a spreadsheet shows ### for one that does not fit."""
    entered = _measured(table)
    sizes = np.fmax(np.abs(entered.dense()), np.abs(table.estimates[2]))
    whole = np.log10(np.nan_to_num(sizes).max(0, initial=1)).astype(int) + 1
    decimals = np.ones(len(entered.columns), int)
    places = entered.numbers["decimals"]
    np.maximum.at(decimals, entered.numbers["column"], np.where(places == ANY_DECIMALS, 10, places))
    widths: list[int] = (whole * 4 // 3 + decimals + 3).clip(8, 160).tolist()
    for (_, j), text in entered.texts.items():
        widths[j] = max(widths[j], min(len(text.text), _WIDEST_HEADER))
    return widths


def _estimate_styles(entered: Source) -> tuple[list[Style], bool]:
    """For each column, or each row if the second is true. Small whole numbers get a decimal."""
    numbers = entered.numbers
    styles = Styles.of(numbers, (numbers["row"], numbers["column"]), entered.shape, entered.decimal)
    largest = np.zeros(len(styles.lines))
    np.maximum.at(largest, numbers["row" if styles.by_row else "column"], np.abs(numbers["value"]))
    found = []
    for style, size in zip(styles.lines, largest.tolist(), strict=True):
        decimals = 2 if style.unit == "%" and style.decimals == ANY_DECIMALS else style.decimals
        found.append(Style(style.unit, decimals + (decimals == 0 and size < 100)))
    return found, styles.by_row


def _decimals_of(number: Decimal) -> int:
    return min(len(f"{number.normalize():f}".partition(".")[2]), 30)


def _number_format(decimals: int, unit: str) -> str:
    pattern = "General" if decimals == ANY_DECIMALS else f"#,##0.{'0' * decimals}".rstrip(".")
    if unit == "%":
        return f"{pattern.removeprefix('#,##')}%"
    return f'"{unit}"{pattern}' if unit else pattern
