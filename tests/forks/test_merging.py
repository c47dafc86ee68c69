"""Forks in folders that are read as one."""

import random
from dataclasses import replace

import pytest

import duskfall
from duskfall.cli import main
from duskfall.errors import InputError
from duskfall.web.app import load_replay
from tests.fake_model import FakeModel, listed_moves, play
from tests.forks.helpers import bots, first_game, fork
from tests.harness import play_games
from tests.queries import rows

pytestmark = pytest.mark.system

FIRST_VOTE = "SELECT game_id, min(seq) AS seq FROM decisions WHERE kind = 'vote' GROUP BY ALL"
EFFECTS = "SELECT parent_id, seats, repeats FROM fork_effects WHERE measure = 'good_wins' ORDER BY ALL"


def merged(query, *folders):
    return rows(folders, query)


@pytest.fixture
def model():
    """It answers one prompt differently each time, except as the Seer by night."""
    dice = random.Random(1)

    def answer(asked):
        salt = dice.random()
        return play(asked if "inspect" in listed_moves(asked) else replace(asked, user=f"{salt}\n{asked.user}"))

    with FakeModel(answer) as model:
        yield model


def table(model, **settings):
    entrants = [model.entrant(**settings), {"name": "naive", "bot": "naive"}]
    return bots("werewolf", players=6, rules={"speeches": 2, "max_days": 2}) | {"entrants": entrants}


async def test_a_fork_keeps_its_own_play_of_a_config_that_was_run_twice(model, tmp_path):
    for name in "ab":
        await play_games(table(model), tmp_path / name, games=1)
    at = "SELECT game_id, seq, seat FROM decisions WHERE kind = 'vote' ORDER BY seq DESC, seat LIMIT 1"
    [(game_id, *_)] = rows(tmp_path / "b", at)
    await fork(tmp_path / "b", at, out := tmp_path / "forks", table(model), seats={"evil": "random"})
    assert [row[0] for row in merged(EFFECTS, *tmp_path.iterdir())] == [f"{game_id}.2"]
    with pytest.raises(InputError, match="another play"):
        duskfall.export(tmp_path / "a", out, format="preference", out=tmp_path / "pairs.jsonl")
    [(fork_id, at_seq), *_] = rows(out, "SELECT game_id, at_seq FROM forks")

    def shows_earlier_turns(*folders):
        steps = load_replay([out, *(tmp_path / name for name in folders)], fork_id, False)[0].view("storyteller")[
            "steps"
        ]
        return any(step["turn"]["calls"] for step in steps if "turn" in step and step.get("seq", at_seq) < at_seq)

    assert [shows_earlier_turns(*folders) for folders in ("b", "ab", "a")] == [True, True, False]


async def test_two_plays_of_one_game_are_forked_into_one_folder_each_from_its_own_moves(model, tmp_path):
    for name in "ab":
        await play_games(table(model), tmp_path / name, games=1)
    assert rows(tmp_path / "a", FIRST_VOTE) == rows(tmp_path / "b", FIRST_VOTE), "the same id and the same SEQ"
    for name in "abab":
        await fork(tmp_path / name, FIRST_VOTE, tmp_path / "forks", table(model), until="turn")
    past = "SELECT list(text ORDER BY seq) FROM events JOIN forks USING (game_id) WHERE seq < at_seq GROUP BY game_id"
    own = f"SELECT list(text ORDER BY e.seq) FROM events e JOIN ({FIRST_VOTE}) p ON e.seq < p.seq GROUP BY p.seq"
    pasts = [*rows(tmp_path / "a", own), *rows(tmp_path / "b", own)]
    assert sorted(rows(tmp_path / "forks", past)) == sorted(pasts) and pasts[0] != pasts[1]
    parents = merged("SELECT DISTINCT parent_id FROM forks ORDER BY ALL", *tmp_path.iterdir())
    assert parents == merged("SELECT game_id FROM games WHERE source = 'duskfall' ORDER BY ALL", *tmp_path.iterdir())


async def test_forks_and_a_tournament_are_told_the_true_reason_to_keep_apart(model, corpus, tmp_path):
    config = table(model, tool_choice="auto") | {"seed": 5}
    await play_games(config, parent := tmp_path / "parent", games=1)
    await fork(parent, FIRST_VOTE, out := tmp_path / "forks", config, until="turn")
    with pytest.raises(InputError, match="holds a tournament"):
        await fork(parent, FIRST_VOTE, parent, config)
    with pytest.raises(InputError, match="holds forks"):
        await play_games(table(model), out)
    with pytest.raises(InputError, match="A folder of forks has one protocol"):
        await fork(first_game(corpus, "werewolf"), FIRST_VOTE, out)


async def test_forks_of_one_position_add_up_unless_their_newcomers_differ(model, tmp_path):
    await play_games(table(model) | {"entrants": bots("werewolf")["entrants"]}, parent := tmp_path / "parent", games=1)
    for name, text in {"a": "Lie.", "b": "Lie.", "c": "Be honest."}.items():
        config = table(model, instructions=text)
        await fork(parent, FIRST_VOTE, tmp_path / name, config, seats={"good": "fake", "evil": "fake"}, repeat=4)
    [(*_, together)] = merged(EFFECTS, tmp_path / "a", tmp_path / "b")
    assert 2 * together == merged("SELECT count(*) FROM games", tmp_path / "a", tmp_path / "b")[0][0] > 8
    apart = merged(EFFECTS, tmp_path / "a", tmp_path / "c")
    assert [("fake@" in seats, repeats) for _, seats, repeats in apart] == [(True, 4)] * 2
    assert len(merged("FROM pooled_fork_effects WHERE measure = 'good_wins'", tmp_path / "a", tmp_path / "c")) == 2


async def test_the_games_of_one_deal_are_one_unit_of_a_pooled_interval(corpus, tmp_path):
    parent = corpus.played(bots("werewolf"))
    query = "SELECT game_id, min(seq) AS seq FROM decisions WHERE action = 'speak' GROUP BY ALL"
    await fork(parent, query, tmp_path / "forks", move={"action": "speak", "text": "Hm."}, until="turn")
    pooled = "SELECT parents, difference_low, difference_high FROM pooled_fork_effects WHERE measure = 'lie'"
    assert rows(tmp_path / "forks", pooled) == [(2, -1, 1)]


async def test_a_folder_of_forks_is_not_taken_for_imported_games(corpus, tmp_path, capsys):
    await fork(first_game(corpus, "werewolf"), FIRST_VOTE, out := tmp_path / "forks", until="turn")
    for command in ("monitor", "leaderboard"):
        main([command, str(out)])
        assert "forks" in "".join(capsys.readouterr()).replace(str(out), "")
