"""An edit as a page sends it: a JSON object that names lines by id.

Besides `id`, `kind` and the fields of its kind, any edit may have:

    new_rows, new_columns   ids for lines to append first, so that the page need not wait for them
    corner                  the ids of a row and a column, which tell how the page had the table turned
    seen                    the revision that the page showed
    where                   the labels that it was typed under, to name if it is refused
    layers                  the layer that its cells are in: a label for each layer's name
    age                     how many milliseconds ago it was made
"""

import json
import time
from collections.abc import Callable
from typing import Any, NamedTuple

from ...errors import InputError
from ...formats import shortened
from ..axis import MAX_ID, SIDES
from ..fitted.estimates import Estimates
from ..settings import SETTING_NAMES, read_setting
from ..table import Table
from . import answers, cells, layers, lines, marks
from .conflicts import reconcile
from .draft import Draft
from .history import History, restore, undo


def _is_number(value: Any) -> bool:
    return type(value) is int and 0 <= value <= MAX_ID


def _is_ids(value: Any) -> bool:
    return isinstance(value, list) and all(map(_is_number, value))


def _is_text(value: Any) -> bool:
    return isinstance(value, str)


def _is_texts(value: Any) -> bool:
    return isinstance(value, list) and all(map(_is_text, value))


def _is_text_by_name(value: Any) -> bool:
    return isinstance(value, dict) and all(map(_is_text, value.values()))


def _is_flag(value: Any) -> bool:
    return isinstance(value, bool)


def _is_side(value: Any) -> bool:
    return value in SIDES


_FIELDS: dict[str, Callable[[Any], bool]] = {
    **dict.fromkeys(("row", "column", "beside", "by", "height", "width", "revision", "seen", "age"), _is_number),
    **dict.fromkeys(("rows", "columns", "ids", "new_rows", "new_columns", "corner"), _is_ids),
    **dict.fromkeys(("kind", "text", "decimal", "clipboard", "mark", "name", "change", "where"), _is_text),
    **dict.fromkeys(("after", "descending", "left_out"), _is_flag),
    **dict.fromkeys(("label", "count"), _is_text),
    **dict.fromkeys(("layers", "roles"), _is_text_by_name),
    "side": _is_side,
    "texts": _is_texts,
    **dict.fromkeys(("answer", "first", "last"), _is_number),
    "answers": _is_ids,
}
_DEFAULTS = {"clipboard": "", "count": ""}


class _Kind(NamedTuple):
    plan: Callable[..., str]  # It gets the draft and then the fields, and says what it did.
    fields: tuple[str, ...] = ()
    reads_history: bool = False  # Then it gets that after the draft.


def write_settings(draft: Draft, settings: Any) -> str:
    """A script's JSON object of settings. Its numbers have a decimal point, and null clears one."""
    if not (isinstance(settings, dict) and settings) or any(isinstance(v, list | dict) for v in settings.values()):
        raise InputError('The body must be a JSON object of settings, such as {"withheld": "<5"}.')
    texts = {name: v if isinstance(v, str) else "" if v is None else json.dumps(v) for name, v in settings.items()}
    return ". ".join(_set_setting(draft, name, text, ".") for name, text in texts.items())


def _set_setting(draft: Draft, name: str, text: str, decimal: str = "") -> str:
    value = read_setting(name, text, decimal or draft.table.settings.decimal)
    draft.set_setting(name, value)
    noun = SETTING_NAMES[name]
    if isinstance(value, bool):
        return f"Turned {'on' if value else 'off'} the {noun}"
    return f"Set the {noun} to “{shortened(text)}”" if text.strip() else f"Cleared the {noun}"


def _discard(_draft: Draft) -> str:
    """Sent with the id of an edit that its author has given up, which then cannot apply late."""
    return ""


