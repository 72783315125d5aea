"""A table with one line a cell, or one an answer: its row, its column and its value."""

from dataclasses import replace
from typing import Any
from unicodedata import normalize

import numpy as np
from numpy.typing import NDArray

from ....errors import InputError
from ...facts import SIDES, Labelled
from ...labels import JOINER
from ...limits import MAX_RECORDS, check_lines, checked_text
from ...recipe import MARK_WORDS
from ...records import Records
from ...source import Source
from ...wording import counted, listed
from ...write.fields import LIMIT_COLUMN
from ..choices import Choices
from ..fields import Codes, Fields, Flags, Positions, combined_codes
from ..findings import Findings
from ..gaps import NO_CODES
from ..records.lines import read_facts, read_records, remark_on_records, remark_on_repeats
from ..tokens import Kind, Tokens
from ..values import ParsedValues, read_values
from .keys import filled_down, in_order, in_sheet_order, key_labels
from .roles import Roles, remark_on_skipped
from .sections import Sections

_FEW_REPEATS = 4
_FEW_REPEATS_SHARE = 0.05


def read_long(tokens: Tokens, sections: Sections, roles: Roles, choices: Choices, findings: Findings) -> Source:
    """Repeated pairs are combined. The lines are kept behind the cells if they say more than the cells can."""
    fields = tokens.fields
    body = _shown_rows(fields, sections.body, findings)
    header = fields.row(sections.header[-1]) if sections.header else []
    codes = fields.spread(body, roles.values)[:, 0]
    if roles.flags_estimates:
        codes = _without_estimates(fields, codes, fields.codes[body, 3], findings)
        if LIMIT_COLUMN in header and header.index(LIMIT_COLUMN) not in roles.used:
            codes = np.where(codes > 0, codes, fields.codes[body, header.index(LIMIT_COLUMN)])
    if roles.is_own:
        choices = replace(choices, gap_codes=choices.gap_codes or NO_CODES)
    rows, columns = sides = _sides(tokens, body, tokens.kind_of[codes] == Kind.NUMBER, roles, choices, findings)
    lines = np.flatnonzero((rows.positions >= 0) & (columns.positions >= 0))
    if not len(lines) and not roles.is_own:
        raise InputError("No line has both a row label and a column label.")
    beside = fields.spread(body[lines], roles.count + roles.errors)
    found = read_values(
        tokens, codes[lines], rows.positions[lines], columns.positions[lines], choices, findings, beside
    )
    for j in roles.marks:
        words, marks = key_labels(fields, [fields.codes[body[lines], j]])
        found.numbers["mark"] = np.array([MARK_WORDS.index(word) if word in MARK_WORDS else 0 for word in words])[marks]
    if roles.signs:
        is_negated = roles.negated(fields, body[lines], np.full(len(lines), roles.values[0]))
        found.numbers["value"][is_negated] = -np.abs(found.numbers["value"][is_negated])
    names = (header[j] for j in roles.row_labels if header and not roles.is_own)
    source = Source(
        list(rows.labels),
        list(columns.labels),
        corner=checked_text(JOINER.join(filter(None, names))),
        decimal=found.decimal,
        facts=read_facts(tokens, body, sides, roles),
    )
    pairs = found.numbers["row"] * len(columns.labels) + found.numbers["column"]
    if not roles.is_own:
        findings.listed_gaps = _count_listed_gaps(found, [pairs, *fields.spread(body[lines], roles.layers).T])
    if not _keeps_lines(fields, body[lines], pairs, found, roles, choices, findings):
        remark_on_skipped([roles.names[j] for j in roles.unused], findings)
        del sides, rows, columns, lines, pairs  # At ten million lines, each array is 80 MB.
        return _with_averages(source, found, findings)
    records = read_records(tokens, body, lines, found, roles, findings)
    source = replace(source, records=records, statistic=choices.statistic or "mean", absent=choices.absent or "gaps")
    remark_on_records(source, roles, findings)
    return source


def _shown_rows(fields: Fields, body: Positions, findings: Findings) -> Positions:
    if (is_hidden := np.isin(body, fields.hidden_rows)).any():
        findings.remarks.append(f"Skipped {counted(int(is_hidden.sum()), 'hidden row')}.")
        body = body[~is_hidden]
    if not len(body):
        raise InputError("Every row of the table is hidden.")
    return body


