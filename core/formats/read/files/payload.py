"""The JSON bodies that scripts send."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from ....combining import MAX_LAYERS
from ....errors import InputError
from ...censoring import BACKWARDS, NO_WIDTH
from ...entries import ABSENT, LIMIT, Entry, Number, Text
from ...facts import SIDES
from ...labels import unique_labels
from ...limits import check_facts, check_lines, checked_text
from ...numbers import read_entry
from ...records import Fact, Layer, Records
from ...source import Source
from ..choices import Choices


def read_payload(body: Any) -> Source:
    """{"rows", "columns", "values"} with null for gaps. Labels, "title" and "description" may be left out."""
    values = body.get("values") if isinstance(body, dict) else None
    if not isinstance(values, list) or not values or not all(isinstance(line, list) and line for line in values):
        raise InputError('The body must be a JSON object whose "values" is a list of rows, each a list of numbers.')
    check_lines(len(values), len(values[0]))
    rows = _labels(body, "rows", len(values))
    columns = _labels(body, "columns", len(values[0]))
    if len(rows) != len(values):
        raise InputError(f'"rows" has {len(rows)} labels, but "values" has {len(values)} rows.')
    entries: dict[tuple[int, int], Entry] = {}
    for i, line in enumerate(values):
        if len(line) != len(columns):
            raise InputError(f"values[{i}] has {len(line)} items, but there are {len(columns)} columns.")
        entries |= {(i, j): _number(value, f"values[{i}][{j}]") for j, value in enumerate(line) if value is not None}
    entries |= dict.fromkeys(_places(body.get("estimated"), True)) | dict.fromkeys(
        _places(body.get("weak"), ABSENT.reason), ABSENT
    )
    entries |= {(i, j): _number(value, f"measured[{i}][{j}]") for (i, j), value in _given(body.get("measured"))}
    entries |= {
        (i, j): _number(text, f"limits[{i}][{j}]")
        for (i, j), text in _items(body.get("limits"))
        if text is not None and entries.get((i, j)) is None
    }
    entries = {(i, j): entry for (i, j), entry in entries.items() if i < len(rows) and j < len(columns)}
    title, description = (_label(body.get(name, ""), f'"{name}"') for name in ("title", "description"))
    source = Source.of(rows, columns, entries, title=title, description=description)
    return _with_records(replace(source, facts=_facts(body, source)), body)


def _facts(body: dict[str, Any], source: Source) -> tuple[Fact, ...]:
    """From {name: a text or null for each line}, in "row_facts" and "column_facts"."""
    facts = []
    for side, lines in zip(SIDES, source.shape, strict=True):
        key = f"{side[:-1]}_facts"
        given = body.get(key) or {}
        if not isinstance(given, dict) or any(not isinstance(t, list) or len(t) != lines for t in given.values()):
            raise InputError(f'"{key}" must give each fact a list with one text or null for each {side[:-1]}.')
        for name, texts in given.items():
            known = {at: checked_text(_label(text, f'"{key}"')) for at, text in enumerate(texts) if text is not None}
            facts.append(Fact(name, side, {at: text for at, text in known.items() if text}))
    check_facts(len(facts))
    names = unique_labels([fact.name for fact in facts], "Fact")
    return tuple(fact._replace(name=name) for fact, name in zip(facts, names, strict=True))


def _with_records(source: Source, body: dict[str, Any]) -> Source:
    """With one line a cell, if the cells have counts or standard errors, or are those of one layer."""
    layer = body.get("layer") or {}
    if not isinstance(layer, dict) or len(layer) > MAX_LAYERS:
        raise InputError(f'"layer" must give a label for each of at most {MAX_LAYERS} names.')
    if not (layer or body.get("n") or body.get("standard_error")):
        return source
    statistic = Choices(statistic=_label(body.get("statistic", "mean"), '"statistic"')).statistic or "mean"
    records = Records.of_cells(source.numbers, source.texts)
    line_at = {place: line for line, place in enumerate(records.lines[["row", "column"]].tolist())}
    for key, field in (("n", "count"), ("standard_error", "error")):
        for (i, j), given in _given(body.get(key)):
            if not isinstance(number := _number(given, f"{key}[{i}][{j}]"), Number) or number.value < 0:
                raise InputError(f"{key}[{i}][{j}] must be a number that is not negative.")
            if number.value and (i, j) in line_at:
                records.lines[field][line_at[i, j]] = number.value
    labels = (unique_labels([_label(label, '"layer"')], "Label") for label in layer.values())
    layers = tuple(
        Layer(name, (label,)) for name, (label,) in zip(unique_labels(list(layer), "Layer"), labels, strict=True)
    )
    codes = np.zeros((len(records.lines), len(layers)), np.int32)
    return replace(source, records=replace(records, layers=layers, codes=codes), statistic=statistic)


class ListedCell(NamedTuple):
    """A script's entry for a cell, by its labels. `n` is the count that it rests on."""

    row: str
    column: str
    layers: dict[str, str]
    entry: Entry
    n: float | None


