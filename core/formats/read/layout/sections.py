"""Which rows of a file are its titles, its header, its body and its notes."""

import re
from dataclasses import dataclass, field

import numpy as np

from ....errors import InputError
from ...limits import MAX_LINES
from ...wording import counted
from ...write.fields import LONG_HEADER
from ..choices import Choices, chosen_rows
from ..fields import Flags, Positions
from ..findings import Findings
from ..tokens import Kind, Tokens
from .header import HeaderSearch, are_years

_RULE = re.compile(r"[-=+_]{3,}|:-+:?|-+:|```\w*")  # Lines drawn in plain text, and Markdown's fences.
_YEAR_AT_END = re.compile(r"[- /](?:19|20)\d\d$")
_ANOTHER_TABLE = "Skipped another table. To read that one, choose row {} as the header."
_SENTENCE = re.compile(
    r"\S \S+ .*\w[.?!]$|\w{3}[.?!] \w+ [^\W\d]|[。？！]$|^(?:dear|hi|hello|best|kind regards|thanks)\b", re.I
)
NOTE = re.compile(
    r"""(?:(?:foot)?notes?|notas?|(?:data[ ])?sources?|fuentes?|fonte|quelle|źródło|last[ ]updated?|updated|exported
    |generated|copyright)\b|注|資料來源|资料来源|数据来源|出典
    |[*†©]|[.:]{1,3}[ ]|\#[ ]|[(\[]\d\d?[)\]]|\d\d?[)/][ ]|https?:|.*[:：]$""",
    re.IGNORECASE | re.VERBOSE,
)


@dataclass(frozen=True, eq=False)
class Sections:
    """Positions of rows. Those in none of these are blank, or skipped."""

    titles: list[int]
    header: list[int]
    around_header: list[int]  # With the rows of groups and units that a chosen header leaves aside.
    body: Positions
    notes: list[int]
    later_headers: list[int] = field(default_factory=list)  # Each names the columns anew for the rows under it.


def find_sections(tokens: Tokens, choices: Choices, findings: Findings) -> Sections:
    """Follow the choices about rows, and guess the rest."""
    height = len(tokens.kinds)
    is_rule = np.array([not shape or bool(_RULE.fullmatch(shape)) for shape in tokens.shapes])[tokens.shape_of]
    is_used = np.asarray(~is_rule[tokens.fields.codes].all(1))
    is_used[chosen_rows(choices.skip_rows, height)] = False
    rows = np.flatnonzero(is_used)
    if not len(rows):
        raise InputError("There is no table here: it is empty.")
    if tokens.fields.row(0)[: len(LONG_HEADER)] == LONG_HEADER and choices == Choices():
        return Sections([], [0], [0], rows[1:], [])  # Gapsheet's own export has nothing to guess at.
    if not choices.header_row and _is_prose(tokens, rows):
        raise InputError("This is not a table: it reads as sentences. A table has labels, and numbers in columns.")
    if choices.header_row:
        header = chosen_rows(choices.header_row, height)
        head = HeaderSearch(tokens, rows[rows >= min([*header, rows[-1]])] if header else rows)
        around = sorted({*header, *head.around(header[-1])}) if header else []
    else:
        head = HeaderSearch(tokens, rows)
        header = around = head.find(findings)
    if head.numeric[0] == head.first:
        hint = "Separate the columns with tabs, commas or semicolons."
        raise InputError(f"There is no table here. {hint if tokens.fields.delimiter else 'It has only one column.'}")
    if choices.body_rows:
        body = np.intersect1d(rows, chosen_rows(choices.body_rows, height))
        return _chosen_sections(tokens, rows, header, around, body)
    if header:
        titles = rows[rows < around[0]]
        rows = rows[rows > around[-1]]
    else:
        start = next((place for place, row in enumerate(head.rows) if not _is_title(head, tokens, row)), 0)
        titles = rows[:start]
        rows = rows[start:]
    if header and not choices.header_row and (facts := _facts(head, rows)):
        titles = np.concatenate([titles, around, rows[:facts]])
        rows = rows[facts:]
        header = []
        around = []
    elif header and (facts := _facts_by_column(head, rows)):
        around = [*around, *rows[:facts].tolist()]
        rows = rows[facts:]
    if not len(rows):
        raise InputError("The table has labels but no cells. It needs at least one row under its header.")

    is_repeat = _repeats(tokens, rows, around)
    end = _end_of_table(head, tokens, rows, is_repeat, findings) if header else len(rows)
    later = _later_headers(head, tokens, rows[:end][~is_repeat[:end]], header)
    if others := [row for row in later if len(header) > 1 or not _shares_labels(head, row, header[0])]:
        findings.remarks.append(_ANOTHER_TABLE.format(others[0] + 1))
        end = int(np.searchsorted(rows, others[0]))
        later = [row for row in later if row < others[0]]
    last = _end_of_body(head, tokens, rows[:end])
    body = rows[:last][~is_repeat[:last] & ~np.isin(rows[:last], later)]
    if later:  # The first header, come again, ends the rule of a later one.
        later = sorted([*later, *rows[:last][is_repeat[:last]].tolist()])
        findings.remarks.append(f"Row {later[0] + 1} is another header. The values below it go under its labels.")
    sections = Sections(titles.tolist(), header, around, body, rows[last:end].tolist(), later)
    _remark(sections, int(is_repeat[:last].sum()), choices, findings)
    return sections


