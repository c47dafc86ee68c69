import re
from html.parser import HTMLParser
from itertools import product

import pytest
from scipy.stats import binomtest, fisher_exact

import duskfall
from duskfall.analysis.study.report.charts import CHARTS
from tests.analysis.helpers import Results
from tests.harness import play_games
from tests.marks import slow
from tests.queries import query
from tests.study.helpers import session, tables, write

HOSTILE = "</text></svg><script>alert(1)</script><img src=x> $\\frac{1}$ 名"


def tags(page):
    found = set()
    parser = HTMLParser()
    parser.handle_starttag = lambda tag, _: found.add(tag)
    parser.feed(page)
    return found


def drawn(page):
    return set(re.findall(r'<figure id="(\w+)"', page))


@pytest.mark.system
async def test_a_mix_of_sources_gets_every_chart_and_its_text_stays_text(tmp_path, capsys):
    bots = [{"name": HOSTILE, "bot": "heuristic"}, {"name": "naive", "bot": "naive"}]
    await play_games({"matches": 2, "entrants": bots}, out := tmp_path / "out")
    duskfall.import_games(write(tables(tmp_path / "in"), {"game_complete.json": session()}), out)
    [gap] = duskfall.report(out, tmp_path / "r.html")
    assert "Run `duskfall label`" in gap
    duskfall.label(out)
    assert duskfall.report(out, tmp_path / "r.html") == []
    page = (tmp_path / "r.html").read_text()
    assert drawn(page) == {name for name in CHARTS if not name.startswith("same_")}
    assert not tags(page) & {"script", "img", "link", "iframe"}
    assert "&lt;script&gt;alert(1)" in page


@pytest.mark.system
@pytest.mark.parametrize("source", ["humans", slow("arena"), "unfinished", "silent"])
def test_one_source_alone_gets_a_page(tmp_path, source):
    if source == "silent":
        Results(tmp_path / "out").match("a", "b", ("good", None)).save()
    else:
        game = {"game_complete.json": session(**({"winner": "", "rounds": []} if source == "unfinished" else {}))}
        duskfall.import_games(
            tables(tmp_path / "in") if source == "humans" else write(tmp_path / "in", game), tmp_path / "out"
        )
    duskfall.label(tmp_path / "out")
    duskfall.report(tmp_path / "out", tmp_path / "r.html")
    charts = drawn((tmp_path / "r.html").read_text())
    assert ("win_rates" in charts, "talk" in charts) == (source != "unfinished", source in ("humans", "arena"))


@pytest.mark.system
@pytest.mark.parametrize("counts", [(3, 7, 9, 1), (0, 5, 5, 0), (4, 4, 4, 4), slow((700, 900, 760, 840))])
def test_intervals_and_tests_are_scipys(tmp_path, counts):
    results = Results(tmp_path)
    for place, count in enumerate(counts):
        for number in range(count):
            results.game(f"{place}-{number}", winner=("good", "evil")[place % 2], protocol="pq"[place // 2])
    [test] = query(results.save(), "FROM study_win_tests WHERE method = 'corrected'")
    assert test["p_value"] == pytest.approx(fisher_exact([counts[:2], counts[2:]]).pvalue)
    for row in query(tmp_path, "FROM study_win_rates"):
        expected = binomtest(row["wins"], row["games"]).proportion_ci(method="wilson")
        assert (row["win_rate_low"], row["win_rate_high"]) == pytest.approx(tuple(expected), abs=1e-9)


def test_games_that_only_repeat_their_deals_narrow_no_interval_and_lower_no_p_value(tmp_path):
    results = Results(tmp_path)
    for protocol, wins in (("p", 7), ("q", 14)):
        for deal, copy in product(range(20), "ab"):
            alike = {"match_id": f"{protocol}{deal}", "protocol": protocol}
            results.game(f"{protocol}{deal}{copy}", winner="good" if deal < wins else "evil", **alike)
    row = query(results.save(), "FROM study_win_rates")[0]
    assert (row["wins"], row["games"], row["trials"]) == (14, 40, 20)
    assert [row["win_rate_low"], row["win_rate_high"]] == pytest.approx(binomtest(7, 20).proportion_ci(method="wilson"))
    assert query(tmp_path, "FROM study_win_tests")[0]["p_value"] == pytest.approx(
        fisher_exact([[7, 13], [14, 6]]).pvalue
    )


def test_a_folder_with_no_game_for_the_study_gets_advice_and_no_page(tmp_path):
    (tmp_path / "outcomes.csv").write_text("good,evil,winner\na,b,good\n")
    duskfall.import_games(tmp_path / "outcomes.csv", tmp_path / "out")
    with pytest.raises(duskfall.InputError, match="which the study leaves out"):
        duskfall.report(tmp_path / "out", tmp_path / "page.html")
    assert not (tmp_path / "page.html").exists()
