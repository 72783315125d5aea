"""The latest fit of each sheet, in memory and in the database."""

import logging
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import sqlalchemy as sql

from ..caching import SharedLRU, lock_per_key
from ..estimate import VERSION
from ..sheets.fitted.estimates import Estimates
from . import blobs
from .database import cause
from .quota import Quota, StorageFull
from .schema import fits

_logger = logging.getLogger("gapsheet")
_CACHED_CELLS = 30_000_000
_WRITE_AFTER_SECONDS = 0.1  # The pages that wait for the fit get the interpreter first.


class FitStore:
    """A cache: a fit that is lost, or that another version of the estimator made, is simply made again."""

    def __init__(self, engine: sql.Engine, quota: Quota | None = None) -> None:
        self._engine = engine
        self._quota = quota or Quota()
        self._latest: SharedLRU[int, Estimates] = SharedLRU(_CACHED_CELLS, lambda estimates: estimates.cells)
        self._lock_for = lock_per_key()
        self._writer = ThreadPoolExecutor(1, "saving fits")
        self._unwritten: dict[int, Estimates] = {}

    def latest(self, sheet_id: int, wanted_key: str | None = None) -> Estimates | None:
        """The sheet's latest fit, which may be of an earlier state.

        With `wanted_key`, first look whether another server has stored the fit with that key meanwhile.
        """
        if (known := self._latest.get(sheet_id)) and wanted_key in (None, known.key):
            return known
        with self._lock_for(sheet_id):  # One of the pages that want it loads it.
            if (known := self._latest.get(sheet_id)) and wanted_key in (None, known.key):
                return known
            query = sql.select(fits.c.data, fits.c.blob).where(fits.c.sheet_id == sheet_id, fits.c.version == VERSION)
            with self._engine.connect() as connection:
                row = connection.execute(query.where(fits.c.key == wanted_key) if known else query).first()
                data = row and blobs.get(connection, *row)
            if data:
                known = self._latest[sheet_id] = Estimates.from_bytes(data)
            return known

    def put(self, sheet_id: int, estimates: Estimates) -> None:
        """Make this the sheet's latest fit. It is written to the database in the background."""
        if (latest := self._latest.get(sheet_id)) is None or latest.key != estimates.key:
            self._latest[sheet_id] = estimates
            self._unwritten[sheet_id] = estimates
            with suppress(RuntimeError):  # The server is stopping.
                self._writer.submit(self._write, sheet_id, time.monotonic() + _WRITE_AFTER_SECONDS)

    def close(self) -> None:
        """Finish writing."""
        self._writer.shutdown()

    def _write(self, sheet_id: int, due_at: float) -> None:
        time.sleep(max(due_at - time.monotonic(), 0))
        estimates = self._unwritten.pop(sheet_id, None)
        if estimates is None:
            return
        row = {"sheet_id": sheet_id, "version": VERSION, "key": estimates.key}
        data = estimates.to_bytes()
        try:
            with self._engine.connect() as connection:
                self._quota.check_room(connection)
            blobs.replace_rows(self._engine, fits.delete().where(fits.c.sheet_id == sheet_id), row, data)
            self._quota.note(len(data))
        except (sql.exc.DBAPIError, StorageFull) as error:
            _logger.warning("A fit was not stored, and will be redone after a restart: %s", cause(error))
