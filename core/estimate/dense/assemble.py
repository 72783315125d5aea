"""Put an estimator's results back into the whole table, and fill the empty steps, which it never saw.

`filled` is (3, rows, columns) throughout: estimate, low and high.
"""

import numpy as np
from numpy.typing import NDArray

from ..numerics.arrays import Floats, Indices, nan_mean
from ..observations import Observations
from ..structure import LineStructure, Reason, Structure


def assemble(observations: Observations, structure: Structure, fitted: Floats) -> tuple[Floats, NDArray[np.uint8]]:
    """The estimates (3, rows, columns) and the reasons of the whole table, from the `fitted` lines' estimates.

    Observed cells are NaN in the result.
    """
    table = observations.triplets().to_dense()
    rows = np.arange(len(observations.rows))[:, None]
    columns = np.arange(len(observations.columns))
    absent_rows, absent_columns = observations.absent.T
    observed = ~np.isnan(table)

    filled = fitted
    if fitted.shape[1:] != table.shape:
        filled = np.full((3, *table.shape), np.nan)
        inner_rows, inner_columns = np.ix_(structure.rows.fitted, structure.columns.fitted)
        filled[:, inner_rows, inner_columns] = fitted
    if structure.rows.empty_steps.any() or structure.columns.empty_steps.any():
        filled = np.where(observed & ~structure.in_total(rows, columns), table, filled)
        filled[:, absent_rows, absent_columns] = np.nan
        _fill_empty_steps(structure.columns, filled.mT)
        _fill_empty_steps(structure.rows, filled)
    # Adding NaN blanks the observed cells several times faster than a mask does.
    filled = filled + np.where(observed, np.nan, 0)
    np.maximum(filled, structure.bounds.floor, out=filled)
    np.minimum(filled, structure.bounds.upper, out=filled)
    filled[:, absent_rows, absent_columns] = np.nan

    reasons = structure.reasons(rows, columns, blank=np.isnan(filled[0]) & ~observed)
    reasons *= ~observed
    reasons[absent_rows, absent_columns] = Reason.ABSENT
    return filled, reasons


def _fill_empty_steps(rows: LineStructure, filled: Floats) -> None:
    """Fill the rows that are empty steps, in place."""
    if rows.steps is not None and rows.empty_steps.any():
        filled[:, rows.empty_steps] = _interpolated(filled, rows, rows.steps)


def _interpolated(filled: Floats, rows: LineStructure, steps: Floats) -> Floats:
    """(3, empty steps, columns): the straight line between the steps on either side, with a Brownian bridge's range."""
    present, following = rows.brackets()
    before = present[following - 1]
    after = present[following]
    line, variance = _bridge(filled, steps, before, np.flatnonzero(rows.empty_steps), after)
    # How far the present steps lie from the line between their own neighbours says how far an empty one may.
    check, check_variance = _bridge(filled, steps, present[:-2], present[1:-1], present[2:])
    roughness = np.sqrt(nan_mean((check[0] - filled[0, present[1:-1]]) ** 2 / check_variance))
    rise = np.abs(filled[0, after] - filled[0, before])
    half_width = np.hypot((1.7 + 4 / len(present)) * roughness * np.sqrt(variance), rise / len(present))
    values, low, high = line
    return np.array([values, values - np.hypot(values - low, half_width), values + np.hypot(high - values, half_width)])


def _bridge(filled: Floats, steps: Floats, before: Indices, at: Indices, after: Indices) -> tuple[Floats, Floats]:
    """The straight line from rows `before` to rows `after`, read at rows `at`; and a random walk's variance there."""
    since = (steps[at] - steps[before])[:, None]
    until = (steps[after] - steps[at])[:, None]
    line = (until * filled[:, before] + since * filled[:, after]) / (since + until)
    return line, since * until / (since + until)
