"""The part of a table that a page has in view, ready for the grid's template."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain
from typing import Any, NamedTuple
from unicodedata import east_asian_width

import numpy as np
from flask import request
from numpy.typing import NDArray

from ..bridge import cached_per_object, cached_property, formats, jobs, sheets
from ..links import view_query
from .records import count_text

_WHOLE_UP_TO_CELLS = 2_500
_LARGEST_WINDOW = 200_000  # A page asks for this many to copy them.
_LETTER_PIXELS = 7.4
_DIGIT_PIXELS = 8.5
_RANGE_DIGIT_PIXELS = 5.6
_LIMIT_LETTER_PIXELS = 7
_COUNT_PIXELS = 22


class GridCell(NamedTuple):
    """A cell as the grid's template and the page's script write it."""

    kind: str  # entered, suspect, left-out, unreadable, absent, limit, estimate, weak or blank
    text: str = ""
    detail: str | float | None = None  # An estimate or a rounded number in full, or else a reason.
    about: str = ""  # A limit's estimate, as it is shown.
    n: str = ""  # What a measured figure rests on.
    lines: int = 0  # How many of the records it combines.
    rounded: str = ""  # What stands in for an entered number's text, where decimals are asked for.
    span: str = ""  # An estimate's range, where ranges are asked for.
    provisional: bool = False


def visible(table: sheets.Table, side: sheets.Side) -> tuple[int, ...]:
    """The lines that pass the request's filters, grouped if it asks for that. None of it changes what is fitted."""
    return grouped(table, side, sheets.found_lines(table, side, request.args))


def grouped(table: sheets.Table, side: sheets.Side, ids: Sequence[int]) -> tuple[int, ...]:
    """The lines of each of the request's groups together, and in their order within it."""
    values = grouping(table, side)
    if not values:
        return tuple(ids)
    return tuple(sorted(ids, key=lambda line: (line not in values, formats.natural_order(values.get(line, "")))))


def grouping(table: sheets.Table, side: sheets.Side) -> Mapping[int, str]:
    """Each line's group, by its id, if the request groups this side by a fact."""
    return sheets.line_groups(table, side, request.args)


def _is_sent_whole(table: sheets.Table) -> bool:
    return max(len(table.rows), 1) * max(len(table.columns), 1) <= _WHOLE_UP_TO_CELLS


def letters(text: str) -> int:
    """In Latin letters: a Chinese, Japanese or Korean character takes two."""
    return len(text) if text.isascii() else len(text) + sum(east_asian_width(sign) in "WF" for sign in text)


def _positions(runs: str, length: int) -> tuple[int, ...]:
    """The positions that "0-49,77" names, of those below `length`."""
    positions: set[int] = set()
    for first, last in re.findall(r"([0-9]{1,7})(?:-([0-9]{1,7}))?", runs):
        if len(positions) < length:
            positions.update(range(int(first), min(int(last or first) + 1, length)))
    return tuple(sorted(positions))


def requested_lines(table: sheets.Table, side: sheets.Side) -> list[int]:
    """The ids of the lines at the request's positions that pass its filters."""
    ids = table.axis(side).ids
    passing = set(visible(table, side))
    return [ids[at] for at in _positions(request.args.get(side, ""), len(ids)) if ids[at] in passing]


def _runs(is_chosen: NDArray[np.bool_]) -> list[list[int]]:
    """The first position of each run, and the one after its last."""
    runs: list[list[int]] = np.flatnonzero(np.diff(is_chosen, prepend=False, append=False)).reshape(-1, 2).tolist()
    return runs


@lru_cache(10_000)  # An edit leaves nearly all of them as they were.
def _number_cell(number: formats.Number, kind: str, decimal: str, places: int | None) -> GridCell:
    rounded = "" if places is None else formats.Style(decimal=decimal, places=places).entered(number)
    kind = "left-out" if number.mark == formats.Mark.LEFT_OUT else kind
    return GridCell(kind, formats.show_number(number, decimal), formats.unrounded(number), rounded=rounded)


@cached_per_object
def _longest(axis: sheets.Axis) -> tuple[int, int]:
    """The letters in the longest label, and in the longest word of any."""
    words = {word for label in axis.labels for word in label.split()}
    return max(map(letters, axis.labels), default=0), max(map(letters, words), default=0)


def _counted(cell: GridCell, count: float, size: float) -> GridCell:
    if math.isnan(size):
        return cell
    return cell._replace(n=count_text(count) if count > 0 else "", lines=int(size))


def _too_few(cell: GridCell, threshold: int) -> GridCell:
    """A cell with no answers looks like one with a few."""
    return cell._replace(n=f"<{threshold}") if cell.kind in ("estimate", "weak", "blank") and not cell.lines else cell


def _fact_pixels(table: sheets.Table) -> int:
    """The room for the facts beside the rows' labels."""
    lengths = [max(map(letters, set(fact.values.values())), default=0) for fact in table.facts if fact.side == "rows"]
    return min(6 * sum(length + 2 for length in lengths if length), 120)