def _is_prose(tokens: Tokens, rows: Positions) -> bool:
    """Whether many lines are sentences, and nothing shows numbers in columns."""
    if len(rows) > 2_000 or tokens.fields.delimiter == "\t":
        return False
    kinds = tokens.kinds[rows]
    is_number = (kinds == Kind.NUMBER) | (kinds == Kind.GAP)
    if (is_number.sum(1) > (kinds == Kind.WORD).sum(1).clip(1)).any():
        return False
    lines = (" ".join(filter(None, tokens.fields.row(row))) for row in rows.tolist())
    is_sentence = np.array([bool(_SENTENCE.search(line)) for line in lines])
    is_aligned = (is_number[1:] & is_number[:-1]).any(1)  # With the next line.
    if tokens.fields.delimiter == " ":  # Any sentence may have a number for its third word.
        is_aligned &= ((kinds[1:] > Kind.BLANK) == (kinds[:-1] > Kind.BLANK)).all(1)
    has_columns = (is_aligned & ~is_sentence[1:] & ~is_sentence[:-1]).any() or is_aligned.sum() >= max(len(rows) - 2, 1)
    return bool(is_sentence.mean() >= 0.3 and not has_columns)


def _later_headers(head: HeaderSearch, tokens: Tokens, rows: Positions, header: list[int]) -> list[int]:
    """Rows in the body that label the columns anew: with distinct words, or years, and numbers right under them."""
    if not header or len(head.numeric) < 2 or not 3 <= len(rows) <= MAX_LINES:
        return []
    codes = tokens.fields.codes
    corners = codes[:, head.first][rows]
    has_corner = (corners == 0) | (corners == codes[header[-1], head.first])
    kinds = tokens.kinds[:, head.numeric[:2]][rows]
    found = []
    candidates = np.flatnonzero(((kinds == Kind.WORD).all(1) | (has_corner & (kinds > Kind.BLANK).all(1)))[1:-1]) + 1
    for place in candidates[:500].tolist():
        row = int(rows[place])
        texts = [text for text in head.texts(row) if text]
        numbers = head.texts(row, Kind.NUMBER)
        has_years = are_years(numbers) and are_years(head.texts(header[-1], Kind.NUMBER))
        is_like_header = has_corner[place] or _shares_labels(head, row, header[-1])
        is_like_header |= _shapes(texts) == _shapes(head.texts(header[-1]))
        is_between_values = not any(map(head.is_heading, rows[[place - 1, place + 1]].tolist()))
        are_labels = len(set(texts)) == len(texts) and (has_years or not numbers) and head.is_heading(row)
        if are_labels and is_like_header and is_between_values and head.texts(int(rows[place + 1]), Kind.NUMBER):
            found.append(row)
    return found


def _shares_labels(head: HeaderSearch, row: int, header: int) -> bool:
    return bool(set(head.texts(row)) & set(head.texts(header)) - {""})


def _shapes(texts: list[str]) -> set[str]:
    return {re.sub(r"\d+", "1", text) for text in texts if text}


def _chosen_sections(
    tokens: Tokens, rows: Positions, header: list[int], around: list[int], body: Positions
) -> Sections:
    body = np.setdiff1d(body, header)
    around = np.setdiff1d(around, body).astype(int).tolist()
    body = body[~_repeats(tokens, body, around)]
    if not len(body):
        raise InputError("The chosen rows hold no values.")
    return Sections(rows[rows < min([*around, body[0]])].tolist(), header, around, body, rows[rows > body[-1]].tolist())


def lacks_corner(tokens: Tokens, sections: Sections) -> bool:
    """As R writes a table, and as a paste comes that has lost its first tab."""
    if len(sections.header) != 1 or not len(sections.body) or tokens.fields.delimiter == ",":
        return False
    header = tokens.kinds[sections.header[0]]
    body = tokens.kinds[sections.body[:100]]
    is_short = header[:-1].all() and not header[-1]
    return bool(is_short and (body[:, 0] == Kind.WORD).all() and (body[:, -1] == Kind.NUMBER).mean() >= 0.5)


def _facts(head: HeaderSearch, rows: Positions) -> int:
    """How many rows describe a single series, as "Unit, %" does, before its numbers begin."""
    first_rows = rows[:50].tolist() if len(head.numeric) == 1 else []
    start = next((place for place, row in enumerate(first_rows) if head.texts(row, Kind.NUMBER)), 0)
    return start if sum(map(head.is_heading, first_rows[:start])) >= 3 else 0


