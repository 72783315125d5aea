"""Bytes to text, and text to lines of fields."""

import csv
import io

from ..errors import InputError
from .limits import MAX_BYTES

_SNIFFED_LINES = 30
_SNIFFED_CHARACTERS = 20_000


def decode(data: bytes) -> str:
    import chardet

    if len(data) > MAX_BYTES:
        raise InputError(f"The file is larger than the limit of {MAX_BYTES // 10**6} MB.")
    if not data:
        return ""
    encoding = chardet.detect(data, encoding_era=chardet.EncodingEra.MODERN_WEB, max_bytes=len(data))["encoding"]
    try:
        if encoding:
            return data.decode(encoding)
    except UnicodeError:
        pass
    raise InputError("The file is not CSV or TSV text. Save a workbook as CSV, or copy its cells and paste them.")


def sniff_delimiter(text: str) -> str:
    import clevercsv

    lines = text[:_SNIFFED_CHARACTERS].splitlines()[:_SNIFFED_LINES]
    dialect = clevercsv.Sniffer().sniff("\n".join(lines), delimiters=["\t", ",", ";", "|"])
    return (dialect and dialect.delimiter) or ","


def split(text: str, delimiter: str) -> list[list[str]]:
    reader = csv.reader(
        io.StringIO(text, newline=""), delimiter=delimiter, strict=True, skipinitialspace=delimiter != "\t"
    )
    lines: list[list[str]] = []
    try:
        lines.extend(reader)
    except csv.Error as error:
        if delimiter != "\t":
            raise InputError(f"Row {len(lines) + 1} has a quote that is not closed where its cell ends.") from error
        # Spreadsheets copy a cell's own quotes as they are.
        return [line.split("\t") for line in text.splitlines()]
    return lines
