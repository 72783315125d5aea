"""A change being planned: the steps so far, and the table that they lead to."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np

from ...errors import InputError
from ...formats import (
    Entry,
    Line,
    Number,
    Text,
    check_layer,
    check_lines,
    counted,
    listed,
    read_with_error,
    shortened,
    unique_labels,
)
from ..axis import LABELS, NOUNS, Side, new_ids
from ..fitted.estimates import Estimates
from ..record_steps import KeepLines, SetFacts, SetLayer, SetLines
from ..steps import Delete, Insert, Rename, Reorder, SetCells, SetSetting, Step, Transpose
from ..table import Key, Table, check_change
from ..view import View
from ..wording import cell_name, entry_name, first_few


@dataclass
class ForLedger:
    """What a survey's ledger must know of a change, and cannot tell from its steps."""

    collects: bool = False  # An answer link is opened.
    starts_afresh: bool = False  # Viewers are to see the answers as they now are.
    added_labels: list[str] = field(default_factory=list)  # By respondents.
    sorted_ids: Sequence[int] = ()  # Of the lines that are sorted by their values, in their earlier order.
    restored: int | None = None  # The revision whose table comes back.


class Draft:
    """Each method adds the steps for one operation, unless it would change nothing."""

    def __init__(self, table: Table) -> None:
        self.start = table
        self.table = table
        self.steps: list[Step] = []
        self.estimates: Estimates | None = None  # Those that the author may have seen, where an edit needs them.
        self.remarks: list[str] = []  # What the author should hear, though the change went through.
        self.for_ledger = ForLedger()
        self._layer_labels: Mapping[str, str] = {}

    def choose_layer(self, labels: Mapping[str, str]) -> None:
        """From here on, a cell is the one in this layer: a label for each layer's name."""
        self._layer_labels = labels

    @property
    def shown(self) -> Table:
        """The table in the chosen layer."""
        return self.table.viewed(View.of(self.table.layers, self._layer_labels))

    def take(self, step: Step) -> None:
        """Add a step, and apply it."""
        if isinstance(step, SetCells) and self.table.records:  # It undoes an edit from before there were lines.
            self.set_cells({key: new for key, (_, new) in step.cells.items()})
        elif step.extent:
            self.table = step.apply(self.table)
            self.steps.append(step)

    def retake(self, steps: Sequence[Step]) -> None:
        """Start again with other steps."""
        self.table = self.start
        self.steps = []
        for step in steps:
            self.take(step.rebased(self.table))
        self._drop_idle_transposes()

    @contextmanager
    def transposed_if(self, is_wanted: bool) -> Iterator[None]:
        """Plan on the transposed table, for an edit that was made before someone swapped rows and columns."""
        if is_wanted:
            self.take(Transpose())
        yield
        if is_wanted:
            self.take(Transpose())
            self._drop_idle_transposes()

    def _drop_idle_transposes(self) -> None:
        if self.steps == [Transpose(), Transpose()]:
            self.table = self.start
            self.steps = []

    def set_cells(self, entries: Mapping[Key, Entry]) -> None:
        """Set cells exactly as given. None makes a gap."""
        if not entries:
            return
        old = self.shown.entries_at(entries)
        changes = {key: (old[key], new) for key, new in entries.items() if new != old[key]}
        if self.table.records:
            self._set_through_lines(changes)
        else:
            self.take(SetCells(changes))

    def _set_through_lines(self, changes: Mapping[Key, tuple[Entry, Entry]]) -> None:
        """A new mark goes on each of a cell's lines. A new entry changes its one line, or replaces its several."""
        shown = self.shown
        lines: dict[int, Line | None] = {}
        replaced = []
        for key, held in shown.lines_at(changes).items():
            old, new = changes[key]
            if isinstance(old, Number) and isinstance(new, Number) and old._replace(mark=new.mark) == new:
                lines |= {line_id: line.marked(new.mark) for line_id, line in held.items()}
            elif new is None:  # Where lines say which cells exist, one stays in each layer.
                listing = {line.labels[: len(shown.layers)]: line_id for line_id, line in held.items()}
                kept = listing.values() if shown.settings.absent != "gaps" else ()
                lines |= dict.fromkeys(held) | {line_id: Line(*key, held[line_id].labels, None) for line_id in kept}
            elif len(held) == 1:
                lines |= {line_id: line._replace(entry=new) for line_id, line in held.items()}
            else:
                lines |= dict.fromkeys(held) | {new_ids(1)[0]: Line(*key, self.new_labels(new), new)}
                replaced += [(key, new, len(held))] * bool(held)
        sentences = (
            f"{entry_name(shown, new)} takes the place of {counted(count, 'answer')} at {cell_name(shown, key)}."
            for key, new, count in replaced
        )
        self.remarks += first_few(sentences, len(replaced))
        self.set_lines(lines)

    def keep_lines(self) -> None:
        """Give a plain table records, with a line for each cell."""
        if self.table.records is None:
            self.take(KeepLines(True))

    def new_labels(self, entry: Entry = None) -> tuple[str, ...]:
        """Those of a line that is added in the chosen layer, to hold `entry`."""
        records = self.table.as_records()
        chosen = View.of(records.layers, self._layer_labels).labels(records.layers)
        labels = [chosen.get(name, "" if others else only) for name, (only, *others) in records.layers]
        if not all(labels):
            unsaid = [layer.name for layer, label in zip(records.layers, labels, strict=True) if not label]
            what = f"{entry_name(self.table, entry)} was" if entry else "That was"
            raise InputError(f"{what} not saved: first choose which {listed(unsaid)} it is for.")
        return (*labels, *[""] * len(records.spare))

    def set_lines(self, lines: Mapping[int, Line | None]) -> None:
        """Set lines of the records by id. None removes one."""
        old = self.table.lines_by_id(lines)
        self.take(SetLines({key: (old.get(key), new) for key, new in lines.items() if new != old.get(key)}))

    def add_labels(self, position: int, labels: Sequence[str]) -> None:
        """Give the records' dimension at `position` those of the labels that it lacks."""
        old = self.table.as_records().dimensions[position]
        new = old._replace(labels=tuple(dict.fromkeys([*old.labels, *filter(None, labels)])))
        if position < len(self.table.layers):
            check_layer(new.name, len(new.labels))
        self.take(SetLayer(position, old, new))

    def set_facts(self, name: str, values: Mapping[int, str]) -> None:
        """Say what an existing fact is of lines, by id."""
        old = next(fact.values for fact in self.table.facts if fact.name == name)
        self.take(
            SetFacts(name, [(line, old.get(line, ""), new) for line, new in values.items() if new != old.get(line, "")])
        )

    def write(self, entries: Mapping[Key, Entry]) -> None:
        """Set cells as a person would expect: a bare number takes the `$` or `%` of the rest of its column, or of
        its row where units run by row. "2333 ± 125" is a figure with its standard error."""
        table = self.table
        texts = ((key, entry.text) for key, entry in entries.items() if isinstance(entry, Text))
        measured = {key: found for key, text in texts if (found := read_with_error(text, table.settings.decimal))}
        entries = {**entries, **{key: figure for key, (figure, _) in measured.items()}}
        if table.numbers["unit"].any():
            by_row = table.cell_styles.by_row
            rest = ~table.within({row for row, _ in entries}, {column for _, column in entries}) | bool(table.records)
            styles = table.styles_of(rest, by_row)
            axis = table.rows if by_row else table.columns
            for key, entry in entries.items():
                if isinstance(entry, Number) and not entry.unit:
                    entries[key] = entry._replace(unit=styles[axis.position[key[not by_row]]].unit)
        self.set_cells(entries)
        self.set_precision("error", {key: error for key, (_, error) in measured.items()})

    def set_precision(self, name: Literal["weight", "error"], values: Mapping[Key, float]) -> None:
        """Give a count, or a standard error, to those of these cells that have one line."""
        if not values:
            return
        self.keep_lines()
        changed = {}
        for key, lines in self.shown.lines_at(values).items():
            for line_id, line in lines.items() if len(lines) == 1 else ():
                changed[line_id] = (
                    line._replace(weight=values[key]) if name == "weight" else line._replace(error=values[key])
                )
        self.set_lines(changed)

    def insert(self, side: Side, position: int, labels: Sequence[str], ids: Sequence[int] = ()) -> list[int]:
        """Add lines, and return their ids. A blank or repeated label is made unique."""
        if not labels:
            return []
        height, width = self.table.shape
        check_lines(height + len(labels) * (side == "rows"), width + len(labels) * (side == "columns"))
        if len(set(ids) - {LABELS, *self.table.rows.ids, *self.table.columns.ids}) < len(ids):
            raise InputError(f"That {NOUNS[side].lower()} has been added already.")
        axis = self.table.axis(side)
        ids = list(ids or new_ids(len(labels)))
        labels = unique_labels(labels, NOUNS[side], axis.labels, len(axis) + 1)
        self.take(Insert(side, list(zip(range(position, position + len(ids)), ids, labels, strict=True))))
        return ids

    def append(self, side: Side, labels: Sequence[str], ids: Sequence[int] = ()) -> list[int]:
        """Insert at the end."""
        return self.insert(side, len(self.table.axis(side)), labels, ids)

    def delete(self, side: Side, ids: Sequence[int]) -> None:
        """Remove lines with their cells."""
        table = self.table
        gone = set(ids)
        if table.records:
            lines = table.records.lines["id"][np.isin(table.records.lines[side.removesuffix("s")], ids)]
            check_change(len(lines))
            self.set_lines(dict.fromkeys(lines.tolist()))
        else:
            held = table.entries(gone, table.columns.ids) if side == "rows" else table.entries(table.rows.ids, gone)
            self.set_cells(dict.fromkeys(held))
        self.take(Delete(side, [(at, *line) for at, line in enumerate(table.axis(side).lines()) if line[0] in gone]))

    def rename(self, side: Side, wanted: Mapping[int, str]) -> None:
        """Give lines new labels, by id."""
        if not wanted:
            return
        axis = self.table.axis(side)
        taken = [label for line, label in axis.lines() if line not in wanted]
        labels = unique_labels(list(wanted.values()), NOUNS[side], taken, axis.position[next(iter(wanted))] + 1)
        repeats = [
            (text, label)
            for text, label in zip(wanted.values(), labels, strict=True)
            if text.strip() not in ("", label)
        ]
        noun = NOUNS[side].lower()
        sentences = (
            f"There is already a {noun} “{shortened(text)}”, so yours is “{label}”." for text, label in repeats
        )
        self.remarks += first_few(sentences, len(repeats))
        changes = [(line, axis.label(line), new) for line, new in zip(wanted, labels, strict=True)]
        self.take(Rename(side, [(line, old, new) for line, old, new in changes if old != new]))

    def reorder(self, side: Side, ids: Sequence[int]) -> None:
        """Put all of a side's lines in this order."""
        moved = [(old, new) for old, new in zip(self.table.axis(side).ids, ids, strict=True) if old != new]
        self.take(Reorder(side, [old for old, _ in moved], [new for _, new in moved]))

    def set_setting(self, name: str, value: Any) -> None:
        """Set a field of `SheetSettings`."""
        self.take(SetSetting(name, getattr(self.table.settings, name), value))
