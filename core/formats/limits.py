"""How much a file and a table may hold."""

from ..errors import InputError

MAX_LINES = 200_000
MAX_VALUES = 12_000_000
MAX_TEXT = 500
MAX_DESCRIPTION = 5_000
MAX_BYTES = 300_000_000
MAX_FIELDS = 50_000_000  # Of a text file: its lines times its longest line.
MAX_WORKSHEET_CELLS = 5_000_000
MAX_WORKSHEET_BYTES = 200_000_000
MAX_MAGNITUDE = 1e100
MAX_RECORDS = 2_000_000  # The lines that a table keeps behind its cells.
MAX_LAYER_LABELS = 1_000
MAX_FACTS = 12
MAX_LISTED_CELLS = 500_000  # Up to this, long.csv lists the gaps of every layer,
MAX_WORKBOOK_CELLS = 100_000  # and up to this a workbook does.
MAX_SPARE = 12
MAX_SPARE_LABELS = 10_000


def check_lines(rows: int, columns: int) -> None:
    """Refuse a table with too many rows or columns."""
    for count, noun in ((rows, "rows"), (columns, "columns")):
        if count > MAX_LINES:
            raise InputError(f"The table would have {count:,} {noun}; the limit is {MAX_LINES:,}.")


def check_values(count: int) -> None:
    """Refuse a table with too many entered values."""
    if count > MAX_VALUES:
        raise InputError(f"The table would have {count:,} values; the limit is {MAX_VALUES:,}.")


def check_records(count: int) -> None:
    """Refuse a table that would keep too many lines."""
    if count > MAX_RECORDS:
        raise InputError(f"The table would keep {count:,} lines; the limit is {MAX_RECORDS:,}.")


def check_layer(name: str, labels: int) -> None:
    """Refuse a layer with too many labels."""
    if labels > MAX_LAYER_LABELS:
        raise InputError(f"The layer “{name:.40}” would have {labels:,} labels; the limit is {MAX_LAYER_LABELS:,}.")


def check_facts(count: int) -> None:
    """Refuse a table with too many facts."""
    if count > MAX_FACTS:
        raise InputError(f"The table would have {count:,} facts; the limit is {MAX_FACTS}.")


def check_bytes(count: int) -> None:
    """Refuse a file that is too large."""
    if count > MAX_BYTES:
        raise InputError(f"The file is larger than the limit of {MAX_BYTES // 10**6} MB.")


def checked_text(text: str, limit: int = MAX_TEXT) -> str:
    """`text` without its outer white space, if it can be stored."""
    text = text.strip()
    if len(text) > limit:
        raise InputError(f"The text {text[:30]!r}… has {len(text):,} characters; the limit is {limit:,}.")
    if not text.isprintable() and any(sign == "\0" or "\ud800" <= sign <= "\udfff" for sign in text):
        raise InputError(f"The text {text[:30]!r} holds a character that is not valid in text.")
    return text
