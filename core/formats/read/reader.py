"""From a file's bytes, or pasted text, to a table and an account of how it was read."""

import json
import re
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np

from ...errors import InputError
from ..limits import check_bytes
from ..source import Source
from ..wording import counted, listed
from ..write.fields import LONG_HEADER
from . import own_workbook
from .choices import Choices
from .fields import Fields
from .files.clipboard import Clipboard
from .files.delimited import decode, encoding_name, read_delimited, split, with_ledger_zeros
from .files.payload import read_payload
from .files.workbook import Workbook, is_workbook, read_workbook, shown_fields
from .files.workbook_process import EVERY_WORKSHEET
from .findings import Findings
from .gaps import NO_CODES
from .layout.captions import captioned
from .layout.columns import ColumnProfile, describe_columns
from .layout.long import read_long
from .layout.roles import Roles, find_roles
from .layout.sections import Sections, find_sections, lacks_corner
from .layout.wide import read_wide
from .merging import choices_for
from .records.own_listing import OwnListing
from .records.proposal import propose
from .records.worksheets import stacked
from .tokens import Tokens

# Where £ is all that a Windows file has beyond ASCII, it is detected as a Central European or Cyrillic letter.
_LETTER_FOR_POUND = re.compile(r"[ŁЈ](?<!\w.)(\d+)")
_ANSWERS = {
    "encoding": "Set `encoding` to cp1252, or else to the one that is right.",
    "decimal": "Set `decimal` to point or comma.",
    "layout": "Set `layout` to wide or, for a long table, choose its `row_labels`, `column_labels` and `values`.",
    "header_row": "Mend the file, or set `header_row` to read it as it stands.",
    "values": "Choose its `row_labels`, `column_labels` and `values`.",
    "gap_codes": "Set `gap_codes` to 0 or none.",
    "worksheet": "Set `worksheet` to Table or Cells.",
    "dash": "Set `dash` to zero or gap.",
    "signs": "Set `signs` to left, right or none.",
}


@dataclass
class Reading(Findings):
    """Filled in as far as the reading got. Without a `source`, `problem` says why."""

    proposes: bool = False  # Whether a long file is pivoted as seems best, where no roles are chosen.
    choices: Choices = field(default_factory=Choices)  # Those given, and those proposed.
    worksheets: list[str] = field(default_factory=list)
    worksheet: str = ""
    encoding: str = ""
    fields: Fields | None = None
    sections: Sections | None = None
    columns: list[ColumnProfile] = field(default_factory=list)
    roles: Roles | None = None
    source: Source | None = None
    problem: str = ""

    @property
    def is_clean(self) -> bool:
        """Whether the table may open without a preview."""
        return not (self.problem or self.questions or self.doubts or self.remarks)

    @property
    def notes(self) -> list[str]:
        """All that a script is told."""
        return [*(f"{doubt} {_ANSWERS[choice]}" for choice, doubt in self.doubts.items()), *self.remarks, *self.asides]

    def table(self) -> Source:
        """The table, unless that would mean guessing at what is ambiguous."""
        for choice, question in self.questions.items():
            raise InputError(f"{question} {_ANSWERS[choice]}")
        if self.source is None:
            raise InputError(self.problem)
        return self.source


_GUESS = Choices()


def read_file(data: bytes, choices: Choices = _GUESS) -> Source:
    """The table in a file of any kind. What is ambiguous is refused."""
    return examine(data, choices).table()


def read_text(text: str, decimal: str = "") -> Source:
    """The table in pasted text. What is ambiguous is refused."""
    return examine(text, Choices(decimal=decimal)).table()


def examine(
    data: bytes | str,
    choices: Choices = _GUESS,
    into: Source | None = None,
    clipboard: str = "",
    proposes: bool = False,
) -> Reading:
    """Bad input is not raised but reported, with what was understood before it, so that a choice can mend it.

    `into` is the table that this one will be merged into, which settles some guesses.
    `clipboard` is what came with pasted text, as `Clipboard.of` takes it.
    `proposes` is for the page, where a person sees the proposed layers, count and facts before they are used.
    """
    reading = Reading(proposes=proposes)
    try:
        check_bytes(len(data))
        if isinstance(data, bytes) and is_workbook(data):
            reading.source = _from_workbook(data, choices, into, reading)
        else:
            text = _decoded(data, choices, reading) if isinstance(data, bytes) else data
            del data  # If the caller kept no hold on the bytes, this frees them.
            text = text.removeprefix("\ufeff")
            reading.source = _from_text(text, clipboard, choices, into, reading)
    except InputError as error:
        reading.problem = str(error)
    return reading


def _decoded(data: bytes, choices: Choices, reading: Reading) -> str:
    text, reading.encoding = decode(data, choices.encoding)
    if not reading.encoding.startswith("utf"):
        label = re.search(r"\w{0,20}[^\0-\x7f]\w{0,20}", text[:1_000_000])
        example = f", as in “{label[0]}”" if label else ""
        reading.remarks.append(f"The text is read in the encoding {encoding_name(reading.encoding)}{example}.")
        if not choices.encoding and (amount := _LETTER_FOR_POUND.search(text)):
            reading.ask("encoding", f"Should “{amount[0]}” be “£{amount[1]}”? Then the encoding is cp1252, Western.")
    return text


