"""Numbers as people read them: entered ones with their own digits, estimates with as many as their range supports."""

import math
from dataclasses import dataclass

from .entries import ANY_DECIMALS, Number
from .numbers import SWAP_MARKS

_FLOAT_DIGITS = 15


def digits(number: Number, grouping: str = "") -> str:
    """The value with the decimals that it was written with. Reading it back gives the same float."""
    value, decimals = number[:2]
    if decimals != ANY_DECIMALS and abs(value) * 10**decimals < 10**_FLOAT_DIGITS:
        return f"{value:z{grouping}.{decimals}f}"
    return f"{value:z{grouping}}".removesuffix(".0")


def show_number(number: Number, decimal: str = ".", grouping: str = ",") -> str:
    text = digits(number, grouping)
    if decimal == ",":
        text = text.translate(SWAP_MARKS)
    if number.unit in ("", "%"):
        return text + number.unit
    return f"-{number.unit}{text[1:]}" if text.startswith("-") else number.unit + text


def _places(value: float, significant: int) -> int:
    """The decimal places (negative: trailing zeros) that leave `value` this many significant digits."""
    return significant - 1 - math.floor(math.log10(abs(value))) if value else 0


@dataclass(frozen=True)
class Style:
    """How a column writes its numbers."""

    unit: str = ""
    decimals: int = ANY_DECIMALS
    decimal: str = "."

    def estimate(self, value: float, low: float | None, high: float | None) -> str:
        width = math.nan if low is None or high is None else high - low
        return self._rounded(value, self._supported_places(value, width))

    def span(self, value: float, low: float, high: float) -> str:
        places = self._supported_places(value, high - low)
        return f"{self._rounded(low, places)} to {self._rounded(high, places)}"

    def roughly(self, value: float, significant: int = 2) -> str:
        """With no trailing zeros after the decimal mark."""
        rounded = round(float(value), self._no_finer_than_entered(_places(value, significant), 2))
        return show_number(Number(rounded, ANY_DECIMALS, self.unit), self.decimal)

    def _supported_places(self, value: float, width: float) -> int:
        if width > 0:
            # A wide range must not round a value away, nor a value near zero grow digits.
            two_digits = min(_places(value, 2), max(self.decimals, 0))
            places = min(max(_places(width, 2), two_digits), _places(max(abs(value), width), 8))
        else:
            places = _places(value, 8 if width == 0 else 3)
        return self._no_finer_than_entered(places, abs(value) * 10**self.decimals < 100)

    def _no_finer_than_entered(self, places: int, extra: int) -> int:
        return places if self.decimals == ANY_DECIMALS else min(places, self.decimals + extra)

    def _rounded(self, value: float, places: int) -> str:
        decimals = max(places, 0) if places <= 9 else ANY_DECIMALS
        return show_number(Number(round(float(value), places), decimals, self.unit), self.decimal)
