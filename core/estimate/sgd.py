"""Learn a vector for each row and each column by gradient descent; an estimate is their dot product."""

from typing import NamedTuple

import numpy as np
import torch

from .adam import minimise
from .arrays import Floats, Tick
from .folds import cross_validated
from .grid import Grid, Guess
from .settings import Settings
from .threads import one_thread

DECAY = 0.05  # Of the vectors' squared length, per square root of the values in a row and in a column.


class Learned(NamedTuple):
    estimates: Floats  # (tables, rows, columns)
    vectors: Floats  # (rows + columns, 1 + rank), of the first table, in its standard deviations
    misses: Floats  # (steps,): the root mean squared miss on the first table's known cells, before each step


def guess(grid: Grid, settings: Settings, tick: Tick) -> Guess:
    return cross_validated(grid, lambda stack: descend(stack, settings, tick))


def descend(stack: Floats, settings: Settings, tick: Tick, seed: int = 0) -> Floats:
    return learn(stack, settings, tick, seed).estimates


def learn(stack: Floats, settings: Settings, tick: Tick, seed: int = 0) -> Learned:
    """Minimise sum over known cells of (z - a_i - b_j - u_i . v_j)^2 + decay (|U|^2 + |V|^2), with Adam.

    `stack` is (tables, rows, columns). z is standardised, so the rate means the same in any unit. The decay
    picks the simplest of the many vectors that fit, so the answer does not hang on the random start.
    """
    tables, height, width = stack.shape
    centre, unit = np.nanmean(stack[0]), np.nanstd(stack[0])
    rank = min(int(settings.chosen("rank")), height, width)
    count = (~np.isnan(stack[0])).sum()
    decay = DECAY * float(np.sqrt(count / height) + np.sqrt(count / width))
    start = np.random.default_rng(seed).normal(0, 0.1, (tables, height + width, 1 + rank))
    squares: list[float] = []
    with one_thread():
        known = torch.from_numpy(~np.isnan(stack)).float()
        target = torch.from_numpy(np.nan_to_num(stack - centre) / (unit or 1)).float()
        vectors = torch.from_numpy(start).float()
        decays = torch.tensor([0.0] + [decay] * rank, dtype=torch.float32)

        def gradient() -> torch.Tensor:
            misses = _products(vectors, height).sub_(target).mul_(known)
            squares.append(np.square(misses.numpy()[0]).sum())
            others = vectors.clone()
            others[..., 0] = 1  # A level multiplies 1.
            slope = torch.cat([misses @ others[:, height:], misses.mT @ others[:, :height]], 1)
            return slope.addcmul_(vectors, decays).mul_(2)

        minimise(vectors, gradient, settings, tick)
        estimates: Floats = centre + unit * _products(vectors, height).double().numpy()
    return Learned(estimates, vectors[0].double().numpy(), unit * np.sqrt(np.array(squares, float) / count))


def _products(vectors: torch.Tensor, height: int) -> torch.Tensor:
    """The rows' vectors come first. Coordinate 0 of each is its own level."""
    rows, columns = vectors[:, :height], vectors[:, height:].mT
    return torch.baddbmm(rows[..., :1] + columns[:, :1], rows[..., 1:], columns[:, 1:])
