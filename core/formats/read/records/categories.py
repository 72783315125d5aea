"""Which columns sort a file's lines into groups, and which only identify or describe a line."""

import re

import numpy as np

from ...limits import MAX_SPARE_LABELS, MAX_TEXT
from ..fields import combined_codes
from ..layout.columns import ColumnProfile

_FEW_LINES = 20  # In so few, a label has had little chance to repeat.
_MOST_NUMERIC_LEVELS = 100
_LONGEST_LABEL = 90  # On average. Longer texts are sentences.
_PERSON = (
    "first|last|full|given|family|sur|middle|nick|user|your|employee|respondent|participant|patient|student|person"
    "|manager|supervisor|contact|customer|member|staff|candidate"
)
_PERSONAL_NAME = re.compile(
    rf"""(?:what[ ]is[ ])?(?:your[ ])?(?:(?:{_PERSON})(?:'s)?[ ]?)?name\W*|(?:{_PERSON})[ ]?(?:id|no|number)
    |respondent|participant|employee|patient|person|id|ip|ssn|dob|vorname|nachname|prénom|姓名
    |.*\b(?:e[ ]?mail|phone|mobile|telephone|address|birth[ ]?date|date[ ]of[ ]birth|passport|uuid|guid)\b.*""",
    re.VERBOSE,
)
_COUNT_NAME = re.compile(
    r"""n|n[ ].*|.*[ ]n|(?:.*[ ])?(?:count|headcount|sample|sample[ ]size|freq|frequency)(?:[ ].*)?
    |(?:(?:number|num|no|total|\#)[ ](?:of[ ])?)?(?:answers|respondents|responses|observations|obs|cases|votes|ratings
    |reviews|people|persons|graduates|students|employed|employees|workers|participants|patients|plots|reports)""",
    re.VERBOSE,
)
_FREE_TEXT_NAME = re.compile(r".*\b(?:comments?|remarks?|notes?|feedback|anything else|explain|please specify)\b.*")
# An e-mail address, a link, a time of day, an IP address or a UUID.
_TRACE = re.compile(r"\S@\S+\.\w|https?://|\d:\d\d|^\d+\.\d+\.\d+\.\d+$|[0-9a-f]{8}-[0-9a-f]{4}-", re.IGNORECASE)
_DAY = re.compile(r"\d{1,4}[-/.]\d\d?[-/.]\d{1,4}")


def words(column: ColumnProfile) -> str:
    """Its header in lower case, with spaces between the words of `sample_size` and `JobTitle`."""
    return " ".join(re.sub(r"(?<=[a-z])(?=[A-Z])|[_.-]", " ", column.name).lower().split())


def is_named_as_count(column: ColumnProfile) -> bool:
    """Numbers, under a header such as `n`, `respondents` or `sample size`."""
    return column.numbers > column.words and bool(_COUNT_NAME.fullmatch(words(column)))


def is_personal(column: ColumnProfile) -> bool:
    """Whether it says who answered, or when, by its header or by its cells."""
    has_traces = 5 * sum(bool(_TRACE.search(text)) for text in column.sample) > len(column.sample)
    return has_traces or column.is_timestamp or bool(_PERSONAL_NAME.fullmatch(words(column)))


def is_category(column: ColumnProfile) -> bool:
    """Whether it has a few short labels that repeat, none of which names a person."""
    is_word = column.words > column.numbers
    most = column.filled - 1 if column.filled <= _FEW_LINES and (is_word or column.is_time) else column.filled / 2
    if not 0 < column.distinct <= min(most, MAX_SPARE_LABELS) or column.is_constant or column.is_margin:
        return False
    is_numbered = not is_word or column.is_named_as_code or all(map(_DAY.fullmatch, column.sample))
    if is_numbered and column.distinct > _MOST_NUMERIC_LEVELS:
        return False
    is_prose = sum(map(len, column.sample)) > _LONGEST_LABEL * len(column.sample) or column.longest > MAX_TEXT
    return not (is_prose or is_personal(column) or _FREE_TEXT_NAME.fullmatch(words(column)))


def determines(key: ColumnProfile, fact: ColumnProfile) -> bool:
    """Whether `fact` has one text for each label of `key`, blanks aside."""
    said = (fact.codes > 0) & (key.codes > 0)
    keys = key.codes[said]
    one_each = np.zeros(keys.max(initial=0) + 1, fact.codes.dtype)
    one_each[keys] = fact.codes[said]
    return bool((one_each[keys] == fact.codes[said]).all())


def count_cells(dimensions: list[ColumnProfile]) -> int:
    """How many combinations of these columns' texts occur."""
    return int(np.count_nonzero(np.bincount(combined_codes([column.codes for column in dimensions]))))
