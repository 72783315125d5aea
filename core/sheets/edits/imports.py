"""Edits that bring in cells by label: from a file, or from a script."""

from collections.abc import Mapping
from dataclasses import replace

from ...errors import InputError
from ...formats import Entry, Source, counted, shortened
from ..axis import MAX_ID, NOUNS, SIDES, new_ids
from ..steps import Replace
from ..table import Table
from .draft import Draft


def write_by_label(draft: Draft, entries: Mapping[tuple[str, str], Entry], add: bool = False) -> str:
    """Write cells under exactly these labels. A new label is refused, unless `add`."""
    ids = []
    for place, side in enumerate(SIDES):
        known = {label: line for line, label in draft.table.axis(side).lines()}
        new = [label for label in dict.fromkeys(key[place] for key in entries) if label not in known]
        if new and not add:
            raise InputError(f"There is no {NOUNS[side].lower()} {shortened(new[0])!r}. Send add=true to add it.")
        ids.append(known | dict(zip(new, draft.append(side, new), strict=True)))
    draft.write({(ids[0][row], ids[1][column]): entry for (row, column), entry in entries.items()})
    return f"Wrote {counted(len(entries), 'cell')} through the API"


def import_table(draft: Draft, source: Source) -> str:
    """Put `source` in place of the whole table. The sheet keeps its method, and its title if it has one.

    The description goes with the old numbers, and stays only on a sheet that had none.
    """
    # Fresh ids, so that an edit meant for the old table cannot land in the new one.
    table = Table.from_source(source, first_id=new_ids(1)[0] % (MAX_ID // 2) + 1)
    old = draft.table.settings
    new = table.settings
    settings = replace(
        old,
        title=old.title or new.title,
        description=new.description if len(draft.table.numbers) else old.description or new.description,
        corner=new.corner,
        decimal=new.decimal,
        left_out=new.left_out,
        ordinary=new.ordinary,
        statistic=new.statistic,
        absent=new.absent,
    )
    draft.take(Replace(draft.table, replace(table, settings=settings)))
    return f"Imported a table of {counted(len(table.rows), 'row')} and {counted(len(table.columns), 'column')}"
