"""Edits to whole rows and columns. Each works on a draft and returns what it did, in words."""

from ...errors import InputError
from ...formats import Number, counted, natural_order
from ..axis import LABELS, NOUNS, Side
from ..steps import Transpose
from ..wording import lines_name
from .draft import Draft


def insert(draft: Draft, side: Side, beside: int, after: bool, ids: list[int]) -> str:
    """Add lines next to `beside`: at the start if that is the labels, at the end if it is no line."""
    axis = draft.table.axis(side)
    position = axis.position[beside] + after if beside in axis else 0 if beside == LABELS else len(axis)
    draft.insert(side, position, [""] * len(ids), ids)
    return f"Added {counted(len(ids), NOUNS[side].lower())}"


def delete(draft: Draft, side: Side, ids: list[int]) -> str:
    """Remove those of the lines that still exist."""
    ids = present(draft, side, ids)
    summary = f"Deleted {lines_name(draft.table, side, ids)}"
    draft.delete(side, ids)
    return summary


def move(draft: Draft, side: Side, ids: list[int], beside: int, after: bool) -> str:
    """Put lines just before or after `beside`."""
    ids = present(draft, side, ids)
    moved = set(ids)
    if present(draft, side, [beside])[0] not in moved:
        rest = [line for line in draft.table.axis(side).ids if line not in moved]
        position = rest.index(beside) + after
        draft.reorder(side, rest[:position] + ids + rest[position:])
    return f"Moved {lines_name(draft.table, side, ids)}"


def sort(draft: Draft, side: Side, by: int, descending: bool) -> str:
    """Order the lines by their labels, or by what is entered in the crossing line `by`. Gaps go last."""
    table = draft.shown
    axis = draft.table.axis(side)
    if by == LABELS:
        draft.reorder(side, sorted(axis.ids, key=lambda line: natural_order(axis.label(line)), reverse=descending))
        return f"Sorted the {side} by label"
    across: Side = "columns" if side == "rows" else "rows"
    present(draft, across, [by])
    entries = table.entries(axis.ids, [by]) if side == "rows" else table.entries([by], axis.ids)
    values = {key[side == "columns"]: entry.value for key, entry in entries.items() if isinstance(entry, Number)}
    draft.for_ledger.sorted_ids = axis.ids
    sign = -1 if descending else 1
    draft.reorder(side, sorted(axis.ids, key=lambda line: (line not in values, sign * values.get(line, 0))))
    return f"Sorted the {side} by {lines_name(table, across, [by])}"


def transpose(draft: Draft) -> str:
    """Swap rows and columns."""
    draft.take(Transpose())
    return "Swapped rows and columns"


def present(draft: Draft, side: Side, ids: list[int]) -> list[int]:
    """Those of `ids` that the table still has. If there is none, the edit is refused."""
    ids = [line for line in dict.fromkeys(ids) if line in draft.table.axis(side)]
    if not ids:
        raise InputError(f"That {NOUNS[side].lower()} has been deleted.")
    return ids
