"""A sheet's past: listed, and brought back."""

from datetime import UTC, datetime
from functools import partial

from flask import Blueprint, abort, redirect, render_template, request
from flask.typing import ResponseReturnValue

from ..bridge import sheets
from ..links import link_path, pin, require_editor, visit
from ..services import services

blueprint = Blueprint("history", __name__)
blueprint.before_request(require_editor)
_PAGE_LENGTH = 50
_MOST_CELLS_LISTED = 200


@blueprint.app_template_filter()
def moment(seconds: float) -> datetime:
    """A Unix time as a datetime."""
    return datetime.fromtimestamp(round(seconds), UTC)


@blueprint.get("/history")
def show() -> str:
    """One page of changes, newest first."""
    sheet = visit().sheet
    until = min(max(request.args.get("until", sheet.revision, int), 0), sheet.revision)
    with services().store.log(sheet, until) as log:
        changes = log.summaries(_PAGE_LENGTH + 1)
    return render_template(
        "dialogs/history.html",
        changes=changes[:_PAGE_LENGTH],
        older=changes[_PAGE_LENGTH].revision if len(changes) > _PAGE_LENGTH else None,
        is_latest="until" not in request.args,
        created_at=sheet.created_at,
        pin=partial(pin, sheet),
    )


@blueprint.get("/history/answers")
def list_arrivals() -> str:
    """One page of a run of answers from revision `first` to `last`, newest first."""
    sheet = visit().sheet
    first, last = (min(max(request.args.get(name, 0, int), 0), sheet.revision) for name in ("first", "last"))
    with services().store.log(sheet, min(max(request.args.get("until", last, int), 0), last)) as log:
        changes = [change for change in log.summaries(_MOST_CELLS_LISTED + 1, False) if change.revision >= first]
    return render_template(
        "dialogs/history_answers.html",
        changes=changes[:_MOST_CELLS_LISTED],
        older=changes[_MOST_CELLS_LISTED].revision if len(changes) > _MOST_CELLS_LISTED else None,
        first=first,
        last=last,
    )


@blueprint.get("/history/cells")
def list_cells() -> str:
    """What one change did, with the old and new value of each cell."""
    sheet = visit().sheet
    with services().store.log(sheet, sheet.revision) as log:
        change = log.find(request.args.get("change", "")) or abort(404)
    table = services().store.state(sheet, change.revision).table
    lines, count = sheets.list_differences(table, change.steps, _MOST_CELLS_LISTED)
    return render_template("dialogs/history_cells.html", lines=lines, count=count)


@blueprint.post("/restore")
def restore() -> ResponseReturnValue:
    """From the page of a pinned version, which has no outbox."""
    revision = visit().pinned
    if revision is None:
        abort(400, "Open a version from History to restore it.")
    visit().change(lambda draft, log: sheets.restore(draft, log, revision))
    return redirect(link_path(visit().sheet, "edit"), 303)
