"""What the commands that work on a file do."""

import os
import re
import sys
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO

import click

if TYPE_CHECKING or __package__ == "cli":
    from core import InputError, estimate, formats, sheets
else:
    from ..core import InputError, estimate, formats, sheets

_LONG_WORK_CELLS = 20_000


def fill(file: BinaryIO, output: Path | None, format_name: str | None, options: dict[str, Any]) -> None:
    """Write the file's table with its gaps filled, and its notes to standard error."""
    table, notes = _read(file, output, options)
    suffix = output.suffix[1:].lower() if output else ""
    if (format_name or suffix) == "html":
        _write_report(table, Path(str(file.name)), notes, output)
        return
    if table.is_large and table.records and format_name == "long":
        estimates = _estimates(table)
        _write(sheets.long_csv(table, estimates), output)
        click.echo("\n".join(sheets.report(table, estimates).sentences + notes), err=True)
        return
    sheets.check_dense(table)
    filled = sheets.filled(table, _estimates(table))
    _write(formats.FORMATS[format_name or (suffix if suffix in ("xlsx", "json") else "csv")].write(filled), output)
    click.echo("\n".join(filled.notes + notes), err=True)


def recommend(file: BinaryIO, output: Path | None, count: int, options: dict[str, Any]) -> None:
    """Write each row's `count` best gaps, and the notes to standard error."""
    table, notes = _read(file, output, options)
    sheets.check_picks(table, count)
    estimates = _estimates(table)
    _write(formats.write_picks(sheets.picks(table, estimates, count)), output)
    click.echo("\n".join(sheets.report(table, estimates).sentences + notes), err=True)


def _write_report(table: sheets.Table, path: Path, notes: list[str], output: Path | None) -> None:
    # It loads Flask and SQLAlchemy, which would nearly double the time of every other command.
    if TYPE_CHECKING or __package__ == "cli":
        from web import report
    else:
        from ..web import report
    if not table.settings.title and path.suffix:
        table = replace(table, settings=replace(table.settings, title=path.stem))
    report.check_report(table, {})
    estimates = _estimates(table)
    _write(report.write_report(table, estimates, {}, notes), output)
    click.echo("\n".join(sheets.report(table, estimates).sentences + notes), err=True)


def _read(file: BinaryIO, output: Path | None, options: dict[str, Any]) -> tuple[sheets.Table, list[str]]:
    """The table, and what there is to say of how it was read."""
    found = os.fstat(file.fileno())
    formats.check_bytes(found.st_size)
    if output and output.is_file() and os.path.samestat(found, output.stat()):
        raise InputError("The output would overwrite the file that it is made from. Name another.")
    reading = formats.examine(file.read(formats.MAX_BYTES + 1), formats.Choices.of(options))
    try:
        table = sheets.Table.from_source(reading.table())
    except InputError as error:
        raise InputError(_with_options(str(error))) from error
    settings = replace(table.settings, method=options["method"], effort=options["effort"])
    settings = sheets.with_assumptions(settings, options)
    table = replace(table, settings=settings)
    view = sheets.View.of(table.layers, _layer_labels(table, options["layer"]), options.get("best", False))
    return table.viewed(view), list(map(_with_options, reading.notes))


def _layer_labels(table: sheets.Table, given: Sequence[str]) -> dict[str, str]:
    """From NAME=LABEL, where either may hold an equals sign."""
    labels = {}
    for text in given:
        if "=" not in text:
            raise InputError(f"--layer takes NAME=LABEL, not {text!r:.60}. To make a column a layer, use --layers.")
        names = (layer.name for layer in table.layers if text.startswith(f"{layer.name}="))
        name = max(names, key=len, default=text.partition("=")[0])
        labels[name] = text[len(name) + 1 :]
    return labels


def _with_options(message: str) -> str:
    """A reading choice, such as `header_row`, is an option here."""
    return re.sub(r"`(\w+)`", lambda name: "--" + name[1].replace("_", "-"), message)


def _estimates(table: sheets.Table) -> sheets.Estimates:
    task = sheets.Task.of(table)
    quiet = task.cells < _LONG_WORK_CELLS or not sys.stderr.isatty()
    with click.progressbar(length=100, label="Estimating", file=sys.stderr, hidden=quiet) as bar:
        model = estimate.estimate(task.observations, task.settings, lambda done: bar.update(int(100 * done) - bar.pos))
    return sheets.Estimates.shown_in(table, model)


def _write(content: bytes, output: Path | None) -> None:
    if output:
        output.write_bytes(content)
    else:
        sys.stdout.buffer.write(content.removeprefix("\ufeff".encode()))  # The mark is for Excel, not for pipes.
