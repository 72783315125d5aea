"""Recognise labels that are steps of a sequence: years, quarters, months, dates, ages, amounts."""

import re
from collections.abc import Callable, Sequence
from datetime import date
from functools import partial
from itertools import compress, takewhile

import numpy as np

from ..numerics.arrays import Flags, Floats, Indices, median
from ..numerics.triplets import Triplets

_MONTHS = "january february march april may june july august september october november december"
_WEEKDAYS = "monday tuesday wednesday thursday friday saturday sunday"
# Words that make a number a step. Any other word makes it a name, as in "Row 1", "J1" or "student 7".
_STEP_WORDS = frozenset(
    "age aged ages year years yr yrs y fy cy ay month months mo m week weeks wk w day days d hour hours hr h "  # noqa: SIM905
    "min minutes quarter q grade wave period t to and or over under more less than plus up older above below "
    "old 年 月 日 岁 歲 年度 季度 第 周 以上 以下".split()
)
_BEFORE = re.compile(r"<|≤|under|less|below|up to|以下")
_NUMBER = re.compile(r"((?:^-)?\d+(?:,\d{3})*(?:\.\d+)?)(k\b)?")
_YEAR = r"(1[5-9]\d\d|2[01]\d\d)"
_PERIODS_A_YEAR = {"q": 4, "h": 2, "s": 2, "w": 53, "m": 12}

StepParser = Callable[[str], float | None]


def find_sequence(cells: Triplets, labels: Sequence[str], totals: Flags) -> Floats | None:
    """(columns,): each column's place in the sequence that its label is a step of, or NaN. None if there is none."""
    used = cells.columns.count > 0
    # A spare column that is empty and not yet named does not break a sequence.
    for members in (~totals, used) if (~totals & ~used).any() else (used,):
        names = list(compress(labels, members.tolist()))
        steps = np.full(len(labels), np.nan)
        if _may_be_identifiers(names):
            steps[members] = [int(name) for name in names]
            if not _neighbours_are_alike(cells.sample(cells.rows), steps):
                return None
        if (found := read_steps(names)) is not None:
            steps[members] = found
            return steps
    return None


def read_steps(labels: Sequence[str]) -> Floats | None:
    """Each label's place at its real spacing, from 0, the usual step being 1. None if they are no sequence."""
    if len(labels) < 3:
        return None
    parsers = [read for read in _PARSERS if read(_plain(labels[0])) is not None]
    texts = [_plain(label) for label in labels] if parsers else []
    readings = [found for read in parsers if (found := _read_all(read, texts)) is not None]
    # 1/2/2024 can be read two ways; the right one spaces the steps most evenly.
    return min(readings, key=lambda found: round(float(found.max()), 6), default=None)


def _plain(label: str) -> str:
    return label.strip().lower().replace(" | ", " ")


def _may_be_identifiers(labels: Sequence[str]) -> bool:
    """Whether the labels are many bare numbers, and not all of them years."""
    bare = len(labels) > 12 and all(label.isdecimal() and len(label) < 16 for label in labels)
    return bare and any(_year(label) is None for label in labels)


def _neighbours_are_alike(cells: Triplets, steps: Floats) -> bool:
    """Whether a row's values differ less from one known step to the next than they do in a shuffled order."""

    def total_change(ranks: Indices) -> float:
        order = np.argsort(cells.rows.index << 32 | ranks)
        same_row = np.diff(cells.rows.index[order]) == 0
        return float(np.abs(np.diff(cells.values[order]))[same_row].sum())

    in_order = np.argsort(np.argsort(steps))[cells.columns.index]
    shuffled = np.random.default_rng(0).permutation(len(cells))
    return total_change(in_order) < 0.75 * total_change(shuffled)


def _read_all(read: StepParser, texts: Sequence[str]) -> Floats | None:
    """The places of all the texts, if this parser reads every one and no two alike."""
    found = list(takewhile(lambda place: place is not None, map(read, texts)))
    if len(set(found)) < len(texts):
        return None
    steps = np.array(found, dtype=float)
    return np.asarray((steps - steps.min()) / median(np.diff(np.sort(steps))))


def _named(names: str, text: str) -> float | None:
    """A month or a weekday, in full or cut to three letters or more."""
    word = text.rstrip(".")
    return next((k for k, name in enumerate(names.split()) if len(word) >= 3 and name.startswith(word)), None)


def _day(order: str, text: str) -> float | None:
    """2024-03-31, with `order` naming the three parts. A time of day may follow."""
    found = re.fullmatch(r"(\w{1,9})[-/. 年]+(\w{1,9}?)[-/., 月]+(\d{1,4})日?(?:[ t](\d\d):(\d\d)[\d:.+z]*)?", text)
    if not found:
        return None
    parts = dict(zip(order, found.groups(), strict=False))
    month = _named(_MONTHS, parts["m"])
    try:
        day = date(int(parts["y"]), int(parts["m"] if month is None else month + 1), int(parts["d"]))
    except ValueError:
        return None
    return day.toordinal() + int(found[4] or 0) / 24 + int(found[5] or 0) / 1440 if len(parts["y"]) == 4 else None


def _period(bare: str, text: str) -> float | None:
    """A year and a part of it, in either order: 2024Q1, Q1 2024, 2024M03, Mar-24, or 2024-03 in units of `bare`."""
    found = re.fullmatch(rf"(?:fy ?)?{_YEAR}[-/. 年]*(.+?)月?", text)
    if found:
        year, rest = found.groups()
    elif found := re.fullmatch(rf"(.+?)[-/. ]*{_YEAR}", text) or re.fullmatch(r"([a-z]+|q\d)[-/ ']+(\d\d)", text):
        rest, year = found.groups()
    else:
        return None
    start = int(year) if len(year) == 4 else 1950 + (int(year) - 50) % 100
    if (month := _named(_MONTHS, rest)) is not None:
        return start + month / 12
    part = re.fullmatch(r"([qhswm]?)(\d\d?)", rest)
    if not part:
        return None
    periods = _PERIODS_A_YEAR[part[1] or bare]
    return start + (int(part[2]) - 1) / periods if 1 <= int(part[2]) <= periods else None


def _year(text: str) -> float | None:
    """A year or a season, with a footnote or a code around it: 2019/20, 2019 [YR2019], X2019, 2019 (est.)."""
    found = re.fullmatch(rf"(?:x|y|yr|fy|year)?[ _]?{_YEAR}(?:[-/–]\d{{2,4}})?(?: ?[*†pre年]| ?[\[(].*[\])])?", text)
    return float(found[1]) if found else None


def _amount(text: str) -> float | None:
    """A number or a band: 5, 2.5%, week 3, 15-24, under 5, 95 and over, $10-20k."""
    numbers = _NUMBER.findall(text)
    words = re.findall(r"[^\W\d_]+", _NUMBER.sub(" ", text))
    if not 1 <= len(numbers) <= 2 or not _STEP_WORDS.issuperset(words) or len(text) > 30:
        return None
    first = float(numbers[0][0].replace(",", "")) * (1000 if any(thousands for _, thousands in numbers) else 1)
    return first - abs(first) / 2 if _BEFORE.search(text) else first


_PARSERS: tuple[StepParser, ...] = (
    partial(_named, _MONTHS),
    partial(_named, _WEEKDAYS),
    *(partial(_day, order) for order in ("ymd", "dmy", "mdy")),
    *(partial(_period, bare) for bare in "mq"),
    _year,
    _amount,
)
