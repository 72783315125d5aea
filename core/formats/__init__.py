"""Bytes to table and back. Knows nothing of estimation or storage."""

from .delimited import split
from .display import Style, show_number
from .entries import ABSENT, ANY_DECIMALS, NUMBERS, UNITS, Entry, Mark, Number, Text, packed, unpacked
from .exports import FORMATS, Format
from .filled import Cell, Filled
from .labels import unique_labels
from .limits import MAX_BYTES, MAX_TEXT, check_lines, checked_text
from .numbers import DECIMAL_MARKS, read_entry
from .payload import read_cell_list, read_payload
from .reading import read_file, read_text
from .source import Source

__all__ = [
    "ABSENT",
    "ANY_DECIMALS",
    "DECIMAL_MARKS",
    "FORMATS",
    "MAX_BYTES",
    "MAX_TEXT",
    "NUMBERS",
    "UNITS",
    "Cell",
    "Entry",
    "Filled",
    "Format",
    "Mark",
    "Number",
    "Source",
    "Style",
    "Text",
    "check_lines",
    "checked_text",
    "packed",
    "read_cell_list",
    "read_entry",
    "read_file",
    "read_payload",
    "read_text",
    "show_number",
    "split",
    "unique_labels",
    "unpacked",
]
