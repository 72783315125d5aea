"""Learn a row model from a completed table: probabilistic principal components, with a noise for each column.

The fit's estimates stand in for the gaps, and their ranges say how much variance that leaves out. A few made-up rows
are the prior. The constants were chosen on the tuning tables.
"""

import numpy as np

from ..numerics.arrays import NORMAL_REACH, Flags, Floats, nan_mean, positive_sd
from ..numerics.scale import Parameter, Scale
from ..structure import Structure
from .row_model import RowModel

_MOST_RANK = 24
_PRIOR_ROWS = 5
_ROUGH_SHARE = 0.3  # Along a sequence, the prior's noise is so much smaller. Waves take its place.
_WAVES = 24
_DEGREES_OF_FREEDOM = 3  # Of the Student-t by which odd rows count less.
_STRAIGHT = 2.0**16  # asinh(y / divisor) is a straight line for a divisor so many times the values.
_LEAST_POWER = -600  # Of 2, in a divisor. The largest value that is allowed would overflow with much less.
_FARTHEST = 12  # Values further than e^12 times past all the others are clipped.
_SAMPLE_SHAPE = (200, 24)  # Enough to choose a scale by.


def learn_from_table(numbers: Floats, structure: Structure) -> RowModel:
    """From estimate, low and high (3, rows, columns) of some fitted rows. A known cell has its value as all three."""
    width = numbers.shape[2]
    used = ~np.isnan(numbers[0]).all(0) & ~structure.columns.totals
    if not used.any() or numbers.shape[1] < 2:  # The mean of one row is that row, and a model holds no entered value.
        return RowModel.blank(width)
    if not used.all():
        numbers = numbers[:, :, used]
    scale = _choose_scale(numbers[0], structure.mixed_units)
    z, low, high = scale.forward(numbers)
    weights = _row_weights(z)
    mean = np.nansum(z * weights, 0) / (~np.isnan(z) * weights).sum(0)
    unexplained = nan_mean(weights * ((high - low) / (2 * NORMAL_REACH)) ** 2)
    steps = structure.columns.steps if structure.columns.is_sequence else None
    deviations = np.nan_to_num(z - mean) * np.sqrt(weights)
    loadings, noise = _factorise(deviations, unexplained, None if steps is None else steps[used])

    def whole(parameter: Parameter) -> Parameter:
        return _scattered(np.asarray(parameter), used, 1) if structure.mixed_units else np.asarray(parameter).item()

    farthest = np.ceil(np.nanmax(np.abs(z))) + _FARTHEST / scale.sd
    return RowModel(
        scale=Scale(
            "asinh",
            divisor=whole(scale.divisor),
            centre=whole(scale.centre),
            sd=whole(scale.sd),
            lowest=whole(-farthest),
            highest=whole(farthest),
        ),
        mean=_scattered(mean, used, np.nan),
        loadings=_scattered(loadings, used, 0).astype(np.float32),
        noise=_scattered(noise, used, 1),
    )


def _scattered(array: Floats, used: Flags, filler: float) -> Floats:
    """With `filler` for the columns that are not `used`."""
    whole = np.full((len(used), *array.shape[1:]), filler, float)
    whole[used] = array
    return whole


