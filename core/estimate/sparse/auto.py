"""The default method on sparse cells: the average over a Gibbs sampler's sweeps."""

from typing import NamedTuple

import numpy as np

from ..arrays import Tick
from ..settings import DEFAULTS, Settings
from ..threads import one_thread
from .cells import Cells
from .chain import Chain
from .job import Job
from .surface import Surface
from .tally import Tally

BURN_IN, TRIAL = 0.15, 0.45  # Shares of the sweeps: those thrown away, and those without the probe.
MOST_RANK = 32


class Plan(NamedTuple):
    rank: int
    sweeps: int
    features: int


def plan(cells: Cells, effort: float) -> Plan:
    """Fuller lines support more factors, and more values repay more sweeps, until the posterior is tight."""
    height, width = (int(np.count_nonzero(lines.count)) for lines in (cells.rows, cells.columns))
    share = effort / DEFAULTS["auto"]["effort"]
    fullness = len(cells) / (height + width)
    rank = min(4 * np.sqrt(fullness), MOST_RANK) * share**0.8
    millions = len(cells) / 1e6
    sweeps = (70 * share - 2) * min(max(1.2 * millions, 0.6), 1, millions**-0.3)
    features = min(12 * fullness, 100) * min(share, 1)
    return Plan(min(max(round(rank), 4), height, width), max(round(sweeps), 10), round(features))


def learn(job: Job, settings: Settings, tick: Tick) -> tuple[Surface, Surface]:
    """One chain gives both surfaces: the probe's cells join it part way."""
    cells = job.cells
    rank, sweeps, features = plan(cells, settings.chosen("effort"))
    tally = Tally((cells.rows.count, cells.columns.count))
    with one_thread():
        chain = Chain(job, rank, features)
        for done in range(sweeps):
            tick((done + 1) / (sweeps + 1))
            chain.sweep()
            if done >= max(BURN_IN * sweeps, 3):
                tally.add(chain)
            if done == max(int(TRIAL * sweeps), 6):
                trial = tally.surface()
                chain.noise.hide(job.probe[:0])
    return trial, tally.surface()
