"""What a viewer can work out from a sheet of answers. Two sheets that differ in a hidden answer must look the same."""

import itertools
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from core import InputError, sheets, storage
from core.formats import Choices, Number, examine
from core.sheets import surveys
from tests.sheets.conftest import Desk

ROLES = {"layout": "long", "row_labels": "job", "column_labels": "level", "values": "pay"}
FIVE = [61_300, 58_900, 66_100, 63_700, 59_500]
LINE_IDS = itertools.count(2**47)


class Survey(Desk):
    """A desk that also takes answers as the link does, and looks as a viewer does."""

    def answer(self, row, column, *values, line=None, **layers):
        """The id of the last line."""
        for value in values:
            last = line or next(LINE_IDS)
            self.submit("add", last, None, row, column, layers, Number(float(value), 0))
        return last

    @cached_property
    def asking(self):
        return self.catalog.take_answers(self.sheet, True)

    def submit(self, *fields):
        storage.Inbox(self.catalog, self.store).submit(self.asking, surveys.Submission(*fields))

    def collect(self):
        self.store.change(self.sheet, lambda draft, _: surveys.start_collecting(draft), storage.Author())
        return self

    def set(self, name, text):
        return self.edit("setting", name=name, text=str(text))

    def replace_with(self, text, **choices):
        source = examine(text, Choices(**choices)).table()
        return self.store.change(self.sheet, lambda draft, _: sheets.import_table(draft, source), storage.Author())

    def seen(self, revision=None):
        """A server that has just started must agree."""
        stores = self.store, storage.Store(self.engine)
        ours, theirs = (each.state(self.sheet, revision).for_viewers(each.state(self.sheet)) for each in stores)
        assert ours.revision == theirs.revision
        return ours

    def figures(self, revision=None, **layers):
        table = self.seen(revision).table
        table = table.viewed(sheets.View.of(table.layers, layers))
        counts = table.combined.counts if table.records else np.ones(len(table.numbers))
        cells = zip(table.numbers[["row", "column", "value"]].tolist(), counts.tolist(), strict=True)
        return {f"{table.rows.label(i)}/{table.columns.label(j)}": (value, n) for (i, j, value), n in cells}

    def line_of(self, value):
        lines = self.table.records.lines
        return int(lines["id"][lines["value"] == value][0])


@pytest.fixture
def engine(tmp_path):
    engine = storage.open_database(tmp_path)
    yield engine
    engine.dispose()


def lines(cells, header="job,level,pay"):
    return "\n".join([header, *(f"{cell},{value}" for cell, values in cells.items() for value in values)])


def imported(engine, cells, header="job,level,pay", **choices):
    return Survey(engine, lines(cells, header), **ROLES | choices)


@pytest.fixture
def survey(engine):
    return imported(engine, {"Nurse,Junior": FIVE, "Nurse,Senior": [77_123], "Porter,Junior": [31_000, 33_000]})


def test_a_figure_is_rounded_and_moves_only_with_five_more_of_its_own(survey):
    assert survey.figures() == {"Nurse/Junior": (62_000, 5)}
    before = survey.seen().revision
    survey.answer("Nurse", "Junior", 90_000, 91_000, 92_000, 93_000)
    survey.answer("Nurse", "Senior", 80_000, 81_000, 82_000)
    assert survey.seen().revision == before
    survey.answer("Nurse", "Junior", 94_000)
    assert survey.figures() == {"Nurse/Junior": (77_000, 10)}


@pytest.mark.parametrize(
    "edit",
    [
        lambda line: {"kind": "correct_answer", "answer": line, "text": "99,000"},
        lambda line: {"kind": "remove_answers", "answers": [line]},
        lambda line: {"kind": "mark_answers", "answers": [line], "mark": "left_out"},
        lambda line: {"kind": "mark_answers", "answers": [line], "mark": "confirmed"},
    ],
)
def test_a_change_to_one_answer_waits_for_five_new_ones(engine, edit):
    survey = imported(engine, {"Nurse,Junior": [*FIVE, 20_000], "Porter,Senior": [1]})
    before = survey.seen().revision
    survey.edit(**edit(survey.line_of(20_000)))
    survey.answer("Nurse", "Junior", *FIVE[:4])
    assert survey.seen().revision == before
    survey.answer("Nurse", "Junior", FIVE[4])
    cell = survey.table.combined
    assert survey.figures()["Nurse/Junior"] == (pytest.approx(cell.numbers["value"][0], abs=500), cell.counts[0])


def test_a_cell_that_falls_below_five_is_hidden_and_one_more_does_not_bring_it_back(survey):
    removal = survey.edit("remove_answers", answers=[survey.line_of(FIVE[0])])
    assert survey.figures() == {}
    survey.answer("Nurse", "Junior", 99_000)
    assert survey.figures() == {}
    survey.undo(removal)
    assert survey.figures() == {"Nurse/Junior": (62_000, 5)}


