"""Fill the gaps in a sparse table's totals from the estimates of their parts."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from ..arrays import Flags, Floats, Indices, Tick
from ..model import Model, Prediction
from ..totals import fill_total
from .known import CellSet

MOST_PARTS = 30_000_000  # With more cells than this to add up, a total's gaps stay blank.
CELLS_AT_ONCE = 250_000
EXAMPLES = 100  # Known totals enough to tell a sum from an average.


@dataclass(frozen=True, eq=False)
class Sums:
    cells: CellSet
    filled: Floats  # (3, cells): estimate, low, high


def no_sums(height: int, width: int) -> Sums:
    return Sums(CellSet.of(np.empty(0, np.intp), height, width), np.empty((3, 0)))


def summed(model: Model, tick: Tick) -> Sums:
    height, width = len(model.total_rows), len(model.total_columns)
    down = _along(model.predict, model.total_rows, model.total_columns, tick)
    across = _along(lambda line, other: model.predict(other, line), model.total_columns, model.total_rows, tick)
    found = [(row * width + columns, filled) for row, columns, filled in down]
    found += [(rows * width + column, filled) for column, rows, filled in across]
    if not found:
        return no_sums(height, width)
    keys, filled = (np.concatenate(arrays, -1) for arrays in zip(*found, strict=True))
    if model.bounds[0] >= 0:  # A total may pass its parts' bounds, but it keeps their sign.
        filled = np.maximum(filled, 0)
    order = np.argsort(keys)
    order = order[~np.isnan(filled[0, order])]
    return Sums(CellSet.of(keys[order], height, width), filled[:, order])


def _along(
    predict: Callable[[Indices, Indices], Prediction], totals: Flags, crossing: Flags, tick: Tick
) -> Iterator[tuple[int, Indices, Floats]]:
    """For each total line: the line, its gaps, and their estimates (3, gaps)."""
    parts, others, allowed = np.flatnonzero(~totals), np.flatnonzero(~crossing), MOST_PARTS
    for line in np.flatnonzero(totals):
        total = predict(np.asarray(line), others).values
        gaps, known = np.flatnonzero(np.isnan(total)), np.flatnonzero(~np.isnan(total))
        asked = np.append(gaps, known[:: len(known) // EXAMPLES + 1])
        if len(gaps) and len(known) and len(parts) * len(asked) <= allowed:
            allowed -= len(parts) * len(asked)
            wholes = []
            for some in np.array_split(asked, min(len(parts) * len(asked) // CELLS_AT_ONCE + 1, len(asked))):
                tick(0)
                wholes.append(_added(predict(parts[:, None], others[some])))
            yield int(line), others[gaps], fill_total(total[asked], np.hstack(wholes)[:, None])[:, : len(gaps)]


def _added(parts: Prediction) -> Floats:
    """(3, columns): all the rows as one, with their reaches added in quadrature."""
    whole = np.where(np.isnan(parts.values).all(0), np.nan, np.nansum(parts.values, 0))
    blank = np.isnan(parts.values)
    below, above = (np.hypot.reduce(np.where(blank, 0, end - parts.values), 0) for end in (parts.low, parts.high))
    return np.array([whole, whole - below, whole + above])
