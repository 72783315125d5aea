"""Numbers as people read them: entered ones with their own digits, estimates with as many as their range supports."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from decimal import ROUND_HALF_UP, Decimal
from functools import lru_cache
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from .censoring import Limit
from .entries import ANY_DECIMALS, LIMIT, UNITS, Number, Text
from .numbers import with_mark

_FLOAT_DIGITS = 15
_MOST_DECIMALS = 6


def digits(number: Number, grouping: str = "", exact: bool = True) -> str:
    """The value with the decimals that it was written with.

    A workbook's number may have more than it shows. `exact` adds them, so that it reads back as the same float.
    """
    value, decimals = number[:2]
    if decimals != ANY_DECIMALS and abs(value) * 10**decimals < 10**_FLOAT_DIGITS:
        if round(value, decimals) == value:
            return f"{value:z{grouping}.{decimals}f}"
        if not exact:
            return f"{Decimal(str(value)).quantize(Decimal(1).scaleb(-decimals), ROUND_HALF_UP):z{grouping}f}"
    return f"{value:z{grouping}}".removesuffix(".0")


def show_number(number: Number, decimal: str = ".", grouping: str = ",", exact: bool = False) -> str:
    """With its unit, as the grid shows it. If `exact`, with any digits that its format hides."""
    text = with_mark(digits(number, grouping, exact), decimal)
    if number.unit in ("", "%"):
        return text + number.unit
    return f"-{number.unit}{text[1:]}" if text.startswith("-") else number.unit + text


def show_text(text: Text, decimal: str = ".") -> str:
    """As it was written. A limit follows the sheet's decimal mark, as a number does."""
    return with_mark(text.text, decimal) if text.reason == LIMIT else text.text


def unrounded(number: Number) -> float | None:
    """The value as a spreadsheet stores it, if it has digits that are not shown."""
    if number.decimals == ANY_DECIMALS or round(number.value, number.decimals) == number.value:
        return None
    return number.value / 100 if number.unit == "%" else number.value


def asked_places(query: Mapping[str, str]) -> int | None:
    """The number of decimals that a page's query asks for, if any."""
    return next((places for places in range(_MOST_DECIMALS + 1) if query.get("decimals") == str(places)), None)


def _places(value: float, significant: int) -> int:
    """The decimal places (negative: trailing zeros) that leave `value` this many significant digits."""
    return significant - 1 - math.floor(math.log10(abs(value))) if value else 0


@dataclass(frozen=True)
class Style:
    """How a row or a column writes its numbers."""

    unit: str = ""
    decimals: int = ANY_DECIMALS
    decimal: str = "."
    limit: Limit | None = None  # Of one cell, whose figures are then never rounded past it.
    places: int | None = None  # The decimals that a reader asked for, in entered numbers and estimates alike.

    def entered(self, number: Number) -> str:
        """With its own unit, and its own decimals unless others are asked for."""
        return show_number(number if self.places is None else number._replace(decimals=self.places), self.decimal)

    def estimate(self, value: float, low: float | None, high: float | None) -> str:
        """Rounded to what its range supports."""
        width = math.nan if low is None or high is None else high - low
        return self._rounded(value, self._supported_places(value, width), self.limit)

    def span(self, value: float, low: float, high: float) -> str:
        """The range, rounded like its estimate."""
        places = self._supported_places(value, high - low)
        limit = self.limit and self.limit._replace(is_strict=False)
        return f"{self._rounded(low, places, limit)} to {self._rounded(high, places, limit)}"

    def roughly(self, value: float, significant: int = 2) -> str:
        """With no trailing zeros after the decimal mark."""
        rounded = round(float(value), self._no_finer_than_entered(_places(value, significant), 2))
        return show_number(Number(rounded, ANY_DECIMALS, self.unit), self.decimal)

    def _supported_places(self, value: float, width: float) -> int:
        if self.places is not None:
            return self.places
        if width > 0:
            # A wide range must not round a value away, nor a value near zero grow digits.
            two_digits = min(_places(value, 2), max(self.decimals, 0))
            places = max(_places(width, 2), two_digits)
            if places <= 0 or places <= self.decimals:
                return places
            places = min(places, max(_places(max(abs(value), width), 8), self.decimals, 0))
        else:
            places = max(_places(value, 8), self.decimals, 0) if width == 0 else _places(value, 3)
        return self._no_finer_than_entered(places, abs(value) * 10**self.decimals < 100)

    def _no_finer_than_entered(self, places: int, extra: int) -> int:
        return places if self.decimals == ANY_DECIMALS else min(places, self.decimals + extra)

    def _rounded(self, value: float, places: int, limit: Limit | None) -> str:
        while limit and limit.holds(value) and not limit.holds(round(float(value), places)):
            places += 1
        return _show_rounded(round(float(value), places), places, self.unit, self.decimal)


@lru_cache(10_000)  # A refit leaves most estimates as they were, once they are rounded.
def _show_rounded(value: float, places: int, unit: str, decimal: str) -> str:
    return show_number(Number(value, max(places, 0) if places <= 9 else ANY_DECIMALS, unit), decimal)


@dataclass(frozen=True)
class Styles:
    """The style of every cell of a table: its column's or, where units run by row, its row's."""

    lines: list[Style]
    by_row: bool = False

    @classmethod
    def of(
        cls, numbers: NDArray[Any], positions: tuple[NDArray[Any], NDArray[Any]], shape: tuple[int, int], decimal: str
    ) -> Self:
        """Units run by row if two numbers of a row agree more often than two of a column."""
        unit = numbers["unit"]
        by_row = bool(unit.any()) and _agreement(unit, positions[0]) > _agreement(unit, positions[1])
        return cls(line_styles(numbers, positions[not by_row], shape[not by_row], decimal), by_row)

    def at(self, row: int, column: int) -> Style:
        """By position."""
        return self.lines[row if self.by_row else column]


def line_styles(numbers: NDArray[Any], line: NDArray[Any], lines: int, decimal: str) -> list[Style]:
    """For each line, the unit that most of its numbers carry, and the most decimals that any of them has."""
    unit = numbers["unit"]
    units = _unit_counts(unit, line, lines).argmax(1).tolist() if unit.any() else [0] * lines
    written = numbers["decimals"].copy()
    decimals = np.zeros(lines, written.dtype)
    np.maximum.at(decimals, line, written)
    decimals[line[written == ANY_DECIMALS]] = ANY_DECIMALS
    kinds = list(zip(units, decimals.tolist(), strict=True))
    styles = {kind: Style(UNITS[kind[0]], kind[1], decimal) for kind in set(kinds)}
    return [styles[kind] for kind in kinds]


def _unit_counts(unit: NDArray[np.uint8], line: NDArray[np.intp], lines: int) -> NDArray[np.intp]:
    return np.bincount(line * len(UNITS) + unit, minlength=lines * len(UNITS)).reshape(lines, len(UNITS))


def _agreement(unit: NDArray[np.uint8], line: NDArray[np.intp]) -> float:
    """Of the pairs of numbers that share a line, the share that have one unit. A half if there are no pairs."""
    counts = _unit_counts(unit, line, line.max() + 1)
    totals = counts.sum(1)
    pairs = (totals * (totals - 1)).sum()
    return float((counts * (counts - 1)).sum() / pairs) if pairs else 0.5