def test_an_answer_that_moves_to_another_cell_leaves_both_as_they_were(survey):
    line = survey.answer("Nurse", "Junior", *FIVE)
    survey.answer("Porter", "Senior", *FIVE[:4])
    before = survey.seen().revision
    survey.answer("Porter", "Senior", 70_000, line=line)
    assert survey.seen().revision == before


def test_removing_a_flood_does_not_lay_bare_an_answer_that_came_with_it(survey):
    survey.answer("Nurse", "Junior", 88_000)
    first = survey.sheet.revision + 1
    survey.set("may_add_labels", "true")
    survey.answer("Nurse", "Junior", *[1] * 14)
    survey.answer("Spam", "Junior", 1)
    removal = survey.edit("remove_arrivals", first=first, last=survey.sheet.revision)
    assert removal.summary == "Removed 15 answers"
    assert "Spam" not in survey.table.rows.labels
    assert survey.figures() == {"Nurse/Junior": (62_000, 5)}
    survey.undo(removal)
    assert survey.figures()["Nurse/Junior"][1] == 20


@pytest.mark.parametrize(
    ("statistic", "values", "figure"),
    [
        ("median", [50_000, 51_000, 52_000, 65_000, 90_000], 56_000),
        ("mean", [61_234] * 5, 61_000),
        ("sum", FIVE, 310_000),
        ("mean", [*FIVE[:4], 7_654_321], 63_000),
        ("mean", [*FIVE[:4], -7_654_321], 62_000),
        ("mean", [0, 0, 0, 0, 1], 0.2),
        ("mean", [1.01, 1.02, 1.03, 1.04, 1.07], 1.04),
    ],
)
def test_a_figure_is_nobodys_own(engine, statistic, values, figure):
    survey = imported(engine, {"Nurse,Junior": values, "Porter,Senior": [7]}, statistic=statistic, gap_codes="none")
    assert survey.figures() == {"Nurse/Junior": (figure, 5)}


def test_a_standard_error_is_of_the_right_size_and_does_not_tell_that_answers_are_equal(engine):
    def error(values):
        survey = imported(engine, {"Nurse,Junior": values, "Porter,Senior": [7]})
        return survey.seen().table.records.lines["error"].item()

    scattered = [41_000, 52_000, 60_000, 73_000, 84_000]
    assert error(scattered) == pytest.approx(np.std(scattered, ddof=1) / 5**0.5, rel=0.2)
    assert error([62_000] * 5) == error(FIVE)


def test_all_less_its_layers_leaves_nothing_or_five(engine):
    cells = {
        "Nurse,Junior,N": FIVE,
        "Nurse,Junior,S": [99_000],
        "Porter,Senior,N": FIVE[:3],
        "Porter,Senior,S": FIVE[3:],
    }
    survey = imported(engine, cells, "job,level,area,pay", layers="area")
    assert survey.figures() == {"Nurse/Junior": (62_000, 5), "Porter/Senior": (62_000, 5)}
    assert survey.figures(area="N") == {"Nurse/Junior": (62_000, 5)}
    assert survey.figures(area="S") == {}
    survey.answer("Porter", "Senior", 90_000, 91_000, area="N")  # The fifth there, but three are in the pool.
    assert survey.figures(area="N") == {"Nurse/Junior": (62_000, 5)}
    survey.answer("Nurse", "Junior", 71_000, 72_000, 73_000, 74_000, area="S")
    assert survey.figures()["Nurse/Junior"] == (70_000, 10)


def test_a_pivot_moves_whole_batches_and_never_splits_one(engine):
    cells = {"Nurse,Junior,N,f": FIVE, "Nurse,Junior,N,m": [99_000], "Porter,Senior,S,f": FIVE}
    survey = imported(engine, cells, "job,level,area,sex,pay", layers="area")
    survey.edit("pivot", roles={"area": "rows", "job": "layer"})
    assert survey.figures() == {"N/Junior": (68_000, 6), "S/Senior": (62_000, 5)}
    assert not survey.seen().table.records.spare
    survey.edit("pivot", roles={"sex": "layer"})
    assert survey.figures(sex="f") == {"S/Senior": (62_000, 5)}
    survey.edit("pivot", roles={"sex": "rows", "area": "spare"})
    assert survey.figures() == {"f/Senior": (62_000, 5)}
    survey.edit("show_afresh")
    assert survey.figures() == {"f/Junior": (62_000, 5), "f/Senior": (62_000, 5)}


def test_a_file_that_is_imported_again_with_one_more_line_shows_no_more(survey):
    survey.replace_with(lines({"Porter,Senior": [5], "Nurse,Junior": [99_000, *FIVE[::-1]]}), **ROLES)
    assert survey.figures() == {"Nurse/Junior": (62_000, 5)}


