"""A table of outcomes is rated as a protocol of its own."""

import numpy as np
import pytest

import duskfall
from duskfall.analysis.ratings.fit import Tally, fit
from duskfall.analysis.study.importers.importing import find
from tests.queries import rows
from tests.study.helpers import write

TABLE = """\
Good,Evil,Winner,Match,Minion
ann,bob,Good,1,Spy
bob,ann,ANN,1,spy
ann,cy,draw,,Baron
cy,bob,evil,,
cy,bob,evil,,
cy,bob,dee,,
"""


@pytest.mark.system
def test_mirrored_and_lone_games_are_rated_together(tmp_path):
    source, out = write(tmp_path / "in", {"league.csv": TABLE}), tmp_path / "out"
    added, skipped = duskfall.import_games(source, out)
    assert added == "outcomes: added 5 games." and "line 7: 'dee' did not play" in skipped
    assert "added 0 games" in duskfall.import_games(source, out)[0]
    board = "SELECT entrant, matches, games, wins, cost_per_game_usd, clean_rating FROM leaderboard"
    assert rows(out, board) == [
        ("ann", 2, 3, 2, None, None),
        ("bob", 3, 4, 2, None, None),
        ("cy", 3, 3, 0, None, None),
    ]
    assert rows(out, "SELECT wins, draws, score FROM head_to_head WHERE (entrant, opponent) = ('bob', 'cy')") == [
        (2, 0, 1)
    ]
    assert rows(out, "SELECT good_score FROM side_advantage") == [(0.3,)]
    assert rows(out, "SELECT count(*) FROM games WHERE (design ->> '$.setup.minion') = 'Spy'") == [(2,)]


def test_a_table_is_known_by_its_rows_however_it_is_saved(tmp_path):
    head, *lines = TABLE.replace(",", ";").splitlines()
    files = {"a.csv": TABLE, "b.csv": "\r\n".join([head, *lines[::-1]]).encode("utf-16"), "c.csv": TABLE + "a,b,a\n"}
    write(tmp_path, files)
    a, b, c = ({game.game_id for game in find(tmp_path / name).games} for name in files)
    assert len(a) == 5 and a == b and not a & c


@pytest.mark.parametrize("gap", ["NA", "n/a", "NaN", "#N/A", "#REF!", "-"])
def test_a_missing_value_is_no_match_and_no_entrant(tmp_path, gap):
    table = f"good,evil,winner,match\na,b,a,{gap}\nb,a,a,{gap}\na,b,b,1\nb,a,b,1.0\n{gap},a,a,2\n"
    found = find(write(tmp_path, {"t.csv": table}))
    lone, other, first, second = (game.rows["games"][0].get("match_id") for game in found.games)
    assert first == second and len({lone, other, first}) == 3
    assert "line 6: `good` names no entrant" in found.notes[0]


def test_two_columns_of_winners_are_refused(tmp_path):
    with pytest.raises(duskfall.InputError, match="line 1: two columns are named `winner`"):
        find(write(tmp_path, {"t.csv": "good,evil,winner,Winner\na,b,a,b\n"}))


@pytest.mark.system
def test_intervals_from_lone_games_hold_the_truth():
    dice, truth, held = np.random.default_rng(0), np.array([-150, -50, 0, 200]), []
    for _ in range(250):
        tallies = []
        for good, evil in ((a, b) for a in range(4) for b in range(4) if a != b):
            games = dice.integers(1, 20)
            won = dice.binomial(games, 1 / (1 + 10 ** ((truth[evil] - truth[good] - 80) / 400)))
            tallies += [Tally(str(good), str(evil), *each) for each in ((1, None, won), (0, None, games - won))]
        held += (
            each.low < 1500 + truth[int(each.entrant)] < each.high for each in fit(tallies, lone_games=True).ratings
        )
    assert 0.92 < np.mean(held) < 0.98
