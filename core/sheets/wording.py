"""Phrases that name parts of a table in the history and in messages."""

from collections.abc import Sequence

from ..formats import Entry, Number, counted, shortened, show_number
from .axis import NOUNS, Side
from .table import Key, Table


def cell_name(table: Table, key: Key) -> str:
    return f"{shortened(table.rows.label(key[0]))} / {shortened(table.columns.label(key[1]))}"


def entry_name(table: Table, entry: Entry) -> str:
    if isinstance(entry, Number):
        return show_number(entry, table.settings.decimal)
    return f"“{shortened(entry.text)}”" if entry else "a gap"


def lines_name(table: Table, side: Side, ids: Sequence[int]) -> str:
    noun = NOUNS[side].lower()
    return f"the {noun} “{shortened(table.axis(side).label(ids[0]))}”" if len(ids) == 1 else counted(len(ids), noun)
