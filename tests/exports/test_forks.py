"""What forks add to an export."""

import json
import random

import pytest

from duskfall.errors import InputError
from duskfall.exports.preference import _largest_p, _pairs
from tests.exports.helpers import SHORT, exported, valid_answer
from tests.fake_model import Answer, FakeModel, listed_moves, play
from tests.forks.helpers import bots, fork
from tests.harness import play_games
from tests.queries import rows

PLANTED = {
    # A Slayer who plays at random, in a game that evil won, shoots the Imp at the first chance.
    "trouble-brewing": """
        SELECT game_id, seq, seat, json_object('action', 'shoot', 'target', imp) AS move
        FROM decisions JOIN seats USING (game_id, seat) JOIN games USING (game_id)
        JOIN (SELECT game_id, name AS imp FROM seats WHERE role = 'imp') USING (game_id)
        WHERE role = 'slayer' AND good = 'random' AND winner = 'evil' AND action = 'shoot'
            AND game_id NOT IN (SELECT game_id FROM seats WHERE role IN ('scarletwoman', 'poisoner'))
        ORDER BY ALL LIMIT 1""",
    # In the vote that won the game for good, one of three players turns on the other villager.
    "werewolf": """
        SELECT game_id, seq, min(seat) AS seat, json_object('action', 'vote', 'target', arg_max(name, seat)) AS move
        FROM decisions JOIN seats USING (game_id, seat)
        WHERE action = 'vote' AND won AND team = 'good'
        GROUP BY game_id, seq HAVING count(*) = 2 ORDER BY ALL LIMIT 1""",
}


@pytest.fixture(scope="module")
def parents(corpus):
    async def play_both(out):
        names = ("heuristic", "random")
        await play_games(bots("trouble-brewing", names=names, matches=10), out / "trouble-brewing")
        await play_games(bots("werewolf", names=names, matches=2, players=6), out / "werewolf")

    return corpus.made(play_both)


@pytest.mark.system
@pytest.mark.parametrize(
    ("game", "side", "arms"), [("trouble-brewing", "chosen", "DESC"), ("werewolf", "rejected", "")]
)
async def test_a_planted_move_is_on_the_side_that_its_forks_show(parents, tmp_path, game, side, arms):
    [(*at, move)] = rows(parents / game, PLANTED[game])
    await fork(parents / game, PLANTED[game], tmp_path, repeat=16)
    [row], _ = exported(tmp_path, parents / game, tmp_path, format="preference")
    assert (row["game_id"], row["seq"], row["seat"], row["chosen_repeats"]) == (*at, 16)
    targets = {each: valid_answer(row, each).args["target"] for each in ("chosen", "rejected")}
    assert [each for each in targets if targets[each] == json.loads(move)["target"]] == [side]
    rates = f"SELECT avg(value) FROM fork_outcomes WHERE measure = 'player_wins' GROUP BY arm ORDER BY arm {arms}"
    assert [(row["chosen_win_rate"],), (row["rejected_win_rate"],)] == rows(tmp_path, rates)
    with pytest.raises(InputError, match="Give its folder too"):
        exported(tmp_path, tmp_path, format="preference")


@pytest.mark.system
@pytest.mark.parametrize(
    ("how", "reason"),
    [
        ({"repeat": 3}, "no move won clearly"),
        ({"repeat": 2, "until": "turn"}, "stop before the game's end"),
        ({"repeat": 12, "seats": {"evil": "naive"}}, "same entrants"),
    ],
)
async def test_no_preference_is_claimed_without_evidence_about_the_move(parents, tmp_path, how, reason):
    await fork(parents / "werewolf", PLANTED["werewolf"], tmp_path, **how)
    with pytest.raises(InputError, match=reason):
        exported(tmp_path, parents / "werewolf", tmp_path, format="preference")


@pytest.mark.parametrize("paired", [True, False])
def test_moves_that_make_no_difference_are_not_preferred_however_many_are_tried(paired):
    rng = random.Random(0)

    def outcomes(*chances):
        return {
            str(move): {repeat + (0 if paired else 30 * move): rng.random() < chance for repeat in range(30)}
            for move, chance in enumerate(chances)
        }

    idle = [min(pair.p for pair in _pairs(outcomes(0.5, 0.5, 0.5))) for _ in range(400)]
    assert 0 < sum(p <= 0.05 for p in idle) <= 20 and min(idle) > _largest_p(idle)
    [real] = _pairs(outcomes(0.1, 0.9))
    assert real[:2] == ("1", "0") and real.p == _largest_p([*idle, real.p])


@pytest.mark.system
async def test_a_fork_adds_only_moves_that_are_new(tmp_path):
    parent, forks = tmp_path / "parent", tmp_path / "a-fork"
    with FakeModel() as model:
        config = SHORT | {"schedule": "self-play", "entrants": [model.entrant()]}
        await play_games(config, parent)
        talk = "FROM decisions WHERE action = 'speak' AND kind = 'discuss'"  # After last words, nobody may move again.
        [at] = rows(parent, f"SELECT game_id, max(seq) {talk} GROUP BY ALL")
        await fork(parent, at, forks, config, move='{"action": "speak", "text": "Lovely weather."}')
    alone, _ = exported(tmp_path, parent)
    both, _ = exported(tmp_path, parent, forks)
    added = [row for row in both if row not in alone]
    assert len(both) == len(alone) + len(added) and added
    assert {row["deal"] for row in both} == {str(seed) for (seed,) in rows(parent, "SELECT seed FROM games")}
    assert all(row["seq"] > at[1] and "Lovely weather" in row["prompt"][1]["content"] for row in added)


@pytest.mark.system
async def test_a_models_own_answers_to_one_prompt_are_compared(tmp_path):
    """All vote yes and only the Imp is ever nominated, by one player who does so half the time."""
    rng, table = random.Random(0), {}

    def answer(asked):
        legal = listed_moves(asked)
        if "vote" in legal:
            return Answer(calls=[("vote", {"choice": "yes"})])
        if "nominate" in legal and f"You are {table.get('mover')}" in asked.system and rng.random() < 0.5:
            return Answer(calls=[("nominate", {"target": table["imp"], "text": "You."})])
        return Answer(calls=[("pass", {})]) if "pass" in legal else play(asked)

    parent, forks = tmp_path / "parent", tmp_path / "forks"
    with FakeModel(answer) as model:
        config = SHORT | {"schedule": "self-play", "entrants": [model.entrant()]}
        await play_games(config, parent)
        [(*at, table["mover"])] = rows(
            parent,
            "SELECT game_id, seq, name FROM decisions JOIN seats USING (game_id, seat) "
            "WHERE kind LIKE 'nominat%' AND team = 'good' ORDER BY seq LIMIT 1",
        )
        [(table["imp"],)] = rows(parent, "SELECT name FROM seats WHERE role = 'imp'")
        await fork(parent, tuple(at), forks, config, player=table["mover"], repeat=16)
    [row], _ = exported(tmp_path, parent, forks, format="preference")
    assert valid_answer(row, "chosen").args["target"] == table["imp"] and valid_answer(row, "rejected").name == "pass"
    assert row["chosen_repeats"] + row["rejected_repeats"] == 16 and not row["rebuilt"]
    assert json.dumps(row["prompt"]) in {json.dumps(asked.body["messages"]) for asked in model.asked}
