"""Keep the gaps of a line that always rises in their order."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from ..numerics.arrays import Flags, Floats, Indices


@dataclass(frozen=True, eq=False)
class Chains:
    """Runs of gaps with no known value between them. No gap may lie above the next of its run."""

    gaps: Indices  # Run by run, in order.
    runs: Indices  # The run of each; rising.

    @classmethod
    def none(cls) -> Self:
        """No runs."""
        return cls(np.empty(0, np.intp), np.empty(0, np.intp))

    def among(self, kept: Flags) -> "Chains":
        """Those of the `kept` gaps, which are numbered anew."""
        inside = kept[self.gaps]
        return Chains((kept.cumsum() - 1)[self.gaps[inside]], self.runs[inside])

    def sorted(self, values: Floats) -> Floats:
        """`values` (n, gaps), with each run sorted: a rearrangement (Chernozhukov, Fernández-Val and Galichon 2009)."""
        if not len(self.gaps):
            return values
        in_runs = values[:, self.gaps]
        order = np.lexsort((in_runs, np.broadcast_to(self.runs, in_runs.shape)))
        values = values.copy()
        values[:, self.gaps] = np.take_along_axis(in_runs, order, 1)
        return values

    def tightened(self, limits: Floats) -> Floats:
        """`limits` (2, gaps), with each lower one passed on to the later gaps, and each upper one to the earlier."""
        lower, upper = limits[:, self.gaps]
        shift = 1
        while (same := self.runs[shift:] == self.runs[:-shift]).any():
            lower[shift:] = np.maximum(lower[shift:], np.where(same, lower[:-shift], -np.inf))
            upper[:-shift] = np.minimum(upper[:-shift], np.where(same, upper[shift:], np.inf))
            shift *= 2
        limits = limits.copy()
        limits[:, self.gaps] = lower, upper
        return limits

    def fence(self, values: Floats, lower: Floats, upper: Floats) -> None:
        """Narrow the limits (n, gaps), in place, to halfway between ordered `values`, so that they stay in order."""
        same = self.runs[1:] == self.runs[:-1]
        earlier = self.gaps[:-1][same]
        later = self.gaps[1:][same]
        halfway = (values[:, earlier] + values[:, later]) / 2
        upper[:, earlier] = np.minimum(upper[:, earlier], halfway)
        lower[:, later] = np.maximum(lower[:, later], halfway)
