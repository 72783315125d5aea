"""What a change did to the things that people type: cells, answers, labels, facts and settings."""

from collections.abc import Collection, Iterable, Sequence
from itertools import islice
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..formats import Entry, Line, Number, Text, shortened
from .axis import LABELS, NOUNS, SIDES, Side
from .record_steps import SetFacts, SetLines
from .settings import SETTING_NAMES
from .steps import Delete, Insert, Rename, Replace, SetCells, SetSetting, Step
from .table import Key, Table
from .wording import entry_name

_QUOTED_LETTERS = 200


class LineField(NamedTuple):
    """The entry of one of the records. It starts as the field of its cell does."""

    first: int
    second: int
    id: int
    labels: tuple[str, ...]


class FactField(NamedTuple):
    """What a fact says of a row or column. It starts as the field of that line's label does."""

    first: int
    second: int
    name: str


# A setting's name, or two ids in rising order, so that a transpose changes no field. A label is (LABELS, its line).
Field = str | tuple[int, int] | LineField | FactField


class Difference(NamedTuple):
    """A field's value before and after a change."""

    old: Any
    new: Any


def field_at(key: Key) -> tuple[int, int]:
    """The field of a cell."""
    return key if key[0] < key[1] else (key[1], key[0])


def line_field(line_id: int, lines: tuple[Line | None, Line | None]) -> LineField:
    """The field of one of the records, from its old and new state."""
    line = next(filter(None, lines))
    return LineField(*field_at((line.row, line.column)), line_id, line.labels)


def differences(steps: Iterable[Step], among: Collection[Field] = ()) -> dict[Field, Difference]:
    """The net effect of `steps`, marks aside. Of a replaced table, only the fields in `among` are compared."""
    found: dict[Field, Difference] = {}
    for step in steps:
        for field, (old, new) in _written(step, among).items():
            found[field] = Difference(found[field].old if field in found else _unmarked(old), _unmarked(new))
    return {field: difference for field, difference in found.items() if difference.old != difference.new}


def list_differences(table: Table, steps: Sequence[Step], most: int) -> tuple[list[tuple[str, str, str]], int]:
    """The name, old value and new value of the first fields that `steps` changed to make `table`, and their count."""
    replaced = [step for step in steps if isinstance(step, Replace)]
    unlisted = 0
    if replaced:
        found, unlisted = _replaced(Replace(replaced[0].old, table), most)
    else:
        found = differences(steps)
    names = Namer(table, steps)
    lines = [
        (names.field(field), names.value(field, old), names.value(field, new))
        for field, (old, new) in islice(found.items(), most)
    ]
    return lines, len(found) + unlisted


class Namer:
    """Puts fields and values into words. It also knows the lines that `steps` took from the table."""

    def __init__(self, table: Table, steps: Sequence[Step] = ()) -> None:
        self._table = table
        self._tables = [table, *(step.old for step in steps if isinstance(step, Replace))]
        self._gone = {
            line: (step.side, label)
            for step in steps
            if isinstance(step, Insert | Delete)
            for _, line, label in step.lines
        }

    def field(self, field: Field) -> str:
        """As in "North / Law" or "the title"."""
        if isinstance(field, str):
            return f"the {SETTING_NAMES[field]}"
        if isinstance(field, FactField):
            return f"the {shortened(field.name)} of “{shortened(self._line(field.second)[1])}”"
        if field[0] == LABELS:
            return f"a {NOUNS[self._line(field[1])[0]].lower()}’s label"
        lines = sorted(map(self._line, field[:2]), key=lambda line: SIDES.index(line[0]))
        layers = field.labels[: len(self._table.layers)] if isinstance(field, LineField) else ()
        return " / ".join(map(shortened, [*(label for _, label in lines), *layers]))

    def value(self, field: Field, value: Any) -> str:
        """A value of that field, as a message quotes it."""
        if isinstance(value, Number | Text) or (value is None and not isinstance(field, str) and field[0] != LABELS):
            return entry_name(self._table, value)
        if isinstance(value, bool):
            return "on" if value else "off"
        return "nothing" if value in (None, "") else f"“{shortened(str(value), _QUOTED_LETTERS)}”"

    def _line(self, line: int) -> tuple[Side, str]:
        for table in self._tables:
            if side := table.side_of(line):
                return side, table.axis(side).label(line)
        return self._gone.get(line, ("rows", "a deleted line"))


