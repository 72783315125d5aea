"""Move a fitted row's settled estimates by as much as its edits move the row model's.

The row model is simpler than the fit, so its own numbers would make every estimate jump, and jump back with the next
fit. The difference of two of its answers is 0 for a row that has not changed.
"""

from typing import NamedTuple

import numpy as np

from ..numerics.arrays import Flags, Floats
from .row_model import RowModel

_WILD = 4  # Standard deviations


class SettledRow(NamedTuple):
    """What a fit says of one of its rows."""

    numbers: Floats  # (3, columns): estimate, low and high; NaN where the row had a value
    known: Flags  # (columns,): the values that were fitted
    suspect: Flags  # Those that were left out as typos
    sums: Floats  # (rank,): the row model's sums of the fitted values


def follow_edits(model: RowModel, settled: SettledRow, values: Floats) -> Floats:
    """Estimate, low and high (3, columns) of the row that now holds `values` (columns,)."""
    before = model.belief((settled.known & ~np.isnan(model.mean))[None], settled.sums[None])
    old_mean = model.expected(before)[0]
    old_sd = np.sqrt(model.variance(before)[0])
    scores = model.deviations(settled.numbers)
    # A new value is news only as far as it differs from the settled estimate.
    deviations = model.deviations(values) - np.nan_to_num(scores[0] - old_mean)
    deviations[settled.suspect & (np.abs(deviations - old_mean) > old_sd)] = np.nan

    after = model.belief(~np.isnan(deviations)[None], model.sums(deviations[None]))
    mean = model.expected(after)[0]
    sd = np.sqrt(model.variance(after)[0])
    moved = scores[0] + mean - old_mean + (scores - scores[0]) * sd / old_sd
    # As a difference, since the scale clips what lies far out.
    numbers = settled.numbers + model.scale.inverse(model.mean + moved) - model.scale.inverse(model.mean + scores)
    return np.where(np.isnan(scores[0]), model.ranges(mean, sd), numbers)
