"""Estimates and ranges for a table's gaps: `estimate` turns `Observations` into a `Model`.

Start at pipeline.py. Importing this package imports neither torch nor SciPy.

| Folder     | Job                                                                       |
|------------|---------------------------------------------------------------------------|
| structure/ | What labels and numbers reveal: totals, sequences, units, blocks, bounds  |
| constraints/ | Makes either path's estimates obey limits, totals and shape             |
| dense/     | The path for a table that can be held whole                               |
| sparse/    | The path for a larger one                                                 |
| ensemble/  | The default method on the dense path                                      |
| gibbs/     | The default method on the sparse path                                     |
| records/   | The default method for lines with layers, counts, facts or repeats        |
| baselines/ | The methods `average`, `svd` and `sgd`, on both paths                     |
| foldin/    | Estimates a new or edited row from its own values, with no refit          |
| insights/  | What a model can tell beyond its estimates                                |
| numerics/  | Building blocks for all of these                                          |
"""

from .accuracy import Accuracy
from .methods import DEFAULTS, METHODS
from .model import Model, Prediction
from .observations import Dimension, Observations
from .pipeline import MAX_CELLS, VERSION, beyond_simple_methods, estimate, estimate_samples, fingerprint, warm_up
from .records.model import RecordsModel
from .settings import SHAPES, TOTALS, Settings
from .structure import DERIVATIONS, REASONS, WEAKNESSES, Reason

__all__ = [
    "DEFAULTS",
    "DERIVATIONS",
    "MAX_CELLS",
    "METHODS",
    "REASONS",
    "SHAPES",
    "TOTALS",
    "VERSION",
    "WEAKNESSES",
    "Accuracy",
    "Dimension",
    "Model",
    "Observations",
    "Prediction",
    "Reason",
    "RecordsModel",
    "Settings",
    "beyond_simple_methods",
    "estimate",
    "estimate_samples",
    "fingerprint",
    "warm_up",
]
