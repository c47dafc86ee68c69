"""Werewolf's rules, and the faults of the original Werewolf Arena that must not come back."""

import random
from collections import Counter

import pytest

from duskfall.engine import DAY_END, PASS, Action, IllegalAction
from duskfall.engine.floor import named_in
from duskfall.engine.werewolf import Rules, Werewolf
from duskfall.errors import InputError
from tests.actors.helpers import protocol
from tests.engine.helpers import new_game, of_kind, play_randomly, random_action, random_steps, seen_by

NAMES = ("Ann", "Bob", "Cat", "Dan", "Eve", "Flo", "Gus", "Hal")
USUAL = "werewolf werewolf seer doctor villager villager villager villager"


def seated(roles=USUAL, seed=0, **rules):
    dealt = dict(zip(NAMES, roles.split(), strict=False))
    return Werewolf(len(dealt), seed, Rules(**rules), dealt)


def asked(game):
    return [(decision.player, decision.kind) for decision in game.pending]


def targets(game, name):
    (decision,) = (decision for decision in game.pending if decision.player == name)
    return decision.options[0].fields[0].values


def aim(game, **chosen):
    """Answers by name or by kind of decision. Anyone else takes the last target on offer."""
    game.apply(
        [
            Action(
                d.options[0].name, {"target": chosen.get(d.player) or chosen.get(d.kind) or targets(game, d.player)[-1]}
            )
            for d in game.pending
        ]
    )


def bid(game, **levels):
    """Returns who wins the floor."""
    game.apply([Action("bid", {"level": str(levels.get(d.player, 0))}) for d in game.pending])
    return game.pending[0].player


def say(game, text="Hello.", **claim):
    game.apply([Action("speak", {"text": text, **claim})])


def vote(game, target, votes):
    """Gives `target` this many votes and nobody else more than two, then ends the day."""
    alive = [decision.player for decision in game.pending]
    others = [name for name in alive if name != target]
    scattered = {name: others[(place + 1) % len(others)] for place, name in enumerate(others)}
    aim(game, **scattered | dict.fromkeys(others[:votes], target))
    if game.pending:
        game.apply([PASS] * len(game.pending))


def daybreak(**settings):
    """The usual table, with Hal killed on the first night."""
    game = seated(**settings)
    aim(game, werewolf="Hal", doctor="Dan")
    return game


def alive(game):
    return game.state("Ann")["alive"]


@pytest.mark.parametrize(
    ("players", "rules", "counts"),
    [
        (8, {}, (2, 1, 1, 4)),
        (10, {}, (2, 1, 1, 6)),
        (6, {"werewolves": 1, "seers": 0, "doctors": 0}, (1, 0, 0, 5)),
        (12, {"werewolves": 5, "seers": 4, "doctors": 3}, (5, 4, 3, 0)),
    ],
)
def test_the_deal_follows_the_settings_and_favours_no_name_or_seat(players, rules, counts):
    games = [new_game(Werewolf, players, seed, **rules) for seed in range(300)]
    wanted = Counter(dict(zip(("werewolf", "seer", "doctor", "villager"), counts, strict=True)))
    assert all(Counter(seat.role for seat in game.seats) == wanted for game in games)
    evil = Counter(
        key for g in games for n, seat in enumerate(g.seats) if seat.team == "evil" for key in (n, seat.name)
    )
    assert len(evil) == 2 * players
    assert all(count / 300 == pytest.approx(counts[0] / players, abs=0.1) for count in evil.values())


