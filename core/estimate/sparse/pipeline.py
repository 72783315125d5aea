"""From a large problem to a sparse model: the steps that every method shares."""

from dataclasses import replace
from itertools import compress

import numpy as np

from .. import notes
from ..accuracy import untested
from ..arrays import Floats, Tick, part
from ..problem import Problem
from ..settings import Settings
from . import review
from .accuracy import assess
from .bounds import sparse_bounds
from .cells import Cells
from .estimator import blank_estimator
from .fitting import fit
from .known import CellSet, Known
from .layout import step_places, total_lines
from .model import SparseModel
from .scaling import choose_scale, units_differ
from .support import Support
from .totals import no_sums, summed


def estimate_sparse(problem: Problem, settings: Settings, tick: Tick) -> SparseModel:
    known, cells, support = _lay_out(problem)
    tick(0.02)
    totals, (height, width) = (support.rows.totals, support.columns.totals), cells.shape
    remarks = notes.about_totals([*compress(problem.rows, totals[0]), *compress(problem.columns, totals[1])])
    expected: Floats = np.empty(0)
    accuracy, suspects = untested(width), np.empty((0, 2), np.intp)
    if len(cells):
        percent = np.array(problem.percent or [False] * width)
        typed = percent[cells.columns.count > 0]
        mixed = bool(typed.any() != typed.all()) or (support.columns.places is None and units_differ(cells))
        scale, bounds = (
            choose_scale(cells, mixed, settings.method == "auto"),
            sparse_bounds(cells, percent, mixed, settings),
        )
        estimator, trial, probe = fit(cells, support, scale, bounds, settings, part(tick, 0.03, 0.95))
        remarks += review.about_blocks(support, problem)
        if len(probe):
            accuracy = assess(cells, estimator, trial, probe)
            tick(0.96)
            suspects, expected = review.doubtful(cells, estimator)
        else:
            accuracy = untested(width, mixed)
            remarks.append(notes.TOO_SCATTERED)
        limits = bounds.shared()
    else:
        estimator, limits = blank_estimator(support), (-np.inf, np.inf)
        remarks.append(notes.NO_VALUES)
    absent = CellSet.of(np.unique(np.array(problem.absent, np.intp).reshape(-1, 2) @ [width, 1]), height, width)
    shared = accuracy, tuple(remarks), limits, *totals, suspects, expected
    level, by_row, by_column = review.levels(estimator)
    model = SparseModel(*shared, level, by_row, by_column, estimator, known, absent, no_sums(height, width))
    return replace(model, _sums=summed(model, part(tick, 0.98, 1)))


def _lay_out(problem: Problem) -> tuple[Known, Cells, Support]:
    """Every known cell, those that take part in the fit, and what each line has to rest on."""
    shape, (keys, values) = (len(problem.rows), len(problem.columns)), problem.checked()
    known, cells = Known.of(CellSet.of(keys, *shape), values), Cells.of(keys, values, *shape)
    down = total_lines(values, cells.rows, cells.columns, problem.rows, problem.ordinary_rows)
    across = total_lines(values, cells.columns, cells.rows, problem.columns, problem.ordinary_columns)
    if down.any() or across.any():
        cells = cells.only(~down[cells.rows.index] & ~across[cells.columns.index])
    places = step_places(cells.turned, problem.rows, down), step_places(cells, problem.columns, across)
    return known, cells, Support.of(cells, (down, across), places)
