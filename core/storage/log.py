"""One sheet's change log. Any state is a snapshot plus the changes since."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from threading import Lock
from typing import Any, NamedTuple
from weakref import ref

import sqlalchemy as sql
from cachetools import LRUCache, cached

from ..caching import cached_per_object, cached_property
from ..errors import InputError
from ..sheets.edits.answers import ANSWERED, RESPONDENTS
from ..sheets.settings import LIFTED, THRESHOLD
from ..sheets.steps import Step, replay
from ..sheets.surveys import Ledger, digest_of, screened
from ..sheets.table import Table
from . import blobs
from .codec import dump_table, load_steps, load_table
from .database import writing
from .ledgers import ledger_row, read_ledger
from .schema import changes, ledgers, sheets, snapshots

_SNAPSHOT_EVERY = 100
_LARGE_BYTES = 100_000
_ROW_BYTES = 200  # What a change takes besides its steps.
_PAUSE_SECONDS = 300
# Built once, as every group of answers needs them.
_IS_OF_SHEET = changes.c.sheet_id == sql.bindparam("sheet_id")
_LOGGED = sql.select(changes.c.id).where(_IS_OF_SHEET, changes.c.id.in_(sql.bindparam("ids", expanding=True)))
_RECENT = sql.select(sql.func.count()).where(
    _IS_OF_SHEET,
    changes.c.revision > sql.bindparam("revision"),
    changes.c.page == sql.bindparam("page"),
    changes.c.made_at > sql.bindparam("moment"),
)


@dataclass(frozen=True)
class Change:
    """An entry in the log. A refused or empty edit gets one too, with no summary, so a retry never applies late."""

    sheet_id: int
    revision: int
    id: str
    made_at: float
    author: str
    page: str  # The browser tab that sent it.
    summary: str
    remark: str  # For the author, a line each: why it was refused, or what it left out.
    stored_steps: str

    @cached_property
    def steps(self) -> list[Step]:
        """Decoded on first use."""
        return load_steps(self.stored_steps)

    @property
    def size(self) -> int:
        """About how many bytes it takes to store."""
        return len(self.stored_steps) + _ROW_BYTES

    @property
    def is_large(self) -> bool:
        """Whether its steps are slow to read."""
        return self.size > _LARGE_BYTES

    @property
    def calls_for_snapshot(self) -> bool:
        """Whether the table should be stored whole after it, to keep replays short."""
        return self.revision % _SNAPSHOT_EVERY == 0 or self.is_large


class Summary(NamedTuple):
    """A change without its steps, or the last of several that came through the answer link from revision `first` on."""

    id: str
    revision: int
    made_at: float
    author: str
    summary: str
    first: int
    changes: int = 1
    answers: int = 0  # How many of them added one.


@dataclass(frozen=True)
class State:
    """A sheet's table at one revision, with its ledger if it holds answers."""

    revision: int
    table: Table
    ledger: Ledger | None = None

    @property
    def threshold(self) -> int:
        """How many answers a figure needs for viewers to see it."""
        return (self.table.settings.threshold or THRESHOLD) if self.ledger else LIFTED

    @property
    def screened(self) -> "State | None":
        """The state without its single answers, even if the threshold is lifted. None if it holds no answers."""
        return _screened(self)

    def for_viewers(self, latest: "State") -> "State":
        """What a view link shows of this state. An earlier one is held to the `latest` threshold too."""
        if latest.ledger and latest.threshold > self.threshold and (self.ledger or not latest.ledger.began_in_public):
            return _screened_later(self, latest)
        return self if self.threshold == LIFTED else self.screened or self


@cached_per_object
def _screened(state: State) -> State | None:
    return _state_of(screened(state.table, state.ledger, state.table.settings.batch_size)) if state.ledger else None


def _state_of(screened_table: Table) -> State:
    return State(digest_of(screened_table), screened_table)


@cached(LRUCache(8), key=lambda state, latest: (ref(state.table), ref(latest.table), latest.revision), lock=Lock())
def _screened_later(state: State, latest: State) -> State:
    """A state from before the sheet was known to hold answers has no ledger of its own."""
    ledger = state.ledger or latest.ledger or Ledger()
    return _state_of(screened(state.table, ledger, latest.threshold, is_later_ledger=state.ledger is None))


