"""The HTTP calls that need no link."""

from flask import Blueprint, Response, request
from flask.typing import ResponseReturnValue

from .bridge import formats, sheets
from .links import link_path
from .services import services
from .uploads import api_source

blueprint = Blueprint("api", __name__, url_prefix="/api")


@blueprint.post("/sheets")
def create() -> ResponseReturnValue:
    table = sheets.Table.from_source(api_source())
    sheet = services().catalog.create(table)
    services().fits.follow(sheet.id, table)
    base = services().config.base_url or request.host_url.rstrip("/")
    return {"edit_url": base + link_path(sheet, "edit"), "view_url": base + link_path(sheet, "view")}, 201


@blueprint.post("/complete")
def complete() -> Response:
    table, as_json = sheets.Table.from_source(api_source()), formats.FORMATS["json"]
    estimates = services().fits.current(table, services().config.export_wait)
    return Response(as_json.write(sheets.filled(table, estimates)), mimetype=as_json.media_type)
