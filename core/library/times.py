"""An imputer's dates, times and durations as numbers of days, and back."""

from collections.abc import Hashable
from datetime import date, timedelta
from typing import Any, NamedTuple, Self

import numpy as np

from ..errors import InputError
from ..estimate.numerics.arrays import Floats

_DAY = timedelta(days=1)
_STEPS = (_DAY, timedelta(seconds=1), timedelta(milliseconds=1))


class Timeline(NamedTuple):
    """The stretch of time that a column was fitted on."""

    start: Any
    step: timedelta  # What its values are rounded to
    steps: int  # From its first value to its last

    @classmethod
    def of(cls, cells: list[Any]) -> Self | None:
        """From a column's cells, without its gaps. None unless they are all of one kind of time."""
        if not cells or not all(isinstance(cell, date | timedelta) for cell in cells):
            return None
        try:
            start = min(cells)
            offsets = {cell - start for cell in cells}
        except TypeError:  # As when only some have a time zone.
            return None
        step = next((step for step in _STEPS if not any(offset % step for offset in offsets)), timedelta.resolution)
        return cls(start, step, max(offsets) // step)

    def days(self, name: Hashable, cells: list[Any]) -> list[float]:
        """How long after the start each cell is. `name` is that of their column."""
        try:
            return [(cell - self.start) / _DAY for cell in cells]
        except TypeError:
            raise InputError(
                f"The column {name!r:.40} was fitted as times such as {self.start}, and now holds another type."
            ) from None

    def times(self, days: Floats) -> list[Any]:
        """The nearest times within the stretch."""
        steps = np.clip(np.round(days * (_DAY / self.step)), 0, self.steps)
        return [self.start + int(count) * self.step for count in steps]
