"""The Checks tab: entered values to look at again, and gaps to collect next."""

import math
from collections.abc import Iterator
from typing import Any, NamedTuple

from flask import Blueprint, render_template

from ..bridge import formats, sheets
from .collect import collecting
from .exploration import Exploration, NotReady

blueprint = Blueprint("checks", __name__)
_MOST_LISTED = 100


class Suspect(NamedTuple):
    """A number that looks like a typo."""

    key: tuple[int, int]
    name: str
    number: formats.Number
    implied: float


@blueprint.get("/checks")
def show() -> str:
    """The tab. The gaps to collect may follow later."""
    sheet = Exploration()
    if not sheet.is_current:  # A suspect value may have been corrected already.
        raise NotReady(sheet.fit)
    model = sheet.insights.model
    suspects = _suspects(sheet)
    return render_template(
        "tabs/checks.html",
        table=sheet.table,
        suspects=[_shown(sheet, suspect) for suspect in suspects[:_MOST_LISTED]],
        suspect_count=len(suspects),
        confirmed=list(_confirmed(sheet.table)),
        too_few=model.accuracy.verdict == "too_few",
        collect=collecting(sheet),
    )


def _suspects(sheet: Exploration) -> list[Suspect]:
    """All that the fit has left out as typos, the likeliest first. In records, that may be one answer of a cell."""
    table = sheet.table
    if table.records:
        lines = sheet.fit.doubted_lines(table).values()
        return [
            Suspect((line.row, line.column), sheets.line_name(table, line), line.entry, implied)
            for line, implied in lines
            if isinstance(line.entry, formats.Number)
        ]
    implied = sheet.fit.suspects()
    entries = table.entries_at(implied)
    return [
        Suspect(key, sheets.cell_name(table, key), entry, implied[key])
        for key, entry in entries.items()
        if isinstance(entry, formats.Number)
    ]


def _shown(sheet: Exploration, suspect: Suspect) -> dict[str, Any]:
    table = sheet.table
    return {
        "key": suspect.key,
        "name": suspect.name,
        "figure": formats.show_number(suspect.number, table.settings.decimal),
        "expected": sheet.style(suspect.key).roughly(suspect.implied),
        "slip": _slip(suspect.number.value, suspect.implied),
        "is_one_of_several": bool(table.records) and len(table.lines_at([suspect.key])[suspect.key]) > 1,
    }


def _confirmed(table: sheets.Table) -> Iterator[dict[str, Any]]:
    for key, entry in table.entries_at(sorted(table.confirmed)[:_MOST_LISTED]).items():
        if isinstance(entry, formats.Number):
            figure = formats.show_number(entry, table.settings.decimal)
            yield {"key": key, "name": sheets.cell_name(table, key), "figure": figure}


def _slip(value: float, implied: float) -> str:
    """The slipped decimal point that would explain a value, if one does."""
    if value * implied <= 0:
        return ""
    digits = math.log10(value / implied)
    if not 1 <= abs(round(digits)) <= 6 or abs(digits - round(digits)) > 0.2:
        return ""
    return f"It may be {10 ** abs(round(digits)):,} times too {'large' if digits > 0 else 'small'}."
