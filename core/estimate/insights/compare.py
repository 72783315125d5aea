"""Test a method on a table by cross-validation. Every method is given the same hidden cells."""

import math
import time
from dataclasses import dataclass

import numpy as np

from ..accuracy import Accuracy
from ..model import Model
from ..numerics.arrays import Floats, Indices
from ..numerics.runtime import Progress, stage
from ..observations import Observations
from ..pipeline import estimate, warm_up
from ..settings import Settings

_FOLDS = 10
_ENOUGH_HIDDEN = 200  # A large table has that many in its first fold.
_MOST_GAPS = 500


@dataclass(frozen=True, eq=False)
class Trial:
    """One method's results."""

    cells: Indices  # (n, 2): the row and column of each hidden cell
    truth: Floats  # (n,)
    estimates: Floats
    accuracy: Accuracy  # What the method expects on the table's own gaps.
    seconds: float  # Of processor time, to fit the whole table.
    gaps: Indices  # (m, 2): some of the table's own gaps,
    at_gaps: Floats  # and the method's estimates there.

    @property
    def miss(self) -> float:
        """The median absolute error; NaN if no cell could be hidden."""
        return float(np.median(np.abs(self.estimates - self.truth))) if len(self.truth) else np.nan

    @property
    def mean_miss(self) -> float:
        """The mean absolute error; NaN if no cell could be hidden."""
        return float(np.abs(self.estimates - self.truth).mean()) if len(self.truth) else np.nan


def trial(observations: Observations, settings: Settings, progress: Progress) -> Trial:
    """Hide a tenth of the entered cells at a time, until enough have been estimated. Suspects are not scored."""
    count = len(observations)
    cells = np.column_stack([observations.row_codes, observations.column_codes])
    order = np.random.default_rng(0).permutation(count)
    folds = [fold for fold in np.array_split(order, _FOLDS) if len(fold)]
    folds = folds[: math.ceil(_ENOUGH_HIDDEN * _FOLDS / max(count, 1))]
    share = 1 / (len(folds) + 1)

    warm_up(settings.method)  # Loading a method's libraries is no part of its time.
    start = time.process_time()
    model = estimate(observations, settings, stage(progress, 0, share))
    seconds = time.process_time() - start

    estimates = np.full(count, np.nan)
    for done, fold in enumerate(folds, 1):
        rest = observations.without(fold)
        refit = estimate(rest, settings, stage(progress, done * share, (done + 1) * share), with_ranges=False)
        estimates[fold] = refit.predict(*cells[fold].T).values
    counts = ~np.isnan(estimates) & ~model.structure.in_total(*cells.T) & ~model.suspect_cells.find(*cells.T)[0]
    tested = order[counts[order]]
    return Trial(
        cells[tested],
        observations.values[tested],
        estimates[tested],
        model.accuracy,
        seconds,
        *_some_gaps(observations, model),
    )


def _some_gaps(observations: Observations, model: Model) -> tuple[Indices, Floats]:
    """A random sample (m, 2) of the gaps in fitted lines, and their estimates."""
    is_fitted = model.structure.rows.fitted[:, None] & model.structure.columns.fitted
    gaps = np.argwhere(np.isnan(observations.triplets().to_dense()) & is_fitted)
    gaps = gaps[np.random.default_rng(0).permutation(len(gaps))[:_MOST_GAPS]]
    estimates = model.predict(*gaps.T).values
    exist = ~np.isnan(estimates)
    return gaps[exist], estimates[exist]
