"""A filled table as an XLSX workbook, in which estimates look like estimates."""

import math
import unicodedata
from collections.abc import Callable
from decimal import Decimal
from functools import cache
from itertools import compress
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
from .xlsx import Package, Worksheet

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
_LINES_AT_ONCE = 20_000

Look = Callable[..., int]  # The style for a name in _LOOKS, and perhaps decimals and a unit


def write_workbook(table: Filled) -> bytes:
    """The table, its ranges, why estimates are weak, and notes. A hidden worksheet repeats the estimates."""
    entered = table.entered
    if len(entered.columns) >= _EXCEL_COLUMNS:
        raise InputError(f"A workbook holds at most {_EXCEL_COLUMNS - 1:,} columns. Export CSV instead.")
    book = Package()

    @cache
    def look(name: str, decimals: int = ANY_DECIMALS, unit: str = "") -> int:
        return book.add_style(_LOOKS[name] | {"num_format": _number_format(decimals, unit)})

    labelled = _labeller(book, entered, look)
    widths = _number_widths(table)
    values, low, high = (labelled(name, widths) for name in ("Table", "Low", "High"))
    weak = labelled("Weak", [_REASON_WIDTH] * len(widths))
    if table.list_cells:
        _write_cells(book, table, table.list_cells(MAX_WORKBOOK_CELLS), look)
    _write_notes(book, table, look)
    record = labelled("Estimates", widths)
    record.layout.hide()

    _write_entered(values, entered, look)
    is_weak = table.reasons.astype(bool)
    weak.put_texts(_places(is_weak), table.reasons[is_weak].tolist(), look("words"))
    write_estimates = _estimates_writer(table, is_weak, look)
    is_limit = _is_limit(entered)
    write_estimates([values, record], np.where(is_limit, np.nan, table.estimates[0]))
    write_estimates([low], table.estimates[1])
    write_estimates([high], table.estimates[2])
    if is_limit.any():
        write_estimates([labelled("Limits", widths)], np.where(is_limit, table.estimates[0], np.nan))
    return book.finish()


def _places(chosen: NDArray[np.bool_]) -> tuple[NDArray[np.intp], ...]:
    """Where cells of the table stand in a worksheet, past its labels."""
    return tuple(lines + 1 for lines in np.nonzero(chosen))


def _write_entered(sheet: Worksheet, entered: Source, look: Look) -> None:
    numbers = entered.numbers.copy()
    lines = np.isin(numbers["row"], entered.left_out_rows) | np.isin(numbers["column"], entered.left_out_columns)
    numbers["mark"][lines] = Mark.LEFT_OUT
    sheet.put_numbers((numbers["row"] + 1, numbers["column"] + 1), *_as_stored(numbers, look))
    texts = entered.texts.values()
    places = np.array(list(entered.texts), np.intp).reshape(-1, 2) + 1
    looks = [look(_TEXT_LOOKS.get(text.reason, "unreadable")) for text in texts]
    sheet.put_texts(tuple(places.T), [text.text for text in texts], looks)


def _as_stored(numbers: NDArray[Any], look: Look) -> tuple[NDArray[np.float64], NDArray[np.intp]]:
    """Entered numbers and their styles."""
    values = numbers["value"].copy()
    decimals = numbers["decimals"].astype(np.intp)
    is_share = numbers["unit"] == UNITS.index("%")
    shares, share_of = np.unique(values[is_share], return_inverse=True)
    exact = [Decimal(repr(share)) for share in shares.tolist()]
    values[is_share] = np.array([float(share.scaleb(-2)) for share in exact])[share_of]
    if (is_open := is_share & (decimals == ANY_DECIMALS)).any():  # Excel has no format for those.
        decimals[is_open] = np.array(list(map(_decimals_of, exact)))[share_of[is_open[is_share]]]
    sizes = len(Mark), decimals.max(initial=0) - ANY_DECIMALS + 1, len(UNITS)
    kinds = np.ravel_multi_index((numbers["mark"], decimals - ANY_DECIMALS, numbers["unit"]), sizes)
    is_used = np.bincount(kinds, minlength=math.prod(sizes)).reshape(sizes) > 0
    looks = np.zeros(sizes, np.intp)
    for mark, places, unit in np.argwhere(is_used).tolist():
        looks[mark, places, unit] = look(_MARK_LOOKS[mark], places + ANY_DECIMALS, UNITS[unit])
    return values, looks.ravel()[kinds]


def _write_cells(book: Package, table: Filled, listing: Listing, look: Look) -> None:
    """One line for each cell of every layer. Its estimates have columns of their own."""
    listed = of_cells(listing, str, checksum(_numbers_in_table(table).tolist()))
    count = listed.length + len(listed.unlisted)
    if count * len(listed.columns) >= MAX_WORKSHEET_CELLS - len(listed.columns):
        raise InputError(f"The sheet has {count:,} cells in all its layers, too many for a workbook. Export long.csv.")
    last = len(listed.columns) - 1
    sheet = book.add_worksheet(CELLS, (count + 1, last + 1))
    sheet.layout.freeze_panes(1, 2)
    sheet.layout.autofilter(0, 0, count, last)
    sheet.layout.set_column(0, 1, _WIDEST_HEADER)
    sheet.layout.set_column(2, last - 1, 14)
    sheet.layout.set_column(last, last, 14, None, {"hidden": True})
    sheet.put_texts(0, [column.header for column in listed.columns], [look("corner")] * last + [look("entered")])
    styles, by_row = _estimate_styles(_measured(table))
    looks = np.array([look("estimate", style.decimals, style.unit) for style in styles])
    scales = _scales(styles)
    for start in range(0, listed.length, _LINES_AT_ONCE):
        batch = slice(start, min(start + _LINES_AT_ONCE, listed.length))
        lines = listing.records.lines[batch]
        rows = np.arange(batch.start, batch.stop) + 1
        styled_by = lines["row" if by_row else "column"]
        for j, column in enumerate(listed.columns):
            texts = column.texts(batch).tolist()
            if column.kind == "estimate":
                sheet.put_numbers((rows, j), _floats(texts) / scales[styled_by], looks[styled_by])
            elif column.kind == "count":
                sheet.put_numbers((rows, j), _floats(texts))
            else:
                is_number = ~np.isnan(lines["value"]) & (column.kind == "measured")
                sheet.put_texts((rows[~is_number], j), compress(texts, ~is_number))
                sheet.put_numbers((rows[is_number], j), *_as_stored(lines[is_number], look))
    for i, line in enumerate(listed.unlisted, listed.length + 1):
        sheet.put_texts(i, line)


