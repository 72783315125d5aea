"""What each column of a table's body looks like."""

import re
from dataclasses import dataclass

import numpy as np

from ....caching import cached_property
from ..fields import Codes, Fields
from ..tokens import Kind, Tokens
from .header import are_years
from .sections import Sections

_SAMPLED = 200
_CODE_NAME = re.compile(
    r"(?:.*[\W_])?(?:id|geoid|key|(?<!of )code|codes|kod|código|codigo|fips|iso|zip|postcode|ags|sku|代码|编号)\d?",
    re.IGNORECASE,
)
# These also head answers, counts and prices.
_SERIAL_NAME = re.compile(r"(?:.*[\W_])?(?:no|nr)\.?|index|序号|\#|unnamed: 0", re.IGNORECASE)
_TIME_NAME = re.compile(r"year|yr|date|time|period|month|week|day|age|jahr|año|année|rok|年度?|年份", re.IGNORECASE)
_PART_OF_YEAR_NAME = re.compile(
    r"quarter|qtr|half|semester|month|mo|week|day|hour|period|quartal|monat|tag|trimestre|mes|mois|季度|月份?|日",
    re.IGNORECASE,
)
_FACTOR_NAME = re.compile(
    r"(?:(?:pay|scale|spine|salary)[ _])?(?:band|point|grade|step|level)|dose|treatment|trt|stufe|échelon",
    re.IGNORECASE,
)
_MARGIN_NAME = re.compile(
    r"(?:.*[\W_])?(?:moe|margin of error|std\.? ?err(?:or)?|standard error)|± ?%?|(?:err\.?|cv|rse) ?\(?%\)?|s\.e\.",
    re.IGNORECASE,
)
_STANDARD_ERROR_NAME = re.compile(
    r"(?:.*[\W_])?(?:se|s\.e\.|sem|std[\W_]{0,2}err(?:or)?|standard[\W_]?errors?)(?:[\W_].*)?", re.IGNORECASE
)


