"""The limits that a sparse table's estimates keep to."""

import numpy as np

from ..arrays import Flags, Floats
from ..bounds import Bounds, group_bounds
from ..settings import Settings
from .cells import Cells
from .scaling import confines

ENOUGH = 10_000  # Values that show where a scale ends, even if it is no usual one.


def sparse_bounds(cells: Cells, percent: Flags, mixed_units: bool, settings: Settings) -> Bounds:
    columns, values = cells.columns, cells.values
    if mixed_units:
        groups = np.split(values[columns.order], columns.starts[1:-1])
        stand_in = np.array([values.min(), values.max()])  # For an empty column
        return group_bounds([group if len(group) else stand_in for group in groups], percent, settings)
    ends = confines(values) if len(values) >= ENOUGH else None
    if ends is None:
        return group_bounds([values], percent & (columns.count > 0), settings)
    return _of_scale(values, ends, columns.length, settings)


def _of_scale(values: Floats, ends: tuple[float, float], width: int, settings: Settings) -> Bounds:
    """The least and the largest value but for strays. A bound that the user sets wins over either."""
    margin = (ends[1] - ends[0]) / 4
    lower = values.min(where=values >= ends[0] - margin, initial=np.inf) if settings.lower is None else settings.lower
    upper = values.max(where=values <= ends[1] + margin, initial=-np.inf) if settings.upper is None else settings.upper
    if lower >= upper:
        lower, upper = (-np.inf, upper) if settings.lower is None else (lower, np.inf)
    return Bounds(np.full(width, float(lower)), np.full(width, float(upper)), np.full(width, float(lower)))
