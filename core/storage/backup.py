"""Copy every sheet from one database to another: to a backup file, and back into SQLite or PostgreSQL."""

import sqlite3
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

import sqlalchemy as sql

from ..errors import InputError
from .database import FILE_NAME, cause, open_file, transaction
from .schema import changes, fits, ledgers, pieces, sheets, snapshots

_ROWS_AT_ONCE = 50
_IS_OURS = "SELECT edit_token, view_token FROM sheets LIMIT 0"
_JOURNAL_MODE_BYTE = 18  # In an SQLite file's header: 1 for a rollback journal, 2 for WAL.


def back_up(engine: sql.Engine, path: Path) -> int:
    """Write one moment of the database to an SQLite file, whole or not at all, and count its sheets."""
    if engine.dialect.name == "sqlite" and path.exists() and path.samefile(str(engine.url.database)):
        raise InputError(f"{path} is the database itself. Name another file.")
    if path.exists() and not _may_be_replaced(path):
        raise InputError(f"{path} exists and is not a Gapsheet backup. Name another file.")
    if not path.parent.is_dir():
        raise InputError(f"There is no folder {path.parent}.")
    with TemporaryDirectory(prefix=".gapsheet-", dir=path.parent) as folder:
        draft = Path(folder, FILE_NAME)
        copy = open_file(draft)
        try:
            count = _copy(engine, copy)
        except sql.exc.DBAPIError as error:
            raise InputError(f"The backup failed: {cause(error)}") from error
        finally:
            copy.dispose()
        with closing(sqlite3.connect(draft)) as finished:
            finished.execute("PRAGMA journal_mode=DELETE")  # So that it can be read where nothing can be written.
        draft.replace(path)
    return count


def restore_backup(engine: sql.Engine, path: Path) -> int:
    """Fill an empty database from a backup of this version or an earlier one, which is left as it is."""
    with TemporaryDirectory() as folder:
        copy = Path(folder, FILE_NAME)
        try:
            with closing(sqlite3.connect(path)) as backup, closing(sqlite3.connect(copy)) as target:
                backup.execute(_IS_OURS)
                backup.backup(target)
        except sqlite3.Error as error:
            raise InputError(f"{path} cannot be read as a Gapsheet backup: {error}.") from error
        source = open_file(copy)
        try:
            return _copy(source, engine)
        except sql.exc.DBAPIError as error:
            raise InputError(f"Nothing was restored: {cause(error)}") from error
        finally:
            source.dispose()


def _may_be_replaced(path: Path) -> bool:
    """An empty file or an earlier backup. A server's own database has the same tables, but is in WAL mode."""
    if not path.is_file():
        return False
    with path.open("rb") as file:
        header = file.read(_JOURNAL_MODE_BYTE + 1)
    if not header:
        return True
    if header[_JOURNAL_MODE_BYTE:] != b"\1":
        return False
    try:
        with closing(sqlite3.connect(f"{path.resolve().as_uri()}?immutable=1", uri=True)) as backup:
            backup.execute(_IS_OURS)
    except sqlite3.Error:
        return False
    return True


def _copy(source: sql.Engine, target: sql.Engine) -> int:
    """Fits are left out: they are made again on demand."""
    count = sql.select(sql.func.count()).select_from(sheets)
    owned = pieces.c.blob.not_in(sql.select(fits.c.blob).where(fits.c.blob.is_not(None)))
    with source.connect() as reading, transaction(target) as writing:
        if writing.scalar(count):
            raise InputError("There are sheets here already. Restore into a new --data folder or an empty --database.")
        on_sqlite = source.dialect.name == "sqlite"
        reading.exec_driver_sql("BEGIN" if on_sqlite else "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ")
        for table in (sheets, changes, snapshots, ledgers, pieces):
            query = table.select().where(owned) if table is pieces else table.select()
            for rows in reading.execute(query.execution_options(yield_per=_ROWS_AT_ONCE)).partitions():
                writing.execute(table.insert(), [row._asdict() for row in rows])
        if target.dialect.name == "postgresql":
            writing.exec_driver_sql("SELECT setval(pg_get_serial_sequence('sheets', 'id'), max(id)) FROM sheets")
        return writing.execute(count).scalar_one()
