"""Draw one table: its kind, its shape, its labels, and which of its cells are given and hidden."""

from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from ...numerics.arrays import Flags, Floats, Indices
from . import subjects
from .latent import any_pattern, link, link_by_column, survey_pattern
from .variates import log_uniform

_KINDS = {"any": 0.36, "survey": 0.2, "panel": 0.14, "counts": 0.09, "catalogue": 0.1, "scores": 0.06, "pairs": 0.05}


class SyntheticTable(NamedTuple):
    """Arrays are (rows, columns). A cell that is neither given nor hidden never had a value."""

    truth: Floats
    given: Flags
    hidden: Flags  # To be estimated.
    rows: tuple[str, ...]
    columns: tuple[str, ...]
    rows_are_steps: bool
    columns_are_steps: bool


def generate(random: Generator) -> SyntheticTable:
    """One table, from 3 x 2 to 600 x 70."""
    kind = str(random.choice(list(_KINDS), p=list(_KINDS.values())))
    height, width = _shape(random)
    is_square = kind == "pairs" or (kind == "any" and random.random() < 0.04)  # The same things on both sides.
    if is_square:
        height = width = int(log_uniform(random, 5, 55))
    elif kind in ("catalogue", "scores"):
        height = int(log_uniform(random, 7, 500))
        width = int(log_uniform(random, 2, 18))
    chance_of_steps = {"any": 0.35, "panel": 1, "counts": 0.3}.get(kind, 0) * (not is_square)
    rows_are_steps = kind == "any" and height >= 3 and random.random() < chance_of_steps * 0.6
    columns_are_steps = width >= 3 and random.random() < chance_of_steps
    clusters = random.integers(0, int(log_uniform(random, 2, max(3, height / 2))), height)

    truth = _values(random, kind, clusters, width, (rows_are_steps, columns_are_steps), is_square)
    if columns_are_steps and random.random() < 0.15:
        truth = subjects.with_steps(random, truth)
    if kind != "scores" and not (is_square or rows_are_steps) and random.random() < 0.06:
        truth = subjects.with_giants(random, truth)
    if (
        3 <= width <= 18
        and not (is_square or columns_are_steps)
        and random.random() < 0.03 + 0.3 * (kind == "catalogue")
    ):
        truth = subjects.with_relation(random, truth)
    if random.random() < 0.02:
        truth[:, 0] = truth[0, 0]

    rows = _row_names(random, clusters, 0.6 if kind in ("catalogue", "scores") else 0.25)
    if rows_are_steps:
        rows = tuple(str(1500 + k) for k in range(height))
    columns = rows if is_square else tuple(str(1900 + k) if columns_are_steps else f"Column {k}" for k in range(width))
    present = _present(random, truth, {"survey": 0.7, "any": 0.3, "panel": 0.3}.get(kind, 0.1))
    present &= ~(is_square & np.eye(height, width, dtype=bool))
    hidden = present & _hidden(random, height, width)
    return SyntheticTable(truth, present & ~hidden, hidden, rows, columns, rows_are_steps, columns_are_steps)


def _values(
    random: Generator, kind: str, clusters: Indices, width: int, are_steps: tuple[bool, bool], is_square: bool
) -> Floats:
    height = len(clusters)
    rows_are_steps, columns_are_steps = are_steps
    match kind:
        case "survey":
            latent = survey_pattern(random, height, width)
            return np.exp(latent * log_uniform(random, 0.06, 0.25)) if random.random() < 0.75 else latent + 15
        case "panel":
            return subjects.panel(random, clusters, width)
        case "counts":
            return subjects.contingency(random, height, width, columns_are_steps or random.random() < 0.2)
        case "catalogue":
            return subjects.catalogue(random, clusters, width)
        case "scores":
            return subjects.scores(random, clusters, width)
        case "pairs":
            return subjects.pairs(random, height)
    latent = any_pattern(random, (height, width), rows_are_steps, columns_are_steps, clusters, is_square)
    has_units = not (columns_are_steps or is_square) and random.random() < 0.25
    return link_by_column(random, latent) if has_units else link(random, latent)


def _shape(random: Generator) -> tuple[int, int]:
    size = random.choice(3, p=[0.2, 0.77, 0.03])
    height = int(log_uniform(random, *((3, 11), (8, 220), (100, 600))[size]))
    width = int(log_uniform(random, *((2.5, 8), (4, min(60, 5000 / height)), (12, 70))[size]))
    return (width, height) if random.random() < 0.1 else (height, width)


def _row_names(random: Generator, clusters: Indices, chance_of_words: float) -> tuple[str, ...]:
    """Sometimes a row's name has a word for its cluster, which may be the wrong one."""
    has_words = random.random() < chance_of_words
    named = np.where(random.random(len(clusters)) < random.random(), random.permutation(clusters), clusters)
    words = ["".join(chr(97 + int(digit)) for digit in f"{cluster:04}") if has_words else "item" for cluster in named]
    if has_words and random.random() < 0.5:  # A second word, which says nothing.
        words = [f"{word} x{chr(97 + random.integers(8))}" for word in words]
    return tuple(f"{word} {k}" for k, word in enumerate(words))


def _present(random: Generator, values: Floats, chance_of_gaps: float) -> Flags:
    """The cells that a table comes with. Some lines are better covered, and low values go missing more."""
    height, width = values.shape
    if random.random() > chance_of_gaps or values.size < 50:
        return np.ones(values.shape, bool)
    odds = random.normal(size=(height, 1)) * random.uniform(0, 1.3) + random.normal(size=width) * random.uniform(0, 1.5)
    ranks = values.argsort(None).argsort().reshape(values.shape) / values.size
    odds += random.uniform(0, 1.4) * (ranks - 0.5)
    return np.asarray(odds + random.logistic(size=values.shape) + random.uniform(-2 if width > 20 else -0.3, 2.5) > 0)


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
