"""How far an estimate would move without each entered cell, in closed form, by a Gaussian model of its two lines.

The cells of its row are taken as jointly normal, with the covariance that the other rows of the filled table show. With
P the inverse covariance of the row's entered cells, d their deviations and c their covariances with the gap, leaving
out cell k moves the gap by

    -(P c)_k (P d)_k / P_kk,

its weight times its leave-one-out residual (Rasmussen and Williams 2006, "Gaussian processes for machine learning",
section 5.4.2). The same holds of its column. The constants were chosen on the tuning tables.
"""

from typing import NamedTuple

import numpy as np

from ..numerics.arrays import Floats, Indices, nan_mean
from ..numerics.triplets import SIDES, Side, opposite
from .explain import distances
from .fitted import Insights

_MOST_LINES = 500  # Of either side.
_STEPS_ALIKE = 3  # Along a sequence, residuals this far apart have a correlation of 1 / e.
# In residual variances:
_LEVEL_VARIANCE = 0.3
_LEAST_NOISE = 0.3
# The method is not this model, so a cell with no weight or no residual here may still count.
_LEAST_WEIGHT = 0.2  # Of an even share.
_LEAST_RESIDUAL = 0.3  # Standard deviations


class Influence(NamedTuple):
    """Each array has one entry for each of the trusted cells."""

    shift: Floats  # What leaving the cell out adds to the estimate, on the effects' scale; 0 outside the two lines.
    promise: Floats  # The larger it is, the likelier the cell is to sway the estimate most.


def influence(insights: Insights, row: int, column: int) -> Influence:
    """That of every trusted cell on the estimate at (`row`, `column`)."""
    cells = insights.trusted
    effects = insights.effects
    shift = np.zeros(len(cells))
    sizes = np.abs(effects.residuals(cells.values, *cells.positions)) + _LEAST_RESIDUAL * effects.residual_sd + 1e-12
    weights = np.ones(len(cells))
    for side, line, crossing in zip(SIDES, (row, column), (column, row), strict=True):
        across = cells.by(opposite(side))
        own = np.flatnonzero(cells.by(side).index == line)
        if len(own) > _MOST_LINES:
            distance = distances(cells, effects, opposite(side), crossing)[across.index[own]]
            own = own[np.argsort(distance, kind="stable")[:_MOST_LINES]]
        # A cell outside both lines acts through one cell of each, so its weight is the product of theirs.
        of_lines = np.full(across.length, _LEAST_WEIGHT / across.length)
        of_lines[crossing] = 1
        if len(own):
            line_weights, residuals, sd = _leave_one_out(insights, side, line, np.append(across.index[own], crossing))
            shift[own] = -line_weights * residuals
            sizes[own] = np.abs(residuals) + _LEAST_RESIDUAL * sd
            of_lines[across.index[own]] = np.abs(line_weights) + _LEAST_WEIGHT / len(own)
        weights *= of_lines[across.index]
    return Influence(shift, weights * sizes)


def _leave_one_out(insights: Insights, side: Side, line: int, crossing: Indices) -> tuple[Floats, Floats, float]:
    """The weights and residuals of a line's entered cells, and their usual size. The gap is the last of `crossing`."""
    structure = insights.model.structure
    others = np.flatnonzero(structure.lines(side).fitted)
    others = others[others != line]
    lines = np.append(line, others[:: len(others) // _MOST_LINES + 1])[:, None]
    rows, columns = (lines, crossing) if side == "rows" else (crossing, lines)
    scores = insights.effects.scores(insights.complete(rows, columns).values, rows, columns)
    deviations = np.nan_to_num(scores - nan_mean(scores[1:]))
    own = deviations[0, :-1]
    rest = deviations[1:]
    count = max(len(rest), 1)
    variance = float(np.square(rest - rest.mean(1, keepdims=True)).sum()) / count / len(crossing)
    variance = max(variance, 1e-6 * float(np.square(deviations).mean()), 1e-200)

    covariance = rest.T @ rest / (count * variance) + _LEVEL_VARIANCE
    across = structure.lines(opposite(side))
    if across.is_sequence and across.steps is not None:
        steps = across.steps[crossing]
        covariance += np.nan_to_num(np.exp(-np.abs(steps[:, None] - steps) / _STEPS_ALIKE))
    # The fewer lines there are to learn the covariance from, the less it is believed.
    precision = np.linalg.inv(covariance[:-1, :-1] + (_LEAST_NOISE + len(own) / count) * np.eye(len(own)))
    return precision @ covariance[:-1, -1], precision @ own / precision.diagonal(), variance**0.5
