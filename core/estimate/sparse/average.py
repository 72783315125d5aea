"""The yardstick on sparse cells: a row effect plus a column effect."""

import numpy as np

from ..arrays import Floats, Tick
from ..average import ROUNDS
from ..settings import Settings
from .cells import Cells
from .job import Factors, Job, twice
from .surface import Surface


def learn(job: Job, settings: Settings, tick: Tick) -> tuple[Surface, Surface]:
    def factorise(cells: Cells, tick: Tick) -> Factors:
        row, column = effects(cells, ROUNDS, 0, tick)
        return row[None], column[None]

    return twice(job, factorise, tick)


def effects(cells: Cells, rounds: int, shrink: float, tick: Tick = lambda fraction: None) -> tuple[Floats, Floats]:
    """Least squares by turns, with a weight of `shrink` on 0 in each line. It stops once nothing moves."""
    rows, columns = cells.rows, cells.columns
    row: Floats = np.zeros(rows.length)
    for done in range(rounds):
        tick(done / rounds)
        column = columns.mean(cells.values - row[rows.index], shrink)
        before, row = row, rows.mean(cells.values - column[columns.index], shrink)
        if np.abs(row - before).max() < 1e-7:
            break
    return row, column
