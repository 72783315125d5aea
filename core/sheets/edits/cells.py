"""Edits to what cells and labels hold. Each works on a draft and returns what it did, in words."""

from collections.abc import Sequence

from ...errors import InputError
from ...formats import (
    MAX_TEXT,
    Choices,
    Entry,
    Field,
    PastedBlock,
    Source,
    Text,
    checked_text,
    counted,
    examine,
    limit_of,
    read_entry,
    read_field,
    shortened,
)
from ..axis import LABELS, NOUNS, SIDES, Side
from ..settings import read_setting
from ..steps import Replace
from ..table import Key, Table, check_change
from ..wording import cell_name, entry_name, lines_name
from .draft import Draft
from .imports import import_table
from .merge import repeated_estimates, repeats_note


def type_text(draft: Draft, row: int, column: int, text: str) -> str:
    """Set one cell or label."""
    gone = [
        side for side, line in zip(SIDES, (row, column), strict=True) if line and line not in draft.table.axis(side)
    ]
    if len(gone) == 2:
        raise InputError(f"“{shortened(text)}” was not saved: the table was replaced, or its row and column deleted.")
    if gone:
        raise InputError(f"“{shortened(text)}” was not saved: its {NOUNS[gone[0]].lower()} has been deleted.")
    before = draft.shown
    if (row == LABELS) != (column == LABELS) and (joined := _join(draft, SIDES[row == LABELS], row or column, text)):
        return joined
    draft.write(_write_labels(draft, [row], [column], [[text]], before.settings.decimal))
    if row == column == LABELS:
        return f"Set the corner label to “{shortened(text)}”"
    if LABELS in (row, column):
        side = SIDES[row == LABELS]
        line = row or column
        return f"Renamed {lines_name(before, side, [line])} to “{shortened(draft.table.axis(side).label(line))}”"
    key = (row, column)
    old, new = (entry_name(table, table.entries_at([key])[key]) for table in (before, draft.shown))
    return f"Changed {cell_name(before, key)} from {old} to {new}"


def _join(draft: Draft, side: Side, line: int, label: str) -> str:
    """Where cells hold several answers, a row or column that is given another's label is a second spelling of it.

    Its answers move there. Gives "" if that is not the case.
    """
    table = draft.table
    axis = table.axis(side)
    target = next((other for other, name in axis.lines() if name == label.strip() and other != line), None)
    cells = table.combined
    if target is None or cells is None or cells.sizes.max(initial=0) < 2 or (cells.counts != cells.sizes).any():
        return ""
    records = table.as_records()
    is_moved = records.lines[side.removesuffix("s")] == line
    if not is_moved.any():
        return ""
    check_change(int(is_moved.sum()))
    moved = records.unpacked(is_moved).items()
    draft.set_lines(
        {key: each._replace(row=target) if side == "rows" else each._replace(column=target) for key, each in moved}
    )
    draft.delete(side, [line])
    summary = f"Moved the answers of {lines_name(table, side, [line])} into “{shortened(axis.label(target))}”"
    draft.remarks.append(f"{summary}. Undo parts them again.")
    return summary


def clear(draft: Draft, rows: list[int], columns: list[int]) -> str:
    """Turn a block of cells into gaps."""
    held = draft.shown.entries(rows, columns)
    draft.set_cells(dict.fromkeys(held))
    if len(held) == 1:
        [(key, entry)] = held.items()
        return f"Changed {cell_name(draft.shown, key)} from {entry_name(draft.table, entry)} to a gap"
    return f"Cleared {counted(len(held), 'cell')}"


