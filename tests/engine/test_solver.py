"""The solver against the engine. Set DUSKFALL_POSITIONS to a folder of solved positions to check those too."""

import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest

from benchmarks.solver import POSITIONS, evidence_of, rules_out_the_truth, solves
from duskfall.engine.clocktower.solver.chances import chances
from duskfall.engine.clocktower.solver.logic import possibilities
from tests.bots.helpers import mirror_wins, trouble_brewing
from tests.marks import slow


@pytest.fixture(scope="module")
def game():
    return trouble_brewing("heuristic", "heuristic", seed=3)


@pytest.mark.system
@pytest.mark.skipif(not POSITIONS, reason="DUSKFALL_POSITIONS names no folder of positions")
def test_each_solved_position_gives_exactly_its_deals():
    paths = sorted(Path(POSITIONS).glob("*.yaml"))
    assert paths
    assert [path.name for path in paths if not solves(path)] == []


@pytest.mark.parametrize("seeds", [range(4), slow(range(4, 400))], ids=str)
def test_whatever_the_engine_plays_is_possible_to_the_solver(seeds):
    assert list(filter(rules_out_the_truth, seeds)) == []


def test_the_solver_does_rule_out_a_deal_whose_demon_died_while_play_went_on():
    game = next(game for seed in range(20) if (game := trouble_brewing("naive", "naive", seed)).day > 2)
    evidence = evidence_of(game, game.day)
    executed = next(event.data["player"] for event in game.events if event.kind == "execution")
    allowed = [
        {"imp"} if name == executed else roles - {"scarletwoman"}
        for name, roles in zip(game.names, evidence.allowed, strict=True)
    ]
    assert possibilities(evidence).fits
    assert possibilities(replace(evidence, allowed=tuple(map(frozenset, allowed)))).fits is False


def test_the_chances_add_up_to_the_evil_team_and_one_demon(game):
    found = chances(evidence_of(game, 1))
    assert sum(found.evil.values()) == pytest.approx(2, abs=1e-4)
    assert sum(found.demon.values()) == pytest.approx(1, abs=1e-4)
    assert not found.is_exact


def test_a_sampled_answer_is_the_same_every_time(game):
    evidence = evidence_of(game, 1)
    assert chances.__wrapped__(evidence, most=300) == chances.__wrapped__(evidence, most=300)


def test_each_seat_is_sure_of_what_it_was_told(game):
    evil = {seat.name for seat in game.seats if seat.team == "evil"}
    for name in game.names:
        found = chances(evidence_of(game, 1, name), most=300).evil
        if name in evil:
            assert {each for each in found if found[each] == pytest.approx(1)} == evil
        else:
            assert found[name] == 0


@pytest.mark.parametrize("players", [5, slow(8), slow(15)])
def test_the_bot_plays_both_teams_legally_and_the_same_every_time(players):
    first, second = (trouble_brewing("solver", "solver", 1, players) for _ in range(2))
    assert first.events == second.events


@pytest.mark.system
def test_the_bot_beats_heuristic():
    """A seeded sample of what `python -m benchmarks solver-bot` measures."""
    assert sum(mirror_wins("solver", "heuristic", 10)) > 10


@pytest.mark.system
def test_other_bots_do_not_wait_for_the_solver_to_load():
    code = (
        "import sys, tests.bots.helpers as h; h.trouble_brewing('heuristic', 'naive', 1); print('numpy' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout == "False\n"
