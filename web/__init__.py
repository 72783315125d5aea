"""HTTP and the command line, on top of core/."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from . import config, factory, file_options, server, server_options

__all__ = ["config", "factory", "file_options", "server", "server_options"]


def __getattr__(name: str) -> object:
    """Load a module on first use: `--help` and the fit workers import app.py, and need none of them."""
    if name in __all__:
        return import_module(f".{name}", __name__)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
