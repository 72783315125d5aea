"""Puts off the start of a large table's fit, so that the page which shows the edit is answered first."""

import threading
from collections.abc import Callable
from weakref import WeakKeyDictionary, WeakValueDictionary

from ..sheets.table import Table

_LEAST_SECONDS = 0.05
_SECONDS_A_VALUE = 0.35e-6  # About what the page's requests take.
_MOST_SECONDS = 1


class Deferrals:
    """Sorting and hashing many values takes longer than all the rest of an edit, and shares its interpreter."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._over: WeakKeyDictionary[Table, threading.Event] = WeakKeyDictionary()
        self._newest: WeakValueDictionary[int, Table] = WeakValueDictionary()

    def is_deferred(self, sheet_id: int, table: Table, start: Callable[[], object]) -> bool:
        """True from the first call with a table until `start` has run, or a newer table has made that needless."""
        with self._lock:
            if (over := self._over.get(table)) is None:
                over = self._over[table] = threading.Event()
                self._newest[sheet_id] = table
                delay = min(_LEAST_SECONDS + _SECONDS_A_VALUE * table.size, _MOST_SECONDS)
                timer = threading.Timer(delay, self._take_up, [sheet_id, table, start, over])
                timer.daemon = True
                timer.start()
        return not over.is_set()

    def _take_up(self, sheet_id: int, table: Table, start: Callable[[], object], over: threading.Event) -> None:
        try:
            if self._newest.get(sheet_id) is table:
                start()
        finally:
            over.set()
