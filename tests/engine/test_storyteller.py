"""The default policy, and what an impaired player can and cannot be told."""

from collections import Counter

import pytest
from pydantic import ValidationError

from duskfall.engine.clocktower import Rules, TroubleBrewing
from duskfall.engine.clocktower.solver.roles import OUTSIDERS, ROLES, TOWNSFOLK, composition
from tests.engine.helpers import new_game, of_kind, play_randomly
from tests.engine.scripts import FIRST_DAY, answers, day, execute, night, nominate, play, plays, shoot


def test_tables_follow_the_published_composition():
    assert [composition(players) for players in range(5, 16)] == [
        (3, 0, 1), (3, 1, 1), (5, 0, 1), (5, 1, 1), (5, 2, 1), (7, 0, 2),
        (7, 1, 2), (7, 2, 2), (9, 0, 3), (9, 1, 3), (9, 2, 3),
    ]  # fmt: skip


def test_every_role_is_dealt_and_the_imp_sits_anywhere():
    bags = [[seat.role for seat in new_game(TroubleBrewing, 8, seed).seats] for seed in range(100)]
    assert all(len(set(bag)) == 8 for bag in bags)
    assert {role for bag in bags for role in bag} == set(ROLES)
    assert {bag.index("imp") for bag in bags} == set(range(8))


@pytest.mark.parametrize("outsiders", [0, 1, 3])
def test_the_policy_sets_how_many_bluffs_are_outsiders(outsiders):
    policy = {} if outsiders == 1 else {"outsider_bluffs": outsiders}
    for game in plays("imp spy chef mayor virgin soldier slayer", storyteller=policy, seeds=10):
        assert sum(role in OUTSIDERS for role in game.grimoire.bluffs) == outsiders


def test_in_play_the_impaired_hear_falsehoods_and_the_healthy_hear_the_truth_unless_misled():
    kinds = set()
    for seed in range(120):
        game = play_randomly(new_game(TroubleBrewing, 9 + seed % 7, seed, discussion_rounds=0, max_days=3), seed)
        for event in of_kind(game, "truth"):
            fact, shown = event.data, game.events[event.seq - 1].data
            if fact["impaired"]:
                kinds.add(fact["role"])
                if fact["accurate"]:
                    (target,) = shown["targets"]
                    proved = [e.data["player"] for e in of_kind(game, "virgin") if e.data["triggered"]]
                    proved += [e.actor for e in of_kind(game, "shot") if e.text.endswith(" dies.")]
                    assert target in (fact["to"], *proved)
            elif not fact["accurate"]:
                assert fact["misregistered"] or game.events[0].data["red_herring"] in shown["targets"]
    assert kinds >= {*TOWNSFOLK[:7], "spy"}


@pytest.mark.parametrize(
    ("seats", "steps", "misread"),
    [
        ("imp baron recluse chef slayer", [night(), day(shoot("slayer", "recluse"))], lambda game: game.dead),
        ("imp spy virgin chef mayor", [night(), day(nominate("spy", "virgin"))], lambda game: game.dead),
        ("imp baron recluse empath mayor", [night()], lambda game: game.told("empath") == [1]),
        ("imp mayor spy empath chef", [night()], lambda game: game.told("empath") == [0]),
        (
            "imp chef recluse fortuneteller",
            [night(fortuneteller="recluse fortuneteller")],
            lambda game: game.told("fortuneteller")[0],
        ),
        (
            "imp baron chef mayor saint",
            [*FIRST_DAY, night(imp="mayor")],
            lambda game: "mayor" not in game.dead,
        ),
    ],
)
def test_misregistration_and_the_mayors_bounce_happen_about_half_the_time(seats, steps, misread):
    games = plays(seats, *steps, red_herring=None if "fortune" not in seats else "chef", seeds=200)
    assert 75 <= sum(bool(misread(game)) for game in games) <= 125


@pytest.mark.parametrize(("recluse", "spy", "count"), [(0, 0, 1), (1, 0, 2), (0, 1, 0), (1, 1, 1)])
def test_recluse_and_spy_have_their_own_chances(recluse, spy, count):
    policy = {"recluse_misregisters": recluse, "spy_misregisters": spy}
    assert answers(plays("imp recluse empath spy chef", night(), storyteller=policy), "empath") == {count}


@pytest.mark.parametrize("belief", ["washerwoman", "librarian", "investigator"])
def test_a_false_sighting_names_two_others_and_a_role_that_neither_holds(belief):
    for role, *pair in answers(plays(f"imp baron drunk/{belief} chef mayor saint", night()), "drunk"):
        assert role not in (*pair, belief)
        assert len(set(pair) - {"drunk"}) == 2


def test_a_librarian_is_told_a_false_zero_only_where_zero_is_ordinary():
    assert 0 in answers(plays("imp baron drunk/librarian chef saint", night()), "drunk")
    assert 0 not in answers(plays("imp spy drunk/librarian chef mayor virgin", night()), "drunk")
    assert 0 not in answers(plays("imp poisoner librarian chef mayor", night(poisoner="librarian")), "librarian")


