def values(source):
    """The table's rows: a number, a cell's text, or None."""
    entries = {place: entry[0] for place, entry in source.entries().items()}
    return [[entries.get((i, j)) for j in range(len(source.columns))] for i in range(len(source.rows))]


def drawn(source):
    """The table on one line, with / between its rows."""
    cells = [["" if v is None else v if isinstance(v, str) else f"{v:.10g}" for v in line] for line in values(source)]
    lines = [
        [source.corner, *source.columns],
        *([label, *line] for label, line in zip(source.rows, cells, strict=True)),
    ]
    return " / ".join(map(",".join, lines))
