"""Gapsheet's app factory and command line."""

import sys
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

if TYPE_CHECKING or not __package__:
    import web
    from core import InputError
else:
    from . import web
    from .core import InputError

if TYPE_CHECKING:
    from flask import Flask


def create_app(**settings: Any) -> "Flask":
    """The WSGI app. The settings are the fields of `web.config.Config`."""
    return web.factory.create_app(web.config.Config(**settings))


def _server_options(command: Callable[..., None]) -> Callable[..., None]:
    for option in (
        click.option("--base-url", metavar="URL", help="The address that colleagues use, if it has a name of its own."),
        click.option("--data", type=click.Path(path_type=Path), metavar="DIR", help="Where sheets are kept."),
        click.option("--port", type=click.IntRange(1, 65535), metavar="PORT", help="Default: 8000."),
        click.option("--host", metavar="HOST", help="Default: 127.0.0.1, this computer. 0.0.0.0 is the network."),
    ):
        command = option(command)
    return command


def _config(context: click.Context) -> "web.config.Config":
    """Options may stand before a subcommand or after it."""
    given: dict[str, Any] = {}
    level: click.Context | None = context
    while level:
        given = {name: value for name, value in level.params.items() if value and name != "sheet_id"} | given
        level = level.parent
    return web.config.Config(**given)


@click.group(invoke_without_command=True, context_settings={"help_option_names": ["-h", "--help"]})
@_server_options
@click.pass_context
def cli(context: click.Context, /, **_options: Any) -> None:
    """Fill the gaps in a table. With no command, start the server."""
    if context.invoked_subcommand is None:
        web.server.serve(_config(context))


for _command in web.file_options.COMMANDS:
    cli.add_command(_command)


@cli.group(invoke_without_command=True)
@_server_options
@click.pass_context
def sheets(context: click.Context, /, **_options: Any) -> None:
    """List this server's sheets, recover links, bring back deleted sheets."""
    if context.invoked_subcommand is None:
        web.commands.SheetKeeper(_config(context)).list()


@sheets.command()
@click.argument("sheet_id", type=int)
@_server_options
@click.pass_context
def links(context: click.Context, /, sheet_id: int, **_options: Any) -> None:
    """Print a sheet's edit and view links."""
    web.commands.SheetKeeper(_config(context)).show_links(sheet_id)


@sheets.command()
@click.argument("sheet_id", type=int)
@_server_options
@click.pass_context
def restore(context: click.Context, /, sheet_id: int, **_options: Any) -> None:
    """Bring back a deleted sheet, with its links and history."""
    web.commands.SheetKeeper(_config(context)).restore(sheet_id)


def main() -> None:
    try:
        cli(standalone_mode=False)
    except (InputError, OSError, click.ClickException) as error:
        click.echo(
            f"gapsheet: {error.format_message() if isinstance(error, click.ClickException) else error}", err=True
        )
        sys.exit(2)
    except click.Abort:
        sys.exit(130)


if __name__ == "__main__":
    main()
