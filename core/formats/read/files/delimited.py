"""CSV and its relatives: bytes to lines of fields."""

import codecs
import csv
import io
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import chain

import rs_chardet
import webencodings

from ....errors import InputError
from ...numbers import unescaped
from ..fields import Fields, check_fields
from ..findings import Findings

_HEAD_CHARACTERS = 20_000
_HEAD_LINES = 40
_CHARACTERS_AT_ONCE = 1_000_000
ENCODINGS = {
    "utf-8": "UTF-8",
    "utf-16-le": "UTF-16",
    "cp1252": "Western, Windows-1252",
    "cp1250": "Central European, Windows-1250",
    "iso8859-2": "Central European, ISO",
    "cp1251": "Cyrillic, Windows-1251",
    "cp1253": "Greek, Windows-1253",
    "cp1254": "Turkish, Windows-1254",
    "cp1255": "Hebrew, Windows-1255",
    "cp1256": "Arabic, Windows-1256",
    "cp1257": "Baltic, Windows-1257",
    "cp874": "Thai",
    "gbk": "Simplified Chinese",
    "big5hkscs": "Traditional Chinese",
    "cp932": "Japanese, Shift JIS",
    "cp949": "Korean",
    "mac-roman": "Western, old Mac",
    "cp850": "Western, DOS",
}
_LINE_END = re.compile(r"\r\n?|\n")
_LEDGER_ZERO = re.compile(r"(?<![^\t\n]) +- {2,3}(?![^\t\r\n])")  # As Excel copies 0 in an accounting format.


def decode(data: bytes, encoding: str = "") -> tuple[str, str]:
    """The text, and the name of its encoding, which is detected as Firefox does unless it is given."""
    try:
        if encoding:
            return data.decode(encoding), codecs.lookup(encoding).name
        if not data.isascii():  # The detector is slow on such text, and says UTF-8 of all that is valid as that.
            with suppress(UnicodeDecodeError):
                return data.decode("utf-8-sig"), "utf-8"
        text, used = webencodings.decode(data, rs_chardet.detect_rs_enc_name(data), "strict")
        return text, used.codec_info.name
    except UnicodeError as error:
        what = f"{encoding:.40} text" if encoding else "CSV or TSV text, nor an XLSX, XLS or ODS workbook"
        raise InputError(f"The file is not {what}. If it is text, set its `encoding`.") from error
    except (LookupError, ValueError) as error:
        raise InputError(f"There is no encoding {encoding!r:.40}. Give a name such as utf-8 or cp1252.") from error


def encoding_name(codec: str) -> str:
    """A codec's name, and what people know it as."""
    return f"{codec} ({ENCODINGS[codec]})" if codec in ENCODINGS else codec


def with_ledger_zeros(text: str, findings: Findings) -> str:
    """Copied cells, with 0 for each dash that is padded as only an accounting format pads it."""
    if "\t" in text and " -  " in text and (found := _LEDGER_ZERO.subn("0", text))[1]:
        findings.remarks.append("Read “-” as zero, as an accounting format writes it.")
        return found[0]
    return text


def read_delimited(text: str, delimiter: str = "") -> Fields:
    """Split text into fields, at the given delimiter or the one that fits."""
    if "\0" in text:
        raise InputError("The file holds a NUL character: it is not CSV or TSV text, or needs its `encoding` set.")
    if stated := re.match(r'"?sep=(.)"?(?=[\r\n])', text, re.IGNORECASE):  # Excel's own convention.
        text = text[stated.end() :]
        delimiter = delimiter or stated[1]
    delimiter = delimiter or _sniff_delimiter(text)
    if '="' in text:  # ="007" keeps a spreadsheet from dropping the zeros.
        ends = re.escape(delimiter) + r"\r\n"
        text = re.sub(rf'(?<![^{ends}])(?:=("[^"\n]*")|"="("[^"\n]*")"")(?![^{ends}])', r"\1\2", text)
    check_fields(text.count(delimiter) * (delimiter != " ") + text.count("\n"))
    if delimiter == "::":
        lines: Iterable[list[str]] = (line.split("::") for line in _text_lines(text))
    else:
        lines = _quoted_lines(text, delimiter)
    try:
        fields = Fields.of(lines, delimiter)
    except _BadQuote as error:
        fields = Fields.of(_unquoted_lines(text, delimiter, error), delimiter)
    if "'" in text:
        fields = replace(fields, texts=list(map(unescaped, fields.texts)))
    return fields.packed()


def split(text: str) -> list[list[str]]:
    """Cells as a spreadsheet copies them."""
    try:
        return list(_quoted_lines(text, "\t"))
    except _BadQuote as error:
        return list(_unquoted_lines(text, "\t", error))


class _BadQuote(InputError):
    pass


def _text_lines(text: str) -> Iterator[str]:
    """A piece at a time, since StringIO takes four bytes a character."""

    def pieces() -> Iterator[io.StringIO]:
        start = 0
        while start < len(text):
            line_end = _LINE_END.search(text, start + _CHARACTERS_AT_ONCE)
            end = line_end.end() if line_end else len(text)
            yield io.StringIO(text[start:end], newline="")
            start = end

    return chain.from_iterable(pieces())


def _quoted_lines(text: str, delimiter: str) -> Iterator[list[str]]:
    reader = csv.reader(_text_lines(text), delimiter=delimiter, strict=True, skipinitialspace=delimiter != "\t")
    try:
        yield from reader
    except csv.Error as error:
        raise _BadQuote(
            f"Line {reader.line_num:,} has a quote that is not closed where its cell ends, or follows one."
        ) from error


def _unquoted_lines(text: str, delimiter: str, error: _BadQuote) -> Iterator[list[str]]:
    """Spreadsheets copy a cell's own quotes as they are."""
    if delimiter != "\t":
        raise error
    return (line.rstrip("\r\n").split("\t") for line in _text_lines(text))


def _sniff_delimiter(text: str) -> str:
    # A title has no say, so only lines with a digit or a tab are shown.
    lines = text[:_HEAD_CHARACTERS].splitlines()
    lines = [line for line in lines if re.search(r"[\d\t]", line)][:_HEAD_LINES] or lines[:_HEAD_LINES]
    if 2 * sum(line.count("::") >= 2 for line in lines) > len(lines):
        return "::"
    head = "\n".join(lines)
    signs = [sign for sign in "\t,;|" if sign in head]
    if not signs:
        return next(
            (sign for sign in "\t,;|" if sign in text[:_HEAD_CHARACTERS]), " " if re.search(r" \d", head) else ","
        )
    if len(signs) == 1:
        return signs[0]
    import clevercsv

    dialect = clevercsv.Sniffer().sniff(head, delimiters=signs)
    return (dialect and dialect.delimiter) or signs[0]
