"""The Heatmap tab: which lines it draws, in what order, and in which view."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import chain, groupby
from typing import Any, cast, get_args

import numpy as np
from flask import Blueprint, abort, render_template, request

from ..bridge import formats, insights, sheets
from ..charts.colours import Scope
from ..charts.heatmap import Group, Heatmap, Lines, Texts, counted_cells, suspects_note, usual_scope
from ..charts.overview import overview
from ..charts.sequence import line_chart, sequence_side
from ..parts.grid import grouped, grouping, visible
from .exploration import Exploration, chosen, selected
from .heatmap_views import VIEWS, ResidualView, ValuesView

blueprint = Blueprint("heatmap", __name__)
MAX_CELLS = 300_000  # Past this, the heatmap draws a window or an overview.
_TEXTS_UP_TO_CELLS = 2_500  # Past this, the page asks for the texts of the cells in view.
_MOST_TEXTS = 20_000
_WINDOW = {"rows": ("top", 28), "columns": ("left", 18)}  # The parameter for its start, and its length.
_FILTERS = ("find_rows", "find_columns", "hide_empty", "fact.", "group", "beside")
_MOST_PANELS = 12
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
    most_panels = min(_MOST_PANELS, MAX_CELLS // max(shape[0] * shape[1], 1))
    comparable = {name: labels for name, labels in table.layers if 1 < len(labels) <= most_panels}
    beside = chosen("beside", comparable, "")

    if extent == "overview":
        drawing = overview(table, estimates, lines, order)
    else:
        lines |= {side: lines[side][places.start : places.stop] for side, places in window.items()}
        block = sheets.Block(table, estimates, lines["rows"], lines["columns"])
        rows = grouped(table, "rows", _ordered(block, "rows", order, mixed_units))
        columns = grouped(table, "columns", _ordered(block, "columns", order, mixed_units))
        shown = [Exploration({beside: label}) for label in comparable[beside]] if beside else [sheet]
        views = [VIEWS[view](each, sheets.Block(each.table, each.fit.estimates, rows, columns)) for each in shown]
        drawing = _heatmap(views, colour, beside)
    filters = [item for item in sorted(request.args.items()) if item[1] and item[0].startswith(_FILTERS)]
    return render_template(
        "tabs/heatmap.html",
        heatmap=drawing,
        figure=drawing and drawing.for_page(table.settings),
        sequence=sequence_side(estimates) if extent == "whole" else None,
        views=[(name, kind.name) for name, kind in VIEWS.items()],
        if_empty=VIEWS[view].if_empty,
        zoom=[order, extent, window, *filters],  # A zoom lasts while these stay the same.
        orders=orders,
        choices={"view": view, "order": order, "colour": colour, "extent": extent, "beside": beside},
        comparable=comparable,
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


def _heatmap(views: Sequence[ValuesView], scope: Scope, beside: str) -> Heatmap | None:
    """One view, or one for each label of the layer `beside`, on one scale. None if there is nothing to draw."""
    first = views[0]
    block = first.block
    table = block.table
    # A column's own scale must span the layers too, and so must a row's.
    join = np.vstack if scope == "column" else np.hstack
    numbers = join([view.numbers for view in views])
    if np.isnan(numbers).all():
        return None
    colouring = first.colouring(numbers, join([counted_cells(view.block) for view in views]), scope)
    if scope == "column":
        colouring = replace(colouring, levels=np.hstack(np.vsplit(colouring.levels, len(views))))

    width = len(block.columns)
    labels = dict(table.layers)[beside] if beside else []
    panels = [Group(f"{beside}: {label}", k * width, (k + 1) * width) for k, label in enumerate(labels)]
    texts = None
    letters = table.whole.longest_number + 2 + (formats.asked_places(request.args) or 0)
    if numbers.size <= _TEXTS_UP_TO_CELLS:
        kinds = zip(*(view.cached_texts() for view in views), strict=True)
        texts = Texts(*([[*chain(*parts)] for parts in zip(*grids, strict=True)] for grids in kinds))
        letters = max(map(len, chain(*texts.shown)))
    return Heatmap(
        Lines.of(table.rows, block.rows, _groups(table, "rows", block.rows)),
        Lines.of(table.columns, [*block.columns] * len(views), panels or _groups(table, "columns", block.columns)),
        colouring,
        first.palette,
        is_estimate=np.hstack([view.is_marked for view in views]),
        note=f"{first.key} {suspects_note((view.block, view.numbers) for view in views)}".strip(),
        subject=sheets.view_words(table, but=beside),
        texts=texts,
        letters=letters,
        panels=[{f"layer.{beside}": label} for label in labels] or [{}],
    )


def _groups(table: sheets.Table, side: sheets.Side, ids: Sequence[int]) -> list[Group]:
    values = grouping(table, side)
    groups: list[Group] = []
    for name, members in groupby(ids if values else (), lambda line: values.get(line, "Not known")):
        start = groups[-1].end if groups else 0
        groups.append(Group(name, start, start + len([*members])))
    return groups


def _window(side: sheets.Side, length: int) -> range:
    """It starts where the grid's view does."""
    name, count = _WINDOW[side]
    start = max(min(request.args.get(name, 0, int), length - count), 0)
    return range(start, min(start + count, length))


def _ordered(block: sheets.Block, side: sheets.Side, order: str, mixed_units: bool) -> list[int]:
    """The ids of the block's rows, or of its columns, in the chosen order."""
    ids = block.rows if side == "rows" else block.columns
    if order == "entered":
        return list(ids)
    labels = [block.table.axis(side).label(line) for line in ids]
    if order == "label":
        return [ids[k] for k in formats.natural_argsort(labels)]
    values = np.where(block.comparable, block.completed, np.nan)
    return [ids[k] for k in insights.arranged(values, labels, side, order, mixed_units, block.table.cell_styles.by_row)]
