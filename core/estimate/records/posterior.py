"""What a fit of records knows about any cell, on the scale of standard scores. It needs only numpy."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ...caching import cached_property
from ..numerics.arrays import Floats, Indices, Singles
from ..numerics.scale import Scale
from .lines import cell_keys, find_keys
from .noise import Noise
from .terms import Terms


class Scores(NamedTuple):
    """The true scores of n cells. The error of each is the sum of three parts."""

    mean: Floats
    errors: Singles  # (n, draws): joint draws of the part that the coefficients bring
    shared: Floats  # The variance of a part that all the cells of a pooled pair have in common
    private: Floats  # The variance of the cell's own part
    within: Floats  # The variance of one answer about the true score

    @property
    def variance(self) -> Floats:
        """Of the whole error."""
        return np.asarray(np.mean(self.errors**2, 1) + self.shared + self.private)


@dataclass(frozen=True, eq=False)
class Informed:
    """The cells that have lines or limits of their own, and what those add to the terms."""

    keys: Indices
    shifts: Floats
    kept: Floats  # The share of the terms' error that stays
    variances: Floats  # Of the cell's own error


@dataclass(frozen=True, eq=False)
class Posterior:
    """A cell's true score is the sum of its terms, and a part of its own."""

    shape: tuple[int, ...]
    terms: Terms
    variances: Floats  # (terms,)
    means: Floats  # (coefficients + 1,), ending in the 0 of a coefficient that no cell draws on
    errors: Singles  # (coefficients + 1, draws): draws of their errors
    noise: Noise
    informed: Informed
    scale: Scale
    unit_axis: int  # The dimension whose labels each have their own unit, or -1
    reach: float  # A 90% range spans so many standard deviations each way.

    def scale_at(self, cells: Indices) -> Scale:
        """The scale of cells (n, dimensions)."""
        return self.scale.at(cells[:, self.unit_axis])

    @cached_property
    def term_axes(self) -> list[set[int]]:
        """The dimensions that each term depends on."""
        return [set(self.terms.axes[self.terms.views_of(term)].tolist()) for term in range(len(self.terms))]

    def at(self, cells: Indices, pooled: frozenset[int] = frozenset()) -> Scores:
        """The scores of cells (n, dimensions). `pooled` are the dimensions that they will be pooled over."""
        mean, shared, private = np.zeros((3, len(cells)))
        errors = np.zeros((len(cells), self.errors.shape[1]), np.float32)
        for term, slots in enumerate(self.terms.slots(cells)):
            unseen = private if self.term_axes[term] & pooled else shared
            for columns, weights in zip(*slots, strict=True):
                mean += weights * self.means[columns]
                errors += weights.astype(np.float32)[:, None] * self.errors.take(columns, 0)
                unseen += self.variances[term] * weights**2 * (columns < 0)
        factor = self.noise.factor(cells, mean)
        private += self.noise.own * factor

        found, places = find_keys(self.informed.keys, cell_keys(cells, self.shape))
        mean[found] += self.informed.shifts[places]
        errors[found] *= self.informed.kept[places, None]
        private[found] = self.informed.variances[places]
        return Scores(mean, errors, shared, private, self.noise.within * factor)
