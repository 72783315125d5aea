"""The questions that a fitted table answers without being fitted again."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from ...caching import cached_property
from ..model import Model, Prediction
from ..numerics.arrays import Flags, Floats, Indices
from ..numerics.triplets import SIDES, Side, Triplets, opposite
from ..observations import Observations
from ..records.model import RecordsModel
from ..sparse.model import SparseModel
from ..structure.bounds import scale_ends
from ..turned import TurnedModel
from .best import best_cells, best_draws, effect_errors
from .effects import Effects, best_effects, effects_of_model, standardisation
from .explain import Why, by_drivers, by_neighbours, distances, explain, nearest
from .rank import DRAWS, Ranking, rank_effects
from .recommend import is_scarce, similar_by_factors, top

_MANY_VALUES = 100_000
_THIN = 0.2  # Of the cells known.
_GRADES = np.arange(1, 21) / 2  # Stars, and marks out of ten.


@dataclass(frozen=True, eq=False)
class Insights:
    """Observations with their model. Rows and columns are codes. Nothing here builds rows x columns."""

    observations: Observations
    model: Model
    by_best: bool = False  # Rankings judge a measured cell by its best estimate, and not as it stands.

    @property
    def mixed_units(self) -> bool:
        """Whether each column has a unit of its own."""
        return self.model.structure.mixed_units

    @property
    def units(self) -> Side | None:
        """The side whose lines each have a unit of their own, if there is one."""
        model = self.model
        is_turned = isinstance(model, TurnedModel) or (
            isinstance(model, RecordsModel) and not model.posterior.unit_axis and model.accuracy.mixed_units
        )
        return "rows" if is_turned else "columns" if self.mixed_units else None

    @cached_property
    def is_ratings(self) -> bool:
        """Whether the table is of the kind that a recommender reads: a few grades, or very many gaps."""
        structure = self.model.structure
        values = self.entered.values
        if self.units or self.by_best or not len(values):
            return False
        is_sparse = self.model.is_sparse and not isinstance(self.model, RecordsModel)
        if is_sparse and len(values) < _THIN * len(structure.rows.count) * len(structure.columns.count):
            return True
        if is_sparse:
            return scale_ends(values) is not None
        grades = np.unique(values)
        are_grades = 3 <= len(grades) <= len(values) / 4 and bool(np.isin(grades, _GRADES).all())
        return are_grades and not (structure.rows.is_sequence or structure.columns.is_sequence)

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
        return self.entered.take(~self.model.suspect_cells.find(*self.entered.positions)[0])

    @cached_property
    def effects(self) -> Effects:
        """The row and column effects of the trusted cells."""
        has_one_unit = not self.model.accuracy.mixed_units
        if isinstance(self.model, SparseModel) and has_one_unit and len(self.observations) > _MANY_VALUES:
            return effects_of_model(self.trusted, self.model)
        return best_effects(self.trusted, self.units)

    def why(self, row: int, column: int) -> Why | None:
        """A cell's number taken apart. None for a total, and for a gap with no estimate."""
        value = float(self.complete(row, column).values)
        if np.isnan(value) or self.model.total_rows[row] or self.model.total_columns[column]:
            return None
        why = explain(self.trusted, self.effects, row, column, value)
        for side in reversed(SIDES):
            lines = self.model.structure.lines(side)
            if lines.is_sequence and lines.steps is not None and self.units != side and not self.is_ratings:
                return by_neighbours(why, self.trusted, self.effects, (row, column), side, lines.steps)
        if self.units == "columns":
            return by_drivers(why, self.trusted, (row, column), "columns", self._filled)
        if self.units == "rows":
            return by_drivers(why, self.trusted, (row, column), "rows", lambda j, i: self._filled(i, j).T)
        return why

    def _filled(self, rows: Indices, columns: Indices) -> Floats:
        return self.complete(rows[:, None], columns).values

    def rank_cells(
        self,
        side: Side,
        line: int,
        estimated_only: bool = False,
        among: Flags | None = None,
        lowest_first: bool = False,
    ) -> Ranking:
        """The cells of a row, or of a column, in the crossing lines that `among` marks.

        Cells that differ in unit are given in standard deviations above the mean of their own lines. Otherwise a row's
        estimates alone come in the order of its recommendations, so columns with very few values are last.
        """
        crossing = self.model.structure.lines(opposite(side))
        others = np.flatnonzero(~crossing.totals & (True if among is None else among))
        estimated = ~self.observations.cells.find(*line_cells(side, line, others))[0]
        if estimated_only:
            others = others[estimated]
            estimated = estimated[estimated]
        found = (self.model.best if self.by_best else self.complete)(*line_cells(side, line, others))
        numbers = self._comparable(side, others, np.array([found.values, found.low, found.high]))
        ranking = Ranking.of(others, numbers, estimated, lowest_first)
        ranking = ranking.with_chances(
            lambda places: self.line_draws(side, line, ranking.index[places]), lowest_first, self._noise(side, line)
        )
        if not estimated_only or side == "columns" or self.units or lowest_first or self.by_best:
            return ranking
        place = np.full(len(self.observations.columns) + 1, -1)  # The last takes the -1 with which `top` pads.
        place[ranking.index] = np.arange(len(ranking.index))
        places = place[top(self.model, [line], len(crossing.count))[0]]
        return ranking.at(places[places >= 0])

    def rank_row(
        self, columns: Indices, numbers: Floats, estimated: Flags, estimated_only: bool, lowest_first: bool
    ) -> Ranking:
        """As `rank_cells` but with no chances, for any row whose value, low and high (3, columns) are given."""
        ranking = Ranking.of(columns, self._comparable("rows", columns, numbers), estimated, lowest_first)
        if not estimated_only or self.units or lowest_first or self.by_best:
            return ranking
        return ranking.at(np.argsort(is_scarce(self.model)[ranking.index], kind="stable"))

    def line_draws(self, side: Side, line: int, others: Indices) -> Floats:
        """(draws, others): joint draws of one line's cells, on the scale that ranks them."""
        cells = line_cells(side, line, others)
        if self.by_best:
            return self._comparable(side, others, best_draws(self.model, DRAWS, *cells))
        drawn = self.model.quick(DRAWS, *cells).complete_draws(self.observations, DRAWS, *cells)
        return self._comparable(side, others, drawn)

    def _comparable(self, side: Side, others: Indices, numbers: Floats) -> Floats:
        if self.units != opposite(side):
            return numbers
        return standardisation(self.entered, opposite(side)).at(others).forward(numbers)

    def _noise(self, side: Side, line: int) -> float:
        """How far a single cell of the line typically lies from what the rest of the table implies."""
        accuracy = self.model.accuracy
        if self.by_best:  # The ranges allow for it.
            return 0.0
        if side == "columns" and self.units != "rows":
            return float(np.nan_to_num(accuracy.column_miss[line]))
        return 0.0 if self.units else accuracy.miss or 0.0

    def rank_effects(self, side: Side, among: Flags | None = None, lowest_first: bool = False) -> Ranking:
        """The rows by their value in a typical column, or the columns by theirs in a typical row."""
        if self.by_best:
            cells, effects, by_side = self._of_best
            return rank_effects(cells, effects, by_side[side], side, among, lowest_first)
        errors = self.effects.residual_sd / np.sqrt(self.trusted.by(side).count.clip(1))
        return rank_effects(self.trusted, self.effects, errors, side, among, lowest_first)

    @cached_property
    def _of_best(self) -> tuple[Triplets, Effects, dict[Side, Floats]]:
        assert isinstance(self.model, RecordsModel)
        cells, ends = best_cells(self.model, self.entered)
        effects = best_effects(cells, self.units)
        return cells, effects, effect_errors(self.model, cells, ends, effects)

    def similar(self, side: Side, line: int, n: int) -> Indices:
        """Up to `n` other lines of the same side, the most alike first."""
        return self.similarities(side, line, n)[0]

    def similarities(self, side: Side, line: int, n: int) -> tuple[Indices, Floats]:
        """The same, with how alike each is: 1 at most, and 0 for lines that are no more alike than is usual."""
        model = self.model.seen if isinstance(self.model, TurnedModel) else self.model
        if isinstance(model, SparseModel):
            return similar_by_factors(model, side if model is self.model else opposite(side), line, n)
        distance = distances(self.trusted, self.effects, side, line)
        found = nearest(distance, n)
        usual = distance[np.isfinite(distance)].mean() if len(found) else 0
        return found, np.maximum(1 - distance[found] / (usual or 1), 0)


def line_cells(side: Side, line: int, others: Indices) -> tuple[Indices, Indices]:
    """The rows and columns, which broadcast, where a line crosses others."""
    return (np.asarray(line), others) if side == "rows" else (others, np.asarray(line))
