"""Everything under /answer/<token>: a form that adds one answer, and reads only the title, question and labels."""

import json
import re
import secrets
from dataclasses import replace
from typing import Any, Literal
from urllib.parse import quote, unquote

from flask import Blueprint, Response, abort, current_app, g, make_response, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from werkzeug.exceptions import Forbidden, NotFound

from ..bridge import InputError, formats, sheets, storage
from ..security import is_write
from ..services import services
from ..uploads import json_from

blueprint = Blueprint("answering", __name__, url_prefix="/answer/<answer_token>")
surveys = sheets.surveys
Action = Literal["add", "correct", "withdraw"]
_MAX_BODY_BYTES = 50_000
_KEY = re.compile(r"[\w-]{8,100}", re.ASCII)
_REMEMBERED_SECONDS = 400 * 86_400  # Browsers keep no cookie longer.
_CLOSED = "This survey is closed, and takes no more answers."


@blueprint.url_value_preprocessor
def _take_token(_endpoint: str | None, values: dict[str, Any] | None) -> None:
    if values:
        g.answer_token = values.pop("answer_token")


@blueprint.before_request
def _open_link() -> None:
    request.max_content_length = _MAX_BODY_BYTES
    if not re.fullmatch(storage.TOKEN_PATTERN, g.answer_token):
        abort(404)
    g.sheet = (services().inbox.find(g.answer_token) or abort(404)) if is_write() else _sheet_now()


@blueprint.errorhandler(storage.LinkEnded)
def _link_ended(error: storage.LinkEnded) -> ResponseReturnValue:
    if not (error.is_gone or _is_from_script()):
        return _page(_new_key()), 403
    return current_app.handle_user_exception(NotFound() if error.is_gone else Forbidden(_CLOSED))


@blueprint.get("")
def show() -> Response:
    """The form, or else the answer that this browser gave."""
    key, _, typed = request.cookies.get(_cookie_name(), "").partition(".")
    if "another" in request.args:
        return _page(_new_key())
    if not _KEY.fullmatch(key):
        key = _new_key()
    table = _state().table
    if line := table.lines_by_id([_line_id(key)]).get(_line_id(key)):
        labels = [table.rows.label(line.row), table.columns.label(line.column), *line.labels]
        sent = dict(zip(_field_names(table), labels, strict=False)) | {"value": unquote(typed)}
        return _page(key, sent, has_answered=True)
    if typed:  # The cookie stays until a new answer is sent, as an editor may yet bring the old one back.
        return _page(g.sheet.signature(f"after {key}", 32), is_gone=True)
    return _remembering(_page(key), key)


@blueprint.post("")
def send() -> ResponseReturnValue:
    """From the form, or from a script as JSON."""
    if _is_from_script():
        return _from_script("add"), 201
    form = request.form.to_dict()
    form["value"] = form.get("meant") or form.get("value", "")
    key = _checked_key(form.get("key") or _new_key())
    if form.get("action") == "withdraw":
        services().inbox.submit(g.sheet, surveys.Submission("withdraw", _line_id(key)))
        return _remembering(_back_to_form(withdrawn=""), _new_key())
    action: Action = "correct" if form.get("action") == "correct" else "add"
    has_answered = action == "correct"
    state = _state()
    try:
        layers = {name.removeprefix("layer."): text for name, text in form.items() if name.startswith("layer.")}
        submission = surveys.Submission(
            action, _line_id(key), None, form.get("row", ""), form.get("column", ""), layers
        )
        surveys.chosen_labels(state.table, submission)
        number = surveys.read_answer(form["value"], state.table.settings.decimal)
        surveys.asked_unit(state.table, number)
        if (
            "meant" not in form
            and state.screened
            and (meant := surveys.doubt(number, state.screened.table)) is not None
        ):
            texts = [formats.show_number(each, state.table.settings.decimal) for each in meant]
            return _page(key, form, has_answered=has_answered, meant=texts)
        _submit(replace(submission, number=number))
    except InputError as error:
        wrong = _field_names(state.table)[error.place] if isinstance(error, surveys.WrongChoice) else "value"
        status = 429 if isinstance(error, storage.RateLimited) else 400
        return _page(key, form, has_answered=has_answered, problem=str(error), wrong=wrong), status
    return _remembering(_back_to_form(sent=""), f"{key}.{quote(form['value'].strip()[:60], safe='')}")


