"""The limits that estimates and ranges keep to: the user's, or else what the values imply."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from .arrays import Flags, Floats
from .settings import Settings

RATING_TOPS = (5, 7, 10)


class Bounds(NamedTuple):
    """Each is (columns,)."""

    lower: Floats
    upper: Floats
    floor: Floats  # The lower bound, or a little above it where that is 0 and no value is.

    def confine(self, values: Floats, low: Floats, high: Floats) -> Floats:
        """Estimate, low and high as (3, rows, columns). A range moves with its estimate, so it never collapses."""
        moved = np.clip(values, self.floor, self.upper) - values
        stretched: Floats = np.array([values, low + np.minimum(moved, 0), high + np.maximum(moved, 0)])
        return stretched.clip(self.floor, self.upper)

    def shared(self) -> tuple[float, float]:
        """The bounds that all columns have in common; infinite where they differ."""
        return (
            float(self.lower[0]) if (self.lower == self.lower[0]).all() else -np.inf,
            float(self.upper[0]) if (self.upper == self.upper[0]).all() else np.inf,
        )


def column_bounds(values: Floats, percent: Flags, mixed_units: bool, settings: Settings) -> Bounds:
    """For `values` (rows, columns) with no empty column; `percent` is (columns,)."""
    groups = [cells[~np.isnan(cells)] for cells in (values.T if mixed_units else [values])]
    return group_bounds(groups, percent, settings)


def group_bounds(groups: Sequence[Floats], percent: Flags, settings: Settings) -> Bounds:
    """`groups` holds the known values: those of each column, or all as one. `percent` is (columns,)."""
    typed = percent if len(groups) > 1 else [percent.any()]
    found = [(*_implied(cells, bool(sign)), cells.min()) for cells, sign in zip(groups, typed, strict=True)]
    lower, upper, least = np.broadcast_to(np.array(found, float).T, (3, len(percent))).copy()
    # A bound that the user sets wins over an implied one that contradicts it.
    if settings.lower is not None:
        lower[:] = settings.lower
        upper[upper <= settings.lower] = np.inf
    if settings.upper is not None:
        upper[:] = settings.upper
        lower[lower >= settings.upper] = -np.inf
    return Bounds(lower, upper, np.where(lower == 0, np.clip(least, 0, upper) / 10, lower))


def _implied(cells: Floats, percent: bool) -> tuple[float, float]:
    least, most = float(cells.min()), float(cells.max())
    if least < 0:
        return -np.inf, 0 if most <= 0 else np.inf
    if percent:
        return 0, 100 if most <= 100 else np.inf
    if are_ratings(cells):
        return (least if least in (0.5, 1) else float(least > 0)), most
    are_shares = len(cells) >= 20 and 0.5 < most <= 1
    return 0, 1 if are_shares else np.inf


def are_ratings(cells: Floats) -> bool:
    """Whole or half points that pile up at the top of a usual scale, as counts do not."""
    most = cells.max()
    if len(cells) < 10 or most not in RATING_TOPS or (2 * cells % 1).any():
        return False
    return bool((cells == most).sum() >= max(2, 0.01 * len(cells)) and cells.mean() > 0.3 * most)
