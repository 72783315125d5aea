"""The ways to change a sheet's content."""

import json
from functools import partial
from typing import Any

from flask import Blueprint, render_template, request
from flask.typing import ResponseReturnValue

from ..bridge import InputError, formats, sheets, storage
from ..links import visit
from ..uploads import json_from, raw_body

blueprint = Blueprint("edits", __name__)
_QUICKLY_SET_UP_VALUES = 20_000


@blueprint.post("/edits")
def save() -> ResponseReturnValue:
    """A batch from a page's outbox. It answers once they are on disk, and never waits for a fit."""
    edits = json_from(request.form.get("edits", ""))
    if not isinstance(edits, list) or not edits or not all(map(_has_id, edits)):
        raise InputError("The edits must be a list of objects, each with an id.")
    page = visit().author.page
    has_paste = any(edit.get("kind") == "paste" for edit in edits)
    estimates = visit().fit().shown if has_paste and not visit().table.is_large else None
    plans = (partial(sheets.carry_out, edit, page, estimates=estimates) for edit in edits)
    return outcome([visit().change(plan, edit["id"]) for plan, edit in zip(plans, edits, strict=True)])


@blueprint.post("/cells")
def write_cells() -> ResponseReturnValue:
    """A script's list of cells, by label."""
    cells = formats.read_cell_list(json_from(raw_body()))
    add = request.args.get("add") == "true"
    change = visit().change(lambda draft, _log: sheets.write_by_label(draft, cells, add))
    return {"revision": change.revision}


@blueprint.post("/settings")
def write_settings() -> ResponseReturnValue:
    """A script's settings, by name."""
    settings = json_from(raw_body())
    return {"revision": visit().change(lambda draft, _log: sheets.write_settings(draft, settings)).revision}


def _has_id(edit: Any) -> bool:
    change_id = edit.get("id") if isinstance(edit, dict) else None
    return isinstance(change_id, str) and change_id.isascii() and change_id.isalnum() and len(change_id) <= 64


def outcome(changes: list[storage.Change]) -> ResponseReturnValue:
    """The answer to a page whose changes are on disk."""
    if len(visit().table.numbers) < _QUICKLY_SET_UP_VALUES:
        visit().fit()  # Starts it, a round trip before the page asks.
    header = {
        "revision": max(change.revision for change in changes),
        "effective": [change.id for change in changes if change.summary],
    }
    remarks = [remark for change in changes for remark in change.remark.splitlines()]
    notices = render_template("parts/notices.html", notices=remarks)
    return notices, {"X-Outcome": json.dumps(header)}
