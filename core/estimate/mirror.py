"""Where rows and columns are the same things, as in flows and distances, the cell B-A tells about A-B."""

from collections.abc import Sequence

import numpy as np

from .arrays import Floats, Indices, others_mean
from .effects import Effects
from .grid import Opinion


def mirrored(effects: Effects, base: Opinion, rows: Sequence[str], columns: Sequence[str]) -> list[Opinion]:
    """`base` plus a share of its miss on the opposite cell, and that cell's value; none if labels do not pair up."""
    column_of_row, row_of_column = _partners(rows, columns)[:, None], _partners(columns, rows)
    if (row_of_column >= 0).sum() < max(3, min(len(rows), len(columns)) / 2):
        return []
    z, opposite = effects.z, (row_of_column, column_of_row)
    has_opposite = (column_of_row >= 0) & (row_of_column >= 0) & (column_of_row != np.arange(len(columns)))
    there = has_opposite * effects.known[opposite]
    pairs, miss = there * effects.known, z - base.mean
    echo = miss[opposite] * there
    share = np.clip((echo * miss * pairs).sum() / ((echo**2 * pairs).sum() + 1e-12), -1, 1)
    # One end of a pair may send more than it receives.
    lean = sum(others_mean(z - z[opposite], pairs, axis, 1) for axis in (0, 1))

    def opinion(mean: Floats) -> Opinion:
        gain = ((np.abs(z - mean) * pairs).sum() + 1e-12) / ((np.abs(miss) * pairs).sum() + 1e-12)
        return Opinion(mean, base.spread * np.where(there, gain + 1e-3, 1))

    return [opinion(base.mean + share * echo), opinion(np.where(there, z[opposite] + lean, base.mean))]


def _partners(labels: Sequence[str], others: Sequence[str]) -> Indices:
    index = {label.casefold(): k for k, label in enumerate(others)}
    return np.array([index.get(label.casefold(), -1) for label in labels])
