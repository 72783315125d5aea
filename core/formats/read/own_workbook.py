"""What Gapsheet put into a workbook. Its estimates come back as gaps, but a number typed over one is data.

An estimate has two marks that follow it through any sorting, renaming or moving: its font's colour, and its value,
which a hidden worksheet repeats.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from ..entries import Mark
from ..recipe import Recipe, checksum
from ..source import Place, Source
from ..wording import counted
from ..write.workbook import COLOURS, DECIMAL_COMMA, LEGEND
from .choices import column_letters
from .files.workbook import Workbook
from .files.workbook_process import Contents
from .findings import Findings

_ESTIMATES = {COLOURS["estimate"], COLOURS["weak"]}
_MARKS = {COLOURS["left out"]: Mark.LEFT_OUT, COLOURS["confirmed"]: Mark.CONFIRMED}


def clear_estimates(book: Workbook, findings: Findings) -> None:
    """Empty the cells of the worksheet that hold estimates."""
    table = book.contents
    record = book.sheets.get("Estimates") if book.name != "Estimates" else None
    tinted = {place for place, look in enumerate(table.looks) if _colour(look.colour) in _ESTIMATES}
    if not (record or tinted):
        return
    recorded = {_rounded(value) for _, value in _numbers(record)} if record else set()
    by_label = {_labels(record, place): _rounded(value) for place, value in _numbers(record)} if record else {}
    rows = {row for row, _ in by_label}
    columns = {column for _, column in by_label}
    estimates = []
    unsure = []
    for (i, j), value in _numbers(table):
        is_tinted = table.look_of[i][j] in tinted
        if float(f"{value:.10g}") != _rounded(value):  # More digits than anyone types.
            is_estimate = is_tinted or _rounded(value) in recorded
        elif record and book.name not in ("Low", "High", "Limits"):
            row, column = _labels(table, (i, j))
            is_known = row in rows and column in columns
            is_recorded = by_label.get((row, column)) == _rounded(value)
            is_estimate = is_recorded or (is_tinted and not is_known and _rounded(value) in recorded)
        else:
            is_estimate = is_tinted
            unsure += [f"{column_letters(j)}{i + 1}"] * is_tinted
        estimates += [(i, j)] * is_estimate
    for i, j in estimates:
        table.lines[i][j] = ""
    if estimates:
        findings.asides.append(f"Turned {counted(len(estimates), 'estimate')} back into gaps.")
    if unsure:
        findings.remarks.append(
            f"The look of an estimate is on {counted(len(unsure), 'round number')}, the first in {unsure[0]}. "
            "If you typed one yourself, clear its formatting to keep it."
        )


def holds_every_layer(book: Workbook, findings: Findings) -> bool:
    """Whether the worksheet is an export's list of cells. What was typed into its Table would be lost, so that asks."""
    recipe = next(filter(None, map(Recipe.of, book.contents.lines[0] if book.contents.lines else [])), None)
    table = book.sheets.get("Table")
    if recipe and table and abs(checksum(number for _, number in _numbers(table)) - recipe.table) > 1e-7:
        findings.ask(
            "worksheet",
            f"Numbers have been changed in the worksheet “Table”, but only “{book.name}” holds every layer, count and "
            "fact. One of the two can be read.",
        )
    return recipe is not None


def marks(table: Contents, shape: tuple[int, int]) -> NDArray[np.uint8] | None:
    """For each cell, whether it looks left out or confirmed."""
    mark_of = {place: _MARKS[c] for place, look in enumerate(table.looks) if (c := _colour(look.colour)) in _MARKS}
    if not mark_of:
        return None
    found = np.zeros(shape, np.uint8)
    for row, looks in enumerate(table.look_of):
        found[row, : len(looks)] = [mark_of.get(look, Mark.NONE) for look in looks]
    return found


def is_in_place(book: Workbook) -> bool:
    """Whether the table has only labels that it was written with, where they were written."""
    if "Estimates" not in book.sheets:
        return False
    sides = [
        [{*(lines[0] if lines else [])} - {""}, {line[0] if line else "" for line in lines[1:]}]
        for lines in (book.contents.lines, book.sheets["Estimates"].lines)
    ]
    return all(now and now <= written for now, written in zip(*sides, strict=True))


def with_notes(source: Source, book: Workbook) -> Source:
    """The title, description and decimal mark, from the worksheet of notes."""
    notes = [str(line[0]) for line in book.sheets["Notes"].lines if line] if "Notes" in book.sheets else []
    title, description, *_ = [*notes[: notes.index(LEGEND) if LEGEND in notes else 1], "", ""]
    decimal = "," if DECIMAL_COMMA in notes else source.decimal
    return replace(source, title=title or source.title, description=description or source.description, decimal=decimal)


def _colour(text: str) -> str:
    return f"#{text.upper()}"


def _rounded(value: float) -> float:
    """Spreadsheets save fifteen digits."""
    return float(f"{float(f'{value:.15g}'):.13g}")


def _numbers(contents: Contents) -> Iterator[tuple[Place, float]]:
    for i, line in enumerate(contents.lines):
        yield from (((i, j), value) for j, value in enumerate(line) if not isinstance(value, str))


def _labels(contents: Contents, place: Place) -> tuple[str | float, str | float]:
    header = contents.lines[0]
    return contents.lines[place[0]][0], header[place[1]] if place[1] < len(header) else ""
