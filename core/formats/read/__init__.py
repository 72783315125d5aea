"""Files and pasted text as people save them, read into a table."""

from .choices import Choices, column_letters
from .fields import Field
from .files.clipboard import PastedBlock, read_field
from .files.delimited import ENCODINGS, split
from .files.payload import ListedCell, read_cell_list, read_payload
from .reader import Reading, examine, read_file, read_text

__all__ = [
    "ENCODINGS",
    "Choices",
    "Field",
    "ListedCell",
    "PastedBlock",
    "Reading",
    "column_letters",
    "examine",
    "read_cell_list",
    "read_field",
    "read_file",
    "read_payload",
    "read_text",
    "split",
]
