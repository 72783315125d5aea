"""From a problem to a model: the steps that every method shares."""

from functools import cache
from importlib import import_module
from itertools import compress

import numpy as np
from numpy.typing import NDArray
from threadpoolctl import ThreadpoolController

from . import notes
from .accuracy import assess, untested
from .arrays import Floats, Tick
from .bounds import column_bounds
from .grid import Grid, Guess
from .layout import Lines, lay_out
from .model import Model
from .problem import Problem
from .settings import METHODS, Settings
from .support import Reason, blocks, too_few, weak_reasons
from .suspects import suspects
from .units import units_differ

VERSION = 1  # Raise it with any change that moves a number: stored fits are keyed by it.


def estimate(problem: Problem, settings: Settings, tick: Tick = lambda fraction: None) -> Model:
    """Fit a table. The same problem and settings always give the same model. `tick` may raise to cancel."""
    tick(0)
    table = problem.dense()
    rows, columns = lay_out(table, problem.rows, problem.columns)
    inner = np.ix_(rows.fitted, columns.fitted)
    values, filled = table[inner], np.full((3, *table.shape), np.nan)
    reason = np.zeros(table.shape, np.uint8)
    remarks = notes.about_totals([*compress(rows.labels, rows.totals), *compress(columns.labels, columns.totals)])
    if not values.size:
        _settle(table, filled, reason, rows, columns)
        nothing = np.empty((0, 2), np.intp), np.empty(0)
        accuracy, remarks = untested(table.shape[1]), [*remarks, notes.NO_VALUES]
        return Model(filled, reason, accuracy, tuple(remarks), (-np.inf, np.inf), rows.totals, columns.totals, *nothing)

    percent = np.array(problem.percent or [False] * table.shape[1])[columns.fitted]
    mixed = bool(percent.any() != percent.all() or (columns.places is None and units_differ(values)))
    scale = float(np.nanmax(np.abs(values))) or 1.0
    grid = Grid(
        values / scale, rows.fitted_labels, columns.fitted_labels, rows.fitted_places, columns.fitted_places, mixed
    )
    guess = _guess(grid, settings, tick)
    lower, upper = column_bounds(values, percent, mixed, settings)
    linked, checkable = blocks(grid.known), not too_few(grid.known)
    estimates = np.clip(scale * np.array(guess[:3]), lower, upper)
    filled[:, inner[0], inner[1]] = np.where(grid.known, values, estimates)
    reason[inner] = weak_reasons(grid, linked)

    for lines, view in ((columns, (table.T, filled.swapaxes(1, 2), reason.T)), (rows, (table, filled, reason))):
        lines.fill_rest(*view)
    limits = np.array([[lower.min()], [upper.max()]]).repeat(table.shape[1], 1)
    limits[:, columns.fitted] = lower, upper
    np.clip(filled, *limits, out=filled, where=~rows.totals[:, None] & ~columns.totals)
    if not checkable:
        filled[1:] = np.nan
    _settle(table, filled, reason, rows, columns)

    doubtful = suspects(grid, guess)[: None if checkable else 0].T
    remarks += notes.about_blocks(grid, linked) + ([] if checkable else notes.about_too_few(grid))
    tick(1)
    return Model(
        filled,
        reason,
        assess(grid, guess, scale, columns.fitted) if checkable else untested(table.shape[1], mixed),
        tuple(remarks),
        (
            float(lower[0]) if (lower == lower[0]).all() else -np.inf,
            float(upper[0]) if (upper == upper[0]).all() else np.inf,
        ),
        rows.totals,
        columns.totals,
        suspects=np.stack([inner[0].ravel()[doubtful[0]], inner[1].ravel()[doubtful[1]]], 1),
        expected=estimates[0, *doubtful],
    )


def warm_up() -> None:
    """Import and run every method once, so that a worker's first real fit is quick."""
    rows, columns = np.nonzero(~np.eye(4, dtype=bool))
    problem = Problem(tuple("abcd"), tuple("1234"), rows, columns, np.sqrt(1.0 + rows + columns))
    for method in METHODS:
        estimate(problem, Settings(method, steps=2))


def _guess(grid: Grid, settings: Settings, tick: Tick) -> Guess:
    method = import_module(f".{settings.method}", __package__)
    # More threads slow these small products down, and would make the last digits depend on the machine.
    with _thread_pools().limit(limits=1, user_api="blas"):
        guess: Guess = method.guess(grid, settings, tick)
    return guess


@cache
def _thread_pools() -> ThreadpoolController:
    return ThreadpoolController()


def _settle(table: Floats, filled: Floats, reason: NDArray[np.uint8], rows: Lines, columns: Lines) -> None:
    """Put the known cells back untouched, and give each blank its reason."""
    known = ~np.isnan(table)
    filled[:, known], reason[known] = table[known], Reason.NONE
    blank = np.isnan(filled[0])
    reason[blank] = Reason.LONE_TOTAL
    reason[blank & columns.empty & ~columns.totals] = Reason.EMPTY_COLUMN
    reason[blank & (rows.empty & ~rows.totals)[:, None]] = Reason.EMPTY_ROW
