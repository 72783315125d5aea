"""The answer to a ranking's question: its entries, and a sentence on whether the first of them truly leads."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from ...estimate.insights import Insights, Ranking
from ...estimate.numerics.arrays import Flags, Indices
from ...formats import counted, shortened, write_lines
from ..axis import locate
from ..finding import found_lines
from ..fitted.estimates import Estimates
from ..fitted.provisional import ProvisionalEstimates
from ..fitted.report import overall_style
from ..fitted.task import Task
from ..table import Table
from ..wording import count_words
from .entries import RankedEntry, along, odds, of_cells, of_effects
from .question import Question

USUAL_PLACES = 50


@dataclass(frozen=True, eq=False)
class Answer:
    """With no entries, `sentence` says why not."""

    question: Question
    sentence: str
    entries: list[RankedEntry] = field(default_factory=list)
    count: int = 0  # Of all the places, of which `entries` are the first.
    explanation: str = ""
    ranking: Ranking | None = None  # The entries' numbers on one scale, which are standard scores if units differ.
    are_scores: bool = False  # Whether they are.

    @property
    def points(self) -> list[float]:
        """Where each entry's figure is drawn, on the scale of `ranking`."""
        return list(self.ranking.values) if self.ranking and self.are_scores else [e.value for e in self.entries]

    @property
    def has_chances(self) -> bool:
        """Whether chances are worth showing: among entered values alone there is nothing left to chance."""
        return any(entry.odds for entry in self.entries)


def ranked(
    table: Table,
    estimates: Estimates,
    query: Mapping[str, str],
    places: int | None = USUAL_PLACES,
    insights: Insights | None = None,
) -> Answer:
    """The first `places` of the ranking that a page's query asks for. The estimates must have this table's lines.

    Only the lines that pass the query's filters take part. `insights` spares working out the effects again.
    Provisional estimates answer only a question about a row, and need the `insights` of their earlier table.
    """
    insights = insights or estimates.insights(table, Task.of(table).viewed(table))
    question = Question.of(table, query, insights.is_ratings)
    noun = question.noun(question.side)
    found = found_lines(table, question.listed, query)
    among = np.isin(estimates.ids(question.listed), found)
    code = int(locate([question.line], estimates.ids(question.side))[0])
    if not len(found) and len(table.axis(question.listed)) and question.kind != "similar":
        return Answer(question, f"There is no {question.noun(question.listed).one} that {_filters(question, query)}.")
    if question.is_overall:
        if insights.units == question.side:
            return Answer(question, f"These {noun.many} cannot be ranked: each has a unit of its own.")
        answer = _overall(question, estimates, insights, among, places)
    elif question.line not in table.axis(question.side):
        return Answer(question, f"Select a cell, or choose one {noun.one} from the list.")
    elif not _is_ranked(question, estimates, code):
        return Answer(question, f"This {question.side[:-1]} is not ranked. It is a total, or is left out of the fit.")
    elif isinstance(estimates, ProvisionalEstimates):
        answer = _meanwhile(question, estimates, insights, among, places)
    elif question.kind == "similar":
        answer = _similar(question, estimates, insights, code, places)
    else:
        answer = _within_line(question, estimates, insights, code, among, places)
    if len(found) < len(table.axis(question.listed)) and question.kind != "similar":
        narrowed = f"Among the {len(found):,} of {len(table.axis(question.listed)):,} that {_filters(question, query)}."
        return replace(answer, explanation=f"{narrowed} {answer.explanation}".strip())
    return answer


def _is_ranked(question: Question, estimates: Estimates, code: int) -> bool:
    """Neither a total nor left out. Only provisional estimates can rank a line that their fit has not seen."""
    if question.line in question.table.settings.left_out:
        return False
    if code < 0:
        return isinstance(estimates, ProvisionalEstimates)
    return not estimates.model.structure.lines(question.side).totals[code]


