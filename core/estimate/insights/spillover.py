"""How much of the other gaps' error one more true value would remove."""

import numpy as np

from ..arrays import Flags, Floats, Indices

FACTORS = 30
NOISE = 0.1  # Of a column's variance: estimates follow the table's patterns more closely than true values do.


class Spillover:
    """Takes the rows of a filled table `z` (rows, columns) for Gaussian, with covariance L L' + diag(d)."""

    def __init__(self, z: Floats) -> None:
        z = np.nan_to_num(z)
        z = (z - z.mean(0)) / (z.std(0) + 1e-9)
        strengths, directions = np.linalg.eigh(z.T @ z / len(z))
        self._loadings = directions[:, -FACTORS:] * np.sqrt(strengths[-FACTORS:].clip(0))
        self._noise = (1 - (self._loadings**2).sum(1)).clip(0) + NOISE

    def shares(self, entered: Flags, columns: Indices) -> Floats:
        """(`columns`, all columns): the share of a gap's error that a value in another column of its row removes.

        It is 1 - sqrt(1 - r^2), where r is the two gaps' correlation given the row's `entered` cells; 1 for itself.
        """
        loadings, seen = self._loadings, self._loadings[entered]
        precision = np.eye(loadings.shape[1]) + (seen.T / self._noise[entered]) @ seen
        weighted = loadings @ np.linalg.inv(precision)
        variances = (weighted * loadings).sum(1) + self._noise
        squares = (weighted[columns] @ loadings.T) ** 2 / variances / variances[columns, None]
        squares[np.arange(len(columns)), columns] = 1
        return _share(squares)


def share_of_level(counts: Indices) -> Floats:
    """The same where two gaps share only the error of their line's level: r = 1 / (the line's values + 1)."""
    return _share(np.minimum(1 / (counts + 1), 0.8) ** 2)


def _share(squared_correlation: Floats) -> Floats:
    return np.asarray(1 - np.sqrt(1 - squared_correlation))
