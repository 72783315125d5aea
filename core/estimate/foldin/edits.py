"""Move a fitted row's settled estimates by as much as its edits move the row model's.

The row model is simpler than the fit, so its own numbers would make every estimate jump, and jump back with the next
fit. The difference of two of its answers is 0 for a row that has not changed.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ..numerics.arrays import Flags, Floats
from ..structure import DERIVATIONS, Reason
from .row_model import Belief, RowModel

# Both are in standard deviations.
_WILD = 5
_ROUNDING = 1e-4
_MOST_TYPOS = 3
_OUTLASTS_EDITS = DERIVATIONS.astype(bool) | np.isin(list(Reason), [Reason.ABSENT, Reason.DIAGONAL])


@dataclass(frozen=True, eq=False)
class SettledRow:
    """What a fit says of one of its rows. Arrays have one entry a column, unless they say otherwise."""

    numbers: Floats  # (3, columns): estimate, low and high; NaN where the row had a value
    unbounded: Floats  # The estimates before they were held to their bounds
    limits: Floats  # (2, columns), from `Model.gap_limits`
    reason: NDArray[np.uint8]
    is_total: Flags
    is_suspect: Flags
    share: float = 1  # Of what the fit knew about the row, the part that is in view. The rest is in other layers.

    @property
    def is_known(self) -> Flags:
        """Where it had a value that was fitted."""
        return np.asarray(np.isnan(self.unbounded) & (self.reason == Reason.NONE) & ~self.is_suspect & ~self.is_total)

    @property
    def is_empty(self) -> bool:
        """Whether the fit had neither a value nor an estimate in it, so that it is as good as new."""
        return not self.is_total.all() and not (self.is_known | ~np.isnan(self.unbounded) & ~self.is_total).any()

    @property
    def is_pinned(self) -> Flags:
        """The gaps that follow from other cells, or do not exist. The row model knows no better."""
        return np.asarray((_OUTLASTS_EDITS[self.reason] | np.isnan(self.limits[0])) & ~self.is_total)

    @property
    def lasting_reasons(self) -> NDArray[np.uint8]:
        """The reasons that no edit changes, and 0 elsewhere."""
        return np.where(self.is_total, np.uint8(Reason.LONE_TOTAL), self.reason * self.is_pinned)


def follow_edits(model: RowModel, settled: SettledRow, values: Floats, earlier: Floats) -> tuple[Floats, Floats]:
    """Estimate, low and high (3, columns) of the row that now holds `values`; and the estimates without bounds.

    `earlier` holds its values as they were fitted.
    """
    before = model.given(model.deviations(np.where(settled.is_known, earlier, np.nan))[None])
    old_mean = model.expected(before)[0]
    old_sd = np.sqrt(model.variance(before)[0])
    old = np.array([settled.unbounded, *settled.numbers[1:]])
    scores = model.deviations(old)
    # A new value is news only as far as it differs from the settled estimate.
    deviations = model.deviations(values) - np.nan_to_num(scores[0] - old_mean)
    deviations[settled.is_suspect & (np.abs(deviations - old_mean) > 2 * old_sd)] = np.nan

    after = _without_new_typos(model, deviations, before)
    mean = model.expected(after)[0]
    sd = np.sqrt(model.variance(after)[0])
    shift = np.where(np.abs(mean - old_mean) > _ROUNDING * old_sd, mean - old_mean, 0)
    moved = scores + settled.share * (shift + (scores - scores[0]) * (sd / old_sd - 1))
    # As a difference, since the scale clips what lies far out.
    change = model.scale.inverse(model.mean + moved) - model.scale.inverse(model.mean + scores)
    numbers = np.where(np.isnan(settled.unbounded), model.ranges(mean, sd), old + np.nan_to_num(change))

    # A settled number may lie past a bound, as one that repeats another cell does.
    lower = np.fmin(settled.limits[0], settled.numbers[1])
    upper = np.fmax(settled.limits[1], settled.numbers[2])
    estimate, low, high = np.clip(numbers, lower, upper)
    bounded = np.where(
        settled.is_pinned, settled.numbers, [estimate, np.minimum(low, estimate), np.maximum(high, estimate)]
    )
    bounded[:, settled.is_total] = np.nan
    return bounded, np.where(settled.is_pinned, settled.unbounded, numbers[0])


def _without_new_typos(model: RowModel, deviations: Floats, before: Belief) -> Belief:
    """The belief from `deviations` (columns,), less the wild ones that pull it away from what it was `before`.

    The next fit will set such values aside. One that the last fit believed stays, as dropping it would be a change.
    """
    loadings = model.loadings[~np.isnan(model.mean)]

    def movement(belief: Belief) -> float:
        return float(np.abs(loadings @ (belief.mean - before.mean)[0].astype(loadings.dtype)).sum())

    belief = model.given(deviations[None])
    for _ in range(_MOST_TYPOS):
        surprise = model.surprise(deviations[None], belief)[0]
        if surprise.max() < _WILD:
            break
        deviations = np.where(surprise == surprise.max(), np.nan, deviations)
        without = model.given(deviations[None])
        if movement(without) >= movement(belief):
            break
        belief = without
    return belief
