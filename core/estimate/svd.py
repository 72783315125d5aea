"""Fill the gaps with the overall mean, then keep the largest singular values."""

import numpy as np

from .arrays import Floats, Tick
from .folds import cross_validated
from .grid import Grid, Guess
from .settings import Settings


def guess(grid: Grid, settings: Settings, tick: Tick) -> Guess:
    def fill(stack: Floats) -> Floats:
        estimates = np.empty_like(stack)
        for done, table in enumerate(stack):
            tick(done / len(stack))
            estimates[done] = truncated(
                np.where(np.isnan(table), np.nanmean(table), table), int(settings.chosen("rank"))
            )
        return estimates

    return cross_validated(grid, fill)


def truncated(table: Floats, rank: int) -> Floats:
    """U_k S_k V_k' = Y V_k V_k', where V holds the eigenvectors of Y'Y, taken on the shorter side."""
    if table.shape[0] < table.shape[1]:
        return truncated(table.T, rank).T
    vectors = np.linalg.eigh(table.T @ table).eigenvectors[:, -rank:]
    nearest: Floats = table @ vectors @ vectors.T
    return nearest
