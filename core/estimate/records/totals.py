"""Labels that sum up others of their dimension. They stay out of the fit, and are estimated from their parts."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from ...combining import combine, run_starts
from ..numerics.arrays import Flags, Floats, Indices
from ..numerics.triplets import expand_runs
from ..observations import Dimension, Observations
from ..structure.totals import Total, find_totals
from .lines import Records, cell_keys

_MOST_CROSSING = 60  # Combinations of the other dimensions in which a total is tested: the fullest.


@dataclass(frozen=True, eq=False)
class Totals:
    """Labels are numbered through every dimension, end to end. A label that is no total is its own one part."""

    is_total: Flags  # (labels,)
    starts: Indices  # (labels + 1,): where each one's parts begin
    parts: Indices
    factors: Floats  # 1 in a sum, and less in an average

    @classmethod
    def of(cls, shape: tuple[int, ...], found: Sequence[tuple[int, Total]]) -> Self:
        """From totals and their dimensions. A total comes after any that is among its parts."""
        count = sum(shape)
        leaves: dict[int, tuple[Indices, Floats]] = {}
        for axis, total in found:
            offset = sum(shape[:axis])
            inner = [leaves.get(part, ([part], [1.0])) for part in (total.parts + offset).tolist()]
            codes, factors = (np.concatenate(arrays) for arrays in zip(*inner, strict=True))
            leaves[total.line + offset] = codes, factors / (len(total.parts) if total.is_mean else 1)
        sizes = np.ones(count, np.intp)
        sizes[list(leaves)] = [len(codes) for codes, _ in leaves.values()]
        starts = np.append(0, sizes.cumsum())
        totals = cls(
            np.isin(np.arange(count), list(leaves)), starts, np.repeat(np.arange(count), sizes), np.ones(starts[-1])
        )
        for label, (codes, factors) in leaves.items():
            totals.parts[starts[label] : starts[label + 1]] = codes
            totals.factors[starts[label] : starts[label + 1]] = factors
        return totals

    def sizes(self, labels: Indices) -> Floats:
        """How many cells each of the cells (n, dimensions), given by the numbers of its labels, adds up."""
        return np.asarray(np.diff(self.starts)[labels].prod(1, float))

    def expanded(self, labels: Indices) -> tuple[Indices, Indices, Floats]:
        """The cells that those add up: for each, which of the n it is a part of, its labels, and its factor."""
        owners = np.arange(len(labels))
        factors: Floats = np.ones(len(labels))
        for axis in np.flatnonzero(self.is_total[labels].any(0)):
            which, places = expand_runs(self.starts[labels[:, axis]], self.starts[labels[:, axis] + 1])
            owners = owners[which]
            factors = factors[which] * self.factors[places]
            labels = labels[which]
            labels[:, axis] = self.parts[places]
        return owners, labels, factors


def find_record_totals(records: Records) -> list[tuple[int, Total]]:
    """The totals of each dimension, with its position. Each is found as a row of a table against all the others."""
    starts = run_starts(records.keys)
    if records.statistic != "sum" and len(records) > 1.5 * len(starts):  # Nobody's answer is a total.
        return []
    cells = records.codes[starts]
    figures = combine(records.values, records.weights, starts, records.statistic)
    found = []
    for axis, dimension in enumerate(records.dimensions):
        if len(dimension) < 3:
            continue
        rest = cells.copy()
        rest[:, axis] = 0
        _, crossing, sizes = np.unique(cell_keys(rest, records.shape), return_inverse=True, return_counts=True)
        places = np.argsort(np.argsort(-sizes, kind="stable"))[crossing]
        kept = places < _MOST_CROSSING
        others = np.arange(min(len(sizes), _MOST_CROSSING))
        table = Observations.build(
            replace(dimension, facts=()),
            Dimension.of([f"Column {place:02}" for place in others], ordinary=others),
            dimension.given[cells[kept, axis]],
            places[kept],
            figures[kept],
        )
        found += [(axis, total) for total in find_totals(table) if total.side == "rows"]
    return found
