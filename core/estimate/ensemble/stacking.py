"""Combine the members by stacking (Breiman 1996, "Stacked regressions").

A member's share of a cell is its weight over its calibrated standard deviation there. The weights lie on the simplex,
and minimise a smoothed absolute leave-one-out error by exponentiated gradient (Kivinen and Warmuth 1997, "Exponentiated
gradient versus gradient descent for linear predictors").
"""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from ..numerics.arrays import Floats, Singles
from ..numerics.runtime import Progress
from .members.roster import FIRST_SLOT, SLOT_NAMES, Members

_ROUNDS = 16
_CELLS_AT_ONCE = 20_000


@dataclass(frozen=True, eq=False)
class MemberStack:
    """Every member's predictions, in `unit`s. Each is held as its offset from `anchor`, so single precision will do."""

    members: Members
    unit: Floats  # Broadcasts to (rows, columns).
    anchor: Floats  # (rows, columns)
    targets: Floats  # (known cells,): their own offsets
    slots: list[int]  # The slot of each prediction. Some tables leave some slots empty.
    offsets: Singles  # (predictions, rows, columns)
    sds: Singles

    @classmethod
    def of(cls, members: Members, unit: Floats, progress: Progress) -> Self:
        """Run the members."""
        anchor = members.tables[0].by_effects / unit
        least_sd = 1e-8 * np.abs(anchor) + 1e-18
        offsets, sds = np.empty((2, len(SLOT_NAMES), *anchor.shape), np.float32)
        slots: list[int] = []
        for member, predictions in members.predict(progress):
            for slot, (mean, sd) in enumerate(predictions, FIRST_SLOT[member]):
                offsets[len(slots)] = np.clip(mean / unit - anchor, -1e15, 1e15)
                sds[len(slots)] = np.minimum(sd / unit + least_sd, 1e15)
                slots.append(slot)
        targets = (members.matrix.values / unit - anchor)[members.matrix.known]
        return cls(members, unit, anchor, targets, slots, offsets[: len(slots)], sds[: len(slots)])


class Blend(NamedTuple):
    """The stacked prediction of some cells."""

    shares: Singles  # (predictions, cells), adding up to 1 in each cell
    offset: Singles  # (cells,)
    scale: Singles  # (cells,): about the median absolute error


class StackingWeights(NamedTuple):
    """Each is (predictions, 1)."""

    calibration: Singles  # Turns a prediction's standard deviation into its median absolute error.
    weights: Singles

    def blend(self, offsets: Singles, sds: Singles) -> Blend:
        """Combine predictions that are given as (predictions, cells)."""
        shares = self.weights / (self.calibration * sds)
        total = shares.sum(0)
        shares /= total
        offset = (shares * offsets).sum(0)
        disagreement = (shares * np.abs(offsets - offset)).sum(0)
        return Blend(shares, offset, 1 / total + 0.25 * disagreement)

    def blend_known(self, stack: MemberStack) -> Singles:
        """The offset and the scale (2, known cells), worked out a batch at a time to spare memory."""
        cells = np.argwhere(stack.members.matrix.known)
        found = []
        for batch in np.array_split(cells, 1 + len(cells) // _CELLS_AT_ONCE):
            rows, columns = batch.T
            blend = self.blend(stack.offsets[:, rows, columns], stack.sds[:, rows, columns])
            found.append([blend.offset, blend.scale])
        return np.hstack(found)


def fit_weights(stack: MemberStack) -> StackingWeights:
    """Learn the weights from the leave-one-out errors on the known cells, or on an even sample of them."""
    stride = 1 + len(stack.targets) // _CELLS_AT_ONCE
    rows, columns = np.argwhere(stack.members.matrix.known)[::stride].T
    count = len(rows)
    errors = stack.offsets[:, rows, columns] - stack.targets[::stride]
    sds = stack.sds[:, rows, columns].astype(float)

    ratios = np.abs(errors) / sds
    median_ratio = np.sort(ratios, 1)[:, count // 2, None]
    # The mean keeps a member that is exactly right on half of the cells, zeros say, from claiming certainty.
    calibration = 0.8 * (median_ratio + 0.2 * np.minimum(ratios, 5).mean(1, keepdims=True)) + 1 / count**2
    sds *= calibration
    cell_sd = np.exp(np.log(sds).mean(0))
    # Dividing by a root of the cell's own scale lets large cells count for more, but not for everything.
    errors /= np.sqrt(cell_sd)
    errors /= np.abs(errors).mean(1).min() + 1e-30

    confidence = cell_sd / sds
    weighted_errors = confidence * errors
    weights = np.full(len(errors), 1 / len(errors))
    rate = 4.4 * min(1, np.sqrt(count / 700))  # Few cells move the weights little.
    for _ in range(_ROUNDS):
        total = weights @ confidence
        error = weights @ weighted_errors / total
        slope = np.tanh(6 * error) / total / count
        gradient = weighted_errors @ slope - confidence @ (slope * error)
        weights *= np.exp(-rate * np.clip(gradient, -0.3, 0.3))
        weights /= weights.sum()
    return StackingWeights(calibration.astype(np.float32), weights[:, None].astype(np.float32))
