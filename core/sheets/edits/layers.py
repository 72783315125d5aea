"""Edits to a table's layers and facts. Each works on a draft and returns what it did, in words."""

from dataclasses import replace

import numpy as np

from ...errors import InputError
from ...formats import MAX_LAYERS, Fact, Layer, check_facts, checked_text, counted, shortened
from ..axis import Side
from ..pivoting import pivoted, roles_of
from ..record_steps import NameFact, SetLayer
from ..steps import Replace
from ..table import Table
from ..wording import lines_name
from .draft import Draft


def add_layer(draft: Draft, name: str, text: str) -> str:
    """Add a layer. All that the table holds gets the label `text` in it."""
    name = _free_name(draft.table, name, "layer")
    if not (label := checked_text(text)):
        raise InputError(f"Say which {shortened(name)} the present values are of.")
    if len(draft.table.layers) == MAX_LAYERS:
        raise InputError(f"A table can have at most {MAX_LAYERS} layers.")
    draft.keep_lines()
    draft.take(SetLayer(len(draft.table.layers), None, Layer(name, (label,))))
    return f"Added the layer “{shortened(name)}”"


def set_label(draft: Draft, name: str, label: str, text: str) -> str:
    """Rename a layer's `label` to `text`. With no `label` that adds one, and with no `text` it deletes it."""
    position, layer = _layer(draft.table, name)
    text = checked_text(text)
    if label and label not in layer.labels:
        raise InputError(f"The layer “{shortened(name)}” no longer has “{shortened(label)}”.")
    if text in layer.labels and text != label:
        raise InputError(f"The layer “{shortened(name)}” already has “{shortened(text)}”.")
    if not label:
        draft.add_labels(position, [text] if text else [])
        return f"Added “{shortened(text)}” to the layer “{shortened(name)}”"
    if not text:
        _delete_label(draft, position, layer.labels.index(label))
        return f"Deleted “{shortened(label)}” from the layer “{shortened(name)}”"
    labels = tuple(text if each == label else each for each in layer.labels)
    draft.take(SetLayer(position, layer, layer._replace(labels=labels)))
    return f"Renamed “{shortened(label)}” to “{shortened(text)}” in the layer “{shortened(name)}”"


def _delete_label(draft: Draft, position: int, code: int) -> None:
    """The later labels' codes move up, which no lighter step than `Replace` can take back."""
    records = draft.table.as_records()
    layer = records.layers[position]
    if len(layer.labels) == 1:
        raise InputError(f"That is the only label of “{shortened(layer.name)}”. Set the layer to “Not used” instead.")
    records = records.with_lines(dict.fromkeys(records.lines["id"][records.codes[:, position] == code].tolist()))
    codes = records.codes - (np.arange(records.codes.shape[1]) == position) * (records.codes > code)
    shorter = layer._replace(labels=layer.labels[:code] + layer.labels[code + 1 :])
    layers = tuple(shorter if each is layer else each for each in records.layers)
    records = replace(records, codes=codes.astype(np.int32), layers=layers)
    draft.take(Replace(draft.table, replace(draft.table, records=records)))


def pivot(draft: Draft, roles: dict[str, str]) -> str:
    """Give some dimensions other roles."""
    draft.take(Replace(draft.table, pivoted(draft.table, roles)))
    return "Pivoted the table to {} by {}".format(*map(shortened, roles_of(draft.table)))


def rename_dimension(draft: Draft, name: str, text: str) -> str:
    """Rename a layer or a fact."""
    new = _free_name(draft.table, text, "layer or fact")
    if fact := draft.table.fact(name):
        draft.take(NameFact(draft.table.facts.index(fact), fact.side, name, new))
    else:
        position, layer = _layer(draft.table, name)
        draft.take(SetLayer(position, layer, layer._replace(name=new)))
    return f"Renamed “{shortened(name)}” to “{shortened(new)}”"


def add_fact(draft: Draft, side: Side, name: str) -> str:
    """Add a fact about the rows or the columns, as yet unknown of them all."""
    name = _free_name(draft.table, name, "fact")
    check_facts(len(draft.table.facts) + 1)
    draft.take(NameFact(len(draft.table.facts), side, "", name))
    return f"Added the fact “{shortened(name)}”"


def remove_fact(draft: Draft, name: str) -> str:
    """Remove a fact with its values."""
    draft.set_facts(name, dict.fromkeys(_fact(draft.table, name).values, ""))
    fact = _fact(draft.table, name)
    draft.take(NameFact(draft.table.facts.index(fact), fact.side, name, ""))
    return f"Removed the fact “{shortened(name)}”"


def set_facts(draft: Draft, name: str, ids: list[int], texts: list[str]) -> str:
    """Say what a fact is of each of these lines."""
    side = _fact(draft.table, name).side
    values = {
        line: checked_text(text) for line, text in zip(ids, texts, strict=False) if line in draft.table.axis(side)
    }
    if not values:
        raise InputError(f"The {shortened(name)} was not saved: its {side[:-1]} has been deleted.")
    draft.set_facts(name, values)
    if len(values) > 1:
        return f"Set the {shortened(name)} of {counted(len(values), side[:-1])}"
    [(line, text)] = values.items()
    return f"Set the {shortened(name)} of {lines_name(draft.table, side, [line])} to “{shortened(text)}”"


def _free_name(table: Table, name: str, noun: str) -> str:
    if not (name := checked_text(name)):
        raise InputError(f"A {noun} needs a name.")
    if name in roles_of(table):
        raise InputError(f"The name “{shortened(name)}” is taken.")
    return name


def _layer(table: Table, name: str) -> tuple[int, Layer]:
    for position, layer in enumerate(table.layers):
        if layer.name == name:
            return position, layer
    raise InputError(f"The table no longer has a layer “{shortened(name)}”.")


def _fact(table: Table, name: str) -> Fact:
    if fact := table.fact(name):
        return fact
    raise InputError(f"The table no longer has a fact “{shortened(name)}”.")
