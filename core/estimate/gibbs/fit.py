"""Size a chain to the table, run it, and average its sweeps."""

from contextlib import nullcontext
from typing import NamedTuple

import numpy as np

from ..methods import DEFAULTS
from ..numerics.products import one_torch_thread
from ..numerics.runtime import Progress, allowing_threads
from ..settings import Settings
from ..sparse.factors import FactorFits, TrainingSet
from .chain import Chain
from .posterior import PosteriorMean

_BURN_IN = 0.15  # The share of the sweeps that is thrown away.
_WITHOUT_HOLDOUT = 0.45  # The share that runs before the holdout joins the chain.
_MOST_RANK = 32
_MANY_RATINGS = 500_000  # Fewer are soon drawn exactly.
_VALUES_FOR_THREADS = 100_000


class ChainSize(NamedTuple):
    """How much work a chain does."""

    rank: int
    sweeps: int
    features: int  # Of each line, for its prior mean.
    by_gradients: bool  # Whether lines are drawn by conjugate gradients.


def fit_sparse(training: TrainingSet, settings: Settings, progress: Progress) -> FactorFits:
    """One chain gives both models: the holdout joins it part way."""
    cells = training.cells
    size = _chain_size(training, settings.in_force("effort"))
    posterior = PosteriorMean((cells.rows.count, cells.columns.count))
    with one_torch_thread(), nullcontext() if len(cells) >= _VALUES_FOR_THREADS else allowing_threads(lambda: 1):
        chain = Chain(training, size.rank, size.features, size.by_gradients)
        for done in range(size.sweeps):
            progress((done + 1) / (size.sweeps + 1))
            chain.sweep()
            if done >= max(_BURN_IN * size.sweeps, 3):
                posterior.add(chain)
            if done == max(int(_WITHOUT_HOLDOUT * size.sweeps), 6):
                validation = posterior.model()
                chain.reveal_holdout()
    return FactorFits(validation, posterior.model())


def _chain_size(training: TrainingSet, effort: float) -> ChainSize:
    """Fuller lines support more factors, and more values repay more sweeps, until the posterior is tight."""
    cells = training.cells
    height = int(np.count_nonzero(cells.rows.count))
    width = int(np.count_nonzero(cells.columns.count))
    relative_effort = effort / DEFAULTS["auto"]["effort"]
    values_a_line = len(cells) / (height + width)
    millions = len(cells) / 1e6
    rank = max(round(min(4 * np.sqrt(values_a_line), _MOST_RANK) * relative_effort**0.8), 4)
    by_gradients = training.is_rating and len(cells) >= _MANY_RATINGS
    if by_gradients and rank % 8 == 0:  # With the effect, a vector then fills whole registers: a third quicker.
        rank -= 1
    sweeps = (70 * relative_effort - 2) * min(max(1.2 * millions, 0.6), 0.9 if by_gradients else 1, millions**-0.3)
    features = min(12 * values_a_line, 100) * min(relative_effort, 1)
    return ChainSize(min(rank, height, width), max(round(sweeps), 10), round(features), by_gradients)
