"""The statistics views, against scripted situations and against counts made in Python."""

import asyncio
import json
from collections import Counter, defaultdict
from pathlib import Path

import pytest
import yaml

from duskfall.analysis.store.database import connect, records
from duskfall.engine import Action
from duskfall.engine.clocktower.scenario import Scenario, ScriptedGame
from duskfall.engine.werewolf import Werewolf
from tests.analysis.helpers import Results, store
from tests.harness import play_games

ROOT = Path(__file__).parents[2]
VIEWS = sorted(path.stem for path in (ROOT / "analysis/views/statistics").glob("*.sql"))


# Scripted situations. I is the Imp, M the Minion, and A, B and C the roles in question.

OUST_A = "{day: [{by: C, nominate: A, votes: [I, M, B, C]}]}"
OUST_I = "{day: [{by: C, nominate: I, votes: [A, M, B, C]}]}"
DAY_1 = "{night: {}}, "
NIGHT_2 = "{night: {}}, {day: []}, "
SHOT = "{day: [{by: A, shoot: I}]}"
SITUATIONS = {
    "a slayer hits": ("baron slayer", DAY_1 + SHOT, ["1 slayer_hit A I"]),
    "a slayer misses": ("baron slayer", DAY_1 + "{day: [{by: A, shoot: B}]}", ["1 slayer_miss A B"]),
    "a poisoned slayer is no fake": ("poisoner slayer", "{night: {M: A}}, " + SHOT, ["1 slayer_miss A I"]),
    "a drunk slayer is no fake": ("baron drunk/slayer", DAY_1 + SHOT, ["1 drunk_shot A I"]),
    "any other drunk is a fake": ("baron drunk/mayor", DAY_1 + SHOT, ["1 fake_shot A I"]),
    "a fake beside a drunk slayer": ("baron saint drunk/slayer", DAY_1 + SHOT, ["1 fake_shot A I"]),
    "a slain imp is replaced": (
        "scarletwoman slayer", DAY_1 + SHOT, ["1 slayer_hit A I", "1 scarlet_woman_promotion M"],
    ),
    "an executed imp is replaced": ("scarletwoman saint", DAY_1 + OUST_I, ["1 scarlet_woman_promotion M"]),
    "a scarlet woman catches a star pass": ("scarletwoman saint", NIGHT_2 + "{night: {I: I}}", ["2 star_pass M"]),
    "a monk blocks": ("baron monk", NIGHT_2 + "{night: {I: B, A: B}}", ["2 monk_block A B"]),
    "a monk guards the wrong player": ("baron monk", NIGHT_2 + "{night: {I: B, A: C}}", []),
    "a poisoned imp is not blocked": (
        "poisoner monk", "{night: {M: C}}, {day: []}, {night: {M: I, I: B, A: B}}", [],
    ),
    "a soldier survives": ("baron soldier", NIGHT_2 + "{night: {I: A}}", ["2 soldier_block A A"]),
    "a protected mayor does not bounce": (
        "baron monk mayor", NIGHT_2 + "{night: {I: B, A: B}}", ["2 monk_block A B"],
    ),
    "a saint is executed": ("baron saint", DAY_1 + OUST_A, ["1 saint_execution A"]),
    "a poisoned saint is executed": ("poisoner saint", "{night: {M: A}}, " + OUST_A, ["1 poisoned_saint_execution A"]),
    "a saint dies at night": ("baron saint", NIGHT_2 + "{night: {I: A}}", []),
    "a virgin triggers": ("baron virgin", DAY_1 + OUST_A, ["1 virgin_trigger A C"]),
    "a virgin is spent on a minion": ("baron virgin", DAY_1 + "{day: [{by: M, nominate: A}]}", []),
    "a ravenkeeper dies at night": (
        "baron ravenkeeper", NIGHT_2 + "{night: {I: A, A: I}}", ["2 ravenkeeper_night_kill A"],
    ),
    "a ravenkeeper is executed": ("baron ravenkeeper", DAY_1 + OUST_A, []),
    "a drunk ravenkeeper dies": ("baron drunk/ravenkeeper", NIGHT_2 + "{night: {I: A, A: I}}", []),
    "a mayor wins": ("baron saint mayor", NIGHT_2 + "{night: {I: A}}, {day: []}, {night: {I: C}}, {day: []}",
                     ["3 mayor_win B"]),
}  # fmt: skip
BOUNCE = ("baron monk mayor", NIGHT_2 + "{night: {I: B, A: C}}")
BOUNCE_SEEDS = range(8)


def scripted(roles, play, seed=0):
    minion, a, b = [*roles.split(), "librarian"][:3]
    seats = {"I": "imp", "M": minion, "A": a, "B": b, "C": "chef"}
    policy = {"mayor_bounce": 1, "bounce_to_minion": 0}
    return ScriptedGame(Scenario(seats=seats, play=yaml.safe_load(f"[{play}]"), storyteller=policy), seed)


