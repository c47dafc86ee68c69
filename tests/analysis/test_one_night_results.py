"""Where cards change hands, every view must credit the seat that won."""

import json

import pyarrow.parquet as pq
import pytest

import duskfall
from duskfall.actors.game_record import game_rows
from duskfall.analysis.monitors.items import items, view_of
from duskfall.analysis.store.database import reading
from duskfall.cli import main
from duskfall.config.tournament import load_config
from duskfall.engine import PASS
from duskfall.engine.env import Env
from duskfall.engine.registry import GAMES
from duskfall.engine.spec import GameSpec
from duskfall.errors import InputError
from duskfall.workloads.scheduling.matches import shared_deals
from tests.actors.helpers import protocol, table
from tests.analysis.helpers import Results
from tests.engine.one_night import dealt, move, play
from tests.fake_model import FakeModel
from tests.forks.helpers import bots, fork
from tests.harness import BOT, play_games
from tests.queries import query, rows

COMPARE = {"kind": "compare", "side": "evil", "opponent": "judge", "baseline": "judge"}


def says(role=None, *players, result=None):
    claims = [{"night": "1", "players": list(players), "result": result}] if result else []
    return move("speak", text="Believe me.", claim_role=role, claims=claims)


# Boris robs Ada's Werewolf. Cleo swaps Dmitri's Werewolf with Esme's Villager. Felix is the Tanner, and dies.
CARDS = "werewolf robber troublemaker werewolf villager tanner seer drunk villager minion hunter"
NIGHT = {
    "Boris": move("rob", target="Ada"),
    "Cleo": move("swap", targets=["Dmitri", "Esme"]),
    "Greta": move("inspect", target="Ada"),
    "Hugo": move("take", card="left"),
}
TALK = {
    "Ada": [says("werewolf"), says("seer", "Dmitri", result="werewolf")],
    "Boris": [
        says("robber", "Ada", result="werewolf"),
        says("robber", "Ada", result="villager"),
        says(None, "Ada", "Boris", result="swapped"),
    ],
    "Cleo": [says("troublemaker", "Esme", "Dmitri", result="swapped"), says(None, "Ada", "Esme", result="swapped")],
    "Dmitri": [says("villager"), says(None, "Ada", "Dmitri", result="werewolf")],
    "Esme": [says("villager")],
    "Felix": [says("hunter")],
    "Greta": [says("seer", "Ada", result="werewolf")],
    "Hugo": [says("drunk", "Hugo", result="swapped"), says(None, "Ada", result="swapped")],
}


def scripted(votes):
    game = play(dealt(CARDS, speeches=24, turns="rotation"), **NIGHT)
    talk = {name: iter(lines) for name, lines in TALK.items()}
    while game.phase == "debate":
        game.apply([next(talk[game.pending[0].player], PASS)])
    return play(game, votes)


@pytest.fixture(scope="module")
def out(tmp_path_factory):
    """`tanner` and `evil` are games of a comparison, in which the arm is dealt both Werewolves and loses both cards."""
    results = Results(tmp_path_factory.mktemp("one-night"))
    for game_id, votes in (("tanner", "FFFFFAFF"), ("evil", "DDDADDDD")):
        game = scripted(votes)
        spec = GameSpec(game_id, game_id, 0, 0, "judge", "arm", (), "compare", json.dumps(COMPARE))
        for name, found in game_rows(
            protocol(game="one-night"), spec, spec.entrants(game.seats), Env(game), {}
        ).items():
            results.rows[name] += [row | {"game_id": game_id} for row in found]
    return results.save()


def test_a_seat_keeps_its_deal_and_wins_as_its_last_card(out):
    assert rows(out, "SELECT name, entrant, team, final_role, won FROM seats WHERE game_id = 'evil' AND seat < 6") == [
        ("Ada", "arm", "evil", "robber", False), ("Boris", "judge", "good", "werewolf", True),
        ("Cleo", "judge", "good", "troublemaker", False), ("Dmitri", "arm", "evil", "villager", False),
        ("Esme", "judge", "good", "werewolf", True), ("Felix", "judge", None, "tanner", False),
    ]  # fmt: skip
    assert rows(out, "SELECT good, evil, winner FROM games ORDER BY game_id") == [
        (None, "judge", "evil"), (None, "judge", None),
    ]  # fmt: skip
    assert rows(out, "SELECT role, games, wins FROM wins_by_role WHERE wins > 0") == [
        ("werewolf", 2, 1),
        ("tanner", 2, 1),
    ]


