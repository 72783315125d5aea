"""An edit that meets colleagues' changes which its author had not seen.

On the same field the later of the two stands, by when it was made and not by when it arrived. The author is told
either way. Whoever is overwritten learns it from the news.
"""

from collections.abc import Collection, Sequence

from ...errors import InputError
from ...formats import shortened
from ..axis import LABELS
from ..differences import Difference, FactField, Field, Namer, differences, field_at, line_field
from ..record_steps import SetFacts, SetLines
from ..steps import Delete, Rename, Replace, SetCells, SetSetting, Step
from ..wording import first_few
from .draft import Draft
from .history import PastChange


def reconcile(draft: Draft, unseen: Sequence[PastChange], made_at: float) -> None:
    """Take out of the draft what would overwrite a change made after `made_at`, and remark on every clash."""
    if not (unseen and draft.steps):
        return
    newer = [change for change in unseen if change.made_at > made_at]
    if newer and any(isinstance(step, Replace) for step in draft.steps):
        raise InputError(f"The table was not replaced: {_author(newer[-1])} has changed it since you asked for that.")
    ours = differences(draft.steps)
    clashes = _clashes(ours, unseen)
    names = Namer(draft.start, draft.steps)
    yielded = {field: change for field, change in clashes.items() if change.made_at > made_at}
    if yielded and any(isinstance(step, Delete) for step in draft.steps):
        field, change = next(iter(yielded.items()))
        raise InputError(f"Nothing was deleted: {_author(change)} has since changed {names.field(field)}.")
    sentences = (_describe(names, field, ours[field], clashes[field], field in yielded) for field in clashes)
    draft.remarks += first_few(sentences, len(clashes))
    if yielded:
        draft.retake([_without(step, yielded) for step in draft.steps])
    draft.remarks += _renamings(ours.keys() - yielded.keys(), ours, names, unseen)


def _clashes(ours: dict[Field, Difference], unseen: Sequence[PastChange]) -> dict[Field, PastChange]:
    """For each field, the unseen change whose value this edit would replace."""
    clashes = {}
    for change in unseen:
        for field, theirs in differences(change.steps, ours).items():
            if field in ours and ours[field].old == theirs.new:
                clashes[field] = change
    return clashes


def _describe(names: Namer, field: Field, ours: Difference, change: PastChange, has_yielded: bool) -> str:
    who = _author(change)
    place = names.field(field)
    their_value = names.value(field, ours.old)
    our_value = names.value(field, ours.new)
    if has_yielded:
        return f"Your change of {place} to {our_value} was not saved: {who} has since made it {their_value}."
    return f"You changed {place} to {our_value} just after {who} had made it {their_value}."


def _renamings(
    saved: Collection[Field], ours: dict[Field, Difference], names: Namer, unseen: Sequence[PastChange]
) -> list[str]:
    """A value follows its line, so it may now stand under a label that its author never saw."""
    renamed = {
        line: (change, old)
        for change in reversed(unseen)
        for step in change.steps
        if isinstance(step, Rename)
        for line, old, _ in step.labels
    }
    cells = [field for field in saved if not isinstance(field, str) and field[0] != LABELS and ours[field].new]
    moved = [(field, *renamed[line]) for field in sorted(cells) for line in field[:2] if line in renamed]
    sentences = (
        f"Your {names.value(field, ours[field].new)} is at {names.field(field)}: "
        f"{_author(change)} had renamed “{shortened(old)}”."
        for field, change, old in moved
    )
    return first_few(sentences, len(moved))


def _without(step: Step, fields: Collection[Field]) -> Step:
    if isinstance(step, SetCells):
        return SetCells({key: pair for key, pair in step.cells.items() if field_at(key) not in fields})
    if isinstance(step, SetLines):
        return SetLines({key: pair for key, pair in step.lines.items() if line_field(key, pair) not in fields})
    if isinstance(step, SetFacts):
        return SetFacts(
            step.name, [each for each in step.values if FactField(LABELS, each[0], step.name) not in fields]
        )
    if isinstance(step, Rename):
        return Rename(step.side, [label for label in step.labels if (LABELS, label[0]) not in fields])
    if isinstance(step, SetSetting) and step.name in fields:
        return SetSetting(step.name, step.old, step.old)
    return step


def _author(change: PastChange) -> str:
    return change.author or "someone"
