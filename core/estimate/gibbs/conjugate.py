"""Draw a side's lines without forming their normal equations, in time that grows with the rank and not its square.

A regression whose values and prior mean are perturbed by their own noise has a solution that is a posterior draw
(Papandreou and Yuille 2010, "Gaussian sampling by local perturbations"). Conjugate gradients go there from the last.

They work in the basis where the prior's precision is the identity and the average line's equations are diagonal. That
diagonal is the preconditioner. Ratings are noisy enough that no line's equations are far from it, so two or three
steps will do.
"""

from itertools import chain
from typing import NamedTuple

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from ..numerics.arrays import Floats, Singles
from ..numerics.products import aligned_zeros, design_matrix
from ..numerics.runtime import in_parallel
from .blocks import Block, blocks_of
from .noise import Noise
from .prior import Prior

_TOLERANCE = 0.01  # The share of the squared gradient that may be left.
_MOST_STEPS = 20
_SPARE_NORMALS = 1 << 19
_TINY = 1e-30


class SideDraw(NamedTuple):
    """One side's new parameters and their conditional means (size, lines), and the variance that they give a cell."""

    draws: Singles
    means: Singles
    parameter_variances: Singles


class ConjugateSampler:
    """Draws the rows and the columns in turn, rows first, for cells whose weight is 1 unless `noise` hides them.

    Each side hands the other its residuals, each times the root of its row's and of its column's precision.
    `residuals` (cells,) are the plain ones of the start, in row order.
    """

    def __init__(self, noise: Noise, residuals: Singles, size: int, random: Generator) -> None:
        self._noise = noise
        self._random = random
        seen = noise.weights > 0
        self._blocks = [blocks_of(lines, size, seen) for lines in noise.sides]
        rows, columns = (np.concatenate([block.order for block in blocks]) for blocks in self._blocks)
        self._sources = [_inverse(columns)[rows], _inverse(rows)[columns]]  # Where the other side has each cell.
        self._take_up(residuals * seen)
        # Fresh normal numbers for every cell would nearly double the time. A random stretch of these serves as well.
        most = max(max(len(block.order), size * block.length) for blocks in self._blocks for block in blocks)
        self._normals = random.standard_normal(most + _SPARE_NORMALS, np.float32)

    def reveal_holdout(self, residuals: Singles) -> None:
        """From now on, draw from every cell. `residuals` are as for the start."""
        for block in chain(*self._blocks):
            block.reveal()
        self._take_up(residuals)

    def draw(self, side: int, own: Singles, other: Singles, prior: Prior, alpha: float, spread: float) -> SideDraw:
        """Draw a side's lines, and then their noise.

        A draw is mean + alpha * (mean - `own`) + spread * deviation, where a deviation has the posterior's covariance.
        """
        noise = self._noise
        design = design_matrix(other) * np.sqrt(noise.line_precisions[1 - side])
        shares = (noise.counts[1 - side] / noise.counts[1 - side].sum()).astype(np.float32)
        basis, inverse, diagonal = _common_basis(prior.precision, (design * shares) @ design.T)
        vectors = aligned_zeros(design.shape[1] + 1, len(design))
        np.matmul(design.T, basis, out=vectors[:-1])
        scales: Singles = np.sqrt(noise.line_precisions[side])
        precisions = np.float32(noise.overall_precision) * noise.line_precisions[side]
        counts = noise.counts[side].astype(np.float32)
        found = SideDraw(np.empty_like(own), np.empty_like(own), np.empty_like(counts))
        squares = np.empty_like(counts)

        def draw_block(chunk: tuple[Block, int, int]) -> None:
            block, cell_start, line_start = chunk
            lines = block.lines
            residuals = self._residuals[side][block.cells]
            self._residuals[1 - side].take(self._sources[side][block.cells], out=residuals, mode="wrap")
            ridge = (prior.line_weights[lines] / precisions[lines])[:, None]
            equations = _Equations(block, vectors, ridge, 1 / (ridge + counts[lines, None] * diagonal))

            gradient: Singles = block.sums(vectors, residuals) / scales[lines, None]
            gradient += ridge * ((prior.mean[:, lines] - own[:, lines]).T @ inverse.T)
            perturbation = block.sums(vectors, self._normals_like(residuals, cell_start))
            perturbation += np.sqrt(ridge) * self._normals_like(gradient, line_start)
            perturbation *= spread / np.sqrt(precisions[lines, None])
            move = equations.solve((1 + alpha) * gradient + perturbation, residuals, scales[lines])
            found.draws[:, lines] = own[:, lines] + basis @ move.T
            move -= equations.preconditioner * perturbation  # That is nearly all of the deviation, and 0 on average.
            found.means[:, lines] = own[:, lines] + basis / (1 + alpha) @ move.T
            found.parameter_variances[lines] = equations.preconditioner @ diagonal / precisions[lines]
            squares[lines] = block.totals(residuals**2)

        blocks = self._blocks[side]
        starts = self._random.integers(_SPARE_NORMALS, size=(2, len(blocks))).tolist()
        in_parallel(draw_block, list(zip(blocks, *starts, strict=True)))
        noise.draw_lines(side, squares / scales**2, self._random)
        self._rescale(side, np.divide(np.sqrt(noise.line_precisions[side]), scales))
        return found

    def _take_up(self, residuals: Singles) -> None:
        rows, columns = map(np.sqrt, self._noise.line_precisions)
        scaled = residuals * rows.repeat(self._noise.sides[0].count)
        self._residuals = [scaled, np.concatenate([scaled[block.order] for block in self._blocks[1]])]
        self._rescale(1, columns)

    def _rescale(self, side: int, factors: Singles) -> None:
        for block in self._blocks[side]:
            self._residuals[side][block.cells] *= block.spread(factors[block.lines])

    def _normals_like(self, array: Singles, start: int) -> Singles:
        return self._normals[start : start + array.size].reshape(array.shape)