def _written(step: Step, among: Collection[Field]) -> dict[Field, tuple[Any, Any]]:
    if isinstance(step, SetCells):
        return {field_at(key): pair for key, pair in step.cells.items()}
    if isinstance(step, SetLines):
        pairs = step.lines.items()
        return {line_field(key, (old, new)): (old and old.entry, new and new.entry) for key, (old, new) in pairs}
    if isinstance(step, SetFacts):
        return {FactField(LABELS, line, step.name): (old, new) for line, old, new in step.values}
    if isinstance(step, Rename):
        return {(LABELS, line): (old, new) for line, old, new in step.labels}
    if isinstance(step, Delete):
        return {(LABELS, line): (label, None) for _, line, label in step.lines}
    if isinstance(step, SetSetting) and step.name in SETTING_NAMES:
        return {step.name: (step.old, step.new)}
    if isinstance(step, Replace) and among:
        matches = _matching_lines(step)
        matched = {field: _matched(field, matches) for field in among}
        old = _values_at(step.old, among)
        new = _values_at(step.new, matched.values())
        return {field: (old.get(field), new.get(matched[field])) for field in among}
    return {}


def _matching_lines(step: Replace) -> dict[int, int]:
    """For each old line, the new one with its id or else its label. An import gives every line a fresh id."""
    matches = {}
    for side in SIDES:
        by_label = {label: line for line, label in step.new.axis(side).lines()}
        for line, label in step.old.axis(side).lines():
            if match := line if step.new.side_of(line) else by_label.get(label):
                matches[line] = match
    return matches


def _matched(field: Field, matches: dict[int, int]) -> Field:
    if isinstance(field, str | LineField):
        return field
    first, second = field_at((matches.get(field[0], field[0]), matches.get(field[1], field[1])))
    return field._replace(second=second) if isinstance(field, FactField) else (first, second)


def _values_at(table: Table, fields: Iterable[Field]) -> dict[Field, Any]:
    values: dict[Field, Any] = {}
    keys = []
    lines = {}
    for field in fields:
        if isinstance(field, str):
            values[field] = getattr(table.settings, field)
        elif isinstance(field, LineField):
            lines[field.id] = field
        elif isinstance(field, FactField):
            values[field] = fact.values.get(field.second, "") if (fact := table.fact(field.name)) else ""
        elif field[0] != LABELS:
            keys.append(field if field[0] in table.rows else (field[1], field[0]))
        elif side := table.side_of(field[1]):
            values[field] = table.axis(side).label(field[1])
    for key, entry in table.entries_at(keys).items():
        values[field_at(key)] = entry
    for line_id, line in table.lines_by_id(lines).items():
        values[lines[line_id]] = line.entry
    return values


def _replaced(step: Replace, most: int) -> tuple[dict[Field, Difference], int]:
    """How two tables differ, with at most `most` of the numbers, and how many more of those there are."""
    matches = _matching_lines(step)
    ids = [[matches.get(line, line) for line in step.old.axis(side).ids] for side in SIDES]
    old = step.old.with_ids(*ids)
    lines = np.unique([*ids[0], *ids[1], *step.new.rows.ids, *step.new.columns.ids])
    unshared = np.setxor1d(_cell_codes(old, lines), _cell_codes(step.new, lines), assume_unique=True)
    places = np.unique(unshared.real.astype(np.int64))
    first, second = lines[np.array(np.divmod(places[:most], len(lines)))].tolist()
    origins = {new: line for line, new in matches.items()}
    labels = [(LABELS, line) for line in (*ids[0], *ids[1])]
    keys = [*zip(first, second, strict=True), *old.texts, *step.new.texts, *labels]
    fields: list[Field] = [*(_matched(key, origins) for key in keys), *SETTING_NAMES]
    return differences([step], fields), max(len(places) - most, 0)


def _cell_codes(table: Table, lines: NDArray[np.int64]) -> NDArray[np.complex128]:
    """Each number with its place as one complex number, so that numpy can compare two tables' sets of them."""
    rows = np.searchsorted(lines, table.numbers["row"])
    columns = np.searchsorted(lines, table.numbers["column"])
    places = np.minimum(rows, columns) * len(lines) + np.maximum(rows, columns)
    return np.asarray(places + 1j * table.numbers["value"])


def _unmarked(value: Entry | str) -> Entry | str:
    return value._replace(mark=0) if isinstance(value, Number) and value.mark else value
