"""What a sheet knows besides its cells, and how each setting is read from a form."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from ..errors import InputError
from ..estimate import DEFAULTS, Settings
from ..formats import (
    ABSENT_MEANINGS,
    DECIMAL_MARKS,
    MAX_DESCRIPTION,
    MAX_TEXT,
    STATISTICS,
    Number,
    Text,
    checked_text,
    limit_of,
    read_entry,
    shortened,
)
from ..formats.numbers import NOT_A_NUMBER, with_mark

SETTING_NAMES = {  # Those that people type or choose, as messages call them.
    "title": "title",
    "description": "description",
    "corner": "corner label",
    "decimal": "decimal mark",
    "blank_weak": "blanking of weak estimates",
    "method": "method",
    "rank": "rank",
    "rate": "rate",
    "steps": "steps",
    "effort": "effort",
    "lower": "lower bound",
    "upper": "upper bound",
    "withheld": "limit of all gaps",
    "totals": "kind of totals",
    "shape": "shape",
    "statistic": "way that answers combine",
    "absent": "meaning of cells with no line",
    "threshold": "fewest answers that viewers see a figure of",
    "question": "question",
    "typical": "typical answer",
    "may_add_labels": "adding of labels by those who answer",
}
THRESHOLD = 5
LIFTED = 1  # The threshold at which viewers see every answer.
MAX_THRESHOLD = 1_000
ASSUMPTIONS = ("withheld", "totals", "shape")  # What a script or a command may say of the table that it sends.
_TEXT_LIMITS = {
    "title": MAX_TEXT,
    "description": MAX_DESCRIPTION,
    "corner": MAX_TEXT,
    "method": 20,
    "question": MAX_TEXT,
}
_HOW_TO_LIMIT = "Write a limit, such as <5, >150k or 40-50k."
_CHOICES = {"decimal": tuple(DECIMAL_MARKS), "statistic": STATISTICS, "absent": ABSENT_MEANINGS}
_LIFTED = {"lower": -math.inf, "upper": math.inf}


@dataclass(frozen=True)
class SheetSettings:
    """A sheet's texts, decimal mark and method. None leaves a setting at the method's default."""

    title: str = ""
    description: str = ""
    corner: str = ""
    decimal: str = "."
    blank_weak: bool = False
    method: str = "auto"
    rank: int | None = None
    rate: float | None = None
    steps: int | None = None
    lower: float | None = None
    upper: float | None = None
    effort: int | None = None
    withheld: str = ""  # A limit that holds for every gap, such as "<5", with a decimal point.
    totals: str = "auto"
    shape: str = "auto"
    left_out: list[int] = field(default_factory=list)  # Ids of the lines that are kept out of the fit,
    ordinary: list[int] = field(default_factory=list)  # and of those that are fitted even if they look like totals.
    statistic: str = "mean"
    absent: str = "gaps"
    threshold: int | None = None  # None is THRESHOLD for a table that is made of answers, and nothing for any other.
    question: str = ""  # On the answer form.
    typical: str = ""  # A number with a decimal point, by which the form doubts wild answers and gives them a unit.
    may_add_labels: bool = False

    def __post_init__(self) -> None:
        Settings(
            self.method, self.rank, self.rate, self.steps, self.lower, self.upper, self.effort, self.totals, self.shape
        )

    @property
    def heading(self) -> str:
        """The title, or what stands in for it."""
        return self.title or "Untitled sheet"

    @property
    def batch_size(self) -> int:
        """The threshold. While that is lifted, batches go on being made, for when it comes back."""
        return THRESHOLD if self.threshold is None or self.threshold == LIFTED else self.threshold

    @property
    def typical_as_written(self) -> str:
        """With the sheet's decimal mark."""
        return with_mark(self.typical, self.decimal)

    @property
    def withheld_as_written(self) -> str:
        """With the sheet's decimal mark."""
        return with_mark(self.withheld, self.decimal)

    def for_fit(self) -> Settings:
        """Without what the method ignores, so that those settings cause no refit."""
        chosen = {name: getattr(self, name) for name in DEFAULTS[self.method]}
        return Settings(self.method, lower=self.lower, upper=self.upper, totals=self.totals, shape=self.shape, **chosen)


def read_setting(name: str, text: str, decimal: str = ".") -> Any:
    """The value of a setting from the text that a person gave. `decimal` is the sheet's mark."""
    if name in _TEXT_LIMITS:
        return checked_text(text, _TEXT_LIMITS[name])
    if text in _CHOICES.get(name, ()):
        return text
    if name in ("totals", "shape"):
        return checked_text(text, 20) or "auto"
    if name == "withheld":
        return read_limit(text, decimal).text if text.strip() else ""
    if name in ("blank_weak", "may_add_labels"):
        return text == "true"
    if name == "threshold":
        return _read_threshold(text.strip())
    if name == "typical":
        return _read_typical(text.strip(), decimal)
    if name not in ("rank", "rate", "steps", "effort", *_LIFTED):
        raise InputError(f"There is no setting {name!r:.40} with the value {text!r:.40}.")
    if name in _LIFTED and text.strip().lower() == "none":
        return _LIFTED[name]
    entry = read_entry(text, decimal)
    if entry is None:
        return None
    if not isinstance(entry, Number):
        raise InputError(f"“{entry.text}” was not accepted. {entry.reason}")
    return int(entry.value) if name in ("rank", "steps", "effort") and entry.value.is_integer() else entry.value


def _read_threshold(text: str) -> int | None:
    if not text:
        return None
    number = read_entry(text)
    if not (isinstance(number, Number) and number.value.is_integer() and 0 <= number.value <= MAX_THRESHOLD):
        raise InputError(f"The threshold must be a whole number up to {MAX_THRESHOLD:,}. With 1, every answer shows.")
    return max(int(number.value), LIFTED)


def _read_typical(text: str, decimal: str) -> str:
    number = read_entry(text, decimal)
    if text and not isinstance(number, Number):
        raise InputError(f"“{shortened(text)}” was not accepted. A typical answer is a number, such as $60,000.")
    return with_mark(text, decimal)


def read_limit(text: str, decimal: str = ".") -> Text:
    """The entry for a text that must be a limit."""
    entry = read_entry(text, decimal)
    if isinstance(entry, Text) and limit_of(entry):
        return entry
    reason = entry.reason if isinstance(entry, Text) and entry.reason != NOT_A_NUMBER else _HOW_TO_LIMIT
    raise InputError(f"“{shortened(text.strip())}” was not accepted. {reason}")


def with_assumptions(settings: SheetSettings, given: Mapping[str, Any]) -> SheetSettings:
    """With those of the ASSUMPTIONS that are among a request's parameters or a command's options."""
    return replace(settings, **{name: read_setting(name, given[name]) for name in ASSUMPTIONS if given.get(name)})
