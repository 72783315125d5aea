"""What is to be ranked, read from a query and put in the table's own words."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace

from ...estimate.insights import opposite
from ...formats import asked_places, shortened
from ..axis import LABELS, Side
from ..finding import found_lines, line_groups
from ..table import Key, Table
from ..wording import layer_words
from .nouns import Noun, nouns

_OF_ANY_TABLE = ("column", "row", "rows", "columns")
_OF_RATINGS = ("row", "similar", "column", "columns", "rows")


@dataclass(frozen=True, eq=False)
class Question:
    """Its `kind` is "row" or "column" for the cells of one line, "rows" or "columns" for the lines themselves, and
    "similar" for the columns that are most like one."""

    table: Table
    kind: str
    cell: Key  # The selected one. The question is about its row, or its column.
    is_ratings: bool = False
    estimates_only: bool = False
    lowest_first: bool = False
    group: str = ""  # The name of the fact that groups the entries.
    decimals: int | None = None  # Those that the grid is set to show.

    @classmethod
    def of(cls, table: Table, query: Mapping[str, str], is_ratings: bool) -> "Question":
        """From `rank`, `cells`, `first`, `group`, `decimals`, and `of`, `row` and `column`, or `cell`."""
        row, column = _selected(table, query)
        kind = query["rank"] if query.get("rank") in _OF_RATINGS else "column" if row == LABELS != column else "row"
        cells = query.get("cells", "estimated" if is_ratings and kind == "row" else "all")
        asked = cls(table, kind, (row, column), is_ratings, cells == "estimated", query.get("first") == "lowest")
        asked = replace(asked, decimals=asked_places(query))
        is_grouped = kind != "similar" and line_groups(table, asked.listed, query)
        return replace(asked, group=query["group"]) if is_grouped else asked

    @property
    def groups(self) -> Mapping[int, str]:
        """The group of each listed line that has one, by its id."""
        fact = self.table.fact(self.group)
        return fact.values if fact else {}

    @property
    def is_overall(self) -> bool:
        """Whether whole lines are ranked."""
        return self.kind in ("rows", "columns")

    @property
    def side(self) -> Side:
        """That of the line that it is about or, overall, of the lines."""
        return "rows" if self.kind in ("row", "rows") else "columns"

    @property
    def listed(self) -> Side:
        """The side whose lines are the entries."""
        return opposite(self.side) if self.kind in ("row", "column") else self.side

    @property
    def line(self) -> int:
        """The id of the line that it is about, which the table may not have."""
        return self.cell[self.side == "columns"]

    @property
    def is_picks(self) -> bool:
        """Whether it asks what to recommend to a row."""
        return self.is_ratings and self.kind == "row" and self.estimates_only and not self.lowest_first

    def noun(self, side: Side) -> Noun:
        """What the lines of a side are called."""
        noun = nouns(self.table)[side]
        return Noun.of("item") if self.is_ratings and noun.one == "column" else noun

    @property
    def words(self) -> str:
        """As in "Best school for Nursing", "Best majors at Rice" and "Schools overall"."""
        entries = self.noun(self.listed)
        if self.is_overall:
            return f"{entries.many.capitalize()} overall"
        axis = self.table.axis(self.side)
        about = self.noun(self.side)
        label = shortened(axis.label(self.line), 80) if self.line in axis else f"one {about.one}"
        if self.is_picks:
            return f"Top picks for {label}"
        if self.kind == "similar":
            return f"{entries.many.capitalize()} like {label}"
        best = "Lowest" if self.lowest_first else "Best"
        return f"{best} {entries.one if self.kind == 'column' else entries.many} {about.preposition} {label}"

    @property
    def heading(self) -> str:
        """The words, and the layer that they are asked of."""
        return f"{self.words} ({', '.join(layer_words(self.table))})" if self.table.layers else self.words


def questions(table: Table, query: Mapping[str, str], is_ratings: bool) -> list[Question]:
    """Every kind that is worth asking of the selected cell."""
    asked = Question.of(table, query, is_ratings)
    kinds = _OF_RATINGS if is_ratings or asked.kind == "similar" else _OF_ANY_TABLE
    return [Question.of(table, {**query, "rank": kind}, is_ratings) for kind in kinds]


def _selected(table: Table, query: Mapping[str, str]) -> Key:
    """Without any, the first cell that Find shows. `of` holds a line in place while the selection moves on."""
    given = f"{query['row']}-{query.get('column')}" if "row" in query else query.get("cell", "")
    if found := re.fullmatch(r"(-?[0-9]{1,18})-(-?[0-9]{1,18})", given):
        row, column = map(int, found.groups())
    else:
        row = next(iter(found_lines(table, "rows", query)), -1)
        column = next(iter(found_lines(table, "columns", query)), -1)
    held = int(query["of"]) if re.fullmatch(r"[0-9]{1,18}", query.get("of", "")) else -1
    return held if held in table.rows else row, held if held in table.columns else column
