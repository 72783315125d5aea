"""The Heatmap tab: which lines it draws, in what order, and in which view."""

import re
from collections.abc import Sequence
from typing import Any, cast, get_args

import numpy as np
from flask import Blueprint, abort, render_template, request

from ..bridge import formats, insights, sheets
from ..charts.colours import Scope
from ..charts.heatmap import Heatmap, Lines, counted_cells, usual_scope
from ..charts.overview import overview
from ..charts.sequence import line_chart, sequence_side
from ..parts.grid import visible
from .exploration import Exploration, chosen, selected
from .heatmap_views import VIEWS, ResidualView, ValuesView

blueprint = Blueprint("heatmap", __name__)
MAX_CELLS = 300_000  # Past this, the heatmap draws a window or an overview.
_TEXTS_UP_TO_CELLS = 2_500  # Past this, the page asks for the texts of the cells in view.
_MOST_TEXTS = 20_000
_WINDOW = {"rows": ("top", 28), "columns": ("left", 18)}  # The parameter for its start, and its length.
_FILTERS = ("find_rows", "find_columns", "hide_empty")
_ORDERS = {"entered": "As entered", "average": "By average", "label": "By label", "similar": "Similar together"}


@blueprint.get("/heatmap")
def show() -> str:
    """The tab, with its figure."""
    sheet = Exploration()
    table = sheet.table
    estimates = sheet.fit.estimates
    mixed_units = bool(estimates and estimates.accuracy.mixed_units)
    lines: dict[sheets.Side, Sequence[int]] = {side: visible(table, side) for side in sheets.SIDES}
    shape = [len(ids) for ids in lines.values()]

    view = chosen("view", VIEWS, "values")
    extent = chosen("extent", ["overview"], "window") if shape[0] * shape[1] > MAX_CELLS else "whole"
    orders = {order: name for order, name in _ORDERS.items() if order != "similar" or extent != "overview"}
    order = chosen("order", orders, "entered")
    usual = "table" if view == "surprise" else usual_scope(table, estimates)
    colour = cast(Scope, chosen("colour", get_args(Scope), usual))
    window = {side: _window(side, len(ids)) for side, ids in lines.items()} if extent == "window" else {}

    if extent == "overview":
        drawing = overview(table, estimates, lines, order)
    else:
        lines |= {side: lines[side][places.start : places.stop] for side, places in window.items()}
        block = sheets.Block(table, estimates, lines["rows"], lines["columns"])
        if order != "entered":
            rows = _ordered(block, "rows", order, mixed_units)
            columns = _ordered(block, "columns", order, mixed_units)
            block = sheets.Block(table, estimates, rows, columns)
        drawing = _heatmap(VIEWS[view](sheet, block), colour)
    return render_template(
        "tabs/heatmap.html",
        heatmap=drawing,
        figure=drawing and drawing.for_page(table.settings),
        sequence=sequence_side(estimates) if extent == "whole" else None,
        views=[(name, kind.name) for name, kind in VIEWS.items()],
        if_empty=VIEWS[view].if_empty,
        zoom=[order, extent, window, *map(request.args.get, _FILTERS)],  # A zoom lasts while these stay the same.
        orders=orders,
        choices={"view": view, "order": order, "colour": colour, "extent": extent},
        window=window,
        shape=shape,
    )


@blueprint.get("/heatmap/texts")
def texts() -> dict[str, Any]:
    """The words of the cells where the lines with the ids in `rows` and `columns` cross."""
    sheet = Exploration()
    ids = {side: [*map(int, re.findall("[0-9]{1,16}", request.args.get(side, "")))] for side in sheets.SIDES}
    if not 0 < len(ids["rows"]) * len(ids["columns"]) <= _MOST_TEXTS:
        abort(400, f"Ask for 1 to {_MOST_TEXTS:,} cells.")
    if any(line not in sheet.table.axis(side) for side in sheets.SIDES for line in ids[side]):
        abort(400, "There is no such cell.")
    view = VIEWS[chosen("view", VIEWS, "values")]
    if view is ResidualView and not sheet.is_current:
        abort(409, "The estimates are being updated.")
    block = sheets.Block(sheet.table, sheet.fit.estimates, ids["rows"], ids["columns"])
    return view(sheet, block).texts()._asdict()


@blueprint.get("/heatmap/line")
def line() -> dict[str, Any]:
    """The selected row along the columns' steps, or the selected column along the rows'."""
    sheet = Exploration()
    estimates = sheet.fit.estimates
    side = sequence_side(estimates)
    row, column = selected()
    chosen_line, axis = (row, sheet.table.rows) if side == "columns" else (column, sheet.table.columns)
    if estimates is None or side is None or chosen_line not in axis:
        return {"label": "", "points": [], "ticks": []}
    return line_chart(sheet.table, estimates, side, chosen_line)


def _heatmap(view: ValuesView, scope: Scope) -> Heatmap | None:
    """None if there is nothing to draw."""
    if np.isnan(view.numbers).all():
        return None
    block = view.block
    texts = view.cached_texts() if view.numbers.size <= _TEXTS_UP_TO_CELLS else None
    return Heatmap(
        Lines.of(block.table.rows, block.rows),
        Lines.of(block.table.columns, block.columns),
        view.colouring(view.numbers, counted_cells(block), scope),
        view.palette,
        view.is_marked,
        view.key,
        texts,
        letters=max(len(text) for line in texts.shown for text in line) if texts else block.table.longest_number + 2,
    )


def _window(side: sheets.Side, length: int) -> range:
    """It starts where the grid's view does."""
    name, count = _WINDOW[side]
    start = max(min(request.args.get(name, 0, int), length - count), 0)
    return range(start, min(start + count, length))


def _ordered(block: sheets.Block, side: sheets.Side, order: str, mixed_units: bool) -> list[int]:
    """The ids of the block's rows, or of its columns, in the chosen order."""
    ids = block.rows if side == "rows" else block.columns
    labels = [block.table.axis(side).label(line) for line in ids]
    if order == "label":
        return [ids[k] for k in formats.natural_argsort(labels)]
    values = np.where(block.comparable, block.completed, np.nan)
    return [ids[k] for k in insights.arranged(values, labels, side, order, mixed_units)]
