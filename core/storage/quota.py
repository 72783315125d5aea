"""How many sheets a server may make in a minute, and how much it may store. Both are counted in the database."""

import math
import threading
import time
from collections import Counter

import sqlalchemy as sql

from ..errors import InputError
from ..formats import counted
from .schema import changes, fits, ledgers, pieces, sheets, snapshots

_TRUSTED_SECONDS = 10
_TRUSTED_SECONDS_WHEN_FULL = 1


class RateLimited(InputError):
    """Too many sheets were made, or answers given, in the last minute."""


class StorageFull(InputError):
    """The server stores as much as it may."""


class Quota:
    """A server's limits. Its storage is measured every few seconds, and in between its own writes are added."""

    def __init__(self, max_bytes: float = math.inf, sheets_per_minute: float = math.inf) -> None:
        self._max_bytes = max_bytes
        self._sheets_per_minute = sheets_per_minute
        self._lock = threading.Lock()
        self._used = 0
        self._measured_at = -math.inf

    def check_rate(self, connection: sql.Connection) -> None:
        """Refuse a new sheet if the last minute has had its share."""
        recent = sql.select(sql.func.count()).where(sheets.c.created_at > time.time() - 60)
        if connection.execute(recent).scalar_one() >= self._sheets_per_minute:
            limit = counted(int(self._sheets_per_minute), "new sheet")
            raise RateLimited(f"This server has reached its limit of {limit} a minute. Try again in a minute.")

    def check_room(self, connection: sql.Connection) -> None:
        """Refuse a write once the storage limit is reached. The write that reaches it may go past it."""
        with self._lock:
            trusted = _TRUSTED_SECONDS if self._used < self._max_bytes else _TRUSTED_SECONDS_WHEN_FULL
            if time.monotonic() > self._measured_at + trusted:
                self._used = used_bytes(connection)
                self._measured_at = time.monotonic()
            if self._used >= self._max_bytes:
                raise StorageFull(
                    f"This server has reached its storage limit of {self._max_bytes / 1e9:g} GB. "
                    "Whoever runs it can purge deleted sheets or raise --max-storage-gb."
                )

    def note(self, written: int) -> None:
        """Count what has been written since the last measure. If that seems to fill the server, measure again."""
        with self._lock:
            self._used += written
            if self._used >= self._max_bytes:
                self._measured_at = -math.inf


def used_bytes(connection: sql.Connection) -> int:
    """What all sheets take, with their logs and fits."""
    sizes = [sheets.c.log_bytes, *(sql.func.length(table.c.data) for table in (snapshots, ledgers, fits, pieces))]
    return sum(int(connection.scalar(sql.select(sql.func.sum(size))) or 0) for size in sizes)


def bytes_by_sheet(connection: sql.Connection) -> Counter[int]:
    """What each sheet takes, by its id."""
    queries = [sql.select(sheets.c.id, sheets.c.log_bytes)]
    queries += [sql.select(table.c.sheet_id, sql.func.length(table.c.data)) for table in (snapshots, ledgers, fits)]
    queries += [
        sql.select(table.c.sheet_id, sql.func.length(pieces.c.data)).join(pieces, pieces.c.blob == table.c.blob)
        for table in (changes, snapshots, ledgers, fits)
    ]
    sizes: Counter[int] = Counter()
    for sheet_id, size in connection.execute(sql.union_all(*queries)):
        sizes[sheet_id] += size
    return sizes
