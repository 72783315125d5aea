"""Everything in Gapsheet that is not HTTP. As a library: `complete`, `fit` and `pivot`."""

from .errors import InputError
from .library import complete, fit, pivot

__all__ = ["InputError", "complete", "fit", "pivot"]
