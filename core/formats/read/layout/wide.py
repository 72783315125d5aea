"""A table with a row for each row and a column for each column."""

import re
from collections import Counter
from itertools import takewhile

import numpy as np

from ...entries import Mark
from ...facts import Labelled
from ...labels import JOINER, is_date
from ...limits import check_lines, checked_text
from ...source import Source
from ...wording import counted, listed
from ..choices import Choices
from ..fields import Fields, Flags, Positions, numbered
from ..findings import Findings
from ..records.lines import read_facts, read_records, remark_on_repeats
from ..tokens import Kind, Tokens
from ..values import read_values
from .header import are_years, is_corner, is_unit_row
from .roles import Roles
from .sections import Sections

_HEADING = re.compile(
    r".*[:：]|(?:of which|of whom|including|davon|darunter|dont|di cui|de los cuales|w tym|其中|うち)\W*", re.IGNORECASE
)

# What a trial reports under its means. The short ones also name places, so they count only beside another.
_STATISTIC = re.compile(
    r"""(?:l\.?s\.?d|hsd|s\.?e\.?[dm]|(?:c\.?v|c\.?d)(?=.*[%\d])|p[ -]value|f[ -](?:test|value|prob)|pr?\s?>\s?f
    |(?:std|standard)\.?[ ](?:err(?:or)?|dev(?:iation)?))(?:\W*(?:p|alpha|α|at)?[\W\d]*)""",
    re.IGNORECASE | re.VERBOSE,
)
_SHORT_STATISTIC = re.compile(r"(?:c\.?v|s\.?[de]|d\.?f|r[2²]|[fnp])\W*", re.IGNORECASE)


def read_wide(tokens: Tokens, sections: Sections, roles: Roles, choices: Choices, findings: Findings) -> Source:
    """Hidden lines, a trial's statistics and subtotals that are labelled further out are kept, but not fitted."""
    fields = tokens.fields
    check_lines(len(sections.body), len(roles.values))
    codes = fields.spread(sections.body, roles.values)
    rows, subtotals = _row_labels(tokens, sections, roles)
    body = sections.body
    is_empty = np.count_nonzero(tokens.kind_of[codes], axis=1) == 0
    if not choices.body_rows and (headings := _headings(fields, body, rows, is_empty, roles)):
        names = listed(list(dict.fromkeys(rows[row] for row in headings)), 3)
        findings.remarks.append(f"Read {counted(len(headings), 'row')} with no values as headings: {names}.")
        kept = np.delete(np.arange(len(rows)), headings)
        rows = _under_headings(rows, headings)
        body = body[kept]
        codes = codes[kept]
    columns, shared = _column_labels(fields, sections, roles)
    lists_gaps = bool(roles.layers) and choices.absent == "do-not-exist"  # Only with layers can a cell be unlisted.
    i, j = np.nonzero((tokens.kind_of[codes] > Kind.BLANK) | lists_gaps)
    found = read_values(tokens, codes[i, j], i, _moved(fields, sections, roles, columns, body[i], j), choices, findings)
    in_file = body[i], np.array(roles.values, np.intp)[j]
    is_negated = roles.negated(fields, *in_file)
    found.numbers["value"][is_negated] = -np.abs(found.numbers["value"][is_negated])

    left_out_rows = _named(np.isin(body, subtotals), rows, "row", "as subtotals", findings)
    left_out_rows |= _named(np.isin(body, fields.hidden_rows), rows, "row", "as hidden", findings)
    left_out_columns = _named(np.isin(roles.values, fields.hidden_columns), columns, "column", "as hidden", findings)
    if not choices.body_rows:
        left_out_rows |= _named(_are_statistics(rows), rows, "row", "as statistics of the others", findings)
    if fields.marks is not None:
        is_left_out = fields.marks == Mark.LEFT_OUT
        left_out_rows |= is_left_out[body][:, roles.row_labels].any(1)
        left_out_columns |= is_left_out[sections.header][:, roles.values].any(0)
        found.numbers["mark"] = fields.marks[in_file] * ~(left_out_rows[i] | left_out_columns[j])

    merged = np.arange(len(rows))  # The table's row for each of the file's. With layers, a label comes once for each.
    if roles.layers:
        rows, codes_of_rows = numbered(rows)
        merged = codes_of_rows.astype(np.intp)
        found.numbers["row"] = merged[i]
        in_every_layer = np.bincount(merged, ~left_out_rows) == 0
        found.numbers["mark"][left_out_rows[i] & ~in_every_layer[merged[i]]] = Mark.LEFT_OUT
        left_out_rows = in_every_layer
    keeps_lines = roles.layers or roles.count or roles.errors or found.errors is not None
    if repeated := [label for labels in (rows, columns) for label, n in Counter(labels).items() if label and n > 1]:
        are_many = len(set(rows)) < 0.7 * len(rows)  # It may be a long table, read the wrong way.
        (findings.remarks if are_many else findings.asides).append(f"Repeated labels are numbered: {listed(repeated)}.")
    above = (fields.at(fields.codes[sections.header, j])[::-1] for j in roles.row_labels)
    corners = (next((text for text in texts if text and not is_unit_row(text, [])), "") for texts in above)
    source = Source(
        rows,
        columns,
        found.numbers.compress(~np.isnan(found.numbers["value"])),
        found.texts,
        corner=checked_text(JOINER.join(filter(None, corners))),
        decimal=found.decimal,
        description=", ".join(shared),
        left_out_rows=tuple(np.flatnonzero(left_out_rows).tolist()),
        left_out_columns=tuple(np.flatnonzero(left_out_columns).tolist()),
        facts=read_facts(tokens, body, [Labelled(rows, merged)], roles),
        records=read_records(tokens, body, i, found, roles, findings) if keeps_lines else None,
        statistic=choices.statistic or "mean",
        absent=choices.absent if lists_gaps else "gaps",
    )
    remark_on_repeats(source, findings)
    return source


