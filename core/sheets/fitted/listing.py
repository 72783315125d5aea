"""The cells of every layer, or the lines themselves, as one list for the writers."""

import math
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...estimate import MAX_CELLS, WEAKNESSES, Reason, RecordsModel
from ...formats import NUMBERS, Listing, Mark, Records, Source, combined_codes, limit_of, reread
from ..axis import Indices, locate
from ..table import Table
from .block import why_unused
from .estimates import Estimates


def needs_listing(table: Table) -> bool:
    """Whether it holds more than its grid can say."""
    return bool(table.records or table.facts)


def list_lines(table: Table) -> Listing:
    """The records of every layer, in the order in which they came. A plain table has one a cell."""
    source = table.whole.to_source()
    records = _records_of(source)
    order = np.argsort(records.lines["id"])
    records = replace(records, lines=records.lines[order], codes=records.codes[order])
    return Listing.unestimated(source, records, not np.isnan(records.lines["count"]).all())


def list_cells(table: Table, estimates: Estimates | None, most: int) -> Listing:
    """Every cell that has a line and, as far as `most` cells allow, the gaps: see `_gaps`."""
    table = table.whole
    source = table.to_source()
    records = _records_of(source)
    lines = records.lines
    of_lines = np.column_stack([lines["row"], lines["column"], records.codes[:, : len(records.layers)]])
    shape = *source.shape, *(len(layer.labels) for layer in records.layers)
    gaps = _gaps(of_lines, shape, most if records.layers else MAX_CELLS) if source.absent == "gaps" else of_lines[:0]
    every = np.vstack([of_lines, gaps])
    _, firsts, cell_of = np.unique(combined_codes(list(every.T)), return_index=True, return_inverse=True)
    cells = every[firsts]
    combined = _combined(records, cell_of[: len(lines)], cells, source.statistic)
    listing = Listing.unestimated(source, combined, table.has_counts)
    is_unused = combined.lines["mark"] == Mark.LEFT_OUT
    for cell, text in combined.texts.items():
        if limit_of(limit := reread(text, source.decimal)):
            listing.limits[cell] = limit.text
        else:
            listing.reasons[cell] = why_unused(text)
            is_unused[cell] = True
    if estimates:
        _estimate(listing, table, estimates, cells, np.flatnonzero(~is_unused))
    return listing


def standard_errors(lines: NDArray[Any], cell_of: Indices, cells: int, statistic: str) -> NDArray[np.float64]:
    """Of each cell's figure, where each of its values has one; NaN elsewhere. That of a mean stands for a median's."""
    has_value = ~np.isnan(lines["value"])
    counts = lines["count"][has_value]
    weights = np.where(np.isnan(counts) | (statistic == "sum"), 1, counts)
    totals = np.bincount(cell_of[has_value], weights, cells)
    shares = weights if statistic == "sum" else weights / totals[cell_of[has_value]]
    variances = np.bincount(cell_of[has_value], (shares * lines["error"][has_value]) ** 2, cells)
    return np.where(totals > 0, np.sqrt(variances), np.nan)


def _records_of(source: Source) -> Records:
    return source.records or Records.of_cells(source.numbers, source.texts)


def _gaps(listed: Indices, shape: tuple[int, ...], most: int) -> Indices:
    """All cells if they are few enough. Failing that, in each combination of layers that has lines, those rows by
    those columns that have one there. Failing that, none. Cells that are listed already may be among them."""
    if math.prod(shape) <= most:
        return np.indices(shape).reshape(len(shape), -1).T
    if len(shape) == 2 or not len(listed):
        return listed[:0]
    _, firsts, layer_of = np.unique(combined_codes(list(listed.T[2:])), return_index=True, return_inverse=True)
    (row_layer, rows), (column_layer, columns) = (
        np.divmod(np.unique(layer_of * shape[side] + listed[:, side]), shape[side]) for side in (0, 1)
    )
    widths = np.bincount(column_layer)[row_layer]
    if widths.sum() > most:
        return listed[:0]
    row = np.repeat(np.arange(len(rows)), widths)
    within = np.arange(len(row)) - (np.cumsum(widths) - widths)[row]
    column = np.searchsorted(column_layer, row_layer)[row] + within
    return np.column_stack([rows[row], columns[column], listed[firsts[row_layer[row]], 2:]])


def _combined(records: Records, cell_of: Indices, cells: Indices, statistic: str) -> Records:
    """One line for each of `cells`, with the figure and the count that its own lines combine to."""
    found = records.moved(cell_of, np.zeros_like(cell_of)).cells(statistic)
    numbers = np.zeros(len(cells), NUMBERS)
    numbers["value"] = np.nan
    numbers[found.numbers["row"]] = found.numbers
    numbers["row"], numbers["column"] = cells[:, :2].T
    texts = {cell: text for (cell, _), text in found.texts.items()}
    combined = Records.of(numbers, cells[:, 2:], layers=records.layers, texts=texts, names=records.names)
    combined.lines["count"][found.numbers["row"]] = found.counts
    combined.lines["error"] = standard_errors(records.lines, cell_of, len(cells), statistic)
    return combined


def _estimate(listing: Listing, table: Table, estimates: Estimates, cells: Indices, asked: Indices) -> None:
    """Write the best estimates of some of the cells, and the reasons and limits of those that are gaps."""
    known = dict(estimates.layers)
    codes_of = [locate(table.rows.ids, estimates.row_ids), locate(table.columns.ids, estimates.column_ids)]
    for name, labels in table.layers:
        code_of = {label: code for code, label in enumerate(known.get(name, labels))}
        codes_of.append(np.array([code_of[label] for label in labels]))
    codes = np.column_stack([each[cells[asked, axis]] for axis, each in enumerate(codes_of)])
    is_fitted = (codes >= 0).all(1)
    is_gap = np.isnan(listing.records.lines["value"])
    listing.reasons[asked[~is_fitted & is_gap[asked]]] = WEAKNESSES[Reason.LEFT_OUT]
    asked = asked[is_fitted]
    codes = codes[is_fitted]
    model = estimates.model
    if isinstance(model, RecordsModel):
        found = model.best_of_cells(codes, np.full(len(codes), np.inf))
    else:
        found = model.best(codes[:, 0], codes[:, 1])
    is_blank = found.is_weak & table.settings.blank_weak
    listing.best[:, asked] = np.where(is_blank, np.nan, [found.values, found.low, found.high])
    listing.reasons[asked] = np.where(is_gap[asked], WEAKNESSES[found.reason], listing.reasons[asked])
    if table.withheld:
        listing.limits[is_gap & ~np.isnan(listing.best[0]) & (listing.limits == "")] = table.settings.withheld
