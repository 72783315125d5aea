"""What a cell's text means: a number, a limit, a gap, or none. Typing, pasting and files all come through here."""

import re
from functools import lru_cache, partial

from .censoring import Limit, parse_limit
from .entries import ABSENT, ANY_DECIMALS, LIMIT, UNITS, Entry, Number, Text
from .limits import MAX_MAGNITUDE, checked_text

DECIMAL_MARKS = {".": "point", ",": "comma"}
NOT_A_NUMBER = "It is not a number."
FORMULA = "Formulas are not calculated."

_GAP = re.compile(r"|n/?a|n\.a\.|#n/a|nan|null|none|privacysuppressed|[?:]|[-.*…]{1,3}", re.IGNORECASE)
_PLAIN = re.compile(r"-?[0-9]{1,15}(?:\.([0-9]{1,15}))?")
_CURRENCY = "".join(UNITS[2:])
_WRITTEN = re.compile(
    rf"""(?P<open>\()?
    (?: (?P<sign>[-+])?[ ]?(?P<before>[{_CURRENCY}])?[ ]? | (?P<first>[{_CURRENCY}])[ ]?(?P<late_sign>[-+]) )
    (?=\.?\d) (?P<whole> \d* | [1-9]\d{{0,2}}(?:[, ']\d{{3}})+ | [1-9]\d?(?:,\d\d)+,\d{{3}} )
    (?:\.(?P<fraction>\d*))? (?:e(?P<exponent>[-+]?\d{{1,4}}))?
    [ ]?(?P<scale>k|m|bn?|万|亿)? [ ]?(?P<after>[%{_CURRENCY}])?
    (?(open)\))""",
    re.VERBOSE | re.IGNORECASE | re.ASCII,
)
# An accounting format keeps the unit outside the brackets, and shows zero as a dash.
_LEDGER = re.compile(rf"([{_CURRENCY}]?) *\((.+)\) *([%{_CURRENCY}]?)")
_LEDGER_ZERO = re.compile(rf"^([{_CURRENCY}]) *-$|^- *([{_CURRENCY}])$")
_SCALES = {"": 0, "k": 3, "万": 4, "m": 6, "亿": 8, "b": 9, "bn": 9}
# Not NFKC, which would also turn the footnote of "61²" into a digit.
_TO_ASCII = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)} | {
    ord(old): ord(new) for old, new in zip("−–—’。￥￡\u00a0\u2009\u202f\u3000", "---'.¥£    ", strict=True)
}
SWAP_MARKS = str.maketrans(".,", ",.")


def read_entry(text: str, decimal: str = ".") -> Entry:
    """Read one cell under the given decimal mark. A gap is None."""
    if decimal == "." and (plain := _PLAIN.fullmatch(text)):
        return Number(float(text), len(plain[1] or ""))
    text = checked_text(text)
    if _GAP.fullmatch(text.translate(_TO_ASCII)):
        return None
    if entry := _read_written(text, decimal):
        return entry
    if text.lower() == ABSENT.text:
        return ABSENT
    if limit := _read_limit(text, decimal):
        return Text(text, limit.fault) if limit.fault else Text(with_mark(text, decimal), LIMIT)
    other = decimal.translate(SWAP_MARKS)
    if _read_written(text, other) or _read_limit(text, other):
        marks = DECIMAL_MARKS[other], DECIMAL_MARKS[decimal]
        return Text(text, "It has a decimal {}, and this sheet uses a decimal {}.".format(*marks))
    if re.fullmatch(r"[-+]?(inf|infinity|∞)", text, re.IGNORECASE):
        return Text(text, "It is not a finite number.")
    return Text(text, FORMULA if text.startswith("=") else NOT_A_NUMBER)


def limit_of(entry: Entry) -> Limit | None:
    """The two ends of an entry that is a limit."""
    return _read_limit(entry.text, ".") if isinstance(entry, Text) and entry.reason == LIMIT else None


def reread(text: Text, decimal: str) -> Text:
    """The limit, if that is what a sheet has stored as unreadable text, as releases before 0.4 did."""
    entry = read_entry(text.text, decimal) if text.reason == NOT_A_NUMBER else text
    return entry if isinstance(entry, Text) and entry.reason == LIMIT else text


def with_mark(text: str, decimal: str) -> str:
    """From a decimal point to the given mark, or back."""
    return text if decimal == "." else text.translate(SWAP_MARKS)


@lru_cache(20_000)
def _read_limit(text: str, decimal: str) -> Limit | None:
    return parse_limit(text.translate(_TO_ASCII), partial(_read_written, decimal=decimal))


def _read_written(text: str, decimal: str) -> Entry:
    ascii_text = _LEDGER_ZERO.sub(r"0\1\2", text.translate(_TO_ASCII))
    if ledger := _LEDGER.fullmatch(ascii_text):
        ascii_text = "({}{}{})".format(*ledger.groups())
    found = _WRITTEN.fullmatch(with_mark(ascii_text, decimal))
    if not found:
        return None
    part = found.groupdict("")
    unit = part["before"] + part["first"] + part["after"]
    sign = part["sign"] + part["late_sign"]
    scale = part["scale"].lower()
    could_be_metres = scale in ("m", "b") and unit in ("", "%")
    if len(unit) > 1 or could_be_metres or (sign and part["open"]):
        return None
    whole = re.sub(r"\D", "", part["whole"])
    value = float(f"{whole or 0}.{part['fraction']}e{int(part['exponent'] or 0) + _SCALES[scale]}")
    if value > MAX_MAGNITUDE:
        return Text(text, f"It is larger than the limit of {MAX_MAGNITUDE:g}.")
    if value < 1 / MAX_MAGNITUDE and (whole + part["fraction"]).strip("0"):
        return Text(text, f"It is closer to zero than the limit of {1 / MAX_MAGNITUDE:g}.")
    decimals = max(len(part["fraction"]) - _SCALES[scale], 0)
    if part["exponent"] or decimals > 15:
        decimals = ANY_DECIMALS
    return Number(-value if sign == "-" or part["open"] else value, decimals, unit)


_RUNS = re.compile(r"'*[=+\-@]")


def escaped(text: str) -> str:
    """With a leading apostrophe, if a spreadsheet would run the text as a formula."""
    return "'" + text if _RUNS.match(text) and not isinstance(read_entry(text), Number) else text


def unescaped(text: str) -> str:
    """Without the apostrophe that `escaped` adds."""
    return text[1:] if text.startswith("'") and _RUNS.match(text) else text
