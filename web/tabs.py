"""The tabs beside the grid. Each is rendered only while it is open."""

from flask import Blueprint, render_template, request

from .bridge import estimate, formats, sheets
from .grid import visible
from .heatmap import MAX_CELLS, heatmap
from .links import visit

blueprint = Blueprint("tabs", __name__)


@blueprint.get("/heatmap")
def show_heatmap() -> str:
    table, fit = visit().table, visit().fit()
    rows, columns = visible(table, "rows"), visible(table, "columns")
    drawn = rows[: MAX_CELLS // max(len(columns), 1)]
    width, height = (min(max(request.args.get(name, 600, int), 200), 4000) for name in ("width", "height"))
    drawing = heatmap(sheets.Block(table, fit.estimates, drawn, columns), width, height)
    return render_template("tabs/heatmap.html", heatmap=drawing, drawn=len(drawn), rows=len(rows))


@blueprint.get("/methods")
def show_methods() -> str:
    settings, estimates = visit().table.settings, visit().fit().estimates

    def number(value: float | None) -> str:
        if value is None or abs(value) == float("inf"):
            return "" if value is None else "none"
        return formats.show_number(formats.Number(float(value)), settings.decimal)

    return render_template(
        "tabs/methods.html",
        settings=settings,
        defaults=estimate.DEFAULTS[settings.method],
        bounds=estimates.model.bounds if estimates else (None, None),
        number=number,
    )
