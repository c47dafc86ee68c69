"""What the timing of a table shows. The clock here moves only when a player thinks or the audience pauses."""

import random
from statistics import fmean
from types import SimpleNamespace
from unittest.mock import AsyncMock

import pytest

from duskfall.actors import audience
from duskfall.actors.pace import Pace
from duskfall.config.tournament import load_config
from duskfall.engine.clocktower.game import Clocktower
from duskfall.engine.decisions import Turn
from duskfall.engine.env import Env
from duskfall.engine.registry import GAMES
from tests.people.helpers import config


@pytest.mark.parametrize("usual_s", [5, 30, 60])
def test_neither_the_slowest_seat_nor_the_quickest_is_a_good_guess_at_the_person(usual_s):
    dice, games, found = random.Random(1), 200, {max: 0, min: 0}
    for _ in range(games):
        pace, seats = Pace(20, dice), dice.sample(["person", *"abcdef"], 7)
        seen = dict.fromkeys(seats, 0)
        for seat in seats * 6:
            is_person = seat == "person"
            seen[seat] += pace.seen(is_person, is_person * usual_s * dice.lognormvariate(0, 0.5))
        for pick in found:
            found[pick] += pick(seen, key=seen.get) == "person"
    assert max(found.values()) / games < 0.3  # Guessing gives 0.14, and with no pacing the slowest gives 1.


def test_the_table_does_not_copy_a_player_who_walks_away():
    pace = Pace(20, random.Random(1))
    assert pace.seen("person", 3600) == 3600
    assert max(pace.seen("bot", 0) for _ in range(50)) == 180


class Table:
    """Plays a game at random for an audience, and notes how long before each event nothing had been shown."""

    def __init__(self, monkeypatch):
        self.now = self._last = 0.0
        self.gaps = []
        monkeypatch.setattr(audience, "time", SimpleNamespace(monotonic=lambda: self.now))
        monkeypatch.setattr(audience, "asyncio", SimpleNamespace(sleep=self._sleep))

    async def _sleep(self, seconds):
        self.now += max(seconds, 0)

    async def show(self, game_id, seats, seq, event):
        if 0 in seats:
            self.gaps.append((event, self.now - self._last))
            self._last = self.now

    async def finish(self, game_id, finale):
        pass

    async def play(self, settings, seed, thinking_s, prefers=None):
        """The seats with a time in `thinking_s` are people. The watcher is in the first."""
        loaded = load_config(settings)
        env, (*people, bot) = Env(loaded.protocol.deal(seed)), loaded.entrants
        seated = people + [bot] * (loaded.players - len(people))
        watching = audience.Audience(self, "game", env.game, seated, None)
        watching._dice.seed(seed)
        times = dict(zip(env.game.names, thinking_s, strict=False))
        await watching.show({}, at_once=False)
        while pending := env.pending:
            self.now += max(times.get(each.player, 0) for each in pending)
            env.step([each.draw(max(each.options, key=lambda o: o.name == prefers), env.game.dice) for each in pending])
            await watching.show({each.player: each.kind for each in pending}, at_once=False)
        return env


@pytest.mark.parametrize("game", GAMES)
async def test_by_default_a_bots_speech_takes_as_long_as_a_slow_persons(game, monkeypatch):
    table, gaps = Table(monkeypatch), {True: [], False: []}
    rules = {"discussion_rounds": 3, "max_days": 1} if issubclass(GAMES[game], Clocktower) else {"speeches": 20}
    for seed in range(4):
        table.gaps.clear()
        env = await table.play(config(2, game=game, rules=rules), seed, [1, 45])
        for event, gap in table.gaps:
            if event.kind == "speech":
                gaps[event.actor == env.game.names[1]].append(gap)
    assert 0.75 < fmean(gaps[False]) / fmean(gaps[True]) < 1.25


async def test_bids_take_as_long_while_people_just_listen_so_a_slow_one_does_not_announce_a_person(monkeypatch):
    table, loaded = Table(monkeypatch), load_config(config(2, game="one-night"))
    game, (*people, bot) = loaded.protocol.deal(1), loaded.entrants
    watching, taken = audience.Audience(table, "game", game, [*people, *[bot] * 5], None), {30: [], None: []}
    watching._dice.seed(1)
    game.events.clear()
    for thinking_s in [30, 30, None, None] * 50:
        began, table.ask = table.now, AsyncMock(return_value=audience.Answered([], thinking_s))
        for seat in range(2):
            await watching.ask(seat, Turn(0, (), {}, [SimpleNamespace(kind="bid")]))
        table.now += thinking_s or 4
        await watching.show(dict.fromkeys(game.names, "bid"), at_once=False)
        taken[thinking_s].append(table.now - began)
    assert 0.85 < fmean(taken[None]) / fmean(taken[30]) < 1.15


async def test_a_forced_vote_and_a_night_in_which_no_person_wakes_take_their_time_too(monkeypatch):
    table, settings = (
        Table(monkeypatch),
        config(2, rules={"discussion_rounds": 1, "max_days": 3, "voting": "clockwise"}),
    )
    deal = load_config(settings).protocol.deal
    seed = next(seed for seed in range(99) if "butler" in [seat.role for seat in deal(seed).seats[2:]])
    env = await table.play(settings, seed, [1, 1])
    butler = next(seat for seat in env.game.seats if seat.role == "butler")
    votes = [gap for event, gap in table.gaps if event.kind == "vote" and event.actor == butler.name]
    assert len(votes) > sum(move.kind == "vote" and env.game.seats[move.seat] == butler for move in env.moves)
    assert min(votes) > 1
    assert fmean(gap for event, gap in table.gaps if event.kind == "dawn") > 5


async def test_a_private_question_adds_no_time_to_a_turn(monkeypatch):
    settings, gaps = config(2, game="sects-and-violets", rules={"discussion_rounds": 1, "max_days": 1}), []
    deal = load_config(settings).protocol.deal
    seed = next(seed for seed in range(99) if "artist" in [seat.role for seat in deal(seed).seats[2:]])
    for prefers in (None, "ask"):
        env = await (table := Table(monkeypatch)).play(settings, seed, [0, 0], prefers)
        assert any(move.action.name == "ask" for move in env.moves) == bool(prefers)
        gaps.append([gap for _, gap in table.gaps])
    assert gaps[0] == gaps[1]


@pytest.mark.parametrize("game", GAMES)
async def test_one_person_among_bots_waits_for_nothing(game, monkeypatch):
    await (table := Table(monkeypatch)).play(config(1, game=game), 1, [0])
    assert table.gaps and table.now == 0
