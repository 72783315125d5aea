"""What the page says of the lines behind a cell, and of a table's layers and facts."""

import math
from dataclasses import dataclass
from typing import NamedTuple

from flask import request

from ..bridge import formats, jobs, sheets

_MOST_FILTER_VALUES = 300


def count_text(count: float) -> str:
    """A cell's n in the little room beside its figure: 7, 1.2k or 35k."""
    for size, suffix in ((1e6, "m"), (1e3, "k")):
        if count >= size * 0.9995:
            return f"{count / size:.{int(count < 9.95 * size)}f}{suffix}"
    return f"{count:.0f}" if count >= 1 else f"{count:.1g}"


def fact_choices(table: sheets.Table) -> dict[str, list[str]]:
    """The values of each fact that has few enough to choose among."""
    values = {
        fact.name: {fact.values.get(line, "") for line in table.axis(fact.side).ids} - {""} for fact in table.facts
    }
    return {
        name: sorted(found, key=formats.natural_order)
        for name, found in values.items()
        if 0 < len(found) <= _MOST_FILTER_VALUES
    }


def facts_of(table: sheets.Table, line: int) -> str:
    """As in "Sector: public. State: TX."."""
    return " ".join(f"{fact.name}: {fact.values[line]}." for fact in table.facts if line in fact.values)


class Measurement(NamedTuple):
    """A cell of lines, in words. The best estimate and its range are empty while there is none."""

    figure: str
    basis: str  # As in "the median of 7 answers".
    best: str
    span: str
    doubt: str  # Of one answer among several.


def measurement(table: sheets.Table, fit: jobs.Fit, key: tuple[int, int]) -> Measurement | None:
    """None for a plain table, and for a cell with no number."""
    number = table.entries_at([key])[key]
    if not (table.records and isinstance(number, formats.Number)):
        return None
    block = sheets.Block(table, None if fit.running else fit.estimates, key[:1], key[1:])
    style = table.style_at(key, formats.asked_places(request.args))
    value, low, high = (float(part[0, 0]) for part in (block.best.values, block.best.low, block.best.high))
    size = int(block.sizes[0, 0])
    count = float(block.counts[0, 0])
    if table.hidden_below and count >= table.hidden_below:
        basis = f"the rounded {table.settings.statistic} of {count:,.10g} answers"
    elif size > 1:
        parts = formats.counted(size, "answer") if count == size else formats.counted(size, "figure")
        basis = f"the {table.settings.statistic} of {parts}" + (f" (n = {count:,.10g})" if count > size else "")
    elif errors := [line.error for line in table.lines_at([key])[key].values() if line.error]:
        basis = f"with a standard error of {style.roughly(errors[0], 3)}"
    else:
        basis = "as entered" if math.isnan(count) else "from one answer" if count == 1 else f"with n = {count:,.10g}"
    wild = [sheets.entry_name(table, line.entry) for line, _ in fit.doubted_lines(table).values() if line[:2] == key]
    return Measurement(
        formats.show_number(number, style.decimal, exact=size == 1),
        basis,
        "" if math.isnan(value) else style.estimate(value, low, high),
        "" if math.isnan(low) else style.span(value, low, high),
        f"The best estimate sets aside {' and '.join(wild[:2])}, far from the rest." if wild and size > 1 else "",
    )


@dataclass(frozen=True)
class Answer:
    """A line as the Answers dialog shows it."""

    id: int
    text: str
    count: str
    labels: str  # Those that the view does not already say.
    mark: str  # "left_out", "confirmed" or "none"
    doubt: str  # What the rest implies, if it looks wrong.


def answers_at(
    table: sheets.Table, fit: jobs.Fit, key: tuple[int, int], start: int, most: int
) -> tuple[list[Answer], int]:
    """Some of a cell's numbers, the doubtful first and then from high to low, and how many it has."""
    doubted = fit.doubted_lines(table)
    numbers = [
        (at, line, line.entry)
        for at, line in table.lines_at([key])[key].items()
        if isinstance(line.entry, formats.Number)
    ]
    numbers.sort(key=lambda item: (item[0] not in doubted, -item[2].value, item[0]))
    style = table.style_at(key)
    said = dict(enumerate(table.view.layer))

    def written(value: float | None) -> str:
        return formats.show_number(formats.Number(round(value, 10)), style.decimal) if value else ""

    answers = [
        Answer(
            id=line_id,
            text=" ± ".join(
                filter(None, [formats.show_number(number, style.decimal, exact=True), written(line.error)])
            ),
            count=written(line.weight),
            labels=" · ".join(label for place, label in enumerate(line.labels) if label and not said.get(place)),
            mark=formats.Mark(number.mark).name.lower(),
            doubt=style.roughly(doubted[line_id][1]) if line_id in doubted else "",
        )
        for line_id, line, number in numbers[start : start + most]
    ]
    return answers, len(numbers)