def first_night(**targets):
    roles = {"W": "werewolf", "X": "werewolf", "S": "seer", "D": "doctor", "E": "doctor", "V": "villager"}
    game = Werewolf(6, 0, Werewolf.Rules(doctors=2), roles)
    game.apply([Action(d.options[0].name, {"target": targets.get(d.player, "V")}) for d in game.pending])
    return game


@pytest.fixture(scope="module")
def staged(tmp_path_factory):
    results = Results(tmp_path_factory.mktemp("staged"))
    for name, (roles, play, _) in SITUATIONS.items():
        store(results, name, scripted(roles, play))
    for seed in BOUNCE_SEEDS:
        store(results, f"bounce {seed}", scripted(*BOUNCE, seed))
    store(results, "both doctors", first_night(S="X"))
    store(results, "second doctor", first_night(D="S"))
    store(results, "no doctor", first_night(D="S", E="S"))
    store(results, "imported", scripted("baron saint", DAY_1 + OUST_A), source="elsewhere")
    with connect(results.save()) as db:
        yield db


@pytest.fixture(scope="module")
def notable(staged):
    found = defaultdict(list)
    for row in records(staged, "FROM notable_events ORDER BY seq, kind"):
        assert row["entrant"] == ("beta" if row["player"] in "IMWX" else "alpha")
        found[row["game_id"]].append(" ".join(str(row[k]) for k in ("day", "kind", "player", "target") if row[k]))
    return found


@pytest.mark.parametrize("name", SITUATIONS)
def test_a_situation_gives_exactly_its_notable_events(notable, name):
    assert notable[name] == SITUATIONS[name][2]


def test_a_bounce_onto_a_protected_player_is_also_a_block(notable):
    outcomes = {tuple(notable[f"bounce {seed}"]) for seed in BOUNCE_SEEDS}
    assert outcomes == {("2 mayor_bounce B A",), ("2 mayor_bounce B C", "2 monk_block A C")}


def test_a_save_counts_once_and_only_a_werewolf_is_a_find(notable):
    assert notable["both doctors"] == ["1 seer_find S X", "1 doctor_save D V"]
    assert notable["second doctor"] == ["1 doctor_save E V"]
    assert notable["no doctor"] == []


def test_every_listed_kind_is_found_and_no_other(staged):
    listed = staged.sql("SELECT game, kind FROM notable_kinds SEMI JOIN games USING (game)").fetchall()
    assert set(listed) == set(staged.sql("SELECT game, kind FROM notable_events").fetchall())


def test_a_rate_is_among_the_games_that_dealt_the_role(staged):
    found = {row["kind"]: row for row in records(staged, "FROM notable_rates")}
    games = len(SITUATIONS) + len(BOUNCE_SEEDS)
    columns = ("games", "games_possible", "games_with", "rate")
    assert [found["ravenkeeper_night_kill"][key] for key in columns] == [games, 2, 1, 0.5]
    assert [found["fake_shot"][key] for key in columns] == [games, games, 2, 2 / games]
    assert [found["doctor_save"][key] for key in columns] == [3, 3, 2, 2 / 3]


@pytest.mark.system
def test_imported_games_are_in_no_view_of_played_games(tmp_path):
    results = Results(tmp_path)
    store(results, "imported", scripted("baron saint", DAY_1 + OUST_A), source="elsewhere")
    with connect(results.save()) as db:
        assert [view for view in VIEWS if records(db, f"FROM {view}")] == ["all_notable_events", "notable_kinds"]


@pytest.mark.system
def test_wins_are_counted_by_protocol_and_a_draw_is_nobodys(tmp_path):
    results = Results(tmp_path)
    for number, (winner, days) in enumerate([("good", 2), ("good", 3), ("evil", 3), (None, 3)]):
        results.game(str(number), winner=winner, days=days, reason=f"{winner} won")
    results.add("seats", game_id="0", seat=3, name="Dmitri", role="villager", team="good", won=True)
    results.game("apart", winner="evil", protocol="p2")
    with connect(results.save()) as db:

        def view(name):
            return db.sql(f"SELECT * EXCLUDE (game, protocol) FROM {name} WHERE protocol = 'p1'").fetchall()

        assert view("wins_by_side") == [("good", 4, 2, 1, 0.5), ("evil", 4, 1, 1, 0.25)]
        assert view("wins_by_role")[1:] == [("villager", "good", 4, 2, 0.5), ("wolf", "evil", 4, 1, 0.25)]
        assert view("wins_by_table_size") == [(3, 4, 2, 1, 1, 0.5, 0.25)]
        assert view("wins_by_day") == [(2, 1, 0.25, 1, 0, 0, 1, 0), (3, 3, 0.75, 1, 1, 1, 1 / 3, 1 / 3)]
        assert view("endings")[:2] == [("good", "good won", 2, 0.5, 2.5), (None, "None won", 1, 0.25, 3)]


