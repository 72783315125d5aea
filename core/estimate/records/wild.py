"""Find the lines that lie too far from what the others imply. These, and only these, are left out of the fit."""

from typing import NamedTuple

import numpy as np

from ..numerics.arrays import Flags, Floats, Indices
from .summary import ScaledLines

_MOST_LINES = 100
_THRESHOLD = 4.0  # In standard deviations.
_OVER_THE_TAIL = 1.8  # Times the score that one line in 40 exceeds. For normal errors, this is the threshold again.
_LEAST_RATIO = 2.0  # However regular the lines are, one that is less far off is no slip.


class WildLines(NamedTuple):
    """The most doubtful first."""

    lines: Indices
    implied: Floats


def find_wild(
    lines: ScaledLines, expected: Floats, variance: Floats, within: Floats, confirmed: Flags, threshold: float = 1
) -> WildLines:
    """Test each line against its cell's `expected` score, which has the `variance`, and against its fellow lines.

    `within` is the variance of one answer in each cell. A `threshold` above 1 asks for more evidence.
    """
    cell = lines.owner.index
    fellows = lines.owner.count[cell] - 1
    sampling = within[cell] / lines.weights
    at_lines = lines.scale_at(lines.cells[cell])
    stated = lines.errors / at_lines.slope(lines.values) / at_lines.sd
    sampling = np.where(np.isnan(stated), sampling, np.minimum(stated, 100) ** 2)
    # Of two lines, each is the other's witness. Of more, it is their median.
    witness = np.where(fellows == 1, lines.owner.sum(lines.z)[cell] - lines.z, lines.medians()[cell])
    trust = fellows * variance[cell] / (fellows * variance[cell] + 1.3 * sampling + 1e-12)
    implied_z = expected[cell] + trust * (witness - expected[cell])
    scores = np.abs(lines.z - implied_z) / np.sqrt((1 - trust) * variance[cell] + sampling + 1e-12)
    scores[(fellows == 1) & (np.abs(lines.z - expected[cell]) <= np.abs(witness - expected[cell]))] = 0

    # Where many are far off, that is the data's nature.
    tail = len(scores) - 1 - min(max(3, len(scores) // 40), len(scores) - 1)
    least = threshold * max(_THRESHOLD, _OVER_THE_TAIL * np.partition(scores, tail)[tail])
    found = np.flatnonzero((scores > least) & ~confirmed)
    implied = lines.scale_at(lines.cells[cell[found]]).inverse(implied_z[found])
    values = lines.values[found]
    is_far = np.abs(values - implied) >= (1 - 1 / _LEAST_RATIO) * np.maximum(np.abs(values), np.abs(implied))
    order = np.argsort(-scores[found], kind="stable")
    order = order[is_far[order]][: max(_MOST_LINES, len(scores) // 100)]
    return WildLines(found[order], implied[order])
