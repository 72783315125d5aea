"""Why a cell holds the number that it does."""

from dataclasses import dataclass

import numpy as np

from .effects import Effects
from .known import Known
from .similar import distances, nearest

SIMILAR = 5


@dataclass(frozen=True)
class Why:
    """`value` = `level` + `row_effect` + `column_effect` + `particular`, all in the cell's unit."""

    value: float
    level: float  # The table's; the column's where each has a unit of its own.
    row_effect: float
    column_effect: float
    particular: float
    similar: list[tuple[int, float]]  # The rows most like this one, with what is entered for them in this column.
    in_row: int  # How many entered values it rests on.
    in_column: int


def explain(known: Known, effects: Effects, row: int, column: int, value: float, mixed_units: bool) -> Why:
    """Where effects multiply, each step is the change that it makes to what the steps before it give."""
    own = effects.columns[column]
    start, own = (effects.level + own, 0) if mixed_units else (effects.level, own)
    level, with_row, with_both = effects.scale.back(np.cumsum([start, effects.rows[row], own]), column).tolist()
    in_row, in_column = (known.rows == row) & (known.columns != column), (known.columns == column) & (known.rows != row)
    there = np.full(known.shape[0], np.nan)
    there[known.rows[in_column]] = known.values[in_column]
    distance = np.where(np.isnan(there), np.inf, distances(known, effects, "rows", row, ignoring=column))
    similar = [(int(other), float(there[other])) for other in nearest(distance, SIMILAR)]
    steps = level, with_row - level, with_both - with_row, value - with_both
    return Why(value, *steps, similar, int(in_row.sum()), int(in_column.sum()))
