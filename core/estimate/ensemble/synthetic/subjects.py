"""Tables of the subjects that people often bring. Each function gives the values (rows, columns).

`clusters` (rows,) puts rows into families, which their names may reveal.
"""

import numpy as np
from numpy.random import Generator

from ...numerics.arrays import Floats, Indices
from .variates import curves, log_uniform, variates


def panel(random: Generator, clusters: Indices, width: int) -> Floats:
    """Amounts over time: a common trend, seasons, each family's course and each row's own, and noise."""
    height = len(clusters)
    level = variates(random, height, 1) * log_uniform(random, 0.1, 1.6)
    drift = log_uniform(random, 0.01, 0.45)
    loading = 1 + random.normal(size=(height, 1)) * log_uniform(random, 0.03, 0.8)
    logs = level + loading * curves(random, 1, width) * drift * log_uniform(random, 0.3, 5)
    logs += curves(random, height, width) * drift * np.exp(random.uniform(0, 0.7) * random.normal(size=(height, 1)))
    if random.random() < 0.5:
        logs += curves(random, clusters.max() + 1, width)[clusters] * drift * log_uniform(random, 0.3, 1.5)
    if random.random() < 0.5:
        period = random.choice([2, 4, 7, 12, 12, width])
        seasons = variates(random, 3, period)[:, np.arange(width) % period]
        mix = np.array([1, 0, 0]) + random.normal(size=(height, 3)) * log_uniform(random, 0.03, 0.7)
        logs += mix @ seasons * log_uniform(random, 0.01, 0.4)
    noise = drift * log_uniform(random, 0.02, 3) * np.exp(random.uniform(0, 0.5) * random.normal(size=(height, 1)))
    logs += variates(random, height, width) * noise * np.exp(-random.uniform(0, 0.4) * level)
    values: Floats = np.exp(logs.clip(-8, 8))
    kind = random.random()
    if kind < 0.2:
        return 1.0 * random.poisson(values * log_uniform(random, 5, 3000))
    if kind < 0.3:  # Running totals of amounts that die away.
        shocks = np.exp(random.normal(size=values.shape) * random.uniform(0, 0.8))
        return np.asarray((values * shocks * random.uniform(0.6, 1) ** np.arange(width)).cumsum(1))
    return values


def contingency(random: Generator, height: int, width: int, ordered: bool) -> Floats:
    """Counts by two classes of very uneven sizes, in which some pairs may never occur."""
    rank = int(random.integers(1, 6))
    profiles = curves(random, rank + 1, width) if ordered else variates(random, rank + 1, width)
    margins = variates(random, height, 1) * random.uniform(0.6, 2) + profiles[0] * log_uniform(random, 0.2, 1.8)
    factors = variates(random, height, rank) * random.uniform(0.3, 0.9) ** np.arange(rank)
    interaction = factors @ profiles[1:]
    strength = log_uniform(random, 0.1, 1.6)
    logs = margins + strength * (interaction + variates(random, height, width) * log_uniform(random, 0.04, 1))
    counts = random.poisson(np.exp(logs.clip(-12, 7) + random.uniform(-2.5, 7)))
    if random.random() < 0.3:
        odds = margins * random.uniform(0.3, 1.2) + interaction + random.logistic(size=logs.shape) * random.random()
        counts *= odds > random.uniform(-2, 2)
    return np.asarray(counts, float)


def pairs(random: Generator, size: int) -> Floats:
    """A table of the same things on both sides: distances, correlations, or flows that fall off with distance."""
    places = variates(random, size, int(random.integers(1, 4)))
    distance = np.linalg.norm(places[:, None] - places, axis=2)
    noise = np.triu(variates(random, size, size), 1)
    noise = noise + noise.T
    kind = random.random()
    if kind < 0.2:
        return np.asarray(distance * np.exp(noise * log_uniform(random, 0.001, 0.1)))
    if kind < 0.35:
        samples = places @ random.normal(size=(places.shape[1], 60)) + random.normal(size=(size, 60))
        return np.asarray(np.corrcoef(samples))
    mass = variates(random, size, 1) * random.uniform(0.5, 1.3)
    sending, receiving = mass + variates(random, 2, size, 1) * log_uniform(random, 0.05, 0.5)
    logs = sending + receiving.T - random.uniform(0.5, 1.5) * np.log(distance + log_uniform(random, 0.05, 0.5))
    noise = noise * log_uniform(random, 0.1, 0.6) + variates(random, size, size) * log_uniform(random, 0.05, 0.7)
    logs += noise * np.exp(-random.uniform(0, 0.35) * (logs - logs.mean()).clip(-3, 3))
    return np.asarray(random.poisson(np.exp(logs.clip(-10, 8) + random.uniform(1, 7))), float)


