"""The pivot table that a long file most likely holds. The page offers it; a script gets only what it asks for."""

import math
import re
from contextlib import suppress
from dataclasses import replace

import numpy as np

from ....combining import MAX_LAYERS
from ....errors import InputError
from ...entries import UNITS
from ...limits import MAX_FACTS, MAX_LAYER_LABELS
from ..choices import Choices, as_choice, chosen_columns
from ..findings import Findings
from ..layout.columns import ColumnProfile
from ..layout.long_roles import POSITION, REPLICATE, are_dated, are_ratings
from ..layout.roles import Roles, chosen_roles, find_roles
from ..layout.wide_roles import is_text, without_codes
from .categories import count_cells, determines, is_category, is_named_as_count, is_personal, words

_MOST_COLUMNS = 200
_MOST_CATEGORIES = 16  # Facts are looked for among every pair of them.
_FEWEST_ANSWERS = 20
_SURVEY_LAYERS = 2
# A layer that leaves fewer answers in a cell, on average, splits a survey too finely. A place or a time matters more.
_ANSWERS_A_CELL = {True: 1.5, False: 3}
_NESTED = 1.25  # Cells for each label of the finer of two columns. With fewer, one is a part of the other.


def _named(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{pattern})s?\b")


_PAY = _named(
    "salary|salaries|pay|wage|earning|income|comp|compensation|earn|gross|price|rent"
    "|gehalt|lohn|salaire|salario|sueldo|ingreso"
)
_CONVERTED = _named("usd|eur|gbp|converted")
_CURRENCY = _named("currency")
_AMOUNT = _named("sale|revenue|amount|quantity|qty|spend|spending|turnover|profit|unit")
_MEASURE = _named("value|yield|score|rating|rate|result|cost|median|mean|average|estimate")
_SUBJECT = _named("job|title|role|occupation|position|profession|school|university|institution|variety|product")
_GRADE = _named("level|seniority|grade|band|rank|major")
_PLACE = _named("country|region|state|location|city|site|office|market|residence")


def propose(columns: list[ColumnProfile], choices: Choices) -> Choices:
    """The choices, with those added that pivot the file. The facts and the statistic follow whatever roles it has."""
    skipped = chosen_columns(choices.skip_columns, [column.name for column in columns])
    free = [column for column in columns if column.filled and column.position not in skipped]
    if choices.layout == "wide" or len(free) > _MOST_COLUMNS or are_ratings(free):
        return choices
    if not choices.names_roles:
        choices = replace(choices, **_roles(columns, free, choices))
    roles = chosen_roles(columns, choices)
    if not (roles["row_labels"] and roles["column_labels"] and roles["values"]):
        return choices
    taken = {j for part in roles.values() for j in part}
    sides = [columns[j] for j in roles["row_labels"] + roles["column_labels"]]
    unused = [column for column in free if column.position not in taken and is_category(column)]
    facts = [fact.position for fact in unused if any(_is_fact_of(side, fact) for side in sides)]
    statistic = _statistic(columns[roles["values"][0]], bool(roles["count"] or roles["errors"]))
    return replace(
        choices, facts=choices.facts or as_choice(facts[:MAX_FACTS]), statistic=choices.statistic or statistic
    )


def candidates(columns: list[ColumnProfile], roles: dict[str, list[int]], role: str) -> list[int]:
    """The columns that could take a role, given the roles that the others have."""
    sides = [columns[j] for j in roles["row_labels"] + roles["column_labels"]]
    filled = [column for column in columns[:_MOST_COLUMNS] if column.filled]
    free = [column for column in filled if column not in sides and column.position not in roles["values"]]
    if role in ("row_labels", "column_labels"):
        found = filled
    elif role == "values":
        found = [column for column in filled if column.numbers and column not in sides]
    elif role == "count":
        found = [c for c in _measures(free) if is_named_as_count(c) or c.position not in roles["layers"]]
    elif role == "errors":
        found = [column for column in free if column.is_standard_error or column.is_margin]
    else:
        found = [c for c in free if c.position not in roles["count"] + roles["errors"] and not is_personal(c)]
        if role == "layers":
            found = [column for column in found if is_category(column) and column.distinct <= MAX_LAYER_LABELS]
        else:
            found = [c for c in found if c.distinct > 1 and any(determines(side, c) for side in sides)]
    return [column.position for column in found]


