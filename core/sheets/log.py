"""One sheet's change log. Any state is a snapshot plus the changes since."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import sqlalchemy as sql

from ..errors import InputError
from .schema import changes, snapshots
from .snapshot import dump_table, load_table
from .step_codec import load_steps
from .steps import Step, replay
from .table import Table

_SNAPSHOT_EVERY = 100
_SNAPSHOT_PAST_BYTES = 100_000


@dataclass(frozen=True)
class Change:
    """One that was refused, or changed nothing, is logged too, with no summary: so a retry never applies late."""

    sheet_id: int
    revision: int
    id: str
    made_at: float
    author: str
    page: str  # The browser tab that sent it.
    summary: str
    remark: str  # For the author: why it was refused, or what it left out.
    stored_steps: str

    @cached_property
    def steps(self) -> list[Step]:
        return load_steps(self.stored_steps)


@dataclass(frozen=True)
class State:
    revision: int
    table: Table


@dataclass(frozen=True)
class Log:
    connection: sql.Connection
    sheet_id: int
    revision: int  # The latest; nothing newer is read.

    def find(self, change_id: str) -> Change | None:
        return next(iter(self._changes(self._select().where(changes.c.id == change_id))), None)

    def since(self, revision: int, until: int | None = None) -> list[Change]:
        span = changes.c.revision.between(revision + 1, self.revision if until is None else until)
        return self._changes(self._select().where(span).order_by(changes.c.revision))

    def latest_of(self, page: str, count: int) -> list[Change]:
        query = self._select().where(changes.c.page == page)
        return self._changes(query.order_by(changes.c.revision.desc()).limit(count))

    def summaries(self, count: int) -> list[sql.Row[*tuple[Any, ...]]]:
        """The latest changes that did something, newest first, without their steps."""
        query = self._select().with_only_columns(*changes.c["revision", "made_at", "author", "summary"])
        query = query.where(changes.c.summary != "").order_by(changes.c.revision.desc()).limit(count)
        return list(self.connection.execute(query))

    def table_at(self, revision: int, start: State | None = None) -> Table:
        if not 0 <= revision <= self.revision:
            raise InputError(f"This sheet has no version {revision}.")
        if start is None or not 0 <= revision - start.revision <= _SNAPSHOT_EVERY:
            query = snapshots.select().where(snapshots.c.sheet_id == self.sheet_id)
            query = query.where(snapshots.c.revision <= revision).order_by(snapshots.c.revision.desc()).limit(1)
            snapshot = self.connection.execute(query).one()
            start = State(snapshot.revision, load_table(snapshot.data))
        if start.revision == revision:
            return start.table
        return replay(start.table, (step for change in self.since(start.revision, revision) for step in change.steps))

    def append(self, change: Change, result: Table) -> None:
        row = {column.name: getattr(change, column.name) for column in changes.c if column.name != "steps"}
        self.connection.execute(changes.insert(), row | {"steps": change.stored_steps})
        if change.revision % _SNAPSHOT_EVERY == 0 or len(change.stored_steps) > _SNAPSHOT_PAST_BYTES:
            self.keep_snapshot(State(change.revision, result))

    def keep_snapshot(self, state: State) -> None:
        """Only the first and the latest are kept: the log rebuilds every state between them."""
        self.connection.execute(
            snapshots.delete().where(snapshots.c.sheet_id == self.sheet_id, snapshots.c.revision > 0)
        )
        row = {"sheet_id": self.sheet_id, "revision": state.revision, "data": dump_table(state.table)}
        self.connection.execute(snapshots.insert(), row)

    def _select(self) -> sql.Select[*tuple[Any, ...]]:
        return changes.select().where(changes.c.sheet_id == self.sheet_id, changes.c.revision <= self.revision)

    def _changes(self, query: sql.Select[*tuple[Any, ...]]) -> list[Change]:
        return [Change(*row) for row in self.connection.execute(query)]
