"""The entered cell with the most influence on an estimate, found by fitting the table again without it."""

from dataclasses import dataclass

import numpy as np

from ..model import Model
from ..numerics.arrays import Floats
from ..numerics.runtime import Progress, stage
from ..numerics.triplets import SIDES, Side, Triplets
from ..observations import Observations
from ..pipeline import estimate
from ..settings import Settings
from .effects import best_effects
from .explain import distances
from .fitted import Insights

_CELLS_TO_FIT = 120_000  # Over all the refits.
_FEWEST_REFITS = 6
_MOST_REFITS = 120


@dataclass(frozen=True)
class Sway:
    """The cell whose removal moves an estimate most."""

    cell: tuple[int, int] | None  # None if no cell moves the estimate.
    without: float  # The estimate without that cell.
    tried: int  # How many entered cells were left out, one at a time: all of a small table's.


def sway(
    observations: Observations, settings: Settings, model: Model, row: int, column: int, progress: Progress
) -> Sway:
    """Leave out the likeliest cells in turn, and see how the estimate at (`row`, `column`) moves."""
    value = float(model.predict(row, column).values)
    insights = Insights(observations, model)
    cells = insights.entered
    height, width = observations.shape
    refits = np.clip(_CELLS_TO_FIT // (height * width), _FEWEST_REFITS, _MOST_REFITS)
    influence = _likely_influence(cells, row, column, insights.units)
    tried = cells.take(np.argsort(-influence, kind="stable")[:refits])
    found = Sway(None, value, len(tried))
    for done, (i, j) in enumerate(np.column_stack(tried.positions).tolist()):
        rest = observations.without(np.flatnonzero((observations.row_codes == i) & (observations.column_codes == j)))
        refit = estimate(rest, settings, stage(progress, done / len(tried), (done + 1) / len(tried)))
        without = float(refit.predict(row, column).values)
        if np.isnan(without):  # Nothing sways it more than the cell without which there is no estimate.
            return Sway((i, j), without, done + 1)
        if abs(without - value) > abs(found.without - value) + 1e-9 * abs(value):
            found = Sway((i, j), without, len(tried))
    return found


def _likely_influence(cells: Triplets, row: int, column: int, units: Side | None) -> Floats:
    """(cells,): each one's weight, which is greater in lines like the estimate's, times the size of its residual."""
    effects = best_effects(cells, units)
    weights = np.ones(len(cells))
    for side, line in zip(SIDES, (row, column), strict=True):
        similarity = 1 / (distances(cells, effects, side, line) + 1e-12) ** 2
        shares = (similarity + similarity.mean() + 1e-300) / (2 * similarity.sum() + 1e-300 * len(similarity))
        shares[line] = 1
        weights *= shares[cells.by(side).index]
    residuals = effects.residuals(cells.values, *cells.positions)
    return weights * (np.abs(residuals) + effects.residual_sd / 2 + 1e-12)