def _roles(columns: list[ColumnProfile], free: list[ColumnProfile], choices: Choices) -> dict[str, str]:
    """The choices of columns, but for the facts. There are none for a wide table."""
    if len(free) < 3 or not all(column.name for column in free[1:]):
        return {}
    findings = Findings()
    guess = None
    with suppress(InputError):
        guess = find_roles(columns, choices, findings)
    is_long = choices.layout == "long" or bool(guess and guess.column_labels)
    is_sure = is_long and not findings.questions
    value = columns[guess.values[0]] if guess and is_sure else _value(free)
    if not value or not (is_long or _are_answers(free, value, guess)):
        return {}
    others = [column for column in free if column is not value]
    count = next(filter(is_named_as_count, others), None)
    errors = next((c for c in others if c.is_standard_error), None)
    others = [column for column in others if column not in (count, errors)]
    labels = _labels(others, is_long)
    dimensions = [column for column in labels if not any(_is_fact_of(key, column) for key in labels)]
    crossed = [column for column in dimensions if not any(_is_nested(part, column) for part in dimensions)]
    if guess and is_sure:
        rows, across = ([columns[j] for j in part] for part in (guess.row_labels, guess.column_labels))
    elif len(labels) >= 2:
        rows, across = ([side] for side in _sides(next(some for some in (crossed, dimensions, labels) if some[1:])))
    else:
        return {}
    sides = rows + across
    layers = _layers(sides, [column for column in dimensions if column not in sides], value, bool(count or errors))
    parts = {
        "row_labels": rows,
        "column_labels": across,
        "values": [value],
        "layers": layers,
        "count": [count] if count else [],
        "errors": [errors] if errors else [],
    }
    found = {name: as_choice([column.position for column in part]) for name, part in parts.items()}
    return found | {"layout": "long"}


def _measures(columns: list[ColumnProfile]) -> list[ColumnProfile]:
    """Columns of numbers that are no codes, dates or margins."""
    numeric = (c for c in columns if c.numbers > c.words and not (c.is_constant or c.is_counter or c.is_margin))
    return [c for c in numeric if not (c.is_named_as_code or c.is_time or c.is_standard_error or is_personal(c))]


def _value(columns: list[ColumnProfile]) -> ColumnProfile | None:
    """The measure that is named like one, or else the one that varies most."""

    def likelihood(column: ColumnProfile) -> tuple[bool, ...]:
        name = words(column)
        is_aside = is_named_as_count(column) or REPLICATE.fullmatch(name) or POSITION.fullmatch(name)
        return (
            not is_aside,
            *(bool(kind.search(name)) for kind in (_PAY, _CONVERTED, _MEASURE, _AMOUNT)),
            not is_category(column),
        )

    return max(_measures(columns), key=likelihood, default=None)


def _are_answers(columns: list[ColumnProfile], value: ColumnProfile, guess: Roles | None) -> bool:
    """Whether what could pass for a wide table has a line for each respondent, sale or plot."""
    if len(value.codes) < _FEWEST_ANSWERS or are_dated(_measures(columns)):
        return False
    if len(without_codes([c for c in columns if is_text(c) and is_category(c)][:_MOST_CATEGORIES])) < 2:
        return False
    labels = [column for column in columns if guess and column.position in guess.row_labels]
    is_anonymous = all(is_personal(c) or c.is_counter or c.is_named_as_code or not c.is_unique for c in labels)
    scales = [column for column in _measures(columns) if not is_category(column)]
    return is_anonymous and (len(scales) <= 1 or (len(scales) <= 4 and bool(_PAY.search(words(value)))))


