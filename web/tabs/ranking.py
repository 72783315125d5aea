"""The Ranking tab: a row's or a column's cells, or the lines themselves, from high to low."""

from collections.abc import Iterator
from itertools import chain, product
from typing import Any, NamedTuple

import numpy as np
from flask import Blueprint, render_template, request

from ..bridge import formats, insights, sheets
from ..charts.text import signed
from ..charts.track import Track
from ..parts.grid import visible
from .exploration import Exploration, chosen, selected

blueprint = Blueprint("ranking", __name__)
_USUAL_PLACES = 50
_MOST_PLACES = 1000
_MOST_OPTIONS = 1000
_SIMILAR = 4
_SIMILAR_AMONG_MANY = 8


class RankedItem(NamedTuple):
    """One place in the list."""

    key: tuple[int, int]  # The cell that a click selects.
    label: str
    figure: str
    span: str
    kind: str  # entered, estimate, weak or effect
    remark: str = ""


@blueprint.get("/ranking")
def show() -> str:
    """The tab. `rank` is "row" or "column" for the cells of the selected line, "rows" or "columns" for the lines."""
    sheet = Exploration()
    row, column = selected()
    what = chosen("rank", ["row", "column", "rows", "columns"], "column" if row == sheets.LABELS != column else "row")
    side: sheets.Side = "rows" if what.startswith("row") else "columns"
    count = min(max(request.args.get("places", _USUAL_PLACES, int), 1), _MOST_PLACES)
    if what in sheets.SIDES:
        ranking = sheet.insights.rank_effects(side)
        context = _listing(sheet, ranking, count, _effects(sheet, side, ranking.at(slice(count))))
    else:
        context = _within_line(sheet, side, row if side == "rows" else column, count)
    return render_template(
        "tabs/ranking.html", what=what, side=side, mixed_units=sheet.insights.mixed_units, key=(row, column), **context
    )


def _within_line(sheet: Exploration, side: sheets.Side, line: int, count: int) -> dict[str, Any]:
    """The choice of line and, unless it is a total or is left out, its cells and the lines most like it."""
    model = sheet.insights.model
    axis = sheet.table.axis(side)
    only = chosen("cells", ["all", "estimated"], "estimated" if model.is_sparse else "all")
    options = dict.fromkeys([*visible(sheet.table, side)[:_MOST_OPTIONS], *([line] if line in axis else [])])
    context: dict[str, Any] = {"axis": axis, "line": line, "only": only, "options": options}
    code = sheet.code(side, line)
    if code is None or model.structure.lines(side).totals[code]:
        return context

    ranking = sheet.insights.rank_cells(side, code, estimated_only=only == "estimated")
    # The fit has estimates that the sheet does not show: under text, under a left-out value, and weak ones.
    block = _along(sheet, side, line, ranking)
    ranking = ranking.at(np.flatnonzero(block.comparable & ~np.isnan(block.completed)))
    similar = sheet.insights.similar(side, code, _SIMILAR_AMONG_MANY if model.is_sparse else _SIMILAR)
    context["similar"] = [sheet.id(side, other) for other in similar]
    return context | _listing(sheet, ranking, count, _cells(sheet, side, line, ranking.at(slice(count))))


def _listing(sheet: Exploration, ranking: insights.Ranking, count: int, items: Iterator[RankedItem]) -> dict[str, Any]:
    shown = ranking.at(slice(count))
    has_more = count < min(len(ranking.index), _MOST_PLACES)
    return {
        "ranking": ranking,
        "is_stale": not sheet.is_current,
        "places": list(items),
        "track": Track.over([shown.values, shown.low, shown.high], may_be_log=not sheet.insights.mixed_units),
        "has_ranges": sheet.insights.model.accuracy.verdict != "too_few",
        "more": min(4 * count, _MOST_PLACES) if has_more else 0,
    }


def _along(sheet: Exploration, side: sheets.Side, line: int, ranking: insights.Ranking) -> sheets.Block:
    """The ranked cells of one line."""
    others = sheet.task.ids(insights.opposite(side))[ranking.index].tolist()
    if side == "rows":
        return sheets.Block(sheet.table, sheet.fit.estimates, [line], others)
    return sheets.Block(sheet.table, sheet.fit.estimates, others, [line])


def _cells(sheet: Exploration, side: sheets.Side, line: int, ranking: insights.Ranking) -> Iterator[RankedItem]:
    block = _along(sheet, side, line, ranking)
    crossing = sheet.table.axis(insights.opposite(side))
    for key, cell in zip(product(block.rows, block.columns), chain(*block.cells), strict=True):
        entry, value, low, high, reason, _ = cell
        style = sheet.style(key)
        label = crossing.label(key[1] if side == "rows" else key[0])
        if isinstance(entry, formats.Number):
            yield RankedItem(key, label, formats.show_number(entry, style.decimal), "", "entered")
        elif value is not None:
            span = "" if low is None or high is None else style.span(value, low, high)
            kind = "weak" if reason else "estimate"
            yield RankedItem(key, label, style.estimate(value, low, high), span, kind, reason or "")


def _effects(sheet: Exploration, side: sheets.Side, ranking: insights.Ranking) -> Iterator[RankedItem]:
    style = sheets.overall_style(sheet.table)
    row, column = selected()
    trusted = sheet.insights.trusted
    counts = trusted.by(side).count
    averages = trusted.by(side).mean(trusted.values)
    ranges = np.column_stack([ranking.values, ranking.low, ranking.high]).tolist()
    for code, numbers in zip(ranking.index, ranges, strict=True):
        line = sheet.id(side, code)
        key = (line, column) if side == "rows" else (row, line)
        label = sheet.table.axis(side).label(line)
        values = formats.counted(int(counts[code]), "value")
        if sheet.insights.mixed_units:
            figure, low, high = (signed(formats.show_number(formats.Number(n, 2), style.decimal)) for n in numbers)
            yield RankedItem(key, label, figure, f"{low} to {high}", "effect", f"From {values}.")
        else:
            remark = f"The plain average of its {values} is {style.roughly(averages[code], 3)}."
            yield RankedItem(key, label, style.estimate(*numbers), style.span(*numbers), "effect", remark)
