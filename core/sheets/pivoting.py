"""A table pivoted again from its own lines: any dimension can become the rows, the columns, a layer or a fact."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from ..errors import InputError
from ..formats import (
    MAX_LAYERS,
    UNKNOWN,
    Fact,
    Layer,
    Mark,
    check_facts,
    check_layer,
    check_lines,
    listed,
    natural_order,
    shortened,
    unique_labels,
)
from ..formats.facts import Labelled, find_fact
from ..formats.records import NO_LABEL
from .axis import SIDES, Axis, Side, new_ids
from .table import Table

ROLES = {"rows": "Rows", "columns": "Columns", "layer": "Layer", "fact": "Fact", "spare": "Not used"}


@dataclass(frozen=True, eq=False)
class _Dimension:
    """Any column of the lines but the figures."""

    name: str
    labels: tuple[str, ...]
    codes: NDArray[np.int32]  # One a line.
    axis: Axis | None = None  # If it is the rows or the columns.

    def without_unknowns(self) -> "_Dimension":
        if (self.codes != UNKNOWN).all():
            return self
        labels = self.labels if NO_LABEL in self.labels else (*self.labels, NO_LABEL)
        return replace(self, labels=labels, codes=np.where(self.codes == UNKNOWN, labels.index(NO_LABEL), self.codes))


def roles_of(table: Table) -> dict[str, str]:
    """Each dimension's role, by its name: the rows, the columns, then the layers, spare columns and facts."""
    others = {layer.name: "layer" for layer in table.layers}
    others |= {column.name: "spare" for column in (table.records.spare if table.records else ())}
    others |= {fact.name: "fact" for fact in table.facts}
    rows, columns, _ = table.records.names if table.records else ("", "", "")
    names = unique_labels([rows or table.settings.corner or "Rows", columns or "Columns"], "", others)
    return dict(zip(names, SIDES, strict=True)) | others


def pivoted(table: Table, wanted: Mapping[str, str]) -> Table:
    """The table with these roles. A fact that holds of neither the new rows nor the new columns becomes spare."""
    old_roles = roles_of(table)
    roles = _checked(old_roles, wanted)
    if roles == old_roles:
        return table
    dimensions = _dimensions(table)
    sides = {side: _only(dimensions, roles, side).without_unknowns() for side in SIDES}
    check_lines(*(len(sides[side].labels) for side in SIDES))
    axes = {side: each.axis or Axis(tuple(new_ids(len(each.labels))), each.labels) for side, each in sides.items()}
    ids = {side: np.array(axes[side].ids, np.int64)[sides[side].codes] for side in SIDES}
    facts = []
    for name in [name for name, role in roles.items() if role == "fact"]:
        if fact := _kept_fact(table, name, axes) or _as_fact(dimensions[name], sides, axes):
            facts.append(fact)
        elif old_roles[name] == "fact":
            roles[name] = "spare"
        else:
            varies = " and within one ".join(shortened(sides[side].name) for side in SIDES)
            raise InputError(f"“{shortened(name)}” cannot be a fact: it varies within one {varies}.")
    layers = [dimensions[name].without_unknowns() for name, role in roles.items() if role == "layer"]
    spare = [dimensions[name] for name, role in roles.items() if role == "spare"]
    for layer in layers:
        if not layer.labels:
            raise InputError(f"“{shortened(layer.name)}” has no labels, so it cannot be a layer.")
        check_layer(layer.name, len(layer.labels))
    check_facts(len(facts))
    old = table.as_records()
    records = replace(
        old.moved(ids["rows"], ids["columns"]),
        codes=np.array([each.codes for each in layers + spare], np.int32)
        .reshape(len(layers + spare), len(old.lines))
        .T,
        layers=tuple(Layer(each.name, each.labels) for each in layers),
        spare=tuple(Layer(each.name, each.labels) for each in spare),
        names=(sides["rows"].name, sides["columns"].name, old.names[2]),
    )
    # What was left out with a row or a column stays left out when that is no longer one.
    gone = [line for line in table.settings.left_out if not any(line in axis for axis in axes.values())]
    records.lines["mark"][np.isin(old.lines["row"], gone) | np.isin(old.lines["column"], gone)] = Mark.LEFT_OUT
    settings = table.settings if axes["rows"] is table.rows else replace(table.settings, corner=sides["rows"].name)
    return Table(axes["rows"], axes["columns"], settings=settings, facts=tuple(facts), records=records)


def _checked(old: Mapping[str, str], wanted: Mapping[str, str]) -> dict[str, str]:
    for name, role in wanted.items():
        if name not in old:
            raise InputError(f"The table has no “{shortened(name)}” to pivot by, only {listed(list(old), 8)}.")
        if role not in ROLES:
            raise InputError(f"A role is one of {', '.join(ROLES)}, and not {role!r:.40}.")
    roles = {**old, **wanted}
    if list(roles.values()).count("layer") > MAX_LAYERS:
        raise InputError(f"A table can have at most {MAX_LAYERS} layers.")
    return roles


def _only(dimensions: Mapping[str, _Dimension], roles: Mapping[str, str], side: Side) -> _Dimension:
    names = [name for name, role in roles.items() if role == side]
    if len(names) != 1:
        raise InputError(f"Exactly one dimension goes in the {side}{f', and not {listed(names)}' if names else ''}.")
    return dimensions[names[0]]


def _dimensions(table: Table) -> dict[str, _Dimension]:
    records = table.as_records()
    positions = dict(zip(SIDES, table.line_positions, strict=True))
    found = [
        _Dimension(name, table.axis(side).labels, positions[side].astype(np.int32), table.axis(side))
        for name, side in zip(roles_of(table), SIDES, strict=False)
    ]
    found += [_Dimension(*layer, codes) for layer, codes in zip(records.dimensions, records.codes.T, strict=True)]
    for fact in table.facts:
        values = [fact.values.get(line) for line in table.axis(fact.side).ids]
        labels = sorted({value for value in values if value}, key=natural_order)
        code_of: dict[str | None, int] = {label: code for code, label in enumerate(labels)}
        codes = np.array([code_of.get(value, UNKNOWN) for value in values], np.int32)
        found.append(_Dimension(fact.name, tuple(labels), codes[positions[fact.side]]))
    return {dimension.name: dimension for dimension in found}


def _kept_fact(table: Table, name: str, axes: Mapping[Side, Axis]) -> Fact | None:
    """A fact whose rows or columns are still there also keeps what it says of those with no lines."""
    fact = table.fact(name)
    return next((fact._replace(side=side) for side in SIDES if fact and axes[side] is table.axis(fact.side)), None)


def _as_fact(dimension: _Dimension, sides: Mapping[Side, _Dimension], axes: Mapping[Side, Axis]) -> Fact | None:
    """None if it varies within a row, and also within a column."""
    column, *others = (Labelled(each.labels, each.codes.astype(np.intp)) for each in (dimension, *sides.values()))
    try:
        fact = find_fact(dimension.name, column, others, np.arange(len(dimension.codes)))
    except InputError:
        return None
    return fact.renumbered(dict(enumerate(axes[fact.side].ids)))
