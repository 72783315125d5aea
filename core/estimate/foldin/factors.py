"""Read a row model off a sparse fit. Its columns are the fit's own, and its prior is what the fitted rows share."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Self

import numpy as np

from ..numerics.arrays import Flags, Floats, Singles
from ..structure import Structure
from .row_model import NORMAL_REACH, RowModel, Selection

if TYPE_CHECKING:
    from scipy.sparse import csr_array

    from ..sparse.model import Predictor

_MOST_ROWS = 10_000
_RIDGE = 30


@dataclass(frozen=True, eq=False)
class RowPrior:
    """A row's effect and vector are `centre` + `root` @ factors."""

    centre: Floats  # (1 + rank,)
    root: Floats  # (1 + rank, 1 + rank)
    coefficients: Floats  # As in `Selection`
    fewest: int
    row_noise: float

    @classmethod
    def of(cls, predictor: "Predictor", structure: Structure, mask: "csr_array") -> Self:
        """`mask` (rows, columns) has 1 at the fitted cells."""
        rows = predictor.factors.rows
        chosen = np.flatnonzero(structure.rows.fitted)
        chosen = chosen[:: len(chosen) // _MOST_ROWS + 1]
        count = structure.rows.count[chosen, None].astype(float)
        parameters = np.column_stack([rows.effect[chosen], rows.vectors[chosen]])
        centre = parameters.mean(0)
        parameters -= centre
        fewest = int(count.min())

        features = Selection.features(mask[chosen] @ _traits(predictor, structure), count, fewest)
        gram = features.T @ features
        penalty = _RIDGE * np.append(features[:, :-1].var(0) + 1e-9, 1e-9)
        coefficients = np.linalg.solve(gram + np.diag(penalty), features.T @ parameters)
        residuals = parameters - features @ coefficients

        row_noise = float(rows.noise[chosen].mean())
        share = structure.columns.count / structure.columns.count.sum()
        design = _design(predictor) * np.sqrt(share / _noise(predictor, row_noise))[:, None].astype(np.float32)
        root = _root(residuals, (design.T @ design).astype(float), count)
        return cls(centre, root, coefficients @ np.linalg.pinv(root).T, fewest, row_noise)

    def row_model(self, predictor: "Predictor", structure: Structure, filled: Flags) -> RowModel:
        """`filled` marks the columns that the factors say something about."""
        design = _design(predictor)
        mean = predictor.factors.columns.effect + design @ self.centre.astype(np.float32)
        calibration = predictor.calibration
        reach = _reach(predictor)
        return RowModel(
            scale=predictor.scale,
            mean=np.where(filled, mean, np.nan),
            loadings=design @ self.root.astype(np.float32),
            noise=_noise(predictor, self.row_noise),
            below=calibration.below / reach,
            above=calibration.above / reach,
            steadiness=6,
            selection=Selection(_traits(predictor, structure), self.coefficients, self.fewest),
        )


def _design(predictor: "Predictor") -> Singles:
    """(columns, 1 + rank): what a row's effect and vector are multiplied by."""
    vectors = predictor.factors.columns.vectors
    return np.hstack([np.ones((len(vectors), 1), np.float32), vectors])


def _traits(predictor: "Predictor", structure: Structure) -> Singles:
    """(columns, traits): what choosing a column may say about a row, measured from the column of an average cell."""
    columns = predictor.factors.columns
    count = structure.columns.count
    traits = np.column_stack([columns.effect.astype(np.float32), np.log1p(count, dtype=np.float32), columns.vectors])
    traits -= (count / count.sum()).astype(np.float32) @ traits
    return traits


def _reach(predictor: "Predictor") -> float:
    """What the holdout showed the fit's standard deviations to be short by."""
    return (predictor.calibration.below + predictor.calibration.above) / (2 * NORMAL_REACH) or 1.0


def _noise(predictor: "Predictor", row_noise: float) -> Floats:
    columns = predictor.factors.columns
    return (row_noise * columns.noise + columns.parameter_variance) * _reach(predictor) ** 2 + 1e-8


def _root(parameters: Floats, information: Floats, count: Floats) -> Floats:
    """A root of the covariance of the true parameters, from their shrunken estimates (rows, size).

    `information` (size, size) is what an average value tells of them. Along an axis where a value's signal-to-noise
    ratio is s, the estimate from n values keeps the share ns / (1 + ns) of the variance.
    """
    eigenvalues, vectors = np.linalg.eigh(information)
    is_real = eigenvalues > 1e-9 * eigenvalues[-1]
    vectors = vectors[:, is_real]
    lengths = np.sqrt(eigenvalues[is_real])
    whitened = parameters @ vectors * lengths
    seen, axes = np.linalg.eigh(whitened.T @ whitened / len(whitened))
    seen = np.maximum(seen[::-1], 1e-12)
    counts = np.quantile(count, np.linspace(0.025, 0.975, 20))[:, None]
    signal = seen
    for _ in range(20):
        signal = np.sqrt(signal * seen / (counts * signal / (1 + counts * signal)).mean(0))
    return np.asarray(vectors / lengths @ axes[:, ::-1] * np.sqrt(signal))