def _facts_by_column(head: HeaderSearch, rows: Positions) -> int:
    """How many rows describe several series, mostly in words, before the rows that are labelled by date."""
    first_rows = rows[:30].tolist()
    is_dated = [head.corner(row)[:1].isdecimal() or bool(_YEAR_AT_END.search(head.corner(row))) for row in first_rows]
    start = is_dated.index(True) if True in is_dated else 0
    in_words = sum(bool(head.texts(row, Kind.WORD)) and not head.texts(row, Kind.NUMBER) for row in first_rows[:start])
    return start if in_words >= max(2, start / 2) and all(is_dated[start : start + 3]) else 0


def _is_title(head: HeaderSearch, tokens: Tokens, row: int) -> bool:
    return not head.cover(row) and Kind.NUMBER not in tokens.kinds[row, head.first : head.first + 1]


def _repeats(tokens: Tokens, rows: Positions, header: list[int]) -> Flags:
    """Rows that print the header again."""
    codes = tokens.fields.codes
    found = np.zeros(len(rows), bool)
    for row in header:
        if Kind.WORD in tokens.kinds[row] or not codes[row, 0]:
            telling = int(codes[row].argmax())
            alike = np.flatnonzero(codes[rows, telling] == codes[row, telling])
            found[alike[(codes[rows[alike]] == codes[row]).all(1)]] = True
    return found


def _end_of_table(head: HeaderSearch, tokens: Tokens, rows: Positions, is_repeat: Flags, findings: Findings) -> int:
    """Where another table starts: after a blank line, under a header of its own."""
    after_blank = np.flatnonzero(np.diff(rows) > 1) + 1
    for start in after_blank[:500].tolist():
        place = next((at for at in range(start, min(start + 3, len(rows))) if head.cover(rows[at])), len(rows))
        if place + 1 >= len(rows) or is_repeat[place] or head.cover(rows[place]) < 0.5:
            continue
        row = int(rows[place])
        below = int(rows[place + 1])
        has_numbers = head.texts(below, Kind.NUMBER) and not head.is_heading(below)
        if (
            head.is_heading(row)
            and has_numbers
            and not head.is_heading(rows[start - 1])
            and len(set(head.texts(row))) > 1
        ):
            findings.remarks.append(_ANOTHER_TABLE.format(row + 1))
            return int(start)
    return len(rows)


def _end_of_body(head: HeaderSearch, tokens: Tokens, rows: Positions) -> int:
    """After the last row of values come rows that have none yet, and then the notes."""
    kinds = tokens.kinds[rows][:, head.numeric]
    with_values = np.flatnonzero(((kinds == Kind.NUMBER) | (kinds == Kind.GAP)).any(1))
    end = next((int(at) + 1 for at in with_values[::-1] if not _is_keyed_note(head, rows[at])), 1)
    sample = tokens.fields.codes[rows[:end][-500:], : head.numeric[0]]
    longest = max(map(len, tokens.fields.at(sample.ravel())))
    shapes = _shapes(tokens.fields.at(sample.ravel()))
    has_spacers = rows[end - 1] - rows[0] >= end
    for row in rows[end:].tolist():
        text = next(filter(None, tokens.fields.row(row)))
        is_apart = row > rows[end - 1] + 1 and not has_spacers
        is_sentence = text.count(" ") > 3 and (len(text) > 1.5 * longest or text.endswith("."))
        is_sentence |= len(shapes) == 1 and len(sample) > 3 and text.count(" ") > 1 and not _shapes([text]) & shapes
        if is_apart or is_sentence or (NOTE.match(text) and head.cover(row) < 1) or len(text) > max(3 * longest, 60):
            break
        end += 1
    return end


def _is_keyed_note(head: HeaderSearch, row: int) -> bool:
    """As in "Last updated:, 2024"."""
    return head.cover(row) == 0


def _remark(sections: Sections, repeats: int, choices: Choices, findings: Findings) -> None:
    say = findings.remarks.append
    if sections.titles:
        say(f"Skipped {counted(len(sections.titles), 'line')} above the table, kept as its title and description.")
    if len(sections.header) > 1:
        say(f"Rows {sections.header[0] + 1} to {sections.header[-1] + 1} are read together as the header.")
    if aside := len(sections.around_header) - len(sections.header):
        say(f"Skipped {counted(aside, 'row')} of further headings or units.")
    if not sections.header and not choices.header_row:
        say("No header row was found.")
    if repeats:
        say(f"Skipped {counted(repeats, 'row')} in which the header is repeated.")
    if sections.notes:
        say(f"Skipped {counted(len(sections.notes), 'line')} below the table, kept in its description.")
