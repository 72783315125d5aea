"""Generated tables of many kinds, with hidden cells: what the network of `auto` is trained on.

A table is a latent pattern (levels, factors, clusters, curves, noise) seen through a link (amounts, shares,
counts, ratings, a unit per column). Every choice is random, and no real table is used.
"""

from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from bench.accuracy_patterns import any_pattern, log_uniform, survey_pattern
from core.estimate.arrays import Flags, Floats


class Generated(NamedTuple):
    truth: Floats  # (rows, columns)
    given: Flags
    hidden: Flags  # To be estimated. Cells that are neither given nor hidden never had a value.
    rows: tuple[str, ...]
    columns: tuple[str, ...]


def generate(random: Generator) -> Generated:
    size = random.choice(3, p=[0.2, 0.77, 0.03])
    height = int(log_uniform(random, *((3, 11), (8, 220), (100, 600))[size]))
    width = int(log_uniform(random, *((2.5, 8), (4, min(60, 5000 / height)), (12, 70))[size]))
    if random.random() < 0.1:
        height, width = width, height
    paired = random.random() < 0.05
    if paired:
        height = width = int(log_uniform(random, 5, 50))
    down, across = (not paired and count >= 3 and random.random() < p for count, p in ((height, 0.15), (width, 0.3)))
    groups = random.integers(0, int(log_uniform(random, 2, max(3, height / 2))), height)
    if surveyed := not (down or across or paired) and random.random() < 0.3:
        latent = survey_pattern(random, height, width)
        truth = np.exp(latent * log_uniform(random, 0.06, 0.25)) if random.random() < 0.75 else latent + 15
    else:
        latent = any_pattern(random, (height, width), down, across, groups, paired)
        truth = _mixed(random, latent) if not (across or paired) and random.random() < 0.33 else _link(random, latent)

    if random.random() < 0.02:
        truth[:, 0] = truth[0, 0]

    named = random.random() < 0.25
    families = np.where(random.random(height) < random.random(), random.permutation(groups), groups)
    rows = tuple(f"{_word(family) if named else 'item'} {k}" for k, family in enumerate(families))
    rows = tuple(str(1500 + k) for k in range(height)) if down else rows
    columns = rows if paired else tuple(str(1900 + k) if across else f"Column {k}" for k in range(width))
    present = _present(random, latent, 0.7 if surveyed else 0.3) & ~(paired & np.eye(height, width, dtype=bool))
    hidden = present & _hidden(random, height, width)
    return Generated(truth, present & ~hidden, hidden, rows, columns)


def _word(number: int) -> str:
    return "".join(chr(97 + int(digit)) for digit in f"{number:04}")


def _link(random: Generator, latent: Floats) -> Floats:
    z = ((latent - latent.mean()) / latent.std()).clip(-7, 7)
    kind = random.choice(7, p=[0.2, 0.42, 0.11, 0.16, 0.04, 0.04, 0.03])
    if kind == 0:
        values = z + random.choice([0, 4, 8])
    elif kind == 1:
        values = np.exp(z * log_uniform(random, 0.1, 1.8))
    elif kind == 2:
        values = 1 / (1 + np.exp(-z * log_uniform(random, 0.4, 2) - random.normal(0.4, 0.8)))
    elif kind == 3:
        mean = np.exp(np.minimum(z * random.uniform(0.7, 2.5) + random.uniform(-2.5, 7), 18))
        absent = (
            z + random.normal(size=z.shape) * random.random() < random.uniform(-2, 1.5)
            if random.random() < 0.3
            else False
        )
        return np.where(absent, 0.0, random.poisson(mean))
    elif kind == 4:
        values = np.maximum(z + random.uniform(-0.7, 2), 0) ** random.uniform(1, 2)
    elif kind == 5:
        top = random.choice([5, 5, 7, 10])
        return np.asarray(np.round(top * (random.uniform(0.5, 0.75) + random.uniform(0.15, 0.3) * z)).clip(1, top))
    else:
        values = np.sinh(z * random.uniform(0.5, 1.5))
    if random.random() < 0.2:
        step = values.std() * log_uniform(random, 0.02, 0.3)
        values = np.round(values / step) * step
    return np.asarray(values)


def _mixed(random: Generator, latent: Floats) -> Floats:
    """Each column has a direction, a link and a unit of its own; some hold only two or three values."""
    flipped = random.random(latent.shape[1]) < random.choice([0, 0.2, 0.5])
    columns = []
    for column in (latent * np.where(flipped, -1, 1)).T:
        if random.random() < 0.1:
            cuts = np.quantile(column, random.uniform(0.1, 0.9, random.choice([1, 1, 2, 4])))
            columns.append(1.0 * (column[:, None] > cuts).sum(1))
        else:
            columns.append(_link(random, column) * log_uniform(random, 0.1, 1000))
    return np.array(columns).T


def _present(random: Generator, latent: Floats, chance: float) -> Flags:
    """Gaps that a table comes with: some rows and columns are better covered, and low values go missing more."""
    height, width = latent.shape
    if random.random() > chance or latent.size < 50:
        return np.ones(latent.shape, dtype=bool)
    odds = random.normal(size=(height, 1)) * random.uniform(0, 1.3) + random.normal(size=width) * random.uniform(0, 1.5)
    odds += random.uniform(0, 0.4) * (latent - latent.mean()) / latent.std()
    return np.asarray(odds + random.logistic(size=latent.shape) + random.uniform(-2 if width > 20 else -0.3, 2.5) > 0)


def _hidden(random: Generator, height: int, width: int) -> Flags:
    """Scattered cells, a run in each line, or whatever has not been typed yet."""
    kind = random.random()
    if kind < 0.6:
        return random.random((height, width)) < random.uniform(0.08, 0.6)
    if kind < 0.67:
        return _hidden(random, width, height).T
    if height * width < 60 and kind < 0.8:
        return np.arange(height * width).reshape(height, width) >= random.integers(width + 1, height * width)
    length = random.integers(0, int(0.65 * width) + 2, (height, 1))
    start = np.clip(random.integers(-width // 3, width + 1, (height, 1)), 0, width - length)
    return np.asarray((np.arange(width) >= start) & (np.arange(width) < start + length))
