"""The sheet page, and the fragments that keep it up to date."""

from typing import Any

from flask import Blueprint, render_template, request
from flask.typing import ResponseReturnValue

from ..bridge import jobs, sheets, storage
from ..links import visit
from ..parts.grid import Grid, requested_lines
from ..parts.selection import describe
from ..services import services

blueprint = Blueprint("sheet", __name__)


def _live_parts(fit: jobs.Fit, news: storage.News) -> dict[str, Any]:
    table = visit().table
    grid = Grid.requested(table, fit)
    state = grid.for_page() | {
        "revision": visit().state.revision,
        "applied": news.applied,
        "touched": news.touched,
        "highlighted": news.highlighted,
        "isOwnRemoval": news.is_own_removal,
    }
    return {
        "settings": table.settings,
        "fit": fit,
        "grid": grid,
        "state": state,
        "report": fit.estimates and sheets.report(table, fit.estimates, fit.provisional),
        "notices": news.overwritten,
        "resized": request.args.get("axes") != state["axes"],
    }


@blueprint.get("")
def show() -> str:
    """The whole page."""
    parts = _live_parts(visit().fit(jobs.PATIENCE_SECONDS), storage.News())
    return render_template("sheet.html", storage_key=visit().sheet.signature("storage"), **parts)


@blueprint.get("/live")
def refresh() -> ResponseReturnValue:
    """The page says which revision and fit it shows; it leaves out the fit to ask for another window."""
    since = request.args.get("since", 0, int)
    revision = visit().state.revision
    fit = visit().fit(jobs.PATIENCE_SECONDS)
    if since == revision and request.args.get("fit") == fit.tag:
        return render_template("parts/progress.html", fit=fit) if fit.running else ("", 204)
    news = storage.News(touched=None) if visit().table.hidden_below and since != revision else storage.News()
    if 0 <= since < revision and visit().variant is None:
        with services().store.log(visit().sheet, revision) as log:
            page = request.args.get("page") if visit().role == "edit" else None
            news = storage.news_for(log, visit().table, page, since)
    return render_template("parts/live.html", **_live_parts(fit, news))


@blueprint.get("/window")
def window() -> str:
    """Cells outside the page's view: to copy them, or to have them if the link fails."""
    grid = Grid.requested(visit().table, visit().fit())
    return render_template("parts/grid.html", grid=grid, state=grid.for_page() | {"revision": visit().state.revision})


@blueprint.get("/cell")
def cell() -> str:
    """The bar that describes the selected cell, or sums up the selected `rows` and `columns`."""
    if "rows" in request.args:
        table = visit().table
        fit = visit().fit()
        block = sheets.Block(table, fit.shown, *(requested_lines(table, side) for side in sheets.SIDES))
        return render_template("parts/sum.html", sum=sheets.summed(block, fit.suspects()))
    row = request.args.get("row", -1, int)
    column = request.args.get("column", -1, int)
    return render_template("parts/selection.html", selection=describe(visit().table, visit().fit(), row, column))
