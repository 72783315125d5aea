"""Tables of no particular subject: a latent pattern, seen through a link.

The pattern has levels, factors, clusters, curves and noise. The link makes amounts, shares, counts or ratings of it.
"""

import numpy as np
from numpy.random import Generator

from ...numerics.arrays import Floats, Indices
from .variates import curves, log_uniform, variates


def any_pattern(
    random: Generator,
    shape: tuple[int, int],
    rows_are_steps: bool,
    columns_are_steps: bool,
    clusters: Indices,
    is_square: bool,
) -> Floats:
    """Row and column levels, an interaction of low rank that may be bent or clustered, and uneven noise."""
    height, width = shape
    rank = int(log_uniform(random, 1, 14))
    smooth_rows = rows_are_steps and random.random() < 0.8
    rows = curves(random, rank + 1, height).T if smooth_rows else variates(random, height, rank + 1)
    smooth_columns = columns_are_steps and random.random() < 0.8
    columns = curves(random, rank + 1, width) if smooth_columns else variates(random, rank + 1, width)
    if random.random() < 0.3:
        rows = rows * log_uniform(random, 0.1, 1.5) + random.normal(size=(clusters.max() + 1, rank + 1))[clusters]
    row_level = rows[:, :1] * log_uniform(random, 0.3, 2)
    column_level = columns[0] * log_uniform(random, 0.1, 3)
    noise_size = log_uniform(random, 0.12, 1.3) if random.random() < 0.7 else log_uniform(random, 0.01, 0.2)

    strengths = random.uniform(0.4, 0.95) ** np.arange(rank)
    interaction = (rows[:, 1:] * strengths) @ columns[1:] / np.linalg.norm(strengths)
    if random.random() < 0.3:
        bent = np.tanh(rows[:, :3] @ random.normal(size=(min(3, rank + 1), 6)) + random.normal(size=6))
        interaction = interaction * random.random() + bent @ random.normal(size=(6, width)) / 2
    if random.random() < 0.2:
        interaction += variates(random, clusters.max() + 1, width)[clusters] * log_uniform(random, 0.3, 1.5)
    rest = noise_size * log_uniform(random, 0.15, 3) * interaction * (random.random() < 0.85)

    noise = variates(random, height, width)
    if columns_are_steps and random.random() < 0.75:
        noise = noise * log_uniform(random, 0.03, 1.5) + curves(random, height, width)
    if rows_are_steps and random.random() < 0.7:
        noise = noise * log_uniform(random, 0.05, 1.5) + curves(random, width, height).T
    noise_by_row = random.uniform(0, 0.5) * random.normal(size=(height, 1))
    noise_by_column = random.uniform(0, 0.5) * random.normal(size=width)
    noise_by_level = np.clip(random.normal(0, 0.15) * (row_level + column_level), -1, 1)
    rest += noise_size * noise * np.exp(noise_by_row + noise_by_column + noise_by_level)

    loading_sd = log_uniform(random, 0.02, 0.6)
    loading = 1 + loading_sd * (random.normal(size=width) + random.normal() * columns[0].clip(-2, 2))
    if is_square:
        asymmetry = log_uniform(random, 0.05, 1.5)
        mirrored = rest + rest.T * random.choice([1, 1, 1, -1])
        own_noise = asymmetry * noise_size * variates(random, height, width)
        return np.asarray(row_level + row_level.T + asymmetry * column_level / 4 + (mirrored + own_noise))
    if random.random() < (0.06 if height < 11 else 0.01):  # Made-up tables are often exact.
        return np.asarray(row_level + column_level)
    return np.asarray(row_level * loading + column_level + rest)


def survey_pattern(random: Generator, height: int, width: int) -> Floats:
    """Surveys and trials: two sets of levels, faint factors, and noise of about the rows' own spread."""
    row_level = variates(random, height, 1)
    column_level = variates(random, width)
    log_loading = random.uniform(0, 0.5) * random.normal(size=width) + random.normal(0, 0.1) * column_level.clip(-2, 2)
    rank = int(random.integers(1, 7))
    one_factor_each = np.eye(rank)[random.integers(0, rank, width)].T * rank**0.5
    row_factors = variates(random, height, rank)
    column_factors = one_factor_each if random.random() < 0.5 else variates(random, rank, width)
    interaction = row_factors @ column_factors / rank**0.5
    noise_by_column = random.uniform(0, 0.4) * random.normal(size=width) + random.random() * log_loading
    noise = variates(random, height, width)
    noise *= np.exp(noise_by_column + random.uniform(0, 0.35) * random.normal(size=(height, 1)))
    if random.random() < 0.1:  # Sometimes there is nothing to find.
        return np.asarray(noise + column_level * random.choice([0, 2]))
    rest = noise + random.uniform(0.1, 1.2) * interaction
    by_row = row_level * np.exp(log_loading) * log_uniform(random, 0.4, 2.5)
    return np.asarray(by_row + column_level * log_uniform(random, 0.7, 4) + rest)


def link(random: Generator, latent: Floats) -> Floats:
    """Turn a latent pattern into values of some kind."""
    z = ((latent - latent.mean()) / latent.std()).clip(-7, 7)
    kinds = ["linear", "amounts", "shares", "counts", "censored", "ratings", "signed"]
    match random.choice(kinds, p=[0.2, 0.42, 0.11, 0.16, 0.04, 0.04, 0.03]):
        case "linear":
            values = z + random.choice([0, 4, 8])
        case "amounts":
            values = np.exp(z * log_uniform(random, 0.1, 1.8))
        case "shares":
            values = 1 / (1 + np.exp(-z * log_uniform(random, 0.4, 2) - random.normal(0.4, 0.8)))
        case "counts":
            return _counts(random, z)
        case "censored":
            values = np.maximum(z + random.uniform(-0.7, 2), 0) ** random.uniform(1, 2)
        case "ratings":
            top = random.choice([5, 5, 7, 10])
            return np.asarray(np.round(top * (random.uniform(0.5, 0.75) + random.uniform(0.15, 0.3) * z)).clip(1, top))
        case _:
            values = np.sinh(z * random.uniform(0.5, 1.5))
    if random.random() < 0.2:
        rounding = values.std() * log_uniform(random, 0.02, 0.3)
        values = np.round(values / rounding) * rounding
    return np.asarray(values)


def _counts(random: Generator, z: Floats) -> Floats:
    """Poisson, and sometimes with extra zeros."""
    mean = np.exp(np.minimum(z * random.uniform(0.7, 2.5) + random.uniform(-2.5, 7), 18))
    is_zero = np.zeros(z.shape, bool)
    if random.random() < 0.3:
        is_zero = z + random.normal(size=z.shape) * random.random() < random.uniform(-2, 1.5)
    return np.where(is_zero, 0.0, random.poisson(mean))


def link_by_column(random: Generator, latent: Floats) -> Floats:
    """Each column has a direction, a link and a unit of its own. Some hold only a few distinct values."""
    flipped = random.random(latent.shape[1]) < random.choice([0, 0.2, 0.5])
    columns = []
    for column in (latent * np.where(flipped, -1, 1)).T:
        if random.random() < 0.1:
            cuts = np.quantile(column, random.uniform(0.1, 0.9, random.choice([1, 1, 2, 4])))
            columns.append(1.0 * (column[:, None] > cuts).sum(1))
        else:
            columns.append(link(random, column) * log_uniform(random, 0.1, 1000))
    return np.array(columns).T
