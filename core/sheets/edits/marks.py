"""Edits to what takes part in the fit. Each works on a draft and returns what it did, in words."""

from itertools import product

from ...errors import InputError
from ...formats import ABSENT, Entry, Mark, Number, counted
from ..axis import Side
from ..settings import read_limit
from ..table import Key
from ..wording import cell_name, entry_name, lines_name
from .draft import Draft
from .lines import present

MAX_ABSENT = 200_000
MARKS = {"left_out": Mark.LEFT_OUT, "confirmed": Mark.CONFIRMED, "none": Mark.NONE}
SUMMARIES = {
    "left_out": "Left {} out of the fit",
    "confirmed": "Confirmed {}",
    "absent": "Marked {} as not existing",
    "none": "Put back {}",
}


def mark_cells(draft: Draft, rows: list[int], columns: list[int], mark: str) -> str:
    """Mark the numbers in a block or, as "absent", its gaps. "none" clears every mark there."""
    if mark not in SUMMARIES:
        raise InputError(f"There is no mark {mark!r:.40}.")
    rows = present(draft, "rows", rows)
    columns = present(draft, "columns", columns)
    held = draft.shown.entries(rows, columns)
    wanted: dict[Key, Entry]
    if mark == "absent":
        already = sum(text == ABSENT for text in draft.shown.texts.values())
        if already + len(rows) * len(columns) - len(held) > MAX_ABSENT:
            raise InputError(f"At most {MAX_ABSENT:,} gaps can be marked as not existing.")
        wanted = {key: ABSENT for key in product(rows, columns) if key not in held}
    else:
        wanted = {key: entry._replace(mark=MARKS[mark]) for key, entry in held.items() if isinstance(entry, Number)}
        wanted |= {key: None for key, entry in held.items() if entry == ABSENT and mark == "none"}
    changed = [key for key, entry in wanted.items() if entry != held.get(key)]
    if not changed:
        raise InputError(f"The selection holds no {'gap' if mark == 'absent' else 'cell'} that this would change.")
    draft.set_cells(wanted)
    name = cell_name(draft.shown, changed[0]) if len(changed) == 1 else counted(len(changed), "cell")
    return SUMMARIES[mark].format(name)


def put_back_gaps(draft: Draft) -> str:
    """Clear every mark of a gap as not existing."""
    keys = [key for key, text in draft.shown.texts.items() if text == ABSENT]
    if not keys:
        raise InputError("No gap is marked as not existing.")
    draft.set_cells(dict.fromkeys(keys))
    return SUMMARIES["none"].format(counted(len(keys), "gap"))


def limit_gaps(draft: Draft, rows: list[int], columns: list[int], text: str) -> str:
    """Write one limit into the gaps of a block."""
    limit = read_limit(text, draft.table.settings.decimal)
    rows = present(draft, "rows", rows)
    columns = present(draft, "columns", columns)
    held = draft.shown.entries(rows, columns)
    gaps = len(rows) * len(columns) - len(held)
    if not gaps:
        raise InputError("The selection holds no gap that this would change.")
    if gaps > MAX_ABSENT:
        raise InputError(f"At most {MAX_ABSENT:,} gaps can be given a limit at once.")
    draft.set_cells({key: limit for key in product(rows, columns) if key not in held})
    return f"Marked {counted(gaps, 'gap')} as withheld for being {entry_name(draft.table, limit)}"


def mark_lines(draft: Draft, side: Side, ids: list[int], left_out: bool) -> str:
    """Leave whole lines out of the fit, or fit them, even those that look like totals."""
    chosen = present(draft, side, ids)
    settings = draft.table.settings
    for name, joins in (("left_out", left_out), ("ordinary", not left_out)):
        lines = set(getattr(settings, name))
        draft.set_setting(name, sorted(lines.union(chosen) if joins else lines.difference(chosen)))
    return SUMMARIES["left_out" if left_out else "none"].format(lines_name(draft.table, side, chosen))
