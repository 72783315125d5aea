"""Fold rows in through the ensemble that was fitted, which a row model only approximates."""

from dataclasses import dataclass, fields

import numpy as np

from ..dense.fit import DenseModel, fit_dense
from ..ensemble.fit import KeptEnsemble
from ..ensemble.members.roster import MAX_WIDTH
from ..numerics.arrays import Floats
from ..numerics.runtime import no_progress
from ..observations import Observations
from ..settings import Settings
from ..structure import Structure


@dataclass(frozen=True, eq=False)
class EnsembleModel(DenseModel):
    """Unlike every other model it holds the table's values, so it lives in memory only."""

    ensemble: KeptEnsemble

    def estimate_new_rows(self, values: Floats) -> Floats:
        """By the members and the network that estimated the table's own rows."""
        fitted = self.structure.columns.fitted
        numbers = np.full((3, *values.shape), np.nan)
        numbers[:, :, fitted] = self.ensemble.fold_in(values[:, fitted])
        return numbers


def suits_ensemble(structure: Structure) -> bool:
    """Whether there are rows enough to learn how the columns relate. A wider table is fitted on its side."""
    return bool(structure.columns.fitted.sum() <= max(structure.rows.fitted.sum(), MAX_WIDTH))


def fit_keeping_ensemble(observations: Observations, structure: Structure, settings: Settings) -> EnsembleModel:
    """The model of a table that has a value to fit, and whose rows are no sequence."""
    ensemble = KeptEnsemble()
    model = fit_dense(observations, structure, ensemble, settings, no_progress)
    return EnsembleModel(**{field.name: getattr(model, field.name) for field in fields(model)}, ensemble=ensemble)
