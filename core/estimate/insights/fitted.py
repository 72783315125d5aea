"""The questions that a fitted table answers without being fitted again."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from ...caching import cached_property
from ..model import Model, Prediction
from ..numerics.arrays import Indices
from ..numerics.triplets import Side, Triplets, opposite
from ..observations import Observations
from ..sparse.model import SparseModel
from ..turned import TurnedModel
from .effects import Effects, best_effects, column_standardisation, effects_of_model
from .explain import Why, distances, explain, nearest
from .rank import Ranking, rank_effects
from .recommend import similar_by_factors, top

_MANY_VALUES = 100_000


@dataclass(frozen=True, eq=False)
class Insights:
    """Observations with their model. Rows and columns are codes. Nothing here builds rows x columns."""

    observations: Observations
    model: Model

    @property
    def mixed_units(self) -> bool:
        """Whether each column has a unit of its own."""
        return self.model.structure.mixed_units

    def complete(self, rows: ArrayLike, columns: ArrayLike) -> Prediction:
        """Entered values and estimates, at two index arrays that broadcast."""
        return self.model.complete(self.observations, rows, columns)

    @cached_property
    def entered(self) -> Triplets:
        """Every entered cell but the totals."""
        cells = self.observations.triplets()
        in_total = self.model.structure.in_total(*cells.positions)
        return cells.take(~in_total) if in_total.any() else cells

    @cached_property
    def trusted(self) -> Triplets:
        """The same without the suspects."""
        if not len(self.model.suspects):
            return self.entered
        rows, columns = self.entered.positions
        width = len(self.observations.columns)
        return self.entered.take(~np.isin(rows * width + columns, self.model.suspects @ [width, 1]))

    @cached_property
    def effects(self) -> Effects:
        """The row and column effects of the trusted cells."""
        has_one_unit = not self.model.accuracy.mixed_units
        if isinstance(self.model, SparseModel) and has_one_unit and len(self.observations) > _MANY_VALUES:
            return effects_of_model(self.trusted, self.model)
        return best_effects(self.trusted, self.mixed_units)

    def why(self, row: int, column: int) -> Why | None:
        """A cell's number taken apart. None for a total, and for a gap with no estimate."""
        value = float(self.complete(row, column).values)
        if np.isnan(value) or self.model.total_rows[row] or self.model.total_columns[column]:
            return None
        return explain(self.trusted, self.effects, row, column, value, self.mixed_units)

    def rank_cells(self, side: Side, line: int, estimated_only: bool = False) -> Ranking:
        """The cells of a row, or of a column, from high to low.

        Where units are mixed, a row's cells are given in standard deviations above their column's mean. Otherwise its
        estimates alone come in the order of its recommendations, so columns with very few values are last.
        """
        others = np.flatnonzero(~(self.model.total_columns if side == "rows" else self.model.total_rows))
        cells = (np.asarray(line), others) if side == "rows" else (others, np.asarray(line))
        found = self.complete(*cells)
        numbers = np.array([found.values, found.low, found.high])
        if side == "rows" and self.mixed_units:
            numbers = column_standardisation(self.entered).at(others).forward(numbers)
        entered, _ = self.observations.cells.find(*cells)
        ranking = Ranking(others, numbers[0], numbers[1], numbers[2], ~entered)
        if not estimated_only:
            return ranking.sorted()
        ranking = ranking.at(np.flatnonzero(ranking.estimated)).sorted()
        if side == "columns" or self.mixed_units:
            return ranking
        place = np.full(len(self.observations.columns) + 1, -1)  # The last takes the -1 with which `top` pads.
        place[ranking.index] = np.arange(len(ranking.index))
        places = place[top(self.model, [line], len(ranking.index))[0]]
        return ranking.at(places[places >= 0])

    def rank_effects(self, side: Side) -> Ranking:
        """The rows by their value in a typical column, or the columns by theirs in a typical row."""
        return rank_effects(self.trusted, self.effects, side, self.mixed_units)

    def similar(self, side: Side, line: int, n: int) -> Indices:
        """Up to `n` other lines of the same side, the most alike first."""
        if isinstance(self.model, SparseModel):
            return similar_by_factors(self.model, side, line, n)
        if isinstance(self.model, TurnedModel) and isinstance(self.model.seen, SparseModel):
            return similar_by_factors(self.model.seen, opposite(side), line, n)
        return nearest(distances(self.trusted, self.effects, side, line), n)
