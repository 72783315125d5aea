"""What ties a table's cells to each other, and the observations as they are to be fitted in view of it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..numerics.arrays import Flags
from ..numerics.triplets import SIDES, Side, opposite
from ..observations import Observations
from ..settings import Settings
from .shapes import Pairing, Product, Shares, find_pairing, find_products, find_shares
from .totals import Total, find_totals


@dataclass(frozen=True, eq=False)
class Relations:
    """Totals, products, symmetry and shares. They are found from the entered values, before anything else."""

    totals: list[Total]
    products: list[Product]
    pairing: Pairing | None
    shares: Sequence[Shares] = ()

    @classmethod
    def of(cls, observations: Observations, settings: Settings) -> "Relations":
        """Find them."""
        relations = cls(find_totals(observations, settings.totals), [], None)
        if settings.shape == "none":
            return relations
        cells = observations.triplets()
        in_total = {side: relations.total_lines(observations, side) for side in SIDES}
        products = find_products(cells, in_total)
        if relations.totals:
            cells = cells.take(~in_total["rows"][cells.rows.index] & ~in_total["columns"][cells.columns.index])
        pairing = find_pairing(observations, cells, in_total["rows"]) if len(cells) else None
        if pairing and pairing.is_symmetric and _breaks_limits(observations, pairing):
            pairing = None
        # Where every total is known, shares would say nothing more.
        unsaid = [side for side in SIDES if not _has_full_total(observations, side, in_total[side])]
        # A diagonal apart is left out of the fit, and so could take no share.
        shares = [] if pairing else find_shares(cells, unsaid)
        return cls(relations.totals, products, pairing, shares)

    def total_lines(self, observations: Observations, side: Side) -> Flags:
        """Which lines of a side are totals."""
        flags = np.zeros(len(observations.dimension(side)), bool)
        flags[[total.line for total in self.totals if total.side == side]] = True
        return flags

    def to_fit(self, observations: Observations) -> Observations:
        """With each value at its mirror image too, and without a diagonal that is blank or constant."""
        pairing = self.pairing
        if pairing is None:
            return observations
        if pairing.is_symmetric:
            rows, columns, _ = pairing.opposite(observations.row_codes, observations.column_codes)
            is_new = ~observations.cells.find(rows, columns)[0] & ~observations.absent_cells.find(rows, columns)[0]
            mirrored = replace(observations, row_codes=rows, column_codes=columns).take(is_new)
            limited = np.column_stack(pairing.opposite(*observations.limited.T)[:2])
            absent = np.column_stack(pairing.opposite(*observations.absent.T)[:2])
            absent = absent[~observations.cells.find(*absent.T)[0]]
            observations = observations.joined(replace(mirrored, limited=limited, absent=absent))
        if pairing.diagonal is None:
            return observations
        paired = np.flatnonzero(pairing.column_of_row >= 0)
        absent = np.vstack([observations.absent, np.column_stack([paired, pairing.column_of_row[paired]])])
        observations = observations.take(pairing.column_of_row[observations.row_codes] != observations.column_codes)
        return replace(observations, absent=np.unique(absent, axis=0))


def _has_full_total(observations: Observations, side: Side, is_total: Flags) -> bool:
    if not is_total.any():
        return False
    counts = observations.triplets().by(side).count[is_total]
    return bool((counts == len(observations.dimension(opposite(side)))).all())


def _breaks_limits(observations: Observations, pairing: Pairing) -> bool:
    """Whether a limit rules out what the mirror image of its cell holds."""
    rows, columns, exists = pairing.opposite(*observations.limited.T)
    at_least, at_most = observations.limits.T
    has_value, values = observations.cells.find(rows, columns)
    has_limits, limits = observations.limited_cells.find(rows, columns)
    opposite = np.full((len(rows), 2), [-np.inf, np.inf])
    opposite[has_value] = observations.values[values, None]
    opposite[has_limits] = observations.limits[limits]
    return bool(((opposite[:, 0] > at_most) | (opposite[:, 1] < at_least))[exists].any())
