"""The latent patterns behind generated tables: levels, factors, clusters, curves and noise."""

import numpy as np
from numpy.random import Generator

from core.estimate.arrays import Floats, Indices


def log_uniform(random: Generator, low: float, high: float) -> float:
    return float(np.exp(random.uniform(np.log(low), np.log(high))))


def _draw(random: Generator, *shape: int) -> Floats:
    """Even, normal, heavy-tailed or lopsided."""
    kind = random.random()
    if kind < 0.07:
        return random.uniform(-1.7, 1.7, shape)
    if kind < 0.42:
        return random.normal(size=shape)
    if kind < 0.8:
        return 0.8 * random.standard_t(log_uniform(random, 3, 10), shape)
    skew = random.uniform(0.1, 0.6) * random.choice([-1, 1, 1])
    return np.asarray(np.expm1(skew * random.normal(size=shape)) / skew)


def _curves(random: Generator, count: int, steps: int) -> Floats:
    """(count, steps): random walks, smooth trends, waves or short memories."""
    kind, t = random.integers(5), np.arange(steps)
    shocks = _draw(random, count, steps)
    if kind <= 1:
        curves = shocks.cumsum(1) + random.normal(size=(count, 1)) * t * random.random()
    elif kind == 2:
        curves = shocks.cumsum(1).cumsum(1) + random.normal(size=(count, 1)) * t * steps**0.5
    elif kind == 3:
        curves = np.sin(t * 6.3 / log_uniform(random, 4, 3 * steps) + random.uniform(0, 6.3, (count, 1))) + 0.1 * shocks
    else:
        curves = shocks @ np.triu(random.uniform(0.4, 0.95) ** np.abs(t[:, None] - t))
    curves -= curves.mean(1, keepdims=True) * (random.random() < 0.7)
    return np.asarray(curves / (curves.std() + 1e-9))


def any_pattern(
    random: Generator, shape: tuple[int, int], down: bool, across: bool, groups: Indices, paired: bool
) -> Floats:
    height, width = shape
    rank = int(log_uniform(random, 1, 14))
    rows = _curves(random, rank + 1, height).T if down and random.random() < 0.8 else _draw(random, height, rank + 1)
    columns = _curves(random, rank + 1, width) if across and random.random() < 0.8 else _draw(random, rank + 1, width)
    if random.random() < 0.3:
        rows = rows * log_uniform(random, 0.1, 1.5) + random.normal(size=(groups.max() + 1, rank + 1))[groups]
    level = rows[:, :1] * log_uniform(random, 0.3, 2)
    step = columns[0] * log_uniform(random, 0.1, 3)
    noise_size = log_uniform(random, 0.12, 1.3) if random.random() < 0.7 else log_uniform(random, 0.01, 0.2)
    strengths = random.uniform(0.4, 0.95) ** np.arange(rank)
    pattern = (rows[:, 1:] * strengths) @ columns[1:] / np.linalg.norm(strengths)
    if random.random() < 0.3:
        bent = np.tanh(rows[:, :3] @ random.normal(size=(min(3, rank + 1), 6)) + random.normal(size=6))
        pattern = pattern * random.random() + bent @ random.normal(size=(6, width)) / 2
    if random.random() < 0.2:
        pattern += _draw(random, groups.max() + 1, width)[groups] * log_uniform(random, 0.3, 1.5)
    rest = noise_size * log_uniform(random, 0.15, 3) * pattern * (random.random() < 0.85)

    noise = _draw(random, height, width)
    if across and random.random() < 0.75:
        noise = noise * log_uniform(random, 0.03, 1.5) + _curves(random, height, width)
    if down and random.random() < 0.7:
        noise = noise * log_uniform(random, 0.05, 1.5) + _curves(random, width, height).T
    unevenness = random.uniform(0, 0.5) * random.normal(size=(height, 1)) + random.uniform(0, 0.5) * random.normal(
        size=width
    )
    rest += noise_size * noise * np.exp(unevenness + np.clip(random.normal(0, 0.15) * (level + step), -1, 1))
    loading = 1 + log_uniform(random, 0.02, 0.6) * (
        random.normal(size=width) + random.normal() * columns[0].clip(-2, 2)
    )
    if paired:
        own = log_uniform(random, 0.05, 1.5)
        return np.asarray(
            level
            + level.T
            + own * step / 4
            + (rest + rest.T * random.choice([1, 1, 1, -1]) + own * noise_size * _draw(random, height, width))
        )
    if random.random() < (0.06 if height < 11 else 0.01):  # Made-up tables are often exact.
        return np.asarray(level + step)
    return np.asarray(level * loading + step + rest)


def survey_pattern(random: Generator, height: int, width: int) -> Floats:
    """Surveys and trials: two sets of levels, faint factors, and noise of about the rows' own spread."""
    level, step = _draw(random, height, 1), _draw(random, width)
    loading = np.exp(random.uniform(0, 0.5) * random.normal(size=width) + random.normal(0, 0.1) * step.clip(-2, 2))
    rank = int(random.integers(1, 7))
    fields = np.eye(rank)[random.integers(0, rank, width)].T * rank**0.5  # Each column belongs to one factor.
    pattern = (
        _draw(random, height, rank) @ (fields if random.random() < 0.5 else _draw(random, rank, width)) / rank**0.5
    )
    of_column = random.uniform(0, 0.4) * random.normal(size=width) + random.random() * np.log(loading)
    noise = _draw(random, height, width) * np.exp(of_column + random.uniform(0, 0.35) * random.normal(size=(height, 1)))
    if random.random() < 0.1:  # Sometimes there is nothing to find.
        return np.asarray(noise + step * random.choice([0, 2]))
    rest = noise + random.uniform(0.1, 1.2) * pattern
    return np.asarray(level * loading * log_uniform(random, 0.4, 2.5) + step * log_uniform(random, 0.7, 4) + rest)
