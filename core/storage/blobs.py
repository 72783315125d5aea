"""Large values, written and erased a piece at a time, so that other people's saves can go in between."""

import secrets
import time
import zlib
from collections.abc import Iterable

import sqlalchemy as sql

from .database import transaction, writing
from .schema import changes, fits, ledgers, pieces, snapshots

_INLINE_BYTES = 250_000
_PIECE_BYTES = 1_000_000
_OWNERS = (changes, snapshots, ledgers, fits)


def put(engine: sql.Engine, data: bytes) -> tuple[bytes, str | None]:
    """What the row that owns `data` should hold: the data itself if it is small, or else the name of its blob."""
    if len(data) <= _INLINE_BYTES:
        return data, None
    blob = secrets.token_hex(8)
    for place, start in enumerate(range(0, len(data), _PIECE_BYTES)):
        piece = zlib.compress(data[start : start + _PIECE_BYTES], 1)
        with transaction(engine) as connection:
            connection.execute(pieces.insert(), {"blob": blob, "place": place, "made_at": time.time(), "data": piece})
    return b"", blob


def get(connection: sql.Connection, data: bytes, blob: str | None) -> bytes | None:
    """The reverse of `put`. None if the blob has been erased since its row was read."""
    if blob is None:
        return data
    query = sql.select(pieces.c.place, pieces.c.data).where(pieces.c.blob == blob).order_by(pieces.c.place)
    found = connection.execute(query).all()
    return b"".join(zlib.decompress(piece.data) for piece in found) if found and found[0].place == 0 else None


def replace_rows(engine: sql.Engine, old: sql.Delete, row: dict[str, object], data: bytes) -> None:
    """Put a row holding `data` in place of the old ones, and erase their blobs. Another writer may get there first."""
    assert old.whereclause is not None
    inline, blob = put(engine, data)
    try:
        with transaction(engine) as connection:
            unused = connection.scalars(sql.select(old.table.c.blob).where(old.whereclause)).all()
            connection.execute(old)
            connection.execute(sql.insert(old.table), row | {"data": inline, "blob": blob})
    except sql.exc.IntegrityError:
        unused = [blob]
    erase(engine, unused)


def erase(engine: sql.Engine, names: Iterable[str | None]) -> None:
    """Erase these blobs. The first piece goes first, so `get` knows that a blob which has it is whole."""
    for blob in filter(None, names):
        with engine.connect() as connection:
            for place in sorted(connection.scalars(sql.select(pieces.c.place).where(pieces.c.blob == blob))):
                with writing(connection):
                    connection.execute(pieces.delete().where(pieces.c.blob == blob, pieces.c.place == place))
                time.sleep(0.001)  # Or this thread would take the write lock again at once.


def owned_by(connection: sql.Connection, sheet_id: int) -> list[str]:
    """The names of a sheet's blobs."""
    owned = (sql.select(table.c.blob).where(table.c.sheet_id == sheet_id) for table in _OWNERS)
    return [blob for blob in connection.scalars(sql.union(*owned)) if blob]


def erase_orphans(engine: sql.Engine) -> None:
    """Erase the blobs that a crash left without a row. A recent one may still be getting its row."""
    owned = sql.union(*(sql.select(table.c.blob).where(table.c.blob.is_not(None)) for table in _OWNERS))
    query = sql.select(pieces.c.blob).where(pieces.c.blob.not_in(owned)).group_by(pieces.c.blob)
    with engine.connect() as connection:
        orphans = connection.scalars(query.having(sql.func.max(pieces.c.made_at) < time.time() - 3600)).all()
    erase(engine, orphans)
