"""From a learned surface to estimates and ranges in the table's units."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Floats, Indices
from .scale import Scale
from .support import Support
from .surface import Side, Surface
from .trail import Trail


@dataclass(frozen=True, eq=False)
class Estimator:
    """Treats every cell as a gap. Indices broadcast."""

    surface: Surface
    trail: Trail | None
    scale: Scale
    support: Support
    reach: tuple[float, float, float]  # In spreads: down to a range's low end, up to its high end, the median miss.
    floor: Floats  # (columns,)
    ceiling: Floats

    def values(self, z: Floats, columns: Indices) -> Floats:
        return np.clip(self.scale.back(z, columns), self.floor[columns], self.ceiling[columns])

    def guess(self, rows: Indices, columns: Indices) -> tuple[Floats, Floats, Floats]:
        """Estimate, low and high. A range moves with an estimate that meets a bound, so it never collapses."""
        mean, spread = self.opinion(rows, columns)
        free, low, high = (self.scale.back(mean + by * spread, columns) for by in (0, -self.reach[0], self.reach[1]))
        floor, ceiling = self.floor[columns], self.ceiling[columns]
        values = np.clip(free, floor, ceiling)
        low, high = low + np.minimum(values - free, 0), high + np.maximum(values - free, 0)
        return values, np.clip(low, floor, values), np.clip(high, values, ceiling)

    def misses(self, rows: Indices, columns: Indices) -> tuple[Floats, Floats]:
        """Estimates, and the median absolute miss to expect of each."""
        mean, spread = self.opinion(rows, columns)
        below, above = (self.scale.back(mean + side * self.reach[2] * spread, columns) for side in (-1, 1))
        return self.values(mean, columns), (above - below) / 2

    def opinion(self, rows: Indices, columns: Indices) -> tuple[Floats, Floats]:
        """Mean and spread in standard units."""
        mean, spread = self.surface.mean(rows, columns), self.surface.spread(rows, columns)
        if self.trail:
            shift, widening = self.trail.corrections(rows, columns)
            mean, spread = mean + shift, spread * widening
        # Nothing at all says how the levels of two unconnected blocks compare.
        return mean, np.where(self.support.unconnected(rows, columns), np.hypot(spread, self._unlinked), spread)

    @property
    def _unlinked(self) -> float:
        """The spread at which a range reaches two standard deviations each way."""
        return 2 / max(min(self.reach[:2]), 0.5)


def blank_estimator(support: Support) -> Estimator:
    """For a table with no values."""
    zeros = [np.zeros(len(lines.count)) for lines in (support.rows, support.columns)]
    surface = Surface(*(Side(zero, np.zeros((len(zero), 0), np.float32), zero, zero) for zero in zeros))
    scale = Scale("plain", False, zeros[1] + 1, zeros[1], zeros[1] + 1)
    return Estimator(surface, None, scale, support, (0, 0, 0), zeros[1], zeros[1])
