"""Read many texts as numbers at once.

Texts that differ only in their digits have one shape: "$61,250" and "$48,900" are both "$11,111". A shape is read
once, and tells what power of ten, sign and unit go with the digits of all its texts.
"""

import math
import re
from collections.abc import Iterator, Sequence
from enum import IntEnum
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..censoring import BACKWARDS, NO_WIDTH
from ..entries import ABSENT, LIMIT, NUMBERS, UNITS, Entry, Number, Text
from ..limits import checked_text
from ..numbers import FORMULA, NOT_A_NUMBER, limit_of
from .fields import Codes, Fields, Flags, Positions, numbered
from .limit_cells import could_be_value, limits_among_values
from .notation import read_published

_TEXTS_AT_ONCE = 100_000
_ONES = bytes.maketrans(b"23456789", b"1" * 8)
_INNER_ZERO = re.compile(rb"0(?:(?<=\d0)|(?<=\d[^\d\0]0))")  # A leading one stays: "0,500" has no thousands.
_NOT_DIGITS = bytes(set(range(1, 256)) - set(b"0123456789"))
_EXPONENT = re.compile(r"[\d.,][eE][-+−]?\d")
_LIKE_LIMITS = (LIMIT, BACKWARDS, NO_WIDTH)  # A shape's digits cannot tell which of these its texts are.


class Kind(IntEnum):
    """What a field holds. A gap is a mark such as "n/a"."""

    BLANK = 0
    GAP = 1
    NUMBER = 2  # Under either decimal mark. Also a limit that stands among values.
    WORD = 3


class Tokens:
    """A file's fields, each classed as blank, a gap, a number or a word."""

    def __init__(self, fields: Fields) -> None:
        self.fields = fields
        with_zeros, self.shape_of = numbered(chain.from_iterable(_rough_shapes(fields)))
        shapes, merged = numbered(_INNER_ZERO.sub(b"1", b"\0".join(with_zeros)).split(b"\0"))
        self.shape_of = merged[self.shape_of]
        self.shapes = [shape.decode(errors="surrogatepass") for shape in shapes]
        self._entries = {".": [read_published(shape, ".") for shape in self.shapes]}
        pairs = zip(self.shapes, self._entries["."], strict=True)
        self._entries[","] = [read_published(s, ",") if "," in s or "." in s else entry for s, entry in pairs]
        self.kind_of = np.array(list(map(_kind, self.shapes, *self._entries.values())), np.uint8)[self.shape_of]
        self.kinds = self.kind_of[fields.codes]  # (rows, columns)
        self._count_limits_as_numbers()

    def readable(self, decimal: str) -> Flags:
        """For each shape, whether it is a number or a limit under this mark."""
        return np.array([isinstance(entry, Number) or _is_like_limit(entry) for entry in self._entries[decimal]])

    def _count_limits_as_numbers(self) -> None:
        like_limits = np.array([any(map(_is_like_limit, pair)) for pair in zip(*self._entries.values(), strict=True)])
        ends = np.zeros(len(self.kind_of), np.uint8)  # How many of a limit's ends are finite.
        for code in np.flatnonzero(like_limits[self.shape_of] & (self.kind_of == Kind.WORD)).tolist():
            text = self.fields.texts[code]
            limit = limit_of(read_published(text, ".")) or limit_of(read_published(text, ","))
            if limit and could_be_value(text):
                ends[code] = math.isfinite(limit.at_least) + math.isfinite(limit.at_most)
        if ends.any():
            found = ends[self.fields.codes]
            is_number = self.kinds == Kind.NUMBER
            is_word = (self.kinds == Kind.WORD) & (found == 0)
            self.kinds[limits_among_values(self.fields.codes, found > 0, found > 1, is_number, is_word)] = Kind.NUMBER

    def read(self, codes: Codes, decimal: str) -> tuple[NDArray[Any], dict[int, Text]]:
        """For each code an item of NUMBERS, whose value is NaN if it is none. Also the texts, by code."""
        numbers = np.zeros(len(self.fields.texts), NUMBERS)
        texts = {}
        used = np.bincount(codes, minlength=len(numbers)) > 0
        numbers["value"][used] = np.nan  # What is never written to takes no memory.
        used &= self.kind_of != Kind.BLANK
        for mark, chosen in ((".", used & self.fields.typed), (decimal, used & ~self.fields.typed)):
            for code in self._read_by_shape(np.flatnonzero(chosen), mark, numbers).tolist():
                entry = read_published(checked_text(self.fields.texts[code]), mark)
                if isinstance(entry, Number):
                    numbers[code] = 0, 0, entry.value, entry.decimals, UNITS.index(entry.unit), 0
                elif entry:
                    texts[code] = entry
        stored = np.flatnonzero(used & self.fields.typed)
        stored = stored[~np.isnan(numbers["value"][stored])]
        numbers["value"][stored] = self.fields.stored[stored]
        return numbers.take(codes), texts

    def _read_by_shape(self, codes: Positions, decimal: str, numbers: NDArray[Any]) -> Positions:
        """Fill `numbers` at these codes, and return the codes whose shape does not tell."""
        shapes, shape_of = np.unique(self.shape_of[codes], return_inverse=True)
        rules = [_rule(self.shapes[shape], self._entries[decimal][shape]) for shape in shapes.tolist()]
        powers, signs, decimals, units = np.array(rules, np.int64).reshape(-1, 4).T
        tells: Flags = signs[shape_of] != 0
        told = codes[tells]
        shape_of = shape_of[tells]
        numbers["decimals"][told] = decimals[shape_of]
        numbers["unit"][told] = units[shape_of]
        if self.fields.typed[told].all():
            numbers["value"][told] = self.fields.stored[told]
        else:
            digits = _joined(self.fields.at(told.astype(np.int32))).translate(None, _NOT_DIGITS).split(b"\0")
            endings = np.array([b"e%d" % power for power in powers], object)[shape_of].tolist()
            numbers["value"][told] = (
                np.fromiter(map(float, map(bytes.__add__, digits, endings)), float) * signs[shape_of]
            )
        return codes[~tells]


