"""Combine the members by stacking (Breiman 1996, "Stacked regressions").

A member's share of a cell is its weight over its calibrated standard deviation there. The weights lie on the simplex,
and minimise a smoothed absolute leave-one-out error by exponentiated gradient (Kivinen and Warmuth 1997, "Exponentiated
gradient versus gradient descent for linear predictors").
"""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from ..numerics.arrays import Floats, Indices
from ..numerics.runtime import Progress, batches
from .members.roster import FIRST_SLOT, SLOT_NAMES, Members

_ROUNDS = 16
_CELLS_AT_ONCE = 20_000


@dataclass(frozen=True, eq=False)
class MemberStack:
    """Every member's predictions, in `unit`s. Each is held as its offset from `anchor`, so single precision will do."""

    members: Members
    unit: Floats  # Broadcasts to (rows, columns).
    anchor: Floats  # (rows, columns)
    known: Indices  # (known cells,): their flat positions
    targets: Floats  # and their own offsets
    slots: list[int]  # The slot of each prediction. Some tables leave some slots empty.
    offsets: Floats  # (predictions, rows, columns)
    sds: Floats

    @classmethod
    def of(cls, members: Members, unit: Floats, progress: Progress) -> Self:
        """Run the members."""
        anchor = members.tables[0].by_effects / unit
        least_sd = 1e-8 * np.abs(anchor) + 1e-18
        offsets, sds = np.empty((2, len(SLOT_NAMES), *anchor.shape), members.first.dtype)
        slots: list[int] = []
        for member, predictions in members.predict(progress):
            for slot, (mean, sd) in enumerate(predictions, FIRST_SLOT[member]):
                np.minimum(np.maximum(mean / unit - anchor, -1e15), 1e15, out=offsets[len(slots)])
                np.minimum(sd / unit + least_sd, 1e15, out=sds[len(slots)])
                slots.append(slot)
        known = np.flatnonzero(members.matrix.known)
        targets = (members.matrix.values / unit - anchor).take(known)
        return cls(members, unit, anchor, known, targets, slots, offsets[: len(slots)], sds[: len(slots)])

    def at(self, cells: Indices) -> tuple[Floats, Floats]:
        """The offsets and the standard deviations (predictions, cells) at flat positions."""
        count = len(self.slots)
        return self.offsets.reshape(count, -1).take(cells, 1), self.sds.reshape(count, -1).take(cells, 1)


class Blend(NamedTuple):
    """The stacked prediction of some cells."""

    shares: Floats  # (predictions, cells), adding up to 1 in each cell
    offset: Floats  # (cells,)
    scale: Floats  # (cells,): about the median absolute error


class StackingWeights(NamedTuple):
    """Each is (predictions, 1)."""

    calibration: Floats  # Turns a prediction's standard deviation into its median absolute error.
    weights: Floats

    def blend(self, offsets: Floats, sds: Floats) -> Blend:
        """Combine predictions that are given as (predictions, cells)."""
        shares = self.weights / (self.calibration * sds)
        total = shares.sum(0)
        shares /= total
        offset = (shares * offsets).sum(0)
        disagreement = (shares * np.abs(offsets - offset)).sum(0)
        return Blend(shares, offset, 1 / total + 0.25 * disagreement)

    def blend_known(self, stack: MemberStack) -> Floats:
        """The offset and the scale (2, known cells), worked out a batch at a time to spare memory."""
        found = []
        for batch in batches(len(stack.known), _CELLS_AT_ONCE):
            blend = self.blend(*stack.at(stack.known[batch]))
            found.append([blend.offset, blend.scale])
        return np.hstack(found)


def fit_weights(stack: MemberStack) -> StackingWeights:
    """Learn the weights from the leave-one-out errors on the known cells, or on an even sample of them."""
    stride = 1 + len(stack.targets) // _CELLS_AT_ONCE
    offsets, sds = stack.at(stack.known[::stride])
    errors = offsets - stack.targets[::stride]
    sds = sds.astype(float)
    count = errors.shape[1]

    ratios = np.abs(errors) / sds
    median_ratio = np.partition(ratios, count // 2, 1)[:, count // 2, None]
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
        weights *= np.exp(-rate * np.minimum(np.maximum(gradient, -0.3), 0.3))
        weights /= weights.sum()
    return StackingWeights(calibration.astype(np.float32), weights[:, None].astype(np.float32))
