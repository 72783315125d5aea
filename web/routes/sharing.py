"""Handing a sheet to others, and taking it back."""

from dataclasses import replace

from flask import Blueprint, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from ..bridge import formats, storage
from ..links import link_path, version_path, visit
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


@blueprint.post("/copy")
def copy() -> ResponseReturnValue:
    """A new sheet with this table and no history."""
    table = visit().table.whole
    title = formats.shortened(f"Copy of {table.settings.heading}", formats.MAX_TEXT)
    sheet = services().catalog.create(replace(table, settings=replace(table.settings, title=title)))
    return redirect(link_path(sheet, "edit"), 303)


@blueprint.post("/delete")
def delete() -> ResponseReturnValue:
    """End the sheet's links. Whoever runs the server can bring it back for a while."""
    services().catalog.delete(visit().sheet)
    return redirect(url_for("home.show", deleted=visit().sheet.signature("storage")), 303)


def _dialog(sheet: storage.Sheet) -> str:
    """A pinned page gives the link to its version alone, so that a version link leads to no other."""
    pinned = visit().pinned
    paths = {"view": link_path(sheet, "view") if pinned is None else version_path(sheet, pinned)}
    if visit().role == "edit" and pinned is None:
        paths["edit"] = link_path(sheet, "edit")
        paths["pinned"] = version_path(sheet, sheet.revision)
    public = url_for_colleagues(services().config)
    links = {name: _base(public) + path for name, path in paths.items()}
    return render_template("dialogs/share.html", links=links, is_local=public is None)


def _base(public: str | None) -> str:
    """A name that reached us from another machine is known to work, where our own address is a guess."""
    host = requested_host()
    is_remote = not (is_loopback(host) or is_wildcard(host) or is_loopback(request.remote_addr or ""))
    return services().config.base_url or (request.host_url.rstrip("/") if is_remote or not public else public)
