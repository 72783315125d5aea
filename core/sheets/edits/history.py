"""Edits that go back in time. They add to the log like any other, so nothing is ever lost."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Protocol

from ...errors import InputError
from ...formats import check_lines
from ..axis import is_given
from ..differences import Namer, differences
from ..steps import HoldCells, Insert, Rename, Replace, SetCells, Step, Transpose
from ..table import Table
from .draft import Draft

_UNDID = "Undid: "
_REDID = "Redid: "


class PastChange(Protocol):
    """A change as the log gives it back."""

    @property
    def revision(self) -> int: ...
    @property
    def made_at(self) -> float: ...
    @property
    def author(self) -> str: ...
    @property
    def page(self) -> str: ...
    @property
    def summary(self) -> str: ...
    @property
    def steps(self) -> list[Step]: ...


class History(Protocol):
    """What edits read from a sheet's log."""

    def find(self, change_id: str) -> PastChange | None: ...
    def since(self, revision: int) -> Sequence[PastChange]: ...
    def by_others(self, page: str, since: int) -> Sequence[PastChange]: ...
    def table_at(self, revision: int) -> Table: ...


def undo(draft: Draft, history: History, change_id: str) -> str:
    """Apply a change's inverse, except where someone has since changed the same thing. Redo undoes an undo."""
    target = history.find(change_id)
    if target is None:
        raise InputError("There is nothing to undo.")
    changes = history.since(target.revision)
    later = [step for change in changes for step in change.steps]
    inverses = [step.inverse() for step in reversed(target.steps)]
    is_whole = True
    with draft.transposed_if(sum(map(_swaps_sides, later)) % 2 == 1):
        for wanted in inverses:
            possible = wanted.rebased(draft.table)
            if isinstance(possible, Rename):
                possible = _keeping_names(possible, draft.table, [each for each in changes if each.page != target.page])
            draft.take(possible)
            is_whole &= possible.extent >= wanted.extent
        _return_cells(draft, inverses, later)
    if any(isinstance(step, Replace) for step in inverses):
        draft.for_ledger.restored = target.revision - 1
    check_lines(*draft.table.shape)
    if not is_whole:
        draft.remarks.append(_what_was_left(draft, inverses, target.summary))
    prefix = _REDID if target.summary.startswith(_UNDID) else _UNDID
    return prefix + target.summary.removeprefix(_UNDID).removeprefix(_REDID)


def restore(draft: Draft, history: History, revision: int) -> str:
    """Put an earlier version in place of the whole table. The threshold stays: to lift it is a choice of its own."""
    table = history.table_at(revision)
    settings = replace(table.settings, threshold=draft.table.settings.threshold)
    draft.take(Replace(draft.table, replace(table, settings=settings)))
    draft.for_ledger.restored = revision
    return f"Restored version {revision}"


def _keeping_names(step: Rename, table: Table, others: Sequence[PastChange]) -> Rename:
    """A line does not lose its name while it holds what colleagues typed under that name."""
    steps = [each for change in others for each in change.steps if isinstance(each, SetCells)]
    filled = table.used(step.side) & {line for each in steps for key in each.cells for line in key}
    return Rename(step.side, [label for label in step.labels if label[0] not in filled or not is_given(label[2])])


def _what_was_left(draft: Draft, inverses: Sequence[Step], summary: str) -> str:
    undone = differences(draft.steps)
    left = [field for field in differences(inverses) if field not in undone]
    names = Namer(draft.table, inverses)
    examples = ", ".join(map(names.field, left[:3])) + (f" and {len(left) - 3:,} more" if len(left) > 3 else "")
    outcome = "Only part of this was undone" if draft.steps else "This was not undone"
    return f"{outcome}: {summary}. What later changes touched was left as it is{f': {examples}' if left else ''}."


def _return_cells(draft: Draft, inverses: Sequence[Step], later: Sequence[Step]) -> None:
    """Where a row and a column were both deleted, their shared cell comes back with the second of them."""
    table = draft.table
    back = {line for step in draft.steps if isinstance(step, Insert) for _, line, _ in step.lines}
    waiting = {key: entry for step in later if isinstance(step, HoldCells) for key, entry in step.cells.items()}
    waiting = {key: entry for key, entry in waiting.items() if not back.isdisjoint(key)}
    ready = {key: entry for key, entry in waiting.items() if all(map(table.side_of, key))}
    draft.set_cells({key if key[0] in table.rows else (key[1], key[0]): entry for key, entry in ready.items()})
    for step in inverses:
        if isinstance(step, SetCells):
            waiting |= {key: new for key, (_, new) in step.cells.items() if new and not back.isdisjoint(key)}
    draft.take(HoldCells({key: entry for key, entry in waiting.items() if not all(map(table.side_of, key))}))


def _swaps_sides(step: Step) -> bool:
    if isinstance(step, Replace):
        pairs = (step.old.rows, step.new.columns), (step.old.columns, step.new.rows)
        return any(line in new for old, new in pairs for line in old.ids)
    return isinstance(step, Transpose)
