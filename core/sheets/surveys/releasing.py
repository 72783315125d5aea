"""How the ledger follows a sheet: when it begins, and when waiting answers become a batch."""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import replace

import numpy as np

from ...estimate.numerics.arrays import Flags
from ...formats import natural_order
from ..axis import SIDES, Indices, locate
from ..edits.draft import Draft
from ..record_steps import KeepLines, SetLines
from ..settings import LIFTED
from ..steps import Replace, Step
from ..table import Table
from .ledger import MIXED, PUBLIC, SPENT, Ledger, Tally, cell_numbers, entries_of, places_of

_FEW_REPEATS = 4
_REPEATED_SHARE = 0.1
_REPEATED_SHARE_IN_LAYERS = 0.04  # Layers spread a survey over many more cells.
_CROWDED_SHARE = 0.02
_CROWD = 5


def first_ledger(table: Table) -> Ledger | None:
    """None unless the table is made of answers, or has been given a threshold."""
    if table.settings.threshold in (None, LIFTED) and not _is_survey(table):
        return None
    return _released(table, Ledger(order=_neutral_order(table)), is_first=True)


def next_ledger(ledger: Ledger | None, draft: Draft, restored: Ledger | None = None) -> Ledger | None:
    """The ledger after a planned change. A table from before an unrelated import brings back its own, `restored`."""
    table = draft.table
    notice = draft.for_ledger
    if ledger and _has_new_ids(draft):
        ledger = _renumbered(ledger, draft.start, table)
    ledger = ledger or restored or first_ledger(table)
    if notice.collects and not (ledger and ledger.is_collecting):
        ledger = replace(ledger or Ledger(entries_of(draft.start.as_records().lines, PUBLIC)), is_collecting=True)
    if ledger is None:
        return None
    if notice.added_labels:
        ledger = replace(ledger, added_labels=tuple(dict.fromkeys([*ledger.added_labels, *notice.added_labels])))
    if notice.sorted_ids:
        ledger = replace(ledger, order=tuple(dict.fromkeys([*ledger.order, *notice.sorted_ids])))
    if notice.starts_afresh:
        return _released(table, replace(ledger, entries=ledger.entries[ledger.entries["batch"] == PUBLIC]), True)
    return _released(table, _without_moved(ledger, draft.steps), is_first=False)


def _is_survey(table: Table) -> bool:
    """Whether lines without a count share their cells too often to be a few repeats."""
    if table.records is None or table.combined is None or table.combined.sizes.max(initial=0) < 2:
        return False
    lines = table.records.lines
    is_single = ~np.isnan(lines["value"]) & ~(lines["count"] > 1) & np.isnan(lines["error"])
    sizes = np.bincount(cell_numbers(places_of(table)[is_single]))
    share = sizes[sizes > 1].sum() / max(sizes.sum(), 1)
    if sizes.max(initial=0) >= _CROWD:
        return bool(share > _CROWDED_SHARE)
    if sizes.max(initial=0) <= 2 and sizes.sum() - len(sizes) <= _FEW_REPEATS:
        return bool(share >= 0.5)
    return bool(share > (_REPEATED_SHARE_IN_LAYERS if table.layers else _REPEATED_SHARE))


def _neutral_order(table: Table) -> tuple[int, ...]:
    """Labels stand as a file first names them. If it was sorted by its values, that would rank the answers."""
    values = table.as_records().lines["value"]
    steps = np.diff(values[~np.isnan(values)])
    if not steps.any() or ((steps < 0).any() and (steps > 0).any()):
        return ()
    lines = (sorted(table.axis(side).lines(), key=lambda line: natural_order(line[1])) for side in SIDES)
    return tuple(line for side in lines for line, _ in side)


def _released(table: Table, ledger: Ledger, is_first: bool) -> Ledger:
    """Batches for the cells that are due, and then for what waits in the thin layers of each row and column.

    While answers trickle in, that pooling waits for twice as many, or it would take each before its own cell filled.
    """
    threshold = table.settings.batch_size
    tally = Tally(table, ledger, threshold)
    if tally.is_new.sum() < threshold:
        return ledger
    ledger = _batched(tally, threshold, is_pooled=False)
    if table.layers:
        ledger = _batched(Tally(table, ledger, threshold), threshold * (1 if is_first else 2), is_pooled=True)
    return ledger


