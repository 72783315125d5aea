"""Censored values, which the page calls limits: "<5", "≥ 60", "150k+", "40-50k"."""

import math
import re
from collections.abc import Callable
from typing import NamedTuple

from .entries import UNITS, Entry, Number
from .limits import MAX_MAGNITUDE

BACKWARDS = "As a range it runs backwards: write the lower limit first."
NO_WIDTH = "As a range it has two equal ends: write the number itself."

_LONGEST = 60
_CURRENCY = "".join(UNITS[2:])
# Each way to write one end: the pattern, whether it is the upper end, and whether the number itself is ruled out.
_ONE_END = [
    (re.compile(pattern.replace("N", r"\s*(.+?)\s*"), re.IGNORECASE), is_upper, is_strict)
    for pattern, is_upper, is_strict in [
        (r"(?:<=|=<|[≤≦⩽]|at most|up to)N", True, False),
        (r"(?:>=|=>|[≥≧⩾]|at least)N", False, False),
        (r"(?:<|under|below|less than|fewer than)N", True, True),
        (r"(?:>|over|above|more than|greater than)N", False, True),
        (r"N(?:or|and) (?:less|fewer|under|below)", True, False),
        (r"N(?:\+|(?:or|and) (?:more|over|above))", False, False),
    ]
]
_BETWEEN = re.compile(r"(?<=[^\s-])\s*(?:[-~〜]|\bto\b)\s*", re.IGNORECASE)
_AROUND_DIGITS = re.compile(rf"-?([{_CURRENCY}]?).*\d ?(k|m|bn?|万|亿|) ?([%{_CURRENCY}]?)", re.IGNORECASE)
_CODE = re.compile(r"(?<![\d.,' ])0\d")  # As in "01-05".


class Limit(NamedTuple):
    """What is known of a value that was not given. An open end is infinite."""

    at_least: float
    at_most: float
    is_strict: bool = False  # The finite end itself is ruled out, as by "<5".

    @property
    def fault(self) -> str:
        """Why it can be no limit, if so."""
        return BACKWARDS if self.at_least > self.at_most else NO_WIDTH if self.at_least == self.at_most else ""

    @property
    def ends(self) -> tuple[float, float]:
        """For the fit, which takes an upper end of 0 in a table of amounts to mean exactly 0, as "<0" does not."""
        return self.at_least, -1 / MAX_MAGNITUDE if self.is_strict and self.at_most == 0 else self.at_most

    def holds(self, value: float) -> bool:
        """Whether the value is one that it allows."""
        return self.at_least < value < self.at_most if self.is_strict else self.at_least <= value <= self.at_most

    def reaches(self, lower: float, upper: float) -> bool:
        """Whether it allows any value from `lower` to `upper`."""
        return self.holds(lower) or self.holds(upper) or (lower < self.at_most and self.at_least < upper)


def parse_limit(text: str, read_number: Callable[[str], Entry]) -> Limit | None:
    """The limit that `text` is written as, faulty or not. Its dashes and digits must be ASCII."""
    if len(text) > _LONGEST or not re.search(r"\d", text):
        return None
    for pattern, is_upper, is_strict in _ONE_END:
        if (found := pattern.fullmatch(text)) and isinstance(end := read_number(found[1]), Number):
            return Limit(-math.inf, end.value, is_strict) if is_upper else Limit(end.value, math.inf, is_strict)
    if _CODE.search(text):
        return None
    ranges = (_range(text[: dash.start()], text[dash.end() :], read_number) for dash in _BETWEEN.finditer(text))
    return next(filter(None, ranges), None)


def _range(first: str, second: str, read_number: Callable[[str], Entry]) -> Limit | None:
    """A unit or a scale that is written once counts for both ends, as in "$1-2m"."""
    first_parts = _AROUND_DIGITS.fullmatch(first)
    second_parts = _AROUND_DIGITS.fullmatch(second)
    if not (first_parts and second_parts):
        return None
    currency, own_scale, own_unit = first_parts.groups()
    other_currency, scale, unit = second_parts.groups()
    low = read_number(first)
    high = read_number(second if other_currency or unit else currency + second)
    if not (isinstance(low, Number) and isinstance(high, Number)):
        return None
    if low.unit and high.unit and low.unit != high.unit:
        return None
    # "500-2k" starts at 500, but nobody means a range as wide as 40 to 50,000 by "40-50k".
    if scale and not (own_scale or own_unit) and abs(low.value) < abs(high.value) / 100:
        low = read_number(first + scale + ("" if currency else high.unit))
    return Limit(low.value, high.value) if isinstance(low, Number) else None
