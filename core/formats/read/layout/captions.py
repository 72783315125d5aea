"""A title and a description, from the words around a table."""

import re
from dataclasses import replace

from ...limits import MAX_DESCRIPTION, MAX_TEXT
from ...source import Source
from ...wording import shortened
from ..fields import Fields
from .columns import ColumnProfile
from .roles import Roles
from .sections import NOTE, Sections

_LONGEST_TITLE = 200
_MOST_LINES = 100
_TITLE_KEY = re.compile(r"(?:title|titel|titre|título|indicator|指标|标题)\s*[:：,]\s*", re.IGNORECASE)
_ASIDE = re.compile(r"(?:units?|source|missing|单位|単位)\s*[:：]|.*:$", re.IGNORECASE)
_NUMBERED_TITLE = re.compile(r"(?:table|tabla|tabelle|tableau|表)\s*\d", re.IGNORECASE)


def captioned(source: Source, fields: Fields, sections: Sections, columns: list[ColumnProfile], roles: Roles) -> Source:
    """The source with a title and a description."""
    above, below = ([_parts(fields, row) for row in rows[:_MOST_LINES]] for rows in (sections.titles, sections.notes))
    used = roles.used
    constants = [column for column in columns if column.position not in used and column.is_constant]
    lines = [_line(parts, fields.delimiter) for parts in above]
    candidates = [
        *(line for line in lines if _TITLE_KEY.match(line) or _NUMBERED_TITLE.match(line)),
        *(line for line, parts in zip(lines, above, strict=True) if len(parts) == 1 and not _ASIDE.match(line)),
        *(column.sample[0] for column in constants if column.words and not column.looks_like_code),
        *(line for line in lines[:1] if ":" not in line),
        *sorted((parts[1] for parts in above if len(parts) == 2 and not NOTE.match(parts[0].rstrip(":"))), key=len)[
            -1:
        ],
    ]
    title = next((line for line in candidates if len(line) <= _LONGEST_TITLE), "")
    rest = [
        *lines,
        source.description,
        *(f"{column.name}: {column.sample[0]}".removeprefix(": ") for column in constants if column.sample[0] != title),
        *(_line(parts, fields.delimiter) for parts in below),
    ]
    description = "\n".join(line for line in rest if line and line != title)
    title = shortened(_TITLE_KEY.sub("", title, count=1) if _TITLE_KEY.match(title) else title, MAX_TEXT)
    return replace(source, title=title, description=shortened(description, MAX_DESCRIPTION))


def _parts(fields: Fields, row: int) -> list[str]:
    return list(dict.fromkeys(filter(None, fields.row(row))))


def _line(parts: list[str], delimiter: str) -> str:
    joiner = " " if parts[0].endswith((":", "：")) or delimiter == " " else ", "
    return " ".join(joiner.join([parts[0], ", ".join(parts[1:])] if parts[1:] else parts).split()).removeprefix("# ")
