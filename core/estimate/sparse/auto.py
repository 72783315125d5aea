"""The default method on sparse cells."""

import numpy as np

from ..arrays import Indices, Tick
from ..settings import Settings
from .cells import Cells
from .effects import effects
from .surface import Side, Surface


def learn(cells: Cells, probe: Indices, settings: Settings, tick: Tick) -> tuple[Surface, Surface]:
    return _learn(cells.only(np.delete(np.arange(len(cells)), probe))), _learn(cells)


def _learn(cells: Cells) -> Surface:
    sides = zip(effects(cells, 5, 4), (cells.rows, cells.columns), strict=True)
    return Surface(
        *(Side(at, np.zeros((len(at), 1), np.float32), np.ones(len(at)), 1 / (lines.count + 4)) for at, lines in sides)
    )
