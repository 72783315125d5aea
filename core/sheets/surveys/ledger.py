"""Which answers viewers have been shown a figure of, in which batch, and with what value at the time.

A batch is made only of answers of one cell, and at least a threshold of them have been in no batch before. So any sum
or difference of the figures that were ever shown holds at least that many people: the new ones of its latest batch.
"""

from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from ...caching import cached_property
from ...estimate.numerics.arrays import Flags
from ...formats import Mark, combined_codes
from ..axis import Indices, locate
from ..table import Table

# An id is a line's. A negative one is of no line: it keeps a value in its batch after its line has gone elsewhere.
ENTRIES = np.dtype([("id", "<i8"), ("value", "<f8"), ("unit", "u1"), ("batch", "<i4")])
SPENT = 0  # In place of a batch: it has been in one, so it may join another but does not count as new there.
PUBLIC = -1  # Likewise: viewers saw it before the sheet began to collect answers.
MIXED = -1  # In place of a label's code, where a batch's answers differ.
_STALE_SHARE = 0.1  # A large batch outlasts the loss of a few answers, which hardly move its figure.


@dataclass(frozen=True, eq=False)
class Ledger:
    """A sheet has one from the moment that it is known to hold answers. Undo and restore do not take it back."""

    entries: NDArray[Any] = field(default_factory=lambda: np.empty(0, ENTRIES))  # One an id.
    is_collecting: bool = False  # Whether the sheet has had an answer link.
    added_labels: tuple[str, ...] = ()  # Those that came with an answer.
    order: tuple[int, ...] = ()  # Ids of rows and columns, as they stood before they were sorted by their values.

    @property
    def began_in_public(self) -> bool:
        """Whether the sheet was an ordinary table until it was given an answer link."""
        return bool((self.entries["batch"] == PUBLIC).any())

    def with_entries(self, entries: NDArray[Any]) -> Self:
        """With these added, or put in place of those with their ids."""
        if not len(entries):
            return self
        kept = self.entries[~np.isin(self.entries["id"], entries["id"])]
        return replace(self, entries=np.concatenate([kept, entries]))

    def unused_ids(self, count: int) -> Indices:
        """Negative ones."""
        return int(self.entries["id"].min(initial=0)) - 1 - np.arange(count)


def entries_of(lines: NDArray[Any], batch: Any) -> NDArray[Any]:
    """Lines as they now are, in this batch or in one each."""
    entries = np.empty(len(lines), ENTRIES)
    for name in ("id", "value", "unit"):
        entries[name] = lines[name]
    entries["batch"] = batch
    return entries


def places_of(table: Table) -> Indices:
    """(lines, 2 + layers): the position of each line's row and column, and its code in each layer."""
    return np.column_stack([*table.line_positions, table.as_records().codes[:, : len(table.layers)]])


def cell_numbers(places: Indices) -> Indices:
    """Equal for equal places, and counting from 0."""
    return np.unique(combined_codes(list(places.T - MIXED)), return_inverse=True)[1]


@dataclass(frozen=True, eq=False)
class Tally:
    """A ledger held against a table: where each batch now lies, and whether it may be shown."""

    table: Table
    ledger: Ledger
    threshold: int

    @cached_property
    def lines(self) -> NDArray[Any]:
        """The table's."""
        return self.table.as_records().lines

    @cached_property
    def places(self) -> Indices:
        """Of each line."""
        return places_of(self.table)

    @cached_property
    def entry_of(self) -> Indices:
        """Each line's position among the entries, or -1."""
        return locate(self.lines["id"], self.ledger.entries["id"])

    @cached_property
    def batch_of(self) -> Indices:
        """Each line's batch. One that has no entry is like a spent one here."""
        return np.append(self.ledger.entries["batch"], SPENT)[self.entry_of]

    @cached_property
    def is_public(self) -> Flags:
        """Which lines are no single answers."""
        return np.asarray((self.lines["count"] > 1) | ~np.isnan(self.lines["error"]) | (self.batch_of == PUBLIC))

    @cached_property
    def is_answer(self) -> Flags:
        """Which lines are answers that count."""
        return np.asarray(~self.is_public & ~np.isnan(self.lines["value"]) & (self.lines["mark"] != Mark.LEFT_OUT))

    @cached_property
    def is_new(self) -> Flags:
        """Which lines are answers that have been in no batch."""
        return self.is_answer & (self.entry_of < 0)

    @cached_property
    def is_member(self) -> Flags:
        """Which lines are answers in a batch."""
        return self.is_answer & (self.batch_of > 0)

    @cached_property
    def sizes(self) -> Indices:
        """By batch, as are all below: how many answers it was made of."""
        batches = self.ledger.entries["batch"]
        return np.bincount(batches[batches > 0], minlength=1)

    @cached_property
    def changed(self) -> Indices:
        """How many of them have since been corrected, removed or left out."""
        is_same = self.lines["value"] == np.append(self.ledger.entries["value"], np.nan)[self.entry_of]
        return self.sizes - self._count(self.is_member & is_same)

    @cached_property
    def batch_places(self) -> Indices:
        """The place that its remaining answers share. So a batch follows them through a pivot."""
        batches = self.batch_of[self.is_member]
        places = self.places[self.is_member]
        found = np.full((len(self.sizes), places.shape[1]), MIXED)
        found[batches] = places
        lines, dimensions = np.nonzero(found[batches] != places)
        found[batches[lines], dimensions] = MIXED
        return found

    @cached_property
    def is_shown(self) -> Flags:
        """A batch is shown as it was made or not at all, so no change to one answer can be read off a figure.

        It is taken down once most of it has changed, or a threshold of its cell's answers, or if too few remain there.
        """
        cells = cell_numbers(self.batch_places)
        is_up = (self.batch_places[:, :2] != MIXED).all(1) & (2 * self.changed <= self.sizes)
        is_stale = np.bincount(cells, self.changed)[cells] >= self.threshold
        is_up &= ~(is_stale & (self.changed >= _STALE_SHARE * self.sizes))
        return np.asarray(is_up & (np.bincount(cells, self._count(self.is_member) * is_up)[cells] >= self.threshold))

    def _count(self, chosen: Flags) -> Indices:
        return np.bincount(self.batch_of[chosen], minlength=len(self.sizes))
