"""Use the gaps' known limits, both for those gaps and for the rest of the table.

A fit without them is biased where values were withheld for being high or low. So where it contradicts a limit, a
censored model gives the gap a stand-in value, and the table is fitted again.
"""

from dataclasses import dataclass

import numpy as np

from ..model import Model
from ..numerics.arrays import Flags, Floats, Indices
from ..numerics.copula import logistic_scores
from ..numerics.marginals import RANGE_SCORE, Marginals, truncated
from ..numerics.runtime import Progress
from ..numerics.triplets import Grouping, Triplets
from ..observations import Observations
from ..settings import Settings
from ..structure import Structure

_NOISE = 0.6  # How much of its spread a stand-in has. More costs accuracy, and less narrows the other gaps' ranges.
_OPEN_SIDE = 1.4  # No value shows how long the hidden tail is, so a range is longer on that side.


@dataclass(frozen=True, eq=False)
class Censored:
    """What a censored model says of each of the observations' limited gaps."""

    numbers: Floats  # (3, gaps): estimate, low, high; NaN in a total
    shares: Floats  # (gaps,): how far it is trusted over the method
    stands_in: Flags
    stand_ins: Floats  # (those that stand in,): a random value for each


def censor(observations: Observations, model: Model, settings: Settings, progress: Progress) -> Censored | None:
    """None unless the `model`, which was fitted without the limits, contradicts one or has nothing to say there."""
    structure = model.structure
    rows, columns = observations.limited.T
    at_least, at_most = observations.limits.T
    found = model.predict(rows, columns)
    is_part = ~structure.in_total(rows, columns)
    stands_in = is_part & ~((at_least <= found.values) & (found.values <= at_most) & np.isfinite(found.low))
    cells = observations.triplets()
    cells = cells.take(~structure.in_total(*cells.positions))
    # Limits that are all open at one end say nothing of how far the values go.
    if not stands_in.any() or not (len(cells) or np.isfinite(observations.limits[is_part]).all(1).any()):
        return None

    from .censored import fit_censored  # It imports SciPy.

    by_row = Grouping(np.append(cells.rows.index, rows[is_part]), cells.shape[0])
    by_column = Grouping(np.append(cells.columns.index, columns[is_part]), cells.shape[1])
    both = Triplets(by_row, by_column, np.append(cells.values, np.zeros(is_part.sum())))
    numbers = np.full((3, len(rows)), np.nan)
    numbers[:, is_part] = fit_censored(both, observations.limits[is_part].T, structure.mixed_units, progress)
    numbers[1:] = numbers[0] + (numbers[1:] - numbers[0]) * np.where(np.isinf(observations.limits.T), _OPEN_SIDE, 1)
    limits = with_bounds(observations.limits.T, columns, structure, settings)
    numbers = within(numbers, limits)
    scores = logistic_scores(range(1), rows, columns, by_row.count, by_column.count, is_alone=True)[0]
    drawn = Marginals.of(numbers, *limits).at(_NOISE * scores.clip(-RANGE_SCORE, RANGE_SCORE))

    # The more of its row and column is censored, the less the method has seen of a gap.
    seen = 1.0
    for lines, index in ((by_row, rows), (by_column, columns)):
        seen = seen * (1 - np.bincount(index, stands_in, lines.length) / np.maximum(lines.count, 1))[index]
    return Censored(
        numbers, np.minimum(2.5 * (1 - np.asarray(seen)), np.where(stands_in, 1, 0.8)), stands_in, drawn[stands_in]
    )


def with_bounds(limits: Floats, columns: Indices, structure: Structure, settings: Settings) -> Floats:
    """The gaps' `limits` (2, gaps), narrowed by their columns' bounds, except where they overrule those."""
    at_least, at_most = limits
    lower = structure.bounds.lower[columns]
    upper = structure.bounds.upper[columns]
    is_band = np.isfinite(limits).all(0)
    lower = np.where((at_most < lower) | (is_band & (settings.lower is None)), -np.inf, lower)
    upper = np.where((at_least > upper) | (is_band & (settings.upper is None)), np.inf, upper)
    # "Under 1" on a scale that seemed to begin at 1, or "over 5" on one that seemed to end there.
    lower = np.where((at_most == lower) & (lower != 0), -np.inf, lower)
    upper = np.where((at_least == upper) & (settings.upper is None), np.inf, upper)
    keeps_sign = np.isinf(np.maximum(at_least, lower)) & (structure.bounds.lower[columns] >= 0) & (at_most > 0)
    return np.array([np.where(keeps_sign, 0, np.maximum(at_least, lower)), np.minimum(at_most, upper)])


def within(numbers: Floats, limits: Floats) -> Floats:
    """Estimate, low and high (3, gaps), given their `limits` (2, gaps). A range that is inside stays as it is."""
    is_below = numbers[1] < limits[0]
    is_above = numbers[2] > limits[1]
    crosses = is_below | is_above
    # A range may end on a bound, such as 0, that many values hold. Only a gap that is far out is kept off it too.
    is_outside = (numbers[0] < limits[0]) | (numbers[0] > limits[1])
    cuts = np.where(np.array([is_below, is_above]) | is_outside, limits, [[-np.inf], [np.inf]])
    numbers = numbers.copy()
    numbers[:, crosses] = truncated(numbers[:, crosses], *cuts[:, crosses])
    return np.clip(numbers, *limits)