@blueprint.put("")
def correct() -> ResponseReturnValue:
    """A script's answer again, with its key."""
    return _from_script("correct")


@blueprint.delete("")
def withdraw() -> ResponseReturnValue:
    """A script's answer, by its key. Even a closed survey allows this."""
    services().inbox.submit(g.sheet, surveys.Submission("withdraw", _line_id(_checked_key(_body().get("key")))))
    return "", 204


def _is_from_script() -> bool:
    """curl labels any body a form."""
    return request.is_json or request.get_data().lstrip().startswith(b"{")


def _from_script(action: Action) -> dict[str, str]:
    body = _body()
    key = _checked_key(body.get("key") or request.headers.get("Idempotency-Key") or (action == "add" and _new_key()))
    layers = body.get("layers") or {}
    if not isinstance(layers, dict):
        raise InputError('"layers" must be an object, such as {"year": "2025"}.')
    value = body.get("value")
    if isinstance(value, str):
        number = surveys.read_answer(value, _state().table.settings.decimal)
    else:
        number = surveys.read_answer(_text(value).removesuffix(".0"), ".")
    labels = {name: _text(label) for name, label in layers.items()}
    row, column = (_text(body.get(name)) for name in ("row", "column"))
    _submit(surveys.Submission(action, _line_id(key), None, row, column, labels, number))
    return {"key": key}


def _submit(submission: surveys.Submission) -> None:
    """An addition gets its id from its key and content, so that a double tap or a retry is the same change."""
    if submission.action == "add":
        submission = replace(submission, change_id=f"answer{g.sheet.signature(ascii(submission), 32)}")
    services().inbox.submit(g.sheet, submission)


def _body() -> dict[str, Any]:
    body = json_from(request.get_data())
    if not isinstance(body, dict):
        raise InputError(
            'The body must be a JSON object, such as {"row": "Nurse", "column": "Senior", "value": 61000}.'
        )
    return body


def _text(value: Any) -> str:
    return value if isinstance(value, str) else "" if value is None else json.dumps(value)


def _new_key() -> str:
    return secrets.token_urlsafe(16)


def _checked_key(key: Any) -> str:
    if not (isinstance(key, str) and _KEY.fullmatch(key)):
        raise InputError("An answer’s key must be 8 to 100 letters, digits, hyphens or underscores.")
    return key


def _line_id(key: str) -> int:
    """The key itself is not stored, so nothing on the server ties an answer to a browser."""
    return int(g.sheet.signature(f"answer {key}", 12), 16) | 2**47


def _sheet_now() -> storage.Sheet:
    return services().catalog.find("answer", g.answer_token) or abort(404)


def _state() -> storage.State:
    return services().store.state(g.sheet)


def _field_names(table: sheets.Table) -> list[str]:
    return ["row", "column", *(f"layer.{layer.name}" for layer in table.layers)]


def _page(key: str, given: dict[str, str] | None = None, **parts: Any) -> Response:
    """The template gets no table, so it cannot show more than this."""
    sheet = _sheet_now() if is_write() else g.sheet
    state = services().store.state(sheet)
    settings = state.table.settings
    typical = formats.read_entry(settings.typical)
    page = render_template(
        "answer.html",
        title=settings.title,
        question=settings.question,
        example=formats.show_number(typical, settings.decimal) if isinstance(typical, formats.Number) else "",
        may_add_labels=settings.may_add_labels,
        threshold=state.threshold,
        choices=dict(zip(_field_names(state.table), surveys.choices_of(state.table), strict=True)),
        is_open=sheet.takes_answers,
        path=url_for(".show", answer_token=g.answer_token),
        key=key,
        given=given or {},
        **parts,
    )
    return make_response(page)


def _back_to_form(**query: Any) -> Response:
    return make_response(redirect(url_for(".show", answer_token=g.answer_token, **query), 303))


def _cookie_name() -> str:
    return f"answer-{g.sheet.signature('cookie', 12)}"


def _remembering(response: Response, value: str) -> Response:
    """Under the path of all answer links, so that it outlasts a replaced link and never comes with another kind."""
    response.set_cookie(
        _cookie_name(),
        value,
        _REMEMBERED_SECONDS,
        path=f"{request.script_root}/answer/",
        secure=request.is_secure,
        httponly=True,
        samesite="Lax",
    )
    return response
