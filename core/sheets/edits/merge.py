"""A file's cells, written into a table by label. A merge is planned first, so that it can say what it will do."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import NamedTuple, Self

import numpy as np

from ...errors import InputError
from ...formats import Entry, Fact, Mark, Number, Source, Text, counted, limit_of, listed, match_labels, show_number
from ..axis import NOUNS, SIDES, Side
from ..fitted.block import Block
from ..fitted.estimates import Estimates
from ..table import Key, Table, check_change
from ..wording import cell_name, entry_name
from .draft import Draft
from .imports import import_table
from .layers import add_fact

_NAMED_LABELS = 3
_NAMED_OVERWRITES = 10


class Overwrite(NamedTuple):
    """In words: the cell, what it holds, and what it would hold."""

    cell: str
    old: str
    new: str


@dataclass(frozen=True, eq=False)
class MergePlan:
    """What merging `source` into `table` does. Places are the source's."""

    table: Table
    source: Source
    matches: dict[Side, dict[int, int]]  # The id of the table's line, for each of the source's that has one.
    is_turned: bool = False
    writes: dict[tuple[int, int], Entry] = field(default_factory=dict)
    overwrites: dict[Key, tuple[Entry, Entry]] = field(default_factory=dict)
    kept: dict[Key, tuple[Entry, Entry]] = field(default_factory=dict)  # Numbers that the source has text for.

    @classmethod
    def matched(cls, table: Table, source: Source) -> Self:
        """With the labels matched, and nothing compared yet."""
        matches = _matches(table, source)
        is_turned = not any(matches.values()) and any(_matches(table, source.transposed()).values())
        source = source.transposed() if is_turned else source
        return cls(table, source, _matches(table, source) if is_turned else matches, is_turned)

    @staticmethod
    def of(table: Table, source: Source) -> "MergePlan":
        """The plan for a source of one entry a cell."""
        if is_untouched(table):
            return MergePlan(table, source, {"rows": {}, "columns": {}})
        check_change(len(source.numbers))
        plan = MergePlan.matched(table, source)
        source = plan.source
        rows, columns = (plan.matches[side] for side in SIDES)
        held = table.entries(rows.values(), columns.values())
        for (i, j), entry in source.entries().items():
            key = rows.get(i, 0), columns.get(j, 0)
            old = table.limits.get(key) or held.get(key)
            if old is None and table.withheld and limit_of(entry) == table.withheld:
                continue
            if isinstance(old, Number) and isinstance(entry, Text):
                plan.kept[key] = old, entry
            elif not _is_same(old, entry):
                plan.writes[i, j] = entry
                if old:
                    plan.overwrites[key] = old, entry
        return plan

    @property
    def overwrite_count(self) -> int:
        """How many cells would lose a value."""
        return len(self.overwrites)

    def overwritten(self, most: int) -> list[Overwrite]:
        """The first few values that would be lost."""
        return [self._worded(key, *self.overwrites[key]) for key in list(self.overwrites)[:most]]

    def notes(self) -> list[str]:
        """All that a script is told."""
        changes = [f"{cell} from {old} to {new}" for cell, old, new in self.overwritten(_NAMED_OVERWRITES)]
        more = [f"and {self.overwrite_count - len(changes):,} more"] * (self.overwrite_count > len(changes))
        return [*self.summary(), *[f"Overwritten: {'; '.join(changes + more)}."] * bool(changes), *self.warnings()]

    def summary(self) -> list[str]:
        """How many labels match and are new, and how many values change."""
        if is_untouched(self.table):
            return ["The sheet is blank, so the table takes its place."]
        turned = ["The file’s rows match the sheet’s columns, so it is transposed."] * self.is_turned
        return [
            *turned,
            *map(self._about_labels, SIDES),
            self.about_values(),
            *map(self._about_fact, self.source.facts),
        ]

    def about_values(self) -> str:
        """How many are added, unchanged and lost."""
        same = len(self.source.numbers) + len(self.source.texts) - len(self.writes) - len(self.kept)
        added = len(self.writes) - len(self.overwrites)
        return f"Values: {added:,} added, {same:,} unchanged, {len(self.overwrites):,} overwritten."

    def write(self, draft: Draft, rows: Mapping[int, int], columns: Mapping[int, int]) -> str:
        """Write the values, given the id for each of the source's lines. Says how many."""
        entries = {(rows[i], columns[j]): entry for (i, j), entry in self.writes.items()}
        # In a line that the file leaves out of the fit and the sheet does not, only the file's values are left out.
        marked = self.left_out(rows, columns) - set(draft.table.settings.left_out)
        for key, entry in entries.items():
            if isinstance(entry, Number) and not marked.isdisjoint(key):
                entries[key] = entry._replace(mark=Mark.LEFT_OUT.value)
        draft.write(entries)
        return counted(len(entries), "cell")

    def left_out(self, rows: Mapping[int, int], columns: Mapping[int, int]) -> set[int]:
        """The ids of the lines that the file leaves out of the fit."""
        return {rows[i] for i in self.source.left_out_rows} | {columns[j] for j in self.source.left_out_columns}

    def _about_fact(self, fact: Fact) -> str:
        known = self.table.fact(fact.name)
        old = [known.values.get(self.matches[fact.side].get(at, 0)) if known else None for at in fact.values]
        changed = sum(was not in (None, text) for was, text in zip(old, fact.values.values(), strict=True))
        return f"The fact {listed([fact.name])}: {old.count(None):,} added, {changed:,} overwritten."

    def warnings(self) -> list[str]:
        """What suggests that the file is not what the person takes it for."""
        found = []
        if self.kept:
            key, pair = next(iter(self.kept.items()))
            first = self._worded(key, *pair)
            found.append(
                f"The file has text for {counted(len(self.kept), 'number')}, which the sheet keeps: "
                f"{first.new} for {first.old} at {first.cell}{', and others' * (len(self.kept) > 1)}."
            )
        return [*found, *self._about_units()]

    def _about_labels(self, side: Side) -> str:
        labels = self.source.rows if side == "rows" else self.source.columns
        matches = self.matches[side]
        axis = self.table.axis(side)
        new = [label for place, label in enumerate(labels) if place not in matches]
        loose = [(labels[at], axis.label(line)) for at, line in matches.items() if labels[at] != axis.label(line)]
        example = "".join(f" ({listed([ours])} as {listed([theirs])})" for ours, theirs in loose[:1])
        names = f": {listed(new, _NAMED_LABELS)}" if new else ""
        matching = f"{len(matches):,} {'matches' if len(matches) == 1 else 'match'}{example}"
        return f"{NOUNS[side]}s: {matching}, {len(new):,} {'is' if len(new) == 1 else 'are'} new{names}."

    def _about_units(self) -> list[str]:
        """A unit of its own stays with a number, and a bare one takes the sheet's. Either may be a mistake."""
        table = self.table
        styles = table.cell_styles
        if not any(style.unit for style in styles.lines):
            return []
        side = SIDES[not styles.by_row]
        lines = table.positions[not styles.by_row]
        counts = np.bincount(lines, minlength=len(styles.lines))
        sizes = np.bincount(lines, np.abs(table.numbers["value"]), len(counts)) / counts.clip(1)
        found = {}
        for place, entry in self.writes.items():
            line = self.matches[side].get(place[not styles.by_row])
            if line is None or not isinstance(entry, Number):
                continue
            position = table.axis(side).position[line]
            unit = styles.lines[position].unit
            if entry.unit and unit and entry.unit != unit:
                found["unit"] = f"The file has {entry.unit} where the sheet has {unit}. Nothing is converted."
            elif unit == "%" and not entry.unit and 0 < abs(entry.value) < 1 and sizes[position] > 5:
                shown = show_number(entry, table.settings.decimal)
                found["scale"] = f"{shown} is taken as {shown}%. If it is a fraction, give it a percent format first."
        return list(found.values())

    def _worded(self, key: Key, old: Entry, new: Entry) -> Overwrite:
        if isinstance(old, Number) and isinstance(new, Number):
            new = new._replace(unit=new.unit or old.unit)
        return Overwrite(cell_name(self.table, key), entry_name(self.table, old), entry_name(self.table, new))