@dataclass(frozen=True)
class Grid:
    """The cells at the row positions `down` and the column positions `across`."""

    table: sheets.Table
    fit: jobs.Fit
    down: tuple[int, ...]
    across: tuple[int, ...]
    places: int | None = None
    has_ranges: bool = False

    @classmethod
    def requested(cls, table: sheets.Table, fit: jobs.Fit) -> "Grid":
        """A small table whole. Of any other, the lines that the page asks for, or else its first."""
        height, width = table.shape
        display = formats.asked_places(request.args), bool(request.args.get("ranges"))
        if _is_sent_whole(table):
            return cls(table, fit, tuple(range(height)), tuple(range(width)), *display)
        down = _positions(request.args.get("rows", "0-49"), height)
        across = _positions(request.args.get("columns", "0-15"), width)
        return cls(table, fit, down[: _LARGEST_WINDOW // max(len(across), 1)], across, *display)

    @cached_property
    def lines(self) -> list[list[GridCell]]:
        """The cells of each row."""
        table = self.table
        estimates = self.fit.shown
        rows = [table.rows.ids[i] for i in self.down]
        columns = [table.columns.ids[j] for j in self.across]
        kinds = dict.fromkeys(self.fit.suspects(), "suspect")
        kinds |= {(line.row, line.column): "suspect" for line, _ in self.fit.doubted_lines(table).values()}
        unfitted = {
            *table.settings.left_out,
            *(estimates.totals("rows") + estimates.totals("columns") if estimates else ()),
        }
        block = sheets.Block(table, estimates, rows, columns)
        lines = []
        all_styles = table.styles_in(rows, columns, self.places)
        for place, (row, line, styles) in enumerate(zip(rows, block.cells, all_styles, strict=True)):
            cells = [
                self._show(
                    cell, style, "left-out" if row in unfitted or j in unfitted else kinds.get((row, j), "entered")
                )
                for cell, style, j in zip(line, styles, columns, strict=True)
            ]
            if table.records:
                cells = list(map(_counted, cells, block.counts[place].tolist(), block.sizes[place].tolist()))
            if table.hidden_below:
                cells = [_too_few(cell, table.hidden_below) for cell in cells]
            lines.append(cells)
        for i, j in np.argwhere(block.provisional).tolist():
            lines[i][j] = lines[i][j]._replace(provisional=True)
        return lines

    def cells_for_page(self) -> dict[str, Any]:
        """For the page's script: the positions, and each field that is in use as one list, row after row."""
        fields = zip(GridCell._fields, zip(*chain(*self.lines), strict=True), strict=False)
        used = {
            name: values for name, values in fields if values.count(GridCell._field_defaults.get(name)) < len(values)
        }
        return {"down": self.down, "across": self.across, **used}

    def _show(self, cell: formats.Cell, style: formats.Style, number_kind: str) -> GridCell:
        entry, value, low, high, reason, _ = cell
        if isinstance(entry, formats.Number):
            return _number_cell(entry, number_kind, style.decimal, self.places)
        span = ""
        if self.has_ranges and value is not None and low is not None and high is not None and low < high:
            span = style.span(value, low, high)
        if entry is None:
            if value is None:
                return GridCell("blank", detail=reason)
            return GridCell("weak" if reason else "estimate", style.estimate(value, low, high), value, span=span)
        if formats.limit_of(entry):
            about = "" if value is None else style.estimate(value, low, high)
            detail = reason if value is None else value
            return GridCell("limit", formats.show_text(entry, style.decimal), detail, about, span=span)
        return GridCell("absent" if entry == formats.ABSENT else "unreadable", entry.text, entry.reason)

    def pixels(self) -> dict[str, int]:
        """Sizes come from the whole table, so that scrolling never changes them."""
        characters = self.table.whole.longest_number + 2 + (self.places or 0)
        row_label = max(letters(self.table.settings.corner), _longest(self.table.rows)[0])
        column_label, longest_word = _longest(self.table.columns)
        count = _COUNT_PIXELS * (self.table.has_counts or bool(self.table.hidden_below))
        number = max(characters * _DIGIT_PIXELS, self.has_ranges * (2 * characters + 1) * _RANGE_DIGIT_PIXELS) + count
        limit = max((len(text.text) for text in self.table.limits.values()), default=0) * _LIMIT_LETTER_PIXELS
        width = round(min(max(number, limit, min(max(longest_word, 10), 13) * _LETTER_PIXELS) + 14, 240))
        facts = _fact_pixels(self.table)
        has_column_facts = any(fact.side == "columns" and fact.values for fact in self.table.facts)
        return {
            "column": width,
            "label": round(min(max(row_label, 12) * 7 + 24, 250 - facts / 3)) + facts,
            "facts": facts,
            "range": 12 * self.has_ranges,
            "count": count,
            "head": 18 + 15 * has_column_facts + 15 * min(max(math.ceil(column_label * 6.8 / (width - 14)), 1), 3),
        }

    def for_page(self) -> dict[str, Any]:
        """What the page's script needs. Every line's id and label is left out when it has them already."""
        table = self.table
        state: dict[str, Any] = {
            "axes": table.whole.outline_digest,
            "view": view_query(),
            "fit": self.fit.tag,
            "isSlow": self.fit.is_slow,
            "isScreened": bool(table.hidden_below),
            "isWhole": _is_sent_whole(table),
            "empty": {side: _runs(~table.is_used[side]) for side in sheets.SIDES},
            "texts": {name: getattr(table.settings, name) for name in ("title", "description", "corner")},
            "decimal": table.settings.decimal,
        }
        if request.args.get("axes") != state["axes"]:
            state["ids"] = {side: table.axis(side).ids for side in sheets.SIDES}
            state["labels"] = {side: table.axis(side).labels for side in sheets.SIDES}
            state["hasLines"] = table.records is not None
            state["layers"] = table.layers
            state["facts"] = [
                {"name": name, "side": side, "values": [values.get(line, "") for line in table.axis(side).ids]}
                for name, side, values in table.facts
            ]
        return state
