"""The way from web/ to core/, which is `core` in a checkout and `gapsheet.core` once installed."""

from typing import TYPE_CHECKING

if TYPE_CHECKING or __package__ == "web":
    from core import InputError, estimate, formats, sheets
else:
    from ..core import InputError, estimate, formats, sheets

__all__ = ["InputError", "estimate", "formats", "sheets"]
