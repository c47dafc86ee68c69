"""What a player is sent under each script, and under a disguise."""

import json
import random
import re

import pytest

import duskfall
from duskfall.actors.prompting.tokens import TokenCounter, load_vocabulary
from duskfall.engine.clocktower import Clocktower
from duskfall.engine.clocktower.characters import CHARACTERS
from duskfall.engine.clocktower.wording import disguise
from duskfall.engine.env import Env
from tests.engine.helpers import new_game, random_action
from tests.marks import slow

_NAMES = [word for role, each in CHARACTERS.items() for word in (role, each.title)]
_OTHERS = ["clocktower", "brewing", "bad.moon", "violets", "townsfolk", "storyteller"]
GIVEAWAY = re.compile(rf"(?<![a-z])({'|'.join(_NAMES + _OTHERS)})s?(?![a-z])", re.IGNORECASE)


def sent_in_a_game(game, seed, rules=(), **settings):
    """Every turn and prompt of a random game, as text."""
    rules = {"discussion_rounds": 1, "max_days": 3, **dict(rules)}
    env, rng = duskfall.Env(game, 7 + seed % 4, seed, rules=rules, **settings), random.Random(seed)
    while env.pending:
        yield from (repr([env.observe(each.player), env.prompt(each)]) for each in env.pending)
        env.step([random_action(decision, rng) for decision in env.pending])
    yield from (repr(env.observe(name)) for name in env.yours)


@pytest.mark.parametrize(
    ("game", "rules", "actions"),
    [
        ("sects-and-violets", {}, "json"),
        slow("bad-moon-rising", {}, "tools"),
        slow("trouble-brewing", {}, "tools"),
        *(slow("clocktower", {"script": {"draw": draw}}, "json") for draw in range(3)),
        slow("clocktower", {"script": list(CHARACTERS)}, "tools"),
    ],
)
def test_nothing_sent_under_a_disguise_names_a_character_a_script_or_the_game(game, rules, actions):
    assert GIVEAWAY.search(next(sent_in_a_game(game, 0, rules, actions=actions)))
    sent = sent_in_a_game(game, len(str(rules)), rules | {"disguise": 5}, actions=actions)
    for line in {line for text in sent for line in text.split(r"\n")}:
        assert not GIVEAWAY.findall(line.replace("Storyteller: ", ""))  # That is in what the players say.


@pytest.mark.parametrize("seed", range(4))
def test_a_disguise_changes_no_draw_and_no_stored_id(seed):
    rules = {"script": {"draw": seed}, "discussion_rounds": 0}
    plain, masked = (Env(new_game(Clocktower, 9, seed, **rules, disguise=key)) for key in (None, 11))
    rng, mask = random.Random(seed), disguise(11).mask
    while plain.pending:
        actions = [random_action(decision, rng) for decision in plain.pending]
        answers = [decision.check(mask.action(each)) for decision, each in zip(masked.pending, actions, strict=True)]
        plain.step(actions)
        masked.step(answers)
    assert (plain.moves, plain.outcome, plain.game.seats) == (masked.moves, masked.outcome, masked.game.seats)
    assert [event.data for event in plain.game.events] == [event.data for event in masked.game.events]


def test_each_seed_gives_names_of_its_own_that_are_easy_to_tell_apart():
    first, second = ([disguise(seed).titles[role] for role in CHARACTERS] for seed in (1, 2))
    assert len({name[:3] for name in first}) == len(CHARACTERS)
    assert not any(one == other for one, other in zip(first, second, strict=True))


def test_a_players_own_words_pass_unchanged():
    masked = disguise(1).mask.text('Ada says: "I am the Imp." (Claim: is the Imp.)')
    assert masked == f'Ada says: "I am the Imp." (Claim: is the {disguise(1).titles["imp"]}.)'


@pytest.mark.system
def test_a_prompt_for_a_new_script_is_at_most_1_3_times_as_long_as_for_trouble_brewing():
    count = TokenCounter(load_vocabulary("gpt2")).count

    def length(game, **rules):
        """Of the first request, whose rules and tools are the part that a script changes."""
        env = duskfall.Env(game, 8, 1, rules=rules)
        prompt = env.prompt(env.pending[0])
        return count(json.dumps(prompt["tools"])) + sum(count(message["content"]) for message in prompt["messages"])

    drawn = [length("clocktower", script={"draw": draw}) for draw in range(10)]
    assert max(length("bad-moon-rising"), length("sects-and-violets"), *drawn) <= 1.3 * length("trouble-brewing")