def _rough_shapes(fields: Fields) -> Iterator[list[bytes]]:
    """The texts, some at a time, with 1 for every digit but 0."""
    for start in range(0, len(fields.texts), _TEXTS_AT_ONCE):
        yield _joined(list(fields.texts[start : start + _TEXTS_AT_ONCE])).translate(_ONES).split(b"\0")


def _joined(texts: Sequence[str]) -> bytes:
    return "\0".join(texts).encode(errors="surrogatepass")


def _is_like_limit(entry: Entry) -> bool:
    return isinstance(entry, Text) and entry.reason in _LIKE_LIMITS


def _kind(shape: str, *entries: Entry) -> Kind:
    if entries[0] is None or entries[0] == ABSENT:
        return Kind.GAP if shape else Kind.BLANK
    is_word = all(isinstance(entry, Text) and entry.reason in (NOT_A_NUMBER, FORMULA) for entry in entries)
    return Kind.WORD if is_word or any(map(_is_like_limit, entries)) else Kind.NUMBER


def _rule(shape: str, entry: Entry) -> tuple[int, int, int, int]:
    """Power of ten, sign, decimals and unit. The sign is 0 unless the value is just the digits times that power."""
    digits = re.sub(r"[^0-9]", "", shape)
    if (
        isinstance(entry, Number)
        and entry.value
        and 0 < len(digits) <= 40
        and int(digits)
        and not _EXPONENT.search(shape)
    ):
        power = round(math.log10(abs(entry.value) / int(digits)))
        if float(f"{digits}e{power}") == abs(entry.value):
            return power, int(math.copysign(1, entry.value)), entry.decimals, UNITS.index(entry.unit)
    return 0, 0, 0, 0
