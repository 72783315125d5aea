"""What a worksheet holds, whatever the format of its workbook."""

import math
from array import array
from bisect import bisect_left
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple


class Look(NamedTuple):
    """A number format, and the font's colour as RRGGBB. In ODS the format is told by one value and its shown text."""

    code: str = "General"
    colour: str = ""
    shown: str = ""
    example: float = 0


@dataclass
class Contents:
    """A worksheet. Rows and columns count from 0, and a range is (top, left, bottom, right), ends excluded.

    Each of the four arrays has an item for each cell that is not empty.
    """

    most_cells: int
    looks: list[Look]
    rows: "array[int]" = field(default_factory=lambda: array("i"))
    columns: "array[int]" = field(default_factory=lambda: array("i"))
    look_of: "array[int]" = field(default_factory=lambda: array("i"))
    numbers: "array[float]" = field(default_factory=lambda: array("d"))
    texts: list[str] = field(default_factory=list)  # One for each NaN in `numbers`
    merges: list[tuple[int, int, int, int]] = field(default_factory=list)
    hidden_rows: list[int] = field(default_factory=list)
    hidden_columns: list[int] = field(default_factory=list)
    uncalculated: list[tuple[int, int]] = field(default_factory=list)
    counts_from_1904: bool = False
    height: int = 0
    width: int = 0

    def put(self, row: int, column: int, value: str | float, look: int) -> None:
        """Add a cell. Raises MemoryError if it lies past `most_cells`."""
        if not (0 <= row < self.height and 0 <= column < self.width):
            self.reach(row, column)
        self.rows.append(row)
        self.columns.append(column)
        self.look_of.append(look)
        if isinstance(value, str):
            self.texts.append(value)
            value = math.nan
        self.numbers.append(value)

    def reach(self, row: int, column: int) -> None:
        """Grow to hold a cell. Raises MemoryError if it lies past `most_cells`."""
        if row < 0 or column < 0:
            raise ValueError
        self.height = max(self.height, row + 1)
        self.width = max(self.width, column + 1)
        if self.height * self.width > self.most_cells:
            raise MemoryError

    def share_of_numbers(self) -> float:
        """How much of its top is numbers; -1 if it is empty."""
        top = self.numbers[: bisect_left(self.rows, 300)]
        texts = self.texts[: sum(map(math.isnan, top))]
        filled = len(top) - texts.count("")
        numbers = len(top) - len(texts) + sum(len(text) < 20 and text[-1:].isdecimal() for text in texts)
        return numbers / (filled + 2) if filled else -1


class Book(NamedTuple):
    """An open workbook, whose worksheets are read when they are asked for."""

    is_visible: dict[str, bool]  # By the worksheets' names, in order.
    read: Callable[[str], Contents]


def finite(text: str | float) -> str | float:
    """The number, or else the text of an infinity or a NaN."""
    return number if math.isfinite(number := float(text)) else str(text)


def unlocalised(number: int, code: str) -> str:
    """Excel shows two built-in formats in the order of the reader's country, which a file does not tell."""
    return {14: "yyyy-mm-dd", 22: "yyyy-mm-dd hh:mm"}.get(number, code)
