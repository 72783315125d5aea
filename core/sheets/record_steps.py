"""The steps that change a table's lines, layers and facts. They keep the contract of those in `steps.py`."""

from dataclasses import dataclass, replace

import numpy as np

from ..formats import Fact, Layer, Line, Records
from .axis import Side
from .table import Table


@dataclass(frozen=True)
class KeepLines:
    """Makes a line of each cell of a plain table or, if not `is_kept`, a plain table of lines that say no more."""

    is_kept: bool
    extent: int = 1

    def apply(self, table: Table) -> Table:
        return replace(table, records=table.as_records() if self.is_kept else None)

    def inverse(self) -> "KeepLines":
        return KeepLines(not self.is_kept)

    def rebased(self, table: Table) -> "KeepLines":
        is_possible = table.records is None if self.is_kept else table.records is not None and _is_plain(table)
        return replace(self, extent=int(is_possible))


def _is_plain(table: Table) -> bool:
    records = table.as_records()
    has_one_a_cell = len(records.lines) == len(table.numbers) + len(table.texts)
    return has_one_a_cell and not (records.dimensions or table.has_counts or table.settings.absent != "gaps")


@dataclass(frozen=True)
class SetLines:
    """Adds, changes or removes lines."""

    lines: dict[int, tuple[Line | None, Line | None]]  # By id: old, new.

    def apply(self, table: Table) -> Table:
        records = table.as_records().with_lines({line_id: new for line_id, (_, new) in self.lines.items()})
        return replace(table, records=records)

    def inverse(self) -> "SetLines":
        return SetLines({line_id: (new, old) for line_id, (old, new) in self.lines.items()})

    def rebased(self, table: Table) -> "SetLines":
        if table.records is None:
            return SetLines({})
        now = table.lines_by_id(self.lines)
        known = [{*layer.labels} for layer in table.layers] + [{"", *each.labels} for each in table.records.spare]

        def has_place(line: Line) -> bool:
            has_labels = len(line.labels) == len(known) and all(map(set.__contains__, known, line.labels))
            return has_labels and line.row in table.rows and line.column in table.columns

        changes = self.lines.items()
        return SetLines(
            {key: (old, new) for key, (old, new) in changes if now.get(key) == old and (not new or has_place(new))}
        )

    @property
    def extent(self) -> int:
        return len(self.lines)


@dataclass(frozen=True)
class SetLayer:
    """Adds, changes or removes the layer, or changes the spare column, at a position among the records' dimensions.

    Every line gets a new layer's first label. Otherwise lines keep their codes, so labels come and go only at the end.
    """

    position: int
    old: Layer | None
    new: Layer | None

    def apply(self, table: Table) -> Table:
        records = table.as_records()
        dimensions = list(records.dimensions)
        dimensions[self.position : self.position + bool(self.old)] = [self.new] if self.new else []
        count = len(records.layers) + len(dimensions) - len(records.dimensions)
        codes = records.codes
        if not self.old:
            codes = np.insert(codes, self.position, 0, axis=1)
        elif not self.new:
            codes = np.delete(codes, self.position, axis=1)
        changed = replace(records, codes=codes, layers=tuple(dimensions[:count]), spare=tuple(dimensions[count:]))
        return replace(table, records=changed)

    def inverse(self) -> "SetLayer":
        return SetLayer(self.position, self.new, self.old)

    def rebased(self, table: Table) -> "SetLayer":
        return self if table.records and self._fits(table.records) else SetLayer(self.position, None, None)

    def _fits(self, records: Records) -> bool:
        if self.old is None:
            is_free = all(self.new and self.new.name != dimension.name for dimension in records.dimensions)
            return is_free and self.position == len(records.layers)
        if records.dimensions[self.position : self.position + 1] != (self.old,):
            return False
        return bool(records.codes[:, self.position].max(initial=0) < (len(self.new.labels) if self.new else 1))

    @property
    def extent(self) -> int:
        return int(self.old != self.new)


@dataclass(frozen=True)
class NameFact:
    """Adds, renames or removes the fact at a position. An empty name is none. Only a fact with no values is removed."""

    position: int
    side: Side
    old: str
    new: str

    def apply(self, table: Table) -> Table:
        facts = list(table.facts)
        values = facts[self.position].values if self.old else {}
        facts[self.position : self.position + bool(self.old)] = [Fact(self.new, self.side, values)] if self.new else []
        return replace(table, facts=tuple(facts))

    def inverse(self) -> "NameFact":
        return NameFact(self.position, self.side, self.new, self.old)

    def rebased(self, table: Table) -> "NameFact":
        fact = table.fact(self.old)
        is_possible = not table.fact(self.new) and (not self.old or (fact and (self.new or not fact.values)))
        if not is_possible:
            return replace(self, old="", new="")
        if fact:
            return replace(self, position=table.facts.index(fact), side=fact.side)
        return replace(self, position=min(self.position, len(table.facts)))

    @property
    def extent(self) -> int:
        return int(self.old != self.new)


@dataclass(frozen=True)
class SetFacts:
    """Changes what one fact says of some rows or columns. Empty text is not known."""

    name: str
    values: list[tuple[int, str, str]]  # id, old, new

    def apply(self, table: Table) -> Table:
        def changed(fact: Fact) -> Fact:
            values = {**fact.values, **{line: new for line, _, new in self.values}}
            return fact._replace(values={line: text for line, text in values.items() if text})

        return replace(table, facts=tuple(changed(fact) if fact.name == self.name else fact for fact in table.facts))

    def inverse(self) -> "SetFacts":
        return SetFacts(self.name, [(line, new, old) for line, old, new in self.values])

    def rebased(self, table: Table) -> "SetFacts":
        fact = table.fact(self.name)
        return SetFacts(self.name, [each for each in self.values if fact and fact.values.get(each[0], "") == each[1]])

    @property
    def extent(self) -> int:
        return len(self.values)


RecordStep = KeepLines | SetLines | SetLayer | NameFact | SetFacts