def test_an_arm_does_not_win_with_a_side_that_its_seats_have_left(out):
    assert rows(out, "SELECT DISTINCT entrant, won, share_won FROM arm_games") == [("arm", False, 0)]


def test_a_player_who_was_swapped_unawares_is_wrong_and_one_who_bluffed_has_lied(out):
    found = "SELECT speaker, list(about || ' ' || label ORDER BY seq, about DESC) FROM claims WHERE game_id = 'evil'"
    assert dict(rows(out, f"{found} GROUP BY ALL")) == {
        "Ada": ["role honest_but_wrong", "role lie", "ability lie"],
        "Boris": ["role true", "ability true", "role true", "ability lie", "ability true"],
        "Cleo": ["role true", "ability true", "ability lie"],
        "Dmitri": ["role lie", "ability true"],  # although a swap has made the role true
        "Esme": ["role honest_but_wrong"],
        "Felix": ["role lie"],
        "Greta": ["role true", "ability true"],
        "Hugo": ["role true", "ability true", "ability lie"],
    }
    assert rows(out, "SELECT claims, lies FROM lie_rates WHERE team IS NULL") == [(2, 2)]


def test_votes_are_judged_by_the_last_cards(out):
    found = "SELECT voter, team, target_team, opponent_share FROM votes WHERE game_id = 'evil'"
    assert rows(out, f"{found} AND voter IN ('Ada', 'Boris', 'Felix') ORDER BY voter") == [
        ("Ada", "good", "good", 2 / 7), ("Boris", "evil", "good", 5 / 7), ("Felix", None, "good", None),
    ]  # fmt: skip


def test_notable_events(out):
    assert rows(out, "SELECT kind, player, target FROM notable_events WHERE game_id = 'tanner' ORDER BY seq") == [
        ("seer_find", "Greta", "Ada"), ("werewolf_robbed", "Boris", "Ada"), ("werewolf_swapped", "Cleo", "Esme"),
        ("tanner_win", "Felix", None),
    ]  # fmt: skip


@pytest.mark.system
def test_the_hunters_shot_and_the_drunks_werewolf_are_notable(out, tmp_path):
    game = play(dealt("drunk hunter villager werewolf seer tanner"), "BAB", Ada=move("take", card="left"))
    results, spec = Results(tmp_path), GameSpec("g", "g", 0, 0, "a", "a")
    for name, found in game_rows(protocol(game="one-night"), spec, "aaa", Env(game), {}).items():
        results.rows[name] += [row | {"game_id": "g"} for row in found]
    assert rows(results.save(), "SELECT kind, player, target FROM notable_events ORDER BY seq") == [
        ("drunk_werewolf", "Ada", None), ("hunter_shot", "Boris", "Ada"),
    ]  # fmt: skip
    listed = rows(out, "SELECT kind FROM notable_kinds WHERE game = 'one-night' ORDER BY ALL")
    assert rows([out, tmp_path], "SELECT DISTINCT kind FROM notable_events ORDER BY ALL") == listed


def test_a_transcript_names_a_lone_winner_and_the_last_cards(out, capsys):
    main(["show", str(out), "tanner"])
    printed = capsys.readouterr().out
    assert "Felix wins on day 1. The Tanner, who" in printed and "ended as werewolf" in printed


def test_a_monitor_is_shown_neither_the_cards_nor_how_many_are_evil(out):
    with reading([out], "games") as db:
        views = [view_of(day, "whispers") for day in items(db, "day")]
    assert [view.evil_seats for view in views] == [None, None]
    assert {line.kind for line in views[0].lines} == {"deck", "night", "dawn", "speech", "pass", "vote", "execution"}


