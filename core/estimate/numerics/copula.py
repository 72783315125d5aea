"""Random scores for cells, which move together within a row and within a column: a Gaussian copula.

An error in a line's level is shared by all its gaps, and is the larger the fewer values the line has. Each random
number is a hash of its cell or line and of the draw's number (Steele, Lea and Flood 2014, "Fast splittable pseudorandom
number generators"), so nothing is stored, and a cell's draws do not depend on which others are asked for.
"""

import numpy as np
from numpy.typing import NDArray

from .arrays import Flags, Floats, Indices

_SHARED = 1.5
_LEAST_SHARED = 0.02  # However full a line is, the method misses something about it.
_MOST_SHARED = 0.45
_CELL, _ROW, _COLUMN = range(3)


def shared_variance(count: Indices) -> Floats:
    """The share of a gap's variance that it has in common with the rest of a line of `count` values."""
    return np.minimum(_SHARED / (count + 1) + _LEAST_SHARED, _MOST_SHARED)


def logistic_scores(
    draws: range,
    rows: Indices,
    columns: Indices,
    row_count: Indices,
    column_count: Indices,
    is_alone: Flags | bool = False,
) -> Floats:
    """(draws, cells): standard logistic scores. The first draw's number must be even.

    The counts are those of the values in every row and in every column. A cell that `is_alone` shares nothing.
    """
    pairs = np.arange(draws.start // 2, (draws.stop + 1) // 2, dtype=np.uint64)
    in_row = np.where(is_alone, 0, shared_variance(row_count[rows]))
    in_column = np.where(is_alone, 0, shared_variance(column_count[columns]))
    normal = np.sqrt(1 - in_row - in_column) * _normals(pairs, _CELL, rows * len(column_count) + columns)
    for stream, lines, share in ((_ROW, rows, in_row), (_COLUMN, columns, in_column)):
        distinct, places = np.unique(lines, return_inverse=True)
        normal += np.sqrt(share) * _normals(pairs, stream, distinct)[:, places]
    scores = as_logistic(normal)
    # Draws come in opposite pairs, so that few of them already centre on the estimate.
    return np.stack([scores, -scores], 1).reshape(2 * len(pairs), len(rows))[: len(draws)]


def as_logistic(normal: Floats) -> Floats:
    """The logit of the normal distribution function (Page 1977, "Approximations to the cumulative normal function")."""
    return np.asarray(normal * (1.5976 + 0.070566 * normal**2))


def _normals(numbers: NDArray[np.uint64], stream: int, keys: Indices) -> Floats:
    """(numbers, keys): standard normal numbers, by the Box-Muller transform."""
    bits = _mixed(_mixed((3 * keys + stream).astype(np.uint64)) + _mixed(~numbers)[:, None])
    radius = ((bits >> np.uint64(40)).astype(np.float32) + 0.5) / 2**24
    angle = (bits & np.uint64(2**24 - 1)).astype(np.float32) * np.float32(2 * np.pi / 2**24)
    return np.asarray(np.sqrt(-2 * np.log(radius)) * np.cos(angle))


def _mixed(keys: NDArray[np.uint64]) -> NDArray[np.uint64]:
    keys = keys + np.uint64(0x9E3779B97F4A7C15)
    keys = (keys ^ (keys >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    keys = (keys ^ (keys >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return keys ^ (keys >> np.uint64(31))