_KINDS = {
    "type": _Kind(cells.type_text, ("row", "column", "text")),
    "clear": _Kind(cells.clear, ("rows", "columns")),
    "paste": _Kind(cells.paste, ("rows", "columns", "text", "height", "width", "decimal", "clipboard")),
    "insert": _Kind(lines.insert, ("side", "beside", "after", "ids")),
    "delete": _Kind(lines.delete, ("side", "ids")),
    "move": _Kind(lines.move, ("side", "ids", "beside", "after")),
    "sort": _Kind(lines.sort, ("side", "by", "descending")),
    "transpose": _Kind(lines.transpose),
    "mark_cells": _Kind(marks.mark_cells, ("rows", "columns", "mark")),
    "limit_gaps": _Kind(marks.limit_gaps, ("rows", "columns", "text")),
    "put_back_gaps": _Kind(marks.put_back_gaps),
    "mark_lines": _Kind(marks.mark_lines, ("side", "ids", "left_out")),
    "setting": _Kind(_set_setting, ("name", "text")),
    "put_answer": _Kind(answers.put_answer, ("answer", "row", "column", "text", "count")),
    "correct_answer": _Kind(answers.correct_answer, ("answer", "text", "count")),
    "remove_answers": _Kind(answers.remove_answers, ("answers",)),
    "mark_answers": _Kind(answers.mark_answers, ("answers", "mark")),
    "remove_arrivals": _Kind(answers.remove_arrivals, ("first", "last"), reads_history=True),
    "show_afresh": _Kind(answers.show_afresh),
    "add_layer": _Kind(layers.add_layer, ("name", "text")),
    "set_label": _Kind(layers.set_label, ("name", "label", "text")),
    "rename_dimension": _Kind(layers.rename_dimension, ("name", "text")),
    "pivot": _Kind(layers.pivot, ("roles",)),
    "add_fact": _Kind(layers.add_fact, ("side", "name")),
    "remove_fact": _Kind(layers.remove_fact, ("name",)),
    "set_facts": _Kind(layers.set_facts, ("name", "ids", "texts")),
    "undo": _Kind(undo, ("change",), reads_history=True),
    "restore": _Kind(restore, ("revision",), reads_history=True),
    "discard": _Kind(_discard),
}


def carry_out(
    edit: dict[str, Any], page: str, draft: Draft, history: History, estimates: Estimates | None = None
) -> str:
    """Plan an edit from `page` on the draft, and say what it did. A paste is compared with the `estimates`."""
    draft.estimates = estimates
    try:
        return _plan(edit, page, draft, history)
    except InputError as error:
        if where := _field(edit, "where", ""):
            raise InputError(f"{error} It was for {shortened(where, 130)}.") from error
        raise


def _plan(edit: dict[str, Any], page: str, draft: Draft, history: History) -> str:
    name = _field(edit, "kind")
    if name not in _KINDS:
        raise InputError(f"There is no edit of the kind {name!r:.40}.")
    kind = _KINDS[name]
    values = [_field(edit, field, _DEFAULTS.get(field)) for field in kind.fields]
    is_transposed = _is_transposed(draft.table, edit)
    if name == "transpose" and is_transposed:
        return ""  # A colleague has just done the same.
    if kind.reads_history:
        summary = kind.plan(draft, history, *values)
    else:
        draft.choose_layer(_field(edit, "layers", {}))
        with draft.transposed_if(is_transposed):
            for side in SIDES:
                new_ids = _new_lines(edit, f"new_{side}")
                draft.append(side, [""] * len(new_ids), new_ids)
            summary = kind.plan(draft, *values)
    if "seen" in edit and name != "undo":  # An undo never overwrites.
        made_at = time.time() - _field(edit, "age", 0) / 1000
        reconcile(draft, history.by_others(page, _field(edit, "seen")), made_at)
    return summary


def _field(edit: dict[str, Any], name: str, default: Any = None) -> Any:
    value = edit.get(name, default)
    if not _FIELDS[name](value):
        raise InputError(f"The edit's {name!r} is missing or malformed.")
    return value


def _new_lines(edit: dict[str, Any], name: str) -> list[int]:
    """An edit that has waited in a browser since version 0.2 has one id here, and no list."""
    return [edit[name]] if _is_number(edit.get(name)) else list(_field(edit, name, []))


def _is_transposed(table: Table, edit: dict[str, Any]) -> bool:
    """Whether the lines that the page had as rows are now columns. The first one that still exists decides."""
    named = list(zip(SIDES, _field(edit, "corner", []), strict=False))
    for side in SIDES:
        named.append((side, _field(edit, side.removesuffix("s"), 0)))
        named += [(side, line) for line in _field(edit, side, [])]
    named += [(edit["side"], line) for line in _field(edit, "ids", []) if "side" in edit]
    return next((found != side for side, line in named if (found := table.side_of(line))), False)
