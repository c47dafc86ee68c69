"""The schedules in which all the entrants play the same deals."""

from collections import Counter

import pytest

from duskfall.config.tournament import load_config
from duskfall.engine.registry import GAMES
from duskfall.errors import InputError
from duskfall.workloads.scheduling.matches import shared_deals
from duskfall.workloads.scheduling.planner import fixed_matches
from duskfall.workloads.scheduling.sizes import most_games, teams_in
from tests.harness import Rig, play_games, script_for
from tests.queries import rows

COMPARE = {"kind": "compare", "side": "evil", "opponent": "a"}


def config(schedule, names="abc", **more):
    entrants = [{"name": name, "bot": "random"} for name in names]
    return {"edition": 2, "schedule": schedule, "matches": 2, "entrants": entrants} | more


def seatings(given):
    """For each deal, how often each entrant holds each seat and role."""
    loaded = load_config(given)
    for deal in shared_deals(loaded):
        [seed] = {game.seed for game in deal.games}
        dealt = loaded.protocol.deal(seed).seats
        yield Counter(pair for game in deal.games for pair in zip(game.entrants(dealt), dealt, strict=True))


@pytest.mark.parametrize("game", GAMES)
@pytest.mark.parametrize("names", ["ab", "abc", "abcdefghijk"])
def test_at_mixed_tables_each_entrant_holds_each_seat_of_a_deal_once(game, names):
    for held in seatings(config("mixed", names, game=game, edition=3, **script_for(game))):
        assert set(held.values()) == {1} and len(held) == 8 * len(names)


def test_teammates_vary_from_deal_to_deal():
    teams = set()
    loaded = load_config(config("mixed", game="werewolf", matches=20))
    for game in (game for deal in shared_deals(loaded) for game in deal.games):
        dealt = loaded.protocol.deal(game.seed).seats
        teams.add("".join(sorted(name for name, seat in zip(game.seats, dealt, strict=True) if seat.team == "evil")))
    assert teams == {"aa", "ab", "ac", "bb", "bc", "cc"}


@pytest.mark.parametrize("pin", [{"a": "Imp"}, {"A": "Fortune Teller", "b": "imp"}, {"a": "empath", "b": "empath"}])
def test_a_pinned_entrant_plays_its_role_in_every_deal_and_nobody_else_does(pin):
    roles = {name.lower(): role.lower().replace(" ", "") for name, role in pin.items()}
    for held in seatings(config({"kind": "mixed", "pin": pin}, "abcde", matches=5)):
        assert {(name, seat.role) for name, seat in held if name in roles or seat.role in roles.values()} == {
            *roles.items()
        }
        assert len({count for (name, _), count in held.items() if name not in roles}) == 1


@pytest.mark.system
@pytest.mark.parametrize("side", ["good", "evil"])
async def test_every_arm_plays_one_side_of_the_same_deals_and_none_is_rated(side, tmp_path):
    await play_games(config(COMPARE | {"side": side}, game="werewolf"), tmp_path)
    other = "evil" if side == "good" else "good"
    query = f"SELECT list({side} ORDER BY {side}), list(DISTINCT {other}), any_value(design ->> 'baseline') FROM games"
    assert rows(tmp_path, f"{query} GROUP BY seed, match_id") == [(["b", "c"], ["a"], "b")] * 2
    assert rows(tmp_path, "FROM matches") == rows(tmp_path, "FROM leaderboard") == []


@pytest.mark.parametrize(("schedule", "left"), [(COMPARE | {"baseline": "c"}, 2), ("self-play", 2), ("mixed", 8)])
async def test_a_folder_takes_another_entrant_and_plays_nothing_twice(schedule, left, tmp_path):
    await play_games(config(COMPARE if isinstance(schedule, dict) else schedule, game="werewolf"), tmp_path)
    async with Rig(config(schedule, "cba", game="werewolf"), tmp_path) as rig:
        assert rig.specs == []
    async with Rig(config(schedule, "abcd", game="werewolf"), tmp_path) as rig:
        assert len(rig.specs) == left


async def test_one_entrant_is_enough_for_self_play(tmp_path):
    await play_games(config("self-play", "a", game="werewolf"), tmp_path)
    assert rows(tmp_path, "SELECT good, evil, schedule FROM games") == [("a", "a", "self-play")] * 2


@pytest.mark.parametrize(
    ("schedule", "games", "teams"),
    [(COMPARE, 4, 1.5), (COMPARE | {"baseline": "a"}, 6, 5 / 3), ("mixed", 6, 2 / 3), ("self-play", 6, 2 / 3)],
)
def test_a_forecast_counts_the_games_and_the_seats_that_an_entrant_fills(schedule, games, teams):
    loaded = load_config(config(schedule))
    specs = [game for deal in fixed_matches(loaded) for game in deal.games]
    assert (most_games(loaded), teams_in(loaded, specs, 1)["a"]) == (games, pytest.approx(teams))


@pytest.mark.parametrize(
    ("schedule", "names", "error"),
    [
        ("compare", "abc", "side: evil, opponent: NAME"),
        (COMPARE | {"opponent": "z"}, "abc", "schedule.opponent: no entrant"),
        (COMPARE | {"baseline": "z"}, "abc", "schedule.baseline: no entrant"),
        (COMPARE, "ab", "two arms"),
        ("mixed", "a", "at least two"),
        ({"kind": "mixed", "side": "evil"}, "ab", "this is for `kind: compare`"),
        ({"kind": "mixed", "pin": {"z": "imp"}}, "ab", "schedule.pin.z: no entrant"),
        ({"kind": "mixed", "pin": {"a": "empth"}}, "ab", "never dealt that role.*empath"),
        ({"kind": "mixed", "pin": {"a": "spy", "b": "baron"}}, "abc", "all these roles"),
        ({"kind": "mixed", "pin": {"a": "imp", "b": "imp"}}, "ab", "every entrant is pinned"),
    ],
)
def test_a_schedule_that_cannot_be_played_is_refused_with_the_fix(schedule, names, error):
    with pytest.raises(InputError, match=error):
        load_config(config(schedule, names))
