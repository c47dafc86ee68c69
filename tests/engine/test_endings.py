"""How each game's ending is told to people."""

import pytest

from duskfall.engine.clocktower.characters import CHARACTERS
from duskfall.engine.onlooker import FinalSeat
from duskfall.engine.registry import GAMES
from tests.engine.helpers import new_game, play_randomly
from tests.engine.one_night import dealt, play


@pytest.mark.parametrize("game", ["trouble-brewing", "bad-moon-rising", "sects-and-violets", "werewolf", "one-night"])
def test_every_reason_that_play_reaches_has_words(game):
    reasons = {play_randomly(new_game(GAMES[game], 7, seed), seed).outcome.reason for seed in range(25)}
    assert len(reasons) > 1 and reasons <= GAMES.onlooker(game).endings.keys()


def test_every_way_to_kill_the_demon_has_words():
    assert {each.demon_ending for each in CHARACTERS.values()} <= GAMES.onlooker("clocktower").endings.keys()


@pytest.mark.parametrize(
    ("cards", "votes", "who", "why"),
    [
        ("werewolf seer minion", "BCA", "The evil team wins", "Every Werewolf survived"),
        ("minion seer mason", "BAB", "The evil team wins", "No Werewolf was in play, and the village killed"),
        ("werewolf tanner minion", "BAB", "Boris wins", "The Tanner"),
        ("werewolf tanner seer minion", "BABA", "The good team and Boris win", "A Werewolf was killed, and so was"),
        ("seer mason mason", "BAB", "Nobody wins", "No Werewolf was in play, but"),
    ],
)
def test_one_night_says_who_won_and_why(cards, votes, who, why):
    game = play(dealt(f"{cards} villager villager villager"), votes)
    winner, reason, winners = game.outcome
    ending = game.onlooker.ending(winner, reason, [FinalSeat(*s, s.name in winners) for s in game.final_seats()])
    assert ending.who == who and ending.why.startswith(why)
