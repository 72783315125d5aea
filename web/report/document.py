"""The report's parts, put together. It runs outside any request, so that no link can find its way in."""

import math
from collections.abc import Mapping, Sequence
from datetime import date
from functools import cache
from pathlib import Path

import numpy as np
from jinja2 import Environment, FileSystemLoader

from ..bridge import InputError, formats, sheets
from ..charts import colours
from ..charts.heatmap import Heatmap, Lines, counted_cells, estimated_cells, suspects_note, usual_scope
from ..charts.track import Track
from .figure import figures
from .table import bands, printed_cells

MAX_CELLS = 200_000  # About a thousand pages.
_PLACES = 20
_ROOT = Path(__file__).parents[2]


def check_report(table: sheets.Table, query: Mapping[str, str]) -> int:
    """How many cells the query finds. Raise InputError unless they fit in a report."""
    shape = [len(sheets.found_lines(table, side, query)) for side in sheets.SIDES]
    if math.prod(shape) > MAX_CELLS:
        raise InputError(
            f"The report would have {shape[0]:,} × {shape[1]:,} cells; the limit is {MAX_CELLS:,}. "
            "Narrow the table with Find on its page, or export it as CSV."
        )
    if not math.prod(shape):
        raise InputError("Find lets no cell through, so the report would be empty.")
    return math.prod(shape)


def write_report(
    table: sheets.Table, estimates: sheets.Estimates, query: Mapping[str, str], more_notes: Sequence[str] = ()
) -> bytes:
    """`query` holds the filters and the ranking's question, as a page's address does."""
    used = sheets.without_spare(table)
    lines = [sheets.found_lines(used, side, query) or sheets.found_lines(table, side, query) for side in sheets.SIDES]
    block = sheets.Block(table, estimates, *lines)
    cells = printed_cells(block, formats.asked_places(query))
    heatmap = _heatmap(block)
    summary = sheets.report(table, estimates)
    answer = _ranking(table, estimates, query)
    ranking = answer and answer.ranking
    page = _templates().get_template("report/report.html")
    return page.render(
        settings=table.settings,
        subject=sheets.view_words(table),
        narrowed=_narrowed(used, block),
        summary=summary,
        notes=[*summary.notes, *more_notes],
        heatmap=heatmap,
        figures=figures(heatmap, cells) if heatmap else [],
        answer=answer,
        track=ranking and answer and Track.over([*answer.points, *ranking.low, *ranking.high]),
        bands=bands(block, cells),
        kinds={cell.kind for row in cells for cell in row},
        table=table,
        is_sparse=estimates.model.is_sparse,
        today=date.today(),
    ).encode()


@cache
def _templates() -> Environment:
    folders = FileSystemLoader([_ROOT / "templates", _ROOT / "static"])
    return Environment(loader=folders, autoescape=True, trim_blocks=True, lstrip_blocks=True)


def _heatmap(block: sheets.Block) -> Heatmap | None:
    if np.isnan(block.completed).all():
        return None
    table = block.table
    style = sheets.overall_style(table)
    scope = usual_scope(table, block.estimates)
    return Heatmap(
        Lines.of(table.rows, block.rows),
        Lines.of(table.columns, block.columns),
        colours.sequential(block.completed, counted_cells(block), lambda tick: style.roughly(tick, 12), scope),
        colours.VALUES,
        estimated_cells(block),
        suspects_note([(block, block.completed)]),
    )


def _ranking(table: sheets.Table, estimates: sheets.Estimates, query: Mapping[str, str]) -> sheets.Answer | None:
    """The one that was chosen, or else that of the rows overall. None if it has no places."""
    is_chosen = "rank" in query or query.get("tab") == "ranking"
    answer = sheets.ranked(table, estimates, query if is_chosen else {**query, "rank": "rows"}, _PLACES)
    return answer if answer.entries or is_chosen else None


def _narrowed(table: sheets.Table, block: sheets.Block) -> str:
    parts = [
        f"{len(shown):,} of {len(table.axis(side)):,} {side}"
        for side, shown in zip(sheets.SIDES, (block.rows, block.columns), strict=True)
        if len(shown) < len(table.axis(side))
    ]
    return f"This report shows {' and '.join(parts)}. The estimates rest on all of them." if parts else ""
