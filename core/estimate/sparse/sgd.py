"""`sgd` on sparse cells: the same loss and steps as on a dense table, with gradients from the known cells alone."""

from functools import partial

import numpy as np
import torch

from ..adam import minimise
from ..arrays import Tick
from ..settings import Settings
from ..sgd import DECAY
from ..threads import one_thread
from .cells import Cells
from .job import Factors, Job, twice
from .products import Pattern, design, misses
from .surface import Surface


def learn(job: Job, settings: Settings, tick: Tick) -> tuple[Surface, Surface]:
    with one_thread():
        return twice(job, partial(_descend, settings), tick)


def _descend(settings: Settings, cells: Cells, tick: Tick) -> Factors:
    height, width = cells.shape
    rank = min(int(settings.chosen("rank")), height, width)
    decay = DECAY * sum(float(len(cells) / np.count_nonzero(side.count)) ** 0.5 for side in (cells.rows, cells.columns))
    vectors = 0.1 * np.random.default_rng(0).standard_normal((1 + rank, height + width), np.float32)
    rows, columns, pattern = vectors[:, :height], vectors[:, height:], Pattern(cells)
    table = pattern.table(cells.values)

    def gradient() -> torch.Tensor:
        missed = misses(table, rows, columns)
        sides = (pattern.rows, columns), (pattern.columns, rows)
        slope = -2 * np.hstack([links.sums(design(other).T, links.arranged(missed)).T for links, other in sides])
        slope[1:] += 2 * decay * vectors[1:]
        return torch.from_numpy(np.ascontiguousarray(slope))

    minimise(torch.from_numpy(vectors), gradient, settings, tick)  # The tensor shares the vectors' memory.
    return rows, columns
