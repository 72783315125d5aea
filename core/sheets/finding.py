"""The lines that a query's filters let through. Filters change what is shown, never what is fitted."""

from collections.abc import Mapping

from .axis import Side
from .table import Table


def found_lines(table: Table, side: Side, query: Mapping[str, str]) -> tuple[int, ...]:
    """The ids of the lines that pass `find_rows` or `find_columns`, `hide_empty`, and each `fact.NAME`."""
    axis = table.axis(side)
    wanted = query.get(f"find_{side}", "").strip().casefold()
    ids = tuple(line for line, label in axis.lines() if wanted in label.casefold()) if wanted else axis.ids
    if query.get("hide_empty"):
        ids = tuple(line for line in ids if table.is_used[side][axis.position[line]])
    for fact in table.facts:
        if fact.side == side and (value := query.get(f"fact.{fact.name}")):
            ids = tuple(line for line in ids if fact.values.get(line) == value)
    return ids


def line_groups(table: Table, side: Side, query: Mapping[str, str]) -> Mapping[int, str]:
    """Each line's group, by its id, if the query's `group` names a fact of this side."""
    fact = table.fact(query.get("group", ""))
    return fact.values if fact and fact.side == side else {}
