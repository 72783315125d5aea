"""Find the rows that label a table's columns."""

import re
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from ....caching import cached_property
from ..fields import Positions
from ..findings import Findings
from ..tokens import Kind, Tokens

_SAMPLED_ROWS = 2_000
_MOST_TITLE_ROWS = 100
_MOST_HEADER_ROWS = 6
_YEAR = re.compile(r"(?:1[789]|20)[0-9]{2}(?:\s?(?:[*†‡#¹²³⁴-⁹⁾]+|[eprEFPR]|\d\)|[(\[].*[)\]]))?")  # With any footnote.
_BRACKETED = re.compile(r"[(\[](\d+)[)\]]")
# What heads a column of labels, and is hardly ever a label itself.
_CORNER = re.compile(
    r"""(?:variety|varieties|cultivar|genotype|hybrid|treatment|site|location|school|name|country|state|region|city
    |town|district|store|product|item|model|method|grade|step|level|band|class|group|category|sample|subject|student
    |user|year|age|dose|rate|size|label|sorte|variedad|variété|land|país|pays)s?|.+\\.+""",
    re.IGNORECASE | re.VERBOSE,
)
_UNIT = re.compile(r"[(\[].*[)\]]|[-%$€£¥]|")
_UNIT_LABEL = re.compile(r"\W*(units?|einheit|unité|unidad|jednostka|单位|單位|単位)\W*", re.IGNORECASE)


def are_years(texts: Sequence[str]) -> bool:
    """Whether all are years, perhaps in brackets or with a footnote."""
    return bool(texts) and all(_YEAR.fullmatch(_BRACKETED.sub(r"\1", t) if t[:1] == "(" else t) for t in texts)


def is_monotonic(texts: Sequence[str]) -> bool:
    """Whether they are numbers that only rise, or only fall."""
    try:
        numbers = [float(text.replace(",", ".").strip("%$€£k")) for text in texts]
    except ValueError:
        return False
    return all(a < b for a, b in pairwise(numbers)) or all(a > b for a, b in pairwise(numbers))


def is_corner(text: str) -> bool:
    """Whether it names a kind of label, as "Grade" does."""
    return bool(_CORNER.fullmatch(text))


def is_unit_row(label: str, texts: Sequence[str]) -> bool:
    """Whether a row with this label and these cells gives units, as "(kg)" does."""
    return bool(_UNIT_LABEL.fullmatch(label)) or (any(texts) and all(map(_UNIT.fullmatch, texts)))