def _named(chosen: Flags, labels: list[str], noun: str, why: str, findings: Findings) -> Flags:
    """Say which lines are left out of the fit."""
    if names := [labels[place] for place in np.flatnonzero(chosen)]:
        findings.remarks.append(f"Left {counted(len(names), noun)} out of the fit, {why}: {listed(names, 3)}.")
    return chosen


def _are_statistics(labels: list[str]) -> Flags:
    """Which of the last rows say how far the values above them can be trusted, as "LSD (0.05)" and "CV (%)" do."""
    found = np.zeros(len(labels), bool)
    last = list(takewhile(lambda text: _STATISTIC.fullmatch(text) or _SHORT_STATISTIC.fullmatch(text), labels[::-1]))
    if len(labels) - len(last) >= 2 and any(map(_STATISTIC.fullmatch, last)):
        found[-len(last) :] = True
    return found


def _headings(fields: Fields, body: Positions, labels: list[str], is_empty: Flags, roles: Roles) -> list[int]:
    """Rows that only head the rows under them. Any other row without values is one to estimate."""
    empty = [row for row in np.flatnonzero(is_empty[:-1]).tolist() if labels[row]]
    if not empty or is_empty.all():
        return []
    merged = {top for top, left, _, right in fields.merges if left < roles.values[0] < right}
    with_values = [label for label, blank in zip(labels, is_empty, strict=True) if not blank]
    has_capitals = any(map(str.isupper, with_values))
    found = [
        row
        for row in empty
        if _HEADING.fullmatch(labels[row])
        or (row == 0 and is_corner(labels[row]))
        or body[row] in merged
        or (labels[row].isupper() and len(labels[row]) > 5 and not has_capitals)
    ]
    grouped = _under_headings(labels, empty)
    tell_repeats_apart = len(set(with_values)) < 0.8 * len(with_values) and len(set(grouped)) == len(grouped)
    return empty if tell_repeats_apart else found


def _under_headings(labels: list[str], headings: list[int]) -> list[str]:
    """The other rows' labels. If some repeat, each gets its heading in front."""
    starts = set(headings)
    pairs = []
    heading = ""
    for row, label in enumerate(labels):
        if row in starts:
            heading = label.rstrip(":： ")
        else:
            pairs.append((heading, label))
    is_needed = len(set(pairs)) > len({label for _, label in pairs})
    return [JOINER.join(filter(None, pair)) if is_needed else pair[1] for pair in pairs]


def _moved(
    fields: Fields, sections: Sections, roles: Roles, labels: list[str], rows: Positions, columns: Positions
) -> Positions:
    """The table's column for each cell, given the file's later headers. New labels are added to `labels`."""
    moved = columns.copy()
    for header in sections.later_headers:
        taken: set[int] = set()
        targets = []
        for label in fields.at(fields.codes[header, roles.values]):
            target = next((j for j, known in enumerate(labels) if known == label and j not in taken), len(labels))
            labels[target : target + 1] = [label]
            taken.add(target)
            targets.append(target)
        moved[rows > header] = np.array(targets)[columns[rows > header]]
    return moved


def _carried_on(texts: list[str]) -> list[str]:
    """A merged cell's text stands only in the first cell that it covers."""
    if texts and not texts[0]:
        return texts  # Its blanks are not those of merged cells.
    last = ""
    return [last := text or last for text in texts]


