"""A table that is too large to draw cell by cell, as the averages of its entered values in blocks."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..bridge import formats, sheets
from . import colours
from .heatmap import Heatmap, Lines, Texts

_MOST_BINS = {"rows": 60, "columns": 50}


class _Bins(NamedTuple):
    """Runs of lines that are drawn as one."""

    first_lines: list[int]  # The id of each bin's first line
    names: list[str]
    of_value: sheets.axis.Indices  # The bin of each value


def overview(
    table: sheets.Table,
    estimates: sheets.Estimates | None,
    lines: dict[sheets.Side, Sequence[int]],
    order: str,
) -> Heatmap | None:
    """The overview of the lines with these ids. None if they hold no value."""
    row_places = _places(table, estimates, "rows", lines["rows"])
    column_places = _places(table, estimates, "columns", lines["columns"])
    counted = table.fitted & (row_places >= 0) & (column_places >= 0)
    if not counted.any():
        return None
    values = table.numbers["value"][counted]
    style = sheets.overall_style(table)
    key = "Each block is the average of its entered values."
    if estimates and estimates.accuracy.mixed_units:
        side, places = ("rows", row_places) if table.cell_styles.by_row else ("columns", column_places)
        values = _standardised(values, places[counted])
        style = formats.Style(decimal=style.decimal)
        key = f"Each block is the average of its entered values, in standard deviations from their {side}’ means."

    rows = _bins(table, "rows", lines["rows"], row_places[counted], values, order)
    columns = _bins(table, "columns", lines["columns"], column_places[counted], values, order)
    shape = (len(rows.names), len(columns.names))
    block_of_value = rows.of_value * shape[1] + columns.of_value
    counts = np.bincount(block_of_value, minlength=shape[0] * shape[1]).reshape(shape)
    means = _means(values, block_of_value, counts.size).reshape(shape)
    hover = [[_average(means[i, j], counts[i, j], style) for j in range(shape[1])] for i in range(shape[0])]
    # A block of one or two values would set the ends of the scale by luck.
    colouring = colours.sequential(means, counts >= np.median(counts), lambda tick: style.roughly(tick, 12), "table")
    return Heatmap(
        Lines(rows.first_lines, rows.names),
        Lines(columns.first_lines, columns.names),
        colouring,
        colours.VALUES,
        is_estimate=np.zeros(shape, bool),
        note=key,
        texts=Texts([], hover),
    )


def _places(
    table: sheets.Table, estimates: sheets.Estimates | None, side: sheets.Side, lines: Sequence[int]
) -> sheets.axis.Indices:
    """For each of the table's numbers, where its line is in `lines`; -1 if it is not there, or is a total."""
    ids = np.array(table.axis(side).ids)
    is_total = np.isin(ids, estimates.totals(side) if estimates else [])
    return np.where(is_total, -1, sheets.axis.locate(ids, lines))[table.positions[side == "columns"]]


def _bins(
    table: sheets.Table,
    side: sheets.Side,
    lines: Sequence[int],
    places: sheets.axis.Indices,
    values: colours.Floats,
    order: str,
) -> _Bins:
    axis = table.axis(side)
    arranged = np.arange(len(lines))
    if order == "label":
        arranged = np.array(formats.natural_argsort([axis.label(line) for line in lines]))
    elif order == "average":
        arranged = np.argsort(-_means(values, places, len(lines)), kind="stable")
    groups = np.array_split(arranged, min(_MOST_BINS[side], len(lines)))
    first_lines = [lines[group[0]] for group in groups]
    sizes = [len(group) for group in groups]
    names = [
        axis.label(first) + (f" and {size - 1:,} more" if size > 1 else "")
        for first, size in zip(first_lines, sizes, strict=True)
    ]
    bin_of_line = np.repeat(np.arange(len(groups)), sizes)[np.argsort(arranged)]
    return _Bins(first_lines, names, bin_of_line[places])


def _average(mean: float, count: int, style: formats.Style) -> str:
    if not count:
        return "No values"
    return f"<b>{style.roughly(float(mean), 3)}</b> on average, of {formats.counted(int(count), 'value')}"


def _means(values: colours.Floats, groups: sheets.axis.Indices, length: int = 0) -> colours.Floats:
    """The mean of each group; NaN for an empty one."""
    counts = np.bincount(groups, minlength=length)
    return np.bincount(groups, values, length) / np.where(counts > 0, counts, np.nan)


def _standardised(values: colours.Floats, columns: sheets.axis.Indices) -> colours.Floats:
    deviations = values - _means(values, columns)[columns]
    sd = np.sqrt(_means(deviations**2, columns))[columns]
    return deviations / np.where(sd > 0, sd, 1)
