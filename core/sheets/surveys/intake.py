"""Answers that come through the answer link, planned many at a time."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from difflib import get_close_matches
from typing import Literal, NamedTuple

from ...caching import cached_per_object
from ...errors import InputError
from ...formats import LIMIT, NOT_A_NUMBER, Line, Number, checked_text, match_labels, read_entry, shortened
from ..axis import SIDES, is_given
from ..edits.answers import ANSWERED
from ..edits.draft import Draft
from ..pivoting import roles_of
from ..record_steps import SetLines
from ..steps import Step
from ..table import Table
from ..wording import entry_name, line_name

MAX_ANSWERS = 100_000
MAX_ADDED_LABELS = 500
MAX_LABEL = 100
_MOST_COMPARED = 2_000


class Choice(NamedTuple):
    """One of the things that a respondent chooses: the row, the column, or the label in a layer."""

    name: str  # Empty for rows or columns that nobody has named.
    labels: tuple[str, ...]

    @property
    def offered(self) -> list[str]:
        """Without spare lines such as "Row 7", unless there are no others."""
        return [label for label in self.labels if not is_given(label)] or list(self.labels)


class WrongChoice(InputError):
    """A label is missing or unknown, in the choice at `place`."""

    def __init__(self, message: str, place: int) -> None:
        super().__init__(message)
        self.place = place


@dataclass(frozen=True)
class Submission:
    """What one person sent. To add an answer whose line exists is to correct it."""

    action: Literal["add", "correct", "withdraw"]
    line: int
    change_id: str | None = None  # With one, it happens once however often it is sent.
    row: str = ""
    column: str = ""
    layers: Mapping[str, str] = field(default_factory=dict)
    number: Number | None = None


@cached_per_object
def choices_of(table: Table) -> list[Choice]:
    """The row, the column, and then each layer."""
    names = ["" if name.lower() in SIDES else name for name in list(roles_of(table))[:2]]
    sides = [Choice(name, table.axis(side).labels) for name, side in zip(names, SIDES, strict=True)]
    return sides + [Choice(*layer) for layer in table.layers]


def read_answer(text: str, decimal: str) -> Number:
    """As the grid reads it, but it must be one number."""
    entry = read_entry(text, decimal)
    if entry is None:
        raise InputError("An answer needs a number.")
    if not isinstance(entry, Number):
        advice = "Type a single figure, in digits." if entry.reason in (LIMIT, NOT_A_NUMBER) else entry.reason
        raise InputError(f"“{shortened(text.strip())}” is not one number. {advice}")
    return entry


def asked_unit(table: Table, number: Number | None) -> str:
    """That of the typical answer. A number in another is refused, as it would be averaged with the rest."""
    typical = read_entry(table.settings.typical)
    unit = typical.unit if isinstance(typical, Number) else ""
    if unit and number and number.unit not in ("", unit):
        raise InputError(f"This survey asks for a figure in {unit}, and yours is in {number.unit}.")
    return unit


def chosen_labels(table: Table, submission: Submission) -> list[str]:
    """A label for each choice: the table's own where one means the same, and else a new one if that is allowed."""
    if unknown := submission.layers.keys() - dict(table.layers).keys():
        raise InputError(f"The sheet has no layer “{shortened(min(unknown))}”.")
    given = [submission.row, submission.column, *(submission.layers.get(layer.name, "") for layer in table.layers)]
    return [
        _label(choice, checked_text(text), place, table.settings.may_add_labels)
        for place, (choice, text) in enumerate(zip(choices_of(table), given, strict=True))
    ]


