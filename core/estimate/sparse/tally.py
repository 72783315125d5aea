"""The average of a chain's sweeps, as one short vector for each line."""

import numpy as np

from ..arrays import Floats, Indices, Singles
from .chain import Chain
from .products import design
from .surface import Side, Surface

STRETCH = 6  # Sweeps whose vectors are averaged as they are. Over more, the factors turn, and would cancel.


class Tally:
    """Stretches are set side by side, and the sum of their products is cut back to twice the chain's rank."""

    def __init__(self, counts: tuple[Indices, Indices]) -> None:
        self._counts = counts
        self._sweeps = 0
        self._stretch: list[list[Singles]] = []
        self._vectors: list[Singles] = [np.empty((0, len(count)), np.float32) for count in counts]
        self._sums = [np.zeros((3, len(count))) for count in counts]  # Effect, noise, doubt

    def add(self, chain: Chain) -> None:
        for side, sums in enumerate(self._sums):
            other, jitter = design(chain.draws[1 - side]), chain.jitters[side]
            shares = (self._counts[1 - side] / self._counts[1 - side].sum()).astype(np.float32)
            doubt = np.einsum("kn,kn->n", (other * shares) @ other.T @ jitter, jitter)
            sums += chain.means[side][0], chain.noise.variances[side], doubt
        self._stretch.append([means[1:] for means in chain.means])
        self._sweeps += 1
        if len(self._stretch) == STRETCH:
            self._fold()

    def surface(self) -> Surface:
        self._fold()
        sides = []
        for vectors, sums in zip(self._vectors, self._sums, strict=True):
            effect, noise, doubt = sums / self._sweeps
            sides.append(Side(effect, np.ascontiguousarray(vectors.T / self._sweeps**0.5), noise, doubt))
        return Surface(*sides)

    def _fold(self) -> None:
        if not self._stretch:
            return
        added = [sum(sweeps) / len(sweeps) ** 0.5 for sweeps in zip(*self._stretch, strict=True)]
        left, right = (np.vstack(pair) for pair in zip(self._vectors, added, strict=True))
        self._vectors, self._stretch = shortened(left, right, self._counts, 2 * len(added[0])), []


def shortened(left: Singles, right: Singles, counts: tuple[Indices, Indices], rank: int) -> list[Singles]:
    """The best factors (rank, lines) of left' right, where lines count by the root of their number of values.

    Each side gets the root of the singular values, which is also what makes cosines between lines meaningful.
    """
    roots = []
    for vectors, count in zip((left, right), counts, strict=True):
        weighted = vectors * (count / count.sum()).astype(np.float32) ** 0.25
        squares, turn = np.linalg.eigh((weighted @ weighted.T).astype(float))
        roots.append(turn * np.sqrt(np.maximum(squares, 0)))
    down, strengths, across = np.linalg.svd(roots[0].T @ roots[1])
    kept = slice(0, max(min(rank, int((strengths > 1e-5 * strengths[0]).sum())), 1))
    scale: Floats = np.maximum(strengths[kept], 1e-30) ** -0.5
    turns = roots[1] @ across[kept].T * scale, roots[0] @ down[:, kept] * scale
    return [turn.T.astype(np.float32) @ vectors for turn, vectors in zip(turns, (left, right), strict=True)]
