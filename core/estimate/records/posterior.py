"""What a fit of records knows about any cell, on the scale of standard scores. It needs only numpy."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..numerics.arrays import Flags, Floats, Indices
from ..numerics.scale import Scale
from .lines import cell_keys, find_keys
from .mixed.noise import Noise
from .mixed.terms import Terms


class Scores(NamedTuple):
    """The true scores of n cells. The error of each is the sum of three parts."""

    mean: Floats
    errors: Floats  # (n, draws): joint draws of the part that the coefficients bring
    shared: Floats  # The variance of a part that all the cells of a pooled pair, or of a total, have in common
    private: Floats  # The variance of the cell's own part
    within: Floats  # The variance of one answer about the true score


@dataclass(frozen=True, eq=False)
class Informed:
    """The cells that have lines or limits of their own, and what those add to the terms."""

    keys: Indices
    shifts: Floats
    leaks: Floats  # How far they have moved the terms themselves
    kept: Floats  # The share of the terms' error that stays
    variances: Floats  # Of the cell's own error


@dataclass(frozen=True, eq=False)
class Unfolded:
    """The ensemble's scores on a table of one dimension's labels against combinations of the others'."""

    axis: int
    labels: Indices  # The codes of its rows
    others: Indices  # Its columns, as the keys of cells whose code along `axis` is 0
    z: Floats  # (labels, others); at a measured cell, without that cell
    sd: Floats  # Of a figure measured there
    weight: float  # Its share of the blend
    sampling: float  # The part of a usual figure's variance that more answers would remove

    def blend(self, cells: Indices, shape: tuple[int, ...], mean: Floats, variance: Floats) -> tuple[Floats, Floats]:
        """What to add to the mixed model's `mean` at each cell, and what to multiply its errors by."""
        rest = cells.copy()
        rest[:, self.axis] = 0
        keys = cell_keys(rest, shape)
        inside = find_keys(self.labels, cells[:, self.axis])[0] & find_keys(self.others, keys)[0]
        places = np.searchsorted(self.labels, cells[inside, self.axis]), np.searchsorted(self.others, keys[inside])
        shift = np.zeros(len(cells))
        stretch = np.ones(len(cells))
        shift[inside] = self.weight * (self.z[places] - mean[inside])
        stretch[inside] = (self.sd[places] / np.sqrt(variance[inside] + self.sampling)) ** self.weight
        return shift, stretch


@dataclass(frozen=True, eq=False)
class Posterior:
    """A cell's true score is the sum of its terms, and a part of its own."""

    shape: tuple[int, ...]
    terms: Terms
    variances: Floats  # (terms,)
    means: Floats  # (coefficients + 1,), ending in the 0 of a coefficient that no cell draws on
    errors: Floats  # (coefficients + 1, draws): draws of their errors
    noise: Noise
    informed: Informed
    unfolded: Unfolded | None
    scale: Scale
    unit_axis: int  # The dimension whose labels each have their own unit, or -1
    reach: float  # A 90% range spans so many standard deviations each way.

    def scale_at(self, cells: Indices) -> Scale:
        """The scale of cells (n, dimensions)."""
        return self.scale.at(cells[:, self.unit_axis])

    def at(self, cells: Indices, varying: Flags) -> Scores:
        """The scores of cells (n, dimensions). `varying`, as large, marks the dimensions that each is added along."""
        mean, shared, private = np.zeros((3, len(cells)))
        errors = np.zeros((len(cells), self.errors.shape[1]), np.float32)
        varies = varying @ (1 << np.arange(len(self.shape)))
        for term, (columns, weights) in enumerate(self.terms.slots(cells)):
            mean += (weights * self.means[columns]).sum(0)
            errors += np.einsum("sn,snd->nd", weights.astype(np.float32), self.errors.take(columns, 0))
            if columns.min(initial=0) < 0:
                unseen = self.variances[term] * (weights**2 * (columns < 0)).sum(0)
                is_private = varies & sum(1 << axis for axis in self.terms.axes[self.terms.views_of(term)].tolist()) > 0
                private += unseen * is_private
                shared += unseen * ~is_private
        factor = self.noise.factor(cells, mean)
        private += self.noise.own * factor

        found, places = find_keys(self.informed.keys, cell_keys(cells, self.shape))
        shift: Floats = np.zeros(len(cells))
        stretch: Floats = np.ones(len(cells))
        if self.unfolded:
            shift, stretch = self.unfolded.blend(cells, self.shape, mean, np.mean(errors**2, 1) + shared + private)
        private *= stretch**2
        shift[found] = self.informed.shifts[places]
        stretch[found] = self.informed.kept[places]
        private[found] = self.informed.variances[places]
        errors *= stretch[:, None]
        return Scores(mean + shift, errors, shared * stretch**2, private, self.noise.within * factor)
