"""The way from web/ to core/, which is `core` in a checkout and `gapsheet.core` once installed."""

from typing import TYPE_CHECKING

if TYPE_CHECKING or __package__ == "web":
    from core import InputError, estimate, formats, sheets
    from core.estimate import insights
    from core.lazy import cached_property
else:
    from ..core import InputError, estimate, formats, sheets
    from ..core.estimate import insights
    from ..core.lazy import cached_property

__all__ = ["InputError", "cached_property", "estimate", "formats", "insights", "sheets"]
