"""What a cell can hold: a number as it was written, some text, or nothing."""

from collections.abc import Mapping
from enum import IntEnum
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

# Stored sheets refer to units by position, so add only at the end.
UNITS = ("", "%", "$", "€", "£", "¥", "₹", "₩")
ANY_DECIMALS = -1


class Mark(IntEnum):
    """What someone has said of a number. Typing another in its place clears it."""

    NONE = 0
    LEFT_OUT = 1
    CONFIRMED = 2  # It looks like a typo, and is none.


class Number(NamedTuple):
    """A value as it was written: `1.50%` is (1.5, 2, "%")."""

    value: float
    decimals: int = ANY_DECIMALS
    unit: str = ""
    mark: int = 0


class Text(NamedTuple):
    """What is no number, and why. A limit such as "<5" is one kind: `limit_of` reads its two ends."""

    text: str
    reason: str


Entry = Number | Text | None
ABSENT = Text("does not exist", "It is marked as not existing.")
LIMIT = "Only a limit is known."  # The reason that makes a Text a limit. Its text then has a decimal point.

# Many numbers at once, each with its place. The unit is a position in UNITS.
NUMBERS = np.dtype(
    [("row", "<i8"), ("column", "<i8"), ("value", "<f8"), ("decimals", "i1"), ("unit", "u1"), ("mark", "u1")]
)


def packed(entries: Mapping[tuple[int, int], Entry]) -> NDArray[Any]:
    """The numbers among `entries`, as an array of NUMBERS."""
    numbers = ((key, entry) for key, entry in entries.items() if isinstance(entry, Number))
    return np.array([(*key, n.value, n.decimals, UNITS.index(n.unit), n.mark) for key, n in numbers], NUMBERS)


def unpacked(numbers: NDArray[Any]) -> dict[tuple[int, int], Entry]:
    """An array of NUMBERS, as entries by their places."""
    return {(i, j): Number(value, places, UNITS[unit], mark) for i, j, value, places, unit, mark in numbers.tolist()}
