"""Read and change the content of sheets."""

import secrets
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import sqlalchemy as sql

from ..errors import InputError
from .catalog import Sheet
from .draft import Draft
from .log import Change, Log, State
from .recent import Recent
from .schema import sheets
from .step_codec import dump_steps

Plan = Callable[[Draft, Log], str]  # Works on the draft, and says what it did.
_CACHED_CELLS = 5_000_000


@dataclass(frozen=True)
class Author:
    name: str = ""
    page: str = ""


class Store:
    def __init__(self, engine: sql.Engine) -> None:
        self._engine = engine
        self._states: Recent[tuple[int, int | None], State] = Recent(_CACHED_CELLS)
        # The database orders writers, but SQLite makes them wait by sleeping; a lock hands over at once.
        self._turn = threading.Lock()

    @contextmanager
    def log(self, sheet: Sheet, revision: int) -> Iterator[Log]:
        with self._engine.connect() as connection:
            yield Log(connection, sheet.id, revision)

    def state(self, sheet: Sheet, pinned: int | None = None) -> State:
        """The sheet at a pinned revision, or else at least as new as `sheet` says."""
        state = self._states.get((sheet.id, pinned))
        if state is None or (pinned is None and state.revision < sheet.revision):
            revision = sheet.revision if pinned is None else pinned
            with self.log(sheet, sheet.revision) as log:
                state = State(revision, log.table_at(revision, state))
            self._remember(sheet, state, pinned)
        return state

    def change(self, sheet: Sheet, plan: Plan, author: Author, change_id: str | None = None) -> Change:
        """Make a change and return once it is on disk.

        A change with an id happens once however often it is sent, and its refusal is logged, not raised.
        """
        with self._turn, self._engine.connect() as connection:
            bump = sheets.update().where(sheets.c.id == sheet.id).values(revision=sheets.c.revision + 1)
            revision = connection.execute(bump.returning(sheets.c.revision)).scalar_one()
            log = Log(connection, sheet.id, revision - 1)
            if change_id and (earlier := log.find(change_id)):
                return earlier
            table = log.table_at(log.revision, self._states.get((sheet.id, None)))
            draft = Draft(table)
            try:
                summary = plan(draft, log)
            except InputError as error:
                if not change_id:
                    raise
                draft, summary = Draft(table), ""
                draft.remark = str(error)
            change = Change(
                sheet_id=sheet.id,
                revision=revision,
                id=change_id or secrets.token_hex(8),
                made_at=time.time(),
                author=author.name,
                page=author.page,
                summary=summary if draft.steps else "",
                remark=draft.remark,
                stored_steps=dump_steps(draft.steps),
            )
            log.append(change, draft.table)
            connection.commit()
            self._remember(sheet, State(revision, draft.table), None)
        return change

    def _remember(self, sheet: Sheet, state: State, pinned: int | None) -> None:
        self._states.put((sheet.id, pinned), state, len(state.table.numbers))
