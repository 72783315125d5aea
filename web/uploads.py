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


def raw_body() -> bytes:
    """The body itself. It is used up, because curl labels any body a form, and its text must not pass for fields."""
    return request.get_data(cache=False)


def form_reading(into: formats.Source | None = None, proposes: bool = True) -> formats.Reading:
    """The file or the text of a form. `into` is the table that it will be merged into. A script gets no proposals."""
    try:
        choices = formats.Choices.of(request.values)
        file = request.files.get("file")
        if file is None or not file.filename:
            decimal = choices.decimal or request.form.get("copied_decimal", "")
            text, clipboard = (request.form.get(name, "") for name in ("text", "clipboard"))
            return formats.examine(text, replace(choices, decimal=decimal), into, clipboard, proposes)
    except InputError as error:
        return formats.Reading(problem=str(error))
    reading = formats.examine(file.read(), choices, into, proposes=proposes)
    if reading.source and not reading.source.title:
        name = PurePath(file.filename).stem.replace("_", " ").replace("\0", "")
        reading.source = replace(reading.source, title=formats.shortened(name, formats.MAX_TEXT))
    return reading


def api_reading(into: formats.Source | None = None) -> formats.Reading:
    """A script's file, as a form's part or as the body itself."""
    if request.mimetype == "multipart/form-data":
        if "file" not in request.files:
            raise InputError('A multipart body must have a part named "file".')
        return form_reading(into, proposes=False)
    body = raw_body()
    if request.is_json or body[:100].lstrip()[:1] in b"{[":
        return formats.Reading(source=formats.read_payload(json_from(body)))
    return formats.examine(body, formats.Choices.of(request.args), into)
