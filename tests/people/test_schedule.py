from unittest.mock import Mock

import pytest

import duskfall
from duskfall.actors.storyteller import Result
from duskfall.config.tournament import load_config
from duskfall.workloads.games import dispatcher as game_dispatcher
from duskfall.workloads.scheduling.people import people_deals
from tests.harness import BOT
from tests.people.helpers import config, room

PERSON = {"name": "me", "human": True}


def test_each_person_has_one_seat_in_each_round_and_no_deal_twice():
    others = [BOT, {"name": "other", "bot": "naive"}]
    games = [
        deal.games[0] for deal in people_deals(load_config(config(7, others, {"per_table": 3}, matches=6)), "salt")
    ]
    assert len({game.seed for game in games}) == len({game.game_id for game in games}) == 18
    assert [sum(name.startswith("p") for name in game.seats) for game in games[:3]] == [2, 2, 3]
    for start in range(0, 18, 3):
        seated = [name for game in games[start : start + 3] for name in game.seats if name.startswith("p")]
        assert sorted(seated) == [f"p{number}" for number in range(7)]
    assert len({game.seats.index("p0") for game in games[::3]}) > 1
    assert all({"bot", "other"} <= set(game.seats) for game in games)


@pytest.mark.parametrize("seed", [{}, {"seed": 1}])
async def test_with_no_chosen_seed_each_folder_keeps_deals_and_links_of_its_own(seed, tmp_path):
    found = []
    for folder in ("a", "b", "a"):
        async with room({"entrants": [PERSON, BOT], "matches": 1} | seed, tmp_path / folder) as opened:
            found.append((opened.rig.specs[0].seed, opened.lobby.people[0].token))
    assert found[0] == found[2]
    assert not set(found[0]) & set(found[1])


async def test_an_entrant_with_seats_in_unfinished_games_cannot_be_removed(tmp_path):
    async with room(config(), tmp_path):
        pass
    with pytest.raises(duskfall.InputError, match="no longer lists 'bot'"):
        async with room(config(others=[BOT | {"name": "other"}]), tmp_path):
            pass


async def test_a_person_who_is_moved_to_another_table_never_meets_a_games_number_again(tmp_path):
    numbers = []
    for people in (1, 2):
        async with room(config(people), tmp_path) as opened:
            numbers.append((await opened.browser()).status["game"])
    assert numbers == [1, 2]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"entrants": [PERSON, BOT], "schedule": "round-robin"}, "may not be dealt a game twice"),
        ({"entrants": [PERSON, PERSON | {"name": "you"}]}, "too few people to fill tables of 8"),
        ({"entrants": [PERSON | {"model": "m"}, BOT]}, "a person calls no model, so remove: model"),
        ({"entrants": [BOT, BOT | {"name": "b"}], "schedule": "people"}, "nobody is a person"),
        (config(schedule={"per_table": 9}), "only 7 seats"),
        (config(schedule={"consent": {"file": "missing.txt"}}), "cannot read missing.txt"),
        (config(), "Use `duskfall play`"),
    ],
)
def test_a_config_that_cannot_seat_its_people_says_why(settings, message, tmp_path):
    with pytest.raises(duskfall.InputError, match=message):
        duskfall.run(settings, tmp_path / "out")
    assert not (tmp_path / "out").exists()


async def test_the_organiser_is_told_at_once_how_to_free_a_table_whose_game_failed(tmp_path, monkeypatch):
    monkeypatch.setattr(game_dispatcher, "log", log := Mock())
    async with room(config(), tmp_path) as opened:
        [spec] = opened.rig.specs
        game_dispatcher.GameDispatcher(Mock(), opened.rig.planner, [], 1, None, None, None).finished(
            spec, Result("A bug.")
        )
    assert f"--drop {spec.game_id}" in log.warning.call_args.args[0]
