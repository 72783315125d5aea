"""The commands for whoever runs the server."""

import math
import time

import click

from .bridge import InputError, sheets
from .config import Config
from .network import http_url, url_for_colleagues


class SheetKeeper:
    """For whoever runs the server. It works on the database itself, whether or not the server is running."""

    def __init__(self, config: Config) -> None:
        if not config.data.is_dir():
            raise InputError(f"There are no sheets in {config.data}. Name the server’s folder with --data.")
        engine = sheets.open_database(config.data)
        self._config, self._catalog, self._store = config, sheets.Catalog(engine), sheets.Store(engine)
        self._catalog.purge()

    def list(self) -> None:
        click.echo(f"{'ID':>4}  {'Created':10}  {'Size':>11}  {'Changes':>7}  Title")
        for sheet in self._catalog.every():
            table = self._store.state(sheet).table
            title = "".join(sign if sign.isprintable() else " " for sign in table.settings.heading)
            if sheet.deleted_at:
                days = math.ceil(sheets.KEPT_DAYS - (time.time() - sheet.deleted_at) / 86_400)
                title += f" (deleted; purged in {sheets.counted(days, 'day')})"
            created, size = time.strftime("%Y-%m-%d", time.localtime(sheet.created_at)), "{} x {}".format(*table.shape)
            click.echo(f"{sheet.id:>4}  {created}  {size:>11}  {sheet.revision:>7}  {title}")

    def show_links(self, sheet_id: int) -> None:
        sheet = self._find(sheet_id)
        if sheet.deleted_at:
            raise InputError(f"Sheet {sheet_id} is deleted. Bring it back with: sheets restore {sheet_id}")
        base = url_for_colleagues(self._config) or http_url(self._config.host, self._config.port)
        click.echo(f"Edit: {base}/edit/{sheet.edit_token}\nView: {base}/view/{sheet.view_token}")

    def restore(self, sheet_id: int) -> None:
        self._catalog.bring_back(self._find(sheet_id))
        self.show_links(sheet_id)

    def _find(self, sheet_id: int) -> sheets.Sheet:
        for sheet in self._catalog.every():
            if sheet.id == sheet_id:
                return sheet
        raise InputError(f"There is no sheet {sheet_id}.")