@dataclass(frozen=True)
class Log:
    """A sheet's changes up to one revision, read through one connection."""

    connection: sql.Connection
    sheet_id: int
    revision: int  # The latest; nothing newer is read.

    @classmethod
    def latest(cls, connection: sql.Connection, sheet_id: int) -> "Log":
        """To append to. On PostgreSQL, other servers' changes to the sheet wait until the transaction ends."""
        query = sql.select(sheets.c.revision).where(sheets.c.id == sheet_id).with_for_update(key_share=True)
        return cls(connection, sheet_id, connection.execute(query).scalar_one())

    def find(self, change_id: str) -> Change | None:
        """The change with this id, if it has been logged."""
        return next(iter(self._changes(self._select().where(changes.c.id == _storable(change_id)))), None)

    def logged(self, change_ids: Sequence[str]) -> set[str]:
        """Those of these ids that have been logged."""
        return set(self.connection.scalars(_LOGGED, {"sheet_id": self.sheet_id, "ids": change_ids}))

    def count_recent(self, page: str, moment: float, among: int) -> int:
        """How many of the last `among` changes a page has made after that moment."""
        values = {"sheet_id": self.sheet_id, "revision": self.revision - among, "page": page, "moment": moment}
        return int(self.connection.execute(_RECENT, values).scalar_one())

    def since(self, revision: int, until: int | None = None) -> list[Change]:
        """The changes after `revision`, oldest first."""
        span = changes.c.revision.between(revision + 1, self.revision if until is None else until)
        return self._changes(self._select().where(span).order_by(changes.c.revision))

    def by_others(self, page: str, since: int) -> list[Change]:
        """The changes after revision `since` that did something, and that `page` did not send."""
        query = self._select().where(changes.c.revision > since, changes.c.page != _storable(page))
        return self._changes(query.where(changes.c.summary != "").order_by(changes.c.revision))

    def latest_of(self, page: str, count: int) -> list[Change]:
        """The last changes that a page sent, newest first."""
        query = self._select().where(changes.c.page == _storable(page))
        return self._changes(query.order_by(changes.c.revision.desc()).limit(count))

    def summaries(self, count: int, joins_answers: bool = True) -> list[Summary]:
        """The latest changes that did something, newest first. Answers that came close together count as one."""
        query = self._select().with_only_columns(*changes.c["id", "revision", "made_at", "author", "summary", "page"])
        query = query.where(changes.c.summary != "").order_by(changes.c.revision.desc())
        found: list[Summary] = []
        run_began = -math.inf  # When the earliest answer of the last summary came, if that is of answers.
        with self.connection.execute(query.execution_options(yield_per=count)) as rows:
            for change_id, revision, made_at, author, summary, page in rows:
                is_answer = joins_answers and page == RESPONDENTS
                adds = int(is_answer and summary.startswith(ANSWERED))
                if is_answer and abs(run_began - made_at) < _PAUSE_SECONDS:
                    run = found[-1]
                    found[-1] = run._replace(first=revision, changes=run.changes + 1, answers=run.answers + adds)
                elif len(found) == count:
                    break
                else:
                    found.append(Summary(change_id, revision, made_at, author, summary, revision, answers=adds))
                run_began = made_at if is_answer else -math.inf
        return found

    def state_at(self, revision: int, start: State | None = None) -> State:
        """The table and the ledger. An earlier state, `start`, saves reading."""
        if start and start.revision == revision:
            return start
        known = (start.revision, start.ledger) if start and start.revision < revision else (-1, None)
        table = self.table_at(revision, start)
        return State(revision, table, read_ledger(self.connection, self.sheet_id, revision, *known))

    def ledger_at(self, revision: int) -> Ledger | None:
        """None if the sheet then held no answers."""
        return read_ledger(self.connection, self.sheet_id, revision)

    def table_at(self, revision: int, start: State | None = None) -> Table:
        """Replay the log from `start` if that is near, and else from a snapshot."""
        if not 0 <= revision <= self.revision:
            raise InputError(f"This sheet has no version {revision}.")
        if start is None or not 0 <= revision - start.revision <= _SNAPSHOT_EVERY:
            start = self._snapshot_before(revision)
        if start.revision == revision:
            return start.table
        return replay(start.table, (step for change in self.since(start.revision, revision) for step in change.steps))

    def append(self, made: Sequence[Change], before: State, after: State) -> bool:
        """Commit the changes together. False if another server has changed the sheet since this log was opened."""
        engine = self.connection.engine
        rows = [_row_of(engine, change) for change in made]
        ledger = ledger_row(engine, before.ledger, after.ledger)
        size = sum(len(row["steps"]) + _ROW_BYTES for row in rows)
        bump = sheets.update().where(sheets.c.id == self.sheet_id, sheets.c.revision == self.revision)
        bump = bump.values(revision=after.revision, log_bytes=sheets.c.log_bytes + size)
        with writing(self.connection):
            if is_next := bool(self.connection.execute(bump).rowcount):
                self.connection.execute(changes.insert(), rows)
                if ledger:
                    key = {"sheet_id": self.sheet_id, "revision": after.revision}
                    self.connection.execute(ledgers.insert(), ledger | key)
        return is_next

    def _snapshot_before(self, revision: int) -> State:
        query = snapshots.select().where(snapshots.c.sheet_id == self.sheet_id, snapshots.c.revision <= revision)
        row = self.connection.execute(query.order_by(snapshots.c.revision.desc()).limit(1)).one()
        data = blobs.get(self.connection, row.data, row.blob)
        if data is None and row.revision:  # A newer one has just taken its place.
            return self._snapshot_before(row.revision - 1)
        return State(row.revision, load_table(data or b""))

    def _select(self) -> sql.Select[*tuple[Any, ...]]:
        return changes.select().where(changes.c.sheet_id == self.sheet_id, changes.c.revision <= self.revision)

    def _changes(self, query: sql.Select[*tuple[Any, ...]]) -> list[Change]:
        found = []
        for *fields, steps, blob in self.connection.execute(query).all():
            fields.append((blobs.get(self.connection, b"", blob) or b"").decode() if blob else steps)
            found.append(Change(*fields))
        return found


def keep_snapshot(engine: sql.Engine, sheet_id: int, state: State) -> int:
    """Only the first and the latest are kept: the log rebuilds every state between them. Returns its size."""
    older = snapshots.delete().where(snapshots.c.sheet_id == sheet_id, snapshots.c.revision.between(1, state.revision))
    data = dump_table(state.table)
    blobs.replace_rows(engine, older, {"sheet_id": sheet_id, "revision": state.revision}, data)
    return len(data)


def _row_of(engine: sql.Engine, change: Change) -> dict[str, Any]:
    steps, blob = blobs.put(engine, change.stored_steps.encode())
    row = {name: getattr(change, name) for name in ("sheet_id", "revision", "id", "made_at")}
    row |= {name: _storable(getattr(change, name)) for name in ("author", "page", "summary", "remark")}
    return row | {"steps": steps.decode(), "blob": blob}


def _storable(text: str) -> str:
    """It may quote a request. PostgreSQL refuses NUL, and neither database takes half a surrogate pair."""
    return text.replace("\0", "?").encode(errors="replace").decode()
