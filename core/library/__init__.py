"""The Python interface: `complete` for an array or a DataFrame, `fit` for (row, column, value) triples."""

from .completion import complete
from .fitted import fit

__all__ = ["complete", "fit"]
