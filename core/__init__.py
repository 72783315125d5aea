"""Everything in Gapsheet that is not HTTP. As a library: `complete`, `fit`, `pivot` and `GapsheetImputer`."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from .errors import InputError

if TYPE_CHECKING:
    from .library import complete, fit, pivot
    from .library.imputer import GapsheetImputer as GapsheetImputer

__all__ = ["InputError", "complete", "fit", "pivot"]


def __getattr__(name: str) -> Any:
    """Import the library when it is asked for. Commands start sooner without it, and its imputer needs scikit-learn."""
    if name in __all__:
        return getattr(import_module(".library", __name__), name)
    if name != "GapsheetImputer":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    try:
        from .library.imputer import GapsheetImputer
    except ModuleNotFoundError as error:
        if str(error.name).partition(".")[0] != "sklearn":
            raise
        raise ImportError("GapsheetImputer needs scikit-learn: pip install 'scikit-learn>=1.6'") from error
    return GapsheetImputer


def __dir__() -> list[str]:
    return [*globals(), "complete", "fit", "pivot"]