def _floats(texts: list[str]) -> NDArray[np.float64]:
    return np.array([float(text or "nan") for text in texts])


def _scales(styles: list[Style]) -> NDArray[np.intp]:
    """A spreadsheet stores 12% as 0.12."""
    return np.array([100 if style.unit == "%" else 1 for style in styles])


def _measured(table: Filled) -> Source:
    return table.measures.measured if table.measures else table.entered


def _numbers_in_table(table: Filled) -> NDArray[np.float64]:
    """Those of the worksheet Table, as it stores them."""
    styles, by_row = _estimate_styles(_measured(table))
    scales = _scales(styles)
    estimates = np.where(_is_limit(table.entered), np.nan, table.estimates[0]) / (scales[:, None] if by_row else scales)
    numbers = table.entered.numbers
    entered = numbers["value"] / np.where(numbers["unit"] == UNITS.index("%"), 100, 1)
    return np.concatenate([entered, estimates[~np.isnan(estimates)]])


def _estimates_writer(
    table: Filled, is_weak: NDArray[np.bool_], look: Look
) -> Callable[[list[Worksheet], NDArray[np.float64]], None]:
    """A function that writes estimates (rows, columns) into worksheets, each in its line's format."""
    styles, by_row = _estimate_styles(_measured(table))
    looks = np.array([[look(name, style.decimals, style.unit) for style in styles] for name in ("estimate", "weak")])
    scales = _scales(styles)

    def write(sheets: list[Worksheet], estimates: NDArray[np.float64]) -> None:
        given = ~np.isnan(estimates)
        places = _places(given)
        lines = places[not by_row] - 1
        for sheet in sheets:
            sheet.put_numbers(places, estimates[given] / scales[lines], looks[is_weak[given].astype(np.intp), lines])

    return write


def _is_limit(entered: Source) -> NDArray[np.bool_]:
    is_limit = np.zeros(entered.shape, bool)
    for place, text in entered.texts.items():
        is_limit[place] = text.reason == LIMIT
    return is_limit


def _write_notes(book: Package, table: Filled, look: Look) -> None:
    entered = table.entered
    has_lines = bool(entered.left_out_rows or entered.left_out_columns)
    marks = [mark for mark in _MARK_LEGENDS if mark in entered.numbers["mark"] or (mark == Mark.LEFT_OUT and has_lines)]
    legends = [LEGEND, *map(_MARK_LEGENDS.__getitem__, marks), DECIMAL_COMMA * (entered.decimal == ",")]
    legends.append(_LIMITS_LEGEND * bool(_is_limit(entered).any()))
    legends += _about_view(table) if table.list_cells else []
    notes = list(filter(None, [entered.title, entered.description, *legends, *table.notes]))
    sheet = book.add_worksheet("Notes", (len(notes), 1))
    sheet.layout.set_column(0, 0, 120)
    sheet.put_texts(np.s_[:, 0], notes, look("words"))


def _about_view(table: Filled) -> list[str]:
    chosen = ", ".join(f"{layer.name}: {table.layer.get(layer.name, 'all, pooled')}" for layer in table.layers)
    cells = f"The sheet {CELLS} lists the cells of every layer, with their counts and facts. An import reads that one."
    return [f"The sheet Table shows {chosen}." * bool(chosen), cells]


def _labeller(book: Package, entered: Source, look: Look) -> Callable[[str, list[int]], Worksheet]:
    """A function that adds a worksheet with the table's labels, and columns wide enough for those and its numbers."""

    def looks(name: str, count: int, left_out: tuple[int, ...]) -> NDArray[np.intp]:
        found = np.full(count, look(name))
        found[list(left_out)] = look(f"{name} left out")
        return found

    height, width = entered.shape
    first_width = min(max(map(_width, [entered.corner, *entered.rows])), _WIDEST_LABELS)

    def add(name: str, widths: list[int]) -> Worksheet:
        sheet = book.add_worksheet(name, (height + 1, width + 1))
        sheet.layout.freeze_panes(1, 1)
        sheet.layout.repeat_rows(0)
        sheet.layout.set_column(0, 0, first_width + 2)
        for j, label in enumerate(entered.columns):
            sheet.layout.set_column(j + 1, j + 1, max(min(_width(label), _WIDEST_HEADER), widths[j]) + 2)
        sheet.put_texts(np.s_[0, :1], [entered.corner], look("corner"))
        sheet.put_texts(np.s_[0, 1:], entered.columns, looks("header", width, entered.left_out_columns))
        sheet.put_texts(np.s_[1:, 0], entered.rows, looks("label", height, entered.left_out_rows))
        return sheet

    return add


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