def _choose_scale(values: Floats, mixed_units: bool) -> Scale:
    """The asinh, from straight to logarithmic, under which the rows are likeliest to be normal (a Box-Cox choice)."""

    def by_unit(table: Floats) -> Floats:
        return table if mixed_units else table.reshape(-1, 1)

    sample = values[:: len(values) // _SAMPLE_SHAPE[0] + 1]
    has_zeros = (by_unit(sample) == 0).any(0)
    logs = by_unit(np.log2(np.where(sample != 0, np.abs(sample), np.nan)))
    typical = nan_mean(logs)
    small = np.nan_to_num(np.fmax(np.fmin.reduce(logs), typical - 2 * np.sqrt(nan_mean((logs - typical) ** 2))))
    largest = np.nan_to_num(np.fmax.reduce(logs))
    # Powers of two, as a model holds no entered value. Zeros would make any scale likely that set them far apart.
    powers = np.round([largest + np.log2(_STRAIGHT), typical - 1, small - np.where(has_zeros, 0, 3)])
    divisors = np.exp2(np.maximum(powers, _LEAST_POWER))
    chosen = slice(None, None, values.shape[1] // _SAMPLE_SHAPE[1] + 1)
    divisor = min(divisors, key=lambda each: _loss(sample[:, chosen], each[chosen], mixed_units))
    transformed = by_unit(np.arcsinh(values / divisor))
    return Scale("asinh", divisor=divisor, centre=nan_mean(transformed), sd=positive_sd(transformed)[0])


def _loss(values: Floats, divisor: Floats, mixed_units: bool) -> float:
    """Minus the log likelihood, for each cell, of rows that are jointly normal after asinh(values / divisor)."""
    height, width = values.shape
    transformed = np.arcsinh(values / divisor)
    sd = positive_sd(transformed if mixed_units else transformed.reshape(-1, 1))
    deviations = np.nan_to_num(transformed - nan_mean(transformed)) / sd
    ridge = width / height * _residual_variance(deviations).mean() + 1e-9
    _, log_determinant = np.linalg.slogdet(deviations.T @ deviations / height + ridge * np.eye(width))
    return float(log_determinant / (2 * width) + np.nanmean(np.log(np.hypot(values, divisor) * sd)))


def _residual_variance(deviations: Floats, axis: int = 0) -> Floats:
    """What each row's level leaves, in each column or each row. Two columns are too few to tell a level by."""
    level = deviations.mean(1, keepdims=True) if deviations.shape[1] > 2 else 0
    return np.asarray(((deviations - level) ** 2).mean(axis))


def _row_weights(z: Floats) -> Floats:
    """(rows, 1), with a mean of 1: less for rows that stray far from the usual pattern."""
    oddness = _residual_variance(np.nan_to_num(z - nan_mean(z)), axis=1)[:, None]
    weights = 1 / (_DEGREES_OF_FREEDOM + oddness / (np.median(oddness) + 0.01 * oddness.mean() + 1e-12))
    return np.asarray(weights / weights.mean())


def _factorise(deviations: Floats, unexplained: Floats, steps: Floats | None) -> tuple[Floats, Floats]:
    """Loadings and noise. `unexplained` (columns,) is the variance that the `deviations` (rows, columns) lack."""
    height, width = deviations.shape
    residual = _residual_variance(deviations) + unexplained + 0.01 / height**2 + 1e-6
    residual = (height * residual + _PRIOR_ROWS * residual.mean()) / (height + _PRIOR_ROWS)
    made_up = np.full((1, width), np.sqrt((deviations.mean(1) ** 2).mean() + 1 / height**2))
    prior_noise = residual
    if steps is not None:  # These cosines add up to a random walk.
        waves = np.arange(1, min(_WAVES, width))[:, None]
        along = np.nan_to_num((steps - np.nanmin(steps)) / (np.nanmax(steps) - np.nanmin(steps) or 1))
        made_up = np.vstack([made_up, np.cos(np.pi * waves * along) / waves * np.sqrt(residual.mean())])
        prior_noise = _ROUGH_SHARE * residual
    count = height - 1 + _PRIOR_ROWS
    rows = np.vstack([deviations, np.sqrt(_PRIOR_ROWS) * made_up]) / np.sqrt(count)
    unit = np.sqrt(residual)
    loadings = _components(rows / unit, count) * unit[:, None]
    left_over = np.maximum((rows**2).sum(0) - (loadings**2).sum(1), 0)
    return loadings, left_over + unexplained + _PRIOR_ROWS / count * prior_noise


def _components(rows: Floats, count: int) -> Floats:
    """(columns, rank): the principal axes of `count` independent rows, as far as they stand out from the noise."""
    width = rows.shape[1]
    is_wide = width > len(rows)
    eigenvalues, vectors = np.linalg.eigh(rows @ rows.T if is_wide else rows.T @ rows)
    is_real = eigenvalues > 1e-12 * eigenvalues[-1]
    eigenvalues = eigenvalues[is_real][::-1]
    axes = vectors[:, is_real][:, ::-1][:, :_MOST_RANK]
    if is_wide:
        axes = rows.T @ axes / np.sqrt(eigenvalues[:_MOST_RANK])
    variances = _in_new_rows(eigenvalues, width, count)[:_MOST_RANK]
    others = width - len(variances)
    floor = max(eigenvalues.sum() - variances.sum(), 0) / others if others else variances[-1]
    rank = max(int((variances > floor).sum()), 1)
    return np.asarray(axes[:, :rank] * np.sqrt(np.maximum(variances[:rank] - floor, 0)))


def _in_new_rows(eigenvalues: Floats, width: int, count: int) -> Floats:
    """The variance of new rows along each axis of a sample covariance, whose own eigenvalues are too far apart.

    This is the nonlinear shrinkage of Ledoit and Péché, with the spectrum smoothed by a step off the real line.
    """
    beside = eigenvalues * (1 - 1j * min(width, count) ** -0.5)
    repulsion = eigenvalues / (beside[:, None] - eigenvalues)
    np.fill_diagonal(repulsion, 0)
    variances = eigenvalues / np.abs(1 + repulsion.sum(1) / count) ** 2
    return np.minimum.accumulate(np.minimum(variances, eigenvalues[0]))
