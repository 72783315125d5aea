"""The Python interface: `complete` for an array or a DataFrame, `fit` for triples, `pivot` for records."""

from .completion import complete
from .fitted import fit
from .pivot import pivot

__all__ = ["complete", "fit", "pivot"]
