"""Read a row model off a sparse fit. Its columns are the fit's own, and its prior is what the fitted rows share."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Self

import numpy as np

from ..numerics.arrays import NORMAL_REACH, Flags, Floats, Indices, Singles
from ..structure import Structure
from .row_model import RowModel, Selection

if TYPE_CHECKING:
    from scipy.sparse import csr_array

    from ..sparse.model import Predictor

_AXES = 12  # The strongest factors, whose prior mean follows from which columns a row has.
_TRAITS = 16  # Of a column's vector
# Ridge penalties, as numbers of rows that chose their columns at random.
_TRAIT_PENALTY = 1000
_COMPANY_PENALTY = 300
_COMPANY_SHRINKAGE = 10


@dataclass(frozen=True, eq=False)
class RowPrior:
    """A row's effect and vector are `centre` + `root` @ factors."""

    centre: Floats  # (1 + rank,)
    root: Floats  # (1 + rank, factors)
    selection: Selection
    row_noise: float  # The mean of the rows' own

    @classmethod
    def of(cls, predictor: "Predictor", structure: Structure, chosen: Indices, mask: "csr_array") -> Self:
        """From some `chosen` rows. `mask` (chosen, columns) has 1 at their fitted cells."""
        rows = predictor.factors.rows
        count = structure.rows.count[chosen, None].astype(float)
        parameters = np.column_stack([rows.effect[chosen], rows.vectors[chosen]])
        centre = parameters.mean(0)
        parameters -= centre

        row_noise = float(rows.noise[chosen].mean())
        share = structure.columns.count / structure.columns.count.sum()
        design = _design(predictor) * np.sqrt(share / _noise(predictor, row_noise))[:, None].astype(np.float32)
        information = (design.T @ design).astype(float)
        root = _root(parameters, information, count)
        axes = root[:, :_AXES].T
        leading = parameters @ np.linalg.pinv(root)[:_AXES].T
        pulls, intercept, explained = _regress_on_mask(leading, mask, _traits(predictor, structure))

        root = _root(parameters - explained @ axes, information, count)
        axes = axes @ np.linalg.pinv(root).T
        return cls(centre, root, Selection(pulls.astype(np.float32), axes, intercept @ axes), row_noise)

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
            selection=self.selection,
        )


def _design(predictor: "Predictor") -> Singles:
    """(columns, 1 + rank): what a row's effect and vector are multiplied by."""
    vectors = predictor.factors.columns.vectors
    return np.hstack([np.ones((len(vectors), 1), np.float32), vectors])


def _traits(predictor: "Predictor", structure: Structure) -> Singles:
    """(columns, traits): what choosing a column may say about a row, measured from the column of an average cell."""
    columns = predictor.factors.columns
    count = structure.columns.count
    traits = np.column_stack(
        [columns.effect.astype(np.float32), np.log1p(count, dtype=np.float32), columns.vectors[:, :_TRAITS]]
    )
    traits -= (count / count.sum()).astype(np.float32) @ traits
    return traits


def _reach(predictor: "Predictor") -> float:
    """What the holdout showed the fit's standard deviations to be short by."""
    return (predictor.calibration.below + predictor.calibration.above) / (2 * NORMAL_REACH) or 1.0


def _noise(predictor: "Predictor", row_noise: float) -> Floats:
    """(columns,): a value's variance, given its row's parameters."""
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


def _regress_on_mask(targets: Floats, mask: "csr_array", traits: Singles) -> tuple[Floats, Floats, Floats]:
    """Each column's pull on the `targets` (rows, axes), the intercept, and the fitted targets.

    A column is described by its `traits`, and by its *company*: the mean target of the other rows that have it.
    """
    count = np.diff(mask.indptr)[:, None].astype(float)
    weight = Selection.weight(count)
    in_column = mask.T @ np.ones(len(targets), np.float32)
    share_of_one = 1 / (in_column[:, None] + _COMPANY_SHRINKAGE)
    described = np.hstack([traits, mask.T @ targets.astype(np.float32) * share_of_one])
    sums = mask @ np.hstack([described, share_of_one])
    features = sums[:, :-1].astype(float)
    features[:, traits.shape[1] :] -= targets * sums[:, -1:]  # A row is not its own company.
    features *= weight
    mean = features.mean(0)
    features -= mean
    by_chance = in_column @ described**2 / max(in_column.sum(), 1) * (count * weight**2).mean() + 1e-9
    penalty = by_chance * np.repeat([_TRAIT_PENALTY, _COMPANY_PENALTY], [traits.shape[1], targets.shape[1]])
    coefficients = np.linalg.solve(features.T @ features + np.diag(penalty), features.T @ targets)
    return described @ coefficients, -mean @ coefficients, features @ coefficients
