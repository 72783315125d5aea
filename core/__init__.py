"""Everything in Gapsheet that is not HTTP. As a library: `complete` and `fit`."""

from importlib import import_module
from typing import TYPE_CHECKING

from .errors import InputError

if TYPE_CHECKING:
    from .library import complete, fit

__all__ = ["InputError", "complete", "fit"]


def __getattr__(name: str) -> object:
    """Load the library, and numpy with it, on first use."""
    if name in __all__:
        return getattr(import_module(".library", __name__), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
