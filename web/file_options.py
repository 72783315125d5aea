"""The commands that work on a file, as the command line declares them. Light, so that `--help` is quick."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, BinaryIO

import click

_READING = (
    ("--worksheet", "NAME", "A worksheet's name or number."),
    ("--delimiter", "WORD", "comma, semicolon, tab, bar, space or colons."),
    ("--layout", "WORD", "wide, or long for one line a cell."),
    ("--header-row", "ROWS", "As in 3, 6-8 or none."),
    ("--body-rows", "ROWS", "The rows of values, as in 10-78."),
    ("--skip-rows", "ROWS", "As in 10,25-30."),
    ("--row-labels", "COLUMNS", "Headers or letters, as in school,C. Or none."),
    ("--column-labels", "COLUMNS", "In a long table, what labels the columns."),
    ("--values", "COLUMNS", "As in salary or D:K."),
    ("--skip-columns", "COLUMNS", "Columns to leave aside."),
    ("--decimal", "WORD", "point or comma."),
    ("--gap-codes", "NUMBERS", "Numbers that stand for a gap, as in -9999 or 0. Or none."),
)


def _file_options(command: Callable[..., None]) -> Callable[..., None]:
    options = [
        click.argument("file", type=click.File("rb")),
        click.option(
            "-o", "--output", type=click.Path(dir_okay=False, path_type=Path), help="Default: standard output."
        ),
        click.option("--method", default="auto", help="auto (the default), svd, sgd or average."),
        click.option("--effort", type=int, metavar="1-10", help="How long auto works on a large table. Default: 5."),
        *(click.option(name, metavar=metavar, help=f"{words} Default: guessed.") for name, metavar, words in _READING),
    ]
    for option in reversed(options):
        command = option(command)
    return command


@click.command()
@click.option(
    "--format", "format_name", type=click.Choice(["csv", "xlsx", "json", "long"]), help="Default: by -o, or csv."
)
@_file_options
def fill(file: BinaryIO, output: Path | None, format_name: str | None, **options: Any) -> None:
    """Fill the gaps in a CSV, TSV, XLSX, XLS or ODS file."""
    from . import file_commands

    file_commands.fill(file, output, format_name, options)


@click.command()
@click.option("-n", "--top", "count", type=int, default=10, metavar="N", help="Picks for each row. Default: 10.")
@_file_options
def recommend(file: BinaryIO, output: Path | None, count: int, **options: Any) -> None:
    """List each row's best gaps as CSV, such as the top picks for every user in a file of ratings."""
    from . import file_commands

    file_commands.recommend(file, output, count, options)


COMMANDS = (fill, recommend)
