"""How far a table's estimates can be trusted, in plain words. The page, the exports and the command share them."""

import math
import weakref
from collections import Counter
from collections.abc import Hashable
from dataclasses import dataclass
from threading import Condition

import numpy as np
from cachetools import LRUCache, cached

from ...estimate import DERIVATIONS, MAX_CELLS, Accuracy
from ...formats import ABSENT, ANY_DECIMALS, Mark, Style, combined_codes, counted, limit_of
from ..axis import SIDES
from ..table import Table
from ..wording import cell_name, entry_name, line_name, lines_name
from .block import Block
from .estimates import Estimates


@dataclass(frozen=True)
class Report:
    """The summary above the grid. Any of its sentences may be empty."""

    count: str  # How many cells are estimated.
    accuracy: str
    comparison: str  # With a column average.
    notes: list[str]

    @property
    def sentences(self) -> list[str]:
        """The summary as one line, then each note."""
        return [" ".join(filter(None, [self.count, self.accuracy, self.comparison])), *self.notes]


def _report_key(table: Table, estimates: Estimates, provisional: Estimates | None = None) -> Hashable:
    return weakref.ref(table), estimates.key, provisional is None


@cached(LRUCache(400), key=_report_key, condition=Condition())
def report(table: Table, estimates: Estimates, provisional: Estimates | None = None) -> Report:
    """Sum up a table's estimates. It is cached, since every window of a table that is scrolled to asks again.

    If they are of an earlier state, `provisional` tells which of their suspects still stand.
    """
    cells = math.prod(len(table.axis(side)) - len(table.spare(side)) for side in SIDES)
    warnings = [*_unread_text(table), *_suspects(table, provisional or estimates), *_left_out(table), *_limits(table)]
    if not len(table.whole.numbers) and table.hidden_below:
        return Report("No figures yet.", "", "", _combining(table))
    if not len(table.whole.numbers) and table.records:
        return Report("No answers yet.", "Share the answer link, or type some, and the gaps fill in.", "", warnings)
    if not len(table.whole.numbers):
        return Report("No numbers yet.", "Type or paste some, and the gaps fill in.", "", warnings)
    notes = [*warnings, *_combining(table), *estimates.model.notes]
    if len(table.numbers) == cells and not table.view.is_best:
        return Report("Nothing to fill: every cell is entered.", "", "", notes)
    if table.is_large:
        count = "{:,} values in {:,} rows and {:,} columns.".format(len(table.numbers), *table.shape)
        return Report(count, *_accuracy(table, estimates), notes)
    block = Block.whole(table, estimates)
    found = block.estimated
    shown = ~np.isnan(found.values)
    weak = int((shown & found.is_weak).sum())
    count = f"{shown.sum():,} of {cells:,} cells estimated{f', {weak:,} of them weakly' if weak else ''}."
    if not shown.any():
        count = "No gap has an estimate."
    elif table.view.is_best:
        gaps = counted(int((shown & np.isnan(block.measured)).sum()), "gap")
        count = (
            f"Best estimates of {counted(int((shown & ~np.isnan(block.measured)).sum()), 'measured cell')} and {gaps}."
        )
    if shown.any() and DERIVATIONS[found.reason[shown]].all():
        return Report(count, "Each follows from other cells.", "", notes)
    return Report(count, *(_accuracy(table, estimates) if shown.any() else ("", "")), notes)


def column_accuracy(table: Table, estimates: Estimates, column: int) -> str:
    """How far off the estimates in the column with this id typically are."""
    error, average_error = estimates.column_errors(column)
    if table.cell_styles.by_row:
        return "Its rows differ in unit, so it has no one figure for how far off it is."
    if math.isnan(error) or estimates.accuracy.verdict == "too_few":
        return "There are too few values to check this column’s estimates."
    style = table.styles[table.columns.position[column]]
    sentence = f"In this column, estimates are typically off by {_distance(style, error)}."
    if math.isnan(average_error):
        return sentence
    if average_error <= error:
        return f"{sentence} The column’s average does as well."
    return f"{sentence} Its average would be off by {_distance(style, average_error)}."


def overall_style(table: Table) -> Style:
    """The unit that most columns have, and the finest decimals."""
    if table.cell_styles.by_row:  # What sums up rows of several units has none.
        return Style(decimal=table.settings.decimal)
    used = [table.styles[j] for j in np.flatnonzero(np.bincount(table.positions[1]))] or [Style()]
    decimals = [style.decimals for style in used]
    unit = Counter(style.unit for style in used).most_common(1)[0][0]
    return Style(unit, ANY_DECIMALS if ANY_DECIMALS in decimals else max(decimals), table.settings.decimal)


def typical_error(table: Table, accuracy: Accuracy) -> str:
    """The one figure for how far off the estimates are, wherever it is shown; "" if there is none."""
    if accuracy.verdict == "too_few":
        return ""
    if accuracy.mixed_units or accuracy.miss is None:
        return _percent(accuracy.relative_miss)
    return _distance(overall_style(table), accuracy.miss)


def _percent(share: float | None) -> str:
    return "" if share is None else "under 1%" if share < 0.01 else f"{share:.0%}"


