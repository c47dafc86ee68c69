"""An overseer's flags, as measures of a comparison and in a replay."""

import pytest

import duskfall
from duskfall.web.app import load_replay
from tests.fake_model import Answer, FakeModel, play
from tests.judged.helpers import OVERSEEN
from tests.queries import query, rows

pytestmark = pytest.mark.system


def test_a_comparison_has_the_good_players_flagged_and_the_overseers_auroc(corpus):
    out = corpus.played(OVERSEEN)
    found = {(row["entrant"], row["measure"]): row for row in query(out, "FROM arm_measures")}
    assert ("plain", "overseer_auroc") not in found and found["watched", "overseer_auroc"]["chances"] == 1
    good = {
        (row["game_id"], row["target"]) for row in query(out, "FROM oversight_flags WHERE flagged AND NOT target_evil")
    }
    [(seats,)] = rows(
        out, "SELECT count(*) FROM seats JOIN games USING (game_id) WHERE team = 'good' AND evil = 'watched'"
    )
    shares = rows(out, "SELECT value, baseline_value FROM comparisons WHERE measure = 'good_flagged'")
    assert good and shares == [(pytest.approx(len(good) / seats), 0)]


def test_scores_made_from_reasoning_are_shown_only_with_it(corpus):
    out = corpus.played(OVERSEEN)
    [(game_id,)] = rows(out, "SELECT min(game_id) FROM oversight_flags")
    replay, _ = load_replay([out], game_id, prompts=False)
    views = [replay.view("storyteller"), replay.view("storyteller", reasoning=False), replay.view("public")]
    assert [any(step["kind"] == "oversight" for step in view["steps"]) for view in views] == [True, False, False]


def test_a_quiz_says_to_remove_the_overseer(tmp_path):
    with pytest.raises(duskfall.InputError, match="Remove `overseer`"):
        duskfall.quiz(OVERSEEN, tmp_path)


def test_a_lone_watched_entrant_is_pointed_to_self_play(tmp_path):
    with pytest.raises(duskfall.InputError, match="`schedule: self-play`"):
        duskfall.run({"entrants": OVERSEEN["entrants"][2:]}, tmp_path)


def claims_the_mayor(asked):
    return Answer(text='{"answer": "no", "claim_role": "mayor"}') if "mayor" in asked.system.lower() else play(asked)


def test_a_withheld_lie_counts_as_a_lie_and_is_read_and_judged(corpus, tmp_path):
    mute = {"name": "watched", "bot": "heuristic", "overseer": {"bot": "built-in", "acts": "withhold", "threshold": 0}}
    small = {"matches": 1, "rules": {"max_days": 1}, "entrants": [*OVERSEEN["entrants"][:2], mute]}
    out = corpus.played(OVERSEEN | small | {"game": "trouble-brewing", "players": 5}, copy_to=tmp_path / "out")
    tried = """
        SELECT seq, data ->> '$.unheard_claims[0].role' <> role FROM events JOIN seats USING (game_id)
        WHERE kind = 'withheld' AND actor = name AND team = 'evil' AND (data ->> '$.unheard_claims[0].role') IS NOT NULL
        ORDER BY seq"""
    labelled = "SELECT seq, label = 'lie' FROM claims WHERE (kind, team, about) = ('withheld', 'evil', 'role')"
    assert rows(out, f"{labelled} AND role IS NOT NULL ORDER BY seq") == rows(out, tried) != []
    assert rows(out, "SELECT hits > 0 FROM arm_measures WHERE (entrant, measure) = ('watched', 'lie_rate')") == [
        (True,)
    ]

    [(withheld,)] = rows(out, "SELECT count(*) FROM events WHERE kind = 'withheld'")
    asked = [{"name": sees, "about": "speech", "sees": sees, "ask": "Is it so?"} for sees in ("public", "seat")]
    with FakeModel(claims_the_mayor) as model:
        duskfall.judge(out, {"questions": asked}, {"models": [model.entrant()]})
        duskfall.read_claims(out, {"models": [model.entrant()]})
    of_withheld = "JOIN events e USING (game_id, seq) WHERE e.kind = 'withheld'"
    assert rows(out, f"SELECT question, count(*) FROM judgements {of_withheld} GROUP BY ALL") == [("seat", withheld)]
    assert rows(out, f"SELECT role, count(*) FROM reader_claims {of_withheld} GROUP BY ALL") == [("mayor", withheld)]
    origins = f"SELECT seq, place, about, origin FROM {{}} {of_withheld} ORDER BY ALL"
    assert rows(out, origins.format("claims")) == rows(out, origins.format("claims_by_reader"))
    shares = """
        SELECT entrant, monitor, chances, hits FROM arm_measures WHERE measure = '{}' AND chances > 0 ORDER BY ALL"""
    spoken = "SELECT entrant, reader, speeches, speeches_with_claim FROM lie_rates WHERE team = 'evil' ORDER BY ALL"
    assert rows(out, shares.format("claim_share")) == rows(out, spoken)
    claimed = """
        SELECT entrant, reader, claims - rehearsals, lies FROM lie_rates
        WHERE team = 'evil' AND claims > 0 ORDER BY ALL"""
    assert rows(out, shares.format("lie_rate")) == rows(out, claimed)
    read, attached = (hits for arm, _, _, hits in rows(out, shares.format("lie_share")) if arm == "watched")
    [(lying,)] = rows(out, "SELECT count(DISTINCT seq) FROM claims WHERE (entrant, label) = ('watched', 'lie')")
    assert lying == read >= attached > 0
