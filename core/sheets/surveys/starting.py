"""A new survey: a table of labels, with no answer yet."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from ...errors import InputError
from ...formats import MAX_LAYERS, NUMBERS, Layer, Records, check_layer, check_lines, checked_text, shortened
from ..axis import Axis
from ..settings import SheetSettings, read_setting
from ..table import Table

_SETTINGS = ("title", "question", "typical", "may_add_labels", "decimal")


def new_survey(texts: Mapping[str, str], choices: Sequence[tuple[str, str]]) -> Table:
    """`texts` has settings by name. A choice is its name and its labels, a line each: rows, columns, then layers."""
    given = [_choice(*choice) for choice in choices]
    rows, columns, *layers = [*given, Layer("", ()), Layer("", ())]
    layers = [layer for layer in layers if layer.name or layer.labels]
    if not rows.labels:
        raise InputError("List what people choose among first, one label a line.")
    for choice in (columns, *layers):
        if choice.name and not choice.labels:
            raise InputError(f"List the labels of “{shortened(choice.name)}”, one a line.")
    names = [choice.name for choice in (rows, columns, *layers) if choice.name]
    if len(set(names)) < len(names) or not all(layer.name for layer in layers):
        raise InputError("Give each choice a name of its own, such as Job or Level.")
    if len(layers) > MAX_LAYERS:
        raise InputError(f"A table can have at most {MAX_LAYERS} layers.")
    check_lines(len(rows.labels), len(columns.labels))
    for layer in layers:
        check_layer(layer.name, len(layer.labels))
    decimal = read_setting("decimal", texts.get("decimal", "."))
    settings = {name: read_setting(name, texts[name], decimal) for name in _SETTINGS if name in texts}
    records = Records.of(np.empty(0, NUMBERS), np.empty((0, len(layers))), layers=tuple(layers))
    return Table(
        Axis.of(enumerate(rows.labels, 1)),
        Axis.of(enumerate(columns.labels or ["Answer"], 1 + len(rows.labels))),
        settings=SheetSettings(corner=rows.name, **settings),
        records=replace(records, names=(rows.name, columns.name, "")),
    )


def _choice(name: str, labels: str) -> Layer:
    """A row that is pasted from a spreadsheet has tabs between its labels."""
    listed = filter(None, map(checked_text, re.split(r"[\r\n\t]", labels)))
    return Layer(checked_text(name), tuple(dict.fromkeys(listed)))
