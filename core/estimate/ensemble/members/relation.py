"""An exact relation among columns, such as price x quantity = amount, or revenue - cost = profit.

The other members shrink toward a prior, so they never quite believe one. Here it is the direction in which the rows
without gaps vary least, on the values or on their logs: total least squares (Golub and Van Loan 1980, "An analysis of
the total least squares problem").
"""

from typing import NamedTuple

import numpy as np

from ...numerics.arrays import Flags, Floats, Indices
from .additive import AdditiveFit, Predictive

_LOOSEST = 0.05  # The relation's residual, in standard deviations of the columns.
_LEAST_GAIN = 3  # It must beat the base prediction this many times over.
_SPARE_ROWS = 3


class _Relation(NamedTuple):
    """The tightest linear relation among the `varying` columns of the full rows."""

    logs_of: Flags | None  # (columns,): if it holds on logs, the columns that have them.
    varying: Indices
    centre: Floats  # (varying,)
    sd: Floats
    squares: Floats  # The eigenvalues of the rows' scatter, the relation's first,
    directions: Floats  # and its eigenvectors.
    rows: int

    @classmethod
    def of(cls, full_rows: Floats, logs_of: Flags | None) -> "_Relation | None":
        values = _transformed(full_rows, logs_of)
        sd = values.std(0)
        varying = np.flatnonzero(sd > 1e-9 * np.abs(values).max(0))
        if len(varying) < 2:
            return None
        centre = values.mean(0)[varying]
        z = (values[:, varying] - centre) / sd[varying]
        relation = cls(logs_of, varying, centre, sd[varying], *np.linalg.eigh(z.T @ z), len(z))
        return relation if relation.residual_sd <= _LOOSEST else None

    @property
    def residual_sd(self) -> float:
        return float(np.sqrt(max(self.squares[0], 0) / (self.rows - len(self.varying)))) + 1e-7

    def solved(self, values: Floats, has_helped: Flags) -> Predictive:
        """Each cell from the rest of its row; NaN where that has another gap. Rows that `has_helped` fitted it."""
        scores = (_transformed(values, self.logs_of)[:, self.varying] - self.centre) / self.sd
        z = np.nan_to_num(scores)
        involved = np.abs(self.directions[:, 0]) > 3 * self.residual_sd + 1e-4
        weights = self.directions[involved, 0]
        sd = self.sd[involved]

        leverage = 1 / self.rows + ((z @ self.directions[:, 1:]) ** 2 / np.maximum(self.squares[1:], 1e-9)).sum(1)
        kept = np.where(has_helped, np.maximum(1 - leverage, 0.02), 1)
        inflation = np.sqrt(np.where(has_helped, 1 / kept, 1 + leverage))
        solved = z[:, involved] - (z[:, involved] @ weights / kept)[:, None] / weights
        gaps = np.isnan(scores[:, involved])
        is_solvable = gaps.sum(1, keepdims=True) == gaps
        mean, spread = np.full((2, *values.shape), np.nan)
        mean[:, self.varying[involved]] = np.where(is_solvable, self.centre[involved] + sd * solved, np.nan)
        spread[:, self.varying[involved]] = inflation[:, None] * self.residual_sd * sd / np.abs(weights)
        if self.logs_of is None:
            return Predictive(mean, spread)
        mean = np.exp(mean.clip(-200, 200))
        return Predictive(mean, mean * spread)


def predict_by_relation(values: Floats, additive: AdditiveFit, base: Predictive) -> list[Predictive]:
    """One prediction, which is `base` wherever the relation says nothing; or none. All are in the values' units."""
    relations = additive.learned("relations", lambda: _relations(values, base))
    has_helped = np.asarray(~np.isnan(values).any(1) & (not additive.is_new))
    best = base
    for relation, columns in relations:
        solved = relation.solved(values, has_helped)
        better = columns & ~np.isnan(solved.mean)
        best = Predictive(np.where(better, solved.mean, best.mean), np.where(better, solved.sd, best.sd))
    return [best] if relations else []


def _relations(values: Floats, base: Predictive) -> list[tuple[_Relation, Flags]]:
    """Those on the values and on their logs, each with the columns in which it beats all before it."""
    full = np.asarray(~np.isnan(values).any(1))
    if full.sum() < values.shape[1] + _SPARE_ROWS:
        return []
    full_rows = values[full]
    positive = np.nanmin(values, 0) > 0
    found = []
    errors = np.abs(full_rows - base.mean[full]).mean(0) / _LEAST_GAIN
    for relation in filter(None, (_Relation.of(full_rows, None), _Relation.of(full_rows, positive))):
        own_errors = np.abs(relation.solved(full_rows, full[full]).mean - full_rows).mean(0)
        if (better := own_errors < errors).any():
            found.append((relation, better))
        errors = np.fmin(errors, own_errors)
    return found


def _transformed(values: Floats, logs_of: Flags | None) -> Floats:
    """The values; or the logs of some columns, with a gap for a value that has none, and 0 in the other columns."""
    if logs_of is None:
        return values
    return np.where(logs_of, np.log(np.where(values > 0, values, np.nan)), 0)
