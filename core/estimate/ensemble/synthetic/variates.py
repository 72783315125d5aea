"""Random numbers and curves to build tables from."""

import numpy as np
from numpy.random import Generator

from ...numerics.arrays import Floats


def log_uniform(random: Generator, low: float, high: float) -> float:
    """A number whose log is uniform."""
    return float(np.exp(random.uniform(np.log(low), np.log(high))))


def variates(random: Generator, *shape: int) -> Floats:
    """Uniform, normal, heavy-tailed or skewed, with a standard deviation of about 1."""
    kind = random.random()
    if kind < 0.07:
        return random.uniform(-1.7, 1.7, shape)
    if kind < 0.42:
        return random.normal(size=shape)
    if kind < 0.8:
        return 0.8 * random.standard_t(log_uniform(random, 3, 10), shape)
    skew = random.uniform(0.1, 0.6) * random.choice([-1, 1, 1])
    return np.asarray(np.expm1(skew * random.normal(size=shape)) / skew)


def curves(random: Generator, count: int, steps: int) -> Floats:
    """(count, steps): random walks, smooth trends, waves or autoregressions."""
    kind = random.integers(5)
    time = np.arange(steps)
    shocks = variates(random, count, steps)
    if kind <= 1:
        paths = shocks.cumsum(1) + random.normal(size=(count, 1)) * time * random.random()
    elif kind == 2:
        paths = shocks.cumsum(1).cumsum(1) + random.normal(size=(count, 1)) * time * steps**0.5
    elif kind == 3:
        period = log_uniform(random, 4, 3 * steps)
        paths = np.sin(time * 6.3 / period + random.uniform(0, 6.3, (count, 1))) + 0.1 * shocks
    else:
        paths = shocks @ np.triu(random.uniform(0.4, 0.95) ** np.abs(time[:, None] - time))
    paths -= paths.mean(1, keepdims=True) * (random.random() < 0.7)
    return np.asarray(paths / (paths.std() + 1e-9))
