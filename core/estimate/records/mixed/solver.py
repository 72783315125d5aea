"""Solve a linear mixed model, z = X b + e, for the data and for simulated data at once.

With b ~ N(0, diag(prior)) and e ~ N(0, diag(noise)), z has the covariance V = X diag(prior) X' + diag(noise). Conjugate
gradients give V^-1 z in time proportional to the entries of X. The same solve, on *probes* drawn from N(0, V), gives
the traces that REML needs (Garcia-Cortes et al. 1992) and draws of the posterior error (Papandreou and Yuille 2010).
"""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import lapack
from scipy.sparse import csr_array

from ...numerics.arrays import Floats, Indices, sum_of_squares

_STRONGEST = 250  # The coefficients that the preconditioner handles exactly, for up to 2,000 cells.


@dataclass(frozen=True, eq=False)
class Solution:
    """Column 0 is for the data, and the others for the probes."""

    dual: Floats  # (cells, 1 + probes): V^-1 z
    coefficients: Floats  # (coefficients, 1 + probes): the posterior mean of b
    drawn: Floats  # (coefficients, probes): the b that made each probe
    drawn_noise: Floats  # (cells, probes): and its e
    noise: Floats  # (cells,)
    steps: int  # Of conjugate gradients

    @property
    def residuals(self) -> Floats:
        """z - X b, for the data."""
        return self.noise * self.dual[:, 0]

    @property
    def errors(self) -> Floats:
        """(coefficients, probes): draws of b's posterior error."""
        return self.drawn - self.coefficients[:, 1:]

    def leave_one_out(self) -> tuple[Floats, Floats]:
        """Each cell's residual, and the variance of X b there, had the fit not seen the cell."""
        residuals = self.noise[:, None] * self.dual[:, 1:]
        # A probe's residual and its error have the variances (1 - h) noise and h noise, at a leverage of h.
        errors = sum_of_squares(residuals - self.drawn_noise)
        squares = sum_of_squares(residuals)
        # One imagined probe, of a modest residual, keeps a few lucky ones from giving absurd odds.
        odds = errors / (squares + np.minimum(errors / residuals.shape[1], 0.3 * self.noise) / 2)
        return self.residuals * (1 + odds), self.noise * odds


class Solver:
    """Keeps its last solution as the next one's start, and the same random signs for its probes."""

    def __init__(self, columns: Indices, multipliers: Floats, size: int) -> None:
        """`columns` and `multipliers` (cells, slots) are the entries of X, which has `size` columns."""
        count, slots = columns.shape
        starts = np.arange(0, count * slots + 1, slots, dtype=np.int32)
        self._design = csr_array((multipliers.ravel(), columns.ravel(), starts), shape=(count, size))
        # A coefficient that only one cell draws on adds to V's diagonal, and needs no part in its products.
        self._is_shared = np.bincount(self._design.indices, minlength=size) > 1
        self._shared = self._design[:, self._is_shared]
        self._squared = csr_array((self._design.data**2, self._design.indices, starts), shape=(count, size))
        self._random = np.random.default_rng(0)
        self._signs = np.empty((size + count, 0), np.int8)
        self._dual = np.zeros((count, 1))

    def precondition(self, prior: Floats, noise: Floats) -> None:
        """Approximate V^-1 by Woodbury's identity, with the strongest coefficients exact and the rest as noise."""
        count = len(noise)
        strength = prior * np.asarray(self._squared.T @ (1 / noise))
        most = int(_STRONGEST * max(1, (count / 2000) ** 0.4))
        strongest = np.sort(np.argsort(-strength, kind="stable")[:most])
        rest = prior.copy()
        rest[strongest] = 0
        self._weights = 1 / (noise + self._squared @ rest)[:, None]
        self._strong = self._design[:, strongest]
        self._strong_transposed = self._strong.T
        weighted = self._strong.copy()
        weighted.data *= np.repeat(self._weights, np.diff(weighted.indptr))
        gram = (self._strong_transposed @ weighted).toarray() + np.diag(1 / prior[strongest])
        self._root = lapack.dtrtri(lapack.dpotrf(gram, lower=True)[0], lower=True)[0]

    def solve(self, z: Floats, prior: Floats, noise: Floats, probes: int, tolerance: float, steps: int) -> Solution:
        """Stop after `steps`, or once the error left in each cell is about `tolerance` standard deviations."""
        if (more := probes - self._signs.shape[1]) > 0:
            signs = 2 * self._random.integers(2, size=(len(self._signs), more), dtype=np.int8) - 1
            self._signs = np.hstack([self._signs, signs])
            self._dual = np.hstack([self._dual, np.zeros((len(z), more))])
        drawn = np.sqrt(prior)[:, None] * self._signs[: len(prior)]
        drawn_noise = np.sqrt(noise)[:, None] * self._signs[len(prior) :]
        targets = np.column_stack([z, self._design @ drawn + drawn_noise])

        transposed = self._shared.T
        shared_prior = prior[self._is_shared, None]
        diagonal = (noise + self._squared @ (prior * ~self._is_shared))[:, None]

        def covariance_times(vectors: Floats) -> Floats:
            coefficients = transposed @ vectors
            coefficients *= shared_prior
            product: Floats = self._shared @ coefficients
            product += diagonal * vectors
            return product

        dual = self._dual.copy()
        residual = targets - covariance_times(dual)
        direction = self._preconditioned(residual)
        energy = _dots(residual, direction)
        taken = 0
        while taken < steps:
            taken += 1
            moved = covariance_times(direction)
            length = energy / np.maximum(_dots(direction, moved), 1e-300)
            dual += length * direction
            residual -= length * moved
            # X b is off by about the residual. The energy would hide that along strong coefficients.
            if np.mean(sum_of_squares(residual) / noise) < tolerance**2 * residual.shape[1]:
                break
            step = self._preconditioned(residual)
            previous = energy
            energy = _dots(residual, step)
            direction *= energy / np.maximum(previous, 1e-300)
            direction += step
        self._dual = dual
        return Solution(dual, prior[:, None] * np.asarray(self._design.T @ dual), drawn, drawn_noise, noise, taken)

    def _preconditioned(self, vectors: Floats) -> Floats:
        weighted = self._weights * vectors
        explained = self._strong @ (self._root.T @ (self._root @ (self._strong_transposed @ weighted)))
        weighted -= self._weights * explained
        return np.asarray(weighted)


def _dots(left: Floats, right: Floats) -> Floats:
    return np.asarray(np.einsum("ij,ij->j", left, right))