def test_a_survey_stays_one_when_thinned_and_when_it_comes_back(survey):
    kept = {survey.line_of(value) for value in (FIVE[0], 77_123)}
    thinning = survey.edit("remove_answers", answers=list(set(survey.table.records.lines["id"].tolist()) - kept))
    assert survey.figures() == {}
    replacing = survey.replace_with(",Law\nNorth,70\nEast,66\n")
    assert survey.figures() == {"North/Law": (70, 1), "East/Law": (66, 1)}
    survey.undo(replacing)
    assert survey.figures() == {}
    survey.replace_with(",Law\nNorth,70\nEast,66\n")
    survey.edit("restore", revision=thinning.revision)
    assert survey.figures() == {}


def test_the_threshold_can_be_raised_lowered_and_lifted_and_holds_for_earlier_versions(survey):
    lifted = survey.set("threshold", 1).revision
    assert survey.figures()["Nurse/Senior"] == (77_123, 1)
    survey.set("threshold", 2)
    assert survey.figures() == {"Nurse/Junior": (62_000, 5), "Porter/Junior": (32_000, 2)}
    survey.set("threshold", 5)
    survey.edit("restore", revision=lifted)
    assert survey.figures() == survey.figures(lifted) == {"Nurse/Junior": (62_000, 5)}
    survey.set("threshold", 6)
    assert survey.figures() == survey.figures(0) == {}
    assert "whole number" in survey.set("threshold", "2.5").remark


def test_versions_from_before_a_table_became_a_survey_hide_its_answers(engine):
    survey = Survey(engine, ",Junior\nNurse,61300\nPorter,77123\n")
    for place, value in enumerate(FIVE[1:], 100):
        survey.edit("put_answer", answer=place, row=survey.id("Nurse"), column=survey.id("Junior"), text=str(value))
    assert [survey.figures(revision) for revision in range(5)] == [{}] * 4 + [{"Nurse/Junior": (62_000, 5)}]


def test_a_plain_table_keeps_its_numbers_and_hides_answers_from_the_first(engine):
    survey = Survey(engine)
    opening = survey.collect().sheet.revision
    before = survey.seen().revision
    survey.answer("East", "Art", 47)
    assert survey.seen().revision == before
    with survey.store.log(survey.sheet, opening) as log:
        change = log.since(opening - 1)[0]
    survey.undo(change)  # Its lines become plain cells again.
    assert survey.table.records is None
    shown = {"North/Law": (70, 1), "North/Art": (50, 1), "East/Law": (66, 1), "South/Art": (41, 1)}
    assert survey.figures() == survey.figures(0) == shown
    survey.answer("North", "Law", 99)
    assert survey.figures() == shown


def test_labels_facts_texts_and_order_say_nothing_of_one_person(engine):
    cells = {"Nurse,Junior,care": FIVE, "Chief,Senior,aged 61": [250_000, ">240k"], "Porter,Senior,help": [30_000]}
    survey = imported(engine, cells, "job,level,note,pay", facts="note")
    survey.set("may_add_labels", "true")
    before = survey.seen()
    assert [list(fact.values.values()) for fact in before.table.facts] == [["care"]]
    assert not before.table.records.texts
    survey.answer("Midwife", "Lead", *FIVE[:4])
    survey.edit("sort", side="rows", by=survey.id("Senior"), descending=True)
    assert survey.seen().revision == before.revision
    survey.answer("midwife", "Lead", FIVE[4])
    assert survey.figures()["Midwife/Lead"] == (62_000, 5)


def test_a_file_sorted_by_pay_does_not_rank_its_lone_answers(engine):
    survey = imported(engine, {"Zoo,Junior": [9], "Nurse,Junior": sorted(FIVE), "Art,Senior": [99_000]})
    assert survey.seen().table.rows.labels == ("Art", "Nurse", "Zoo")


def test_published_figures_ratings_and_panels_are_not_affected(engine):
    pairs = {f"U{i},F{j}": [1 + (i * j) % 5] for i in range(12) for j in range(6)}
    panel = {f"{cell},{year}": values for cell, values in pairs.items() for year in (2023, 2024)}
    for survey in (
        imported(engine, pairs | {"U1,F1": [2, 3], "U2,F2": [4, 5], "U3,F3": [1, 1]}),
        imported(engine, panel | {"U1,F1,2023": [2, 3]}, "job,level,year,pay", layers="year"),
        imported(engine, {"A,x,3": [51, 52], "B,y,40": [61, 62]}, "job,level,n,pay", count="n"),
    ):
        assert survey.seen().table is survey.table


