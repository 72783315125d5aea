"""The commands that work on a file, as the command line declares them. Light, so that `--help` is quick."""

from pathlib import Path
from typing import BinaryIO

import click


@click.command()
@click.argument("file", type=click.File("rb"))
@click.option("-o", "--output", type=click.Path(dir_okay=False, path_type=Path), help="Default: standard output.")
@click.option(
    "--format", "format_name", type=click.Choice(["csv", "xlsx", "json", "long"]), help="Default: by -o, or csv."
)
@click.option("--method", default="auto", help="auto (the default), svd, sgd or average.")
def fill(file: BinaryIO, output: Path | None, format_name: str | None, method: str) -> None:
    """Fill the gaps in a CSV or TSV file."""
    from . import file_commands

    file_commands.fill(file.read(), output, format_name, method)


COMMANDS = (fill,)
