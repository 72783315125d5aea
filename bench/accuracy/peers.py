"""Other Python imputers, each as a function from a table with gaps to a full one.

They are no dependency of Gapsheet: pip install scikit-learn myfm
"""

import io
import sys
import warnings
from collections.abc import Callable
from contextlib import redirect_stderr
from importlib import import_module
from typing import Any

import numpy as np

from core.estimate.numerics.arrays import Floats, nan_mean, positive_sd
from core.estimate.numerics.triplets import Triplets
from core.estimate.structure.units import magnitudes_differ


def has_mixed_units(table: Floats) -> bool:
    """Whether errors are measured in each column's standard deviation."""
    return magnitudes_differ(Triplets.from_dense(table))


def _standardised(imputer: Any, table: Floats) -> Floats:
    centre = nan_mean(table)
    unit = positive_sd(table)
    with warnings.catch_warnings(action="ignore"):
        return np.asarray(centre + unit * imputer.fit_transform((table - centre) / unit))


def _iterative(**settings: Any) -> Any:
    import_module("sklearn.experimental.enable_iterative_imputer")
    return import_module("sklearn.impute").IterativeImputer(keep_empty_features=True, random_state=0, **settings)


def knn(table: Floats) -> Floats:
    return _standardised(import_module("sklearn.impute").KNNImputer(keep_empty_features=True), table)


def iterative(table: Floats) -> Floats:
    return _standardised(_iterative(), table)


def forest(table: Floats) -> Floats:
    trees = import_module("sklearn.ensemble").RandomForestRegressor(30, random_state=0)
    return _standardised(_iterative(estimator=trees, max_iter=3), table)


def myfm(table: Floats) -> Floats:
    """A Bayesian factorisation machine on one-hot rows and columns: rank 8, 200 sweeps."""
    height, width = table.shape
    known = ~np.isnan(table.ravel())
    ones = (np.indices(table.shape).reshape(2, -1).T + np.array([0, height])).ravel()
    design = import_module("scipy.sparse").csr_matrix((np.ones(len(ones)), ones, np.arange(0, len(ones) + 1, 2)))
    by_column = has_mixed_units(table)
    centre = nan_mean(table) if by_column else np.nanmean(table)
    unit = positive_sd(table) if by_column else np.nanstd(table) or 1
    scores = ((table - centre) / unit).ravel()
    model = import_module("myfm").MyFMRegressor(rank=8, random_seed=0)
    with redirect_stderr(io.StringIO()):
        model.fit(design[known], scores[known], n_iter=200, group_shapes=[height, width])
    scores[~known] = model.predict(design[~known])
    return centre + unit * scores.reshape(table.shape)


PEERS: dict[str, Callable[[Floats], Floats]] = {
    "sklearn-knn": knn,
    "sklearn-iterative": iterative,
    "sklearn-forest": forest,
    "myfm": myfm,
}


def installed(name: str) -> bool:
    """Run a peer once, which also keeps its imports out of the timings."""
    try:
        PEERS[name](np.array([[1, 2], [2, np.nan], [3, 5]]))
    except ImportError as error:
        print(f"Skipping {name}: {error}.", file=sys.stderr)
        return False
    return True
