"""The server's settings and its keeper's commands, as the command line declares them. Light, for `--help`."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
from click.core import ParameterSource

if TYPE_CHECKING:
    from .commands import SheetKeeper
    from .config import Config

_SETTINGS: dict[str, tuple[Any, str, str]] = {
    "host": (str, "HOST", "Default: 127.0.0.1, this computer. 0.0.0.0 is the network."),
    "port": (click.IntRange(1, 65535), "PORT", "Default: 8000."),
    "data": (click.Path(path_type=Path), "DIR", "Where sheets are kept."),
    "base_url": (str, "URL", "The address that colleagues use, with any path."),
    "database": (str, "URL", "Keep sheets in PostgreSQL instead of --data."),
    "dask": (str, "ADDRESS", "Run large fits through this Dask scheduler."),
    "max_fit_seconds": (click.IntRange(1), "N", "Stop a fit that takes longer."),
    "max_sheets_per_minute": (click.IntRange(1), "N", "Refuse more new sheets than this."),
    "max_storage_gb": (click.FloatRange(0, min_open=True), "N", "Refuse changes once this much is stored."),
}


def with_settings(command: Callable[..., None]) -> Callable[..., None]:
    for name, (kind, metavar, words) in reversed(_SETTINGS.items()):
        flag, variable = f"--{name.replace('_', '-')}", f"GAPSHEET_{name.upper()}"
        option = click.option(flag, type=kind, metavar=metavar, help=words, envvar=variable, show_envvar=True)
        command = option(command)
    return command


def chosen_config() -> "Config":
    """A flag may stand before a subcommand or after it, and either way it outranks a variable."""
    from .config import Config

    given: dict[ParameterSource | None, dict[str, Any]] = {source: {} for source in ParameterSource}
    level: click.Context | None = click.get_current_context()
    while level:
        for name in _SETTINGS:
            given[level.get_parameter_source(name)].setdefault(name, level.params[name])
        level = level.parent
    chosen = given[ParameterSource.ENVIRONMENT] | given[ParameterSource.COMMANDLINE]
    return Config(**{name: value for name, value in chosen.items() if value})


def _keeper(may_be_new: bool = False) -> "SheetKeeper":
    from .commands import SheetKeeper

    return SheetKeeper(chosen_config(), may_be_new)


@click.group(invoke_without_command=True)
@with_settings
def sheets(**_settings: Any) -> None:
    """List this server's sheets, recover links, bring back deleted sheets."""
    if click.get_current_context().invoked_subcommand is None:
        _keeper().list()


@sheets.command()
@click.argument("sheet_id", type=int)
@with_settings
def links(sheet_id: int, **_settings: Any) -> None:
    """Print a sheet's edit and view links."""
    _keeper().show_links(sheet_id)


@sheets.command()
@click.argument("sheet_id", type=int)
@with_settings
def delete(sheet_id: int, **_settings: Any) -> None:
    """Delete a sheet, as its editors can."""
    _keeper().delete(sheet_id)


@sheets.command("restore")
@click.argument("sheet_id", type=int)
@with_settings
def bring_back(sheet_id: int, **_settings: Any) -> None:
    """Bring back a deleted sheet, with its links and history."""
    _keeper().bring_back(sheet_id)


@sheets.command()
@with_settings
def purge(**_settings: Any) -> None:
    """Erase every deleted sheet now, for good."""
    _keeper().purge()


@click.command()
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
@with_settings
def backup(file: Path, **_settings: Any) -> None:
    """Copy every sheet to a file, while the server runs or not."""
    _keeper().back_up(file)


@click.command()
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@with_settings
def restore(file: Path, **_settings: Any) -> None:
    """Fill a new data folder or an empty database from a backup."""
    _keeper(may_be_new=True).restore(file)


COMMANDS = (sheets, backup, restore)
