"""What a spreadsheet shows for a stored number, as text that reads back with the same unit and digits.

A number that is shown rounded keeps its full value. One that is shown as a date, or dressed up as a label, is text.
"""

import calendar
import datetime
import re
from dataclasses import dataclass
from decimal import Decimal
from functools import lru_cache
from itertools import repeat

import msgspec
import numpy as np
from numpy.typing import NDArray

from ...entries import UNITS, Number
from ...labels import MONTHS
from ...limits import MAX_MAGNITUDE
from ...numbers import SWAP_MARKS
from ..fields import Field
from ..notation import read_published

# Quoted text, an escaped sign, a currency, a colour or condition, padding, and then the format's own signs.
_PARTS = re.compile(
    r'"(?P<quoted>[^"]*)"|\\(?P<escaped>.)|\[\$(?P<currency>[^-\]]*)[^\]]*\]|\[(?P<elapsed>[hms]+)\]|\[[^\]]*\]|[_*].'
    r"|(?P<sign>general|am/pm|a/p|e[-+]|y+|m+|d+|h+|s+|[0#?][0#?,.]*|\.[0#?]+|.)",
    re.IGNORECASE | re.DOTALL,
)
_FULL_WIDTH = str.maketrans("￥￡＄％", "¥£$%")


@dataclass(frozen=True)
class NumberFormat:
    """The first section of a format code. The others only dress negative numbers, zero and text."""

    unit: str = ""
    is_fraction: bool = False  # Stored as 0.125 and shown as 12.5%.
    decimals: int | None = None  # None: as many as the value has.
    optional_decimals: int = 0
    grouping: str = ""
    width: int = 1
    label: tuple[tuple[str, bool], ...] = ()  # For a date or a label: its parts, and whether each is literal text.
    is_date: bool = False

    def field(self, value: float, counts_from_1904: bool = False, exact: bool = False) -> Field:
        """Unless `exact`, the noise beyond a spreadsheet's fifteen digits is dropped."""
        if self.is_date:
            return _date(value, self.label, counts_from_1904)
        if self.label and value.is_integer() and value >= 0:
            return _label(int(value), self.label)
        if self.is_fraction:
            value = value * 100
            exact = False
        text = repr(value).removesuffix(".0") if exact else f"{value:z.15g}"
        value = float(text)
        if 1e15 <= abs(value) < 1e21:  # A long code reads better without an exponent.
            text = f"{Decimal(text):f}"
        if self.decimals is not None and (1 / MAX_MAGNITUDE < abs(value) < 1e15 or not value):
            text = f"{value:z0{self.width}{self.grouping}.{self.decimals + self.optional_decimals}f}"
            if self.optional_decimals:
                text = re.sub(rf"0{{1,{self.optional_decimals}}}$", "", text).removesuffix(".")
        return self._with_unit(text), value

    def fields(
        self, values: NDArray[np.float64], counts_from_1904: bool, exact: bool
    ) -> tuple[NDArray[np.object_], NDArray[np.float64]]:
        """`field` for many values: their texts, and their numbers, which are NaN for dates and labels."""
        texts = np.empty(len(values), object)
        numbers = values.copy()
        scale = 100 if self.is_fraction else 1
        sizes = np.abs(values)
        is_plain = (sizes >= 1e-4) & (sizes < 1e12) & (not (self.label or self.optional_decimals))
        if is_plain.any():
            texts[is_plain], numbers[is_plain] = self._plain_fields(values[is_plain] * scale, exact and scale == 1)
        others = [self.field(value, counts_from_1904, exact) for value in values[~is_plain].tolist()]
        texts[~is_plain] = [other.strip() if isinstance(other, str) else other[0] for other in others]
        numbers[~is_plain] = [np.nan if isinstance(other, str) else other[1] for other in others]
        return texts, numbers

    def _plain_fields(self, values: NDArray[np.float64], exact: bool) -> tuple[list[str], NDArray[np.float64]]:
        """For values that are written without an exponent."""
        if not exact:
            may_be_noisy = (np.abs(values) >= 1e9) | (values.round(6) != values)
            values[may_be_noisy] = [float(f"{value:.15g}") for value in values[may_be_noisy].tolist()]
        if self.decimals is None:  # JSON has the digits of `repr`, and is ten times quicker.
            texts = msgspec.json.encode(values.tolist()).decode()[1:].replace("]", ",").replace(".0,", ",").split(",")
            texts.pop()
        else:
            texts = list(map(format, values.tolist(), repeat(f"z0{self.width}{self.grouping}.{self.decimals}f")))
        return list(map(self._with_unit, texts)) if self.unit else texts, values

    def _with_unit(self, text: str) -> str:
        return text + "%" if self.unit == "%" else (self.unit + text).replace(f"{self.unit}-", f"-{self.unit}")


