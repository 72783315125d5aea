"""Test a method on hidden cells of a table. Every method is given the same ones."""

import time
from dataclasses import dataclass

import numpy as np

from ..arrays import Floats, Indices, Tick, part
from ..pipeline import estimate
from ..problem import Problem
from ..settings import Settings
from .known import Known
from .sway import keeping

FOLDS = 10
ENOUGH = 200  # Hidden cells: a large table has that many in its first fold.
MOST_GAPS = 500
_TINY = Problem(("a", "b"), ("c", "d"), np.array([0, 0, 1]), np.array([0, 1, 0]), np.array([1.0, 2, 3]))


@dataclass(frozen=True, eq=False)
class Trial:
    cells: Indices  # (n, 2): row and column of each hidden cell
    truth: Floats  # (n,)
    estimates: Floats
    seconds: float  # Of processor time, to fit the whole table.
    gaps: Indices  # (m, 2): some of the table's own gaps,
    at_gaps: Floats  # and the method's estimates there.

    @property
    def miss(self) -> float:
        """The median absolute error; NaN if no cell could be hidden."""
        return float(np.median(np.abs(self.estimates - self.truth))) if len(self.truth) else np.nan

    @property
    def mean_miss(self) -> float:
        return float(np.abs(self.estimates - self.truth).mean()) if len(self.truth) else np.nan


def trial(problem: Problem, settings: Settings, tick: Tick) -> Trial:
    """Hide a tenth of the entered cells at a time, until enough have been estimated."""
    estimate(_TINY, Settings(settings.method, steps=1))  # Loading a method's libraries is no part of its time.
    count, width = len(problem.values), len(problem.columns)
    order = np.argsort(problem.row_index * width + problem.column_index)[np.random.default_rng(0).permutation(count)]
    folds = [fold for fold in np.array_split(order, FOLDS) if len(fold)][: -(-ENOUGH * FOLDS // max(count, 1))]
    share, start = 1 / (len(folds) + 1), time.process_time()
    model = estimate(problem, settings, part(tick, 0, share))
    seconds, estimates = time.process_time() - start, np.full(count, np.nan)
    for done, fold in enumerate(folds, 1):
        rest = keeping(problem, ~np.isin(np.arange(count), fold))
        refit = estimate(rest, settings, part(tick, done * share, (done + 1) * share))
        estimates[fold] = refit.predict(problem.row_index[fold], problem.column_index[fold]).values
    cells = np.column_stack([problem.row_index, problem.column_index])
    tested = order[(~np.isnan(estimates) & ~model.total_rows[cells[:, 0]] & ~model.total_columns[cells[:, 1]])[order]]

    known = Known.of(problem, model, with_suspects=True)
    gaps = np.argwhere(np.isnan(known.dense()) & (known.sums("rows") > 0)[:, None] & (known.sums("columns") > 0))
    gaps = gaps[np.random.default_rng(0).permutation(len(gaps))[:MOST_GAPS]]
    at_gaps = model.predict(gaps[:, 0], gaps[:, 1]).values
    exist = ~np.isnan(at_gaps)
    return Trial(cells[tested], problem.values[tested], estimates[tested], seconds, gaps[exist], at_gaps[exist])
