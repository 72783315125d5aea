"""The Checks tab: entered values to look at again, and gaps to collect next."""

import math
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
    line: int | None = None  # Its id among the records.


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
        **_confirmed(sheet.table),
        too_few=model.accuracy.verdict == "too_few",
        collect=collecting(sheet),
    )


def _suspects(sheet: Exploration) -> list[Suspect]:
    """All that the fit has left out as typos, the likeliest first. In records, that may be one answer of a cell."""
    table = sheet.table
    if table.records:
        lines = sheet.fit.doubted_lines(table)
        return [
            Suspect((line.row, line.column), sheets.line_name(table, line), line.entry, implied, line_id)
            for line_id, (line, implied) in lines.items()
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
        "line": suspect.line,
    }


def _confirmed(table: sheets.Table) -> dict[str, Any]:
    """The first of the values, or of the answers, that someone has said are right, and how many there are."""
    items: list[dict[str, Any]]
    if records := table.records:
        is_confirmed = (records.lines["mark"] == formats.Mark.CONFIRMED) & records.in_layer(table.view.layer)
        count = int(is_confirmed.sum())
        items = [
            {"key": line[:2], "name": sheets.line_name(table, line), "entry": line.entry, "line": line_id}
            for line_id, line in table.lines_by_id(records.lines["id"][is_confirmed][:_MOST_LISTED].tolist()).items()
        ]
    else:
        count = len(table.confirmed)
        entries = table.entries_at(sorted(table.confirmed)[:_MOST_LISTED])
        items = [{"key": key, "name": sheets.cell_name(table, key), "entry": entry} for key, entry in entries.items()]
    confirmed = [item | {"figure": sheets.entry_name(table, item["entry"])} for item in items]
    return {"confirmed": confirmed, "confirmed_count": count}


def _slip(value: float, implied: float) -> str:
    """The slipped decimal point that would explain a value, if one does."""
    if value * implied <= 0:
        return ""
    digits = math.log10(value / implied)
    if not 1 <= abs(round(digits)) <= 6 or abs(digits - round(digits)) > 0.2:
        return ""
    return f"It may be {10 ** abs(round(digits)):,} times too {'large' if digits > 0 else 'small'}."
