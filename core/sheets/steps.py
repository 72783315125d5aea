"""The steps that changes are made of. Each holds what it replaced, so it has an inverse.

`apply` is pure, and exact on the table that the step was made for. `rebased` fits a step to a later table,
dropping whatever would overwrite someone's newer work. `extent` counts what a step changes; 0 is nothing.
"""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import groupby
from typing import Any

from ..errors import InputError
from ..formats import Entry, unique_labels
from .axis import NOUNS, Axis, Side
from .record_steps import RecordStep, SetLines
from .table import Key, Table


@dataclass(frozen=True)
class SetCells:
    """Enters, changes or clears cells."""

    cells: dict[Key, tuple[Entry, Entry]]  # old, new

    def apply(self, table: Table) -> Table:
        return table.with_entries({key: new for key, (_, new) in self.cells.items()})

    def inverse(self) -> "SetCells":
        return SetCells({key: (new, old) for key, (old, new) in self.cells.items()})

    def rebased(self, table: Table) -> "SetCells":
        now = table.entries_at([key for key in self.cells if key[0] in table.rows and key[1] in table.columns])
        return SetCells({key: self.cells[key] for key, entry in now.items() if entry == self.cells[key][0]})

    @property
    def extent(self) -> int:
        return len(self.cells)


@dataclass(frozen=True)
class HoldCells:
    """Changes nothing. It keeps the cells that an undo could not put back, for the undo that brings their line."""

    cells: dict[Key, Entry]

    def apply(self, table: Table) -> Table:
        return table

    def inverse(self) -> "HoldCells":
        return HoldCells({})

    def rebased(self, table: Table) -> "HoldCells":
        return self

    @property
    def extent(self) -> int:
        return len(self.cells)


@dataclass(frozen=True)
class _Lines:
    side: Side
    lines: list[tuple[int, int, str]]  # position, id, label; by rising position

    @property
    def extent(self) -> int:
        return len(self.lines)


class Insert(_Lines):
    """Adds empty lines."""

    def apply(self, table: Table) -> Table:
        lines = table.axis(self.side).lines()
        for position, line, label in self.lines:
            lines.insert(position, (line, label))
        return table.with_axis(self.side, Axis.of(lines))

    def inverse(self) -> "Delete":
        return Delete(self.side, self.lines)

    def rebased(self, table: Table) -> "Insert":
        lines = [line for line in self.lines if line[1] not in table.rows and line[1] not in table.columns]
        labels = unique_labels([label for *_, label in lines], NOUNS[self.side], table.axis(self.side).labels)
        return Insert(self.side, [(at, line, label) for (at, line, _), label in zip(lines, labels, strict=True)])


class Delete(_Lines):
    """Removes empty lines: a SetCells before it records what they held."""

    def apply(self, table: Table) -> Table:
        gone = {line for _, line, _ in self.lines}
        return table.with_axis(
            self.side, Axis.of(line for line in table.axis(self.side).lines() if line[0] not in gone)
        )

    def inverse(self) -> Insert:
        return Insert(self.side, self.lines)

    def rebased(self, table: Table) -> "Delete":
        untouched = {(line, label) for _, line, label in self.lines}
        used = table.used(self.side)
        lines = enumerate(table.axis(self.side).lines())
        return Delete(self.side, [(at, *line) for at, line in lines if line in untouched and line[0] not in used])


@dataclass(frozen=True)
class Rename:
    """Changes labels."""

    side: Side
    labels: list[tuple[int, str, str]]  # id, old, new

    def apply(self, table: Table) -> Table:
        renamed = [(line, new) for line, _, new in self.labels]
        return table.with_axis(self.side, Axis.of(table.axis(self.side).lines() + renamed))

    def inverse(self) -> "Rename":
        return Rename(self.side, [(line, new, old) for line, old, new in self.labels])

    def rebased(self, table: Table) -> "Rename":
        axis = table.axis(self.side)
        kept = [(line, old, new) for line, old, new in self.labels if line in axis and axis.label(line) == old]
        taken = set(axis.labels) - {old for _, old, _ in kept}
        labels = unique_labels([new for *_, new in kept], NOUNS[self.side], taken)
        return Rename(self.side, [(line, old, new) for (line, old, _), new in zip(kept, labels, strict=True)])

    @property
    def extent(self) -> int:
        return len(self.labels)


@dataclass(frozen=True)
class Reorder:
    """The lines `old` trade places among themselves to stand in the order `new`."""

    side: Side
    old: list[int]
    new: list[int]

    def apply(self, table: Table) -> Table:
        axis = table.axis(self.side)
        moved = set(self.new)
        arriving = iter(self.new)
        ids = [next(arriving) if line in moved else line for line in axis.ids]
        return table.with_axis(self.side, Axis.of((line, axis.label(line)) for line in ids))

    def inverse(self) -> "Reorder":
        return Reorder(self.side, self.new, self.old)

    def rebased(self, table: Table) -> "Reorder":
        axis = table.axis(self.side)
        new = [line for line in self.new if line in axis]
        return Reorder(self.side, sorted(new, key=axis.position.__getitem__), new)

    @property
    def extent(self) -> int:
        return int(self.old != self.new)


@dataclass(frozen=True)
class Transpose:
    """Swaps rows and columns."""

    extent = 1

    def apply(self, table: Table) -> Table:
        return table.transposed()

    def inverse(self) -> "Transpose":
        return self

    def rebased(self, table: Table) -> "Transpose":
        return self


@dataclass(frozen=True)
class SetSetting:
    """Changes one field of the table's settings."""

    name: str
    old: Any
    new: Any

    def apply(self, table: Table) -> Table:
        return replace(table, settings=replace(table.settings, **{self.name: self.new}))

    def inverse(self) -> "SetSetting":
        return SetSetting(self.name, self.new, self.old)

    def rebased(self, table: Table) -> "SetSetting":
        return self if getattr(table.settings, self.name) == self.old else SetSetting(self.name, None, None)

    @property
    def extent(self) -> int:
        return int(self.old != self.new)


@dataclass(frozen=True)
class Replace:
    """Puts another table in place of the whole, for an import or a restore."""

    old: Table
    new: Table

    def apply(self, table: Table) -> Table:
        return self.new

    def inverse(self) -> "Replace":
        return Replace(self.new, self.old)

    def rebased(self, table: Table) -> "Replace":
        if not table.same_as(self.old):
            raise InputError(
                "The table has been edited since, and undoing would lose that. "
                "Use History’s “Go back to before this” if that is what you want."
            )
        return self

    @property
    def extent(self) -> int:
        return int(not self.old.same_as(self.new))


Step = SetCells | HoldCells | Insert | Delete | Rename | Reorder | Transpose | SetSetting | Replace | RecordStep


def replay(table: Table, steps: Iterable[Step]) -> Table:
    """Apply steps in order. A run of edits to cells, or to lines, goes in as one, since each would copy the table."""
    for kind, grouped in groupby(steps, type):
        run: list[Any] = list(grouped)
        if kind is SetCells:
            run = [SetCells({key: pair for step in run for key, pair in step.cells.items()})]
        elif kind is SetLines:
            run = [SetLines({key: pair for step in run for key, pair in step.lines.items()})]
        for step in run:
            table = step.apply(table)
    return table
