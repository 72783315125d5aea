"""What was understood of a file, shown before it becomes a table, with every guess open to change."""

from dataclasses import dataclass
from typing import Any, NamedTuple

from flask import render_template, request

from ..bridge import formats, sheets

_SHOWN_COLUMNS = 300
_TOP_ROWS = 30
_BODY_ROWS = 6
_END_ROWS = 3
_RESULT_ROWS = 5
_RESULT_COLUMNS = 7
# The answers to what the reader may ask, by the choice that settles it.
_ANSWERS = {
    "decimal": {".": "Written like 1,234.5", ",": "Written like 1.234,5"},
    "gap_codes": {"0": "0 is a gap", "none": "0 is zero"},
    "dash": {"zero": "A dash is zero", "gap": "A dash is a gap"},
    "signs": {"left": "Left", "right": "Right", "none": "Neither"},
    "layout": {"long": "A line is one cell", "wide": "A line is a row"},
}


class ExcerptRow(NamedTuple):
    """A row of the file as the preview shows it. `number` counts from 1."""

    number: int
    part: str  # header, body or skipped
    texts: list[str]


def accepted(reading: formats.Reading, always_preview: bool = False) -> formats.Source | None:
    """The table, if it is clean or has been seen. Otherwise the answer is its preview."""
    needs_no_look = reading.is_clean and not always_preview and "previewing" not in request.form
    return reading.source if "accept" in request.form or needs_no_look else None


def render_preview(reading: formats.Reading, merge: sheets.MergePlan | None = None) -> str:
    """The preview's HTML, with what a merge would do if one is planned."""
    return render_template(
        "parts/preview.html", reading=reading, preview=Preview(reading), merge=merge, chosen=request.form
    )


def _span(rows: Any) -> str:
    return "-".join(dict.fromkeys(str(row + 1) for row in (*rows[:1], *rows[-1:]))) or "none"


@dataclass(frozen=True)
class Preview:
    """What the preview template shows of a reading."""

    reading: formats.Reading

    def questions(self) -> list[tuple[str, str, dict[str, str]]]:
        """Each one's choice, its words, and the answers that a button can give."""
        asked = self.reading.questions | self.reading.doubts
        return [(choice, words, _ANSWERS.get(choice, {})) for choice, words in asked.items()]

    def encodings(self) -> dict[str, str]:
        """The common ones, and the one in use."""
        return (
            {self.reading.encoding: self.reading.encoding} | formats.ENCODINGS
            if self.reading.encoding
            else formats.ENCODINGS
        )

    def worksheets(self) -> dict[str, str]:
        """The options of the worksheet menu."""
        return {name: name for name in self.reading.worksheets}

    def roles(self) -> dict[str, list[str]]:
        """The columns in each role, as a choice names them."""
        names = ("row_labels", "column_labels", "values")
        roles = {name: getattr(self.reading.roles, name, ()) for name in names}
        return {role: [f"${formats.column_letters(j)}" for j in columns] for role, columns in roles.items()}

    def columns(self) -> list[tuple[str, str]]:
        """Each shown column's letters and role."""
        width = self.reading.fields.shape[1] if self.reading.fields else 0
        role_of = {name: role for role, names in self.roles().items() for name in names}
        letters = map(formats.column_letters, range(min(width, _SHOWN_COLUMNS)))
        return [(letter, role_of.get(f"${letter}", "skip_columns")) for letter in letters]

    def lines(self) -> list[ExcerptRow]:
        """The top of the file, and where its table ends."""
        cells = self.reading.fields
        sections = self.reading.sections
        if cells is None:
            return []
        rows = set(range(min(cells.shape[0], 12)))
        header = set[int]()
        body = set[int]()
        if sections:
            header = set(sections.header)
            body = {*sections.body[:_BODY_ROWS].tolist(), *sections.body[-2:].tolist()}
            rows = {
                *sections.titles[-_TOP_ROWS:],
                *sections.around_header[:_TOP_ROWS],
                *body,
                *sections.notes[:_END_ROWS],
            }
        return [
            ExcerptRow(
                row + 1,
                "header" if row in header else "body" if row in body else "skipped",
                cells.row(row)[:_SHOWN_COLUMNS],
            )
            for row in sorted(rows)
        ]

    def header_rows(self) -> str:
        """The rows taken for the header, as a choice would give them."""
        return _span(self.reading.sections.header if self.reading.sections else [])

    def body_rows(self) -> str:
        """The rows taken for values, as a choice would give them."""
        return _span(self.reading.sections.body if self.reading.sections else [])

    def result(self) -> list[list[str]]:
        """The corner of the table that would be made, labels included."""
        source = self.reading.source
        if source is None:
            return []
        near = (source.numbers["row"] < _RESULT_ROWS) & (source.numbers["column"] < _RESULT_COLUMNS)
        entries = formats.unpacked(source.numbers[near])
        shown = {
            place: formats.show_number(n, source.decimal)
            for place, n in entries.items()
            if isinstance(n, formats.Number)
        }
        shown |= {place: formats.show_text(text, source.decimal) for place, text in source.texts.items()}
        columns = source.columns[:_RESULT_COLUMNS]
        lines = [
            [label, *(shown.get((i, j), "") for j in range(len(columns)))]
            for i, label in enumerate(source.rows[:_RESULT_ROWS])
        ]
        return [[source.corner, *columns], *lines]