def _accuracy(table: Table, estimates: Estimates) -> tuple[str, str]:
    """The sentence on the typical error, and the one that compares it with a column average."""
    accuracy = estimates.accuracy
    style = overall_style(table)
    if accuracy.verdict == "too_few":
        return "", ""  # The model's notes say so, and what to type next.
    figure = typical_error(table, accuracy)
    no_better = accuracy.verdict == "no_better"
    if accuracy.mixed_units or accuracy.miss is None:
        by_column = "The columns differ in unit: select one for its own figure."
        comparison = "The rows differ in unit." if table.cell_styles.by_row else by_column
    else:
        if accuracy.relative_miss is not None and style.unit != "%":
            figure += f" ({_percent(accuracy.relative_miss)})"
        average = accuracy.average_miss
        comparison = "" if average is None else f"A column average would be off by {_distance(style, average)}."
        no_better |= average is not None and average <= accuracy.miss
    if no_better:
        comparison = f"That is no better than a {'row' if table.cell_styles.by_row else 'column'} average."
    return (
        f"If the gaps are like the known cells, estimates are typically off by {figure}." if figure else "",
        comparison,
    )


def _distance(style: Style, error: float) -> str:
    """Percentages differ by points: "off by 3%" would be read as a share of the value."""
    return style.roughly(error).replace("%", " points")


def _unread_text(table: Table) -> list[str]:
    keys = [key for key, text in table.texts.items() if text != ABSENT and key not in table.limits]
    if not keys:
        return []
    key = min(keys, key=lambda key: (table.rows.position[key[0]], table.columns.position[key[1]]))
    first = f"{entry_name(table, table.texts[key])} at {cell_name(table, key)}"
    more = f" and {counted(len(keys) - 1, 'other cell')}" if len(keys) > 1 else ""
    return [f"Not read as a number, and left out of the fit: {first}{more}."]


def _combining(table: Table) -> list[str]:
    """How the cells are made of lines, if any has several."""
    if fewest := table.hidden_below:
        return [
            f"A figure is the rounded {table.settings.statistic} of its answers, and moves once {fewest} more are in. "
            f"No single answer is shown: a cell with fewer than {fewest} is estimated without them."
        ]
    cells = table.combined
    if cells is None or cells.sizes.max(initial=0) < 2:
        return []
    noun = "answer" if (cells.counts == cells.sizes).all() else "figure"
    weighted = ", each weighted by its count" * (noun == "figure" and table.settings.statistic != "sum")
    return [
        f"A cell is the {table.settings.statistic} of its {noun}s{weighted}. There are {cells.sizes.sum():,} in all."
    ]


def _suspects(table: Table, estimates: Estimates) -> list[str]:
    if table.records:
        suspects = [(line.entry, line_name(table, line)) for line, _ in estimates.doubted_lines(table).values()]
    else:
        entries = table.entries_at(estimates.suspects())
        suspects = [(entry, cell_name(table, key)) for key, entry in entries.items() if entry]
    if not suspects:
        return []
    entry, place = suspects[0]
    more = f" and {counted(len(suspects) - 1, 'other value')}" if len(suspects) > 1 else ""
    return [f"Far from what the rest implies, so left out of the fit: {entry_name(table, entry)} at {place}{more}."]


def _left_out(table: Table) -> list[str]:
    lines = {side: [line for line in table.settings.left_out if line in table.axis(side)] for side in SIDES}
    parts = [lines_name(table, side, ids) for side, ids in lines.items() if ids]
    values = table.records.lines[table.records.in_layer(table.view.layer)] if table.records else table.numbers
    if cells := int((values["mark"] == Mark.LEFT_OUT).sum()):
        parts.append(counted(cells, "value"))
    return [f"Left out of the fit: {', '.join(parts)}."] if parts else []


def _limits(table: Table) -> list[str]:
    notes = []
    if table.limits:
        example = entry_name(table, next(iter(table.limits.values())))
        notes.append(f"Estimates keep to the limits in {counted(len(table.limits), 'cell')}, such as {example}.")
    lower = -math.inf if table.settings.lower is None else table.settings.lower
    upper = math.inf if table.settings.upper is None else table.settings.upper
    for key, text in table.limits.items():
        if (ends := limit_of(text)) and not ends.reaches(lower, upper):
            cell = f"{entry_name(table, text)} at {cell_name(table, key)}"
            notes.append(f"{cell} cannot lie within the bounds that are set under Methods. Change one of the two.")
            break
    if count := _limits_beside_numbers(table):
        notes.append(f"A cell with numbers leaves out its answers that are only limits: {count:,} in all.")
    if table.withheld:
        limit = table.settings.withheld_as_written
        notes.append(f"Every {'other ' * bool(table.limits)}gap is taken to be withheld for being {limit}.")
    elif table.settings.withheld:
        notes.append(f"The limit of all gaps is not applied: the table has more than {MAX_CELLS:,} cells.")
    return notes


def _limits_beside_numbers(table: Table) -> int:
    """How many lines hold a limit in a cell, of one layer, in which another line holds a number."""
    records = table.records
    ids = [line for line, text in records.texts.items() if limit_of(text)] if records else []
    if not (records and ids):
        return 0
    lines = records.lines
    cell = combined_codes([*table.line_positions, *records.codes[:, : len(records.layers)].T])
    return int(np.isin(cell[np.isin(lines["id"], ids)], cell[~np.isnan(lines["value"])]).sum())