def _labels(columns: list[ColumnProfile], is_long: bool) -> list[ColumnProfile]:
    """Columns that could place a value. In a short list of cells, labels have had little chance to repeat."""

    def is_label(column: ColumnProfile) -> bool:
        if REPLICATE.fullmatch(column.name) or POSITION.fullmatch(column.name):
            return False
        is_key = (
            is_long
            and (is_text(column) or column.is_time or column.is_named_as_code)
            and 1 < column.distinct < column.filled
        )
        return (is_category(column) and column.distinct > 1) or (is_key and not is_personal(column))

    return without_codes([column for column in columns if is_label(column)][:_MOST_CATEGORIES])


def _is_fact_of(key: ColumnProfile, fact: ColumnProfile) -> bool:
    """It takes some repeated labels to show that a column never varies within one."""
    has_evidence = fact.filled - key.distinct >= max(3, 0.2 * key.distinct)
    return fact.distinct < key.distinct and has_evidence and determines(key, fact)


def _is_nested(part: ColumnProfile, whole: ColumnProfile) -> bool:
    """Whether the labels of `part` mostly fall under one of `whole`, so that a table of the two would be a diagonal."""
    repeats = part.filled >= 3 * part.distinct
    return repeats and whole.distinct < part.distinct and count_cells([part, whole]) < _NESTED * part.distinct


def _sides(dimensions: list[ColumnProfile]) -> tuple[ColumnProfile, ColumnProfile]:
    """The rows and the columns: in the file's order, but for names that say more, and with time and yes-or-no last."""

    def rank(column: ColumnProfile, name: re.Pattern[str]) -> tuple[bool, ...]:
        is_patchy = column.filled < 0.8 * len(column.codes)
        return is_patchy, not name.search(words(column)), column.is_time, column.distinct <= 2 and len(dimensions) > 3

    rows = min(dimensions, key=lambda column: rank(column, _SUBJECT))
    return rows, min((column for column in dimensions if column is not rows), key=lambda column: rank(column, _GRADE))


def _layers(
    sides: list[ColumnProfile], others: list[ColumnProfile], value: ColumnProfile, are_figures: bool
) -> list[ColumnProfile]:
    """All that tell published figures apart. For answers, a place, a time or the like, while cells keep a few each."""
    lines = len(sides[0].codes)
    others = [c for c in others if c.distinct <= MAX_LAYER_LABELS and c.filled >= 0.8 * lines]
    are_cells = are_figures or (len(others) <= MAX_LAYERS and _is_listing(sides + others))
    # Amounts in different currencies must never share a cell.
    currencies = [column for column in others if _CURRENCY.search(words(column))]
    layers = [] if _CONVERTED.search(words(value)) else currencies[:1]
    matters = {c: c.is_time or bool(_PLACE.search(words(c))) for c in others if c not in currencies}
    cells = count_cells(sides + layers)
    for column in sorted(matters, key=lambda c: (not matters[c], not is_text(c))):
        if cells == lines or len(layers) == (MAX_LAYERS if are_cells else _SURVEY_LAYERS):
            break
        finer = count_cells([*sides, *layers, column])
        is_lopsided = np.bincount(column.codes).max() > 0.9 * lines
        is_thick = lines >= _ANSWERS_A_CELL[matters[column]] * finer and not is_lopsided
        if finer > cells and (are_cells or is_thick):
            layers.append(column)
            cells = finer
    return sorted(layers, key=lambda column: column.position)


def _is_listing(dimensions: list[ColumnProfile]) -> bool:
    """Whether each line has a cell to itself, though there are so few cells that answers would have shared some."""
    lines = len(dimensions[0].codes)
    possible = math.prod(column.distinct for column in dimensions)
    return 10 * possible < lines**2 and count_cells(dimensions) == lines


def _statistic(value: ColumnProfile, are_figures: bool) -> str:
    """Pay and prices are skewed, so their median is what people quote. Amounts add up."""
    name = words(value)
    if re.search(r"\b(?:mean|average|avg)\b", name):
        return "mean"
    if "median" in name or _PAY.search(name):
        return "median"
    if _AMOUNT.search(name) and not (are_figures or _MEASURE.search(name)):
        return "sum"
    return "median" if any(unit in text for text in value.sample[:5] for unit in UNITS[2:]) else "mean"
