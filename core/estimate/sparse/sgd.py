"""`sgd` on sparse cells: the same loss and steps as on a dense table, with gradients from the known cells alone."""

from functools import partial

import numpy as np
import torch

from ..arrays import Tick
from ..settings import Settings
from ..sgd import DECAY
from .cells import Cells
from .job import Factors, Job, twice
from .products import Pattern, design, misses, one_thread
from .surface import Surface


def learn(job: Job, settings: Settings, tick: Tick) -> tuple[Surface, Surface]:
    with one_thread():
        return twice(job, partial(_descend, settings), tick)


def _descend(settings: Settings, cells: Cells, tick: Tick) -> Factors:
    height, width = cells.shape
    rank, steps = min(int(settings.chosen("rank")), height, width), int(settings.chosen("steps"))
    decay = DECAY * sum(float(len(cells) / np.count_nonzero(side.count)) ** 0.5 for side in (cells.rows, cells.columns))
    vectors = 0.1 * np.random.default_rng(0).standard_normal((1 + rank, height + width), np.float32)
    rows, columns, pattern = vectors[:, :height], vectors[:, height:], Pattern(cells)
    table, weights = pattern.table(cells.values), torch.from_numpy(vectors)  # The weights share the vectors' memory.
    optimiser = torch.optim.Adam([weights], betas=(0.9, 0.99))
    for step in range(steps):
        tick(step / steps)
        missed = misses(table, rows, columns)
        sides = (pattern.rows, columns), (pattern.columns, rows)
        gradient = -2 * np.hstack([links.sums(design(other).T, links.arranged(missed)).T for links, other in sides])
        gradient[1:] += 2 * decay * vectors[1:]
        weights.grad = torch.from_numpy(np.ascontiguousarray(gradient))
        optimiser.param_groups[0]["lr"] = settings.chosen("rate") * min(1, 2 * (1 - step / steps))
        optimiser.step()
    return rows, columns