@dataclass(frozen=True, eq=False)
class ColumnProfile:
    """A column of the file: its name, and how many of its cells are numbers, words or filled at all."""

    position: int
    headings: list[str]  # One for each row in and around the header.
    name: str
    numbers: int
    words: int
    filled: int
    codes: Codes
    _fields: Fields

    @cached_property
    def _distinct(self) -> Codes:
        codes = np.sort(self.codes)
        return codes[np.diff(codes, prepend=0) > 0]

    @property
    def distinct(self) -> int:
        """How many different texts it holds, blanks aside."""
        return len(self._distinct)

    @cached_property
    def sample(self) -> list[str]:
        """Some of its distinct texts."""
        return [text for text in self._fields.at(self._distinct[:: self.distinct // _SAMPLED + 1]) if text]

    @property
    def longest(self) -> int:
        """The length of its longest text."""
        return max(map(len, self._fields.at(self._distinct)), default=0)

    @property
    def first_texts(self) -> list[str]:
        """Its first cells, in order."""
        return self._fields.at(self.codes[:_SAMPLED])

    @property
    def is_constant(self) -> bool:
        """One text in every cell, of three or more."""
        return len(self.codes) > 2 and self.filled == len(self.codes) and self.distinct == 1

    @property
    def is_unique(self) -> bool:
        """Near enough to name the rows."""
        return self.distinct >= 0.9 * len(self.codes) - (len(self.codes) < 10 and self.filled < len(self.codes))

    @property
    def is_whole(self) -> bool:
        """Whole numbers throughout, but for a few blanks, as beside a heading."""
        return self.numbers >= max(0.98 * self.filled, 0.85 * len(self.codes)) and all(map(str.isdecimal, self.sample))

    @property
    def is_time(self) -> bool:
        """Named as a time, or holding years."""
        return bool(_TIME_NAME.fullmatch(self.name)) or (self.is_whole and are_years(self.sample))

    @property
    def is_factor(self) -> bool:
        """Whole numbers that repeat under a name such as "Step" or "Dose": levels, not measurements."""
        return bool(_FACTOR_NAME.fullmatch(self.name)) and self.is_whole and not self.is_unique

    @property
    def is_part_of_year(self) -> bool:
        """Quarters, months, days or the like, by its name."""
        return bool(_PART_OF_YEAR_NAME.fullmatch(self.name)) and (self.is_whole or self.words > self.numbers)

    @property
    def is_timestamp(self) -> bool:
        """Unix times, or dates with a time of day."""
        return bool(self.sample) and all(re.fullmatch(r"\d{9,13}|\d{4}-\d\d-\d\d[ T].*", text) for text in self.sample)

    @property
    def is_margin(self) -> bool:
        """Named as a margin of error."""
        return any(map(_MARGIN_NAME.fullmatch, self.headings))

    @property
    def is_standard_error(self) -> bool:
        """Numbers, named as standard errors."""
        return self.numbers > self.words and bool(_STANDARD_ERROR_NAME.fullmatch(self.name))

    @property
    def is_named_as_code(self) -> bool:
        """Named as an id, a code or a serial number."""
        if _SERIAL_NAME.fullmatch(self.name):
            is_long = self.name.lower() not in ("no", "index") and min(map(len, self.sample), default=0) > 4
            return self.position == 0 or self.is_counter or is_long or self.is_padded or self.words > self.numbers
        return bool(_CODE_NAME.fullmatch(self.name) or re.search(r"[a-z]I[dD]$", self.name))

    @property
    def looks_like_code(self) -> bool:
        """Capitals and digits, all of one length."""
        lengths = set(map(len, self.sample))
        are_codes = len(lengths) == 1 and all(re.fullmatch(r"[A-Z0-9_.-]+|[a-z]{1,2}\d+", text) for text in self.sample)
        return (
            self.is_named_as_code
            or self.name.endswith("ID")
            or (are_codes and (bool(self.words) or min(lengths) > 6 or self.is_padded))
        )

    @property
    def holds_signs(self) -> bool:
        """Only + and -, which belong to the numbers in a column beside it."""
        if self.numbers or not 0 < self.distinct <= 4:
            return False
        signs = set(self.sample)
        is_named = bool(re.fullmatch(r"sign|\+ ?/ ?-|±", self.name, re.IGNORECASE))
        is_partial = not any(self.headings) and bool(self.headings) and self.filled < len(self.codes)
        return bool(signs) and signs <= {*"+-−–="} and ("+" in signs or is_named or is_partial)

    @property
    def is_counter(self) -> bool:
        """It counts the rows, from 0 or 1."""
        texts = self.first_texts
        return len(texts) > 1 + bool(self.name) and any(
            texts == list(map(str, range(n, n + len(texts)))) for n in (0, 1)
        )

    @property
    def is_padded(self) -> bool:
        """Some number starts with a zero, as 007 does."""
        return any(re.match(r"0\d", text) for text in self.sample)


def describe_columns(tokens: Tokens, sections: Sections) -> list[ColumnProfile]:
    """A profile of every column of the file."""
    fields = tokens.fields
    kinds = np.asfortranarray(tokens.kinds[sections.body])
    codes = np.asfortranarray(fields.codes[sections.body])
    counts = [found.sum(0).tolist() for found in (kinds == Kind.NUMBER, kinds == Kind.WORD, kinds > Kind.BLANK)]
    around = [fields.row(row) for row in sections.around_header]
    header = [fields.row(row) for row in sections.header]
    return [
        ColumnProfile(
            j,
            [line[j] for line in around],
            next((line[j] for line in reversed(header) if line[j]), ""),
            numbers,
            words,
            filled,
            codes[:, j],
            fields,
        )
        for j, (numbers, words, filled) in enumerate(zip(*counts, strict=True))
    ]
