"""Which sheets exist, and the links that lead to them."""

import hmac
import re
import secrets
import time
from collections import Counter
from dataclasses import dataclass
from typing import Any, Literal

import sqlalchemy as sql

from ..sheets.surveys import Ledger, first_ledger
from ..sheets.table import Table
from . import blobs
from .codec import dump_table
from .database import empty_write_ahead_log, transaction
from .ledgers import ledger_row
from .quota import Quota, bytes_by_sheet
from .schema import ledgers, sheets, snapshots

Role = Literal["edit", "view", "answer"]
KEPT_DAYS = 30
TOKEN_PATTERN = "[0-9a-f]{32}"
_VERSION_TOKEN = re.compile(rf"([0-9]{{1,9}})-([0-9]{{1,9}})-{TOKEN_PATTERN}")
_BY_COLUMN = {  # Built once, as every request needs one.
    name: sheets.select().where(sheets.c[name] == sql.bindparam("value"), sheets.c.deleted_at.is_(None))
    for name in ("id", "edit_token", "view_token", "answer_token")
}


@dataclass(frozen=True, repr=False)
class Sheet:
    """A row of the table `sheets`."""

    id: int
    edit_token: str
    view_token: str
    secret: str
    revision: int
    created_at: float
    deleted_at: float | None
    log_bytes: int
    answer_token: str | None
    takes_answers: bool

    def token(self, role: Role) -> str:
        """The token of one of its links. That of the answer link is empty until one is made."""
        return {"edit": self.edit_token, "view": self.view_token, "answer": self.answer_token or ""}[role]

    def version_token(self, revision: int) -> str:
        """The token of a link to one revision. It signs the view token, so it hides that one and ends with it."""
        return f"{self.id}-{revision}-{self.signature(f'version {revision} {self.view_token}', 32)}"

    def signature(self, message: str, digits: int = 20) -> str:
        """An HMAC of the message under the sheet's secret, in hexadecimal."""
        return hmac.new(self.secret.encode(), message.encode(), "sha256").hexdigest()[:digits]


class Catalog:
    """Nothing here is cached: a link that one server has ended must end on all."""

    def __init__(self, engine: sql.Engine, quota: Quota | None = None) -> None:
        self._engine = engine
        self._quota = quota or Quota()

    def check_quota(self) -> None:
        """Refuse if no sheet may be created now."""
        with self._engine.connect() as connection:
            self._quota.check_rate(connection)
            self._quota.check_room(connection)

    def create(self, table: Table, ledger: Ledger | None = None) -> Sheet:
        """Store a new sheet that starts as this table. A copy brings its ledger, so that it shows viewers no more."""
        self.check_quota()
        first = ledger_row(self._engine, None, ledger or first_ledger(table))
        snapshot = dump_table(table)
        data, blob = blobs.put(self._engine, snapshot)
        row = {"edit_token": _token(), "view_token": _token(), "secret": _token(), "created_at": time.time()}
        with transaction(self._engine) as connection:
            connection.execute(sheets.insert().values(revision=0), row)
            sheet = Sheet(**connection.execute(_BY_COLUMN["edit_token"], {"value": row["edit_token"]}).one()._asdict())
            connection.execute(snapshots.insert(), {"sheet_id": sheet.id, "revision": 0, "data": data, "blob": blob})
            if first:
                connection.execute(ledgers.insert(), first | {"sheet_id": sheet.id, "revision": 0})
        self._quota.note(len(snapshot))
        return sheet

    def find(self, role: Role, token: str) -> Sheet | None:
        """The sheet that a link's token opens."""
        return self._find_by(f"{role}_token", token)

    def find_version(self, token: str) -> tuple[Sheet, int] | None:
        """The sheet and the revision that a version token opens."""
        parts = _VERSION_TOKEN.fullmatch(token)
        if parts is None:
            return None
        sheet = self._find_by("id", int(parts[1]))
        revision = int(parts[2])
        return (sheet, revision) if sheet and hmac.compare_digest(token, sheet.version_token(revision)) else None

    def every(self) -> list[Sheet]:
        """All sheets in order of creation. Deleted ones too, until they are purged."""
        return self._where()

    def stored_bytes(self) -> Counter[int]:
        """What each sheet takes, by its id."""
        with self._engine.connect() as connection:
            return bytes_by_sheet(connection)

    def replace_link(self, sheet: Sheet, role: Role) -> Sheet:
        """End a link, and make another in its place."""
        return self._update(sheet, {f"{role}_token": _token()})

    def take_answers(self, sheet: Sheet, is_open: bool) -> Sheet:
        """Open or close the answer link, which is made if there is none."""
        token = sql.func.coalesce(sheets.c.answer_token, _token())
        return self._update(sheet, {"answer_token": token, "takes_answers": is_open})

    def delete(self, sheet: Sheet) -> Sheet:
        """End the sheet's links. Its content stays until it is purged."""
        return self._update(sheet, {"deleted_at": time.time()})

    def bring_back(self, sheet: Sheet) -> Sheet:
        """Undo `delete`."""
        return self._update(sheet, {"deleted_at": None})

    def purge(self, kept_days: float = KEPT_DAYS) -> int:
        """Erase the sheets that were deleted too long ago, with their logs and fits, and count them."""
        is_due = sheets.c.deleted_at <= time.time() - kept_days * 86_400
        count = 0
        for sheet in self._where(is_due):
            with transaction(self._engine) as connection:
                owned = blobs.owned_by(connection, sheet.id)
                is_gone = connection.execute(sheets.delete().where(sheets.c.id == sheet.id, is_due)).rowcount
            if is_gone:  # Or else it has just been brought back.
                blobs.erase(self._engine, owned)
                count += 1
        blobs.erase_orphans(self._engine)
        empty_write_ahead_log(self._engine)
        return count

    def _find_by(self, column: str, value: object) -> Sheet | None:
        with self._engine.connect() as connection:
            row = connection.execute(_BY_COLUMN[column], {"value": value}).first()
        return Sheet(**row._asdict()) if row else None

    def _where(self, *conditions: sql.ColumnElement[bool]) -> list[Sheet]:
        query = sheets.select().where(*conditions).order_by("id")
        with self._engine.connect() as connection:
            return [Sheet(**row._asdict()) for row in connection.execute(query)]

    def _update(self, sheet: Sheet, values: dict[str, Any]) -> Sheet:
        is_this_one = sheets.c.id == sheet.id
        with transaction(self._engine) as connection:
            connection.execute(sheets.update().where(is_this_one).values(values))
            return Sheet(**connection.execute(sheets.select().where(is_this_one)).one()._asdict())


def _token() -> str:
    return secrets.token_hex(16)