@pytest.mark.parametrize(
    ("players", "rules", "fix"),
    [
        (5, {}, "seats 6 to 12 players"),
        (13, {}, "seats 6 to 12 players"),
        (8, {"werewolves": 4}, "lower rules.werewolves or seat at least 9 players"),
        (8, {"seers": 4, "doctors": 3}, "add up to 9, so lower them or seat at least 9 players"),
        (12, {"seers": 10}, "add up to 13, but no table seats more than 12; lower them"),
        (8, {"werewolves": 0}, "rules.werewolves.*1"),
        (12, {"werewolves": 6}, "rules.werewolves.*5"),
        (8, {"doctors": -1}, "rules.doctors.*0"),
        (8, {"speeches": -1}, "rules.speeches.*0"),
        (8, {"wolves": 2}, "Did you mean 'werewolves'"),
    ],
)
def test_an_impossible_table_is_refused_with_the_fix(players, rules, fix):
    with pytest.raises(InputError, match=fix):
        protocol(game="werewolf", players=players, rules=rules)


def test_one_living_werewolf_drawn_by_lot_attacks_and_the_pack_is_told():
    attackers = Counter()
    for seed in range(100):
        game = seated(seed=seed)
        (attacker, kind), *rest = asked(game)
        assert (kind, rest) == ("werewolf", [("Cat", "seer"), ("Dan", "doctor")])
        assert targets(game, attacker) == NAMES[2:]
        aim(game)
        assert of_kind(game, "choice")[0].audience == ("Ann", "Bob")
        attackers[attacker] += 1
    assert attackers.keys() == {"Ann", "Bob"} and min(attackers.values()) > 35


def test_the_last_werewolf_attacks_in_private_and_still_knows_the_partners_name():
    for seed in range(8):
        game = daybreak(seed=seed, speeches=0)
        vote(game, "Ann", 4)
        assert asked(game)[0] == ("Bob", "werewolf")
        assert [game.state(name)["pack"] for name in ("Bob", "Cat")] == [["Ann", "Bob"], []]
        aim(game)
        assert of_kind(game, "choice")[-3].audience == ("Bob",)


def test_a_saved_player_stays_alive_unnamed_and_can_be_targeted():
    game = seated(speeches=0)
    aim(game, werewolf="Eve", doctor="Eve")
    (dawn,) = of_kind(game, "dawn")
    assert dawn.data == {"deaths": [], "saved": True} and "Eve" not in dawn.text
    assert all(game.state(name)["alive"] == list(NAMES) for name in NAMES)
    assert all("Eve" in targets(game, name) for name in NAMES if name != "Eve")
    vote(game, "Eve", 0)
    assert all("Eve" in targets(game, name) for name, _ in asked(game))


def test_a_doctor_may_protect_themself_night_after_night():
    game = seated(speeches=0)
    for _ in range(2):
        aim(game, werewolf="Dan", doctor="Dan")
        vote(game, "Eve", 0)
    assert [event.data["result"] for event in of_kind(game, "attack")] == ["doctor", "doctor"]


def test_a_seer_learns_exact_roles_never_twice_and_then_sleeps():
    game = seated(speeches=0)
    for _ in range(7):
        aim(game, werewolf="Dan", doctor="Dan")
        vote(game, "Eve", 0)
    learned = {event.data["targets"][0]: event.data["value"] for event in of_kind(game, "info")}
    assert learned == {seat.name: seat.role for seat in game.seats if seat.name != "Cat"}
    assert [kind for _, kind in asked(game)] == ["werewolf", "doctor"]


def test_the_victim_is_still_told_what_they_saw_that_night():
    game = seated()
    aim(game, werewolf="Cat", seer="Ann")
    assert "Cat" not in alive(game)
    assert [event.data["value"] for event in seen_by(game, "Cat") if event.kind == "info"] == ["werewolf"]


@pytest.mark.parametrize(("victim", "deaths"), [("Gus", []), ("Hal", []), ("Cat", ["Cat"])])
def test_any_of_several_doctors_saves(victim, deaths):
    game = seated("werewolf werewolf seer doctor doctor villager villager villager", doctors=2)
    aim(game, werewolf=victim, Dan="Gus", Eve="Hal")
    assert of_kind(game, "dawn")[0].data["deaths"] == deaths


