"""Which sheets exist, and the links that lead to them."""

import hmac
import secrets
import time
from dataclasses import dataclass
from typing import Any, Literal

import sqlalchemy as sql

from .log import Log, State
from .schema import sheets
from .table import Table

Role = Literal["edit", "view"]
KEPT_DAYS = 30
TOKEN_PATTERN = "[0-9a-f]{32}"


def _token() -> str:
    return secrets.token_hex(16)


@dataclass(frozen=True, repr=False)
class Sheet:
    id: int
    edit_token: str
    view_token: str
    secret: str
    revision: int
    created_at: float
    deleted_at: float | None

    def token(self, role: Role) -> str:
        return self.edit_token if role == "edit" else self.view_token

    def signature(self, message: str) -> str:
        return hmac.new(self.secret.encode(), message.encode(), "sha256").hexdigest()[:20]


class Catalog:
    def __init__(self, engine: sql.Engine) -> None:
        self._engine = engine

    def create(self, table: Table) -> Sheet:
        row = {"edit_token": _token(), "view_token": _token(), "secret": _token(), "created_at": time.time()}
        with self._engine.begin() as connection:
            sheet = Sheet(
                **connection.execute(sheets.insert().returning(sheets), row | {"revision": 0}).one()._asdict()
            )
            Log(connection, sheet.id, 0).keep_snapshot(State(0, table))
        return sheet

    def find(self, role: Role, token: str) -> Sheet | None:
        return next(iter(self._where(sheets.c[f"{role}_token"] == token, sheets.c.deleted_at.is_(None))), None)

    def every(self) -> list[Sheet]:
        """Deleted ones too, until they are purged."""
        return self._where()

    def replace_link(self, sheet: Sheet, role: Role) -> Sheet:
        return self._update(sheet, {f"{role}_token": _token()})

    def delete(self, sheet: Sheet) -> Sheet:
        return self._update(sheet, {"deleted_at": time.time()})

    def bring_back(self, sheet: Sheet) -> Sheet:
        return self._update(sheet, {"deleted_at": None})

    def purge(self) -> None:
        """Erase the sheets that were deleted too long ago, with their logs and fits."""
        with self._engine.begin() as connection:
            connection.execute(sheets.delete().where(sheets.c.deleted_at < time.time() - KEPT_DAYS * 86_400))

    def _where(self, *conditions: sql.ColumnElement[bool]) -> list[Sheet]:
        with self._engine.connect() as connection:
            return [Sheet(*row) for row in connection.execute(sheets.select().where(*conditions).order_by("id"))]

    def _update(self, sheet: Sheet, values: dict[str, Any]) -> Sheet:
        with self._engine.begin() as connection:
            query = sheets.update().where(sheets.c.id == sheet.id).values(values).returning(sheets)
            return Sheet(**connection.execute(query).one()._asdict())
