"""For the Why tab: where the best estimate of a table with layers, counts or facts comes from, in plain words."""

from typing import NamedTuple

import numpy as np

from ..bridge import formats, insights, sheets
from .exploration import Exploration

_MOST_LAYERS = 8


class Step(NamedTuple):
    """One part of a cell's number."""

    amount: float
    words: str  # What kind of part it is,
    name: str  # and what it comes from.
    follows_best: bool = False  # The parts before it add up to the best estimate.


class InLayer(NamedTuple):
    """What was measured for a row and column in one layer."""

    name: str
    value: float
    figure: str
    basis: str


def best_cell(sheet: Exploration, key: tuple[int, int]) -> formats.Cell:
    """The cell as the grid shows it under "Best estimate"."""
    table = sheet.table.viewed(sheet.table.view._replace(is_best=True))
    return sheets.Block(table, sheet.fit.estimates, key[:1], key[1:]).cells[0][0]


def steps(sheet: Exploration, key: tuple[int, int], breakdown: insights.Breakdown, cell: formats.Cell) -> list[Step]:
    """From the typical figure to the one that the grid shows."""
    found = [Step(breakdown.typical, "", "Typical figure")]
    found += [Step(part.amount, *_naming(sheet, key, part, cell)) for part in breakdown.contributions]
    if not isinstance(cell.entry, formats.Number):
        return found
    rest = cell.entry.value - breakdown.best
    if sheet.table.records:
        name = "Put down to chance in its answers" if sheet.is_of_samples else "Put down to noise in its figure"
        if any(line[:2] == key for line, _ in sheet.fit.doubted_lines(sheet.table).values()):
            name = "Put down to a typo, and to chance"
        return [*found, Step(rest, "", name, follows_best=True)]
    # A plain table shows no best estimates, so an entered value's own part goes all the way.
    own = found.pop().amount if breakdown.contributions[-1].source == "own" else 0
    return [*found, Step(own + rest, "", "Particular to this pair")]


def _naming(
    sheet: Exploration, key: tuple[int, int], part: insights.Contribution, cell: formats.Cell
) -> tuple[str, str]:
    table = sheet.table
    nouns = sheets.nouns(table)
    match part.source:
        case "fact":
            fact = table.fact(part.fact)
            return part.fact, fact.values.get(key[fact.side == "columns"], "not given") if fact else ""
        case "row":
            return nouns["rows"].one.capitalize(), table.rows.label(key[0])
        case "column":
            return nouns["columns"].one.capitalize(), table.columns.label(key[1])
        case "layers" if table.view.layer:
            return "The layer", f"{' / '.join(filter(None, table.view.layer))}, and this pair in the other layers"
        case "layers":
            return "", "Its mix of layers, and what they show of this pair"
        case "own" if isinstance(sheet.table.entries_at([key])[key], formats.Number):
            count = sheets.count_words(sheets.Block(table, None, key[:1], key[1:]).counts[0, 0])
            return "", f"Its own answers ({count})" if count else "Its own figure"
        case "own":
            return "", "Its limit"
    like = f"How similar {nouns['rows'].many} fare in similar {nouns['columns'].many}"
    is_bound = not table.records and cell.estimated and (cell.derivation or table.limit_at(key))
    return "", f"{like}, and what it must keep to" if is_bound else like


def in_layers(sheet: Exploration, key: tuple[int, int]) -> list[InLayer]:
    """The best measured of the pair's cells in the other layers or, if all are pooled, in any."""
    table = sheet.table
    task = sheets.Task.of(table)
    row = sheet.code("rows", key[0])
    column = sheet.code("columns", key[1])
    if not table.layers or task.observations.records is None or row is None or column is None:
        return []
    codes, figures, counts = insights.in_layers(task.observations.records, row, column)
    found = []
    for place in np.argsort(-counts, kind="stable").tolist():
        labels = tuple(layer.labels[code] for layer, code in zip(task.layers, codes[place], strict=True))
        if not (table.view.layer and table.view.shows(formats.Line(*key, labels, None))):
            value = float(figures[place])
            basis = sheets.count_words(counts[place]) if table.has_counts else ""
            found.append(InLayer(" / ".join(labels), value, sheet.style(key).roughly(value, 4), basis))
    return sorted(found[:_MOST_LAYERS], key=lambda each: formats.natural_order(each.name))
