"""A leading apostrophe keeps a spreadsheet from running a CSV's text as a formula."""

import re

from .entries import Number
from .numbers import read_entry

_RUNS = re.compile(r"'*[=+\-@]")


def escaped(text: str) -> str:
    return "'" + text if _RUNS.match(text) and not isinstance(read_entry(text), Number) else text


def unescaped(text: str) -> str:
    return text[1:] if text.startswith("'") and _RUNS.match(text) else text
