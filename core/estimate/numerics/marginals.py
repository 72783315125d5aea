"""Each gap's distribution, rebuilt from its estimate and its 90% range.

A gap is a rising function of a standard logistic *score*. The function is a straight line on each side of the median,
through the end of the range on that side. Past the range it bends, so as never to cross a bound.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from .arrays import Flags, Floats, Indices

RANGE_SCORE = float(np.log(19))  # The score of the 95% quantile.


@dataclass(frozen=True, eq=False)
class Marginals:
    """Every array is (cells,), and lower <= low <= median <= high <= upper."""

    median: Floats
    low: Floats
    high: Floats
    lower: Floats
    upper: Floats

    @classmethod
    def of(cls, numbers: Floats, lower: Floats, upper: Floats) -> Self:
        """From estimate, low and high (3, cells), which are moved within the bounds. A missing range has no width."""
        median, low, high = np.clip(numbers, lower, upper)
        return cls(median, np.fmin(low, median), np.fmax(high, median), lower, upper)

    def take(self, kept: Flags | Indices) -> "Marginals":
        """Some of the cells."""
        return Marginals(self.median[kept], self.low[kept], self.high[kept], self.lower[kept], self.upper[kept])

    def at(self, scores: Floats) -> Floats:
        """The values at `scores` (..., cells)."""
        values = np.maximum(scores, 0) * ((self.high - self.median) / RANGE_SCORE)
        values += np.minimum(scores, 0) * ((self.median - self.low) / RANGE_SCORE)
        values += self.median
        # Only one score in ten lies past the range, where the function bends.
        scores = np.broadcast_to(scores, values.shape)
        past = np.flatnonzero(np.abs(scores) >= RANGE_SCORE)
        values.put(past, self.take(past % max(len(self.median), 1)).with_slopes(scores.take(past))[0])
        return np.minimum(np.maximum(values, self.lower, out=values), self.upper, out=values)

    def with_slopes(self, scores: Floats) -> tuple[Floats, Floats]:
        """The values at `scores` (..., cells), and how fast they rise with them."""
        is_above = scores > 0
        half_width = np.where(is_above, self.high - self.median, self.median - self.low)
        room = np.where(is_above, self.upper - self.high, self.low - self.lower).clip(1e-200, 1e150)
        distance = np.abs(scores) * half_width / RANGE_SCORE
        within = np.minimum(distance, half_width)
        used = -np.expm1(-np.minimum(distance - within, 50 * room) / room)  # The share of the room.
        values = self.median + np.sign(scores) * (within + room * used)
        return np.clip(values, self.lower, self.upper), half_width / RANGE_SCORE * (1 - used)


def truncated(numbers: Floats, lower: Floats, upper: Floats) -> Floats:
    """Estimate, low and high (3, cells), given that each cell lies from `lower` to `upper`."""
    median, low, high = numbers
    # A side with no width, as at a bound, borrows some: a limit may lie past it.
    least = np.maximum(0.1 * (high - low), 1e-9 * np.abs(median) + 1e-150)
    below = np.maximum(median - low, least) / RANGE_SCORE
    above = np.maximum(high - median, least) / RANGE_SCORE
    start, end = ((limit - median) / np.where(limit > median, above, below) for limit in (lower, upper))
    # The logistic's quantiles, in logs, so that they hold far out in a tail.
    shares = np.array([[0.5], [0.05], [0.95]])

    def log_share_below(first: Floats, last: Floats) -> Floats:
        return np.asarray(
            np.logaddexp(np.log1p(-shares) - np.logaddexp(0, -first), np.log(shares) - np.logaddexp(0, -last))
        )

    scores = log_share_below(start, end) - log_share_below(-start, -end)
    return np.asarray(np.clip(median + scores * np.where(scores > 0, above, below), lower, upper))
