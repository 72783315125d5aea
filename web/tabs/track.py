"""Where numbers lie along the small charts that the templates draw."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from .colours import knee_of


@dataclass(frozen=True)
class Track:
    low: float
    high: float
    knee: float | None = None  # Set on a log scale.

    @classmethod
    def over(cls, values: ArrayLike, may_be_log: bool = False) -> Self:
        finite = np.asarray(values, float)[np.isfinite(np.asarray(values, float))]
        if not finite.size:
            return cls(0, 0)
        return cls(float(finite.min()), float(finite.max()), knee_of(finite) if may_be_log else None)

    def __call__(self, value: float) -> float:
        """From 0 to 100."""
        low, at, high = (
            np.arcsinh(np.array([self.low, value, self.high]) / self.knee)
            if self.knee
            else (self.low, value, self.high)
        )
        return round(float(np.clip(100 * (at - low) / (high - low), 0, 100)), 1) if high > low else 50

    def span(self, low: float | None, high: float | None) -> tuple[float, float] | None:
        """Start and length; None without a range."""
        if low is None or high is None or np.isnan(low + high):
            return None
        start, end = sorted((self(low), self(high)))
        return start, round(end - start, 1)
