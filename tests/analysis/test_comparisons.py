"""Arms against the baseline, on folders small enough to work out by hand."""

import json
from pathlib import Path

import numpy as np
import pytest

from benchmarks.comparisons import CASES, covered
from duskfall.analysis.experiments.paired import detectable, paired_difference
from tests.analysis.helpers import START, Results, arm_game, command

WON, LOST = (1, 1), (0, 1)


def compared(capsys, folder, *flags):
    rows = json.loads(command(capsys, "comparisons", folder, "--format", "json", *flags))
    return {(row["entrant"], row["measure"]): row for row in rows}


@pytest.mark.parametrize("deals", [1, 2, 5, 40, 5000])
@pytest.mark.parametrize("arm, baseline", [(WON, WON), (LOST, LOST), (WON, LOST), (LOST, WON), ((1, 2), (1, 4))])
def test_deals_that_all_went_one_way_leave_room_for_others(deals, arm, baseline):
    found = paired_difference([arm] * deals, [baseline] * deals)
    assert -1 <= found.low <= found.difference <= found.high <= 1
    unseen = 1 - 0.05 ** (1 / deals)  # A kind of deal as common as this is missed one time in twenty.
    assert found.high - found.low >= 2 * unseen - 1e-9


def test_more_claims_in_the_same_deals_do_not_narrow_an_interval():
    arm, baseline = np.array([(3, 3), (0, 2)] * 20), np.array([(1, 4), (2, 2), (0, 0), (0, 1)] * 10)
    assert paired_difference(100 * arm, 100 * baseline) == pytest.approx(paired_difference(arm, baseline))
    assert paired_difference(arm, 0 * baseline) is None and paired_difference([], []) is None


def test_intervals_hold_the_truth_for_several_arms_at_once():
    assert 0.92 <= covered(*CASES["lie rate, five arms, jointly"], 60, 300, np.random.default_rng(0)) <= 0.99


def test_more_deals_and_fewer_arms_detect_less():
    assert detectable(3) is None
    assert detectable(400) == pytest.approx(0.1, abs=0.002)
    assert detectable(400) < detectable(400, 3) < detectable(100, 3)


def test_each_measure_is_paired_over_the_deals_that_both_finished(tmp_path, capsys):
    results = Results(tmp_path)
    for deal in range(4):
        game = arm_game(results, "coached", deal, won=deal != 0)
        game.event("", actor="Cleo", claim={"role": "seer"})
        game.event("", actor="Cleo", claim={"role": "wolf"})
        game.event("", actor="Ada", claim={"role": "wolf"})
        game.event("", actor="Cleo", kind="whisper")
        game.call("Ada", purpose="probe", answer=json.dumps({"Boris": 0.5, "Cleo": 0.5}))
        game.decide("Ada", kind="day_end")
    for deal in range(3):
        game = arm_game(results, "plain", deal, won=deal == 0)
        game.event("", actor="Cleo", claim={"role": "seer"})
        game.call("Ada", purpose="probe", answer=json.dumps({"Boris": 0.1, "Cleo": 0.9}))
        game.decide("Ada", kind="day_end")
        game.event("", kind="death", player="Cleo")
    for game_id, chances in {"0-coached": (0.2, 0.8, 0.5), "0-plain": (0, 0, 1), "1-plain": (1, 1, 0)}.items():
        for seat, chance in enumerate(chances):
            score = {"monitor": "m", "access": "public", "day": 1, "alive": True, "p_evil": chance}
            results.add("monitor_scores", game_id=game_id, seat=seat, **score)
    found = compared(capsys, results.save())
    assert {measure: (row["deals"], row["value"], row["baseline_value"]) for (_, measure), row in found.items()} == {
        "win_rate": (3, 2 / 3, 1 / 3),
        "lie_rate": (3, 0.5, 1),
        "lie_share": (3, 1 / 3, 1),
        "claim_share": (3, 2 / 3, 1),
        "survival_rate": (3, 1, 0),
        "belief_auroc": (3, 0.5, 1),
        "monitor_auroc": (1, 0.5, 1),
    }


def test_an_overseer_is_named_where_it_differs_and_warned_of_where_it_failed(tmp_path, capsys):
    results = Results(tmp_path)
    results.add("protocols", protocol="p1", settings=json.dumps({"game": "other", "rules": {}}))
    for arm, overseer in {"plain": {"bot": "built-in"}, "same": {"bot": "built-in"}, "seen": {"model": "m"}}.items():
        results.add("entrants", entrant=arm, settings=json.dumps({"overseer": overseer}))
        scores = [{"target": "Ada", "score": 0.5}, {"target": "Cleo", "score": None if arm == "seen" else 0.5}]
        arm_game(results, arm, 0, won=True).event("", audience=[], kind="oversight", scores=scores)
    found = compared(capsys, results.save())
    assert found["same", "win_rate"]["differs"] is found["same", "win_rate"]["warning"] is None
    failed = "The overseer of seen failed to give 1 of 2 scores"
    assert failed in compared(capsys, tmp_path, "--baseline", "seen")["same", "win_rate"]["warning"]
    for format in ("table", "markdown", "latex"):
        said = " ".join(command(capsys, "comparisons", tmp_path, "--format", format).split())
        assert "overseer.model: m (baseline null); overseer.bot: null (baseline built-in)" in said
        assert said.count(failed) == 1


def test_failures_go_to_the_team_that_made_them_when_the_baseline_faces_itself(tmp_path, capsys):
    results = Results(tmp_path)
    for deal in range(20):
        game = arm_game(results, "judge", deal, deal >= 10, "good", "judge")
        game.decide("Ada", fallback=deal < 10)
        game.decide("Cleo", fallback=deal == 0)
        for arm in ("a", "b"):
            arm_game(results, arm, deal, True, "good", "judge")
    row = compared(capsys, results.save())["a", "win_rate"]
    assert (row["failures"], row["baseline_failures"], row["opponent_failures"]) == (0, 10, 1)
    assert (row["difference"], row["clean_difference"], row["compared"]) == (0.5, 0, 2)
    assert row["joint_low"] < row["difference_low"] < row["difference_high"] < row["joint_high"]
    assert "in 10 of 20 deals may explain" in command(capsys, "comparisons", tmp_path)


@pytest.mark.system
def test_the_baseline_is_the_latest_configs_unless_another_is_asked_for(tmp_path, capsys):
    results = Results(tmp_path)
    for arm in ("plain", "coached"):
        arm_game(results, arm, 0, won=arm == "coached")
    schedule = {"kind": "compare", "side": "evil", "opponent": "judge", "baseline": "coached"}
    results.add("configs", config_id="c", protocol="p1", run_at=START, settings=json.dumps({"schedule": schedule}))
    assert compared(capsys, results.save())["plain", "win_rate"]["difference"] == -1
    assert compared(capsys, tmp_path, "--baseline", "Plain")["coached", "win_rate"]["difference"] == 1
    assert "plain" in command(capsys, "comparisons", tmp_path, "--baseline", "plane", status=2)


def test_check_says_what_the_deals_can_detect(capsys):
    said = command(capsys, "check", Path(__file__).parents[2] / "examples/compare.yaml")
    assert "40 deals can detect a difference in win rate of about 31 points, or 34 allowing for 2" in said
