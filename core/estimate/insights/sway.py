"""The entered cell that moves an estimate most, found by fitting the table again without it."""

from dataclasses import dataclass, replace

import numpy as np

from ..arrays import Flags, Floats, Tick, part
from ..model import Model
from ..pipeline import estimate
from ..problem import Problem
from ..settings import Settings
from .effects import fit_effects
from .known import SIDES, Known
from .similar import distances

CELLS_TO_FIT = 120_000  # Over all the refits.
FEWEST, MOST = 6, 120


@dataclass(frozen=True)
class Sway:
    cell: tuple[int, int] | None  # None if no cell moves the estimate.
    without: float  # The estimate without that cell.
    tried: int  # How many entered cells were left out, one at a time: all of a small table's.


def sway(problem: Problem, settings: Settings, model: Model, row: int, column: int, tick: Tick) -> Sway:
    value, known = float(model.predict(row, column).values), Known.of(problem, model, with_suspects=True)
    count = np.clip(CELLS_TO_FIT // (len(problem.rows) * len(problem.columns)), FEWEST, MOST)
    tried = np.argsort(-_promise(known, model, row, column), kind="stable")[:count]
    found = Sway(None, value, len(tried))
    for done, cell in enumerate(zip(known.rows[tried].tolist(), known.columns[tried].tolist(), strict=True)):
        rest = keeping(problem, (problem.row_index != cell[0]) | (problem.column_index != cell[1]))
        refit = estimate(rest, settings, part(tick, done / len(tried), (done + 1) / len(tried)))
        without = float(refit.predict(row, column).values)
        if np.isnan(without):  # Nothing sways it more than the cell without which there is no estimate.
            return Sway(cell, without, done + 1)
        if abs(without - value) > abs(found.without - value) + 1e-9 * abs(value):
            found = Sway(cell, without, len(tried))
    return found


def keeping(problem: Problem, cells: Flags) -> Problem:
    rows, columns = problem.row_index[cells], problem.column_index[cells]
    return replace(problem, row_index=rows, column_index=columns, values=problem.values[cells])


def _promise(known: Known, model: Model, row: int, column: int) -> Floats:
    """A cell's likely pull: its weight, which is greater in lines like the estimate's, times how unusual it is."""
    effects = fit_effects(known, model.accuracy.mixed_units)
    weight = np.ones(len(known.values))
    for side, line in zip(SIDES, (row, column), strict=True):
        likeness = 1 / (distances(known, effects, side, line) + 1e-12) ** 2
        shares = (likeness + likeness.mean() + 1e-300) / (2 * likeness.sum() + 1e-300 * len(likeness))
        shares[line] = 1
        weight *= shares[known.lines(side)]
    return weight * (np.abs(effects.surprise(known.values, known.rows, known.columns)) + effects.noise / 2 + 1e-12)
