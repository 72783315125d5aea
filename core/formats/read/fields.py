"""A file as a rectangle of texts. Each distinct text is held, and later read, once."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import chain, count, islice
from typing import Any, Self, TypeVar, cast

import numpy as np
from numpy.typing import NDArray

from ...caching import cached_property
from ...errors import InputError
from ..limits import MAX_FIELDS

Codes = NDArray[np.int32]
Positions = NDArray[np.intp]
Flags = NDArray[np.bool_]
Field = str | tuple[str, float]  # Text, or a stored number with the text shown for it.
T = TypeVar("T")
_MANY_TEXTS = 2_000_000
_LINES_AT_ONCE = 500  # Few enough that they are freed before the garbage collector looks at them.


def numbered(items: Iterable[T]) -> tuple[list[T], Codes]:
    """The distinct items in order of appearance, and each item's position among them."""
    positions: defaultdict[T, int] = defaultdict(count().__next__)
    codes = np.fromiter(map(positions.__getitem__, items), np.int32)
    return list(positions), codes


def combined_codes(keys: Sequence[NDArray[Any]]) -> NDArray[np.intp]:
    """One small code for each combination of the keys' codes. A single key is its own."""
    combined = keys[0].astype(np.intp)
    for key in keys[1:]:
        combined = combined * (int(key.max(initial=0)) + 1) + key
        if combined.max(initial=0) > 4 * len(combined):
            combined = np.unique(combined, return_inverse=True)[1]
    return combined


def check_fields(count: int) -> None:
    """Refuse a text file with too many cells."""
    if count > MAX_FIELDS:
        raise InputError(f"The file has more than the limit of {MAX_FIELDS:,} cells, empty ones included.")


@dataclass(frozen=True, eq=False)
class Fields:
    """A stored number's text has a decimal point, whatever the file's other texts have."""

    texts: list[str] | NDArray[Any]  # An array once they are `packed`.
    codes: Codes  # (rows, columns): positions in `texts`
    stored: NDArray[np.float64]  # For each text, the unrounded number behind it, or NaN.
    delimiter: str = ""
    decimal: str = "."  # The mark that stored numbers were shown with.
    merges: list[tuple[int, int, int, int]] = field(default_factory=list)  # Top, left, bottom, right; ends excluded.
    hidden_rows: list[int] = field(default_factory=list)
    hidden_columns: list[int] = field(default_factory=list)
    marks: NDArray[np.uint8] | None = None  # (rows, columns): the `Mark` that a cell of an export shows.

    @classmethod
    def of(cls, lines: Iterable[Sequence[Field]], delimiter: str = "") -> Self:
        """From rows of any lengths."""
        # One look-up a cell: a text's provisional code is the place where it first appears.
        firsts: dict[Field, int] = {"": 0}
        lines = iter(lines)
        places = count(1)
        lengths = [np.empty(0, np.int32)]
        parts = [np.empty(0, np.int32)]
        while some := list(islice(lines, _LINES_AT_ONCE)):
            lengths.append(np.fromiter(map(len, some), np.int32))
            parts.append(np.fromiter(map(firsts.setdefault, chain.from_iterable(some), places), np.int32))
        distinct = list(firsts)
        del firsts  # With a timestamp on each of ten million lines, it takes half a gigabyte.
        length = np.concatenate(lengths)
        found = np.concatenate(parts)
        del parts
        width = int(length.max(initial=0))
        check_fields(len(length) * width)
        code_at = np.cumsum(np.append(False, found == np.arange(1, len(found) + 1, dtype=np.int32)), dtype=np.int32)
        codes = np.zeros((len(length), width), np.int32)
        codes[np.arange(width) < length[:, None]] = code_at[found]
        if tuple not in map(type, distinct):
            texts = list(map(str.strip, cast(Iterable[str], distinct)))
            return cls(texts, codes, np.full(len(texts), np.nan), delimiter)
        texts = [text.strip() if isinstance(text, str) else text[0] for text in distinct]
        return cls(texts, codes, np.array([np.nan if isinstance(t, str) else t[1] for t in distinct]), delimiter)

    def packed(self) -> Self:
        """With millions of texts in an array, where they take a fifth of the memory."""
        if len(self.texts) > _MANY_TEXTS:
            with suppress(UnicodeEncodeError):  # It cannot hold half a surrogate pair.
                return replace(self, texts=np.array(self.texts, np.dtypes.StringDType()))
        return self

    @cached_property
    def typed(self) -> Flags:
        """For each text, whether the file stored it as a number, which no decimal mark can change."""
        return ~np.isnan(self.stored)

    def spread(self, rows: Positions, columns: Sequence[int]) -> Codes:
        """The codes at these rows and columns, where a merge that starts among them fills all that it covers."""
        codes = self.codes
        if self.merges:
            codes = codes.copy()
            starts = set(rows.tolist()), set(columns)
            for top, left, bottom, right in self.merges:
                if top in starts[0] and left in starts[1]:
                    codes[top:bottom, left:right] = codes[top, left]
        return codes[:, columns][rows]

    @cached_property
    def shape(self) -> tuple[int, int]:
        return self.codes.shape[0], self.codes.shape[1]

    def at(self, codes: Codes) -> list[str]:
        """The texts that these codes stand for."""
        if isinstance(self.texts, np.ndarray):
            return cast(list[str], self.texts[codes].tolist())
        return list(map(self.texts.__getitem__, codes.tolist()))

    def row(self, row: int) -> list[str]:
        """The texts of one row."""
        return self.at(self.codes[row])
