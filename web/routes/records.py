"""The dialogs in which an editor works on a cell's answers, on the facts, and on how the table is pivoted."""

from flask import Blueprint, abort, render_template, request

from ..bridge import formats, sheets
from ..links import require_editor, visit
from ..parts.grid import visible
from ..parts.records import answers_at, fact_choices

blueprint = Blueprint("records", __name__)
blueprint.before_request(require_editor)
_PAGE_LENGTH = 100


@blueprint.get("/answers")
def list_answers() -> str:
    """One page of a cell's lines."""
    table = visit().table
    key = request.args.get("row", -1, int), request.args.get("column", -1, int)
    if key[0] not in table.rows or key[1] not in table.columns:
        abort(400, "This cell’s row or column has been deleted.")
    start = max(request.args.get("start", 0, int), 0)
    answers, total = answers_at(table, visit().fit(), key, start, _PAGE_LENGTH)
    return render_template("dialogs/answers.html", answers=answers, total=total, start=start, length=_PAGE_LENGTH)


@blueprint.get("/facts")
def list_facts() -> str:
    """One page of the rows or columns that pass Find, with their facts. It opens on the page of `line`."""
    table = visit().table
    side: sheets.Side = "columns" if request.args.get("side") == "columns" else "rows"
    lines = visible(table, side)
    line = request.args.get("line", 0, int)
    start = max(
        request.args.get("start", lines.index(line) // _PAGE_LENGTH * _PAGE_LENGTH if line in lines else 0, int), 0
    )
    return render_template(
        "dialogs/facts.html",
        side=side,
        facts=[fact for fact in table.facts if fact.side == side],
        choices=fact_choices(table),
        lines=[(each, table.axis(side).label(each)) for each in lines[start : start + _PAGE_LENGTH]],
        total=len(lines),
        start=start,
        length=_PAGE_LENGTH,
    )


@blueprint.get("/pivot")
def show_pivot() -> str:
    """Each dimension's role, how answers combine, and the layers' labels."""
    table = visit().table
    return render_template(
        "dialogs/pivot.html",
        table=table,
        roles=sheets.roles_of(table),
        role_names=sheets.ROLES,
        statistics=formats.STATISTICS,
        may_add_layer=len(table.layers) < formats.MAX_LAYERS,
    )