def _from_text(text: str, clipboard: str, choices: Choices, into: Source | None, reading: Reading) -> Source:
    if not text or text.isspace():
        raise InputError("There is no table here: the text is empty.")
    if re.match(r'\s*\{\s*"', text):
        try:
            return read_payload(json.loads(text))
        except (json.JSONDecodeError, RecursionError) as error:
            raise InputError(f"The file starts like JSON, but is not valid: {error}") from error
    if re.match(r"\s*<(?:!doctype|html|table|\?xml)", text, re.IGNORECASE):
        raise InputError("The file is a web page or XML. Open it in a spreadsheet, and save it as XLSX or CSV.")
    text = with_ledger_zeros(text, reading)
    if clipboard and "\t" in text and "\0" not in text and choices.delimiter in ("", "\t"):
        fields = Clipboard.of(clipboard).fields(split(text), reading)
    else:
        fields = read_delimited(text, choices.delimiter)
    return _from_fields(fields, choices, into, reading)


def _from_workbook(data: bytes, choices: Choices, into: Source | None, reading: Reading) -> Source:
    if choices.without_worksheets != choices:
        return _from_worksheets(read_workbook(data, EVERY_WORKSHEET), choices.without_worksheets, reading)
    book = read_workbook(data, choices.worksheet)
    reading.worksheets = book.names
    reading.worksheet = book.name
    if book.tables > 1 and not choices.worksheet:
        reading.remarks.append(f"Read the worksheet “{book.name}”, one of {len(book.names)}.")
    if own_workbook.holds_every_layer(book, reading):
        return own_workbook.with_notes(_from_fields(shown_fields(book, reading), choices, None, reading), book)
    own_workbook.clear_estimates(book, reading)
    fields = shown_fields(book, reading)
    fields = replace(fields, marks=own_workbook.marks(book.contents))
    if not book.is_own:
        return _from_fields(fields, choices, into, reading)
    if own_workbook.is_in_place(book) and choices == Choices(choices.worksheet) and fields.shape[1] > 1:
        reading.fields = fields
        reading.sections = Sections([], [0], [0], np.arange(1, fields.shape[0]), [])
        reading.roles = Roles([0], [], [*range(1, fields.shape[1])])
        as_written = Choices(body_rows="all", decimal=".", gap_codes=NO_CODES, dash="gap")
        source = read_wide(Tokens(fields), reading.sections, reading.roles, as_written, reading)
    else:
        source = _from_fields(fields, replace(choices, gap_codes=choices.gap_codes or NO_CODES), None, reading)
    return own_workbook.with_notes(source, book)


def _from_worksheets(book: Workbook, choices: Choices, reading: Reading) -> Source:
    """Each worksheet is read under the same choices, and is a layer. The preview shows the first."""
    reading.worksheets = book.names
    sources: dict[str, Source] = {}
    for name in book.sheets:
        part = Reading() if sources else reading
        try:
            worksheet = replace(book, name=name)
            own_workbook.clear_estimates(worksheet, part)
            sources[name] = _from_fields(shown_fields(worksheet, part), choices, None, part)
        except InputError as error:
            raise InputError(f"In the worksheet {listed([name])}: {error}") from error
        if part is not reading:
            reading.add(part, f"In {listed([name])}: ")
        elif reading.roles and reading.roles.layout == "long":
            choices = reading.choices  # What is proposed for the first holds for all.
    reading.remarks.append(f"Read {counted(len(sources), 'worksheet')} as layers: {listed(list(sources))}.")
    if others := [name for name in book.names if name not in sources]:
        reading.remarks.append(f"Skipped {listed(others)}, with few numbers or none.")
    return stacked(sources, reading.choices.statistic or "mean", choices.absent or "gaps")


def _from_fields(fields: Fields, choices: Choices, into: Source | None, reading: Reading) -> Source:
    tokens = Tokens(fields)
    if into:
        choices = choices_for(into, choices, partial(_trial, tokens), reading)
    return _laid_out(tokens, choices, reading)


def _trial(tokens: Tokens, choices: Choices) -> Reading:
    """How the fields would be read under these choices."""
    reading = Reading()
    with suppress(InputError):
        reading.source = _laid_out(tokens, choices, reading)
    return reading


def _laid_out(tokens: Tokens, choices: Choices, reading: Reading) -> Source:
    reading.fields = fields = tokens.fields
    if own := OwnListing.of(fields):
        choices = own.choices(choices)
    reading.sections = sections = find_sections(tokens, choices, reading)
    if not choices.header_row and lacks_corner(tokens, sections):
        codes = fields.codes.copy()
        codes[sections.header] = np.roll(codes[sections.header], 1, 1)
        reading.fields = fields = replace(fields, codes=codes)
        tokens = Tokens(fields)
        reading.remarks.append("The header is one cell short, so it is read as starting over the second column.")
    columns = describe_columns(tokens, sections)
    if not choices.header_row:
        _check_overflow(fields, columns, reading)
    reading.columns = columns
    if reading.proposes and not own:
        choices = propose(columns, choices)
    reading.choices = choices
    roles = find_roles(columns, choices, reading)
    names = [column.name.lower() for column in columns[:4]]
    if roles.layout == "long":
        roles = replace(roles, is_own=names == LONG_HEADER[:4], flags_estimates=names == LONG_HEADER[:4])
        roles = own.roles(roles) if own else roles
    reading.roles = roles
    source = (read_long if roles.layout == "long" else read_wide)(tokens, sections, roles, choices, reading)
    return own.finished(source, roles) if own else captioned(source, fields, sections, columns, roles)


def _check_overflow(fields: Fields, columns: list[ColumnProfile], reading: Reading) -> None:
    """Numbers past the header's end, as when a comma inside a number has split it."""
    named = [column.position for column in columns if any(column.headings)]
    if named and any(column.numbers for column in columns[named[-1] + 1 :]):
        overflow = "Some rows have more cells than the header."
        if fields.delimiter == ",":
            reading.ask("header_row", f"{overflow} A number with a comma in it must be in quotes.")
        else:
            reading.remarks.append(overflow)
