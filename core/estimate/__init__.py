"""Estimates and ranges for a table's gaps: arrays in, arrays out. Importing this does not import torch."""

from .accuracy import Accuracy
from .model import Model, Prediction
from .pipeline import VERSION, estimate, warm_up
from .problem import MAX_CELLS, Problem
from .ranking import top
from .settings import DEFAULTS, METHODS, Settings
from .sparse.model import SparseModel
from .support import REASONS

__all__ = [
    "DEFAULTS",
    "MAX_CELLS",
    "METHODS",
    "REASONS",
    "VERSION",
    "Accuracy",
    "Model",
    "Prediction",
    "Problem",
    "Settings",
    "SparseModel",
    "estimate",
    "top",
    "warm_up",
]
