"""Files and pasted text as people save them, read into a table."""

from .choices import ROLES, WORKSHEETS, Choices, as_choice, column_letters
from .fields import Field, combined_codes
from .files.clipboard import PastedBlock, read_field
from .files.delimited import ENCODINGS, split
from .files.payload import ListedCell, read_cell_list, read_payload
from .reader import Reading, examine, read_file, read_text
from .records.categories import is_named_as_count
from .records.proposal import candidates

__all__ = [
    "ENCODINGS",
    "ROLES",
    "WORKSHEETS",
    "Choices",
    "Field",
    "ListedCell",
    "PastedBlock",
    "Reading",
    "as_choice",
    "candidates",
    "column_letters",
    "combined_codes",
    "examine",
    "is_named_as_count",
    "read_cell_list",
    "read_field",
    "read_file",
    "read_payload",
    "read_text",
    "split",
]
