"""How much each known cell is to be trusted."""

import numpy as np
from numpy.random import Generator

from ..arrays import Floats, Indices, Singles
from .floor import Floor
from .job import Job
from .products import Pattern

TAILS = 4  # Degrees of freedom, where values are not confined to a scale.
# How many values' worth of belief there is that a row, and a column, is as noisy as any other.
ALIKE, ALIKE_ON_A_SCALE, ALIKE_IN_RANGES = (4, 4), (30, 100), (6, 6)
LEAST = 1e-6  # Of the values' variance. Single precision can resolve no less.


class Noise:
    """A cell's precision is the product of the table's, its row's, its column's and its own weight."""

    def __init__(self, job: Job, pattern: Pattern) -> None:
        cells = job.cells
        self._cells, self._links, self._on_a_scale = cells, (pattern.rows, pattern.columns), job.on_a_scale
        self.values, self._floor = cells.values.astype(np.float32), Floor(cells.values, job.floor)
        self.overall = 1.3
        self.trust = [np.ones(length, np.float32) for length in cells.shape]
        self.variances: list[Floats] = []  # For ranges: a factor for each row, and one for each column
        self.hide(job.probe)

    def hide(self, hidden: Indices) -> None:
        """Give these cells, and no others, a weight of 0."""
        self._hidden, gone = hidden, self._cells.only(hidden)
        self._counts = [self._cells.rows.count - gone.rows.count, self._cells.columns.count - gone.columns.count]
        self._weigh(np.ones(len(self.values), np.float32))

    def learn(self, misses: Singles, random: Generator) -> None:
        """Draw the noise, given the misses of the latest vectors. Means in place of draws would feed overfitting."""
        if not self._on_a_scale:
            self._draw_cells(misses, random)
        squares = np.square(misses, out=misses)
        squares *= self.weights[0]
        self.variances = []
        for side, links in enumerate(self._links):
            count, alike = self._counts[side], (ALIKE_ON_A_SCALE if self._on_a_scale else ALIKE)[side]
            sums = links.sums(self.trust[1 - side][:, None], links.arranged(squares))[:, 0] + LEAST * count
            self.overall = float(count.sum() / (sums @ self.trust[side]))
            sums *= self.overall
            self.trust[side] = (random.chisquare(alike + count) / (alike + sums)).astype(np.float32)
            self.variances.append((ALIKE_IN_RANGES[side] + sums) / (ALIKE_IN_RANGES[side] + count) / self.overall**0.5)

    def _draw_cells(self, misses: Singles, random: Generator) -> None:
        """Draw what the values on the floor stand for, which changes `values` and `misses`, then every weight."""
        precision = np.repeat(self.overall * self.trust[0], self._links[0].count)
        precision *= self.trust[1][self._cells.columns.index]
        if len(low := self._floor.cells):
            means, spreads = self.values[low] - misses[low], (precision[low] * self.weights[0][low].clip(0.01)) ** -0.5
            self.values[low] = self._floor.draw(means, spreads, random)
            misses[low] = self.values[low] - means
        drawn = 2 * random.standard_gamma((TAILS + 1) / 2, len(misses), np.float32)
        self._weigh(drawn / (TAILS + precision * misses**2))

    def _weigh(self, weights: Singles) -> None:
        weights[self._hidden] = 0
        self.weights = [links.arranged(weights) for links in self._links]
        self.targets = [links.arranged(weights * self.values) for links in self._links]
