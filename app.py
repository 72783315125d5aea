"""Gapsheet's app factory and command line."""

import sys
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


@click.group(invoke_without_command=True, context_settings={"help_option_names": ["-h", "--help"]})
@web.server_options.with_settings
def cli(**_settings: Any) -> None:
    """Fill the gaps in a table. With no command, start the server."""
    if click.get_current_context().invoked_subcommand is None:
        web.server.serve(web.server_options.chosen_config())


for _command in (*web.file_options.COMMANDS, *web.server_options.COMMANDS):
    cli.add_command(_command)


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