def _filters(question: Question, query: Mapping[str, str]) -> str:
    facts = [fact.name for fact in question.table.facts if fact.side == question.listed]
    chosen = [f"{name}: {query[f'fact.{name}']}" for name in facts if query.get(f"fact.{name}")]
    return f"the filters show ({', '.join(chosen)})" if chosen else "Find shows"


def write_ranking(answer: Answer) -> bytes:
    """CSV with one line a place."""
    kind = answer.question.kind
    header = ["rank", answer.question.noun(answer.question.listed).one, "similarity" if kind == "similar" else "value"]
    more = ["n", "measured", "best"] * bool(answer.question.table.records) + ["group"] * bool(answer.question.group)
    lines: list[list[str | float]] = [
        [
            e.place,
            e.label,
            e.value,
            e.kind not in ("entered", "suspect"),
            e.low,
            e.high,
            e.chance,
            e.limit,
            e.remark,
            *(getattr(e, name) for name in more),
        ]
        for e in answer.entries
    ]
    return write_lines([*header, "estimated", "low", "high", "chance_first", "limit", "note", *more], lines)


def _ids(question: Question, estimates: Estimates, codes: Indices) -> list[int]:
    return [int(line) for line in estimates.ids(question.listed)[codes]]


def _shown_places(question: Question, estimates: Estimates, ranking: Ranking, most: int | None) -> Indices:
    """The first places, from 0. In groups, the first of each, with the groups in the order of their leaders."""
    if not question.groups:
        return np.arange(len(ranking.index))[:most]
    groups = [question.groups.get(line, "") for line in _ids(question, estimates, ranking.index)]
    seen: Counter[str] = Counter()
    depths = []
    for group in groups:
        depths.append(seen[group])
        seen[group] += 1
    order = {group: position for position, group in enumerate(seen)}
    shown = np.argsort(depths, kind="stable")[:most].tolist()
    return np.array(sorted(shown, key=lambda place: (order[groups[place]], place)), np.intp)


def _overall(question: Question, estimates: Estimates, insights: Insights, among: Flags, places: int | None) -> Answer:
    ranking = insights.rank_effects(question.side, among, question.lowest_first)
    noun = question.noun(question.side)
    if not len(ranking.index):
        return Answer(question, f"No {noun.one} here has a value yet.")
    if insights.model.accuracy.verdict == "too_few":
        unknown = np.full(len(ranking.index), np.nan)
        ranking = replace(ranking, low=unknown, high=unknown, chance=unknown)
    at = _shown_places(question, estimates, ranking, places)
    shown = ranking.at(at)
    entries = _placed(question, of_effects(question, insights, _ids(question, estimates, shown.index), shown), at)
    entries = _with_chances(entries, ranking)
    other = question.noun("columns" if question.side == "rows" else "rows")
    if insights.units:
        explanation = f"In standard deviations above the mean, over all {other.many}. High is not good in every one."
    else:
        explanation = (
            f"Each {noun.one}’s value in a typical {other.one}{', by best estimates' * insights.by_best}. "
            "Unlike a plain average, this favours none whose low cells are missing."
        )
    sentence = _verdict(question, estimates, ranking, entries)
    return Answer(question, sentence, entries, len(ranking.index), explanation, shown)


