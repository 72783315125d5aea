"""The part of a model that holds the gaps of which something is known."""

from dataclasses import dataclass

from ..numerics.arrays import Floats
from ..numerics.triplets import CellSet


@dataclass(frozen=True, eq=False)
class ConstrainedGaps:
    """Their estimates take the place of the method's."""

    cells: CellSet
    numbers: Floats  # (3, cells): estimate, low, high
    limits: Floats  # (2, cells)
