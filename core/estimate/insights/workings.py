"""What goes on inside `svd` and `sgd` on a table."""

from dataclasses import dataclass

import numpy as np

from ..baselines.sgd import descend
from ..baselines.svd import mean_filled
from ..numerics.arrays import Floats, nan_mean, positive_sd
from ..numerics.runtime import Progress, one_blas_thread
from ..numerics.triplets import Triplets
from ..settings import Settings


@dataclass(frozen=True, eq=False)
class Learning:
    """What `sgd` learned. Coordinate 0 of a vector is its line's effect. A line that is not fitted has NaN."""

    misses: Floats  # (steps,): the root mean squared residual; in standard deviations if units differ
    row_vectors: Floats  # (rows, 1 + rank), in the table's standard deviations
    column_vectors: Floats

    def map(self) -> tuple[Floats, Floats]:
        """The rows and the columns as (lines, 2): their effect, and their place along the strongest pattern."""
        vectors = np.vstack([self.row_vectors, self.column_vectors])
        factors = np.nan_to_num(vectors[:, 1:])
        strongest = np.linalg.eigh(factors.T @ factors).eigenvectors[:, -1]
        points = np.column_stack([vectors[:, 0], vectors[:, 1:] @ strongest])
        return points[: len(self.row_vectors)], points[len(self.row_vectors) :]


def singular_values(cells: Triplets, mixed_units: bool, progress: Progress) -> Floats:
    """Those of the table with its gaps filled by the overall mean, the largest first."""
    return np.linalg.svdvals(mean_filled(_as_fitted(cells, mixed_units)))


def learning(cells: Triplets, mixed_units: bool, settings: Settings, progress: Progress) -> Learning:
    """Run `sgd`, and keep its loss curve and its vectors."""
    with one_blas_thread():
        descent = descend(_as_fitted(cells, mixed_units)[None], settings, progress)
    vectors = np.full((sum(cells.shape), descent.parameters.shape[1]), np.nan)
    vectors[np.concatenate([cells.rows.count, cells.columns.count]) > 0] = descent.parameters
    return Learning(descent.losses, vectors[: cells.rows.length], vectors[cells.rows.length :])


def _as_fitted(cells: Triplets, mixed_units: bool) -> Floats:
    """The table as these methods see it: without its empty lines, and in standard scores if units are mixed."""
    table = cells.to_dense()[np.ix_(cells.rows.count > 0, cells.columns.count > 0)]
    return (table - nan_mean(table)) / positive_sd(table) if mixed_units else table