def test_several_seers_know_nothing_of_each_others_inspections():
    game = seated("werewolf werewolf seer seer villager villager villager villager", speeches=0, seers=2, doctors=0)
    aim(game, Cat="Ann", Dan="Eve")
    vote(game, "Eve", 0)
    assert [(e.audience, e.data["value"]) for e in of_kind(game, "info")] == [
        (("Cat",), "werewolf"),
        (("Dan",), "villager"),
    ]
    assert targets(game, "Cat") == ("Bob", "Dan", "Eve", "Flo", "Gus")
    assert targets(game, "Dan") == ("Ann", "Bob", "Cat", "Flo", "Gus")


def test_with_no_seer_or_doctor_only_the_attack_is_asked_and_always_kills():
    game = play_randomly(new_game(Werewolf, 12, 0, seers=0, doctors=0, speeches=1))
    assert {event.data["role"] for event in of_kind(game, "choice")} == {"werewolf"}
    assert [event.data["result"] for event in of_kind(game, "attack")] == ["killed"] * game.day


def test_the_highest_bid_speaks_even_against_a_named_player():
    for seed in range(20):
        game = daybreak(seed=seed)
        assert bid(game, Eve=4, Flo=3) == "Eve"
        say(game, "Answer me, Flo.")
        assert bid(game, Flo=1, Gus=2) == "Gus"


def test_the_previous_speaker_sits_out_one_round_of_bids_and_none_the_next_day():
    game = daybreak(speeches=3)
    for speaker, left_out in (("Eve", None), ("Flo", "Eve"), ("Eve", "Flo")):
        assert asked(game) == [(name, "bid") for name in NAMES[:7] if name != left_out]
        assert bid(game, **{speaker: 1}) == speaker
        say(game)
    vote(game, "Eve", 0)
    aim(game, werewolf="Dan", doctor="Dan")
    assert asked(game) == [(name, "bid") for name in NAMES[:7]]


@pytest.mark.system
@pytest.mark.parametrize(
    ("text", "share"), [("Dan is lying.", 2 / 4), ("Danger is near.", 1 / 3), ("Dan, Dan!", 2 / 4)]
)
def test_a_named_player_has_double_weight_in_a_tie(text, share):
    speakers = Counter()
    for seed in range(800):
        game = daybreak(seed=seed)
        bid(game, Ann=4)
        say(game, text)
        speakers[bid(game, Dan=2, Eve=2, Flo=2)] += 1
    assert speakers.keys() == {"Dan", "Eve", "Flo"}
    assert speakers["Dan"] / 800 == pytest.approx(share, abs=0.05)


@pytest.mark.parametrize(
    ("speech", "named"),
    [
        ({"text": "Danger, in Sudan or Dan\u00e9, every evening."}, set()),
        ({"text": "Dan's story (and EVE's) beats bob/Cat."}, {"Dan", "Eve", "Bob", "Cat"}),
        ({"text": "I saw a wolf.", "claim_players": ["Flo"]}, {"Flo"}),
    ],
)
def test_only_whole_names_are_mentions(speech, named):
    assert named_in(speech, NAMES) == named


def test_a_speaker_is_reminded_of_their_own_latest_reason():
    game = daybreak()
    game.apply([Action("bid", {"level": "1", "reason": f"I am {name}."}) for name, _ in asked(game)])
    assert [game.state(name)["bid_reason"] for name in NAMES] == [*(f"I am {name}." for name in NAMES[:7]), None]
    say(game)
    assert game.state(bid(game))["bid_reason"] is None


def test_silence_uses_up_a_speech_and_the_speakers_next_bid():
    game = daybreak(speeches=2)
    bid(game, Eve=1)
    game.apply([game.fallback(game.pending[0])])
    assert ("Eve", "bid") not in asked(game) and game.state("Eve")["speech"] == 2


