"""A sheet's content at one moment. Immutable, and sparse: a gap takes no room."""

import hashlib
import json
import math
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import compress, pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..caching import SharedLRU, cached_property
from ..errors import InputError
from ..estimate import MAX_CELLS
from ..formats import (
    ANY_DECIMALS,
    NUMBERS,
    Cells,
    Entry,
    Fact,
    Layer,
    Limit,
    Line,
    Mark,
    Records,
    Source,
    Style,
    Styles,
    Text,
    check_records,
    check_values,
    limit_of,
    line_styles,
    packed,
    read_entry,
    reread,
    unpacked,
)
from .axis import SIDES, Axis, Indices, Side, locate
from .settings import SheetSettings, read_setting
from .view import View

Key = tuple[int, int]  # row id, column id
_FEW_CELLS = 1_000
_VIEWED_LINES = 6_000_000
# By the table's id, which its views keep from being used again. In the table itself, they would keep it in memory.
_views: "SharedLRU[tuple[int, View], Table]" = SharedLRU(_VIEWED_LINES, lambda view: len(view.as_records().lines))


def check_change(cells: int) -> None:
    """Refuse a change of too many cells."""
    if cells > MAX_CELLS:
        raise InputError(
            f"That would change {cells:,} cells; one change is limited to {MAX_CELLS:,}. Import replaces any table."
        )


def _spliced(array: NDArray[Any], dropped: NDArray[np.bool_], added: NDArray[Any]) -> NDArray[Any]:
    """Without some items, and with others at its end. They are copied as bytes: field by field is far slower."""
    items, more = (each.view(f"V{array.itemsize}") for each in (array, added))
    places = np.flatnonzero(dropped)
    if len(places) > _FEW_CELLS:
        kept = [items.compress(~dropped)]
    else:
        kept = [items[start + 1 : end] for start, end in pairwise([-1, *places, len(items)])]
    return np.concatenate([*kept, more]).view(array.dtype)


