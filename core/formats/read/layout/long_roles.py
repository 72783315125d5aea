"""Recognise a table with one line a cell, and find its three parts."""

import re
from collections import Counter
from itertools import takewhile

import numpy as np

from ....errors import InputError
from ...labels import is_date
from ...wording import listed
from ..findings import Findings
from .columns import ColumnProfile
from .wide_roles import date_parts, distinct_pairs, is_text, leading_keys, without_codes

LongRoles = tuple[list[int], list[int], list[int]]  # Row labels, column labels, values.
_NAMES = tuple(
    re.compile(rf"(?:{words})(?:[ _.-]?(?:id|name|no))?", re.IGNORECASE)
    for words in (
        "row|user|customer|viewer|reviewer|rater|reader|listener|member|critic|uid|用户",
        "col|column|item|movie|film|product|book|isbn|asin|song|joke|variable|物品",
        "value|(?:[a-z]+[ _-])?rating|ratings|stars|score|obs_value|评分",
    )
)
_DATED = re.compile(r"[XY]?(?:1[789]|20)\d\d|\d\d?[/.]\d\d?[/.]\d\d")
REPLICATE = re.compile(r"rep|replicate|block|plot|run|trial|seed|fold", re.IGNORECASE)
POSITION = re.compile(r"row|col|column|range", re.IGNORECASE)  # Of a plot in its field.
_ENOUGH_LINES = 20


def guess_long(columns: list[ColumnProfile], chosen: LongRoles, is_long: bool, findings: Findings) -> LongRoles | None:
    """None if the table seems wide, unless it is known to be long."""
    by_position = {column.position: column for column in columns}
    taken = {position for part in chosen for position in part}
    free = [column for column in columns if column.filled and column.position not in taken]
    rows, across, values = (
        part or [column.position for column in free if name.fullmatch(column.name)][:1]
        for part, name in zip(chosen, _NAMES, strict=True)
    )
    if not (rows and across and values):
        if chosen[2]:
            columns = [c for c in columns if c.position in taken or is_text(c) or c.is_time or c.is_named_as_code]
        filled = [column for column in columns if column.filled]
        is_guessed = not (is_long or any(chosen))
        if is_guessed:
            _check_has_values(filled, bool(rows and across), findings)
        is_long = is_long or (not chosen[0] and _seems_long(filled, findings))
        found = _by_content(free, chosen, findings) if is_long else _factorial(filled, findings) if is_guessed else None
        if not found and is_guessed and rows and across:
            found = _placed(filled, by_position[rows[0]], by_position[across[0]], findings)
        if not found:
            return None
        is_turned = found[1] == rows and not chosen[1]  # Users are the rows, whichever column they stand in.
        rows, across, values = (found[1], found[0], found[2]) if is_turned else found
    if len(values) > 1:
        raise InputError("A long table has one column of values.")
    down, along, within = (listed([_name(by_position, j) for j in part]) for part in (rows, across, values))
    findings.remarks.append(f"Read as a long table: rows from {down}, columns from {along}, values from {within}.")
    return rows, across, values


def are_ratings(columns: list[ColumnProfile]) -> bool:
    """Whether the headers name all three parts, as `user`, `item` and `rating` do."""
    return all(any(name.fullmatch(column.name) for column in columns) for name in _NAMES)


def _check_has_values(columns: list[ColumnProfile], are_named: bool, findings: Findings) -> None:
    """Refuse a list of who took what, with nothing to say how much."""
    keys = [column for column in columns[:4] if not column.is_timestamp]
    if len(keys) != 2 or len(columns) > 3 or keys[0].distinct == len(keys[0].codes):
        return
    lines = len(keys[0].codes)
    are_labels = all(is_text(key) or key.is_named_as_code or _NAMES[0].fullmatch(key.name) for key in keys)
    repeat = all(key.is_whole and key.distinct <= 0.8 * lines for key in keys) and distinct_pairs(*keys) == lines
    names = _names(keys)
    if (
        are_named
        or are_labels
        or (repeat and _NAMES[0].fullmatch(keys[0].name) and not _NAMES[2].fullmatch(keys[1].name))
    ):
        raise InputError(
            f"The file lists pairs of {names}, but the pairs have no values. Add a third column, such as a rating."
        )
    if repeat and lines >= _ENOUGH_LINES:
        findings.ask("layout", f"{names} could be values, or pairs of labels that have no values.")


def _placed(
    columns: list[ColumnProfile], down: ColumnProfile, across: ColumnProfile, findings: Findings
) -> LongRoles | None:
    """Columns that are named as a row and a column, and repeat, place a value wherever they stand in the file."""
    measures = _measures(columns, [down, across])
    if down.is_unique or across.is_unique or not measures or are_dated(measures):
        return None
    findings.ask("layout", f"Each line could be a row of the table, or one cell, placed by {_names([down, across])}.")
    return [down.position], [across.position], [measures[0].position]


