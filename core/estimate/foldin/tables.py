"""Learn a row model from a completed table: probabilistic principal components, with a noise for each column.

See Tipping and Bishop 1999, "Probabilistic principal component analysis". The fit's estimates stand in for the gaps,
and their ranges say how much variance that leaves out. A few made-up rows are the prior.
"""

from dataclasses import replace

import numpy as np

from ..numerics.arrays import Floats, nan_mean, positive_sd
from ..numerics.scale import Scale
from ..structure import Structure
from .row_model import NORMAL_REACH, RowModel

_MOST_RANK = 40
_PRIOR_ROWS = 3
_RIDGE = 1.0
_WAVES = 24
_LINEAR = 2.0**12  # asinh(y / divisor) is straight for a divisor so many times the values,
_CURVED = (2.0**-1, 2.0**-5)  # and near a logarithm for these.
_CELLS_FOR_SCALE = 4000


def learn_from_table(numbers: Floats, structure: Structure) -> RowModel:
    """From estimate, low and high (3, rows, columns) of some fitted rows. A known cell has its value as all three."""
    width = numbers.shape[2]
    used = ~np.isnan(numbers[0]).all(0) & ~structure.columns.totals
    if not used.any():
        return RowModel(Scale(), np.full(width, np.nan), np.zeros((width, 1)), np.ones(width))
    numbers = numbers[:, :, used]
    scale = _choose_scale(numbers[0], structure.mixed_units)
    z, low, high = scale.forward(numbers)
    centre = nan_mean(z)
    unexplained = nan_mean(((high - low) / (2 * NORMAL_REACH)) ** 2)
    steps = structure.columns.steps if structure.columns.is_sequence else None
    loadings, noise = _factorise(np.nan_to_num(z - centre), unexplained, None if steps is None else steps[used])

    def widened(array: Floats | float, filler: float) -> Floats:
        whole = np.full((width, *np.shape(array)[1:]), filler, float)
        whole[used] = array
        return whole

    margin = np.minimum(3, 6 / scale.sd)
    scale = Scale(
        "asinh",
        divisor=widened(scale.divisor, 1),
        centre=widened(scale.centre, 0),
        sd=widened(scale.sd, 1),
        lowest=widened(np.floor(np.nanmin(z)) - margin, 0),
        highest=widened(np.ceil(np.nanmax(z)) + margin, 0),
    )
    model = RowModel(scale, widened(centre, np.nan), widened(loadings, 0), widened(noise, 1))
    return replace(model, below=np.nan, above=np.nan) if structure.rows.fitted.sum() < 2 else model


def _choose_scale(values: Floats, mixed_units: bool) -> Scale:
    """The asinh, from straight to logarithmic, under which row and column effects are likeliest (Box and Cox 1964)."""
    magnitudes = np.abs(values)
    typical = nan_mean(magnitudes) if mixed_units else np.nanmean(magnitudes)
    typical = np.exp2(np.round(np.log2(np.where(typical > 0, typical, 1))))  # A model holds no entered value.
    sample = values[:: values.size // _CELLS_FOR_SCALE + 1]

    def loss(divisor: Floats) -> float:
        transformed = np.arcsinh(sample / divisor)
        sd = positive_sd(transformed) if mixed_units else 1
        residuals = (transformed - nan_mean(transformed)) / sd
        if values.shape[1] > 2:
            residuals -= nan_mean(residuals, 1, keepdims=True)
        return float(np.log(np.nanmean(residuals**2) + 1e-30) / 2 + np.nanmean(np.log(np.hypot(sample, divisor) * sd)))

    divisor = min((typical * times for times in (_LINEAR, *_CURVED)), key=loss)
    transformed = np.arcsinh(values / divisor)
    if not mixed_units:
        transformed = transformed.reshape(-1, 1)
    return Scale("asinh", divisor=divisor, centre=nan_mean(transformed), sd=positive_sd(transformed)[0])


def _factorise(deviations: Floats, unexplained: Floats, steps: Floats | None) -> tuple[Floats, Floats]:
    """Loadings and noise. `unexplained` (columns,) is the variance that the `deviations` (rows, columns) lack."""
    height, width = deviations.shape
    level = deviations.mean(1, keepdims=True)
    residual = ((deviations - level) ** 2).mean(0) if width > 2 else (deviations**2).mean(0)
    residual = residual + unexplained + 1e-6 + 0.1 / height**2
    residual = (height * residual + _PRIOR_ROWS * residual.mean()) / (height + _PRIOR_ROWS)
    made_up = [np.full((1, width), np.sqrt((level**2).mean() + 1 / height**2))]
    if steps is not None:
        waves = np.arange(1, min(_WAVES, width))[:, None]
        along = np.nan_to_num((steps - np.nanmin(steps)) / (np.nanmax(steps) - np.nanmin(steps) or 1))
        made_up.append(np.cos(np.pi * waves * along) / waves * np.sqrt(residual.mean()))
    total = height - 1 + _PRIOR_ROWS
    rows = np.vstack([deviations, np.sqrt(_PRIOR_ROWS) * np.vstack(made_up)]) / np.sqrt(total)
    ridge = _RIDGE * _PRIOR_ROWS / total * residual * (0.05 if steps is not None else 1)
    unit = np.sqrt(residual)
    loadings = _components(rows / unit, min(_MOST_RANK, width)) * unit[:, None]
    left_over = np.maximum((rows**2).sum(0) - (loadings**2).sum(1), 0)
    return loadings, left_over + unexplained + ridge


def _components(rows: Floats, rank: int) -> Floats:
    """(columns, at most `rank`): the leading principal axes, each as long as its singular value."""
    is_wide = rows.shape[1] > len(rows)
    eigenvalues, vectors = np.linalg.eigh(rows @ rows.T if is_wide else rows.T @ rows)
    vectors = vectors[:, ::-1][:, :rank]
    return np.asarray(rows.T @ vectors if is_wide else vectors * np.sqrt(np.maximum(eigenvalues[::-1][:rank], 0)))