def read_cell_list(body: Any) -> list[ListedCell]:
    """From [{"row", "column", "value"}], where an item may also have "layers" and "n"."""
    if not isinstance(body, list):
        raise InputError('The body must be a JSON list of {"row", "column", "value"}.')
    return [_listed_cell(cell, f"item {place}") for place, cell in enumerate(body)]


def _listed_cell(cell: Any, where: str) -> ListedCell:
    if not isinstance(cell, dict) or not {"row", "column", "value"} <= cell.keys():
        raise InputError(f'{where.capitalize()} must have "row", "column" and "value".')
    row, column = (_label(cell[name], f'"{name}" of {where}').strip() for name in ("row", "column"))
    if not isinstance(layers := cell.get("layers") or {}, dict):
        raise InputError(f'"layers" of {where} must give a label for each layer’s name.')
    labels = {name: checked_text(_label(label, f'"layers" of {where}')) for name, label in layers.items()}
    entry = None if cell["value"] is None else _number(cell["value"], f'"value" of {where}')
    count = None if cell.get("n") is None else _number(cell["n"], f'"n" of {where}')
    if count is not None and not (isinstance(count, Number) and count.value > 0):
        raise InputError(f'"n" of {where} must be a number above zero.')
    return ListedCell(row, column, labels, entry, count.value if count else None)


def _places(lines: Any, wanted: object) -> list[tuple[int, int]]:
    """Where a part of the table JSON holds `wanted`. By these, a table that comes back has gaps for its estimates."""
    return [place for place, item in _items(lines) if item == wanted]


def _given(lines: Any) -> Iterator[tuple[tuple[int, int], Any]]:
    return ((place, item) for place, item in _items(lines) if item is not None)


def _items(lines: Any) -> Iterator[tuple[tuple[int, int], Any]]:
    rows = [(i, line) for i, line in enumerate(lines if isinstance(lines, list) else []) if isinstance(line, list)]
    return (((i, j), item) for i, line in rows for j, item in enumerate(line))


def _labels(body: dict[str, Any], name: str, count: int) -> list[str]:
    labels = body.get(name)
    if labels is None:
        return [""] * count
    if not isinstance(labels, list):
        raise InputError(f'"{name}" must be a list of labels.')
    return [_label(label, f"{name}[{place}]") for place, label in enumerate(labels)]


def _label(label: Any, where: str) -> str:
    if type(label) not in (str, int, float):
        raise InputError(f"{where} must be text.")
    return str(label)


def _number(value: Any, where: str) -> Entry:
    """A number, or a limit as text."""
    if isinstance(value, str) and isinstance(text := read_entry(value), Text):
        if text.reason == LIMIT:
            return text
        if text.reason in (BACKWARDS, NO_WIDTH):
            raise InputError(f"{where} is {text.text:.40}. {text.reason}")
    entry = read_entry(repr(value).removesuffix(".0")) if type(value) in (int, float) else None
    if entry is None:
        raise InputError(f'{where} must be a number or null, or a limit such as "<5", not {value!r:.40}.')
    if isinstance(entry, Text):
        raise InputError(f"{where} is {entry.text:.40}. {entry.reason}")
    return entry