def _factorial(columns: list[ColumnProfile], findings: Findings) -> LongRoles | None:
    """A trial or a pay scale: a few levels of each factor, which may be numbers, in most of their combinations."""
    if not 3 <= len(columns) <= 40 or len(columns[0].codes) < 6 or date_parts(columns):
        return None
    lines = len(columns[0].codes)
    varied = [column for column in columns if not column.is_constant]
    if varied and (varied[0].is_counter or varied[0].is_named_as_code or REPLICATE.fullmatch(varied[0].name)):
        varied = varied[varied[0].is_unique :]  # The plot's number.
    levelled = [c for c in varied if c.filled >= 0.9 * lines and 2 <= c.distinct <= 0.55 * lines]
    # The factors come first, unless there is only one column that can be the measure.
    factors = levelled if len(levelled) == len(varied) - 1 else list(takewhile(levelled.__contains__, varied[:-1]))
    factors = without_codes(factors[:6])
    measures = [c for c in varied if c not in factors and c.numbers > c.words and not c.is_named_as_code]
    treatments = [factor for factor in factors if not REPLICATE.fullmatch(factor.name)]
    treatments = treatments if len(treatments) > 1 else factors
    if len(factors) < 2 or not measures or are_dated(measures):
        return None
    down, across = treatments[:2]
    counts = np.unique(down.codes.astype(np.int64) << 32 | across.codes, return_counts=True)[1]
    is_crossed = len(counts) >= 0.6 * down.distinct * across.distinct
    is_balanced = (counts == np.median(counts)).mean() >= 0.7
    if not (is_crossed and is_balanced and measures[0].distinct > max(down.distinct, across.distinct)):
        return None
    if len(measures) > 3 and counts.max() == 1:  # A wide table whose rows have two labels.
        return None
    if len(factors) > 2 or len(measures) > 1 or counts.max() > 1 or lines < _ENOUGH_LINES:
        names = _names(factors)
        findings.ask("layout", f"{names} repeat, as the factors of a long table do. They could also be values.")
    return [down.position], [across.position], [measures[0].position]


def _name(columns: dict[int, ColumnProfile], position: int) -> str:
    return (position in columns and columns[position].name) or f"column {position + 1}"


def _names(columns: list[ColumnProfile]) -> str:
    return listed([column.name or f"column {column.position + 1}" for column in columns])


def are_dated(measures: list[ColumnProfile]) -> bool:
    """Whether several are headed by a year, a month or a step, as the columns of a wide table are."""
    shapes = Counter(re.sub(r"\d+", "1", column.name) for column in measures if re.search(r"\d", column.name))
    dated = sum(bool(_DATED.match(column.name)) or is_date(column.name) for column in measures)
    return dated > 1 or max(shapes.values(), default=0) > max(2, len(measures) / 2)


def _keys(columns: list[ColumnProfile]) -> list[ColumnProfile]:
    """Columns that could say where a value belongs: text, years and ids, and failing those, the first whole numbers."""
    varied = [column for column in columns if not column.is_constant and not column.is_timestamp]
    keys = [c for c in varied if is_text(c) or (c.is_whole and not c.is_counter and (c.is_time or c.is_named_as_code))]
    keys = without_codes(keys[:12])
    if len(keys) > 2:
        across = next((key for key in keys[1:] if key.is_time), keys[1])
        if distinct_pairs(keys[0], across) == len(across.codes):  # The others are flags, or say the same again.
            keys = [keys[0], across]
    spare = [column for column in varied[:-1] if column.is_whole and not column.is_counter and column not in keys]
    return sorted(keys + spare[: max(2 - len(keys), 0)], key=lambda column: column.position)


def _measures(columns: list[ColumnProfile], keys: list[ColumnProfile]) -> list[ColumnProfile]:
    found = [c for c in columns if c not in keys and not is_text(c) and c.numbers and not c.is_named_as_code]
    for aside in ("is_timestamp", "is_counter", "is_constant"):
        found = [column for column in found if not getattr(column, aside)] or found
    return found


def _seems_long(columns: list[ColumnProfile], findings: Findings) -> bool:
    if len(columns) < 3 or any(c.is_unique and not c.is_counter for c in leading_keys(columns)[:12]):
        return False
    if sum(not is_text(column) for column in columns) > 40:
        return False
    if (dates := date_parts(columns)) and (len(dates), len(columns)) != (2, 3):
        return False
    keys = _keys(columns)
    measures = _measures(columns, keys)
    lines = len(columns[0].codes)
    if len(keys) < 2 or not measures or any(key.is_unique for key in keys[:2]):
        return False
    is_plain = [is_text(key) or key.is_time or key.is_named_as_code for key in keys]
    if len(measures) > 1 and (not all(is_plain) or are_dated(measures)):
        return False
    if not all(is_plain):
        # Whole numbers may as well be values. As ids they repeat, but never as a pair.
        if distinct_pairs(*keys) < 0.95 * lines or max(key.distinct for key in keys) > 0.8 * lines:
            return False
        if lines < _ENOUGH_LINES:
            findings.ask("layout", f"Each line could be a row of the table, or one cell, placed by {_names(keys)}.")
    elif len(measures) > 1 or len(keys) > 2:
        findings.ask("layout", f"The file has labels in {_names(keys)}, and numbers in {_names(measures)}.")
    return True


def _by_content(free: list[ColumnProfile], chosen: LongRoles, findings: Findings) -> LongRoles:
    rows, across, values = chosen
    needed = [part for part in (rows, across) if not part]
    keys = _keys(free)
    if len(keys) < len(needed):
        keys = free[: len(needed)]
    if not values and len(needed) < 2:
        keys = [key for key in keys if is_text(key) or key.is_time] or keys[: len(needed)]
    measures = _measures(free, keys) or [column for column in free if column not in keys]
    if len(keys) < len(needed) or not (values or measures):
        raise InputError("A long table needs three columns: row labels, column labels and values.")
    if (not values and len(measures) > 1) or len(keys) > len(needed) > 0:
        findings.questions.setdefault("values", "The file has more columns than a long table needs.")
        if "layout" in findings.questions:
            del findings.questions["values"]
    if not across:
        along = next((key for key in keys if key.is_time), keys[1] if not rows else keys[0])
        across = [along.position]
        keys = [key for key in keys if key is not along]
    measures.sort(key=lambda column: bool(REPLICATE.fullmatch(column.name) or POSITION.fullmatch(column.name)))
    return rows or [keys[0].position], across, values or [measures[0].position]
