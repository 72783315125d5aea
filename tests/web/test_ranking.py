import csv
import re

import numpy as np
import pytest

from core import complete, formats, sheets
from core.sheets.ranking.entries import odds
from tests.support import generated
from tests.web.test_pages import opened
from tests.web.test_tabs import finished, texts

PAY = """School,Nursing,Law,Finance,History
Rice,61000,90000,88000,50000
Lamar,60900,70000,69000,41000
Tech,,74000,71000,43000
Baylor,55000,,80000,44000
Wiley,41000,52000,50000,"""


@pytest.mark.parametrize(
    ("text", "title", "words"),
    [
        (PAY, "", ["Best school for Nursing", "Best majors at Rice", "Schools overall", "Majors overall"]),
        ("Country Name,2001,2002\nPeru,1,2", "", ["Best country in 2001", "Best years in Peru", "Countries overall"]),
        ("Varieties \\ Sites,A,B\nx,1,2", "", ["Best variety at A", "Best sites for x", "Varieties overall"]),
        ("team,A,B\nx,1,2", "Wins by season and team", ["Best team for A", "Best seasons for x", "Teams overall"]),
        ("Institución,A,B\nx,1,2", "", ["Best row for A", "Best columns for x", "Rows overall"]),
    ],
)
def test_questions_are_in_the_tables_own_words(text, title, words):
    table = sheets.Table.from_source(formats.read_text(f"{title}\n\n{text}".strip()))
    assert [question.words for question in sheets.questions(table, {}, False)][: len(words)] == words


def test_an_entered_leader_is_only_the_highest_entered(server):
    verdict = texts(finished(server, f"{opened(server, PAY)}/ranking?rank=column"), r'id="verdict">([^<]+)')[0]
    assert verdict.startswith("Rice has the highest entered value. Its lead over")
    assert "clear leader" not in verdict


def test_figures_look_in_order(server):
    body = generated(60, 6, known=0.6)
    url = server.create(body)[1]
    for column in range(61, 67):
        page = finished(server, f"{url}/ranking?rank=column&row=1&column={column}")
        figures = [int(text.replace(",", "")) for text in re.findall(r"([\d,]+)</span>\s*<small", page)]
        assert len(figures) == 50
        assert figures == sorted(figures, reverse=True)


def test_the_csv_has_every_place_with_the_librarys_chances(server):
    body = generated(60, 6, known=0.6)
    body["rows"][1] = "=A1"
    url = server.create(body)[1]
    lines = list(csv.DictReader(server.http.get(f"{url}/ranking.csv?rank=column&cell=1-61").text.splitlines()))
    ranking = complete(**body).rank_column(0)
    assert [line["row"].lstrip("'") for line in lines] == [body["rows"][i] for i in ranking.index]
    assert "'=A1" in [line["row"] for line in lines]
    assert [float(line["chance_first"]) for line in lines] == pytest.approx(ranking.chance)
    assert [line["estimated"] == "true" for line in lines] == ranking.estimated.tolist()
    assert server.http.get(f"{url}/ranking.csv?rank=column&cell=1-999").status_code == 400


def test_collect_next_keeps_to_its_aim_and_says_what_each_pick_gains(server):
    body = generated(30, 8, known=0.5)
    url = server.create(body)[1]

    def picks(query):
        page = finished(server, f"{url}/checks?row=3&column=32&{query}").partition('id="collect"')[2]
        names = [name.split(" / ") for name in texts(page, r'class="goes"[^>]*>([^<]+)<')]
        return np.array(names).T, [float(gain) for gain in re.findall(r"<b>([\d.]+)%</b>", page)]

    (rows, _), gains = picks("aim=row")
    assert set(rows) == {body["rows"][2]}
    assert sum(gains) == pytest.approx(100, abs=2)
    assert set(picks("aim=column")[0][1]) == {body["columns"][1]}
    assert set(picks("aim=found&find_rows=School AB")[0][0]) <= set(body["rows"][26:])
    ranking = complete(**body).rank_column(1)
    (rows, _), gains = picks("aim=settle-column")
    assert rows[0] == body["rows"][ranking.index[(ranking.chance * ranking.estimated).argmax()]]
    assert 0 < gains[-1] <= gains[0] <= 100


def test_why_names_a_method_that_is_not_the_default(server):
    url = opened(server, PAY)
    assert "estimated by" not in finished(server, f"{url}/why?row=3&column=6")
    server.set(url, method="svd")
    server.table(url)
    assert "estimated by <b>SVD</b>" in finished(server, f"{url}/why?row=3&column=6")


def test_closest_is_on_the_card_with_the_best_bold_figure(server):
    page = finished(server, f"{server.create(generated(14, 9))[1]}/methods")
    cards = page.split('class="method"')[1:]
    figures = [float(re.search(r"<b>([\d,]+)", card)[1].replace(",", "")) for card in cards]
    assert [">Closest<" in card for card in cards] == [figure == min(figures) for figure in figures]


def test_the_csv_and_a_selections_sum_are_of_the_chosen_layer(server):
    lines = [
        f"{school},{major},{degree},{40_000 + 1000 * i * (-1) ** k + 3000 * j + 9000 * k}"
        for i, school in enumerate("ABCD")
        for j, major in enumerate("xyz")
        for k, degree in enumerate(["BA", "MA"])
    ]
    file = {"file": ("pay.csv", "\n".join(["school,major,degree,pay", *lines]))}
    url = server.http.post("/api/sheets?layers=degree", files=file).json()["edit_url"]
    for degree, order, total in [("BA", "DCBA", "166,000"), ("MA", "ABCD", "190,000")]:
        written = server.http.get(f"{url}/ranking.csv?rank=column&layer.degree={degree}").text
        assert [line["school"] for line in csv.DictReader(written.splitlines())] == list(order)
        assert total in server.http.get(f"{url}/cell?rows=0-3&columns=0-0&layer.degree={degree}").text


def test_the_film_example_ranks_films_by_a_likeness_from_0_to_100_percent(server):
    url = server.url + server.http.post("/sheets/examples/films").headers["Location"]
    page = finished(server, f"{url}/ranking?rank=similar")
    assert texts(page, r'id="question"[^>]*>([^<]+)') == ["Films like Alien"]
    likeness = [int(text) for text in re.findall(r">(-?\d+)%<", page)]
    assert len(likeness) == 9
    assert 0 <= min(likeness) < max(likeness) <= 100


def test_no_share_of_the_draws_reads_as_impossible_or_certain():
    assert {odds(wins / 2000) for wins in range(2001)} == {"<1%", ">99%", *(f"{share}%" for share in range(1, 100))}


def test_find_may_leave_one_entry_or_none(server):
    url = f"{opened(server, PAY)}/ranking?rank=rows"
    assert "There is no school that Find shows." in finished(server, f"{url}&find_rows=zzz")
    alone = finished(server, f"{url}&find_rows=rice")
    assert "Rice is the only one." in alone
    assert "Chance of being first" not in alone


def test_set_decimals_give_an_estimate_one_figure_in_the_grid_the_bar_and_the_ranking(server):
    url = server.create()[0]
    figure = f"{server.table(url)['values'][1][2]:.3f}"
    query = {"decimals": 3, "row": 2, "column": 7}
    for part in ("", "/cell", "/ranking", "/why"):
        assert figure in server.http.get(url + part, params=query).text, part
