"""Find the lines that lie too far from what the others imply. These, and only these, are left out of the fit."""

from typing import NamedTuple

import numpy as np

from ...numerics.arrays import Flags, Floats, Indices
from .summary import ScaledLines

_THRESHOLD = 4.0  # In standard deviations.
_OVER_THE_TAIL = 1.8  # Times the score that one line in 40 exceeds. For normal errors, this is the threshold again.
_MOST_WILD = 100  # Or one line in a hundred, if that is more.
_MOST_POINTS = 20
_LEAST_RATIO = 2.0  # However regular the lines are, one that is less far off is no slip.


class WildLines(NamedTuple):
    """The most doubtful first."""

    lines: Indices
    implied: Floats


def find_wild(lines: ScaledLines, expected: Floats, variance: Floats, within: Floats) -> WildLines:
    """Test each line against its cell's `expected` score, which has the `variance`, and against its fellow lines.

    `within` is the variance of one answer in each cell.
    """
    cell = lines.owner.index
    fellows = lines.owner.count[cell] - 1
    sampling = within[cell] / lines.weights
    at_lines = lines.scale_at(lines.cells[cell])
    stated = lines.errors / at_lines.slope(lines.values) / at_lines.sd
    sampling = np.where(np.isnan(stated), sampling, np.minimum(stated, 100) ** 2)
    # Of two lines, each is the other's witness. Of more, it is their median.
    witness = np.where(fellows == 1, lines.owner.sum(lines.z)[cell] - lines.z, lines.medians[cell])
    trust = fellows * variance[cell] / (fellows * variance[cell] + 1.3 * sampling + 1e-12)
    implied_z = expected[cell] + trust * (witness - expected[cell])
    scores = np.abs(lines.z - implied_z) / np.sqrt((1 - trust) * variance[cell] + sampling + 1e-12)
    scores[(fellows == 1) & (np.abs(lines.z - expected[cell]) <= np.abs(witness - expected[cell]))] = 0
    if lines.statistic == "sum" and len(cell) > 1.5 * lines.owner.length:
        scores[(fellows == 0) & (lines.z < implied_z)] = 0  # A sum of one line may well be small.

    found = np.flatnonzero(_stand_out(scores) & ~lines.confirmed)
    implied = at_lines.inverse(implied_z)
    if len(found):
        found = found[_could_be_slips(lines, implied)[found]]
    found = found[np.argsort(-scores[found], kind="stable")[: max(_MOST_WILD, len(scores) // 100)]]
    return WildLines(found, implied[found])


def _stand_out(scores: Floats) -> Flags:
    """Which absolute standard scores are beyond chance. Where many are large, that is the data's nature."""
    tail = max(len(scores) - 1 - max(3, len(scores) // 40), 0)
    by_chance = max(_THRESHOLD, np.sqrt(2 * np.log(len(scores))))
    return np.asarray(scores > max(by_chance, _OVER_THE_TAIL * np.partition(scores, tail)[tail]))


def _could_be_slips(lines: ScaledLines, implied: Floats) -> Flags:
    """Rule out values that are near what is implied, or that only look odd on the scale of the fit."""
    values = lines.values
    is_far = np.abs(values - implied) >= (1 - 1 / _LEAST_RATIO) * np.maximum(np.abs(values), np.abs(implied))
    # On a scale of a few points, such as yes and no, one that is seldom chosen is still no slip.
    points, places, counts = np.unique(values, return_inverse=True, return_counts=True)
    if len(points) <= _MOST_POINTS:
        is_far &= (counts[places] < 3) & (len(points) > 2)
    # Amounts have a long upper tail, which a mean or a sum must keep.
    positive = (values > 0) & (implied > 0)
    if lines.scale.transform == "linear" and points[0] >= 0 and positive.any():
        ratios = np.abs(np.log(values[positive]) - np.log(implied[positive]))
        is_far[positive] &= _stand_out(ratios / (np.quantile(ratios, 0.8) / 1.28 + 1e-9))
        is_far &= (values == 0) | positive
    return np.asarray(is_far)