def merge_table(draft: Draft, plan: MergePlan) -> str:
    """Carry out a plan that was made for what the draft shows. The source's gaps erase nothing."""
    source = plan.source
    if is_untouched(draft.table):
        return import_table(draft, source)
    ids = []
    for side, labels in zip(SIDES, (source.rows, source.columns), strict=True):
        new = [place for place in range(len(labels)) if place not in plan.matches[side]]
        if spare := [line for line in draft.table.spare(side) if new and line not in plan.matches[side].values()]:
            draft.delete(side, spare)
        added = draft.append(side, [labels[place] for place in new])
        ids.append(plan.matches[side] | dict(zip(new, added, strict=True)))
    if new_lines := {line for line in plan.left_out(*ids) if not plan.table.side_of(line)}:
        draft.set_setting("left_out", sorted(new_lines.union(draft.table.settings.left_out)))
    for fact in source.facts:
        if (known := draft.table.fact(fact.name)) is None:
            add_fact(draft, fact.side, fact.name)
        elif known.side != fact.side:
            raise InputError(
                f"In the sheet, {listed([fact.name])} is a fact about the {known.side}, and in the file it is not."
            )
        draft.set_facts(fact.name, fact.renumbered(ids[SIDES.index(fact.side)]).values)
    return f"Merged in {plan.write(draft, *ids)} from a file"


