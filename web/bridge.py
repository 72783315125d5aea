"""The way from web/ to core/, which is `core` in a checkout and `gapsheet.core` once installed."""

from typing import TYPE_CHECKING

if TYPE_CHECKING or __package__ == "web":
    from core import InputError, estimate, formats, sheets
    from core.estimate import insights
else:
    from ..core import InputError, estimate, formats, sheets
    from ..core.estimate import insights

__all__ = ["InputError", "estimate", "formats", "insights", "sheets"]
