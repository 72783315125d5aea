"""What a person may decide about a file, in place of a guess. The page, HTTP and the command take the same."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields, replace
from typing import Self

from ...combining import STATISTICS
from ...errors import InputError
from ..records import ABSENT_MEANINGS
from ..wording import listed

DELIMITERS = {"comma": ",", "semicolon": ";", "tab": "\t", "bar": "|", "space": " ", "colons": "::"}
_WORDS = {
    "layout": {"wide": "wide", "long": "long"},
    "decimal": {"point": ".", "comma": ",", ".": ".", ",": ","},
    "delimiter": DELIMITERS | {sign: sign for sign in DELIMITERS.values()},
    "dash": {"zero": "zero", "gap": "gap"},
    "signs": {"left": "left", "right": "right", "none": "none"},
    "statistic": {word: word for word in STATISTICS},
    "absent": {word: word for word in ABSENT_MEANINGS},
}
ROLES = ("row_labels", "column_labels", "values", "layers", "count", "errors", "facts")  # The choices of columns.
WORKSHEETS = "worksheets"  # Among the layers.
_NONE = ("none", "0")


@dataclass(frozen=True)
class Choices:
    """Each is text as it was typed. An empty one is guessed."""

    worksheet: str = ""
    delimiter: str = ""
    layout: str = ""
    header_row: str = ""
    body_rows: str = ""
    skip_rows: str = ""
    row_labels: str = ""
    column_labels: str = ""
    values: str = ""
    skip_columns: str = ""
    decimal: str = ""
    gap_codes: str = ""
    dash: str = ""
    signs: str = ""
    encoding: str = ""
    layers: str = ""
    count: str = ""
    errors: str = ""
    facts: str = ""
    statistic: str = ""
    absent: str = ""

    def __post_init__(self) -> None:
        for name, words in _WORDS.items():
            if given := getattr(self, name):
                if given.lower() not in words:
                    known = ", ".join(word for word in words if word[0].isalpha())
                    raise InputError(f"The {name} cannot be {given!r:.40}; choose one of {known}.")
                object.__setattr__(self, name, words[given.lower()])

    @classmethod
    def of(cls, given: Mapping[str, str | None]) -> Self:
        """From a form, a query or a command's options. Other keys are ignored."""
        return cls(**{field.name: given.get(field.name) or "" for field in fields(cls)})

    @property
    def names_roles(self) -> bool:
        """Whether some column has been given its part in the table."""
        return any(getattr(self, role) for role in ROLES)

    @property
    def without_worksheets(self) -> Self:
        """What is left for each worksheet, if the layers name the worksheets."""
        layers = [part for part in self.layers.split(",") if part.strip().lower() != WORKSHEETS]
        return replace(self, layers=",".join(layers))

    @property
    def is_pivot(self) -> bool:
        """Whether any of them goes beyond one value for each row and column."""
        return any((self.layers, self.count, self.errors, self.facts, self.statistic, self.absent))


def column_letters(column: int) -> str:
    """As a spreadsheet names it: A, B, … Z, AA."""
    return (column_letters(column // 26 - 1) if column >= 26 else "") + chr(ord("A") + column % 26)


def as_choice(columns: Sequence[int]) -> str:
    """The choice that names these columns."""
    return ",".join(f"${column_letters(column)}" for column in columns) or "none"


def chosen_rows(choice: str, height: int) -> list[int]:
    """Positions from row numbers such as "3", "6-8" or "10, 12"."""
    rows: set[int] = set()
    for part in [] if choice.strip().lower() in _NONE else filter(str.strip, choice.split(",")):
        found = re.fullmatch(r"\s*([0-9]{1,9})\s*(?:[-–:]\s*([0-9]{1,9})\s*)?", part)
        if not found or not 1 <= int(found[1]) <= int(found[2] or found[1]) <= height:
            raise InputError(f"There is no row {part.strip()!r:.40}. Give numbers from 1 to {height:,}, as 3 or 6-8.")
        rows.update(range(int(found[1]) - 1, int(found[2] or found[1])))
    return sorted(rows)


def chosen_columns(choice: str, names: Sequence[str]) -> list[int]:
    """Positions from headers, letters and ranges such as "year,C,F:H". A header wins; "$C" is always a letter."""
    by_name = {name.casefold(): column for column, name in reversed(list(enumerate(names))) if name}

    def find(word: str) -> int:
        word = word.strip()
        if word.casefold() in by_name and not re.fullmatch(r"\$[A-Z]+", word):
            return by_name[word.casefold()]
        if re.fullmatch(r"\$?[A-Za-z]{1,4}", word):
            column = sum((ord(sign) - 64) * 26**power for power, sign in enumerate(word.lstrip("$").upper()[::-1])) - 1
            if column < len(names):
                return column
        known = listed([name for name in names if name], 12)
        hint = f"letters A to {column_letters(len(names) - 1)}" + (f", or the headers {known}" if known else "")
        raise InputError(f"There is no column {word!r:.40}. Give {hint}.")

    if choice.strip().casefold() in by_name:
        return [find(choice)]
    columns: list[int] = []
    for part in [] if choice.strip().lower() in _NONE else filter(str.strip, choice.split(",")):
        first, _, last = (part, "", "") if part.strip().casefold() in by_name else part.partition(":")
        ends = sorted([find(first), find(last or first)])
        columns += range(ends[0], ends[1] + 1)
    return list(dict.fromkeys(columns))
