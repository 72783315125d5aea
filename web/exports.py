"""Downloads of a sheet."""

import io
import re
from pathlib import PurePath

from flask import Blueprint, Response, send_file

from .bridge import formats, sheets
from .links import visit
from .services import services

blueprint = Blueprint("exports", __name__)
_BY_FILE_NAME = {form.file_name: form for form in formats.FORMATS.values()}


@blueprint.get(f"/<any({', '.join(map(repr, _BY_FILE_NAME))}):file_name>")
def download(file_name: str) -> Response:
    form, table, estimates = _BY_FILE_NAME[file_name], visit().table, None
    if form.has_estimates:
        fit = visit().fit()
        estimates = (not fit.running and fit.estimates) or services().fits.current(table, services().config.export_wait)
    file, path = io.BytesIO(form.write(sheets.filled(table, estimates))), PurePath(file_name)
    title = re.sub(r"[^\w.()-]+", " ", table.settings.heading)[:80].strip(" .") or "sheet"
    name = f"{title}{'' if path.stem == 'table' else f' ({path.stem})'}{path.suffix}"
    response = send_file(file, form.media_type, as_attachment=path.suffix != ".json", download_name=name)
    response.headers["Cache-Control"] = "no-store"
    return response
