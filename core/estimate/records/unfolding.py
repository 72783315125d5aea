"""A second opinion: the ensemble for plain tables, run on the cells laid out as one dimension against all the others.

It knows nothing of counts or facts, but it learns which lines move together, and follows a sequence closely. Where the
cells are well measured and fill enough of such a table, its estimates are blended with the mixed model's.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..dense.matrix import Matrix
from ..ensemble.fit import fit_dense
from ..numerics.arrays import NORMAL_REACH, Floats, Indices
from ..numerics.runtime import Progress
from ..settings import Settings
from .lines import cell_codes, cell_keys
from .mixed.summary import ScaledLines
from .mixed.views import Axis
from .posterior import Unfolded

_FEWEST_CELLS = 8
_MOST_SAMPLING = 0.6  # Where more of a cell's error than this comes from its few answers, counts matter too much.
_MOST_EVIDENCE = 100  # In cells. Errors on known cells flatter both models, so they never quite settle the weight.
_LONG_SEQUENCE = 8
_MOST_CELLS = 200_000
_SMALL_TABLE = 25_000  # Above this many cells, a table must be a quarter full to be worth the time.


class LeftOut(NamedTuple):
    """What the mixed model says of each measured cell without it. Arrays of (cells,), but for `cells`."""

    cells: Indices
    z: Floats
    residuals: Floats
    variances: Floats  # Of the residuals
    sampling: Floats  # The part of that which more answers would remove


def second_opinion(
    lines: ScaledLines, axes: Sequence[Axis], left_out: LeftOut, is_plain: bool, progress: Progress
) -> Unfolded | None:
    """The ensemble's scores, and how far to trust them. None where it could add little, or would take too long.

    A plain table always gets it, as it would without its facts.
    """
    cells = left_out.cells
    dimensions = [each.dimension for each in axes]
    steps = [each.steps for each in axes]
    shape = tuple(map(len, dimensions))
    if len(cells) < _FEWEST_CELLS or np.median(left_out.sampling / left_out.variances) > _MOST_SAMPLING:
        return None
    sizes = [len(np.unique(codes)) for codes in cells.T]
    axis = max(range(len(shape)), key=lambda at: (steps[at] is not None and sizes[at] >= _LONG_SEQUENCE, sizes[at]))
    rest = cells.copy()
    rest[:, axis] = 0
    labels, rows = np.unique(cells[:, axis], return_inverse=True)
    others, columns = np.unique(cell_keys(rest, shape), return_inverse=True)
    size = len(labels) * len(others)
    least_fill = 0.07 if size <= _SMALL_TABLE else 0.25
    is_affordable = is_plain or (size <= _MOST_CELLS and len(cells) >= least_fill * size)
    if min(len(labels), len(others)) < 2 or not is_affordable:
        return None

    values = np.full((len(labels), len(others)), np.nan)
    values[rows, columns] = lines.scale_at(cells).inverse(left_out.z)
    divisor = float(np.nanmax(np.abs(values))) or 1.0
    other_cells = cell_codes(others, shape)
    varying = [at for at in range(len(shape)) if at != axis and sizes[at] > 1]
    row_steps = steps[axis]
    column_steps = steps[varying[0]] if len(varying) == 1 else None
    matrix = Matrix(
        values=values / divisor,
        divisor=divisor,
        row_labels=tuple(dimensions[axis].labels[code] for code in labels),
        column_labels=tuple(" | ".join(dimensions[at].labels[cell[at]] for at in varying) for cell in other_cells),
        row_steps=None if row_steps is None else row_steps[labels],
        column_steps=None if column_steps is None else column_steps[other_cells[:, varying[0]]],
        mixed_units=lines.mixed_axis >= 0,
    )
    # The ensemble takes units by column, and otherwise sees a table without layers just as it would a plain one.
    if axis == lines.mixed_axis or (axis == 1 and lines.mixed_axis < 0):
        found = np.array(fit_dense(matrix.transposed(matrix.mixed_units), Settings(), progress)).mT * divisor
    else:
        found = np.array(fit_dense(matrix, Settings(), progress)) * divisor

    scale = lines.scale.at(labels[:, None] if axis == lines.unit_axis else other_cells[:, lines.unit_axis])
    # On logs, an estimate near 0 or below it would be a score beyond all reason.
    estimates = np.maximum(found[0], scale.inverse(np.full(values.shape, left_out.z.min() - 1)))
    z = scale.forward(estimates)
    above = scale.forward(np.maximum(found[2], estimates)) - z
    below = np.minimum(z - scale.forward(found[1]), 2 * above)
    sd = np.maximum((above + below) / 2 / NORMAL_REACH, 1e-6)
    theirs = left_out.z - z[rows, columns]
    sd[rows, columns] *= max(np.quantile(np.abs(theirs) / sd[rows, columns], 0.9) / NORMAL_REACH, 1e-3)
    weight = _weight(left_out.residuals, theirs, left_out.variances**0.25)
    return Unfolded(axis, labels, others, z, sd, weight, float(np.median(left_out.sampling)))


def _weight(ours: Floats, theirs: Floats, scales: Floats) -> float:
    """The ensemble's share that gives the least absolute error, drawn toward 0.6 as far as that is unsure."""
    shares = np.linspace(0, 1, 21)
    losses = np.array([np.abs((ours + share * (theirs - ours)) / scales).mean() for share in shares])
    likelihood = np.exp(-min(len(ours), _MOST_EVIDENCE) * np.log((losses + 1e-12) / (losses.min() + 1e-12)))
    posterior = (0.2 + shares) * likelihood
    return float(shares @ posterior / posterior.sum())