def _batched(tally: Tally, needed: int, is_pooled: bool) -> Ledger:
    """A new batch also takes in its cell's spent answers, and what is left of those of its batches that changed."""
    depth = 2 if is_pooled else None
    ledger = tally.ledger
    if np.bincount(cell_numbers(tally.places[tally.is_new, :depth])).max(initial=0) < needed:
        return ledger
    all_cells = cell_numbers(np.concatenate([tally.places, tally.batch_places])[:, :depth])
    cells, batch_cells = np.split(all_cells, [len(tally.places)])
    is_due = np.bincount(cells[tally.is_new], minlength=len(all_cells)) >= needed
    is_redone = is_due[batch_cells] & (tally.changed > 0)
    if is_pooled:
        is_redone &= (tally.batch_places == MIXED).any(1)
    dissolved = ledger.entries[is_redone[ledger.entries["batch"].clip(SPENT)]]
    dissolved["batch"] = SPENT
    joins = tally.is_answer & is_due[cells] & ((tally.batch_of == SPENT) | is_redone[tally.batch_of.clip(SPENT)])
    batches = len(tally.sizes) + np.unique(cells[joins], return_inverse=True)[1]
    return ledger.with_entries(dissolved).with_entries(entries_of(tally.lines[joins], batches))


def _without_moved(ledger: Ledger, steps: Sequence[Step]) -> Ledger:
    """An answer that is corrected into another cell leaves its value behind in its batch."""
    pairs = (item for step in steps if isinstance(step, SetLines) for item in step.lines.items())
    moved = [key for key, (old, new) in pairs if old and new and old[:3] != new[:3]]
    if not moved:
        return ledger
    left = ledger.entries[np.isin(ledger.entries["id"], moved) & (ledger.entries["batch"] > 0)]
    spent = entries_of(left, SPENT)
    left["id"] = ledger.unused_ids(len(left))
    return ledger.with_entries(np.concatenate([left, spent]))


def _has_new_ids(draft: Draft) -> bool:
    """An imported line's id is its place in the file, and a plain table's lines have none of their own."""
    if not any(isinstance(step, Replace | KeepLines) for step in draft.steps) and draft.table.records:
        return False
    old, new = (table.as_records().lines for table in (draft.start, draft.table))
    return not all(np.array_equal(old[name], new[name], equal_nan=True) for name in ("id", "value"))


def _renumbered(ledger: Ledger, old: Table, new: Table) -> Ledger | None:
    """Know answers again by their labels and values, so that a file with one line more brings one new answer.

    None if the new table has nothing to do with the old one.
    """
    ids = ledger.entries["id"]
    lines = new.as_records().lines
    matches = np.append(_matches(old, new), -1)
    is_matched = np.isin(np.arange(len(lines)), matches)
    at = locate(ids, lines["id"])
    is_back: Flags = np.append(lines["value"], np.nan)[at] == ledger.entries["value"]
    is_back &= ~np.append(is_matched, True)[at]
    if len(lines) and not (ledger.is_collecting or is_matched.any() or is_back.any()):
        return None
    match = matches[locate(ids, old.as_records().lines["id"])]
    entries = ledger.entries.copy()
    is_displaced = (match < 0) & ~is_back & ((at >= 0) | (entries["batch"] == PUBLIC))
    entries["id"][is_displaced] = ledger.unused_ids(int(is_displaced.sum()))
    entries["id"][match >= 0] = lines["id"][match[match >= 0]]
    has_order = any(new.side_of(line) for line in ledger.order)
    return replace(ledger, entries=entries, order=ledger.order if has_order else _neutral_order(new))


def _matches(old: Table, new: Table) -> Indices:
    """For each old line, the position of a new one with the same value under the same labels, or -1.

    Rows, columns and layers may have traded places, or a layer may have come or gone.
    """
    matches = np.full(len(old.as_records().lines), -1)
    is_free = np.ones(len(new.as_records().lines), bool)
    for depth in (None, 2):
        free = defaultdict(list)
        for place, content in reversed(_contents(new, is_free, depth)):
            free[content].append(place)
        for place, content in _contents(old, matches < 0, depth):
            if twins := free.get(content):
                matches[place] = twins.pop()
        is_free[matches[matches >= 0]] = False
    return matches


def _contents(table: Table, chosen: Flags, depth: int | None) -> list[tuple[int, Hashable]]:
    labels = [table.rows.labels, table.columns.labels, *(layer.labels for layer in table.layers)][:depth]
    places = places_of(table)[chosen].tolist()
    values = np.nan_to_num(table.as_records().lines["value"][chosen], nan=np.inf).tolist()
    return [
        (at, (value, frozenset(each[code] for each, code in zip(labels, place, strict=False))))
        for at, value, place in zip(np.flatnonzero(chosen).tolist(), values, places, strict=True)
    ]
