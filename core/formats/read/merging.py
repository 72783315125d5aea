"""What the table that a file is merged into tells about how to read the file."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from ..labels import JOINER, is_date, match_labels
from ..numbers import DECIMAL_MARKS
from ..source import Source, magnitude
from .choices import ROLES, Choices, as_choice
from .findings import Findings
from .records.categories import is_named_as_count

if TYPE_CHECKING:
    from .reader import Reading

_SAMPLED_ROWS = 2_000


def choices_for(into: Source, choices: Choices, read: Callable[[Choices], "Reading"], findings: Findings) -> Choices:
    """The choices, with those added that the table settles. `read` tries some out."""
    reading = read(choices)
    if not len(into.numbers):  # Then only a decimal comma tells something, since someone chose it.
        has_no_mark = reading.either_mark_fits and into.decimal == ","
        return replace(choices, decimal=",") if has_no_mark else choices
    for settle in (*([] if choices.names_roles else [_roles_as_before]), _header, _row_labels, _single_line):
        if found := {name: value for name, value in settle(into, reading).items() if not getattr(choices, name)}:
            trial = read(replace(choices, **found))
            if trial.source:
                choices = replace(choices, **found)
                reading = trial
    if reading.either_mark_fits:
        sources = {mark: read(replace(choices, decimal=mark)).source or into for mark in DECIMAL_MARKS}
        sizes = {mark: magnitude(source.numbers["value"]) for mark, source in sources.items()}
        nearest = min(sizes, key=lambda mark: abs(sizes[mark] - magnitude(into.numbers["value"])))
        if nearest == into.decimal or sizes["."] == sizes[","]:
            return replace(choices, decimal=into.decimal)
        if not (reading.fields and reading.fields.delimiter == "," and nearest == "."):  # As Gapsheet writes CSV.
            mark = DECIMAL_MARKS[into.decimal]
            findings.ask("decimal", f"Read with the sheet’s decimal {mark}, the numbers are far from its own.")
        return replace(choices, decimal=nearest)
    return choices


def _roles_as_before(into: Source, reading: "Reading") -> dict[str, str]:
    """Columns that are headed as the table's own lines were have the same roles."""
    if into.records is None or reading.sections is None or (reading.roles and reading.roles.is_own):
        return {}
    headers = [column.name for column in reading.columns]

    def named(names: Sequence[str]) -> list[int]:
        return sorted(match_labels([name for name in names if name], headers).values())

    parts = {role: named(name.split(JOINER)) for role, name in zip(ROLES, into.records.names, strict=False)}
    is_long = all(parts.values())
    parts = parts if is_long else {}
    parts["layers"] = named([layer.name for layer in into.records.layers])
    parts["facts"] = named([fact.name for fact in into.facts if is_long or fact.side == "rows"])
    free = [column for column in reading.columns if not any(column.position in part for part in parts.values())]
    if not np.isnan(into.records.lines["count"]).all():
        parts["count"] = [column.position for column in free if is_named_as_count(column)][:1]
    if not np.isnan(into.records.lines["error"]).all():
        parts["errors"] = [column.position for column in free if column.is_standard_error][:1]
    found = {role: as_choice(part) for role, part in parts.items() if part}
    return found | {"statistic": into.statistic} if is_long else found


def _header(into: Source, reading: "Reading") -> dict[str, str]:
    """A first row of numbers that are the table's column labels."""
    if not (reading.fields and reading.sections) or reading.sections.header:
        return {}
    row = int(reading.sections.body[0])
    corner, *texts = reading.fields.row(row)
    matches = len(match_labels(texts, into.columns))
    is_corner = bool(corner and match_labels([corner], [into.corner]))
    is_header = is_corner or (2 * matches >= len(texts) > 0 and not match_labels([corner], into.rows))
    return {"header_row": str(row + 1)} if is_header else {}


def _row_labels(into: Source, reading: "Reading") -> dict[str, str]:
    """A first column of numbers that are the table's row labels."""
    if not (reading.fields and reading.sections and reading.roles) or reading.roles.row_labels:
        return {}
    texts = reading.fields.at(reading.fields.codes[reading.sections.body[:_SAMPLED_ROWS], 0])
    return {"row_labels": "$A"} if 2 * len(match_labels(texts, into.rows)) >= len(texts) else {}


def _single_line(into: Source, reading: "Reading") -> dict[str, str]:
    """A long file in which every line has the same month, or store: that is the label, and not "Sales"."""
    fields = reading.fields
    sections = reading.sections
    roles = reading.roles
    if not (fields and sections and roles and sections.header) or roles.column_labels or not roles.values:
        return {}
    names = fields.row(sections.header[-1])
    if match_labels([names[j] for j in roles.values], into.columns):
        return {}
    body = fields.codes[sections.body]
    constants = {int(j): fields.texts[body[0, j]] for j in np.flatnonzero((body == body[0]).all(0) & (body[0] > 0))}
    labels = [j for j, text in constants.items() if _is_like(text, names[j], into) and j != roles.values[-1]]
    labels.sort(key=lambda j: bool(match_labels([constants[j]], into.rows)))
    if not labels:
        return {}
    rows = [j for j in roles.row_labels if j != labels[0]] or labels[1:2]
    values = [j for j in roles.values if j not in (labels[0], *rows)]
    if not rows or len(values) != 1:
        return {}
    parts = {"row_labels": rows, "column_labels": labels[:1], "values": values}
    return {name: as_choice(part) for name, part in parts.items()}


def _is_like(text: str, name: str, into: Source) -> bool:
    """Whether it is one of the table's labels, or could be the next of them."""
    known = [*into.columns[:_SAMPLED_ROWS], *into.rows[:_SAMPLED_ROWS]]
    shapes = {re.sub(r"\d+", "1", label.casefold()) for label in known}
    is_named = bool(
        re.fullmatch(r"(?i)month|year|quarter|week|period|date", name) or match_labels([name], [into.corner])
    )
    is_dated = is_date(text) and any(map(is_date, known))
    return is_named or is_dated or re.sub(r"\d+", "1", text.casefold()) in shapes
