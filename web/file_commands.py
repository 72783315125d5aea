"""What the commands that work on a file do."""

import sys
from dataclasses import replace
from pathlib import Path

import click

from .bridge import estimate, formats, sheets

_LONG_WORK_CELLS = 20_000


def fill(data: bytes, output: Path | None, format_name: str | None, method: str) -> None:
    table = sheets.Table.from_source(formats.read_file(data))
    table = replace(table, settings=replace(table.settings, method=method))
    task = sheets.Task.of(table)
    quiet = task.cells < _LONG_WORK_CELLS or not sys.stderr.isatty()
    with click.progressbar(length=100, label="Estimating", file=sys.stderr, hidden=quiet) as bar:
        model = estimate.estimate(task.problem, task.settings, lambda done: bar.update(int(100 * done) - bar.pos))
    filled = sheets.filled(table, sheets.Estimates.of(task, model))
    suffix = output.suffix[1:].lower() if output else ""
    result = formats.FORMATS[format_name or (suffix if suffix in ("xlsx", "json") else "csv")].write(filled)
    if output:
        output.write_bytes(result)
    else:
        sys.stdout.buffer.write(result.removeprefix("\ufeff".encode()))  # The mark is for Excel, not for pipes.
    click.echo("\n".join(filled.notes), err=True)
