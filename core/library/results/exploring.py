"""The numbers behind the page's tabs, with rows and columns counted as the caller gave them."""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from ...errors import InputError
from ...estimate import METHODS, Dimension, Model, Observations, Settings, insights
from ...estimate.insights import Insights, Learning, Ranking, Side, Sway, Trial, Why
from ...estimate.numerics.arrays import Floats, Indices
from ...estimate.numerics.runtime import no_progress
from ...formats import natural_argsort

_ORDERS = ("entered", "label", *insights.ORDERS)


@dataclass(frozen=True, eq=False)
class Exploring:
    """The questions that the result of `complete` answers. A cell is (row index, column index)."""

    _insights: Insights = field(repr=False)
    _settings: Settings = field(repr=False)

    def suspects(self) -> list[tuple[int, int]]:
        """The cells whose values were left out of the fit as likely typos, the likeliest first."""
        return self._cell_list(self._model.suspects)

    def implied(self) -> list[float]:
        """What the rest of the table implies at each of `suspects()`."""
        return [float(value) for value in self._model.implied]

    def collect_next(self, n: int = 10, among: ArrayLike | None = None) -> list[tuple[int, int]]:
        """The `n` gaps whose true values would help most, best first. Only those that `among` marks count."""
        observations = self._observations
        if n < 0:
            raise InputError(f"The number of gaps cannot be {n}.")
        allowed = None
        if among is not None:
            if np.shape(among) != observations.shape:
                raise InputError("`among` must have the shape of the table.")
            allowed = np.asarray(among, bool)[np.ix_(observations.rows.given, observations.columns.given)]
        picks = insights.collect_next(observations, self._model, n, allowed, no_progress)
        return self._cell_list([pick[:2] for pick in picks])

    def expected(self) -> Floats:
        """(rows, columns): what each cell's row and column effects alone imply. NaN for totals and blanks."""
        return np.where(np.isnan(self._without_totals), np.nan, self._insights.effects.expected(*self._every_cell))

    def order(self, side: Side = "rows", by: str = "similar") -> list[int]:
        """The rows or the columns as the heatmap orders them: by "average", "label" or "similar"."""
        dimension = self._dimension(side)
        if by not in _ORDERS:
            raise InputError(f"There is no order {by!r}; choose one of {', '.join(_ORDERS)}.")
        labels = [dimension.labels[code] for code in dimension.codes]
        if by == "entered":
            return list(range(len(labels)))
        if by == "label":
            return natural_argsort(labels)
        order = insights.arranged(
            self._without_totals, labels, side, by, self._insights.mixed_units, self._insights.units == "rows"
        )
        return [int(line) for line in order]

    def why(self, row: int, column: int) -> Why:
        """A cell's value as four parts that add up to it, the rows most like its own, and what it rests on."""
        why = self._insights.why(self._code("rows", row), self._code("columns", column))
        if why is None:
            raise InputError(f"The cell at ({row}, {column}) is a total, or has no estimate.")
        given = self._observations.rows.given
        lines = self._dimension(why.side).given
        return replace(
            why,
            similar=[(int(given[other]), value) for other, value in why.similar],
            parts=[part._replace(lines=tuple(lines[list(part.lines)].tolist())) for part in why.parts],
            evidence=tuple(lines[list(why.evidence)].tolist()),
        )

    def sway(self, row: int, column: int, refits: int | None = None) -> Sway:
        """The entered cell that moves an estimate most, and the estimate without it.

        The `refits` likeliest cells are left out in turn: by default, as many as take about a quarter of a second.
        """
        cell = self._code("rows", row), self._code("columns", column)
        if np.isnan(self._model.predict(*cell).values):
            raise InputError(f"The cell at ({row}, {column}) holds no estimate.")
        if refits is None:
            refits = insights.quick_refits(self._insights, self._settings, *cell)
        elif not isinstance(refits, int | np.integer) or refits < 0:
            raise InputError(f"The number of refits must be a whole number, at least 0, not {refits!r}.")
        found = insights.sway(self._observations, self._settings, self._model, *cell, refits, no_progress)
        return replace(found, cell=found.cell and self._cell_list([found.cell])[0])

    def rank_row(self, row: int, estimated_only: bool = False) -> Ranking:
        """The cells of a row from high to low."""
        return self._ranked("columns", self._insights.rank_cells("rows", self._code("rows", row), estimated_only))

    def rank_column(self, column: int, estimated_only: bool = False) -> Ranking:
        """The cells of a column from high to low."""
        return self._ranked("rows", self._insights.rank_cells("columns", self._code("columns", column), estimated_only))

    def rank_effects(self, side: Side = "rows") -> Ranking:
        """The rows by their value in a typical column, or the columns by theirs in a typical row."""
        return self._ranked(side, self._insights.rank_effects(side))

    def compare(self) -> dict[str, Trial]:
        """Every method, tested on the same hidden cells."""
        trials = {}
        for method in METHODS:
            trial = insights.trial(self._observations, replace(self._settings, method=method), no_progress)
            trials[method] = replace(trial, cells=self._given_cells(trial.cells), gaps=self._given_cells(trial.gaps))
        return trials

    def singular_values(self) -> Floats:
        """Those of the mean-filled table, from which `svd` keeps the largest."""
        return insights.singular_values(self._insights.entered, self._insights.mixed_units, no_progress)

    def learning(self) -> Learning:
        """The loss curve and the vectors of `sgd`."""
        settings = replace(self._settings, method="sgd")
        found = insights.learning(self._insights.entered, self._insights.mixed_units, settings, no_progress)
        row_vectors = found.row_vectors[self._observations.rows.codes]
        column_vectors = found.column_vectors[self._observations.columns.codes]
        return Learning(found.misses, row_vectors, column_vectors)

    @property
    def _observations(self) -> Observations:
        return self._insights.observations

    @property
    def _model(self) -> Model:
        return self._insights.model

    @property
    def _every_cell(self) -> tuple[Indices, Indices]:
        """Codes that broadcast to the table in the caller's order."""
        return self._observations.rows.codes[:, None], self._observations.columns.codes

    @cached_property
    def _without_totals(self) -> Floats:
        in_total = self._model.structure.in_total(*self._every_cell)
        return np.where(in_total, np.nan, self._insights.complete(*self._every_cell).values)

    def _dimension(self, side: Side) -> Dimension:
        if side not in ("rows", "columns"):
            raise InputError(f"The side must be 'rows' or 'columns', not {side!r}.")
        return self._observations.dimension(side)

    def _code(self, side: Side, index: int) -> int:
        try:
            return int(self._dimension(side).codes[index])
        except IndexError:
            raise InputError(f"There is no {side[:-1]} at index {index!r}.") from None

    def _given_cells(self, cells: ArrayLike) -> Indices:
        """(n, 2) codes as the caller's positions."""
        rows, columns = np.asarray(cells, np.intp).reshape(-1, 2).T
        return np.column_stack([self._observations.rows.given[rows], self._observations.columns.given[columns]])

    def _cell_list(self, cells: ArrayLike) -> list[tuple[int, int]]:
        return [(row, column) for row, column in self._given_cells(cells).tolist()]

    def _ranked(self, side: Side, ranking: Ranking) -> Ranking:
        return replace(ranking, index=self._dimension(side).given[ranking.index])