def _within_line(
    question: Question, estimates: Estimates, insights: Insights, code: int, among: Flags, places: int | None
) -> Answer:
    # The fit has estimates that the sheet does not show: under text, under a left-out value, and weak ones.
    block = along(question, estimates, estimates.ids(question.listed).tolist())
    among = among & (block.comparable & ~np.isnan(block.completed)).ravel()
    ranking = insights.rank_cells(question.side, code, question.estimates_only, among, question.lowest_first)
    if not len(ranking.index):
        return Answer(question, f"There are no {'estimates' if question.estimates_only else 'values'} to rank here.")
    at = _shown_places(question, estimates, ranking, places)
    shown = ranking.at(at)
    is_one_unit = insights.units != question.listed
    ids = _ids(question, estimates, shown.index)
    entries = _placed(question, of_cells(question, estimates, ids, is_one_unit, insights.by_best), at)
    listed = question.noun(question.listed)
    if question.is_picks:
        known = counted(int(insights.model.structure.rows.count[code]), "rating")
        sentence = f"The unrated {listed.many} with the highest estimates, judging by {known}."
        explanation = f"{listed.many.capitalize()} with fewer than three ratings come last."
        return Answer(question, sentence, entries, len(ranking.index), explanation, shown)
    if ranking.estimated.any() or insights.by_best:
        entries = _with_chances(entries, ranking)
    explanation = (
        "" if is_one_unit else f"The {listed.many} differ in unit, so each cell is ranked by how it stands in its own."
    )
    sentence = _verdict(question, estimates, ranking, entries, is_one_unit)
    if insights.by_best and is_one_unit:
        sentence += _passed_over(question, estimates, ranking)
    if insights.by_best and not (question.table.view.is_best or ranking.estimated.all()):
        explanation += (
            " The figures are as measured, but the order is by best estimates: a few answers may be far off by chance."
        )
    return Answer(question, sentence, entries, len(ranking.index), explanation.strip(), shown, not is_one_unit)


def _meanwhile(
    question: Question, estimates: ProvisionalEstimates, insights: Insights, among: Flags, places: int | None
) -> Answer:
    """A row's cells as the grid shows them while a fit runs. There are no draws yet, and so no chances."""
    block = along(question, estimates, estimates.column_ids.tolist())
    found = block.best if insights.by_best else block.estimated
    is_gap = np.isnan(block.measured[0])
    numbers = np.where(np.isnan(found.values), block.measured, [found.values, found.low, found.high])[:, 0]
    codes = np.flatnonzero(among & block.comparable[0] & (is_gap | (not question.estimates_only)))
    ranking = insights.rank_row(codes, numbers[:, codes], is_gap[codes], question.estimates_only, question.lowest_first)
    if not len(ranking.index):
        return Answer(
            question, f"There are no {'estimates' if question.estimates_only else 'values'} to rank here yet."
        )
    at = _shown_places(question, estimates, ranking, places)
    shown = ranking.at(at)
    is_one_unit = insights.units != "columns"
    entries = of_cells(question, estimates, _ids(question, estimates, shown.index), is_one_unit, insights.by_best)
    marks = block.provisional[0, shown.index].tolist()
    entries = [entry._replace(is_provisional=mark) for entry, mark in zip(entries, marks, strict=True)]
    if any(marks):
        known = counted(int((~is_gap & block.comparable[0]).sum()), "rating" if question.is_ratings else "value")
        sentence = f"Provisional, judging by {known}. The order may change when the whole table has been fitted again."
    else:
        sentence = "These estimates are from before the latest edit; new ones are on their way."
    return Answer(question, sentence, _placed(question, entries, at), len(ranking.index), "", shown, not is_one_unit)


def _similar(question: Question, estimates: Estimates, insights: Insights, code: int, places: int | None) -> Answer:
    columns = insights.model.structure.columns
    codes, similarity = insights.similarities("columns", code, places or len(columns.count))
    if not len(codes):
        return Answer(question, "Too little is known of it to compare it with the others.")
    style = overall_style(question.table)
    averages = insights.trusted.columns.mean(insights.trusted.values)
    entries = []
    for line, other, score in zip(_ids(question, estimates, codes), codes, similarity.tolist(), strict=True):
        remark = f"{counted(int(columns.count[other]), 'rating')}, averaging {style.roughly(averages[other], 2)}"
        label = question.table.columns.label(line)
        key = (question.cell[0], line)
        entries.append(RankedEntry(key, label, "effect", f"{score:z.0%}", "", score, np.nan, np.nan, remark))
    entries = [entry._replace(place=place) for place, entry in enumerate(entries, 1)]
    sentence = f"Rated most alike by the same {question.noun('rows').many}. A likeness on few ratings counts for less."
    ranking = Ranking.of(codes, similarity * np.array([[1], [np.nan], [np.nan]]), np.ones(len(codes), bool))
    return Answer(question, sentence, entries, max(int(columns.fitted.sum()) - 1, len(codes)), "", ranking)


