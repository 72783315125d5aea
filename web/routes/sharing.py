"""Handing a sheet to others, and taking it back."""

from dataclasses import replace
from typing import Any

import segno
from flask import Blueprint, abort, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from ..bridge import formats, sheets, storage
from ..links import link_path, require_editor, version_path, visit
from ..security import requested_host
from ..services import services
from ..serving.network import is_loopback, is_wildcard, url_for_colleagues

blueprint = Blueprint("sharing", __name__)


@blueprint.get("/share")
def show() -> str:
    """The share dialog."""
    return _dialog(visit().sheet)


@blueprint.post("/links/view")
def replace_view_link() -> str:
    """End the view link and all links to versions."""
    return _dialog(services().catalog.replace_link(visit().sheet, "view"))


@blueprint.post("/links/edit")
def replace_edit_link() -> ResponseReturnValue:
    """End the edit link, and go on to the new one."""
    sheet = services().catalog.replace_link(visit().sheet, "edit")
    return redirect(link_path(sheet, "edit") + "#share", 303)


@blueprint.post("/answer-link")
def open_answer_link() -> ResponseReturnValue:
    """Make the answer link, or reopen it. The sheet is guarded as a survey before the link exists."""
    ledger = services().store.state(visit().sheet).ledger
    if not (ledger and ledger.is_collecting):
        visit().change(lambda draft, _log: sheets.surveys.start_collecting(draft))
    return _answer_link(services().catalog.take_answers(visit().sheet, True))


@blueprint.post("/answer-link/close")
def close_answer_link() -> ResponseReturnValue:
    """Take no more answers. Those who have answered can still withdraw."""
    return _answer_link(services().catalog.take_answers(_with_answer_link(), False))


@blueprint.post("/answer-link/replace")
def replace_answer_link() -> ResponseReturnValue:
    """End the answer link, and make another."""
    return _answer_link(services().catalog.replace_link(_with_answer_link(), "answer"))


@blueprint.get("/as-viewer")
def show_as_viewer() -> ResponseReturnValue:
    """Go on to the view link itself, or to its workbook, so that an editor gets exactly what viewers do."""
    require_editor()
    return redirect(_view_path(visit().sheet) + ("/table.xlsx" if "workbook" in request.args else ""), 303)


@blueprint.post("/copy")
def copy() -> ResponseReturnValue:
    """A new sheet with this table and no history."""
    table = visit().state.table
    title = formats.shortened(f"Copy of {table.settings.heading}", formats.MAX_TEXT)
    copied = replace(table, settings=replace(table.settings, title=title))
    sheet = services().catalog.create(copied, visit().state.ledger)
    return redirect(link_path(sheet, "edit"), 303)


@blueprint.post("/delete")
def delete() -> ResponseReturnValue:
    """End the sheet's links. Whoever runs the server can bring it back for a while."""
    services().catalog.delete(visit().sheet)
    return redirect(url_for("home.show", deleted=visit().sheet.signature("storage")), 303)


def _with_answer_link() -> storage.Sheet:
    return visit().sheet if visit().sheet.answer_token else abort(400, "This sheet has no answer link yet.")


def _answer_link(sheet: storage.Sheet) -> ResponseReturnValue:
    if "HX-Request" in request.headers:
        return _dialog(sheet)
    base = services().config.base_url or request.host_url.rstrip("/")
    return {"answer_url": base + link_path(sheet, "answer"), "open": sheet.takes_answers}


def _view_path(sheet: storage.Sheet) -> str:
    pinned = visit().pinned
    return link_path(sheet, "view") if pinned is None else version_path(sheet, pinned)


def _dialog(sheet: storage.Sheet) -> str:
    """A pinned page gives the link to its version alone, so that a version link leads to no other."""
    paths = {"view": _view_path(sheet)}
    survey: dict[str, Any] = {}
    if visit().role == "edit" and visit().pinned is None:
        state = services().store.state(sheet)
        paths["edit"] = link_path(sheet, "edit")
        paths["pinned"] = version_path(sheet, sheet.revision)
        if sheet.answer_token:
            paths["answer"] = link_path(sheet, "answer")
        survey = {
            "settings": state.table.settings,
            "threshold": state.threshold,
            "standing": sheets.surveys.standing_of(state.table, state.ledger) if state.ledger else None,
            "has_lines": state.table.records is not None,
            "is_open": sheet.takes_answers,
        }
    public = url_for_colleagues(services().config)
    links = {name: _base(public) + path for name, path in paths.items()}
    if "answer" in links:
        survey["qr_code"] = segno.make_qr(links["answer"], error="m").svg_data_uri(scale=12, light="#fff")
    return render_template("dialogs/share.html", links=links, is_local=public is None, **survey)


def _base(public: str | None) -> str:
    """A name that reached us from another machine is known to work, where our own address is a guess."""
    host = requested_host()
    is_remote = not (is_loopback(host) or is_wildcard(host) or is_loopback(request.remote_addr or ""))
    return services().config.base_url or (request.host_url.rstrip("/") if is_remote or not public else public)
