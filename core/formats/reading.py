"""Find the labels and the numbers in CSV or TSV text."""

from functools import cache
from itertools import takewhile

from ..errors import InputError
from .delimited import decode, sniff_delimiter, split
from .entries import Number, Text
from .limits import MAX_LINES, check_lines, checked_text
from .numbers import DECIMAL_MARKS, decimal_mark, read_entry
from .source import Source


def read_file(data: bytes) -> Source:
    return read_text(decode(data))


def read_text(text: str, decimal: str = "") -> Source:
    """The decimal mark is decided once for the whole text, unless it is given."""
    text = text.removeprefix("\ufeff")
    if not text.strip():
        raise InputError("There is no table here: the text is empty.")
    if "\0" in text:
        raise InputError("The text holds a NUL character, so it is damaged or is not CSV or TSV.")
    delimiter = sniff_delimiter(text)
    lines = [line for line in map(_trimmed, split(text, delimiter)) if line]
    indent = min((next(j for j, field in enumerate(line) if field.strip()) for line in lines), default=0)
    lines = [line[indent:] for line in lines] if indent else lines
    heading = [line[0] for line in takewhile(lambda line: len(line) == 1 and _is_word(line[0]), lines)]
    lines = lines[len(heading) :]
    if not lines:
        raise InputError("There is no table here. Separate the columns with tabs, commas or semicolons.")
    width = max(map(len, lines))
    if max(len(lines), width) > MAX_LINES + 1:
        check_lines(len(lines) - 1, width - 1)

    top, left = _label_lines(lines, width)
    body = [line[left:] for line in lines[top:]]
    if not body or width == left:
        raise InputError("The table has labels but no cells. It needs at least one row under its header.")
    texts = dict.fromkeys(field for line in body for field in line)
    if decimal not in DECIMAL_MARKS:
        # Where numbers fit either mark, a semicolon says that the comma was needed for decimals.
        decimal = decimal_mark(texts, "," if delimiter == ";" and any("," in field for field in texts) else ".")
    read = cache(lambda field: read_entry(field, decimal))
    header = (lines[0] if top else []) + [""] * width
    return Source(
        rows=[line[0] if left else "" for line in lines[top:]],
        columns=header[left:width],
        entries={
            (i, j): entry for i, line in enumerate(body) for j, field in enumerate(line) if (entry := read(field))
        },
        corner=checked_text(header[0]) if left else "",
        decimal=decimal,
        title=heading[0] if heading else "",
        description=" ".join(heading[1:]),
    )


def _trimmed(line: list[str]) -> list[str]:
    while line and not line[-1].strip():
        line.pop()
    return line


def _is_word(text: str) -> bool:
    return all(isinstance(read_entry(text, mark), Text) for mark in ".,")


def _could_be_keys(texts: list[str]) -> bool:
    """Years and ids: whole numbers, all present and all different."""
    return len(set(texts)) == len(texts) and all(text.strip().isdecimal() for text in texts)


def _label_lines(lines: list[list[str]], width: int) -> tuple[int, int]:
    """How many header rows and label columns there are: 0 or 1 of each."""
    corner, across, down = lines[0][0].strip(), lines[0][1:], [line[0] for line in lines[1:]]
    words_across, words_down = (2 * sum(map(_is_word, texts)) >= max(len(texts), 1) for texts in (across, down))
    if not corner:
        numbers = [isinstance(read_entry(text), Number) for text in across + down]
        unlabelled = not (words_across or words_down) and (len(across) < width - 1 or not all(numbers))
        return (0, 0) if unlabelled and not any(map(_is_word, across + down)) else (1, 1)
    if not _is_word(corner):
        return (1, 1) if words_across else (0, int(words_down))
    if words_across:
        return 1, int(words_down or _could_be_keys(down) or any(map(_is_word, down)))
    in_order = _could_be_keys(across) and len(across) == width - 1 and _is_monotonic(across)
    return int(in_order or any(map(_is_word, across))), 1


def _is_monotonic(texts: list[str]) -> bool:
    numbers = [int(text) for text in texts]
    return numbers in (sorted(numbers), sorted(numbers, reverse=True))
