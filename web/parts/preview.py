"""What was understood of a file, shown before it becomes a table, with every guess open to change."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from flask import render_template, request

from ..bridge import formats, sheets
from .pivot_question import PivotQuestion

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
    "worksheet": {"Table": "Read Table", "Cells": "Read Cells"},
    "layout": {"long": "A line is one cell", "wide": "A line is a row"},
}
_ROLE_WORDS = {
    "row_labels": "Row labels",
    "column_labels": "Column labels",
    "values": "Values",
    "layers": "Layer",
    "count": "Count",
    "errors": "Standard error",
    "facts": "Fact",
    "spare": "Keep for later",
    "skip_columns": "Skip",
}


class ExcerptColumn(NamedTuple):
    """A column of the file as the preview shows it, with the roles that it may be given."""

    letters: str
    role: str
    menu: dict[str, str]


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

    @cached_property
    def _positions(self) -> dict[str, list[int]]:
        """The columns in each role. If the choices could not be followed, as far as they name columns."""
        if self.reading.roles:
            return {role: getattr(self.reading.roles, role) for role in formats.ROLES}
        known = {formats.as_choice([j]): j for j in range(min(len(self.reading.columns), _SHOWN_COLUMNS))}
        named = {role: request.form.get(role, "").split(",") for role in formats.ROLES}
        return {role: [known[name] for name in names if name in known] for role, names in named.items()}

    @property
    def layout(self) -> str:
        """As it was read, or else as it was chosen."""
        return self.reading.roles.layout if self.reading.roles else request.form.get("layout") or "wide"

    @property
    def stacks_worksheets(self) -> bool:
        """Whether each worksheet is a layer."""
        return formats.WORKSHEETS in request.form.get("layers", "").split(",")

    def question(self) -> PivotQuestion | None:
        """What goes where, for a long file."""
        is_asked = self.layout == "long" and all(self._positions[role] for role in formats.ROLES[:3])
        return PivotQuestion(self.reading, self._positions) if is_asked else None

    def roles(self) -> dict[str, list[str]]:
        """The columns in each role, as a choice names them."""
        roles = {role: [formats.as_choice([j]) for j in columns] for role, columns in self._positions.items()}
        roles["layers"] += [formats.WORKSHEETS] * self.stacks_worksheets
        return roles

    def columns(self) -> list[ExcerptColumn]:
        """The file's first columns."""
        width = self.reading.fields.shape[1] if self.reading.fields else 0
        role_of = {j: role for role, columns in self._positions.items() for j in columns}
        if self.reading.roles and self.reading.source and self.reading.source.records:
            role_of |= dict.fromkeys(self.reading.roles.spare, "spare")
        roles = [role_of.get(j, "skip_columns") for j in range(min(width, _SHOWN_COLUMNS))]
        return [ExcerptColumn(formats.column_letters(j), role, self._menu(j, role)) for j, role in enumerate(roles)]

    def _menu(self, position: int, role: str) -> dict[str, str]:
        """A wide table's column can be a layer or a fact only if it holds more than a plain table needs."""
        offered = {role, "row_labels", "values", "skip_columns"}
        if self.layout == "long":
            is_skipped = formats.as_choice([position]) in request.form.get("skip_columns", "").split(",")
            offered |= {*formats.ROLES, "spare"} if is_skipped else set(formats.ROLES)
        elif self.reading.columns and self._positions["row_labels"] != [position]:
            column = self.reading.columns[position]
            offered |= {"layers", "facts"} if role != "values" or column.is_time or column.words else set()
            offered |= {"count"} if formats.is_named_as_count(column) else set()
        return {name: words for name, words in _ROLE_WORDS.items() if name in offered}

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

    def size(self) -> str:
        """The table's shape, and what fills it."""
        source = self.reading.source
        if source is None:
            return ""
        size = f"{len(source.rows):,} × {len(source.columns):,}, with {len(source.numbers):,} values"
        if source.records is None:
            return size
        layers = [f"{layer.name} ({len(layer.labels):,})" for layer in source.records.layers]
        pooled = f". Shown with its layers pooled: {', '.join(layers)}" * bool(layers)
        return f"{size} from {formats.counted(len(source.records.lines), 'line')}{pooled}"

    def result(self) -> list[list[tuple[str, str]]]:
        """The corner of the table that would be made, labels included. Each cell has its text, and its n or facts."""
        source = self.reading.source
        if source is None:
            return []
        near = (source.numbers["row"] < _RESULT_ROWS) & (source.numbers["column"] < _RESULT_COLUMNS)
        entries = formats.unpacked(source.numbers[near])
        counts = source.records.cells(source.statistic).counts[near].tolist() if source.records else [1] * len(entries)
        shown = {
            place: (formats.show_number(number, source.decimal), f"n={count:,.0f}" * (count > 1))
            for (place, number), count in zip(entries.items(), counts, strict=True)
            if isinstance(number, formats.Number)
        }
        shown |= {place: (text.text, "") for place, text in source.texts.items()}

        def heading(side: str, place: int, label: str) -> tuple[str, str]:
            return label, " · ".join(f.values[place] for f in source.facts if f.side == side and place in f.values)

        columns = [heading("columns", j, label) for j, label in enumerate(source.columns[:_RESULT_COLUMNS])]
        lines = [
            [heading("rows", i, label), *(shown.get((i, j), ("", "")) for j in range(len(columns)))]
            for i, label in enumerate(source.rows[:_RESULT_ROWS])
        ]
        return [[(source.corner, ""), *columns], *lines]
