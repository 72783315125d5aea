"""From a large problem to a sparse model: the steps that every method shares."""

from dataclasses import replace
from itertools import compress

import numpy as np

from .. import notes
from ..arrays import Indices, Tick, part
from ..bounds import group_bounds
from ..problem import MAX_CELLS, Problem
from ..settings import Settings
from ..totals import IS_TOTAL
from . import auto, review
from .cells import Cells
from .estimator import Estimator
from .known import CellSet, Known
from .model import SparseModel
from .scale import best_curve, standard, units_differ
from .support import Support

PROBE = 4000


def suits_sparse(problem: Problem) -> bool:
    return len(problem.rows) * len(problem.columns) > MAX_CELLS


def estimate_sparse(problem: Problem, settings: Settings, tick: Tick) -> SparseModel:
    shape, (keys, values) = (len(problem.rows), len(problem.columns)), problem.checked()
    known, cells = Known.of(CellSet.of(keys, *shape), values), Cells.of(keys, values, *shape)
    absent = CellSet.of(np.unique(np.array(problem.absent, np.intp).reshape(-1, 2) @ [shape[1], 1]), *shape)
    down, across = (np.array([bool(IS_TOTAL.fullmatch(x)) for x in side]) for side in (problem.rows, problem.columns))
    down[list(problem.ordinary_rows)] = across[list(problem.ordinary_columns)] = False
    cells = cells.only(~down[cells.rows.index] & ~across[cells.columns.index])
    remarks = notes.about_totals([*compress(problem.rows, down), *compress(problem.columns, across)])
    support, percent = Support.of(cells, (down, across), (None, None)), np.array(problem.percent or [False] * shape[1])
    mixed = units_differ(cells, percent, False)
    scale = standard(cells, best_curve(cells, mixed), mixed)
    z, probe = cells.holding(scale.forward(cells.values, cells.columns.index)), _probe(cells)
    trial, surface = auto.learn(z, probe, settings, part(tick, 0.05, 0.95))
    bounds, hidden = group_bounds([cells.values], percent, settings), z.only(probe)
    estimator = Estimator(surface, scale, support, review.calibrated(trial, hidden), bounds.floor, bounds.upper)
    tried = replace(estimator, surface=trial).guess(hidden.rows.index, hidden.columns.index)[0]
    accuracy, suspects, expected = review.assess(cells, estimator, probe, tried), np.empty((0, 2), np.intp), np.empty(0)
    level, by_row, by_column = review.levels(estimator)
    return SparseModel(
        accuracy,
        tuple(remarks),
        bounds.shared(),
        down,
        across,
        suspects,
        expected,
        level,
        by_row,
        by_column,
        estimator,
        known,
        absent,
    )


def _probe(cells: Cells) -> Indices:
    return np.sort(np.random.default_rng(0).choice(len(cells), min(PROBE, len(cells) // 10), replace=False))
