"""The long-lived parts that handlers use."""

import threading

from flask import current_app

from .bridge import jobs, storage
from .config import Config
from .serving.throttles import Downloads, Reads

_LARGE_BODIES_READ_AT_ONCE = 2


class Services:
    """One for each app."""

    def __init__(self, config: Config) -> None:
        self.config = config
        self._engine = storage.open_database(config.data, config.database)
        quota = storage.Quota(config.max_storage_gb * 1e9, config.max_sheets_per_minute)
        self.catalog = storage.Catalog(self._engine, quota)
        self.store = storage.Store(self._engine, quota)
        self.inbox = storage.Inbox(self.catalog, self.store)
        self.fits = jobs.Fits(storage.FitStore(self._engine, quota), config.max_fit_seconds, config.dask)
        self.reads = Reads()
        self.downloads = Downloads()
        self.large_bodies = threading.BoundedSemaphore(_LARGE_BODIES_READ_AT_ONCE)

    def close(self) -> None:
        """End the workers, and close the database."""
        self.fits.close()
        self._engine.dispose()


def services() -> Services:
    """Those of the app that is answering."""
    found: Services = current_app.extensions["gapsheet"]
    return found
