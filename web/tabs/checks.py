"""The Checks tab: entered values to look at again, and gaps to collect next."""

import math
from collections.abc import Iterator
from typing import Any

from flask import Blueprint, render_template

from ..bridge import formats, sheets
from .collect import collecting
from .exploration import Exploration, NotReady

blueprint = Blueprint("checks", __name__)


@blueprint.get("/checks")
def show() -> str:
    """The tab. The gaps to collect may follow later."""
    sheet = Exploration()
    if not sheet.is_current:  # A suspect value may have been corrected already.
        raise NotReady(sheet.fit)
    model = sheet.insights.model
    return render_template(
        "tabs/checks.html",
        table=sheet.table,
        suspects=list(_suspects(sheet)),
        too_few=model.accuracy.verdict == "too_few",
        collect=collecting(sheet),
    )


def _suspects(sheet: Exploration) -> Iterator[dict[str, Any]]:
    implied = sheet.fit.suspects()
    for key, entry in sheet.table.entries_at(implied).items():
        if isinstance(entry, formats.Number):
            yield {
                "key": key,
                "name": sheets.cell_name(sheet.table, key),
                "figure": formats.show_number(entry, sheet.table.settings.decimal),
                "expected": sheet.style(key).roughly(implied[key]),
                "slip": _slip(entry.value, implied[key]),
                "confirmed": entry.mark == formats.Mark.CONFIRMED,
            }


def _slip(value: float, implied: float) -> str:
    """The slipped decimal point that would explain a value, if one does."""
    if value * implied <= 0:
        return ""
    digits = math.log10(value / implied)
    if not 1 <= abs(round(digits)) <= 6 or abs(digits - round(digits)) > 0.2:
        return ""
    return f"It may be {10 ** abs(round(digits)):,} times too {'large' if digits > 0 else 'small'}."
