"""Phrases that name parts of a table in the history and in messages."""

from collections.abc import Iterable, Sequence
from itertools import islice

from ..formats import Entry, Line, Number, counted, shortened, show_number, show_text
from .axis import NOUNS, Side
from .table import Key, Table

_MOST_SENTENCES = 20


def view_words(table: Table, but: str = "") -> str:
    """Which layer a table shows and how, as in "Degree: Master · Best estimates". `but` names a layer to skip."""
    return " · ".join(layer_words(table, but) + ["Best estimates"] * table.view.is_best)


def layer_words(table: Table, but: str = "") -> list[str]:
    """As in "Degree: Master" and "Year: all"."""
    labels = table.view.labels(table.layers)
    return [f"{layer.name}: {labels.get(layer.name, 'all')}" for layer in table.layers if layer.name != but]


def count_words(count: float) -> str:
    """As in "n = 1,200"; "" for a cell without one."""
    return f"n = {count:,.10g}" if count > 0 else ""


def first_few(sentences: Iterable[str], count: int) -> list[str]:
    """The first of `count` sentences of one kind, and one for the rest."""
    shown = list(islice(sentences, _MOST_SENTENCES))
    if count > len(shown):
        shown[-1] += f" The same goes for {counted(count - len(shown), 'other value')}."
    return shown


def cell_name(table: Table, key: Key) -> str:
    """As in "North / Law", and in the view of a layer "North / Law / 2024"."""
    labels = (table.rows.label(key[0]), table.columns.label(key[1]), *table.view.layer)
    return " / ".join(shortened(label) for label in labels if label)


def line_name(table: Table, line: Line) -> str:
    """The cell of one of the records, as in "North / Law / 2024"."""
    return " / ".join(
        [cell_name(table.whole, (line.row, line.column)), *map(shortened, line.labels[: len(table.layers)])]
    )


def entry_name(table: Table, entry: Entry) -> str:
    """A number as the grid shows it, quoted text, or "a gap"."""
    if isinstance(entry, Number):
        return show_number(entry, table.settings.decimal)
    return f"“{shortened(show_text(entry, table.settings.decimal))}”" if entry else "a gap"


def lines_name(table: Table, side: Side, ids: Sequence[int]) -> str:
    """As in "the row “North”" or "3 rows"."""
    noun = NOUNS[side].lower()
    return f"the {noun} “{shortened(table.axis(side).label(ids[0]))}”" if len(ids) == 1 else counted(len(ids), noun)
