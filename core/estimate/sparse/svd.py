"""`svd` on sparse cells. A table filled with its mean is a constant plus a sparse table, so it is never built."""

from functools import partial

import numpy as np

from ..arrays import Flags, Floats, Tick
from ..settings import Settings
from ..threads import one_thread
from .cells import Cells
from .job import Factors, Job, twice
from .products import Pattern
from .surface import Surface

ROUNDS, SPARE = 10, 10


def learn(job: Job, settings: Settings, tick: Tick) -> tuple[Surface, Surface]:
    with one_thread():
        return twice(job, partial(_truncated, int(settings.chosen("rank")), job.zero), tick)


def _truncated(rank: int, zero: float, cells: Cells, tick: Tick) -> Factors:
    """Subspace iteration. The constant dwarfs the rest, so all but the sparse product is in double precision."""
    pattern, mean = Pattern(cells), float(cells.values.mean())
    sides = pattern.rows, pattern.columns
    rests, used = [links.arranged(cells.values - mean) for links in sides], [links.count > 0 for links in sides]

    def times(side: int, block: Floats) -> Floats:
        constant = np.outer(used[side], (mean - zero) * block[used[1 - side]].sum(0))
        return np.asarray(sides[side].sums(block, rests[side]) + constant)

    right = np.random.default_rng(0).standard_normal((cells.columns.length, min(rank + SPARE, *cells.shape)))
    for done in range(ROUNDS):
        tick(done / ROUNDS)
        right = np.linalg.qr(times(1, np.linalg.qr(times(0, right)).Q)).Q
    left, strengths, turn = np.linalg.svd(times(0, right), full_matrices=False)
    return _centred((left * strengths).T[:rank], turn[:rank] @ right.T, used[0], used[1], zero)


def _centred(left: Floats, right: Floats, rows: Flags, columns: Flags, zero: float) -> Factors:
    """The same product, with the vectors' means moved into effects, so that single precision can hold the rest."""
    down, across = left[:, rows].mean(1), right[:, columns].mean(1)
    left, right = left - down[:, None], right - across[:, None]
    return np.vstack([across @ left + down @ across + zero, left]), np.vstack([down @ right, right])
