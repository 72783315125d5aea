"""Along a sequence: the straight line between the nearest known steps on either side.

That line is the mean of a Brownian bridge. The bridge's variance, since * until / (since + until), sets the standard
deviation, so ranges grow in long runs of gaps and beyond a line's known steps.
"""

import numpy as np

from ...numerics.arrays import Floats, Indices, leave_one_out_mean
from .additive import AdditiveFit, Predictive

_NUGGET = 0.5  # The noise in one value, in steps of a random walk.


class Interpolator:
    """For each cell of `known` (lines, steps): the nearest other known steps `before` and `after` it in its line.

    `since` and `until` are their distances, which are infinite where there is none.
    """

    def __init__(self, known: Floats, steps: Floats) -> None:
        order = np.argsort(steps)
        self.before, self.since = _previous(known, steps, order)
        self.after, self.until = _previous(known, steps, order[::-1])
        self.variance = 1 / np.maximum(1 / self.since + 1 / self.until, 0.25 / np.ptp(steps))
        self._lines = np.arange(len(known))[:, None]
        self._weight_before = self.variance / self.since
        self._weight_after = self.variance / self.until

    def predict(self, additive: AdditiveFit) -> list[Predictive]:
        """The line itself; and the line, plus how far the other lines lie from theirs at that step."""
        z = additive.z
        known = additive.known
        line = self._interpolated(z)
        bridge_sd = np.sqrt(self.variance + _NUGGET)
        errors = np.abs(z - line) / bridge_sd
        mean_error = additive.learned("line error", lambda: (errors * known).sum() / known.sum() + 1e-9)
        sd = bridge_sd * mean_error * (1 + leave_one_out_mean(errors / mean_error - 1, known, 1, 3))
        shaped = line + additive.column - self._interpolated(np.broadcast_to(additive.column, z.shape))
        shaped = shaped + additive.column_mean("step offsets", z - shaped, known * mean_error / sd, 1e-6)
        alone_at_step = additive.in_column == additive.own
        return [Predictive(line, sd), Predictive(np.where(alone_at_step, line, shaped), sd)]

    def carried(self, residuals: Floats) -> Floats:
        """The residuals at the steps on either side, fading with their distance."""
        return self._interpolated(residuals) / (1 + self.variance)

    def _interpolated(self, z: Floats) -> Floats:
        before = z[self._lines, self.before]
        after = z[self._lines, self.after]
        return np.asarray(self._weight_before * before + self._weight_after * after)


def _previous(known: Floats, steps: Floats, order: Indices) -> tuple[Indices, Floats]:
    """The last known step before each one when walking in `order`, and its distance."""
    rank = np.full(known.shape, -1)
    rank[:, order[1:]] = np.maximum.accumulate(np.where(known[:, order], np.arange(len(order)), -1), 1)[:, :-1]
    previous = order[rank]
    return previous, np.where(rank < 0, np.inf, np.abs(steps - steps[previous]))
