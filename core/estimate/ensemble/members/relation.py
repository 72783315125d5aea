"""An exact relation among columns, such as price x quantity = amount, or revenue - cost = profit.

The other members shrink toward a prior, so they never quite believe one. Here it is the direction in which the rows
without gaps vary least, on the values or on their logs: total least squares (Golub and Van Loan 1980, "An analysis of
the total least squares problem").
"""

import numpy as np

from ...numerics.arrays import Floats
from .additive import Predictive

_LOOSEST = 0.05  # The relation's residual, in standard deviations of the columns.
_LEAST_GAIN = 3  # It must beat the base prediction this many times over.
_SPARE_ROWS = 3


def predict_by_relation(values: Floats, base: Predictive) -> list[Predictive]:
    """One prediction, which is `base` wherever the relation says nothing; or none. All are in the values' units."""
    full = ~np.isnan(values).any(1)
    if full.sum() < values.shape[1] + _SPARE_ROWS:
        return []
    found = [_solved(values)]
    positive = np.nanmin(values, 0) > 0
    if positive.sum() >= 2 and (on_logs := _solved(np.log(np.where(positive, values, 1)))):
        mean = np.exp(on_logs.mean.clip(-200, 200))
        found.append(Predictive(mean, mean * on_logs.sd))

    best = base
    errors = np.abs(values - base.mean)[full].mean(0) / _LEAST_GAIN
    for solved in filter(None, found):
        own_errors = np.abs(values - solved.mean)[full].mean(0)
        better = (own_errors < errors) & ~np.isnan(solved.mean)
        best = Predictive(np.where(better, solved.mean, best.mean), np.where(better, solved.sd, best.sd))
        errors = np.fmin(errors, own_errors)
    return [] if (best.sd == base.sd).all() else [best]


def _solved(values: Floats) -> Predictive | None:
    """Each cell from the rest of its row, by the tightest linear relation; NaN where that has another gap."""
    gaps = np.isnan(values)
    full = ~gaps.any(1)
    sd = values[full].std(0)
    varying = np.flatnonzero(sd > 1e-9 * np.abs(values[full]).max(0))
    if len(varying) < 2:
        return None
    centre = values[full].mean(0)
    z = np.nan_to_num((values - centre)[:, varying] / sd[varying])
    squares, directions = np.linalg.eigh(z[full].T @ z[full])
    residual_sd = np.sqrt(max(squares[0], 0) / (full.sum() - len(varying))) + 1e-7
    if residual_sd > _LOOSEST:
        return None
    involved = np.abs(directions[:, 0]) > 3 * residual_sd + 1e-4
    columns = varying[involved]
    weights = directions[involved, 0]

    leverage = 1 / full.sum() + ((z @ directions[:, 1:]) ** 2 / np.maximum(squares[1:], 1e-9)).sum(1)
    kept = np.where(full, np.maximum(1 - leverage, 0.02), 1)  # A full row has helped to fit the relation.
    inflation = np.sqrt(np.where(full, 1 / kept, 1 + leverage))
    solved = z[:, involved] - (z[:, involved] @ weights / kept)[:, None] / weights
    is_solvable = gaps[:, columns].sum(1, keepdims=True) == gaps[:, columns]
    mean, spread = np.full((2, *values.shape), np.nan)
    mean[:, columns] = np.where(is_solvable, centre[columns] + sd[columns] * solved, np.nan)
    spread[:, columns] = inflation[:, None] * residual_sd * sd[columns] / np.abs(weights)
    return Predictive(mean, spread)
