"""Members that borrow from the other rows of a column: from the most similar ones, or from all alike.

The first is a Nadaraya-Watson kernel average, with the distance between two rows taken over the other columns that
both know (as in Troyanskaya and others 2001, "Missing value estimation methods for DNA microarrays").
"""

from typing import NamedTuple

import numpy as np

from ...numerics.arrays import Flags, Floats, Indices, nan_median
from ...numerics.runtime import Progress, batches, in_parallel
from .additive import AdditiveFit, Predictive

_BANDWIDTH = 0.4  # As a share of the nearest row's distance. The narrow kernel has a quarter of it.
_LEAST_EXPONENT = -18  # The fourth power of such a weight is still a normal number in single precision.
_MOST_PAIRS = 4e7  # Of a known cell and a row. Past it, only the best-covered rows are donors.
_FEW_COLUMNS = 40  # With more, no row is much nearer than another, and fewer donors do as well.
_PAIRS_AT_ONCE = 80_000  # So that the work on one column stays in the cache.
_FAR = 1e9


class _Donors(NamedTuple):
    """The rows that are borrowed from."""

    rows: Indices
    known: Floats  # (donors, columns)
    z: Floats
    able: list[Indices]  # For each column, the donors that know it
    given: list[Floats]  # and what they give (3 + quantities, able): 1, z, z squared and each quantity.

    @classmethod
    def of(cls, known: Floats, z: Floats, quantities: Floats) -> "_Donors":
        pairs = _MOST_PAIRS * np.clip(_FEW_COLUMNS / z.shape[1], 0.25, 1)
        count = int(min(pairs / known.sum(), pairs / 8 / len(z)))
        rows = np.argsort(-known.sum(1), kind="stable")[:count]
        by_column = np.array([known, z, z**2, *quantities], z.dtype).transpose(2, 0, 1)
        able = [column.nonzero()[0] for column in known[rows].T]
        given = [column[:, rows[some]] for column, some in zip(by_column, able, strict=True)]
        return cls(rows, known[rows], z[rows], able, given)


def predict_by_neighbours(
    additive: AdditiveFit, quantities: Floats, progress: Progress
) -> tuple[list[Predictive], Floats]:
    """A prediction for each bandwidth; and the wide kernel's average of `quantities` (quantities, rows, columns)."""
    known = additive.known.astype(additive.dtype)
    z = known * ((additive.z - additive.column) / additive.column_sd).astype(additive.dtype)
    donors = additive.learned("donors", lambda: _Donors.of(known, z, quantities))
    height, width = z.shape
    sums = np.zeros((width, 6 + len(quantities), height), z.dtype)
    nearest = np.full((width, height), _FAR, z.dtype)
    at_once = max(_PAIRS_AT_ONCE // max(1, *map(len, donors.able)), 64)

    def borrow(rows: slice) -> None:
        is_itself = donors.rows[:, None] == np.arange(height)[rows] if not additive.is_new else False
        _sum_over_donors(donors, known[rows], z[rows], is_itself, sums[:, :, rows], nearest[:, rows])

    in_parallel(borrow, batches(height, at_once), progress)
    has_neighbour = nearest < 1e3
    predictions = []
    for weighted, bandwidth in ((sums[:, :3], _BANDWIDTH / 4), (sums[:, 3:], _BANDWIDTH)):
        of_nearest = np.exp(-1 / bandwidth).item()
        total = np.maximum(weighted[:, 0], of_nearest)
        mean, mean_square, *averages = weighted[:, 1:].swapaxes(0, 1) * (has_neighbour / total)
        sd = np.sqrt(np.maximum(mean_square - mean**2, 0) + np.minimum(nearest, 2) ** 2 * of_nearest / total)
        predictions.append(Predictive(additive.column + mean.T * additive.column_sd, sd.T * additive.column_sd))
    return predictions, np.array(averages).mT


def _sum_over_donors(
    donors: _Donors, known: Floats, z: Floats, is_itself: Flags | bool, sums: Floats, nearest: Floats
) -> None:
    """For some rows, write the narrow and then the wide kernel's sums of what is given, and the nearest distance."""
    # (donors, rows). A tenth of a column at the usual distance keeps rows that share little from looking alike.
    squares = donors.z**2 @ known.T + donors.known @ (z**2).T - 2 * donors.z @ z.T + 0.2
    np.copyto(squares, _FAR, where=is_itself)
    shared = donors.known @ known.T + 0.1
    # Times a donor's 1, z and z squared, these give a column's own part of the squares.
    terms = np.array([z**2, -2 * z, known]).transpose(2, 0, 1).copy()
    for column, (able, given) in enumerate(zip(donors.able, donors.given, strict=True)):
        if not len(able):
            continue
        distance = squares.take(able, 0)
        distance -= given[:3].T @ terms[column]
        count = shared.take(able, 0)
        count -= terms[column, 2]
        distance /= count
        np.sqrt(np.maximum(distance, 1e-6, out=distance), out=distance)
        nearest[column] = least = distance.min(0)
        distance *= -1 / _BANDWIDTH / least
        weights = np.exp(np.maximum(distance, _LEAST_EXPONENT, out=distance), out=distance)
        sums[column, 3:] = given @ weights
        weights *= weights
        weights *= weights
        sums[column, :3] = given[:3] @ weights


def predict_by_median(values: Floats, additive: AdditiveFit) -> Predictive:
    """The median of each cell's column without that cell, or of the table where it is alone. NaN marks the gaps."""
    ordered = additive.learned("ordered values", lambda: np.sort(values, 0))
    columns = np.arange(values.shape[1])
    count = additive.in_column.astype(int)
    own = np.where(additive.own, values, np.nan)
    others = count - ~np.isnan(own)
    median = np.zeros(values.shape)
    for rank in (np.maximum(others - 1, 0) // 2, others // 2):
        skips_itself = own <= ordered[rank, columns]
        median += ordered[np.minimum(rank + skips_itself, count - 1), columns] / 2
    if (others == 0).any():
        median[others == 0] = nan_median(values.ravel())
    errors = np.fmax(np.abs(own - median), 0)
    other_errors = additive.learned("median's errors", lambda: errors.sum(0)) * (1 + (others < 2)) - errors
    return Predictive(median, (other_errors + 0.1 * np.abs(median) / count) / np.maximum(others, 1))
