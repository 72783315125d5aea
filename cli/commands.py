"""Every command and option of the program.

A command imports its work when it runs, so that `--help` and the fit workers load neither numpy nor Flask.
"""

import sys
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO

import click
from click.core import ParameterSource

if TYPE_CHECKING:
    from .server import Admin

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
    ("--dash", "WORD", "What a dash stands for: zero or gap."),
    ("--signs", "WORD", "Where the numbers stand for a column of + and -: left, right or none."),
    ("--encoding", "NAME", "A Python codec, as in cp1252 or gbk."),
)
_PIVOTING = (
    ("--layers", "COLUMNS", "Up to four further dimensions, as in degree,year. Or worksheets."),
    ("--count", "COLUMN", "How many answers each value rests on."),
    ("--errors", "COLUMN", "Each value's standard error."),
    ("--facts", "COLUMNS", "What is true of a whole row or column, as in sector,state."),
    ("--statistic", "WORD", "How a cell's lines combine: mean (the default), median or sum."),
    ("--absent", "WORD", "What the cells that no line names are: gaps (the default), or do-not-exist."),
)


def main() -> None:
    """Run the program. Bad input ends it with one line on standard error, and status 2."""
    try:
        program(standalone_mode=False)
    except click.Abort:
        sys.exit(130)
    except Exception as error:
        if TYPE_CHECKING or __package__ == "cli":
            from core import InputError
        else:
            from ..core import InputError
        if not isinstance(error, InputError | OSError | click.ClickException):
            raise
        message = error.format_message() if isinstance(error, click.ClickException) else error
        click.echo(f"gapsheet: {message}", err=True)
        sys.exit(2)


def _server_options(command: Callable[..., None]) -> Callable[..., None]:
    for name, (kind, metavar, words) in reversed(_SETTINGS.items()):
        flag = f"--{name.replace('_', '-')}"
        variable = f"GAPSHEET_{name.upper()}"
        option = click.option(flag, type=kind, metavar=metavar, help=words, envvar=variable, show_envvar=True)
        command = option(command)
    return command


def _given_settings() -> dict[str, Any]:
    """A flag may stand before a subcommand or after it, and either way it outranks a variable."""
    given: dict[ParameterSource | None, dict[str, Any]] = {source: {} for source in ParameterSource}
    level: click.Context | None = click.get_current_context()
    while level:
        for name in _SETTINGS:
            given[level.get_parameter_source(name)].setdefault(name, level.params[name])
        level = level.parent
    chosen = given[ParameterSource.ENVIRONMENT] | given[ParameterSource.COMMANDLINE]
    return {name: value for name, value in chosen.items() if value}


def _admin(may_be_new: bool = False) -> "Admin":
    from .server import Admin

    return Admin(_given_settings(), may_be_new)


@click.group(invoke_without_command=True, context_settings={"help_option_names": ["-h", "--help"]})
@_server_options
def program(**_settings: Any) -> None:
    """Fill the gaps in a table. With no command, start the server."""
    if click.get_current_context().invoked_subcommand is None:
        from . import server

        server.run(_given_settings())


def _file_options(command: Callable[..., None]) -> Callable[..., None]:
    options = [
        click.argument("file", type=click.File("rb")),
        click.option(
            "-o", "--output", type=click.Path(dir_okay=False, path_type=Path), help="Default: standard output."
        ),
        click.option("--method", default="auto", help="auto (the default), svd, sgd or average."),
        click.option("--effort", type=int, metavar="1-10", help="How long auto works on a large table. Default: 5."),
        click.option("--withheld", metavar="LIMIT", help="A limit that holds for every gap, as in '<5' or '>150k'."),
        click.option("--totals", metavar="WORD", help="include-gaps, known-only, or auto (the default)."),
        click.option("--shape", metavar="WORD", help="auto (the default), or none to assume no symmetry or order."),
        *(click.option(name, metavar=metavar, help=f"{words} Default: guessed.") for name, metavar, words in _READING),
        *(click.option(name, metavar=metavar, help=words) for name, metavar, words in _PIVOTING),
        click.option("--layer", multiple=True, metavar="NAME=LABEL", help="The layer to write. Default: all, pooled."),
    ]
    for option in reversed(options):
        command = option(command)
    return command


@program.command()
@click.option(
    "--format",
    "format_name",
    type=click.Choice(["csv", "xlsx", "json", "long", "html"]),
    help="Default: by -o, or csv.",
)
@click.option("--best", is_flag=True, help="Write best estimates in place of the measured figures.")
@_file_options
def fill(file: BinaryIO, output: Path | None, format_name: str | None, **options: Any) -> None:
    """Fill the gaps in a CSV, TSV, XLSX, XLS or ODS file."""
    from . import files

    files.fill(file, output, format_name, options)


@program.command()
@click.option("-n", "--top", "top", type=int, default=10, metavar="N", help="Picks for each row. Default: 10.")
@_file_options
def recommend(file: BinaryIO, output: Path | None, top: int, **options: Any) -> None:
    """List each row's best gaps as CSV, such as the top picks for every user in a file of ratings."""
    from . import files

    files.recommend(file, output, top, options)


@program.group(invoke_without_command=True)
@_server_options
def sheets(**_settings: Any) -> None:
    """List this server's sheets, recover links, bring back deleted sheets."""
    if click.get_current_context().invoked_subcommand is None:
        _admin().list_sheets()


@sheets.command()
@click.argument("sheet_id", type=int)
@_server_options
def links(sheet_id: int, **_settings: Any) -> None:
    """Print a sheet's edit and view links."""
    _admin().show_links(sheet_id)


@sheets.command()
@click.argument("sheet_id", type=int)
@_server_options
def delete(sheet_id: int, **_settings: Any) -> None:
    """Delete a sheet, as its editors can."""
    _admin().delete(sheet_id)


@sheets.command("restore")
@click.argument("sheet_id", type=int)
@_server_options
def bring_back(sheet_id: int, **_settings: Any) -> None:
    """Bring back a deleted sheet, with its links and history."""
    _admin().bring_back(sheet_id)


@sheets.command()
@_server_options
def purge(**_settings: Any) -> None:
    """Erase every deleted sheet now, for good."""
    _admin().purge()


@program.command()
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
@_server_options
def backup(file: Path, **_settings: Any) -> None:
    """Copy every sheet to a file, while the server runs or not."""
    _admin().back_up(file)


@program.command()
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@_server_options
def restore(file: Path, **_settings: Any) -> None:
    """Fill a new data folder or an empty database from a backup."""
    _admin(may_be_new=True).restore(file)
