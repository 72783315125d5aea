"""The pivot table that a long file most likely holds. The page offers it; a script gets only what it asks for."""

import re
from contextlib import suppress

from ....errors import InputError
from ...entries import UNITS
from ...limits import MAX_FACTS, MAX_LAYER_LABELS
from ...records import MAX_LAYERS
from ..choices import Choices, as_choice, chosen_columns
from ..findings import Findings
from ..layout.columns import ColumnProfile
from ..layout.long_roles import POSITION, REPLICATE, are_dated, are_ratings
from ..layout.roles import Roles, find_roles
from ..layout.wide_roles import is_text, without_codes
from .categories import count_cells, determines, is_category, is_personal, words

_MOST_COLUMNS = 200
_MOST_CATEGORIES = 16  # Facts are looked for among every pair of them.
_FEWEST_ANSWERS = 20
_SURVEY_LAYERS = 2
_ANSWERS_A_CELL = 1.5  # A layer that leaves fewer, on average, splits a survey too finely.


def _named(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{pattern})s?\b")


_PAY = _named("salary|salaries|pay|wage|earning|income|comp|compensation|earn|price|rent|gehalt|lohn|salaire|salario")
_AMOUNT = _named("sale|revenue|amount|quantity|qty|spend|spending|turnover|profit|unit")
_MEASURE = _named("value|yield|score|rating|rate|result|cost|median|mean|average|estimate")
_COUNT = re.compile(
    r"""n|n[ ].*|.*[ ]n|(?:.*[ ])?(?:count|headcount|sample|sample[ ]size|freq|frequency)(?:[ ].*)?
    |(?:(?:number|num|no|total|\#)[ ](?:of[ ])?)?(?:answers|respondents|responses|observations|obs|cases|votes|ratings
    |reviews|people|persons|graduates|students|employed|employees|workers|participants|patients|plots|reports)""",
    re.VERBOSE,
)
_SUBJECT = _named("job|title|role|occupation|position|profession|school|university|institution|variety|product")
_GRADE = _named("level|seniority|grade|band|rank|major")
_PLACE = _named("country|region|state|location|city|site|office|market")


def propose(columns: list[ColumnProfile], choices: Choices) -> dict[str, str]:
    """Choices that pivot the file. There are none if it is a wide table, or if the plain guess says it all."""
    skipped = chosen_columns(choices.skip_columns, [column.name for column in columns])
    free = [column for column in columns if column.filled and column.position not in skipped]
    if not 3 <= len(free) <= _MOST_COLUMNS or not all(column.name for column in free[1:]) or are_ratings(free):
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
    count = next((c for c in others if _COUNT.fullmatch(words(c)) and c.numbers > c.words), None)
    errors = next((c for c in others if c.is_standard_error), None)
    others = [column for column in others if column not in (count, errors)]
    labels = _labels(others, is_long)
    facts = [fact for fact in labels if any(_is_fact_of(key, fact) for key in labels)]
    dimensions = [column for column in labels if column not in facts]
    if guess and is_sure:
        rows, across = ([columns[j] for j in part] for part in (guess.row_labels, guess.column_labels))
    elif len(dimensions) >= 2:
        rows, across = ([side] for side in _sides(dimensions))
    elif len(labels) >= 2:
        rows, across = ([side] for side in _sides(labels))
    else:
        return {}
    sides = rows + across
    layers = _layers(sides, [column for column in dimensions if column not in sides], bool(count or errors))
    facts = [fact for fact in facts if fact not in sides and any(_is_fact_of(side, fact) for side in sides)]
    parts = {
        "row_labels": rows,
        "column_labels": across,
        "values": [value],
        "layers": layers,
        "facts": facts[:MAX_FACTS],
        "count": [count] if count else [],
        "errors": [errors] if errors else [],
    }
    found = {name: as_choice([column.position for column in part]) for name, part in parts.items()}
    return found | {"layout": "long", "statistic": choices.statistic or _statistic(value, bool(count or errors))}


def _measures(columns: list[ColumnProfile]) -> list[ColumnProfile]:
    """Columns of numbers that are no codes, dates or margins."""
    numeric = (c for c in columns if c.numbers > c.words and not (c.is_constant or c.is_counter or c.is_margin))
    return [c for c in numeric if not (c.is_named_as_code or c.is_time or c.is_standard_error or is_personal(c))]


def _value(columns: list[ColumnProfile]) -> ColumnProfile | None:
    """The measure that is named like one, or else the one that varies most."""

    def likelihood(column: ColumnProfile) -> tuple[bool, ...]:
        name = words(column)
        is_aside = _COUNT.fullmatch(name) or REPLICATE.fullmatch(name) or POSITION.fullmatch(name)
        return not is_aside, *(bool(kind.search(name)) for kind in (_PAY, _MEASURE, _AMOUNT)), not is_category(column)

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


def _sides(dimensions: list[ColumnProfile]) -> tuple[ColumnProfile, ColumnProfile]:
    """The rows and the columns: in the file's order, but for names that say more, and with time and yes-or-no last."""

    def rank(column: ColumnProfile, name: re.Pattern[str]) -> tuple[bool, ...]:
        is_patchy = column.filled < 0.8 * len(column.codes)
        return is_patchy, not name.search(words(column)), column.is_time, column.distinct <= 2 and len(dimensions) > 3

    rows = min(dimensions, key=lambda column: rank(column, _SUBJECT))
    return rows, min((column for column in dimensions if column is not rows), key=lambda column: rank(column, _GRADE))


def _layers(sides: list[ColumnProfile], others: list[ColumnProfile], are_figures: bool) -> list[ColumnProfile]:
    """All that tell published figures apart. For answers, a place, a time or the like, while cells keep a few each."""
    lines = len(sides[0].codes)
    others = [c for c in others if c.distinct <= MAX_LAYER_LABELS and c.filled >= 0.8 * lines]
    are_cells = are_figures or (len(others) <= MAX_LAYERS and _is_listing(sides + others))
    layers: list[ColumnProfile] = []
    cells = count_cells(sides)
    for column in sorted(others, key=lambda c: (not (c.is_time or _PLACE.search(words(c))), not is_text(c))):
        if cells == lines or len(layers) == (MAX_LAYERS if are_cells else _SURVEY_LAYERS):
            break
        finer = count_cells([*sides, *layers, column])
        if finer > cells and (are_cells or lines >= _ANSWERS_A_CELL * finer):
            layers.append(column)
            cells = finer
    return sorted(layers, key=lambda column: column.position)


def _is_listing(dimensions: list[ColumnProfile]) -> bool:
    """Whether each line has a cell to itself, though there are so few cells that answers would have shared some."""
    lines = len(dimensions[0].codes)
    possible = 1
    for column in dimensions:
        possible *= column.distinct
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
