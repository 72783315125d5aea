"""A survey's ledger on disk: a row for each revision that changed it, which holds only what is new if it can."""

import io
import json
from dataclasses import replace
from typing import Any

import numpy as np
import sqlalchemy as sql

from ..sheets.axis import locate
from ..sheets.surveys import Ledger
from . import blobs
from .schema import ledgers

_STORED_FIELDS = ("is_collecting", "added_labels", "order")


def ledger_row(engine: sql.Engine, old: Ledger | None, new: Ledger | None) -> dict[str, Any] | None:
    """What to store, besides the sheet and the revision, if anything. A ledger that has ended has no data."""
    if new is old:
        return None
    if new is None:
        return {"is_whole": True, "data": b"", "blob": None}
    is_whole = old is None or not np.isin(old.entries["id"], new.entries["id"]).all()
    entries = new.entries
    fields = {name: getattr(new, name) for name in _STORED_FIELDS}
    if old and not is_whole:
        at = locate(entries["id"], old.entries["id"])
        is_same = at >= 0
        is_same[is_same] = old.entries[at[is_same]] == entries[is_same]
        entries = entries[~is_same]
        fields = {name: value for name, value in fields.items() if value != getattr(old, name)}
    file = io.BytesIO()
    np.savez(file, entries=entries, json=np.frombuffer(json.dumps(fields).encode(), np.uint8))
    data, blob = blobs.put(engine, file.getvalue())
    return {"is_whole": is_whole, "data": data, "blob": blob}


def read_ledger(
    connection: sql.Connection, sheet_id: int, revision: int, since: int = -1, ledger: Ledger | None = None
) -> Ledger | None:
    """The ledger at a revision. `ledger` is the one at the earlier revision `since`, if that is known."""
    is_wanted = (ledgers.c.sheet_id == sheet_id) & ledgers.c.revision.between(since + 1, revision)
    query = sql.select(*ledgers.c["is_whole", "data", "blob"]).where(is_wanted).order_by(ledgers.c.revision)
    rows = connection.execute(query).all()
    start = max((at for at, row in enumerate(rows) if row.is_whole), default=0)
    parts = []
    for row in rows[start:]:
        if not (data := blobs.get(connection, row.data, row.blob)):
            return None
        with np.load(io.BytesIO(data), allow_pickle=False) as file:
            parts.append(file["entries"])
            stored = json.loads(file["json"].tobytes())
        fields: dict[str, Any] = {name: tuple(v) if isinstance(v, list) else v for name, v in stored.items()}
        ledger = replace(Ledger() if row.is_whole or ledger is None else ledger, **fields)
    if ledger is None or not parts:
        return ledger
    latest_first = np.concatenate(parts)[::-1]
    return ledger.with_entries(latest_first[np.unique(latest_first["id"], return_index=True)[1]])
