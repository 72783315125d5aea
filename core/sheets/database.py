"""Open the database, and bring its tables up to date."""

from pathlib import Path
from typing import Any

import sqlalchemy as sql

from ..errors import InputError

DatabaseError = sql.exc.OperationalError
_FILE_NAME = "sheets.sqlite"


def open_database(folder: Path) -> sql.Engine:
    path = folder / _FILE_NAME
    # Parameters would put links and cells into tracebacks.
    engine = sql.create_engine(
        sql.URL.create("sqlite", database=str(path)),
        connect_args={"timeout": 30},
        hide_parameters=True,
        pool_size=20,
    )
    sql.event.listen(engine, "connect", _set_up_sqlite)
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        if not path.exists():
            path.touch(mode=0o600)  # It holds every link.
        _migrate(engine)
    except (OSError, sql.exc.DatabaseError) as error:
        raise InputError(f"Cannot keep sheets in {folder}: {getattr(error, 'orig', error)}") from error
    return engine


def _set_up_sqlite(connection: Any, _record: Any) -> None:
    for pragma in ("journal_mode=WAL", "synchronous=FULL", "foreign_keys=ON", "secure_delete=ON"):
        connection.execute(f"PRAGMA {pragma}")


def _migrate(engine: sql.Engine) -> None:
    from alembic import command, util
    from alembic.config import Config

    with engine.begin() as connection:
        # Python's sqlite3 opens no transaction for DDL, and a half-made schema would never start again.
        connection.exec_driver_sql("BEGIN IMMEDIATE")
        config = Config(attributes={"connection": connection})
        config.set_main_option("script_location", str(Path(__file__).with_name("migrations")).replace("%", "%%"))
        try:
            command.upgrade(config, "head")
        except util.CommandError as error:
            raise InputError("These sheets were saved by a newer Gapsheet. Upgrade to open them.") from error
