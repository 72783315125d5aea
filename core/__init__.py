"""Everything in Gapsheet that is not HTTP. As a library: `complete`, `fit`, `pivot` and `GapsheetImputer`."""

from typing import TYPE_CHECKING, Any

from .errors import InputError
from .library import complete, fit, pivot

if TYPE_CHECKING:
    from .library.imputer import GapsheetImputer as GapsheetImputer

__all__ = ["InputError", "complete", "fit", "pivot"]


def __getattr__(name: str) -> Any:
    """Import the imputer only when it is asked for, since it alone needs scikit-learn."""
    if name != "GapsheetImputer":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    try:
        from .library.imputer import GapsheetImputer
    except ModuleNotFoundError as error:
        if str(error.name).partition(".")[0] != "sklearn":
            raise
        raise ImportError("GapsheetImputer needs scikit-learn: pip install 'scikit-learn>=1.6'") from error
    return GapsheetImputer
