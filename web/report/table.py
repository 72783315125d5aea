"""A table in print: every cell as value, range and count, in bands of columns that fit across a page."""

import math
from functools import cache
from html import escape
from itertools import pairwise, repeat
from typing import NamedTuple

from markupsafe import Markup

from ..bridge import formats, sheets
from ..parts.grid import letters

PAGE_PIXELS = 700  # Across A4 or Letter, inside the margins.
_SCREEN_SCALE = 1.2
_SHORT_ROWS = 15
_MARKUP = {  # By kind: what comes before a cell's figure, and after it.
    "entered": ("<td>", ""),
    "left-out": ('<td class="left-out">', "‡"),
    "estimate": ('<td class="estimate">≈ ', ""),
    "weak": ('<td class="weak">≈ ', "†"),
    "text": ('<td class="text">', ""),
    "blank": ('<td class="blank">', ""),
}


class PrintedCell(NamedTuple):
    """A cell's words."""

    kind: str  # entered, left-out, estimate, weak, text or blank
    figure: str = ""
    span: str = ""  # Its 90% range.
    remark: str = ""  # Its count, or the limit that was entered.

    def html(self) -> str:
        """As a table cell. A template takes several times as long over so many."""
        kind, figure, span, remark = self
        start, sign = _MARKUP[kind]
        span = span and f" <small>({escape(span)})</small>"
        remark = remark and f" <small>{escape(remark)}</small>"
        return f"{start}{escape(figure)}{sign}{span}{remark}</td>"


class PrintedLine(NamedTuple):
    """A row's or a column's heading."""

    label: str
    facts: str


class Band(NamedTuple):
    """Every row of some columns."""

    label_percent: int  # The labels' share of the width.
    cell_pixels: int  # What a cell needs on a screen, where type is larger than in print.
    columns: list[PrintedLine]
    rows: list[tuple[PrintedLine, Markup]]  # Each one's heading and cells.

    @property
    def is_short(self) -> bool:
        """Whether it takes at most about half a page, and so is better moved to the next one than split."""
        return len(self.rows) <= _SHORT_ROWS


def runs(length: int, most: int) -> list[range]:
    """The positions below `length` in the fewest runs of at most `most`, as equal as can be."""
    count = math.ceil(length / max(most, 1))
    return [range(*ends) for ends in pairwise(math.ceil(k * length / count) for k in range(count + 1))]


def printed_cells(block: sheets.Block, places: int | None) -> list[list[PrintedCell]]:
    """Row by row, with `places` decimals if that is given."""
    table = block.table
    left_out = set(table.settings.left_out)
    as_entered = formats.Style(decimal=table.settings.decimal, places=places)

    @cache
    def of_number(entry: formats.Number, counted: str, is_in_left_out_line: bool) -> PrintedCell:
        is_left_out = is_in_left_out_line or entry.mark == formats.Mark.LEFT_OUT
        return PrintedCell("left-out" if is_left_out else "entered", as_entered.entered(entry), remark=counted)

    def printed(row: int, column: int, cell: formats.Cell, count: float) -> PrintedCell:
        counted = f"n = {count:,.0f}" if count > 0 else ""
        if isinstance(cell.entry, formats.Number):
            return of_number(cell.entry, counted, row in left_out or column in left_out)
        written = formats.show_text(cell.entry, as_entered.decimal) if cell.entry else ""
        return _of_gap(cell, table.style_at((row, column), places), written, counted)

    return [
        list(map(printed, repeat(row), block.columns, cells, counts))
        for row, cells, counts in zip(block.rows, block.cells, block.counts.tolist(), strict=True)
    ]


def _of_gap(cell: formats.Cell, style: formats.Style, written: str, counted: str) -> PrintedCell:
    if cell.value is None:
        return PrintedCell("text" if written else "blank", written)
    span = "" if cell.low is None or cell.high is None else style.span(cell.value, cell.low, cell.high)
    figure = style.estimate(cell.value, cell.low, cell.high)
    return PrintedCell("weak" if cell.reason else "estimate", figure, span, f"given {written}" if written else counted)


def bands(block: sheets.Block, cells: list[list[PrintedCell]]) -> list[Band]:
    """The table in as few bands as its widest cell allows."""
    rows = [_heading(block.table, "rows", row) for row in block.rows]
    columns = [_heading(block.table, "columns", column) for column in block.columns]
    label = min(max(6 * max(letters(row.label) for row in rows) + 16, 70), 170)
    longest_word = max((letters(word) for column in columns for word in column.label.split()), default=0)
    widest = max(map(_pixels, cells))
    width = max(widest, 5.6 * min(longest_word, 14), 36) + 10
    return [
        Band(
            round(100 * label / PAGE_PIXELS),
            round(_SCREEN_SCALE * width),
            columns[run.start : run.stop],
            [
                (row, Markup("".join(map(PrintedCell.html, line[run.start : run.stop]))))
                for row, line in zip(rows, cells, strict=True)
            ],
        )
        for run in runs(len(columns), int((PAGE_PIXELS - label) / width))
    ]


def _pixels(row: list[PrintedCell]) -> float:
    """What its widest cell needs. Text wraps, and numbers do not."""
    figure = max((len(cell.figure) for cell in row if cell.kind != "text"), default=0)
    return max(6.6 * (figure + 1), 4.5 * (max(len(cell.span) for cell in row) + 2))


def _heading(table: sheets.Table, side: sheets.Side, line: int) -> PrintedLine:
    facts = [fact.values[line] for fact in table.facts if line in fact.values]
    return PrintedLine(table.axis(side).label(line), " · ".join(facts))
