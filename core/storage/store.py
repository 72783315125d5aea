"""Read and change the content of sheets."""

import secrets
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass

import sqlalchemy as sql

from ..caching import SharedLRU, lock_per_key
from ..errors import InputError
from ..sheets.edits.draft import Draft
from ..sheets.steps import Step
from ..sheets.surveys import Ledger, next_ledger
from ..sheets.table import Table
from .catalog import Sheet
from .codec import dump_steps
from .database import DatabaseError
from .log import Change, Log, State, keep_snapshot
from .quota import Quota

Plan = Callable[[Draft, Log], str]  # Works on the draft, and says what it did.
JointPlan = Callable[[Log, State], tuple[list[Change], Draft]]  # Several changes, and the draft of them all.
_CACHED_CELLS = 30_000_000  # Room for two of the largest sheets, or they would push each other out at every poll.


@dataclass(frozen=True)
class Author:
    """The name that a person gave, and the id of the page that they used."""

    name: str = ""
    page: str = ""


class Store:
    """Its cache is checked against the revision in the database, so several servers may share one."""

    def __init__(self, engine: sql.Engine, quota: Quota | None = None) -> None:
        self._engine = engine
        self._quota = quota or Quota()
        self._states: SharedLRU[tuple[int, int | None], State] = SharedLRU(_CACHED_CELLS, _cells_in)
        self._lock_for = lock_per_key()

    @contextmanager
    def log(self, sheet: Sheet, revision: int) -> Iterator[Log]:
        """The sheet's log up to `revision`."""
        with self._engine.connect() as connection:
            yield Log(connection, sheet.id, revision)

    def state(self, sheet: Sheet, pinned: int | None = None) -> State:
        """The sheet at a pinned revision, or else at least as new as `sheet` says."""
        key = (sheet.id, pinned)
        revision = sheet.revision if pinned is None else pinned
        if (state := self._states.get(key)) and state.revision >= revision:
            return state
        with self._lock_for(key):  # One of the pages that want it loads it.
            if (state := self._states.get(key)) is None or state.revision < revision:
                with self.log(sheet, sheet.revision) as log:
                    state = log.state_at(revision, state)
                self._states[key] = state
            return state

    def change(self, sheet: Sheet, plan: Plan, author: Author, change_id: str | None = None) -> Change:
        """Make a change and return once it is on disk. While it is planned, only this sheet's other changes wait.

        A change with an id happens once however often it is sent, and its refusal is logged, not raised.
        """

        def plan_one(log: Log, state: State) -> tuple[list[Change], Draft]:
            if change_id and (earlier := log.find(change_id)):
                return [earlier], Draft(state.table)
            draft, summary = _planned(log, state.table, plan, is_refusal_logged=bool(change_id))
            remark = "\n".join(" ".join(remark.split()) for remark in draft.remarks)
            is_effective = draft.steps or draft.for_ledger.starts_afresh
            return [new_change(log, 1, change_id, author, summary if is_effective else "", draft.steps, remark)], draft

        return self.change_together(sheet, plan_one)[0]

    def change_together(self, sheet: Sheet, plan: JointPlan) -> list[Change]:
        """Commit at once those of the plan's changes that are not in the log yet. It may be planned more than once."""
        key = sheet.id, None
        with self._lock_for(key), self._engine.connect() as connection:
            while True:
                log = Log.latest(connection, sheet.id)
                before = self._states[key] = log.state_at(log.revision, self._states.get(key))
                changes, draft = plan(log, before)
                made = [change for change in changes if change.revision > log.revision]
                if not made:
                    return changes
                self._quota.check_room(connection)
                state = State(made[-1].revision, draft.table, _next_ledger(log, before, draft))
                if log.append(made, before, state):
                    break
            self._states[key] = state
        self._quota.note(sum(change.size for change in made))
        if any(change.calls_for_snapshot for change in made):
            with suppress(DatabaseError):  # The change is saved, and the log can do without.
                self._quota.note(keep_snapshot(self._engine, sheet.id, state))
        return changes


def _cells_in(state: State) -> int:
    table = state.table
    return len(table.numbers) + 10 * sum(table.shape) + (2 * len(table.records.lines) if table.records else 0)


def new_change(
    log: Log, place: int, change_id: str | None, author: Author, summary: str, steps: Sequence[Step], remark: str = ""
) -> Change:
    """The change that is to stand `place` after the log's last."""
    return Change(
        sheet_id=log.sheet_id,
        revision=log.revision + place,
        id=change_id or secrets.token_hex(8),
        made_at=time.time(),
        author=author.name,
        page=author.page,
        summary=summary,
        remark=remark,
        stored_steps=dump_steps(steps),
    )


def _planned(log: Log, table: Table, plan: Plan, is_refusal_logged: bool) -> tuple[Draft, str]:
    draft = Draft(table)
    try:
        return draft, plan(draft, log)
    except InputError as error:
        if not is_refusal_logged:
            raise
        draft = Draft(table)
        draft.remarks.append(str(error))
        return draft, ""


def _next_ledger(log: Log, before: State, draft: Draft) -> Ledger | None:
    revision = draft.for_ledger.restored
    return next_ledger(before.ledger, draft, None if revision is None else log.ledger_at(revision))