def paste(
    draft: Draft, rows: list[int], columns: list[int], text: str, height: int, width: int, decimal: str, clipboard: str
) -> str:
    """Write copied cells onto these lines, adding more if they run out. One value fills `height` by `width` cells.

    `decimal` is the mark of the Gapsheet that they were copied from, if they were.
    """
    table = draft.table
    rows = list(dict.fromkeys(rows))
    columns = list(dict.fromkeys(columns))
    pasted = PastedBlock.of(text, clipboard)
    may_be_table = _is_blank(table) and _may_have_labels(pasted.texts, rows, columns)
    if may_be_table and (source := _whole_table(draft, text, decimal, clipboard)):
        return _adopt(draft, source, pasted.texts, rows, columns)
    top, left = (int(ids[:1] == [LABELS]) for ids in (rows, columns))
    mark = decimal or pasted.decimal_mark(table.settings.decimal, table.numbers["value"], top, left)
    block = pasted.fields
    if len(block) == len(block[0]) == 1:
        block = [block[0] * min(width, max(len(columns), 1))] * min(height, max(len(rows), 1))
    check_change(sum(map(len, block)))
    targets = []
    for side, ids, needed in zip(SIDES, (rows, columns), (len(block), max(map(len, block))), strict=True):
        if any(line != LABELS and line not in table.axis(side) for line in ids[:needed]):
            raise InputError(
                f"“{shortened(text)}” was not pasted: a {NOUNS[side].lower()} in its way has been deleted. Paste again."
            )
        targets.append(ids[:needed] + draft.append(side, [""] * (needed - len(ids))))
    entries = _write_labels(draft, targets[0], targets[1], block, read_setting("decimal", mark))
    repeats = repeated_estimates(draft.shown, draft.estimates, entries) if draft.estimates and not decimal else set()
    draft.write({key: entry for key, entry in entries.items() if key not in repeats})
    draft.remarks += [*pasted.remarks, *[repeats_note(len(repeats))] * bool(repeats)]
    return f"Pasted {counted(sum(map(len, block)), 'cell')}"


def _may_have_labels(block: list[list[str]], rows: list[int], columns: list[int]) -> bool:
    """Bare numbers and limits are values, unless pasted at the corner. Limits beside a blank corner may be bands."""
    edges = [*block[0], *(line[0] for line in block)]
    texts = [entry for entry in map(_read_either_way, edges) if isinstance(entry, Text)]
    is_bare = not texts or (all(map(limit_of, texts)) and bool(block[0][0].strip()))
    return rows[:1] == columns[:1] == [LABELS] or not is_bare


def _read_either_way(text: str) -> Entry:
    """Under whichever decimal mark makes it a number."""
    entry = read_entry(text[:MAX_TEXT])
    return read_entry(entry.text, ",") if isinstance(entry, Text) and not limit_of(entry) else entry


def _adopt(draft: Draft, source: Source, block: list[list[str]], rows: list[int], columns: list[int]) -> str:
    """Make `source` the sheet. If it is just what the page showed, its lines keep the ids that later edits name."""
    summary = import_table(draft, source)
    shown_labels = [[line[0].strip() for line in block[1:]], [label.strip() for label in block[0][1:]]]
    shown_ids = [rows[1 : len(block)], columns[1 : len(block[0])]]
    is_as_shown = shown_labels == [source.rows, source.columns] and tuple(map(len, shown_ids)) == source.shape
    if is_as_shown and rows[:1] == columns[:1] == [LABELS] and set(rows[1:]).isdisjoint(columns):
        draft.retake([Replace(draft.start, draft.table.with_ids(*shown_ids))])
    return summary


def _is_blank(table: Table) -> bool:
    labelled = any(not label.startswith(f"{NOUNS[side]} ") for side in SIDES for label in table.axis(side).labels)
    return not (len(table.numbers) or table.texts or labelled or table.layers)


def _whole_table(draft: Draft, text: str, decimal: str, clipboard: str) -> Source | None:
    """The table in `text`, if it comes with labels of its own on both sides."""
    reading = examine(text, Choices(decimal=decimal), draft.table.to_source(), clipboard)
    if not (
        reading.sections and reading.sections.header and reading.roles and reading.roles.row_labels and reading.source
    ):
        return None
    if reading.questions:
        raise InputError(
            f"Nothing was pasted. {next(iter(reading.questions.values()))} Paste it into Import to choose."
        )
    draft.remarks += [*reading.doubts.values(), *reading.remarks]
    return reading.source


def _write_labels(
    draft: Draft, rows: Sequence[int], columns: Sequence[int], block: Sequence[Sequence[Field]], decimal: str
) -> dict[Key, Entry]:
    """Write the part of a block that lies on the labels, and return the entries for its other cells."""
    entries: dict[Key, Entry] = {}
    row_labels = {}
    column_labels = {}
    for row, line in zip(rows, block, strict=True):
        for column, field in zip(columns, line, strict=False):
            text = field if isinstance(field, str) else field[0]
            if row == column == LABELS:
                draft.set_setting("corner", checked_text(text))
            elif row == LABELS:
                column_labels[column] = text
            elif column == LABELS:
                row_labels[row] = text
            else:
                entries[row, column] = read_field(field, decimal)
    draft.rename("rows", row_labels)
    draft.rename("columns", column_labels)
    return entries
