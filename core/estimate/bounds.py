"""The limits that estimates and ranges keep to: the user's, or else what the values imply."""

import numpy as np

from .arrays import Flags, Floats
from .settings import Settings

RATING_TOPS = (5, 7, 10)


def column_bounds(values: Floats, percent: Flags, mixed_units: bool, settings: Settings) -> tuple[Floats, Floats]:
    """The lower and upper bound of each column of `values` (rows, columns); `percent` is (columns,)."""
    width = values.shape[1]
    lower, upper = np.empty(width), np.empty(width)
    for group in np.arange(width)[:, None] if mixed_units else [np.arange(width)]:
        cells = values[:, group]
        lower[group], upper[group] = _implied(cells[~np.isnan(cells)], bool(percent[group].any()))
    # A bound that the user sets wins over an implied one that contradicts it.
    if settings.lower is not None:
        lower[:] = settings.lower
        upper[upper <= settings.lower] = np.inf
    if settings.upper is not None:
        upper[:] = settings.upper
        lower[lower >= settings.upper] = -np.inf
    return lower, upper


def _implied(cells: Floats, percent: bool) -> tuple[float, float]:
    if not len(cells):
        return -np.inf, np.inf
    least, most = float(cells.min()), float(cells.max())
    if least < 0:
        return -np.inf, 0 if most <= 0 else np.inf
    if percent:
        return 0, 100 if most <= 100 else np.inf
    if _are_ratings(cells):
        return (least if least in (0.5, 1) else float(least > 0)), most
    are_shares = len(cells) >= 20 and 0.5 < most <= 1
    return 0, 1 if are_shares else np.inf


def _are_ratings(cells: Floats) -> bool:
    """Whole or half points that pile up at the top of a usual scale, as counts do not."""
    most = cells.max()
    if len(cells) < 10 or most not in RATING_TOPS or (2 * cells % 1).any():
        return False
    return bool((cells == most).sum() >= max(2, 0.01 * len(cells)) and cells.mean() > 0.3 * most)