def _placed(question: Question, entries: list[RankedEntry], places: Indices) -> list[RankedEntry]:
    return [
        entry._replace(place=place + 1, group=question.groups.get(entry.key[question.listed == "columns"], ""))
        for entry, place in zip(entries, places.tolist(), strict=True)
    ]


def _with_chances(entries: list[RankedEntry], ranking: Ranking) -> list[RankedEntry]:
    if len(ranking.index) == 1:
        return entries
    is_open = ranking.tied > 1 and not np.isnan(ranking.chance).any()
    chances = ranking.chance.tolist()
    contenders = ranking.contenders.tolist()
    return [
        entry._replace(chance=chances[entry.place - 1], is_contender=is_open and contenders[entry.place - 1])
        for entry in entries
    ]


def _passed_over(question: Question, estimates: Estimates, ranking: Ranking) -> str:
    """A sentence on the cell that would lead as measured, if another measured one has a better estimate."""
    ids = _ids(question, estimates, ranking.index[~ranking.estimated])
    if not ids:
        return ""
    measured = along(question, estimates, ids).measured.ravel()
    if not (place := int(np.argmin(measured) if question.lowest_first else np.argmax(measured))):
        return ""
    [entry] = of_cells(question, estimates, [ids[place]], is_one_unit=True, by_best=True)
    figure = ", with ".join(filter(None, [entry.measured_figure, count_words(entry.n)]))
    extreme = "lowest" if question.lowest_first else "highest"
    return f" {shortened(entry.label)} has the {extreme} measured figure, {figure}."


def _verdict(
    question: Question, estimates: Estimates, ranking: Ranking, entries: list[RankedEntry], is_one_unit: bool = True
) -> str:
    """An entered value is only ever the highest entered: another measurement might not be."""
    first = entries[0]
    name = shortened(first.label)
    if len(ranking.index) == 1:
        return f"{name} is the only one."

    def label(place: int) -> str:
        line = int(estimates.ids(question.listed)[ranking.index[place]])
        return shortened(question.table.axis(question.listed).label(line))

    if first.kind in ("entered", "suspect") and not first.best_figure:
        value = "measured figure" if question.table.records else "entered value"
        extreme = "lowest" if question.lowest_first else "highest"
        equals = int((ranking.values == ranking.values[0]).sum())
        sentences = [f"{name} has the {extreme} {value}."]
        if not is_one_unit:
            sentences = [f"{name}, as entered, stands {extreme} among its own kind."]
        elif equals > 1:
            others = label(1) if equals == 2 else f"{equals - 1:,} others"
            sentences = [f"{name} shares the {extreme} {value} with {others}."]
        elif ranking.is_close[1]:
            sentences.append(f"Its lead over {label(1)} is within the table’s cell-to-cell noise.")
        if first.kind == "suspect":
            sentences.append("That value may be a typo.")
        if (beaten := float(ranking.chance[ranking.estimated].sum())) >= 0.1:
            rival = label(int((ranking.chance * ranking.estimated).argmax()))
            sentences.append(
                f"The chance that a gap beats it is {odds(beaten)}, if all exist. The likeliest is {rival}."
            )
        return " ".join(sentences)

    if np.isnan(first.chance):
        return f"{name} comes first, but there are too few values to be sure."
    basis = "" if question.is_overall else " by its best estimate" if first.best_figure else " by its estimate"
    if ranking.tied == 1:
        return f"{name} is the clear leader{basis}: its chance of being first is {first.odds}."
    sentence = f"{name} comes first{basis}, but there is no clear leader: its chance of being first is {first.odds}"
    if first.chance >= 0.9:
        return f"{name} comes first{basis}, but its lead over {label(1)} is within the table’s cell-to-cell noise."
    second = 1 + int(ranking.chance[1:].argmax())
    return f"{sentence}, and that of {label(second)} is {odds(ranking.chance[second])}."