class HeaderSearch:
    """The first rows of a file that are not blank, seen against the columns that hold its numbers."""

    def __init__(self, tokens: Tokens, rows: Positions) -> None:
        self._fields = tokens.fields
        self._kinds = tokens.kinds
        self.rows: list[int] = rows[:_SAMPLED_ROWS].tolist()
        self._sample = tokens.kinds[self.rows]

    @cached_property
    def first(self) -> int:
        """The table's first column, which a title may stand to the left of."""
        filled = self._sample > Kind.BLANK
        return int(filled[filled.sum(1) >= min(2, filled.sum(1).max())].any(0).argmax())

    @cached_property
    def numeric(self) -> Positions:
        """The columns of numbers, apart from the first, which labels the rows more often than not."""
        counts = (self._sample == Kind.NUMBER) | (self._sample == Kind.GAP)
        lines = self._sample[counts.any(1) & ((self._sample > Kind.BLANK).sum(1) > 1)]
        numbers = ((lines == Kind.NUMBER) | (lines == Kind.GAP)).sum(0)
        words = (lines == Kind.WORD).sum(0)
        found = np.flatnonzero((numbers > 0) & (numbers >= words))
        if not (found > self.first).any():
            found = np.flatnonzero((self._sample > Kind.BLANK).any(0))
        return found[found > self.first] if found[-1] > self.first else found

    def texts(self, row: int, kind: Kind | None = None) -> list[str]:
        """A row's cells in the numeric columns: all of them, or those of one kind."""
        columns = self.numeric if kind is None else self.numeric[self._kinds[row, self.numeric] == kind]
        return self._fields.at(self._fields.codes[row, columns])

    def corner(self, row: int) -> str:
        """A row's cell in the table's first column."""
        return str(self._fields.texts[self._fields.codes[row, self.first]])

    def has_label(self, row: int) -> bool:
        """Whether a row has anything before the numeric columns."""
        return bool(self._kinds[row, : max(self.numeric[0], self.first + 1)].any())

    def cover(self, row: int) -> float:
        """The share of the numeric columns that a row fills. A "key: value" line or a comment fills none."""
        share = float((self._kinds[row, self.numeric] > Kind.BLANK).mean())
        corner = self.corner(row)
        return 0 if (corner.endswith((":", "：")) and share < 1) or corner.startswith("# ") else share

    def is_heading(self, row: int) -> bool:
        """Whether it has words, or years, where the table has numbers."""
        words = self.texts(row, Kind.WORD)
        numbers = self.texts(row, Kind.NUMBER)
        return len(words) > len(numbers) or (are_years(numbers) and len(words) + len(set(numbers)) > 1)

    def find(self, findings: Findings) -> list[int]:
        """The header's rows, which may be none."""
        wide = [row for row in self.rows[:_MOST_TITLE_ROWS] if self.cover(row) >= 0.5] or self.rows[:1]
        for row in wide:
            if self.is_heading(row) and (row == wide[0] or not self.texts(row, Kind.NUMBER) or self.cover(row) == 1):
                return self.around(self._last_start(row))
            if self.cover(row) == 1:
                break
        first = next((row for row in self.rows if self.cover(row) > 0), self.rows[0])
        return self.around(first) if self._is_odd_header(first, findings) else []

    def around(self, row: int) -> list[int]:
        """A header row, with the rows of groups above it and of subheadings or units below."""
        block = [row]
        while len(block) < _MOST_HEADER_ROWS and block[0] > 0 and self._is_above(block[0] - 1, block):
            block.insert(0, block[0] - 1)
        while len(block) < _MOST_HEADER_ROWS and block[-1] + 1 in self.rows[:-1] and self._is_below(block[-1] + 1):
            block.append(block[-1] + 1)
        return block

    def _last_start(self, row: int) -> int:
        """A heading that is followed by a blank line or a caption, and then a fuller heading, was part of the title."""
        for later in (later for later in self.rows[:_MOST_TITLE_ROWS] if later > row):
            if self.cover(later) >= max(self.cover(row), 0.5) and self.is_heading(later):
                has_numbers = bool(self.texts(later, Kind.NUMBER))
                is_cut = later - 1 not in self.rows or (not self.cover(later - 1) and self.cover(row) < 1)
                is_apart = is_cut and not (has_numbers and self.cover(row) == 1)
                is_fuller = not has_numbers and self._filled(later) > self._filled(row)
                is_apart |= is_fuller and later not in self.around(row) and self._is_over_numbers(later)
                row = later if is_apart and not is_unit_row(self.corner(later), self.texts(later)) else row
            elif self.cover(later) and not self.is_heading(later):
                break
        return row

    def _filled(self, row: int) -> int:
        """How many cells it fills, apart from the corner."""
        return int(np.count_nonzero(self._kinds[row, self.first + 1 :]))

    def _is_over_numbers(self, row: int) -> bool:
        """Whether it has a word over every cell that the next row fills, and that row has numbers."""
        if row + 1 not in self.rows or not self.texts(row + 1, Kind.NUMBER):
            return False
        return bool((self._kinds[row, self._kinds[row + 1] > Kind.BLANK] == Kind.WORD).all())

    def _is_above(self, row: int, block: list[int]) -> bool:
        has_groups = len(set(self.texts(row)) - {""}) > 1 and self.is_heading(row) and self.cover(row) > 0
        return has_groups and not (self.has_label(row) and any(map(self.has_label, block)))

    def _is_below(self, row: int) -> bool:
        texts = self.texts(row)
        above = self.texts(row - 1)
        if self._numbers_columns(row):
            return True
        if is_unit_row(self.corner(row), [] if self.has_label(row) and self.has_label(row - 1) else texts):
            return not (self.has_label(row) and (self.texts(row, Kind.NUMBER) or self.texts(row, Kind.GAP)))
        is_new = (self._kinds[row] > Kind.BLANK) & (self._kinds[row - 1] == Kind.BLANK)
        above_is_partial = "" in above or len(set(above)) < len(above) or bool(is_new[self.first + 1 :].any())
        if self.texts(row, Kind.NUMBER):
            return above_is_partial and self.cover(row) >= 0.5 and (self.is_heading(row) or self._gives_levels(row))
        return self.is_heading(row) and (above_is_partial or not self.has_label(row))

    def _gives_levels(self, row: int) -> bool:
        """Whether a row gives the levels of what is named across the row above, as 1, 2, 3 do under "Step"."""
        levels = list(dict.fromkeys(self.texts(row)))
        below = self.rows[self.rows.index(row) + 1 :][:8]
        if len(levels) < 2 or not is_monotonic(levels) or not all(map(self.has_label, below[:2])):
            return False
        is_apart = _lie_outside(levels, [self.texts(other, Kind.NUMBER) for other in below])
        is_counted = levels == [str(level + 1) for level in range(len(levels))]
        if self.has_label(row) and not is_corner(self.corner(row)):
            return is_apart and is_counted and not self.has_label(row - 1)
        return is_apart or is_counted or _are_round(levels)

    def _numbers_columns(self, row: int) -> bool:
        """Whether a row under a header gives each column's year or number, as "(2016)" and "(1)" do."""
        texts = self.texts(row)
        bare = [found[1] if (found := _BRACKETED.fullmatch(text)) else text for text in texts]
        if len(texts) < 2 or not all(map(str.isdecimal, bare)):
            return False
        steps = {int(b) - int(a) for a, b in pairwise(bare)}
        below = [self.texts(other, Kind.NUMBER) for other in self.rows[self.rows.index(row) + 1 :][:8]]
        if all(map(_BRACKETED.fullmatch, texts)):
            return steps == {1} or (are_years(bare) and not any(t.startswith("(") for line in below for t in line))
        is_apart = len(below) > 1 and not any(are_years([text]) for line in below for text in line)
        return are_years(bare) and steps in ({1}, {-1}) and is_apart and not are_years(self.texts(row - 1))

    def _is_odd_header(self, row: int, findings: Findings) -> bool:
        """Whether a first row of numbers, or of few words, labels the columns."""
        numbers = self.texts(row, Kind.NUMBER)
        words = self.texts(row, Kind.WORD)
        below = self._sample[self.rows.index(row) + 1 :, self.first]
        if not len(below):
            return False
        named_below = 2 * (below == Kind.WORD).sum() >= len(below)
        is_full = self.cover(row) == 1 and len(set(self.texts(row))) == len(self.numeric)
        if (not self.corner(row) and named_below) or (words and len(words) >= len(numbers)) or are_years(numbers):
            return True
        under = self._sample[self.rows.index(row) + 1 :][:, self.numeric]
        if (under == Kind.WORD).any() and not (under == Kind.NUMBER).any():  # As "5k" and "10k" over times.
            is_header = is_full
        elif not self.corner(row):
            is_header = is_full and bool((below > Kind.BLANK).all()) and not self.texts(row, Kind.GAP)
        elif self._kinds[row, self.first] == Kind.WORD:
            has_words_across = bool((self._kinds[row, self.first + 1 : self.numeric[0]] == Kind.WORD).any())
            in_order = len(numbers) > 1 and is_monotonic(numbers) and self._stands_out(row)
            is_header = (
                is_full
                and not has_words_across
                and (bool(words) or in_order or not named_below or is_corner(self.corner(row)))
            )
        else:
            is_header = False
        if is_header:
            findings.remarks.append(f"Row {row + 1} holds numbers, and is read as the header.")
        return is_header

    def _stands_out(self, row: int) -> bool:
        """Whether a row in order is unlike data: whole among fractions, evenly spaced, or of another order or size."""
        numbers = self.texts(row, Kind.NUMBER)
        others = [self.texts(other, Kind.NUMBER) for other in self.rows[self.rows.index(row) + 1 :][:8]]
        if len(others) > 1 and _are_round(numbers) and _lie_outside(numbers, others):
            return True
        if len(others) > 2 and len(numbers) > 2 and _are_round(numbers) and not any(map(_are_round, others)):
            return True
        if len(numbers) < 3:
            fractions = [bool(re.search(r"[.,]", "".join(texts))) for texts in (numbers, *others)]
            return len(others) > 1 and not fractions[0] and all(fractions[1:])
        steps = {int(b) - int(a) for a, b in pairwise(numbers)} if all(map(str.isdecimal, numbers)) else set()
        is_even = steps == {1} or (len(steps) == 1 and len(numbers) > 3)
        return is_even or not all(map(is_monotonic, others)) or all(len(o[0]) != len(numbers[0]) for o in others if o)


def _are_round(texts: Sequence[str]) -> bool:
    """Whether they are whole multiples of five, as the levels of a dose are."""
    return bool(texts) and all(re.fullmatch(r"\d*[05]", text) for text in texts)


def _lie_outside(texts: Sequence[str], others: list[list[str]]) -> bool:
    """Whether most of these whole numbers are below, or above, every number in the other rows."""
    plain = [float(text) for line in others for text in line if re.fullmatch(r"-?\d+(?:\.\d+)?", text)]
    whole = [float(text) for text in texts if re.fullmatch(r"-?\d+(?:\.\d+)?", text)]
    return bool(plain) and 2 * sum(not min(plain) <= number <= max(plain) for number in whole) > len(texts)
