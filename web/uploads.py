"""The table that a request brings: as a file, as pasted text, or as JSON."""

import json
from dataclasses import replace
from pathlib import PurePath
from typing import Any

from flask import request

from .bridge import InputError, formats


def json_from(text: str | bytes) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"The body is not valid JSON: {error}") from error


def form_source() -> formats.Source:
    file = request.files.get("file")
    if file is None or not file.filename:
        return formats.read_text(request.form.get("text", ""), request.form.get("decimal", ""))
    source = formats.read_file(file.read())
    return replace(source, title=source.title or PurePath(file.filename).stem.replace("_", " "))


def api_source() -> formats.Source:
    if request.mimetype != "multipart/form-data":
        return formats.read_payload(json_from(request.get_data()))
    if "file" not in request.files:
        raise InputError('A multipart body must have a part named "file".')
    return form_source()
