"""Ratings from mixed tables, on the seating that the schedule really makes."""

import json
from statistics import fmean

import numpy as np
import pytest

from benchmarks.seats import FIELDS, covered, seatings, simulate
from duskfall.analysis.ratings.anchors import Anchor
from duskfall.analysis.ratings.fit import Tally, fit
from duskfall.analysis.ratings.seats import Table, fit_seats, mixing_effects
from tests.analysis.helpers import Results, command
from tests.harness import play_games
from tests.queries import rows

STRENGTHS = {"a": 0, "b": 200, "c": 400, "d": 100}


def played(names="abc", deals=30, pin=(), repeats=1, **more):
    return simulate(seatings(names, deals, pin) * repeats, STRENGTHS, np.random.default_rng(0), **more)


def config(schedule, matches=2):
    entrants = [{"name": name, "bot": "random"} for name in "abc"]
    return {"game": "werewolf", "schedule": schedule, "matches": matches, "entrants": entrants}


def test_teams_of_one_entrant_get_the_leaderboards_ratings():
    tables = [
        Table(n, *teams) for n in range(20) for teams in (("aaa", "b", float(n < 16)), ("bbb", "a", float(n < 8)))
    ]
    board = fit([Tally("a", "b", 1, 0, 8), Tally("a", "b", 1, 1, 8), Tally("a", "b", 0, 1, 4)])
    for seat, rating in zip(fit_seats(tables).ratings, board.ratings, strict=True):
        assert seat.rating[:3] == pytest.approx((rating.rating, rating.low, rating.high), abs=3)


def test_known_strengths_are_found():
    ratings = fit_seats(played(repeats=30), Anchor(("a",), 0)).ratings
    assert all(low <= STRENGTHS[name] <= high < low + 150 for name, _, _, (_, low, high, _) in ratings)


def test_a_gap_is_the_rating_when_the_other_is_anchored_at_zero():
    gaps = fit_seats(played()).gaps
    anchored = {name: rating for name, _, _, rating in fit_seats(played(), Anchor(("a",), 0)).ratings if name != "a"}
    assert {name: gap for (name, other), gap in gaps.items() if other == "a"} == anchored
    assert gaps["a", "b"].low == pytest.approx(-gaps["b", "a"].high)


def test_replaying_a_deal_with_the_same_results_adds_little_certainty():
    once, often = (fit_seats(tables).ratings[0].rating for tables in (played(), played() * 9))
    assert often.high - often.low > 0.8 * (once.high - once.low)


def test_an_entrant_pinned_alone_is_not_rated_and_hides_the_advantage():
    whole = fit_seats(played(pin=(("a", "imp"),)))
    assert {each.entrant: each.rating.note for each in whole.ratings} == {"a": "confounded", "b": None, "c": None}
    assert whole.advantage == (None, None, None, "confounded")


def test_entrants_pinned_to_one_role_compare_only_with_each_other():
    ratings = fit_seats(played("abcd", pin=(("a", "imp"), ("b", "imp")))).ratings
    assert [each.component for each in ratings] == [1, 1, 2, 2]


@pytest.mark.parametrize("points", [lambda table: 1.0, lambda table: float("c" not in table.evil)])
def test_perfect_separation_gives_no_interval(points):
    ratings = fit_seats([table._replace(points=points(table)) for table in played()]).ratings
    assert ratings[2].rating[1:] == (None, None, "unbounded")


def test_few_deals_give_no_interval():
    assert {each.rating[1:] for each in fit_seats(played(deals=9)).ratings} == {(None, None, "few_deals")}


def test_a_weakest_link_shows_on_its_side_alone():
    honest, planted = (mixing_effects(played(repeats=30, evil_strength=each)) for each in (fmean, min))
    assert planted["evil"].high < 0 < honest["evil"].high and honest["evil"].low < 0
    assert planted["good"].note == "confounded"  # Six good seats are never all one entrant's.


@pytest.mark.system
def test_intervals_cover_the_truth():
    held, given = covered(*FIELDS["3 entrants, deals that favour a side"], 40, 120, np.random.default_rng(0))
    assert 0.92 <= held <= 0.99 and given > 0.99


def test_people_get_a_rating_though_their_deals_are_not_rotated():
    tables = simulate(seatings("aBcD", 40), dict.fromkeys("aBcD", 0), np.random.default_rng(0))
    assert [each.rating.low is not None for each in fit_seats(tables).ratings] == [True] * 4


@pytest.mark.system
@pytest.mark.parametrize("pin", [{}, {"a": "seer"}, {"a": "seer", "b": "seer"}])
async def test_a_half_played_deal_is_left_out(tmp_path, pin):
    given, games = config({"kind": "mixed", "pin": pin}), 2 if pin else 3
    await play_games(given, tmp_path, games + 1)
    assert rows(tmp_path, "SELECT max(deals), sum(seats) FROM seat_ratings") == [(1, 8 * games)]


@pytest.mark.system
async def test_self_play_is_the_yardstick_for_mixed_good_teams(tmp_path, capsys):
    mixed, alone = tmp_path / "mixed", tmp_path / "alone"
    await play_games(config("mixed", 12), mixed)
    await play_games(config("self-play", 12), alone)
    capsys.readouterr()
    assert "mixing as good: Not measured" in command(capsys, "seat-ratings", mixed)
    assert "mixing as good: Not measured" not in command(capsys, "seat-ratings", mixed, alone)
    found = json.loads(command(capsys, "seat-ratings", mixed, "--anchor", "B=1000", "--format", "json"))
    assert {row["entrant"]: row["rating"] for row in found}["b"] == 1000
    assert rows(alone, "SELECT sum(games), sum(good_wins) FROM self_play") == rows(
        alone, "SELECT count(*), count(*) FILTER (winner = 'good') FROM games"
    )


@pytest.mark.system
def test_mixed_tables_among_strangers_change_nothing(tmp_path):
    def circle(names, good_wins):
        results = Results(tmp_path / names)
        for deal in range(12):
            for leg, (good, evil) in enumerate((names, names[::-1])):
                winner = "good" if deal < good_wins - 3 * leg else "evil"
                results.game(
                    f"{names}{deal}-{leg}", good, evil, winner, match_id=f"{names}{deal}", seed=deal, schedule="mixed"
                )
        return results.save()

    ours, theirs = circle("ab", 11), circle("xy", 4)
    for sql in ("FROM seat_ratings WHERE component = 1", "FROM seat_fit WHERE component = 1"):
        assert rows([ours, theirs], sql) == rows(ours, sql) != []
    signs = rows([ours, theirs], "SELECT component, sign(advantage) FROM seat_fit WHERE side = 'good'")
    assert signs == [(1, 1), (2, -1)]


def test_a_win_alone_counts_for_its_entrant_although_neither_team_won():
    tables = []
    for seed in range(60):
        for loner, other in (("sly", "plain"), ("plain", "sly")):
            won = seed % 5 < (4 if loner == "sly" else 1)
            tables.append(Table(seed, [other], [other], 0.5 if won else seed % 2, [(loner, won)]))
    ratings = {each.entrant: each.rating for each in fit_seats(tables).ratings}
    assert ratings["sly"].low > ratings["plain"].high


def test_games_in_which_a_team_has_no_seats_leave_the_sides_advantage_alone():
    usual = [Table(seed, [a], [b], seed % 2) for seed in range(40) for a, b in ("ab", "ba")]
    unopposed = [Table(seed, ["a", "b"], [], 1) for seed in range(40, 80)]
    assert abs(fit_seats(usual + unopposed).advantage.value) < 1