def test_a_false_chef_count_fits_the_table_and_is_seldom_extreme():
    assert answers(plays("imp drunk/chef baron mayor saint", night()), "drunk") == {1}
    seats = "imp drunk/chef baron mayor scarletwoman saint spy virgin soldier slayer empath undertaker recluse"
    counts = Counter(game.told("drunk")[0] for game in plays(seats, night(), seeds=200))
    assert [count for count, _ in counts.most_common()] == [1, 2, 3]


def test_an_empath_among_the_last_three_is_never_told_zero():
    assert answers(plays("imp drunk/empath chef", night()), "drunk") == {2}


def test_a_drunk_empaths_count_holds_while_the_neighbours_do():
    games = plays("imp drunk/empath chef baron soldier", *FIRST_DAY, night(imp="soldier"), day(), night(imp="soldier"))
    assert {tuple(game.told("drunk")) for game in games} == {(0, 0, 0), (2, 2, 2)}


def test_lies_respect_what_the_virgin_has_proved():
    steps = (
        night(poisoner="imp"),
        day(nominate("chef", "virgin")),
        night(poisoner="undertaker", imp="soldier"),
    )
    games = plays("imp poisoner chef virgin drunk/empath undertaker soldier", *steps, seeds=150)
    assert answers(games, "drunk") == {1}
    assert answers(games, "undertaker") == {*TOWNSFOLK, "spy"} - {"chef", "virgin", "undertaker"}


def test_a_fortune_teller_is_told_the_opposite_unless_no_would_be_impossible():
    assert play("imp drunk/fortuneteller chef baron", night(drunk="imp chef")).told("drunk") == [False]
    assert play("imp drunk/fortuneteller chef baron", night(drunk="baron chef")).told("drunk") == [True]
    assert play("imp drunk/fortuneteller chef", night(drunk="imp chef")).told("drunk") == [True]


def test_a_truthful_storyteller_still_hides_the_impairment():
    policy = {"false_information": 0}
    shown = answers(plays("imp spy drunk/librarian saint chef mayor", night(), storyteller=policy), "drunk")
    assert (
        {role for role, *pair in shown if "saint" in pair and "drunk" not in pair}
        == {role for role, *_ in shown}
        == {"saint"}
    )


def test_the_spy_sees_every_role_and_marker():
    seats = "imp poisoner spy drunk/chef monk butler fortuneteller slayer"
    choices = {"poisoner": "imp", "butler": "monk", "fortuneteller": "imp spy"}
    moves = day(shoot("slayer", "spy"), *execute("slayer", seats)["day"])
    game = play(seats, night(**choices), moves, night(**choices, monk="butler", imp="monk"), red_herring="drunk")
    view = game.told("spy")[1]
    assert all(entry["role"] == name for name, entry in view.items())
    assert {name: entry["markers"] for name, entry in view.items() if entry["markers"]} == {
        "imp": ["poisoned"],
        "drunk": ["red_herring", "thinks_chef"],
        "monk": ["master"],
        "butler": ["protected"],
        "slayer": ["dead", "spent"],
    }


@pytest.mark.parametrize(("first_victim", "moved"), [("spy", 2), ("chef", 0)])
def test_a_poisoned_spys_grimoire_agrees_with_all_that_the_spy_knows(first_victim, moved):
    steps = night(poisoner=first_victim), day(), night(poisoner="spy", imp="soldier")
    for game in plays("imp poisoner spy drunk/empath chef soldier virgin", *steps):
        before, after = ({name: entry["role"] for name, entry in view.items()} for view in game.told("spy"))
        wrong = {name for name, role in after.items() if role != name}
        assert (before, len(wrong), wrong & {"imp", "poisoner", "spy"}) == (after, moved, set())
        view = game.told("spy")[1]
        (poisoned,) = (name for name, entry in view.items() if "poisoned" in entry["markers"])
        assert poisoned != "spy"
        assert [entry["role"] for entry in view.values() if "thinks_empath" in entry["markers"]] == ["drunk"]


def test_weights_of_zero_rule_a_choice_out():
    policy = {"mayor_bounce": 1, "bounce_to_minion": 0, "own_red_herring": 0}
    steps = night(fortuneteller="imp chef"), day(), night(imp="mayor", fortuneteller="imp chef")
    games = plays("imp baron mayor chef fortuneteller", *steps, storyteller=policy)
    assert {tuple(game.dead) for game in games} == {("chef",), ("fortuneteller",)}
    assert {game.events[0].data["red_herring"] for game in games} == {"mayor", "chef"}
    assert play("imp baron mayor scarletwoman", *FIRST_DAY, night(imp="mayor"), storyteller=policy).dead == {"mayor"}


def test_a_heavy_weight_makes_the_decoy_evil():
    games = plays("chef washerwoman saint recluse imp", night(), storyteller={"evil_decoy": 1e9})
    assert answers(games, "washerwoman") == {("chef", "chef", "imp")}


@pytest.mark.parametrize("policy", [{"false_information": 1.5}, {"mayor_bounce": -1}, {"lies": 1}, {"evil_decoy": 0}])
def test_a_policy_out_of_range_is_rejected(policy):
    with pytest.raises(ValidationError):
        Rules.model_validate({"storyteller": policy})
