"""Where many values sit on a floor, as zeros do among counts, each stands for some value at or below it."""

import numpy as np
import torch
from numpy.random import Generator

from ..arrays import Floats, Singles


class Floor:
    def __init__(self, values: Floats, level: float) -> None:
        self.cells, self._level = np.flatnonzero(values <= level), level

    def draw(self, means: Singles, spreads: Singles, random: Generator) -> Singles:
        """Normal values for the cells on the floor, given that they lie at or below it."""
        mass = torch.special.ndtr(torch.from_numpy((self._level - means) / spreads)).numpy()
        share = (mass * random.random(len(means), np.float32)).clip(1e-6, 1 - 1e-6)
        drawn: Singles = means + spreads * 2**0.5 * torch.erfinv(torch.from_numpy(2 * share - 1)).numpy()
        return np.minimum(drawn, np.float32(self._level))
