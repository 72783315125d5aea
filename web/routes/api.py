"""The HTTP calls that need no link."""

import math
from dataclasses import replace

from flask import Blueprint, Response, request
from flask.typing import ResponseReturnValue

from ..bridge import formats, sheets
from ..links import layer_labels, link_path
from ..services import services
from ..uploads import api_reading
from .exports import send_download

blueprint = Blueprint("api", __name__, url_prefix="/api")


@blueprint.post("/sheets")
def create() -> ResponseReturnValue:
    """Make a sheet, and answer with its links."""
    reading = api_reading()
    table = _table(reading)
    sheet = services().catalog.create(table)
    services().fits.follow(sheet.id, table)
    base = services().config.base_url or request.host_url.rstrip("/")
    links = {"edit_url": base + link_path(sheet, "edit"), "view_url": base + link_path(sheet, "view")}
    return links | ({"notes": reading.notes} if reading.notes else {}), 201


@blueprint.post("/complete")
def complete() -> Response:
    """Answer with the filled table, and store nothing."""
    reading = api_reading()
    table = _table(reading)
    table = table.viewed(sheets.View.of(table.layers, layer_labels(), request.args.get("show") == "best"))
    sheets.check_dense(table)
    estimates = services().fits.current(table, services().config.export_wait)
    as_json = formats.FORMATS["json"]
    file = services().downloads.open(
        object(), math.prod(table.shape), lambda: as_json.write(sheets.filled(table, estimates, reading.notes))
    )
    return send_download(file, as_json.media_type)


def _table(reading: formats.Reading) -> sheets.Table:
    table = sheets.Table.from_source(reading.table())
    return replace(table, settings=sheets.with_assumptions(table.settings, request.values))
