"""What a sparse method is given. It gives back two surfaces: one learned without the probe, and one with it."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ..arrays import Floats, Indices, Tick, part
from .cells import Cells
from .surface import Side, Surface

ALIKE = 6  # How many values' worth of belief there is that a line is as noisy as any other.
Factors = tuple[Floats, Floats]  # (1 + rank, rows) and (1 + rank, columns), the effects first


@dataclass(frozen=True, eq=False)
class Job:
    cells: Cells  # In standard units
    probe: Indices  # The cells that ranges are tested on
    on_a_scale: bool
    floor: float  # See `Scale`.
    zero: float  # What a value of 0 is in standard units; 0 where each column has a unit of its own.


def twice(job: Job, factorise: Callable[[Cells, Tick], Factors], tick: Tick) -> tuple[Surface, Surface]:
    """Both surfaces, for a method that has only point estimates."""
    rest = job.cells.only(np.delete(np.arange(len(job.cells)), job.probe))
    trial = _with_spreads(rest, factorise(rest, part(tick, 0, 0.5)))
    return trial, _with_spreads(job.cells, factorise(job.cells, part(tick, 0.5, 1)))


def _with_spreads(cells: Cells, factors: Factors) -> Surface:
    """A line's noise is the size of its own misses, and its doubt falls with their number."""
    parts = [(side[0].astype(float), np.ascontiguousarray(side[1:].T, np.float32)) for side in factors]
    bare = Surface(*(Side(effect, vectors, effect[:0], effect[:0]) for effect, vectors in parts))
    misses = np.abs(cells.values - bare.mean(cells.rows.index, cells.columns.index))
    usual = float(misses.mean()) + 1e-6
    sides = []
    for (effect, vectors), lines in zip(parts, (cells.rows, cells.columns), strict=True):
        size = 1 + lines.mean(misses / usual - 1, ALIKE)
        sides.append(Side(effect, vectors, usual * size**2, usual**2 * len(factors[0]) / (lines.count + 0.5)))
    return Surface(*sides)
