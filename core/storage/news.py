"""What has happened to a sheet since a page last looked."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from ..sheets.differences import Difference, Field, Namer, differences
from ..sheets.record_steps import SetLines
from ..sheets.steps import Delete, Replace, SetCells, SetSetting, Step
from ..sheets.table import Key, Table
from ..sheets.wording import first_few
from .log import Change, Log

_CHANGES_READ = 2000
_MOST_LISTED = 2000


@dataclass(frozen=True)
class News:
    """What a page needs, besides the new grid, to bring itself up to date."""

    applied: list[str] = field(default_factory=list)  # The ids of the changes, so that a page knows its own again.
    touched: list[Key] | None = field(default_factory=list)  # Every cell that changed. None if there are too many.
    highlighted: list[Field] = field(default_factory=list)  # The cells and labels that colleagues changed.
    is_own_removal: bool = False  # Whether any line that has gone must have been removed by this page.
    overwritten: list[str] = field(default_factory=list)  # Sentences about what this page had typed.


def news_for(log: Log, table: Table, page: str | None, since: int) -> News:
    """The news after revision `since`. `page` is None for a viewer, who has changed nothing."""
    start = max(since, log.revision - _CHANGES_READ)
    changes = log.since(start)
    theirs = {change.revision: change for change in changes if change.page != page and change.summary}
    small = [change for change in theirs.values() if not change.is_large]
    changed = [pair for change in small for pair in differences(change.steps).items()]
    may_have_removed = len(small) < len(theirs) or any(map(_removes_lines, small))
    may_have_overwritten = may_have_removed or any(old is not None for _, (old, _) in changed)
    return News(
        applied=[change.id for change in changes] if page else [],
        touched=_touched(changes) if start == since else None,
        highlighted=[(place[0], place[1]) for place, _ in changed[-_MOST_LISTED:] if not isinstance(place, str)],
        is_own_removal=any(change.page == page and change.summary for change in changes) and not may_have_removed,
        overwritten=_overwritten(log, table, page, theirs) if page and may_have_overwritten else [],
    )


def _removes_lines(change: Change) -> bool:
    return any(isinstance(step, Delete | Replace) for step in change.steps)


def _touched(changes: Sequence[Change]) -> list[Key] | None:
    if any(change.is_large for change in changes):
        return None
    steps = [step for change in changes for step in change.steps]
    keys = [key for step in steps if isinstance(step, SetCells) for key in step.cells]
    pairs = [pair for step in steps if isinstance(step, SetLines) for pair in step.lines.values()]
    keys += [(line.row, line.column) for pair in pairs for line in pair if line]
    return None if len(keys) > _MOST_LISTED or any(map(_may_change_any_cell, steps)) else keys


def _may_change_any_cell(step: Step) -> bool:
    return isinstance(step, Replace) or (isinstance(step, SetSetting) and step.name == "statistic")


def _overwritten(log: Log, table: Table, page: str, theirs: dict[int, Change]) -> list[str]:
    ours = {change.revision: change for change in log.latest_of(page, _CHANGES_READ)}
    if not ours:
        return []
    names = Namer(table, [step for change in theirs.values() for step in change.steps])
    typed: dict[Field, Any] = {}
    sentences = []
    for revision, change in sorted((ours | theirs).items()):
        if revision in ours:
            typed |= {place: new for place, (_, new) in differences(change.steps).items()}
            continue
        changed = differences(change.steps, typed)
        lost = [place for place, (old, _) in changed.items() if old not in (None, "") and typed.pop(place, None) == old]
        sentences += first_few((_describe(names, change, place, changed[place]) for place in lost), len(lost))
    return sentences


def _describe(names: Namer, change: Change, place: Field, difference: Difference) -> str:
    who = change.author or "Someone"
    old = names.value(place, difference.old)
    is_wholesale = _removes_lines(change)
    if is_wholesale and difference.new is None:
        sentence = f"{who} removed your {old} from {names.field(place)}."
    else:
        sentence = f"{who} changed {names.field(place)} from your {old} to {names.value(place, difference.new)}."
    return f"{sentence} History has it as: {change.summary}." if is_wholesale else sentence
