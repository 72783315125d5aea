"""What publishers write around numbers, and in place of them, beyond what anyone types into a cell."""

import math
import re
import unicodedata

from ..entries import LIMIT, Entry, Text
from ..numbers import NOT_A_NUMBER, read_entry
from ..records import read_with_error

_GAP = re.compile(
    r"""n[./]?[adr]\.?|[ks][./][ad]\.?|x|/|·|_+|[-.*]+|:[ ]?[a-z]{1,3}|\[[a-z]{1,3}\]|\((?:[a-z]|n/?a)\)|\\n|<na>
    |\#(?:div/0|value|ref|num|null|nv)!?|\#name\?
    |[#!†‡§~^@•◊▪?*]{1,4}|\#+|\([-.*#!†‡]{1,3}\)|n\.?p\.?|supp\.?|err:\d+|\#(?:spill|calc|wert|zahl|bezug)!
    |missing|suppressed|unknown|no[ ]data|not[ ](?:available|applicable)""",
    re.IGNORECASE | re.VERBOSE,
)
# The letters by which a trial groups means that do not differ. They run in order: "ab", "BC", "a-d".
_GROUPS = r"(?:(?=[a-j])a?b?c?d?e?f?g?h?i?j?|(?=[A-J])A?B?C?D?E?F?G?H?I?J?|[a-z]-[a-z]|[A-D][a-d])"
# Status letters ("provisional", "estimated", "break in series"), footnote signs, and those groups.
_FLAG = re.compile(
    r"""(?<=[\d%)])(?:\s(?:[bcdefnprsuz]{1,3}|[EPRF])|[EPRpr]|\s?[*†‡#]{1,3}
    |\s?[ᵃᵇᶜᵈᵉᶠᵍʰ]+|\sGROUPS|(?:(?<=[.,]\d)|(?<=[.,]\d\d)|(?<=[.,]\d\d\d))GROUPS
    |(?:\s?\[(?:\w{1,3}|note[ ]\w{1,2})\])+|\s?\([A-Za-z]{1,2}\)|\s\d\)|(?<!\b10)\s?[¹²³⁴-⁹]⁾?)$""".replace(
        "GROUPS", _GROUPS
    ),
    re.VERBOSE,
)
# "98.1 ± 0.2", "63 [60-66]", "4.2 (0.3)", "12 (35%)". A whole number alone in brackets may number a repeated label.
_SPREAD = re.compile(
    r"""(?<=[\d%a-k€])\s?(?:(?:±|\+/-)\s?[$€£¥₹₩]?\d[\d.,]*(?:k|\s?[%€])?
    |[(\[](?:±\s?[\d.,]+%?|[\d.,]+%|\d*[.,]\d+|[-−]?\d[\d.,]*\s?(?:[-–;]|,\s|to)\s?[-−]?\d[\d.,]*)[)\]])$""",
    re.VERBOSE,
)
PLUS_MINUS = re.compile(r"±|\+/-")
_GROUPS_BEFORE_ERROR = re.compile(r"(?<=[\d%])\s?[a-j]+(?=\s?(?:±|\+/-))|\((?=±)|\)$")
_BOLD = re.compile(r"^\*\*(.+)\*\*$")
_CODES = "USD|EUR|GBP|CHF|JPY|CNY|RMB|INR|CAD|AUD|SEK|NOK|DKK|PLN|CZK|BRL|MXN|SGD|Rs\\.?|kr\\.?|zł|Kč|S/\\.?"
_CURRENCY_WORD = re.compile(rf"^(?:{_CODES})\s?|\s?(?:{_CODES}|元|円)$")
_DOLLAR_KIND = re.compile(r"(?:US|NT|HK|NZ|AU|CA|[ACRS])(?=\$)")
_TRAILING_MINUS = re.compile(r"^(\d[\d.,]*)-$")
_LONGEST = 60


def read_published(text: str, decimal: str) -> Entry:
    """Like `read_entry`, for a cell of a file."""
    if len(text) > _LONGEST and not text[-1].isdecimal():
        return Text(text, NOT_A_NUMBER)
    if _GAP.fullmatch(text):
        return None
    entry = read_entry(text[: 8 * _LONGEST], decimal)
    if isinstance(entry, Text) and (bare := _bare(text)) != text and any(map(str.isdecimal, bare)):
        found = read_entry(bare[: 8 * _LONGEST], decimal)
        return Text(text, found.reason) if isinstance(found, Text) and found.reason != LIMIT else found
    return entry


def flag(text: str) -> str:
    """The letters or signs after a number."""
    found = _FLAG.search(_BOLD.sub(r"\1", text))
    return found[0].strip() if found else ""


def has_spread(text: str) -> bool:
    """Whether a margin or a range follows the number."""
    return bool(_SPREAD.search(_unflagged(text)))


def standard_error(text: str, decimal: str) -> float:
    """The 125 of "2333 ± 125", or NaN."""
    found = read_with_error(_GROUPS_BEFORE_ERROR.sub("", _unflagged(text)), decimal)
    return found[1] if found else math.nan


def _unflagged(text: str) -> str:
    return _FLAG.sub("", _BOLD.sub(r"\1", text))


def _bare(text: str) -> str:
    text = _FLAG.sub("", _SPREAD.sub("", _unflagged(text)))
    text = _TRAILING_MINUS.sub(r"-\1", _DOLLAR_KIND.sub("", _CURRENCY_WORD.sub("", text)))
    return "".join(sign for sign in text if sign in "$€£¥₹₩" or unicodedata.category(sign) != "Sc")