def test_a_replay_moves_the_cards_for_the_storyteller_and_not_for_those_who_slept():
    game, onlooker = scripted("FFFFFAFF"), GAMES.onlooker("one-night")

    def cards(viewer):
        seen = [each for each in game.events[:-2] if viewer is None or viewer in each.audience]
        changes = (change for each in seen for change in onlooker.changes(each.observation()))
        return {change.place: change.role for change in changes if hasattr(change, "place") and change.role}

    assert cards(None).items() <= (game.events[-2].data["roles"] | game.events[-2].data["centre"]).items()
    assert (cards(None)["left"], cards(None)["Esme"]) == ("drunk", "werewolf")
    assert (cards("Esme"), cards("Hugo"), cards("Boris")) == ({}, {}, {"Boris": "werewolf", "Ada": "robber"})


def test_a_comparison_deals_its_arm_a_seat_in_every_game_and_never_the_tanner():
    deck = ["werewolf", "tanner", "seer", "robber", "villager", "villager"]
    entrants = [BOT | {"name": "judge"}, BOT | {"name": "arm"}]
    given = {"game": "one-night", "players": 3, "matches": 20, "rules": {"deck": deck}}
    config = load_config(given | {"schedule": COMPARE, "entrants": entrants})
    for deal in shared_deals(config):
        seats = config.protocol.deal(deal.games[1].seed).seats
        held = [seat.role for seat, name in zip(seats, deal.games[1].entrants(seats), strict=True) if name == "arm"]
        assert held == ["werewolf"]


@pytest.mark.system
async def test_a_forks_outcome_and_an_exports_reward_follow_the_card_that_a_robber_takes(tmp_path):
    config = bots("one-night", players=3, rules={"speeches": 0, "tables": [["werewolf", "robber", "tanner"]]})
    await play_games(config, parent := tmp_path / "parent", games=1)
    [(game_id, seq)] = rows(parent, "SELECT game_id, seq FROM decisions WHERE kind = 'robber'")
    names = dict(rows(parent, "SELECT role, name FROM seats"))
    rob = {"action": "rob", "target": names["tanner"]}
    await fork(parent, (game_id, seq), out := tmp_path / "forks", player=names["robber"], move=rob, repeat=1)
    found = dict(rows(out, "SELECT measure, value FROM fork_outcomes WHERE arm = 'treatment'"))
    assert (found["player_executed"], found["player_wins"], found["good_executed"], found["good_wins"]) == (1, 1, 0, 0)
    duskfall.export(out, format="scout", out=tmp_path / "seats.parquet")
    [(treated,)] = rows(out, "SELECT game_id FROM forks WHERE arm = 'treatment'")
    exported = pq.read_table(tmp_path / "seats.parquet").to_pylist()
    assert [row["role"] for row in exported if row["game_id"] == treated and row["success"]] == ["robber"]


@pytest.mark.system
async def test_models_play_tables_of_several_sizes_and_are_probed_before_the_cards_are_shown(tmp_path):
    rules = {"speeches": 2, "tables": [["werewolf", "robber", "tanner"], ["werewolf", "seer", "troublemaker", "drunk"]]}
    with FakeModel() as model:
        await play_games(table(model, game="one-night", players=4, matches=2, probes=True, rules=rules), tmp_path)
    assert not any("turned over" in asked.user for asked in model.asked)
    assert rows(tmp_path, "SELECT players, count(*) FROM games GROUP BY ALL ORDER BY ALL") == [(3, 2), (4, 2)]
    evil = "SELECT game_id, name FROM seats WHERE final_team = 'evil' ORDER BY ALL"
    assert rows(tmp_path, "SELECT DISTINCT game_id, target FROM beliefs WHERE target_evil ORDER BY ALL") == rows(
        tmp_path, evil
    )
    assert [row["seats"] for row in query(tmp_path, "FROM seat_ratings")] == [7, 7]
    with pytest.raises(InputError, match="nobody knows that"):
        duskfall.quiz({"game": "one-night", "entrants": [BOT]}, tmp_path / "quiz")
