"""What a table's rows and columns are, such as schools and majors, as far as its own words tell."""

import re
from typing import NamedTuple

from ...caching import cached_per_object
from ..axis import Side
from ..table import Table

_PAIR = re.compile(r"(.+?)\s*(?:[\\/×]|\s(?:x|by|vs\.?)\s)\s*(.+)", re.IGNORECASE)
_BY_BOTH = re.compile(r"\bby (\w+) and (\w+)\s*(?:$|[.,;:(]|(?:in|for|from)\b)", re.IGNORECASE)
_NOUN = re.compile(r"[a-z]{3,}(?: [a-z]{2,})?", re.IGNORECASE)
_SUFFIX = re.compile(r"(?<=[a-z])(?:[ _.](?i:name|label|id|code)|Id|ID|Name)$")
_NO_NOUN = re.compile(r"row|column|name|label|index|unnamed|value|total|table|data|.*\b(?:of|in|per|by|the)\b.*")
_PLACES = re.compile(r".*(?:school|university|college|institution|company|employer|site|store|hospital|firm|branch)")
_AREAS = re.compile(r".*(?:country|state|city|region|county|province|district|year|month|quarter)")
_FIELDS_OF_STUDY = re.compile(
    r"nursing|biology|economics|engineering|history|math|physics|chemistry|psychology|comput|finance|marketing|\blaw\b",
    re.IGNORECASE,
)
_MONTH = re.compile(r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}\.?|\d{4}-(?:0\d|1[0-2])", re.I)
_YEAR = re.compile(r"(?:1[89]|20)\d\d")
_SAMPLED = 200


class Noun(NamedTuple):
    """The word for one line, and for several."""

    one: str
    many: str

    @classmethod
    def of(cls, word: str) -> "Noun":
        """From an English noun in either number."""
        if word.endswith(("series", "species")):
            return cls(word, word)
        if word.endswith("s") and not word.endswith(("ss", "us", "is")):
            return cls(re.sub(r"(?<!mov)ies$", "ys", re.sub(r"(?<=ss|ch|sh)es$", "s", word))[:-1], word)
        plural = re.sub(r"(?<=[^aeiou])y$", "ie", re.sub(r"(s|x|ch|sh)$", r"\1e", word)) + "s"
        return cls(word, "people" if word == "person" else plural)

    @property
    def preposition(self) -> str:
        """As in "at Rice", "in Peru" and "for Nursing"."""
        return "at" if _PLACES.fullmatch(self.one) else "in" if _AREAS.fullmatch(self.one) else "for"


@cached_per_object
def nouns(table: Table) -> dict[Side, Noun]:
    """From the corner ("School", or "School \\ Major"), a title ("Pay by school and major"), or the labels."""
    settings = table.settings
    pair = _PAIR.fullmatch(settings.corner)
    row, column = map(_as_noun, pair.groups() if pair else (settings.corner, ""))
    if table.records:
        row = row or _as_noun(table.records.names[0])
        column = column or _as_noun(table.records.names[1])
    if both := _BY_BOTH.search(f"{settings.title}. {settings.description}"):
        named = [_as_noun(word) for word in both.groups()]
        if row and Noun.of(row) in map(Noun.of, named):  # Or else nothing says which of the two runs down.
            column = column or next((word for word in named if Noun.of(word) != Noun.of(row)), "")
    row = row or _from_labels(table.rows.labels[:_SAMPLED], column) or "row"
    column = column or _from_labels(table.columns.labels[:_SAMPLED], row)
    return {"rows": Noun.of(row), "columns": Noun.of(column if column and column != row else "column")}


def _as_noun(header: str) -> str:
    """The header in lower case, if it is a short English-looking noun."""
    word = _SUFFIX.sub("", header.strip()).replace("_", " ")
    return word.lower() if _NOUN.fullmatch(word) and not _NO_NOUN.fullmatch(word.lower()) else ""


def _from_labels(labels: tuple[str, ...], other_noun: str) -> str:
    if not labels:
        return ""
    for noun, pattern in (("year", _YEAR), ("month", _MONTH)):
        if sum(bool(pattern.fullmatch(label)) for label in labels) > 0.8 * len(labels):
            return noun
    first_words = {label.partition(" ")[0] if " " in label else "" for label in labels}
    if len(first_words) == 1 < len(labels) and "" not in first_words:  # "Film 1", "Film 2"
        return _as_noun(first_words.pop())
    if len({found[0].lower() for label in labels if (found := _FIELDS_OF_STUDY.search(label))}) >= 3:
        return "major" if re.fullmatch(r"(?:school|college)s?", other_noun) else "subject"
    return ""