def _label(choice: Choice, text: str, place: int, may_add: bool) -> str:
    if text in choice.labels:
        return text
    noun = f"“{shortened(choice.name)}”" if choice.name else ("the row", "the column")[place]
    if not text:
        if len(choice.labels) == 1:
            return choice.labels[0]
        raise WrongChoice(f"Make a choice for {noun}.", place)
    if match := match_labels([text], choice.labels):
        return choice.labels[match[0]]
    if not may_add:
        near = get_close_matches(text, choice.labels[:_MOST_COMPARED], 1)
        advice = f" The nearest is “{shortened(near[0])}”." if near else ""
        raise WrongChoice(f"“{shortened(text)}” is not among the choices for {noun}.{advice}", place)
    if len(text) > MAX_LABEL:
        raise WrongChoice(f"A new label can have at most {MAX_LABEL} characters.", place)
    return " ".join(text.split())


class Intake:
    """Gives each submission steps of its own, but applies all their lines at once, as that copies the table."""

    def __init__(self, table: Table, added_labels: Collection[str], submissions: Sequence[Submission]) -> None:
        self._draft = Draft(table)
        self._added_before = added_labels
        self._lines: dict[int, Line | None] = {**table.lines_by_id([each.line for each in submissions])}
        self._count = len(table.as_records().lines)

    def take(self, submission: Submission) -> tuple[str, list[Step]]:
        """What it does in words, and its steps, which are none if it changes nothing. A refusal leaves no trace."""
        draft = self._draft
        table = draft.table
        first = len(draft.steps)
        old = self._lines.get(submission.line)
        try:
            new = None if submission.action == "withdraw" else self._line(submission, old)
        except InputError:
            draft.table = table
            del draft.steps[first:]
            raise
        if new == old:
            return "", []
        self._lines[submission.line] = new
        self._count += bool(new) - bool(old)
        return _summary(draft.table, old, new), [*draft.steps[first:], SetLines({submission.line: (old, new)})]

    def finish(self) -> Draft:
        """The draft of all that was taken."""
        self._draft.set_lines(self._lines)
        return self._draft

    def _line(self, submission: Submission, old: Line | None) -> Line:
        draft = self._draft
        if old is None and submission.action == "correct":
            raise InputError("That answer is no longer in the sheet, so it cannot be corrected.")
        if old is None and self._count >= MAX_ANSWERS:
            raise InputError(f"This sheet has reached its limit of {MAX_ANSWERS:,} answers.")
        labels = chosen_labels(draft.table, submission)
        draft.keep_lines()
        self._add_new(labels)
        table = draft.table
        axes = (table.rows, table.columns)
        row, column = (axis.ids[axis.labels.index(label)] for axis, label in zip(axes, labels, strict=False))
        spare = old.labels[len(table.layers) :] if old else [""] * len(table.as_records().spare)
        unit = asked_unit(table, submission.number) or table.style_at((row, column)).unit
        return Line(row, column, (*labels[2:], *spare), submission.number).with_unit(unit)

    def _add_new(self, labels: Sequence[str]) -> None:
        draft = self._draft
        choices = choices_of(draft.table)
        new = {place: label for place, label in enumerate(labels) if label not in choices[place].labels}
        if not new:
            return
        known = {label for choice in choices for label in choice.labels}
        added = known & {*self._added_before, *draft.for_ledger.added_labels}
        if len(added) + len(new) > MAX_ADDED_LABELS:
            message = f"This sheet has reached its limit of {MAX_ADDED_LABELS} added labels. Choose one that is listed."
            raise WrongChoice(message, min(new))
        for place, label in new.items():
            if place < len(SIDES):
                draft.append(SIDES[place], [label])
            else:
                draft.add_labels(place - len(SIDES), [label])
        draft.for_ledger.added_labels += [label for label in new.values() if label not in known]


def start_collecting(draft: Draft) -> str:
    """From here on, what is added without a count is an answer. What viewers could already see stays so."""
    draft.keep_lines()
    draft.for_ledger.collects = True
    return "Began to collect answers"


def _summary(table: Table, old: Line | None, new: Line | None) -> str:
    before, after = (line and f"{entry_name(table, line.entry)} at {line_name(table, line)}" for line in (old, new))
    if old and new:
        return f"Someone corrected their answer from {before} to {after}"
    return f"{ANSWERED} {after}" if new else f"Someone withdrew their answer, {before}"