def _sides(
    tokens: Tokens, body: Positions, is_number: Flags, roles: Roles, choices: Choices, findings: Findings
) -> list[Labelled]:
    """The rows and the columns. A line that names just one of them counts only for its facts."""
    parts = [
        [filled_down(tokens, body, j, roles.is_own) for j in part] for part in (roles.row_labels, roles.column_labels)
    ]
    is_named = [np.any([tokens.kind_of[key] for key in part], 0) for part in parts]
    is_placed = is_named[0] & is_named[1]
    if lost := np.flatnonzero(~is_placed & is_number).tolist():
        where = f"{counted(len(lost), 'value')} with no row or column label, the first in row {body[lost[0]] + 1}"
        findings.remarks.append(f"Skipped {where}.")
    has_facts = ~is_number & (tokens.kinds[:, roles.facts][body].any(1) | bool(roles.orders))
    sides = []
    for name, columns, part, has_label in zip(
        SIDES, (roles.row_labels, roles.column_labels), parts, is_named, strict=True
    ):
        listed_here = is_placed | (has_label & has_facts)
        labels, found = key_labels(tokens.fields, [key[listed_here] for key in part], roles.is_own)
        check_lines(*((len(labels), 0) if name == "rows" else (0, len(labels))))
        if roles.is_own:
            labels, found = in_sheet_order(labels, found, roles.orders.get(columns[0], {}))
        elif choices.is_pivot:
            # Answers come in no order, so there is none to keep.
            is_shuffled = len(found) > 10 * len(labels) and 2 * np.count_nonzero(np.diff(found)) > len(found)
            labels, found = in_order(labels, found, always=name == "rows" and bool(is_shuffled))
        _remark_on_twins(labels, findings)
        positions = np.full(len(body), -1)
        positions[listed_here] = found
        sides.append(Labelled(labels, positions))
    return sides


def _count_listed_gaps(found: ParsedValues, keys: list[NDArray[Any]]) -> int:
    """The cells that have lines, and nothing in any of them."""
    is_held = ~np.isnan(found.numbers["value"])
    is_held[list(found.line_texts)] = True
    if is_held.all():
        return 0
    cell = combined_codes([np.unique(keys[0], return_inverse=True)[1], *keys[1:]])
    return int(np.count_nonzero(np.bincount(cell)) - np.count_nonzero(np.bincount(cell[is_held])))


def _keeps_lines(
    fields: Fields,
    in_file: Positions,
    pairs: Positions,
    found: ParsedValues,
    roles: Roles,
    choices: Choices,
    findings: Findings,
) -> bool:
    """Ratings with a few repeated pairs stay a plain table. So does a file too long to keep, if nothing needs that."""
    if roles.layers or roles.count or roles.errors or found.errors is not None or choices.absent == "do-not-exist":
        return True
    if roles.keeps_lines:
        return True
    has_value = ~np.isnan(found.numbers["value"])
    pairs = pairs[has_value]
    repeats = np.count_nonzero(np.diff(np.sort(pairs)) == 0)
    if not repeats or choices.statistic not in ("", "mean"):
        return bool(repeats)
    few = _FEW_REPEATS if np.unique_counts(pairs).counts.max() <= 2 else 0  # Three in a cell are a survey's answers.
    is_worth_it = repeats > max(few, _FEW_REPEATS_SHARE * len(pairs))
    if roles.spare and not is_worth_it:
        order = np.argsort(pairs)
        spare = fields.codes[:, roles.spare][in_file[has_value][order]]
        is_worth_it = np.diff(spare, axis=0)[np.diff(pairs[order]) == 0].any()
    if is_worth_it and len(in_file) > MAX_RECORDS:
        findings.remarks.append(f"Only the averages are kept: a table keeps at most {MAX_RECORDS:,} lines.")
        return False
    return bool(is_worth_it)


def _with_averages(source: Source, found: ParsedValues, findings: Findings) -> Source:
    """A plain table. A number hides any text that another line gives its cell."""
    has_value = ~np.isnan(found.numbers["value"])
    numbers = found.numbers if has_value.all() else found.numbers.compress(has_value)
    pairs = numbers["row"] * len(source.columns) + numbers["column"]
    ordered = np.sort(pairs)
    if len(repeated := ordered[1:][np.diff(ordered) == 0]):
        is_repeated = np.isin(pairs, repeated)
        combined = replace(source, records=Records.of(numbers.compress(is_repeated)))
        remark_on_repeats(combined, findings)
        numbers = np.concatenate([numbers.compress(~is_repeated), combined.numbers])
    texts = found.texts
    if texts:
        clash = np.isin(pairs, [row * len(source.columns) + column for row, column in texts])
        for pair in pairs[clash].tolist():
            texts.pop(divmod(pair, len(source.columns)), None)
    return replace(source, numbers=numbers, texts=texts)


def _without_estimates(fields: Fields, codes: Codes, flags: Codes, findings: Findings) -> Codes:
    is_estimate = np.isin(flags, [code for code in set(flags.tolist()) if fields.texts[code].lower() in ("true", "1")])
    if is_estimate.any():
        findings.asides.append(f"Turned {counted(int(is_estimate.sum()), 'estimate')} back into gaps.")
    return np.where(is_estimate, 0, codes)


def _remark_on_twins(labels: list[str], findings: Findings) -> None:
    seen: dict[str, str] = {}
    for label in labels:
        if (twin := seen.setdefault(normalize("NFKC", label).casefold().rstrip("."), label)) != label:
            findings.remarks.append(f"Labels that are spelled differently stay apart, such as {listed([twin, label])}.")
            return
