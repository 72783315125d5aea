"""What a method is given, and what it gives back."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from .arrays import Flags, Floats


@dataclass(frozen=True, eq=False)
class Grid:
    """A dense table with no totals and no empty line, scaled so that its largest magnitude is 1."""

    values: Floats  # (rows, columns), NaN for gaps
    rows: tuple[str, ...]
    columns: tuple[str, ...]
    row_places: Floats | None  # Where the labels are a sequence, each one's place in it.
    column_places: Floats | None
    mixed_units: bool  # Whether each column has a unit of its own.

    @cached_property
    def known(self) -> Flags:
        return ~np.isnan(self.values)


class Guess(NamedTuple):
    """Arrays of (rows, columns). At a known cell they are what the method says without that cell."""

    values: Floats
    low: Floats
    high: Floats
    miss: Floats  # The median absolute miss to expect.


class Opinion(NamedTuple):
    """One member's mean and standard deviation, (rows, columns). At a known cell they leave that cell out."""

    mean: Floats
    spread: Floats
