"""Along a sequence: the straight line between the nearest known steps on either side."""

import numpy as np

from .arrays import Floats, Indices, others_mean
from .grid import Opinion

NUGGET = 0.5  # The noise in one value, in steps of a random walk.


class Neighbours:
    """For each cell of `known` (lines, steps), the line's nearest other known steps before and after it."""

    def __init__(self, known: Floats, places: Floats) -> None:
        order = np.argsort(places)
        self.known, self._lines = known, np.arange(len(known))[:, None]
        self.before, self.since = _previous(known, places, order)
        self.after, self.until = _previous(known, places, order[::-1])
        # A random walk's variance about the line, which grows with the distance from the known steps.
        self.looseness = 1 / np.maximum(1 / self.since + 1 / self.until, 0.25 / np.ptp(places))
        self._lean = self.looseness / self.since, self.looseness / self.until

    def line(self, z: Floats) -> Floats:
        return self._lean[0] * z[self._lines, self.before] + self._lean[1] * z[self._lines, self.after]

    def opinions(self, z: Floats, step_level: Floats) -> list[Opinion]:
        """The line itself, and the line plus how far the other lines lie from theirs at that step."""
        line, reach = self.line(z), np.sqrt(self.looseness + NUGGET)
        misses = np.abs(z - line) / reach
        usual = (misses * self.known).sum() / self.known.sum() + 1e-9
        spread = reach * usual * (1 + others_mean(misses / usual - 1, self.known, 1, 3))
        shaped = line + step_level - self.line(np.broadcast_to(step_level, z.shape))
        weight = self.known * usual / spread
        alone = self.known.sum(0) == self.known
        return [
            Opinion(line, spread),
            Opinion(np.where(alone, line, shaped + others_mean(z - shaped, weight, 0, 1e-6)), spread),
        ]


def _previous(known: Floats, places: Floats, order: Indices) -> tuple[Indices, Floats]:
    """The last known step before each one when walking in `order`, and its distance: infinite if there is none."""
    rank = np.full(known.shape, -1)
    rank[:, order[1:]] = np.maximum.accumulate(np.where(known[:, order], np.arange(len(order)), -1), 1)[:, :-1]
    step = order[rank]
    return step, np.where(rank < 0, np.inf, np.abs(places - places[step]))
