"""Along a sequence, what the factors miss at one step they miss at the next: carry those misses into the gaps."""

from dataclasses import dataclass, replace
from itertools import product
from typing import NamedTuple, Self

import numpy as np

from ..arrays import Floats, Indices, Singles
from .cells import Cells
from .known import CellSet

SHARES, LENGTHS = (0, 0.2, 0.5, 0.8, 0.95, 1), (1, 3, 10, 30, 100, 1000, 100_000)
BANDS = 8
FAR = 1e9


class Neighbours(NamedTuple):
    """Each is (2, ...): the nearest known step before a cell, and after it."""

    distance: Floats  # FAR where there is none
    miss: Floats


@dataclass(frozen=True, eq=False)
class Trail:
    """Misses at steps d apart have the correlation share * exp(-d / length). Its rows run along the sequence."""

    turned: bool  # Whether those are the table's columns.
    ranks: Indices  # (steps,): each step's position in `places`
    places: Floats  # Sorted
    cells: CellSet  # By row and rank
    misses: Singles
    share: float = 0
    length: float = 1
    remoteness: tuple[float, ...] = (0,)  # Spreads are multiplied by `widening`, interpolated between these.
    widening: tuple[float, ...] = (1,)

    @classmethod
    def of(cls, misses: Cells, places: Floats, turned: bool) -> Self:
        misses, order = misses.turned if turned else misses, np.argsort(places)
        ranks = np.argsort(order)
        keys = misses.rows.index * len(places) + ranks[misses.columns.index]
        by_key = np.argsort(keys)
        known = CellSet.of(keys[by_key], *misses.shape)
        return cls(turned, ranks, np.nan_to_num(places[order]), known, misses.values[by_key].astype(np.float32))

    def corrections(self, rows: Indices, columns: Indices) -> tuple[Floats, Floats]:
        """A term for each cell's mean, and a factor for its spread. A known cell is not its own neighbour."""
        near = self._neighbours(rows, columns)
        return _kriged(near, self.share, self.length), np.interp(_remoteness(near), self.remoteness, self.widening)

    def tuned(self, probe: Cells, spreads: Floats) -> Self:
        """With the correlation and the widening that suit the misses of `probe`, which this trail has not seen."""
        near = self._neighbours(probe.rows.index, probe.columns.index)
        remoteness = _remoteness(near)
        # Bands are even on the log scale, but each holds enough cells to measure.
        edges = np.linspace(remoteness.min(), np.sort(remoteness)[-100:][0], BANDS)[1:]
        bands = [
            band for k in range(BANDS) if len(band := np.flatnonzero(np.searchsorted(edges, remoteness) == k)) >= 15
        ]

        def sizes(share: float, length: float) -> Floats:
            scores = np.abs(probe.values - _kriged(near, share, length)) / spreads
            return np.array([np.minimum(scores[band], 5 * scores[band].mean()).mean() + 1e-9 for band in bands])

        if not bands:
            return self
        share, length = min(
            product(SHARES, LENGTHS), key=lambda pair: float(np.log(sizes(*pair)) @ list(map(len, bands)))
        )
        scores = np.abs(probe.values - _kriged(near, share, length)) / spreads
        widening = np.maximum.accumulate([np.quantile(scores[band], 0.85) + 1e-9 for band in bands])
        middles = tuple(float(remoteness[band].mean()) for band in bands)
        return replace(self, share=share, length=length, remoteness=middles, widening=tuple(widening.tolist()))

    def _neighbours(self, rows: Indices, columns: Indices) -> Neighbours:
        line, rank = (columns, self.ranks[rows]) if self.turned else (rows, self.ranks[columns])
        keys = line * len(self.places) + rank
        at = np.array([self.cells.search(keys) - 1, self.cells.search(keys + 1)])
        inside = at.clip(0, len(self.misses) - 1)
        its_line, its_rank = np.divmod(self.cells.keys[inside], len(self.places))
        found = (at == inside) & (its_line == line)
        return Neighbours(np.where(found, np.abs(self.places[its_rank] - self.places[rank]), FAR), self.misses[inside])


def _kriged(near: Neighbours, share: float, length: float) -> Floats:
    """The best linear guess from the two neighbours."""
    fading = np.exp(-near.distance / length)
    alike, between = share * fading, share * fading[0] * fading[1]
    return np.asarray(((alike - between * alike[::-1]) * near.miss).sum(0) / (1 - between**2 + 1e-12))


def _remoteness(near: Neighbours) -> Floats:
    """The log of a random walk's variance, pinned at the neighbours."""
    return np.asarray(-np.log((1 / np.maximum(near.distance, 1e-3)).sum(0)))