class _Equations(NamedTuple):
    """For each line of a block, P = A'A + ridge, where A holds the `vectors` of its cells."""

    block: Block
    vectors: Singles  # (others, size)
    ridge: Singles  # (lines, 1)
    preconditioner: Singles  # (lines, size)

    def solve(self, gradient: Singles, residuals: Singles, scales: Singles) -> Singles:
        """P^-1 `gradient` (lines, size), which is overwritten.

        What that adds to each cell, times its line's entry in `scales`, is taken off `residuals`.
        """
        block = self.block
        solution = np.zeros_like(gradient)
        direction = self.preconditioner * gradient
        energy = _dots(direction, gradient)
        enough = _TOLERANCE * energy.sum()
        rate = 1.0
        for _ in range(_MOST_STEPS):
            change = block.times(direction, self.vectors)
            pull = self.ridge * direction
            step = np.divide(energy, block.totals(change**2) + _dots(pull, direction) + _TINY)
            solution += step[:, None] * direction
            residuals -= block.spread(step * scales) * change
            if rate * energy.sum() <= enough:  # To measure what this step has left would take another product.
                break
            pull += block.sums(self.vectors, change)
            gradient -= step[:, None] * pull
            preconditioned = self.preconditioner * gradient
            before = energy + _TINY
            energy = _dots(preconditioned, gradient)
            rate = energy.sum() / before.sum()
            direction *= (energy / before)[:, None]
            direction += preconditioned
        return solution


def _common_basis(precision: Floats, gram: Singles) -> tuple[Singles, Singles, Singles]:
    """B, its inverse, and the diagonal of B' `gram` B, where B' `precision` B is the identity."""
    root = np.linalg.cholesky(precision)
    inverse_root = np.linalg.inv(root)
    diagonal, rotation = np.linalg.eigh(inverse_root @ gram @ inverse_root.T)
    basis = inverse_root.T @ rotation
    return basis.astype(np.float32), (root @ rotation).T.astype(np.float32), diagonal.clip(0).astype(np.float32)


def _dots(left: Singles, right: Singles) -> Singles:
    return np.asarray(np.einsum("nk,nk->n", left, right))


def _inverse(permutation: NDArray[np.int32]) -> NDArray[np.int32]:
    inverse = np.empty_like(permutation)
    inverse[permutation] = np.arange(len(permutation), dtype=np.int32)
    return inverse