def is_untouched(table: Table) -> bool:
    """Whether nothing has been typed into a blank sheet, not even a label."""
    return not table.layers and all(len(table.spare(side)) == len(table.axis(side)) for side in SIDES)


def without_estimates(table: Table, estimates: Estimates | None, source: Source) -> tuple[Source, list[str]]:
    """The source with gaps where it repeats the table's estimates, and a note if it does."""
    if estimates is None or table.is_large or source.records or len(source.numbers) > math.prod(table.shape) * 4:
        return source, []
    rows, columns = _matches(table, source).values()
    numbers = source.numbers[
        np.isin(source.numbers["row"], list(rows)) & np.isin(source.numbers["column"], list(columns))
    ]
    entries = {
        (rows[i], columns[j]): entry for (i, j), entry in replace(source, numbers=numbers, texts={}).entries().items()
    }
    repeats = repeated_estimates(table, estimates, entries)
    if not repeats:
        return source, []
    places = [(i, j) for i, j in numbers[["row", "column"]].tolist() if (rows[i], columns[j]) in repeats]
    width = len(source.columns)
    is_repeat = np.isin(source.numbers["row"] * width + source.numbers["column"], [i * width + j for i, j in places])
    return replace(source, numbers=source.numbers[~is_repeat]), [repeats_note(len(repeats))]


def repeated_estimates(table: Table, estimates: Estimates, entries: Mapping[Key, Entry]) -> set[Key]:
    """The cells for which `entries` has only the table's own estimate, or its best estimate of a measured figure.

    Many equal digits prove it for one cell. A rounded figure could be a true value, so it takes several of them, or
    one among entered values that are repeated too.
    """
    known = {key: entry for key, entry in entries.items() if key[0] in table.rows and key[1] in table.columns}
    numbers = {key: entry for key, entry in known.items() if isinstance(entry, Number)}
    rows, columns = ({line: at for at, line in enumerate({key[side] for key in numbers})} for side in (0, 1))
    if not numbers or table.is_large:
        return set()
    block = Block(table, estimates, list(rows), list(columns))
    keys = list(numbers)
    at = [rows[row] for row, _ in keys], [columns[column] for _, column in keys]
    given = np.array([number.value for number in numbers.values()])
    found = np.array([block.best.values[at], block.best.low[at], block.best.high[at]])
    found[:, given == block.measured[at]] = np.nan
    near = np.flatnonzero(np.abs(given - found[0]) <= 0.06 * np.abs(found[0]) + 0.5)
    exact = set()
    rounded = set()
    for place, (value, low, high) in zip(near.tolist(), found[:, near].T.tolist(), strict=True):
        key = keys[place]
        number = numbers[key]
        digits = len(f"{abs(number.value):.14e}".partition("e")[0].replace(".", "").rstrip("0"))
        if digits >= 7 and math.isclose(number.value, value, rel_tol=1e-9):
            exact.add(key)
            continue
        shown = replace(table.style_at(key), unit="", decimal=".").estimate(value, low, high)
        is_rounded = digits >= 3 and number.decimals >= 0 and round(value, number.decimals) == number.value
        if is_rounded or number.value == value or show_number(number._replace(unit="")) == shown:
            rounded.add(key)
    count = len(exact) + len(rounded)
    gaps = np.count_nonzero(~np.isnan(found[0]))
    unchanged = np.count_nonzero(given == block.measured[at])
    is_copy = 2 * count > gaps and (count > 1 or unchanged > 2)
    return exact | rounded if is_copy else exact


def repeats_note(count: int) -> str:
    """What to say of the estimates that were not entered."""
    return (
        f"Left {counted(count, 'cell')} as gaps, because they only repeat this sheet’s estimates. Type one to enter it."
    )


def _matches(table: Table, source: Source) -> dict[Side, dict[int, int]]:
    found = {}
    for side, labels in zip(SIDES, (source.rows, source.columns), strict=True):
        axis = table.axis(side)
        found[side] = {place: axis.ids[at] for place, at in match_labels(labels, axis.labels).items()}
    return found


def _is_same(old: Entry, new: Entry) -> bool:
    """A number is also the same as the rounded figure that is shown for it."""
    if not (isinstance(old, Number) and isinstance(new, Number)):
        return old == new
    if new.unit not in ("", old.unit):
        return False
    if math.isclose(old.value, new.value, rel_tol=1e-14):
        return True
    is_near = abs(old.value - new.value) <= 0.5
    return is_near and show_number(old) == show_number(new._replace(unit=old.unit), exact=True)