def catalogue(random: Generator, clusters: Indices, width: int) -> Floats:
    """Things described by several measures, each with a unit of its own. Most grow with the thing's size."""
    height = len(clusters)
    traits = _traits(random, clusters, int(random.integers(2, 7)))
    size = traits[:, 0] * log_uniform(random, 0.1, 1.5)
    columns = []
    for _ in range(width):
        own = traits[:, 1:] @ random.normal(size=traits.shape[1] - 1) / traits.shape[1] ** 0.5
        own += _traits(random, clusters, 1)[:, 0] * log_uniform(random, 0.05, 1.2)
        logs = size * random.choice([1, 1, 1, 0.5, 0, -0.5]) + own * log_uniform(random, 0.04, 0.9)
        column = np.exp(logs.clip(-8, 8))
        kind = random.random()
        if kind < 0.12:
            column = 1.0 * (logs[:, None] > np.quantile(logs, random.uniform(0.2, 0.8, random.integers(1, 4)))).sum(1)
        elif kind < 0.2:
            column = np.maximum(column - np.quantile(column, random.uniform(0.05, 0.7)), 0)
        elif kind < 0.45:
            column = np.round(column * log_uniform(random, 1.5, 40))
        columns.append(column * log_uniform(random, 0.1, 3000))
    return np.array(columns).reshape(width, height).T


def scores(random: Generator, clusters: Indices, width: int) -> Floats:
    """Entrants' results in several tests, each with its own difficulty, floor and ceiling."""
    traits = _traits(random, clusters, 4)
    loadings = random.normal(size=(4, width)) * log_uniform(random, 0.04, 0.6)
    loadings[0] = 1
    noise = variates(random, len(clusters), width) * np.exp(random.normal(size=width) * random.uniform(0, 0.8))
    ability = traits @ loadings + noise * log_uniform(random, 0.02, 0.7)
    slope = log_uniform(random, 0.25, 1.3) * np.exp(random.normal(size=width) * random.uniform(0, 0.6))
    logits = ability * slope + random.normal(0.7, 0.6) + random.normal(size=width) * random.uniform(0.1, 1.3)
    floor = random.uniform(0, 0.3, width) * (random.random(width) < 0.3)
    ceiling = 1 - random.uniform(0, 0.15, width) * random.random()
    return np.asarray(floor + (ceiling - floor) * (1 + np.tanh(logits / 2)) / 2)


def with_steps(random: Generator, values: Floats) -> Floats:
    """Some rows jump to another level at some column, and stay there."""
    height, width = values.shape
    values = values.copy()
    for row in random.choice(height, int(log_uniform(random, 1, 2 + height / 4))):
        values[row, random.integers(1, width) :] *= log_uniform(random, 1.2, 15) ** random.choice([1, 1, -1])
    return values


def with_giants(random: Generator, values: Floats) -> Floats:
    """A row or two are far larger than the rest, in every column or in most."""
    values = values.copy()
    grows = random.random(values.shape[1]) < random.choice([0.8, 1, 1])
    for row in random.choice(len(values), random.integers(1, 3)):
        values[row, grows] *= log_uniform(random, 4, 150)
    return values


def with_relation(random: Generator, values: Floats) -> Floats:
    """One column becomes a weighted sum, a difference, a product or a ratio of others, exactly or but for rounding."""
    values = values.copy()
    target, *sources = random.permutation(values.shape[1])[: random.integers(3, 6)]
    parts = values[:, sources]
    if (parts > 0).all() and random.random() < 0.5:
        derived = parts[:, 0] * parts[:, 1] ** random.choice([1, -1])
    else:
        signs = random.choice([1, 1, 1, -1], len(sources))
        derived = parts @ (signs * random.uniform(0.3, 1, len(sources)) / (np.abs(parts).mean(0) + 1e-9))
    error = log_uniform(random, 0.001, 0.1) * (random.random() < 0.6)
    values[:, target] = derived * np.exp(error * variates(random, len(values)))
    return values


def _traits(random: Generator, clusters: Indices, count: int) -> Floats:
    """(rows, count), with a standard deviation of about 1, of which a random share is common to a family."""
    common = random.random()
    families = variates(random, clusters.max() + 1, count)[clusters]
    return np.asarray(common**0.5 * families + (1 - common) ** 0.5 * variates(random, len(clusters), count))
