"""What Gapsheet put into a workbook. Its estimates come back as gaps, but a number typed over one is data.

An estimate has two marks that follow it through any sorting, renaming or moving: its font's colour, and its value,
which a hidden worksheet repeats.
"""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from ..entries import Mark
from ..recipe import Recipe, checksum
from ..source import Source
from ..wording import counted
from ..write.workbook import COLOURS, DECIMAL_COMMA, LEGEND
from .choices import column_letters
from .fields import Flags
from .files.workbook import Workbook
from .files.worksheet import Worksheet
from .findings import Findings

_ESTIMATES = {COLOURS["estimate"], COLOURS["weak"]}
_MARKS = {COLOURS["left out"]: Mark.LEFT_OUT, COLOURS["confirmed"]: Mark.CONFIRMED}
_TOLERANCE = 1e-13  # Relative. Spreadsheets save fifteen digits.


def clear_estimates(book: Workbook, findings: Findings) -> None:
    """Empty the cells of the worksheet that hold estimates."""
    table = book.contents
    record = book.sheets.get("Estimates") if book.name != "Estimates" else None
    is_tinted = table.by_look([_colour(look.colour) in _ESTIMATES for look in table.looks]).astype(bool)
    if not (record or is_tinted.any()):
        return
    numbers = table.numbers
    is_long = _are_long(numbers)
    is_recorded = np.zeros(numbers.shape, bool)
    if record:
        is_in_doubt = is_long != is_tinted
        is_recorded[is_in_doubt] = _are_among(numbers[is_in_doubt], record.numbers)
    unsure = np.empty((0, 2), np.intp)
    if record and book.name not in ("Low", "High", "Limits"):
        recorded, is_known = _by_labels(record, table)
        if_round = _are_same(numbers, recorded) | (is_tinted & ~is_known & is_recorded)
    else:
        if_round = is_tinted
        unsure = np.argwhere(is_tinted & ~is_long & ~np.isnan(numbers))
    is_estimate = np.where(is_long, is_tinted | is_recorded, if_round) & ~np.isnan(numbers)
    numbers[is_estimate] = np.nan
    if is_estimate.any():
        findings.asides.append(f"Turned {counted(int(is_estimate.sum()), 'estimate')} back into gaps.")
    if len(unsure):
        first = f"{column_letters(unsure[0, 1])}{unsure[0, 0] + 1}"
        findings.remarks.append(
            f"The look of an estimate is on {counted(len(unsure), 'round number')}, the first in {first}. "
            "If you typed one yourself, clear its formatting to keep it."
        )


def holds_every_layer(book: Workbook, findings: Findings) -> bool:
    """Whether the worksheet is an export's list of cells. What was typed into its Table would be lost, so that asks."""
    recipe = next(filter(None, map(Recipe.of, book.contents.labels("columns"))), None)
    table = book.sheets.get("Table")
    if recipe and table and abs(checksum(table.numbers[~np.isnan(table.numbers)].tolist()) - recipe.table) > 1e-7:
        findings.ask(
            "worksheet",
            f"Numbers have been changed in the worksheet “Table”, but only “{book.name}” holds every layer, count and "
            "fact. One of the two can be read.",
        )
    return recipe is not None


def marks(table: Worksheet) -> NDArray[np.uint8] | None:
    """For each cell, whether it looks left out or confirmed."""
    found = table.by_look([_MARKS.get(_colour(look.colour), Mark.NONE) for look in table.looks])
    return found.astype(np.uint8) if found.any() else None


def is_in_place(book: Workbook) -> bool:
    """Whether the table has only labels that it was written with, where they were written."""
    if "Estimates" not in book.sheets:
        return False
    sides = [
        [{*sheet.labels("columns")} - {""}, {*sheet.labels("rows")[1:]}]
        for sheet in (book.contents, book.sheets["Estimates"])
    ]
    return all(now and now <= written for now, written in zip(*sides, strict=True))


def with_notes(source: Source, book: Workbook) -> Source:
    """The title, description and decimal mark, from the worksheet of notes."""
    notes = [str(note) for note in book.sheets["Notes"].labels("rows") if note != ""] if "Notes" in book.sheets else []
    title, description, *_ = [*notes[: notes.index(LEGEND) if LEGEND in notes else 1], "", ""]
    decimal = "," if DECIMAL_COMMA in notes else source.decimal
    return replace(source, title=title or source.title, description=description or source.description, decimal=decimal)


def _colour(text: str) -> str:
    return f"#{text.upper()}"


def _are_same(numbers: NDArray[np.float64], others: NDArray[np.float64]) -> Flags:
    with np.errstate(over="ignore"):
        return np.abs(numbers - others) <= _TOLERANCE * np.abs(others)


def _are_long(numbers: NDArray[np.float64]) -> Flags:
    """Which have more than ten digits, which is more than anyone types."""
    with np.errstate(all="ignore"):
        digits = numbers / 10 ** (np.floor(np.log10(np.abs(numbers))) - 9)
        is_finite: Flags = np.isfinite(digits)
        return is_finite & ~_are_same(digits, np.rint(digits))


def _are_among(numbers: NDArray[np.float64], others: NDArray[np.float64]) -> Flags:
    known = np.append(np.sort(others[~np.isnan(others)]), np.nan)
    after = np.searchsorted(known, numbers)
    return _are_same(numbers, known[after]) | _are_same(numbers, known[after - 1])


def _by_labels(record: Worksheet, table: Worksheet) -> tuple[NDArray[np.float64], Flags]:
    """For each cell of the table, the record's number under the same labels, and whether both labels have any there."""
    lines = []
    for side, across in (("rows", 1), ("columns", 0)):
        has_numbers = np.count_nonzero(~np.isnan(record.numbers), across) > 0
        line_of = {label: line for line, label in enumerate(record.labels(side)) if has_numbers[line]}
        lines.append(np.array([line_of.get(label, -1) for label in table.labels(side)], np.intp))
    rows, columns = np.ix_(*lines)
    return np.pad(record.numbers, (0, 1), constant_values=np.nan)[rows, columns], (rows >= 0) & (columns >= 0)
