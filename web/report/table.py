"""A table in print: every cell as value, range and count, in bands of columns that fit across a page."""

import math
from itertools import pairwise
from typing import NamedTuple

from ..bridge import formats, sheets
from ..parts.grid import letters

PAGE_PIXELS = 700  # Across A4 or Letter, inside the margins.
_SCREEN_SCALE = 1.2
_SHORT_ROWS = 15


class PrintedCell(NamedTuple):
    """A cell's words."""

    kind: str  # entered, left-out, estimate, weak, text or blank
    figure: str = ""
    span: str = ""  # Its 90% range.
    remark: str = ""  # Its count, or the limit that was entered.


class PrintedLine(NamedTuple):
    """A row's or a column's heading."""

    label: str
    facts: str


class Band(NamedTuple):
    """Every row of some columns."""

    label_percent: int  # The labels' share of the width.
    cell_pixels: int  # What a cell needs on a screen, where type is larger than in print.
    columns: list[PrintedLine]
    rows: list[tuple[PrintedLine, list[PrintedCell]]]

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
    left_out = set(block.table.settings.left_out)
    return [
        [
            _printed(cell, block.table.style_at((row, column), places), count, row in left_out or column in left_out)
            for column, cell, count in zip(block.columns, cells, counts, strict=True)
        ]
        for row, cells, counts in zip(block.rows, block.cells, block.counts.tolist(), strict=True)
    ]


def _printed(cell: formats.Cell, style: formats.Style, count: float, is_in_left_out_line: bool) -> PrintedCell:
    entry = cell.entry
    counted = f"n = {count:,.0f}" if count > 0 else ""
    if isinstance(entry, formats.Number):
        is_left_out = is_in_left_out_line or entry.mark == formats.Mark.LEFT_OUT
        return PrintedCell("left-out" if is_left_out else "entered", style.entered(entry), remark=counted)
    written = formats.show_text(entry, style.decimal) if entry else ""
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
    widest = max(_pixels(cell) for row in cells for cell in row)
    width = max(widest, 5.6 * min(longest_word, 14), 36) + 10
    return [
        Band(
            round(100 * label / PAGE_PIXELS),
            round(_SCREEN_SCALE * width),
            columns[run.start : run.stop],
            [(row, line[run.start : run.stop]) for row, line in zip(rows, cells, strict=True)],
        )
        for run in runs(len(columns), int((PAGE_PIXELS - label) / width))
    ]


def _pixels(cell: PrintedCell) -> float:
    """Text wraps, and numbers do not."""
    return 0 if cell.kind == "text" else max(6.6 * (len(cell.figure) + 1), 4.5 * (len(cell.span) + 2))


def _heading(table: sheets.Table, side: sheets.Side, line: int) -> PrintedLine:
    facts = [fact.values[line] for fact in table.facts if line in fact.values]
    return PrintedLine(table.axis(side).label(line), " · ".join(facts))