@lru_cache(1000)
def number_format(code: str) -> NumberFormat:
    """Read a format code of Excel's, such as `0.0%`, `"$"#,##0` or `mmm-yy`."""
    parts: list[tuple[str, bool]] = []
    for found in _PARTS.finditer(code):
        if found["sign"] == ";":
            break
        if literal := found["quoted"] or found["escaped"] or found["currency"]:
            parts.append((literal, True))
        elif sign := found["sign"] or found["elapsed"]:
            parts.append((sign, not re.fullmatch(r"(?i)general|am/pm|a/p|e[-+]|[ymdhs]+|[0#?.,]*[0#?][.,]*|%", sign)))
    signs = [text.lower() for text, is_literal in parts if not is_literal]
    if any(sign[0] in "ymdhs" for sign in signs):
        return NumberFormat(label=tuple(parts), is_date=True)
    words = "".join(text for text, is_literal in parts if is_literal).translate(_FULL_WIDTH)
    unit = "%" if "%" in signs else next((sign for sign in words if sign in UNITS), "")
    patterns = [sign for sign in signs if sign[0] in "0#?."]
    is_bare = all(set(sign) <= {"0", "#"} or sign == "general" for sign in signs)
    is_named = len(parts) > 1 and parts[0][1] and parts[0][0].strip()[:1].isalpha()  # As in "Step "0.
    if signs and is_bare and not unit and "[$" not in code and (is_named or (len(patterns) > 1 and "/" not in words)):
        return NumberFormat(label=tuple(parts))
    if len(patterns) != 1 or patterns[0].endswith(","):  # General, scientific, a fraction, or shown in thousands.
        return NumberFormat(unit, "%" in signs)
    whole, _, fraction = patterns[0].partition(".")
    decimals = fraction.count("0")
    width = whole.count("0") if set(whole) == {"0"} and not fraction else 1
    return NumberFormat(unit, "%" in signs, decimals, len(fraction) - decimals, "," * ("," in whole), width)


def shown_format(shown: str, value: float) -> NumberFormat | None:
    """The format that shows this value as this text, in any country's way. None if the two do not agree."""
    for decimal in ".,":
        entry = read_published(shown.strip(), decimal)
        if not isinstance(entry, Number):
            continue
        for is_fraction in (True, False) if entry.unit == "%" else (False,):
            step = 10.0**-entry.decimals if entry.decimals >= 0 else abs(entry.value) / 10
            if abs(entry.value - value * (100 if is_fraction else 1)) <= step * 0.51:
                marks = shown if decimal == "." else shown.translate(SWAP_MARKS)
                decimals = entry.decimals if entry.decimals >= 0 else None
                width = len(shown) if shown.isdecimal() else 1
                return NumberFormat(entry.unit, is_fraction, decimals, 0, "," * ("," in marks), width)
    named = re.fullmatch(rf"([^\W\d]+ ?)(0*{value:.0f})", shown)
    return NumberFormat(label=((named[1], True), ("0" * len(named[2]), False))) if named else None


def _label(number: int, parts: tuple[tuple[str, bool], ...]) -> str:
    """The digits go into the format's places from the right, as in 00000-0000."""
    digits = str(number)
    first = next(place for place, (_, is_literal) in enumerate(parts) if not is_literal)
    texts = []
    for place, (text, is_literal) in reversed(list(enumerate(parts))):
        if not is_literal:
            taken = digits if place == first else digits[-len(text) :]
            digits = digits.removesuffix(taken)
            text = taken.zfill(text.count("0"))
        texts.append(text)
    return "".join(reversed(texts))


def _date(serial: float, parts: tuple[tuple[str, bool], ...], counts_from_1904: bool) -> str:
    # Excel takes 1900 for a leap year, so its days before March 1900 are one out.
    start = datetime.datetime(1904, 1, 1) if counts_from_1904 else datetime.datetime(1899, 12, 30 + (serial < 60))
    if not 0 <= serial < 2_900_000:
        return "#NUM!"
    moment = start + datetime.timedelta(seconds=round(serial * 86_400))
    signs = [text.lower() for text, is_literal in parts if not is_literal]
    half = "AM" if moment.hour < 12 else "PM"
    hour = (moment.hour - 1) % 12 + 1 if {"am/pm", "a/p"} & set(signs) else moment.hour
    if not any(sign[0] in "yd" for sign in signs):  # A duration.
        hour += 24 * int(serial)
    texts = []
    for place, sign in enumerate(signs):
        is_minute = (place and signs[place - 1][0] == "h") or "".join(signs[place + 1 :]).startswith("s")
        if sign[0] == "y":
            text = str(moment.year)[2 * (len(sign) < 3) :]
        elif sign[0] in "md" and len(sign) > 2:
            name = MONTHS[moment.month - 1] if sign[0] == "m" else calendar.day_name[moment.weekday()]
            text = name if len(sign) == 4 else name[:3]
        elif sign[0] in "mdhs":
            numbers = {"m": moment.minute if is_minute else moment.month, "d": moment.day, "h": hour}
            text = str(numbers.get(sign[0], moment.second)).zfill(len(sign))
        else:
            text = half if sign[0] == "a" else ""
        texts.append(text)
    filling = iter(texts)
    return "".join(text if is_literal else next(filling) for text, is_literal in parts)