@dataclass(frozen=True, eq=False)
class Table:
    """Two axes, the entered numbers as an array of NUMBERS that names lines by id, and the cells with text.

    A table with `records` gets its numbers and texts from them: the cells of its `view`, by default all lines pooled.
    """

    rows: Axis
    columns: Axis
    numbers: NDArray[Any] = field(default_factory=lambda: np.empty(0, NUMBERS))
    texts: Mapping[Key, Text] = field(default_factory=dict)
    settings: SheetSettings = field(default_factory=SheetSettings)
    facts: tuple[Fact, ...] = ()  # Like the settings, they outlast a deleted line, which may come back.
    records: Records | None = None
    view: View = field(default_factory=View)
    viewed_table: "Table | None" = None  # Set in a view. Only that table is changed, stored and fitted.

    def __post_init__(self) -> None:
        if self.combined:
            check_records(len(self.as_records().lines))
            object.__setattr__(self, "numbers", self.combined.numbers)
            object.__setattr__(self, "texts", self.combined.texts)

    @classmethod
    def from_source(cls, source: Source, first_id: int = 1) -> "Table":
        """Ids run from `first_id` through the rows and then the columns."""
        first_column = first_id + len(source.rows)
        rows = Axis.of(enumerate(source.rows, first_id))
        columns = Axis.of(enumerate(source.columns, first_column))
        names = ("title", "description", "corner", "decimal", "statistic", "absent")
        settings = SheetSettings(
            **{name: read_setting(name, getattr(source, name)) for name in names},
            left_out=[rows.ids[i] for i in source.left_out_rows] + [columns.ids[j] for j in source.left_out_columns],
        )
        numbers = source.numbers.copy()
        numbers["row"] += first_id
        numbers["column"] += first_column
        texts = {(first_id + i, first_column + j): text for (i, j), text in source.texts.items()}
        ids = {"rows": rows.ids, "columns": columns.ids}
        facts = tuple(fact.renumbered(dict(enumerate(ids[fact.side]))) for fact in source.facts)
        records = source.records
        if records:
            records = records.moved(records.lines["row"] + first_id, records.lines["column"] + first_column)
        return cls(rows, columns, numbers, texts, settings, facts, records)

    def to_source(self) -> Source:
        """The same cells, by position. Those of one layer come without the lines."""
        numbers = self.numbers.copy()
        settings = self.settings
        numbers["row"], numbers["column"] = self.positions
        held = {**self.texts, **self.limits}
        texts = {(self.rows.position[i], self.columns.position[j]): text for (i, j), text in held.items()}
        words = settings.corner, settings.decimal, settings.heading, settings.description
        lines = (self.rows, self.columns)
        rows, columns = (tuple(axis.position[line] for line in settings.left_out if line in axis) for axis in lines)
        return Source(
            *(list(self.rows.labels), list(self.columns.labels), numbers, texts, *words, rows, columns),
            facts=tuple(fact.renumbered(self.axis(fact.side).position) for fact in self.facts),
            records=self.records.moved(*self.line_positions) if self.records and not self.view.layer else None,
            statistic=settings.statistic,
            absent=settings.absent,
        )

    def as_records(self) -> Records:
        """Its lines. A plain table has one a cell."""
        return self.records or Records.of_cells(self.numbers, self.texts)

    @property
    def layers(self) -> tuple[Layer, ...]:
        return self.records.layers if self.records else ()

    @property
    def hidden_below(self) -> int:
        """In the table that viewers get of a survey, its threshold. In any other, 0."""
        return self.records.hidden_below if self.records else 0

    def fact(self, name: str) -> Fact | None:
        return next((fact for fact in self.facts if fact.name == name), None)

    @cached_property
    def combined(self) -> Cells | None:
        """How the lines make up `numbers`."""
        return self.records.cells(self.settings.statistic, self.view.layer) if self.records else None

    @cached_property
    def has_counts(self) -> bool:
        """Whether any cell rests on several lines, on a count or on a standard error."""
        pooled = self.whole.combined
        return pooled is not None and bool((pooled.counts != 1).any() or (pooled.sizes > 1).any())

    @cached_property
    def outline_digest(self) -> str:
        """The same for tables with equal axes, layers and facts, on every server."""
        facts = [(name, side, sorted(values.items())) for name, side, values in self.facts]
        rest = json.dumps([self.layers, facts, self.records is None, self.has_counts])
        return self.rows.digest + self.columns.digest + hashlib.sha256(rest.encode()).hexdigest()[:12]

    @property
    def whole(self) -> "Table":
        """The table of which this is a view, or else itself."""
        return self.viewed_table or self

    def viewed(self, view: View) -> "Table":
        """The same table with the cells of one layer. A plain table has only one view."""
        whole = self.whole
        if view == View() or not self.records:
            return whole
        if (found := _views.get((id(whole), view))) is None:
            found = _views[id(whole), view] = replace(whole, view=view, viewed_table=whole)
        return found

    @property
    def is_large(self) -> bool:
        """Too large to be made dense."""
        return len(self.rows) * len(self.columns) > MAX_CELLS

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.rows), len(self.columns)

    @property
    def size(self) -> int:
        """How many numbers it keeps, or lines if it has records."""
        return len(self.records.lines if self.records else self.numbers)

    def axis(self, side: Side) -> Axis:
        return self.rows if side == "rows" else self.columns

    def side_of(self, line: int) -> Side | None:
        """None if the table has no such line."""
        return "rows" if line in self.rows else "columns" if line in self.columns else None

    def with_axis(self, side: Side, axis: Axis) -> "Table":
        """A copy with other lines on one side."""
        table = replace(self, rows=axis) if side == "rows" else replace(self, columns=axis)
        if "positions" in vars(self) and not self.records:  # As in `with_entries`.
            moved = locate(self.axis(side).id_array, axis.id_array)
            rows, columns = self.positions
            vars(table)["positions"] = (moved[rows], columns) if side == "rows" else (rows, moved[columns])
        return table

    @cached_property
    def positions(self) -> tuple[Indices, Indices]:
        """The row and column position of each of `numbers`."""
        return self._positions_of(self.numbers)

    @cached_property
    def line_positions(self) -> tuple[Indices, Indices]:
        """The row and column position of each of the lines."""
        return self._positions_of(self.as_records().lines)

    def _positions_of(self, numbers: NDArray[Any]) -> tuple[Indices, Indices]:
        return locate(numbers["row"], self.rows.id_array), locate(numbers["column"], self.columns.id_array)

    @cached_property
    def longest_number(self) -> int:
        """About how many digits and separators it takes."""
        decimals = np.arange(256).astype(np.int8)  # All that there can be, so that a number's own is an index.
        largest = np.full(len(decimals), -1.0)
        np.maximum.at(largest, self.numbers["decimals"].astype(np.uint8), np.abs(self.numbers["value"]))
        whole_digits = np.log10(largest.clip(1, 1e15)).astype(int) + 1
        lengths = whole_digits * 4 // 3 + np.where(decimals == ANY_DECIMALS, 15, decimals)
        return int(lengths[largest >= 0].max(initial=0))

    @cached_property
    def fitted(self) -> NDArray[np.bool_]:
        """Which of `numbers` are not left out of the fit, by themselves or with their line."""
        return self.are_fitted(self.numbers)

    def are_fitted(self, numbers: NDArray[Any]) -> NDArray[np.bool_]:
        """The same for any numbers or lines."""
        kept: NDArray[np.bool_] = numbers["mark"] != Mark.LEFT_OUT
        if lines := self.settings.left_out:
            kept &= ~np.isin(numbers["row"], lines) & ~np.isin(numbers["column"], lines)
        return kept

    @cached_property
    def confirmed(self) -> set[Key]:
        """The cells that someone has said are no typos."""
        return set(unpacked(self.numbers[self.numbers["mark"] == Mark.CONFIRMED]))

    @cached_property
    def limits(self) -> dict[Key, Text]:
        """The texts that are limits."""
        read = {text: reread(text, self.settings.decimal) for text in set(self.texts.values())}
        return {key: read[text] for key, text in self.texts.items() if limit_of(read[text])}

    @cached_property
    def withheld(self) -> Limit | None:
        """The limit that is set for all the gaps. A large table has too many for that."""
        cells = math.prod([*self.shape, *(len(layer.labels) for layer in self.layers)])
        return None if cells > MAX_CELLS else limit_of(read_entry(self.settings.withheld))

    def limit_at(self, key: Key) -> Limit | None:
        """The limit that an estimate in this cell keeps to."""
        return limit_of(self.limits.get(key)) or self.withheld

    @cached_property
    def styles(self) -> list[Style]:
        """How each column writes its numbers."""
        if self.viewed_table or self.cell_styles.by_row:
            return self.styles_of(np.ones(len(self.numbers), bool))
        return self.cell_styles.lines

    @cached_property
    def cell_styles(self) -> Styles:
        """How each cell's estimate is written. It is the same in every layer, also in one that has no number yet."""
        if self.viewed_table and self.viewed_table.shape == self.shape:
            return self.viewed_table.cell_styles
        return Styles.of(self.numbers, self.positions, self.shape, self.settings.decimal)

    def style_at(self, key: Key, places: int | None = None) -> Style:
        """The unit and decimals for a cell: its column's, or its row's where units run by row."""
        style = self.cell_styles.at(self.rows.position[key[0]], self.columns.position[key[1]])
        limit = self.limit_at(key)
        return replace(style, limit=limit, places=places) if limit or places is not None else style

    def styles_in(self, rows: Sequence[int], columns: Sequence[int], places: int | None = None) -> list[list[Style]]:
        """The same for each cell where these lines cross, row by row."""
        if self.limits or self.cell_styles.by_row or not rows:
            return [[self.style_at((row, column), places) for column in columns] for row in rows]
        return [[self.style_at((rows[0], column), places) for column in columns]] * len(rows)

    def styles_of(self, chosen: NDArray[np.bool_], by_row: bool = False) -> list[Style]:
        """For each column, or each row, the style of the chosen numbers."""
        lines = self.positions[not by_row][chosen]
        return line_styles(self.numbers.compress(chosen), lines, self.shape[not by_row], self.settings.decimal)

    def within(self, rows: Collection[int] | Indices, columns: Collection[int] | Indices) -> NDArray[np.bool_]:
        """Which of `numbers` lie in these rows and columns."""
        inside = np.isin(self.rows.id_array, list(rows))[self.positions[0]]
        inside[inside] = np.isin(self.columns.id_array, list(columns))[self.positions[1][inside]]
        return inside

    def entries(self, rows: Collection[int], columns: Collection[int]) -> dict[Key, Entry]:
        """All that is entered where these rows cross these columns."""
        rows = set(rows)
        columns = set(columns)
        numbers = self.numbers[self.within(rows, columns)]
        check_change(len(numbers))
        found = unpacked(numbers)
        return found | {key: text for key, text in self.texts.items() if key[0] in rows and key[1] in columns}

    def lines_by_id(self, ids: Collection[int]) -> dict[int, Line]:
        """Those of the records that exist."""
        return self.records.unpacked(np.isin(self.records.lines["id"], list(ids))) if self.records and ids else {}

    def lines_at(self, keys: Collection[Key]) -> dict[Key, dict[int, Line]]:
        """The lines of each of these cells in this view, by id."""
        records = self.as_records()
        near = np.isin(records.lines["row"], [row for row, _ in keys])
        near &= np.isin(records.lines["column"], [column for _, column in keys]) & records.in_layer(self.view.layer)
        check_change(int(near.sum()))
        found: dict[Key, dict[int, Line]] = {key: {} for key in keys}
        for line_id, line in records.unpacked(near).items():
            found.get((line.row, line.column), {})[line_id] = line
        return found

    def entries_at(self, keys: Collection[Key]) -> dict[Key, Entry]:
        """What each of these cells holds. None is a gap."""
        found = self.entries({row for row, _ in keys}, {column for _, column in keys})
        return {key: found.get(key) for key in keys}

    def with_entries(self, entries: Mapping[Key, Entry]) -> "Table":
        """A copy with these cells set. None makes a gap."""
        replaced = self.within({row for row, _ in entries}, {column for _, column in entries})
        replaced[replaced] = [key in entries for key in self.numbers[["row", "column"]][replaced].tolist()]
        texts = {key: entry for key, entry in {**self.texts, **entries}.items() if isinstance(entry, Text)}
        added = packed(entries)
        numbers = _spliced(self.numbers, replaced, added)
        check_values(len(numbers) + len(texts))
        table = replace(self, numbers=numbers, texts=texts)
        # Finding them all again would be most of an edit's time in a large table.
        pairs = zip(self.positions, self._positions_of(added), strict=True)
        vars(table)["positions"] = tuple(_spliced(old, replaced, new) for old, new in pairs)
        return table

    def transposed(self) -> "Table":
        """A copy with rows and columns swapped. Ids stay with their lines."""
        numbers = self.numbers.copy()
        numbers["row"] = self.numbers["column"]
        numbers["column"] = self.numbers["row"]
        texts = {(column, row): text for (row, column), text in self.texts.items()}
        facts = tuple(fact.transposed() for fact in self.facts)
        records = self.records and self.records.transposed()
        return Table(self.columns, self.rows, numbers, texts, self.settings, facts, records)

    def used(self, side: Side) -> set[int]:
        """The ids of the lines that hold anything, in any layer."""
        if self.records:
            return set(np.unique(self.records.lines[side.removesuffix("s")]).tolist())
        return set(compress(self.axis(side).ids, self.is_used[side]))

    @cached_property
    def is_used(self) -> dict[Side, NDArray[np.bool_]]:
        """For each line, whether it holds anything in this view."""
        used = {}
        for place, side in enumerate(SIDES):
            axis = self.axis(side)
            used[side] = np.bincount(self.positions[place], minlength=len(axis)) > 0
            used[side][[axis.position[key[place]] for key in self.texts]] = True
        return used

    def with_ids(self, rows: Sequence[int], columns: Sequence[int]) -> "Table":
        """The same content, with other ids for its lines."""
        renamed = dict(zip((*self.rows.ids, *self.columns.ids), (*rows, *columns), strict=True))
        numbers = self.numbers.copy()
        numbers["row"] = np.array(rows)[self.positions[0]]
        numbers["column"] = np.array(columns)[self.positions[1]]
        records = self.records
        if records:
            records = records.moved(np.array(rows)[self.line_positions[0]], np.array(columns)[self.line_positions[1]])
        settings = replace(
            self.settings,
            left_out=[renamed.get(line, line) for line in self.settings.left_out],
            ordinary=[renamed.get(line, line) for line in self.settings.ordinary],
        )
        return replace(
            self,
            rows=Axis(tuple(rows), self.rows.labels),
            columns=Axis(tuple(columns), self.columns.labels),
            numbers=numbers,
            texts={(renamed[row], renamed[column]): text for (row, column), text in self.texts.items()},
            settings=settings,
            facts=tuple(fact.renumbered(renamed) for fact in self.facts),
            records=records,
        )

    def spare(self, side: Side) -> list[int]:
        """The ids of the lines that nobody has used: they hold nothing, and still have the label they were given."""
        unnamed = self.axis(side).unnamed
        used = self.used(side) if unnamed else set()
        return [line for line in unnamed if line not in used]

    def same_as(self, other: "Table") -> bool:
        """Whether lines, cells and settings are all equal."""
        ours, theirs = (t.numbers[np.lexsort((t.numbers["column"], t.numbers["row"]))] for t in (self, other))
        rest = ("rows", "columns", "texts", "settings", "facts")
        if (self.records or other.records) and not (
            self.records and other.records and self.records.same_as(other.records)
        ):
            return False
        return all(getattr(self, name) == getattr(other, name) for name in rest) and np.array_equal(ours, theirs)
