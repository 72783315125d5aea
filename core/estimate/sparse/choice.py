"""Which tables take the sparse path."""

import numpy as np

from ..problem import MAX_CELLS, Problem
from ..settings import Settings
from .cells import Cells
from .layout import step_places
from .scaling import confines, units_differ

RATINGS_CELLS, RATINGS_VALUES = 200_000, 10_000


def suits_sparse(problem: Problem, settings: Settings) -> bool:
    """Past the dense limit, all. Below it, those on which `auto` loses nothing by it: large tables of ratings."""
    height, width = len(problem.rows), len(problem.columns)
    if height * width > MAX_CELLS:
        return True
    if settings.method != "auto" or height * width < RATINGS_CELLS or len(set(problem.percent)) > 1:
        return False
    cells = Cells.of(*problem.checked(), height, width)
    if len(cells) < RATINGS_VALUES or confines(cells.values) is None or units_differ(cells):
        return False
    sides = (cells.turned, problem.rows), (cells, problem.columns)
    return all(step_places(side, labels, np.zeros(len(labels), bool)) is None for side, labels in sides)