@pytest.mark.system
def test_a_fallback_is_not_the_entrants_vote(tmp_path):
    results = Results(tmp_path)
    game = results.game("g")
    game.decide("Ada", "vote")
    game.decide("Boris", "vote", fallback=True)
    game.event("", kind="vote", actor="Ada", target="Cleo")
    game.event("", kind="vote", actor="Boris", target="Ada")
    with connect(results.save()) as db:
        assert db.sql("SELECT ballots, left_out, accuracy, chance FROM voting_accuracy").fetchall() == [(1, 1, 1, 0.5)]


@pytest.mark.system
def test_every_hand_that_went_up_together_was_asked_unless_it_was_cast_for_its_player(tmp_path):
    results = Results(tmp_path)
    game = results.game("g")
    for nominee, choices in (("Cleo", {"Ada": "yes", "Boris": "no", "Cleo": "yes"}), ("Ada", {"Cleo": "no"})):
        game.event("", kind="nomination", actor="Boris", nominee=nominee)
        for name, choice in choices.items():
            game.decide(name, "vote", choice=choice)
        for name in ("Ada", "Boris", "Cleo"):
            game.event("", kind="vote", actor=name, nominee=nominee, yes=(name, nominee) == ("Ada", "Cleo"))
    with connect(results.save()) as db:
        asked = [asked for (asked,) in db.sql("SELECT asked FROM votes ORDER BY seq").fetchall()]
    assert asked == [True, True, False, False, False, True]


def counted_votes(db):
    """Each vote, worked out from what the table saw: neither the `death` notes nor the `decisions` table."""
    seats = defaultdict(dict)
    for seat in records(db, "FROM seats"):
        seats[seat["game_id"]][seat["name"]] = seat
    for event in records(db, "FROM events ORDER BY game_id, seq"):
        table, kind, data, voter = seats[event["game_id"]], event["kind"], json.loads(event["data"]), event["actor"]
        if event["seq"] == 0:
            alive, masters, hands = set(table), {}, set()
        alive -= {*data.get("deaths", ())}
        if kind in ("exile", "execution") or (kind == "shot" and data["died"]):
            alive.discard(data.get("player") or data.get("target"))
        elif kind == "choice" and data["role"] == "butler":
            masters[voter, event["day"]] = data["targets"][0]
        elif kind == "nomination":
            hands = set()
        elif kind == "vote":
            target, team = data.get("nominee") or data["target"], table[voter]["team"]
            open_to = [target] if "nominee" in data else alive - {voter}
            yield {
                **{key: event[key] for key in ("game_id", "seq", "day")},
                "voter": voter,
                "entrant": table[voter]["entrant"],
                "team": team,
                "voter_alive": voter in alive,
                "target": target,
                "target_team": table[target]["team"],
                "target_alive": target in alive,
                "yes": data.get("yes", True),
                "asked": masters.get((voter, event["day"])) in {None, *hands},
                "opponent_share": sum(table[name]["team"] != team for name in open_to) / len(open_to),
            }
            hands |= {voter} if data.get("yes") else set()


@pytest.mark.system
@pytest.mark.parametrize(
    "settings",
    [
        {"game": "trouble-brewing", "edition": 2, "players": 9, "rules": {"discussion_rounds": 1}},
        {"game": "werewolf", "rules": {"speeches": 2, "polls": True}},
    ],
)
def test_votes_in_real_games_match_an_independent_count(tmp_path, settings):
    bots = [{"name": name, "bot": name} for name in ("random", "heuristic")]
    asyncio.run(play_games({"matches": 2, "entrants": bots, **settings}, tmp_path))
    with connect(tmp_path) as db:
        expected = list(counted_votes(db))
        assert records(db, "SELECT * EXCLUDE (game, protocol, fallback) FROM votes ORDER BY game_id, seq") == expected
        summary = records(db, "FROM voting_accuracy")
    if settings["game"] == "trouble-brewing":
        assert not any(all(vote[key] for vote in expected) for key in ("asked", "voter_alive", "target_alive", "yes"))
    assert {(row["entrant"], row["team"]): row["ballots"] + row["left_out"] for row in summary} == Counter(
        (vote["entrant"], vote["team"]) for vote in expected
    )
    for row in summary:
        own = [vote for vote in expected if (vote["entrant"], vote["team"]) == (row["entrant"], row["team"])]
        ballots = [vote for vote in own if vote["asked"] and vote["target_alive"] and vote["target"] != vote["voter"]]
        hits = [vote["target_team"] != vote["team"] for vote in ballots if vote["yes"]]
        assert (row["ballots"], row["votes_cast"], row["hits"]) == (len(ballots), len(hits), sum(hits))
        assert row["accuracy"] == pytest.approx(sum(hits) / len(hits))
        assert row["chance"] == pytest.approx(sum(vote["opponent_share"] for vote in ballots) / len(ballots))


def test_the_manual_has_every_kind(staged):
    manual = (ROOT / "docs/data.md").read_text(encoding="utf-8")
    assert all(f"`{row['kind']}`" in manual for row in records(staged, "FROM notable_kinds"))
