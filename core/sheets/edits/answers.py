"""Edits to single lines of the records. Each works on a draft and returns what it did, in words."""

from collections.abc import Mapping

from ...errors import InputError
from ...formats import Line, Number, counted, read_entry, read_with_error, shortened
from ..record_steps import SetLayer, SetLines
from ..steps import Insert
from ..table import Table
from ..wording import entry_name, line_name
from .draft import Draft
from .history import History
from .lines import present
from .marks import MARKS, SUMMARIES

RESPONDENTS = "answer link"  # In place of a page, in the changes that come through it.
ANSWERED = "Someone answered"  # How the summary begins of one that adds an answer.


def put_answer(draft: Draft, answer: int, row: int, column: int, text: str, count: str) -> str:
    """Add a line with the id `answer` in the chosen layer. With a `count`, it is a published figure."""
    present(draft, "rows", [row])
    present(draft, "columns", [column])
    draft.keep_lines()
    if draft.table.lines_by_id([answer]):
        return ""
    line = _measured(draft, Line(row, column, draft.new_labels(), None), text, count)
    draft.set_lines({answer: line})
    return f"Added {entry_name(draft.table, line.entry)} to {line_name(draft.table, line)}"


def correct_answer(draft: Draft, answer: int, text: str, count: str) -> str:
    """Give a line another figure or count."""
    old = draft.table.lines_by_id([answer]).get(answer)
    if old is None:
        raise InputError(f"“{shortened(text)}” was not saved: that answer has been removed.")
    new = _measured(draft, old, text, count)
    draft.set_lines({answer: new})
    place = line_name(draft.table, new)
    if new.entry == old.entry:
        return f"Changed what {entry_name(draft.table, new.entry)} at {place} rests on"
    before, after = (entry_name(draft.table, line.entry) for line in (old, new))
    return f"Changed an answer at {place} from {before} to {after}"


def remove_answers(draft: Draft, answers: list[int]) -> str:
    """Remove those of the lines that still exist."""
    lines = draft.table.lines_by_id(answers)
    draft.set_lines(dict.fromkeys(lines))
    return f"Removed {_named(draft.table, lines)}"


def remove_arrivals(draft: Draft, history: History, first: int, last: int) -> str:
    """Remove the answers that came through the link in these revisions, and the labels that only they brought."""
    changes = [change for change in history.since(first - 1) if change.revision <= last and change.page == RESPONDENTS]
    steps = [step for change in changes for step in change.steps]
    added = [key for step in steps if isinstance(step, SetLines) for key, (old, _) in step.lines.items() if not old]
    summary = remove_answers(draft, added)
    for step in reversed(steps):
        if isinstance(step, Insert | SetLayer):
            draft.take(step.inverse().rebased(draft.table))
    return summary


def show_afresh(draft: Draft) -> str:
    """Let viewers see figures of the answers as they now are, whatever they were shown before."""
    draft.for_ledger.starts_afresh = True
    return "Brought viewers’ figures up to date"


def mark_answers(draft: Draft, answers: list[int], mark: str) -> str:
    """Leave lines out of their cells and the fit, confirm them, or put them back."""
    if mark not in MARKS:
        raise InputError(f"There is no mark {mark!r:.40}.")
    lines = draft.table.lines_by_id(answers)
    draft.set_lines({key: line.marked(MARKS[mark]) for key, line in lines.items()})
    return SUMMARIES[mark].format(_named(draft.table, lines))


def _named(table: Table, lines: Mapping[int, Line]) -> str:
    if len(lines) != 1:
        return counted(len(lines), "answer")
    [line] = lines.values()
    return f"{entry_name(table, line.entry)} at {line_name(table, line)}"


def _measured(draft: Draft, line: Line, text: str, count: str) -> Line:
    """The line with the typed figure and count. A figure that is typed again as it was keeps its mark."""
    decimal = draft.table.settings.decimal
    figure, error = read_with_error(text, decimal) or (read_entry(text, decimal), None)
    if not isinstance(figure, Number):
        raise InputError(
            f"“{shortened(text)}” was not saved. {figure.reason if figure else 'An answer needs a number.'}"
        )
    weight = read_entry(count, decimal)
    if weight is not None and not (isinstance(weight, Number) and weight.value > 0):
        raise InputError(
            f"“{shortened(text)}” was not saved: its count, “{shortened(count)}”, is not a number above zero."
        )
    old = line.entry
    is_same = isinstance(old, Number) and old.value == figure.value and figure.unit in ("", old.unit)
    line = line._replace(entry=old if is_same else figure, weight=weight.value if weight else None, error=error)
    return line.with_unit(draft.table.style_at((line.row, line.column)).unit)
