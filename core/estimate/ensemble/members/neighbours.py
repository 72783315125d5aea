"""Members that borrow from the other rows of a column: from the most similar ones, or from all alike.

The first is a Nadaraya-Watson kernel average, with the distance between two rows taken over the other columns that
both know (as in Troyanskaya and others 2001, "Missing value estimation methods for DNA microarrays").
"""

import numpy as np

from ...numerics.arrays import Floats, nan_median
from ...numerics.runtime import Progress
from .additive import AdditiveFit, Predictive

_BANDWIDTHS = np.array([0.1, 0.4], np.float32)[:, None, None]  # As shares of the nearest row's distance.
_MOST_PAIRS = 4e7  # Of a known cell and a row. Past it, only the best-covered rows are donors.
_FAR = 1e9


def predict_by_neighbours(
    additive: AdditiveFit, quantities: Floats, progress: Progress
) -> tuple[list[Predictive], Floats]:
    """A prediction for each bandwidth; and the wide kernel's average of `quantities` (quantities, rows, columns)."""
    known = additive.known.astype(np.float32)
    z = known * ((additive.z - additive.column) / additive.column_sd).astype(np.float32)
    height, width = z.shape
    donor_count = int(min(_MOST_PAIRS / known.sum(), _MOST_PAIRS / 8 / height))
    donors = np.argsort(-known.sum(1), kind="stable")[:donor_count]
    # (donors, rows). A tenth of a column at the usual distance keeps rows that share little from looking alike.
    squares = (z**2)[donors] @ known.T + known[donors] @ (z**2).T - 2 * z[donors] @ z.T + 0.2
    shared = known[donors] @ known.T + 0.1
    squares[np.arange(len(donors)), donors] = _FAR

    by_column = np.array([known, z, z**2, *quantities], np.float32).transpose(2, 0, 1).copy()
    sums = np.zeros((width, len(_BANDWIDTHS), by_column.shape[1], height), np.float32)
    nearest = np.full((width, height), _FAR)
    for j, column in enumerate(by_column):
        progress(j / width)
        is_known, values = column[:2]
        able = np.flatnonzero(is_known[donors])
        if len(able):
            without_column = squares[able] - is_known * (values[donors[able], None] - values) ** 2
            distance = np.sqrt(np.maximum(without_column / (shared[able] - is_known), 1e-6))
            least = distance.min(0)
            nearest[j] = least
            sums[j] = column[:, donors[able]] @ np.exp(np.maximum((1 - distance / least) / _BANDWIDTHS, -40))

    total, *weighted = sums.transpose(2, 1, 3, 0)  # Each is (bandwidths, rows, columns).
    total = np.maximum(total, 1)
    has_neighbour = nearest.T < 1e3
    means, mean_squares, *averages = np.array(weighted) / total * has_neighbour
    sds = np.sqrt(np.maximum(mean_squares - means**2, 0) + np.minimum(nearest.T, 2) ** 2 / total)
    predictions = [
        Predictive(additive.column + mean * additive.column_sd, sd * additive.column_sd)
        for mean, sd in zip(means, sds, strict=True)
    ]
    return predictions, np.array(averages)[:, -1]


def predict_by_median(values: Floats) -> Predictive:
    """The median of each cell's column without that cell, or of the table where it is alone. NaN marks the gaps."""
    known = ~np.isnan(values)
    ordered = np.sort(values, 0)
    columns = np.arange(values.shape[1])
    count = known.sum(0)
    others = count - known
    median = np.zeros(values.shape)
    for rank in (np.maximum(others - 1, 0) // 2, others // 2):
        skips_itself = values <= ordered[rank, columns]
        median += ordered[np.minimum(rank + skips_itself, count - 1), columns] / 2
    if (count == 1).any():
        median[others == 0] = nan_median(values.ravel())
    errors = np.nan_to_num(np.abs(values - median))
    other_errors = errors.sum(0) * (1 + (others < 2)) - errors
    return Predictive(median, (other_errors + 0.1 * np.abs(median) / count) / np.maximum(others, 1))
