"""The long-lived parts that handlers use."""

from flask import current_app

from .bridge import sheets
from .config import THREADS, Config


class Services:
    def __init__(self, config: Config) -> None:
        self.config = config
        self._engine = sheets.open_database(config.data)
        self.catalog = sheets.Catalog(self._engine)
        self.store = sheets.Store(self._engine)
        self.fits = sheets.Fits(self._engine, max_waiting=THREADS // 2)

    def close(self) -> None:
        self.fits.close()
        self._engine.dispose()


def services() -> Services:
    found: Services = current_app.extensions["gapsheet"]
    return found