def _row_labels(tokens: Tokens, sections: Sections, roles: Roles) -> tuple[list[str], list[int]]:
    """Also the file's rows whose label stands further out than the others', as that of a subtotal does."""
    fields = tokens.fields
    parts = [fields.at(fields.spread(sections.body, [j])[:, 0]) for j in roles.row_labels] or [
        [""] * len(sections.body)
    ]
    merged = {left for top, left, bottom, _ in fields.merges if bottom > top + 1 and top >= sections.body[0]}
    groups = [part if j in merged else _carried_on(part) for j, part in zip(roles.row_labels, parts[:-1], strict=False)]
    labels = [JOINER.join(filter(None, line)) for line in zip(*groups, parts[-1], strict=True)]
    subtotals = []
    outer = [j for j in range(min(roles.row_labels, default=0)) if j not in roles.values]
    if outer and "" in labels:
        is_word = tokens.kinds[sections.body][:, outer] == Kind.WORD
        is_unlabelled = np.array([not label for label in labels])
        for row in np.flatnonzero(is_unlabelled & is_word.any(1)).tolist():
            place = int(is_word[row].argmax())
            labels[row] = fields.texts[fields.codes[sections.body[row], outer[place]]]
            if not is_word[~is_unlabelled, place].any() and tokens.kinds[sections.body[row], roles.values].any():
                subtotals.append(int(sections.body[row]))
    return labels, subtotals


def _column_labels(fields: Fields, sections: Sections, roles: Roles) -> tuple[list[str], list[str]]:
    """Also what the header says of every column alike, which labels none of them."""
    lines = [fields.row(row) for row in sections.header]
    spans = [[(left, right) for top, left, _, right in fields.merges if top == row] for row in sections.header]
    for line, merges in zip(lines, spans, strict=True):
        for left, right in (span for span in merges if span[0] not in roles.row_labels and span[0] < len(line)):
            line[left:right] = [line[left]] * len(line[left:right])
    if len(lines) < 2:
        return [lines[0][j] if lines else "" for j in roles.values], []
    for line in lines:
        for j in roles.row_labels:
            line.append(line[j])
            line[j] = ""
    units = [is_unit_row(line[-1] if roles.row_labels else "", [line[j] for j in roles.values]) for line in lines]
    last_named = max((level for level, is_unit in enumerate(units) if not is_unit), default=0)
    labels = [""] * len(roles.values)
    shared = list[str]()
    starts = set[int]()
    for level, line in enumerate(lines):
        line[:] = [text.removesuffix("(continued)").strip() for text in line]
        named = {j for j, text in enumerate(line) if text}
        is_lone = len(named) == 1 and min(named) in roles.values and not spans[level]
        if is_lone and is_corner(line[min(named)]) and all(lines[last_named][j].isdecimal() for j in roles.values):
            line[:] = [line[min(named)]] * len(line)  # A word such as "Step", centred over its levels.
        if level < last_named and not any(right > left + 1 for left, right in spans[level]):
            _carry_across(line, lines[last_named], starts)
        starts |= {j for j in named if not j or line[j] != line[j - 1] or not spans[level]}
        texts = [line[j] for j in roles.values]
        if any(labels) and len(texts) > 2 and not any(texts[1:]) and len(set(labels)) == len(labels):
            texts = texts[:1] * len(texts)  # Merged across the table.
        if len(set(texts)) == 1 and (len(texts) > 1 or units[level]) and (level < last_named or any(labels)):
            shared += filter(None, texts[:1])
        elif not (units[level] and _are_column_numbers(texts)):
            labels = [_extended(label, text, units[level]) for label, text in zip(labels, texts, strict=True)]
    return labels, shared


def _carry_across(line: list[str], below: list[str], starts: set[int]) -> None:
    """Without merges to go by, a group's name holds until the next one, or until what is under it changes in kind."""
    groups = [j for j, text in enumerate(line) if text]
    end = len(line)
    if len(groups) > 1:
        pattern = below[groups[-2] : groups[-1]]
        after = groups[-1] + len(pattern)
        is_dated = all(re.search(r"\d", text) or is_date(text) for text in pattern)
        extra = "".join(below[after : after + 1])
        is_other = not (re.search(r"\d", extra) or is_date(extra))
        if below[groups[-1] : after] == pattern and (len(groups) > 2 or is_dated) and is_other:
            end = after
    for j in range(1, end):
        line[j] = line[j] or ("" if j in starts else line[j - 1])


def _are_column_numbers(texts: list[str]) -> bool:
    return all(text.strip("()[]").isdecimal() for text in texts) and not are_years(texts)


def _extended(label: str, text: str, is_unit: bool) -> str:
    if not label or not text or label.endswith(text):
        return label or text
    return f"{label} ({text.strip('()[]')})" if is_unit else label + JOINER + text
