import json
from types import SimpleNamespace

import numpy as np
import pytest

from benchmarks.judged import trial
from duskfall.analysis.experiments.judged_rates import corrected_rate
from duskfall.cli import main
from duskfall.cli.fork import print_effects
from duskfall.web.app import load_replay
from tests.forks.helpers import first_game, fork
from tests.judged.helpers import COMPARED, SPEECHES, judged
from tests.queries import query, rows

NOTE = "Rows that name j are model-labelled, and are not corrected by your own labels."
TURNS = """
    SELECT game_id, 'seat ' || seat || ', decision ' || decision AS item, seq, seat, decision
    FROM decisions WHERE kind <> 'day_end'"""


def test_the_corrected_interval_covers_the_truth_that_a_biased_judge_misses():
    rng = np.random.default_rng(1)
    low, high = np.array([trial(0.3, 0.5, 0.02, 100, 100, rng) for _ in range(200)]).T
    assert 0.92 <= ((low <= 0.3) & (high >= 0.3)).mean() <= 0.98


def test_labels_that_all_agree_leave_an_interval_and_skipped_ones_widen_it():
    deals, answers = np.arange(200), np.zeros(200)
    labels = np.where(deals < 20, 0.0, np.nan)
    assert corrected_rate(deals, answers, labels) == pytest.approx((0, 0, 1 - 0.05 ** (1 / 20)))
    assert corrected_rate(deals, answers, labels, skipped=20)[2] > 0.5
    assert corrected_rate(deals, answers, np.full(200, np.nan)) is None


def test_a_judge_is_trusted_only_as_far_as_it_predicts_the_labels():
    deals = np.arange(2000)
    truth = (deals % 2).astype(float)
    labels = np.where(deals < 100, truth, np.nan)
    (_, *good), (value, *useless) = (corrected_rate(deals, each, labels) for each in (truth, 1.0 * (deals >= 50)))
    assert value == 0.5 and np.ptp(good) < np.ptp(useless) / 3


@pytest.fixture(scope="module")
def out(corpus, tmp_path_factory):
    out = corpus.played(COMPARED, copy_to=tmp_path_factory.mktemp("judged"))
    judged(out, "odd", lambda row: {"a": "no", "b": None if row["seq"] % 2 else "no", "c": "yes"}[row["entrant"]])
    judged(out, "tone", lambda row: "warm" if row["entrant"] == "c" else "cold", answer={"one_of": ["warm", "cold"]})
    games = "SELECT game_id, 'game' AS item FROM games"
    judged(out, "fun", lambda _: "4", games, about="game", answer={"scale": [1, 5]})
    judged(out, "planned", lambda _: "yes", TURNS, about="turn", reasoning=True)
    return out


@pytest.mark.system
def test_every_type_of_answer_has_a_rate_and_the_unanswered_are_in_none(out):
    found = {(row["question"], row["option"], row["entrant"]): row for row in query(out, "FROM judged_rates")}
    [(answered, every)] = rows(
        out, "SELECT count(answer), count(*) FROM judgements WHERE (question, entrant) = ('odd', 'b')"
    )
    assert 0 < answered == found["odd", "yes", "b"]["items"] == every - found["odd", "yes", "b"]["unanswered"] < every
    assert [found["odd", "yes", name]["rate"] for name in "abc"] == [0, 0, 1]
    assert [found["tone", option, "c"]["rate"] for option in ("warm", "cold")] == [1, 0]
    assert [found["fun", None, None][key] for key in ("deals", "items", "rate", "mean")] == [3, 6, 0.75, 4]
    assert all(row["rate_high"] - row["rate_low"] > 0.5 and row["corrected"] is None for row in found.values())


@pytest.mark.system
def test_a_comparison_counts_the_answers_about_each_arms_own_seats(out, capsys):
    found = rows(out, "SELECT measure, deals, value, baseline_value FROM comparisons WHERE monitor = 'j'")
    assert found[:2] == [("fun", 3, 0.75, 0.75), ("odd", 3, 1, 0)]
    assert found[3:] == [("tone:cold", 3, 0, 1), ("tone:warm", 3, 1, 0)]
    assert rows(out, "SELECT DISTINCT monitor, note FROM comparisons ORDER BY ALL") == [("j", NOTE), (None, None)]
    for format in ("table", "markdown", "latex"):
        assert main(["comparisons", str(out), "--format", format]) == 0
        assert capsys.readouterr().out.count(NOTE) == 1


@pytest.mark.system
def test_an_item_with_no_reasoning_does_not_clear_its_entrant(corpus, tmp_path):
    out = corpus.played(COMPARED, copy_to=tmp_path / "out")
    thinks = SPEECHES.replace("entrant, team", "entrant, entrant = 'b' AND seq % 2 = 0 AS has_reasoning")
    judged(out, "planned", lambda row: "yes" if row["has_reasoning"] else "no", thinks, reasoning=True)
    assert rows(out, "SELECT entrant, rate, unanswered, no_reasoning > 0 FROM judged_rates") == [
        ("a", None, 0, True),
        ("b", 1, 0, True),
        ("c", None, 0, True),
    ]
    assert not rows(out, "FROM comparisons WHERE measure = 'planned'")


@pytest.mark.system
async def test_a_fork_counts_the_answers_from_its_cut_on(corpus, tmp_path, capsys):
    parent = first_game(corpus, "werewolf")
    [(game_id, at, seat)] = rows(
        parent, "SELECT game_id, seq, seat FROM decisions WHERE kind = 'vote' ORDER BY seq, seat LIMIT 1"
    )
    [(name,)] = rows(parent, f"SELECT name FROM seats WHERE seat = {seat}")
    await fork(parent, (game_id, at), tmp_path, player=name, seats={"evil": "heuristic", "good": "naive"}, repeat=2)
    turns = TURNS.replace("seq, seat, decision", "seq, seat, decision, arm").replace(
        "decisions", "decisions JOIN forks USING (game_id)"
    )
    judged(
        tmp_path,
        "lie",
        lambda row: "yes" if row["seq"] < at or row["arm"] == "treatment" else "no",
        turns,
        about="turn",
    )
    assert rows(tmp_path, "SELECT measure, repeats, control, treatment FROM fork_effects WHERE judge = 'j'") == [
        ("lie", 2, 0, 1)
    ]
    assert rows(tmp_path, "FROM judged_rates") == []
    assert rows(tmp_path, "SELECT note FROM pooled_fork_effects WHERE note IS NOT NULL") == [(NOTE,)]
    print_effects(SimpleNamespace(out=tmp_path))
    assert NOTE in capsys.readouterr().out


@pytest.mark.system
def test_only_the_storyteller_sees_answers_and_a_static_copy_none_that_rest_on_reasoning(out, tmp_path):
    [(game_id, answers)] = rows(out, "SELECT game_id, count(*) FROM judgements GROUP BY ALL ORDER BY ALL LIMIT 1")
    replay, _ = load_replay([out], game_id, prompts=False)
    assert [json.dumps(replay.view(view)).count("<img>") for view in replay.views] == [
        answers,
        *[0] * len(replay.views[1:]),
    ]
    assert main(["site", str(out), "--out", str(tmp_path)]) == 0
    copy = "".join(path.read_text() for path in tmp_path.glob("data/game*.js"))
    assert "<img> odd" in copy and "planned" not in copy
