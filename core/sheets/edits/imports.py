"""Edits that bring in cells by label: from a file, or from a script."""

from collections.abc import Sequence
from dataclasses import replace

from ...errors import InputError
from ...formats import ListedCell, Source, counted, shortened
from ..axis import MAX_ID, NOUNS, SIDES, new_ids
from ..steps import Replace
from ..table import Key, Table
from .draft import Draft


def write_by_label(draft: Draft, cells: Sequence[ListedCell], add: bool = False) -> str:
    """Write cells under exactly these labels. A new label is refused, unless `add`."""
    ids = []
    for place, side in enumerate(SIDES):
        known = {label: line for line, label in draft.table.axis(side).lines()}
        new = [label for label in dict.fromkeys((cell.row, cell.column)[place] for cell in cells) if label not in known]
        if new and not add:
            raise InputError(f"There is no {NOUNS[side].lower()} {shortened(new[0])!r}. Send add=true to add it.")
        ids.append(known | dict(zip(new, draft.append(side, new), strict=True)))
    for position, layer in enumerate(draft.table.layers if add else ()):
        draft.add_labels(position, [cell.layers.get(layer.name, "") for cell in cells])
    by_layer: dict[frozenset[tuple[str, str]], dict[Key, ListedCell]] = {}
    for cell in cells:
        by_layer.setdefault(frozenset(cell.layers.items()), {})[ids[0][cell.row], ids[1][cell.column]] = cell
    for labels, in_layer in by_layer.items():
        draft.choose_layer(dict(labels))
        draft.write({key: cell.entry for key, cell in in_layer.items()})
        draft.set_precision("weight", {key: cell.n for key, cell in in_layer.items() if cell.n})
    return f"Wrote {counted(sum(map(len, by_layer.values())), 'cell')} through the API"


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
