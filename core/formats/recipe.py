"""How an export with layers, counts or facts says what its columns are, so that it imports again with no choices.

Its last column is headed `gapsheet {…}`. A header outlasts any sorting and filtering of the lines under it. Where a
label first appears, that column has the positions of the line's row, column and layers, which restore their order.
"""

import math
from collections.abc import Iterable

import msgspec

_PREFIX = "gapsheet {"


class Recipe(msgspec.Struct, frozen=True, omit_defaults=True):
    """Columns go by their headers. This is a stored format: files keep it."""

    row_labels: str = "row"
    column_labels: str = "column"
    values: str = "value"
    layers: tuple[str, ...] = ()
    count: str = ""
    errors: str = ""
    facts: tuple[str, ...] = ()
    spare: tuple[str, ...] = ()
    marks: str = ""
    names: tuple[str, str, str] = ("", "", "")  # As in `Records`.
    corner: str = ""
    statistic: str = "mean"
    absent: str = "gaps"
    decimal: str = "."  # The sheet's. The file has a decimal point.
    plain: bool = False  # Whether the sheet keeps no lines behind its cells.
    lines: bool = False  # Whether it lists the lines themselves, and not the cells that they combine to.
    table: float = 0  # In a workbook, the `checksum` of the worksheet Table.

    @property
    def header(self) -> str:
        """The header of the last column."""
        return _PREFIX[:-1] + msgspec.json.encode(self).decode()

    @classmethod
    def of(cls, header: object) -> "Recipe | None":
        """The reverse of `header`. None for any other text."""
        if not (isinstance(header, str) and header.startswith(_PREFIX)):
            return None
        try:
            return msgspec.json.decode(header.removeprefix(_PREFIX[:-1]), type=cls)
        except (msgspec.DecodeError, UnicodeError):
            return None


MARK_WORDS = ("", "left out", "confirmed")  # By `Mark`.


def checksum(numbers: Iterable[float]) -> float:
    """It changes if a number is added, removed or typed over, but hardly if a spreadsheet sorts or saves them."""
    return math.fsum(math.pi + (math.log(abs(number)) + (number < 0) if number else 1) for number in numbers)
