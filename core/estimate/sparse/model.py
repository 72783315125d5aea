"""A fitted table that works out each cell when it is asked for."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from ..foldin.edits import SettledRow
from ..foldin.factors import RowPrior
from ..foldin.row_model import RowModel
from ..model import Model
from ..numerics.arrays import Flags, Floats, Indices
from ..numerics.scale import Scale
from ..numerics.triplets import CellSet
from ..structure import LineStructure, Reason, Structure
from .factors import FactorModel
from .holdout import Calibration
from .kriging import Kriging


@dataclass(frozen=True, eq=False)
class Predictor:
    """A factor model with its way back to the table's units. It treats every cell as a gap. Index arrays broadcast."""

    factors: FactorModel
    scale: Scale
    kriging: Kriging | None
    calibration: Calibration

    def standard(self, structure: Structure, rows: Indices, columns: Indices) -> tuple[Floats, Floats]:
        """The mean and the standard deviation, in standard scores."""
        mean = self.factors.mean(rows, columns)
        sd = self.factors.sd(rows, columns)
        if self.kriging:
            shift, widening = self.kriging.corrections(rows, columns)
            mean = mean + shift
            sd = sd * widening
        # Nothing says how the levels of two unconnected blocks compare: add two standard scores to each end of a range.
        unlinked_sd = 2 / max(min(self.calibration.below, self.calibration.above), 0.5)
        return mean, np.where(structure.unconnected(rows, columns), np.hypot(sd, unlinked_sd), sd)

    def to_values(self, structure: Structure, scores: Floats, columns: Indices) -> Floats:
        """Standard scores as values, within their bounds."""
        return structure.bounds.clip(self.scale.at(columns).inverse(scores), columns)

    def ranges(self, structure: Structure, rows: Indices, columns: Indices) -> Floats:
        """Estimate, low and high, as (3, ...)."""
        mean, sd = self.standard(structure, rows, columns)
        scale = self.scale.at(columns)
        low = scale.inverse(mean - self.calibration.below * sd)
        high = scale.inverse(mean + self.calibration.above * sd)
        return structure.bounds.clip_ranges(scale.inverse(mean), low, high, columns)

    def errors(self, structure: Structure, rows: Indices, columns: Indices) -> tuple[Floats, Floats]:
        """The estimates, and the median absolute error to expect of each."""
        mean, sd = self.standard(structure, rows, columns)
        scale = self.scale.at(columns)
        below = scale.inverse(mean - self.calibration.median * sd)
        above = scale.inverse(mean + self.calibration.median * sd)
        return self.to_values(structure, mean, columns), (above - below) / 2


@dataclass(frozen=True, eq=False)
class SparseModel(Model):
    """Holds a short vector for each line, and which cells were observed."""

    predictor: Predictor
    observed: CellSet
    absent: CellSet
    row_prior: RowPrior | None = None

    @property
    def is_sparse(self) -> bool:
        """It is."""
        return True

    def _predict(self, rows: Indices, columns: Indices) -> tuple[Floats, NDArray[np.uint8]]:
        structure = self.structure
        numbers = self.predictor.ranges(structure, rows, columns)
        np.copyto(numbers, np.nan, where=_unfilled(structure.rows)[rows] | _unfilled(structure.columns)[columns])
        if self.accuracy.verdict == "too_few":
            numbers[1:] = np.nan
        reasons = structure.reasons(rows, columns, blank=np.isnan(numbers[0]))
        for cells, reason in ((self.observed, Reason.NONE), (self.absent, Reason.ABSENT)):
            inside, _ = cells.find(rows, columns)
            numbers[:, inside] = np.nan
            reasons[inside] = reason
        return numbers, reasons

    def _derive_row_model(self) -> RowModel:
        assert self.row_prior is not None
        return self.row_prior.row_model(self.predictor, self.structure, ~_unfilled(self.structure.columns))

    def _settled_row(self, row: int) -> SettledRow:
        settled = super()._settled_row(row)
        if self.constrained:
            return settled
        unbounded = settled.unbounded.copy()
        at_bound = np.flatnonzero((unbounded == settled.limits).any(0))
        mean, _ = self.predictor.standard(self.structure, np.asarray(row), at_bound)
        unbounded[at_bound] = self.predictor.scale.at(at_bound).inverse(mean)
        return replace(settled, unbounded=unbounded)

    def ranking_scores(self, rows: Indices) -> Floats:
        """With one unit these are standard scores: they are quicker, and tell apart estimates that meet a bound."""
        if self.constrained:
            return super().ranking_scores(rows)
        structure = self.structure
        rows, columns = self._codes(rows, np.arange(structure.shape[1]))
        scores = self.predictor.factors.mean(rows[:, None], columns)
        if self.predictor.kriging:
            scores += self.predictor.kriging.corrections(rows[:, None], columns)[0]
        if structure.mixed_units:
            scores = self.predictor.to_values(structure, scores, columns)
        scores[_unfilled(structure.rows)[rows]] = -np.inf
        scores[:, _unfilled(structure.columns)] = -np.inf
        scores[self.observed.in_rows(rows)] = -np.inf
        scores[self.suspect_cells.in_rows(rows)] = -np.inf
        scores[self.absent.in_rows(rows)] = -np.inf
        return scores

    def line_effects(self) -> tuple[float, Floats, Floats]:
        """The estimate for an average row in an average column, and how far each row and each column moves it.

        The effects are in the table's units, which must be one. They are NaN for a total or a blank line.
        """
        structure = self.structure
        rows = self.predictor.factors.rows
        columns = self.predictor.factors.columns
        has_row = ~_unfilled(structure.rows)
        has_column = ~_unfilled(structure.columns)
        row_scores = (
            rows.effect + rows.vectors @ columns.vectors[has_column].mean(0) + columns.effect[has_column].mean()
        )
        column_scores = columns.effect + columns.vectors @ rows.vectors[has_row].mean(0) + rows.effect[has_row].mean()
        any_column = np.asarray(has_column.argmax())
        by_row = np.where(has_row, self.predictor.to_values(structure, row_scores, any_column), np.nan)
        by_column = np.where(has_column, self.predictor.to_values(structure, column_scores, any_column), np.nan)
        level = float(np.nanmean(by_column))
        return level, by_row - np.nanmean(by_row), by_column - level


def _unfilled(lines: LineStructure) -> Flags:
    """The lines that the factors say nothing about: totals, and empty lines that are not inside a sequence."""
    return ~(lines.fitted | lines.empty_steps)
