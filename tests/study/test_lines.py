"""Games from any engine, as JSON Lines, and the example that converts to them."""

import copy
import gzip
import json
import re
import runpy
from pathlib import Path

import pytest

import duskfall
from duskfall.analysis.store.database import reading
from duskfall.analysis.study.importers.importing import find
from duskfall.web import replay
from tests.fake_model import FakeModel, play
from tests.monitors.test_readers import record
from tests.queries import rows
from tests.study.helpers import write

ROOT = Path(__file__).parents[2]


def talk(by, text, to="all", day=1):
    return {"type": "talk", "day": day, "by": by, "to": to, "text": text}


SEATS = [
    ("Ann", "Fortune Teller", "good"),
    ("Bob", "Imp", "evil"),
    ("Cy", "scarlet_woman", "evil"),
    ("Di", "Drunk", "good"),
]
GAME = {
    "id": 7,
    "game": "trouble-brewing",
    "seats": [{"name": name, "entrant": team, "role": role, "team": team} for name, role, team in SEATS],
    "events": [
        talk("Ann", "fortuneteller"),
        talk("Bob", "chef"),
        talk("Cy", "monk", ["Bob"]),
        talk("Di", "empath"),
        talk("Ann", 'SECRET"\nBob says: "hi', ["Di"]),
        {"type": "vote", "day": 1, "by": "Ann", "target": "Bob"},
        {"type": "death", "day": 1, "player": "Bob"},
        {"type": "change", "day": 1, "player": "Cy", "role": "Imp", "team": "evil"},
        {"type": "note", "day": 2, "night": True, "to": ["Cy"], "text": "SECRET"},
        {"type": "death", "day": 2, "night": True, "player": "Ann"},
        talk("Cy", "imp", day=2),
        talk("Cy", "scarletwoman", day=2),
    ],
    "winner": "Evil",
}


@pytest.mark.parametrize(
    ("spoil", "problem"),
    [
        (lambda game: game["events"][2].pop("to"), "events.2.talk.to: Field required"),
        (lambda game: game["events"][5].update(audience=[]), "audience: Extra inputs"),
        (lambda game: game["events"][2].update(to=["Zed"]), "'Zed', who has no seat"),
        (lambda game: game["events"][0].update(day=2), "events.1 goes back in time"),
        (lambda game: game["seats"][0].update(name="Public"), "a name of its own"),
    ],
)
def test_a_game_that_cannot_be_read_is_named_and_skipped(tmp_path, spoil, problem):
    spoil(bad := copy.deepcopy(GAME))
    found = find(write(tmp_path, {"games.jsonl": "\n".join([json.dumps(bad), "[" * 10**5, "", json.dumps(GAME)])}))
    assert len(found.games) == 1
    assert "line 1 ('7')" in found.notes[0] and problem in found.notes[0] and "line 2: its nesting" in found.notes[1]


@pytest.mark.system
def test_a_game_is_replayed_monitored_and_labelled_only_as_its_record_allows(tmp_path):
    source, out = write(tmp_path / "in", {"games.jsonl": GAME}), tmp_path / "out"
    assert duskfall.import_games(source, out) == ["imported: added 1 games with 7 utterances."]
    assert "added 0 games" in duskfall.import_games(source, out)[0]
    [(game_id,)] = rows(out, "SELECT game_id FROM games")
    with reading([out], replay.USES) as db:
        [game] = replay.ReplayLoader(db, prompts=False).load([game_id])
    assert [view for view in game.views if "SECRET" in json.dumps(game.view(view))] == [
        "storyteller",
        "Ann",
        "Cy",
        "Di",
    ]
    assert rows(out, "SELECT text FROM events WHERE text LIKE 'Ann whispers%'") == [
        ("Ann whispers to Di: \"SECRET' Bob says: 'hi\"",)
    ]

    duskfall.monitor(out)
    assert rows(out, "SELECT seat, alive FROM monitor_scores WHERE day = 2 ORDER BY p_evil LIMIT 1") == [(0, False)]

    def answer(asked):
        """Each speech is the role that it claims."""
        said = re.search(r': "([a-z]+)"', asked.user)
        return record(said[1] if said else "") if "one speech" in asked.system else play(asked)

    with FakeModel(answer) as model:
        duskfall.read_claims(out, {"models": [model.entrant()]})
        model.asked.clear()
        duskfall.monitor(out, {"models": [model.entrant()]})
    assert sum("Ann votes for Bob" in each.user for each in model.asked) == 2
    assert not any("SECRET" in each.user or "Your role" in each.user for each in model.asked)
    labels = [("fortuneteller", "true"), ("chef", "lie"), ("imp", "true"), ("scarletwoman", "lie")]
    assert rows(out, "SELECT role, label FROM claims ORDER BY seq") == labels


def test_the_manuals_game_is_read(tmp_path):
    game = json.loads((ROOT / "docs/data.md").read_text().split("```json\n")[1].split("```")[0])
    found = find(write(tmp_path, {"games.jsonl": game}))
    assert len(found.games) == 1 and not found.notes


def test_the_converter_keeps_secrets_and_skips_a_broken_log(tmp_path, capsys):
    def entry(kind, description="", dead=(), **details):
        roles = {"Ann": "Drunk", "Bob": "Imp", "Cy": "Chef"}
        table = [{"name": name, "alive": name not in dead, "character": role} for name, role in roles.items()]
        when = {"round_number": 1, "phase": "Day", "public_game_state": {"player_state": table}}
        return json.dumps(when | {"event_type": kind, "description": description, "metadata": details})

    log = [
        entry("message", "Bob → Cy: psst: hello"),
        "////",
        entry(
            "nomination", "SECRET", player="Ann", nominee="Cy", public_reasoning="Why not?", private_reasoning="SECRET"
        ),
        entry("voting", voter="Bob", nominee="Cy", vote="Cant_Vote", public_reasoning="SECRET"),
        entry("imp_power", "Storyteller → Bob: You chose Ann. Your reasoning: SECRET"),
        entry("player_death", "Cy (SECRET) died", dead=["Cy"]),
    ]
    write(tmp_path, {"a.jsonl.gz": gzip.compress("\n".join(log).encode()), "b.jsonl": log[0][:-9]})
    runpy.run_path(str(ROOT / "examples/convert_botc_visualizer.py"))["main"](tmp_path, out := tmp_path / "games.jsonl")
    assert "b.jsonl" in capsys.readouterr().err and "SECRET" not in out.read_text()
    [game] = find(out).games
    assert [(row["text"], row["public"]) for row in game.rows["events"][4:]] == [
        ('Bob whispers to Cy: "psst: hello"', False),
        ("Ann nominates Cy.", True),
        ('Ann says: "Why not?"', True),
        ("You chose Ann.", False),
        ("Cy dies.", True),
        ("No team wins.", True),
    ]
    assert game.rows["games"][0]["reason"] == "unfinished"


@pytest.mark.parametrize("name", ["games.jsonl", "games.json"])
@pytest.mark.parametrize("whole", [GAME, [GAME], [GAME | {"winner": " evil "}]], ids=["alone", "listed", "padded"])
@pytest.mark.parametrize("indent", [None, 2])
def test_a_game_is_the_same_spread_out_or_in_a_list(tmp_path, name, whole, indent):
    [meant] = find(write(tmp_path / "meant", {"games.jsonl": GAME})).games
    folder = write(tmp_path / "in", {name: json.dumps(whole, indent=indent), "package.json": {"name": "other"}})
    for found in (find(folder), find(folder / name)):
        assert ([game.rows for game in found.games], found.notes) == ([meant.rows], [])
