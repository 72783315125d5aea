"""Importing a table into a sheet, from the page or from a script."""

from flask import Blueprint, request
from flask.typing import ResponseReturnValue

from ..bridge import InputError, formats, sheets, storage
from ..links import visit
from ..parts.preview import accepted, render_preview
from ..uploads import api_reading, form_reading
from .edits import outcome

blueprint = Blueprint("imports", __name__)


@blueprint.post("/import")
def create() -> ResponseReturnValue:
    """The page first sees what a merge will do. A script is told in the notes."""
    from_page = "HX-Request" in request.headers
    mode = (request.values if request.mimetype == "multipart/form-data" or from_page else request.args).get(
        "mode", "merge"
    )
    if mode not in ("merge", "append", "replace"):
        raise InputError("The mode must be merge, append or replace.")
    table = visit().table
    is_merge = mode != "replace" and not sheets.is_untouched(table)
    reading = (form_reading if from_page else api_reading)(table.to_source() if mode != "replace" else None)
    if reading.source and not table.is_large:
        reading.source, notes = sheets.without_estimates(table, visit().fit().estimates, reading.source)
        reading.remarks += notes
    if not from_page:
        notes = reading.notes
        change = visit().change(_plan(mode, reading.table(), notes))
        return {"revision": change.revision, "notes": notes}
    if source := accepted(reading, always_preview=is_merge):
        return outcome([visit().change(_plan(mode, source, []))])
    try:
        merge = sheets.plan_merge(table, reading.source, mode == "append") if is_merge and reading.source else None
    except InputError as error:  # Another choice in the preview may mend it.
        reading.problem = str(error)
        merge = None
    return render_preview(reading, merge)


def _plan(mode: str, source: formats.Source, notes: list[str]) -> storage.Plan:
    """A merge is planned again under the sheet's lock, and adds to `notes` what it did."""

    labels = visit().table.view.labels(visit().table.layers)

    def merge(draft: sheets.Draft, _log: object) -> str:
        draft.choose_layer(labels)
        plan = sheets.plan_merge(draft.shown, source, mode == "append")
        notes.extend(note for note in plan.notes() if note not in notes)
        return sheets.merge_table(draft, plan)

    return merge if mode != "replace" else lambda draft, _log: sheets.import_table(draft, source)