@pytest.mark.parametrize("speeches", [0, 1, 8, 12])
def test_a_day_has_exactly_its_speeches_even_if_every_bid_is_zero(speeches):
    game = daybreak(speeches=speeches)
    while game.phase == "debate":
        bid(game)
        say(game)
    assert len(of_kind(game, "speech")) == speeches
    assert asked(game) == [(name, "vote") for name in NAMES[:7]]


@pytest.mark.parametrize("action", [PASS, Action("vote", {"target": "Ann"}), Action("vote", {"target": "Hal"})])
def test_nobody_abstains_or_votes_for_themself_or_the_dead(action):
    with pytest.raises(IllegalAction):
        daybreak(speeches=0).pending[0].check(action)


@pytest.mark.parametrize(("living", "votes", "exiled"), [(8, 4, None), (8, 5, "Eve"), (7, 3, None), (7, 4, "Eve")])
def test_exile_takes_more_than_half_of_the_living(living, votes, exiled):
    game = seated(speeches=0)
    aim(game, werewolf="Hal", doctor="Hal" if living == 8 else "Dan")
    vote(game, "Eve", votes)
    assert of_kind(game, "exile")[0].data == {"player": exiled}
    assert len(alive(game)) == living - bool(exiled)


def test_werewolves_win_at_parity_after_a_night_or_an_exile():
    by_night, by_exile = daybreak(speeches=0), daybreak(speeches=0, roles=USUAL.replace("villager", "werewolf", 1))
    vote(by_exile, "Gus", 4)
    assert (by_exile.outcome[:2], by_exile.phase, len(alive(by_exile))) == (("evil", "parity"), "dusk", 6)
    for _ in range(3):
        vote(by_night, "Eve", 0)
        aim(by_night, doctor="Dan")
    assert (by_night.outcome[:2], by_night.phase, len(alive(by_night))) == (("evil", "parity"), "dawn", 4)


def test_the_village_wins_with_the_last_werewolfs_exile_even_on_the_last_day():
    game = daybreak(speeches=0, max_days=2)
    vote(game, "Ann", 4)
    aim(game, doctor="Dan")
    vote(game, "Bob", 3)
    assert game.outcome[:2] == ("good", "werewolves_exiled")


def test_nobody_wins_at_the_day_cap():
    game = daybreak(speeches=0, max_days=1)
    vote(game, "Eve", 0)
    assert (game.outcome[:2], game.day) == ((None, "day_cap"), 1)


def test_all_the_living_who_can_be_asked_together_are():
    kinds = set()
    for seed in range(10):
        game = new_game(Werewolf, 8, seed, speeches=3, polls=True)
        for _ in random_steps(game, seed):
            living, batch = game.state(game.names[0])["alive"], Counter(kind for _, kind in asked(game))
            assert {name for name, _ in asked(game)} <= set(living)
            if game.phase != "night":
                n = len(living)
                assert batch in ({"bid": n}, {"bid": n - 1, "poll": n}, {"speak": 1}, {"vote": n}, {DAY_END: n})
            kinds.add(frozenset(batch))
    assert {frozenset({"bid", "poll"}), frozenset({"werewolf", "seer", "doctor"}), frozenset({DAY_END})} <= kinds


@pytest.mark.parametrize("seed", range(5))
def test_polls_change_no_other_event_and_no_fallback(seed):
    def play(polls):
        game, rng = new_game(Werewolf, 8, seed, speeches=3, polls=polls), random.Random(seed)
        while game.pending:
            falls_back = [decision.kind == "poll" or rng.random() < 0.5 for decision in game.pending]
            pairs = zip(game.pending, falls_back, strict=True)
            game.apply([game.fallback(d) if fails else random_action(d, rng) for d, fails in pairs])
        return game

    off, on = play(False), play(True)
    assert of_kind(on, "poll") and {event.audience for event in of_kind(on, "poll")} == {()}
    assert [event[1:] for event in on.events if event.kind != "poll"] == [event[1:] for event in off.events]
