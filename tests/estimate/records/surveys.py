"""A made-up pay survey whose true figures are known."""

import numpy as np

from core.estimate import Dimension, Observations

SHAPE = (12, 6, 3)


def truth(shape=SHAPE):
    random = np.random.default_rng(1)
    effects = np.ix_(*(random.normal(0, 0.3, size) for size in shape))
    return 50_000 * np.exp(sum(effects) + random.normal(0, 0.04, shape))


def answers(count=400, shape=SHAPE, sd=0.2, seed=2):
    """Cells (count, dimensions) and a value for each."""
    random = np.random.default_rng(seed)
    cells = random.integers(shape, size=(count, len(shape)))
    return cells, truth(shape)[tuple(cells.T)] * np.exp(random.normal(0, sd, count))


def labels(axis, size):
    return [f"{'rclmno'[axis]}{chr(97 + k // 26)}{chr(97 + k % 26)}" for k in range(size)]


def observed(cells, values, shape=SHAPE, row_facts=None, **options):
    """Labels are in order, so a position is also a code."""
    rows = Dimension.of(labels(0, shape[0]), facts=row_facts)
    columns, *layers = (Dimension.of(labels(axis, shape[axis])) for axis in range(1, len(shape)))
    options.setdefault("statistic", "median")
    return Observations.build(rows, columns, *cells.T[:2], values, layers=layers, layer_index=cells[:, 2:], **options)


def whole(read, shape=SHAPE):
    return read(np.arange(shape[0])[:, None], np.arange(shape[1]))