def test_a_refused_answer_adds_no_label(survey, monkeypatch):
    with pytest.raises(InputError, match="nearest is “Nurse”"):
        survey.answer("Nurce", "Junior", 1)
    survey.set("may_add_labels", "true")
    monkeypatch.setattr(surveys.intake, "MAX_ADDED_LABELS", 1)
    with pytest.raises(InputError, match="limit of 1 added"):
        survey.answer("Midwife", "Lead", 1)
    monkeypatch.setattr(surveys.intake, "MAX_ANSWERS", 8)
    with pytest.raises(InputError, match="limit of 8 answers"):
        survey.answer("Midwife", "Junior", 1)
    assert survey.table.shape == (2, 2)


def test_a_flood_meets_the_limit_of_a_minute(survey):
    inbox = storage.Inbox(survey.catalog, survey.store, per_minute=2)
    first, second, third = (
        surveys.Submission("add", at, None, "Nurse", "Junior", {}, Number(1.0)) for at in (91, 92, 93)
    )
    inbox.submit(survey.asking, first)
    inbox.submit(survey.asking, second)
    with pytest.raises(storage.RateLimited, match="2 answers a minute"):
        inbox.submit(survey.asking, third)
    inbox.submit(survey.asking, surveys.Submission("withdraw", 91))


def test_two_servers_take_the_same_answers_once_and_agree(database):
    engine = storage.open_database(*database)
    survey = Survey(engine).collect()
    sheet = survey.asking
    inboxes = [storage.Inbox(survey.catalog, store) for store in (survey.store, storage.Store(engine))]

    def send(at):
        answer = surveys.Submission("add", 2**47 + at // 2, f"answer{at // 2}", "East", "Art", {}, Number(47.0))
        inboxes[at % 2].submit(sheet, answer)

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(send, range(60)))
    assert survey.sheet.revision == 1 + 30
    assert 25 < survey.figures()["East/Art"][1] <= 30
    engine.dispose()


def test_a_ledger_is_backed_up_copied_and_purged(database, tmp_path):
    engine = storage.open_database(*database)
    survey = imported(engine, {"Nurse,Junior": FIVE * 2500, "Porter,Senior": [1]})
    survey.answer("Porter", "Senior", *FIVE)  # The last one waits.
    token = survey.catalog.take_answers(survey.sheet, True).answer_token
    state = survey.store.state(survey.sheet)
    copy = survey.store.state(survey.catalog.create(state.table, state.ledger))
    storage.back_up(engine, tmp_path / "backup.sqlite")
    other = storage.open_database(tmp_path / "other")
    storage.restore_backup(other, tmp_path / "backup.sqlite")
    restored = storage.Store(other).state(storage.Catalog(other).find("answer", token))
    assert copy.screened.revision == restored.screened.revision == survey.seen().revision
    assert survey.figures()["Porter/Senior"][1] == 5
    for sheet in survey.catalog.every():
        survey.catalog.delete(sheet)
    survey.catalog.purge(0)
    with engine.connect() as connection:
        assert connection.exec_driver_sql("SELECT blob FROM ledgers UNION ALL SELECT blob FROM pieces").all() == []
    engine.dispose()
    other.dispose()


ACTIONS = st.tuples(st.sampled_from("aaaaaacwl"), st.sampled_from("NNS"), st.integers(0, 99))


@settings(max_examples=8)
@given(st.lists(ACTIONS, min_size=30, max_size=45))
def test_no_sum_or_difference_of_all_figures_ever_shown_is_one_persons(tmp_path_factory, actions):
    """Each figure is a row that says who is in it. Rounding aside, a viewer learns whatever those rows span."""
    engine = storage.open_database(tmp_path_factory.mktemp("survey"))
    cells = {"Nurse,Junior,N": [1, 2], "Nurse,Junior,S": [3, 4]}
    survey = imported(engine, cells, "job,level,area,pay", layers="area")
    survey.set("threshold", 3)
    people = survey.table.records.lines["id"].tolist()
    shown = set()
    for action, area, number in actions:
        person = people[number % len(people)]
        if action == "a":
            people.append(survey.answer("Nurse", "Junior", number, area=area))
        elif action == "c":
            survey.answer("Nurse", "Junior", number, line=person, area=area)
        elif action == "w":
            survey.submit("withdraw", person)
        else:
            survey.edit("mark_answers", answers=[person], mark="left_out")
        state = survey.store.state(survey.sheet)
        entries = state.ledger.entries
        is_shown = surveys.ledger.Tally(state.table, state.ledger, 3).is_shown
        assert state.screened.table.records.lines["count"].sum() == is_shown[entries["batch"]].sum()
        for batch in np.flatnonzero(is_shown):
            members = entries["id"][entries["batch"] == batch]
            shown |= {frozenset(members.tolist())} if (members >= 0).all() else set()
    engine.dispose()
    figures = np.array([[person in members for person in people] for members in shown], float).reshape(-1, len(people))
    assert np.diag(np.linalg.pinv(figures) @ figures).max() < 0.99
