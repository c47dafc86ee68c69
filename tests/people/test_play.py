import asyncio
import json

import pytest

import duskfall
from duskfall.analysis.store.database import reading
from duskfall.cli import main
from duskfall.engine.registry import GAMES
from duskfall.web import replay
from tests.people.helpers import config, first_moves, room
from tests.people.secrets import EVIL_TEAMS, SETTINGS, deal_evil
from tests.queries import query
from tests.web.helpers import AUTHORISED

ONE_DAY = {"rules": {"max_days": 1, "discussion_rounds": 1}}


async def play_one(settings, out):
    async with room(settings, out) as opened:
        browsers = await opened.everyone_ready()
        result, *_ = await asyncio.gather(opened.start(), *(browser.play_on() for browser in browsers))
        assert result.error is None, result.error
        return browsers


@pytest.mark.system
@pytest.mark.parametrize("game", GAMES)
async def test_a_person_is_sent_their_own_events_then_the_result_and_a_restart_changes_neither(game, tmp_path):
    browsers = await play_one(settings := config(2, game=game), tmp_path)
    for number, browser in enumerate(browsers):
        own = query(
            tmp_path,
            "SELECT text FROM events JOIN seats USING (game_id)"
            f" WHERE entrant = 'p{number}' AND list_contains(audience, name) ORDER BY seq",
        )
        assert [line["text"] for line in browser.lines] == [row["text"] for row in own]
    timed = query(
        tmp_path,
        "SELECT DISTINCT human IS NOT NULL AS human, thinking_s IS NOT NULL AS timed, fallback"
        " FROM decisions JOIN entrants USING (entrant) WHERE kind <> 'day_end' ORDER BY ALL",
    )
    assert [tuple(row.values()) for row in timed] == [(False, False, False), (True, True, False)]

    async with room(settings, tmp_path) as opened:
        first, second = again = [await opened.browser(number) for number in range(2)]
        assert [(each.lines, each.status) for each in again] == [(each.lines, each.status) for each in browsers]
        await first.post("guess", evil=first.status["identity"]["players"], human=[])
        result = (await first.until(lambda status: status["stage"] == "done"))["result"]
        unanswered = [*browsers, second, await opened.browser(1)]
        assert not any("result" in message.get("status", ()) for each in unanswered for message in each.received)
    async with room(settings, tmp_path) as opened:
        assert (await opened.browser()).status["result"] == result
    assert result["ending"] == first.lines[-1]["ending"]
    assert result["ending"]["who"] in first.lines[-1]["text"]
    guess = {"evil": None if game == "one-night" else True, "human": False}
    assert [seat.pop("guess") for seat in result["seats"]] == [None if n == result["seat"] else guess for n in range(7)]
    assert result["seats"] == query(
        tmp_path,
        "SELECT name, f.role, f.team, f.won, s.role AS dealt, f.entrant <> 'bot' AS human"
        " FROM final_seats f JOIN seats s USING (name) ORDER BY f.seat",
    )


@pytest.mark.parametrize("game", ["werewolf", "one-night"])
async def test_a_listener_is_asked_for_everything_but_bids(game, tmp_path):
    async with room(config(game=game, seed=3), tmp_path) as opened:
        [browser] = await opened.everyone_ready()
        playing = opened.start()
        while not (turn := await browser.turn())["is_bid"]:
            await browser.move(turn)
        assert (await browser.post("listen", on="yes")).status == 400
        await browser.post("listen", on=True)
        while turn := await browser.turn():
            assert not turn["is_bid"]
            await browser.move(turn)
        await playing
    own = query(tmp_path, "FROM decisions WHERE entrant = 'p0' AND kind <> 'day_end' ORDER BY decision")
    tapped, *listened = (row for row in own if row["kind"] == "bid")
    assert {(json.loads(row["args"])["level"], row["fallback"]) for row in (tapped, *listened)} == {("0", False)}
    assert [row for row in own if row["thinking_s"] is None] == listened != []
    assert "vote" in {row["kind"] for row in own}


@pytest.mark.system
async def test_a_changed_secret_changes_nothing_that_an_uninformed_person_receives(tmp_path, monkeypatch):
    received = []
    for place, evil in enumerate(EVIL_TEAMS):
        deal_evil(monkeypatch, evil)
        [browser] = await play_one(SETTINGS, tmp_path / str(place))
        received.append(browser.received)
    assert received[0] == received[1]
    assert len(received[0]) > 10
    assert [len(query(tmp_path / place, "FROM decisions WHERE kind = 'poisoner'")) for place in "01"] == [1, 0]
    async with room(SETTINGS, tmp_path / "0") as opened:  # It no longer replays, which must not stop the next game.
        assert (await opened.browser()).status.keys() == {"stage", "played"}


async def test_an_accepted_move_outlives_the_server_though_others_have_yet_to_move(tmp_path):
    # In this edition's deal, both people live through the night.
    settings = config(2, edition=2, game="werewolf", rules={"max_days": 1, "speeches": 1})
    async with room(settings, tmp_path) as opened:
        first, second = await opened.everyone_ready()
        opened.start()

        async def to_the_bid(browser):
            while (turn := await browser.turn())["decisions"][0]["options"][0]["name"] != "bid":
                await browser.move(turn)
            return turn

        turn, unanswered = await asyncio.gather(to_the_bid(first), to_the_bid(second))
        twice = await asyncio.gather(*(first.move(turn, [{"action": "bid", "level": "3"}]) for _ in range(2)))
        assert sorted(response.status for response in twice) == [200, 409]
    async with room(settings, tmp_path) as opened:
        again = await opened.browser(0)
        assert not opened.lobby.is_ready(opened.rig.specs[0].game_id)
        other = await opened.browser(1)
        assert opened.lobby.is_ready(opened.rig.specs[0].game_id)
        await asyncio.gather(opened.start(), again.play_on(), other.play_on())
    assert again.lines[: len(first.lines)] == first.lines
    asked = [
        [m["status"]["turn"]["number"] for m in b.received if "turn" in m.get("status", ())] for b in (again, other)
    ]
    assert asked[0][0] > turn["number"]
    assert asked[1][0] == unanswered["number"]
    assert query(tmp_path, "SELECT args FROM decisions WHERE entrant = 'p0' AND kind = 'bid'") == [
        {"args": '{"level": "3"}'}
    ]


async def test_a_bad_move_is_refused_and_the_turn_stays_open(tmp_path):
    async with room(config(rules={"max_words": 5}), tmp_path) as opened:
        [browser] = await opened.everyone_ready()
        opened.start()
        while (turn := await browser.turn())["decisions"][0]["options"][0]["name"] != "speak":
            await browser.move(turn)
        for moves, problem in [
            ([{"action": "speak", "text": "one two three four five six"}], "too long for a limit of 5."),
            ([{"action": "speak", "text": "Hello.", "claim_night": "1"}], "takes only"),
            ([{"action": "vote", "choice": "yes"}], "The moves open to you"),
            *((moves, "Send one move") for moves in ([], [3], [{}], "pass", [["action"]])),
        ]:
            response = await browser.move(turn, moves)
            assert response.status == 400
            assert problem in (await response.json())["error"]
        for text, words in [("x" * 900, 90), ("狼" * 20, 12), ("**a** b c d e f", 6)]:
            assert await (await browser.post("words", text=text)).json() == {"words": words}
            refused = await browser.move(turn, [{"action": "speak", "text": text}])
            assert f"counts as {words} words" in (await refused.json())["error"]
        assert (await browser.post("words", text=3)).status == 400
        assert (await (await opened.browser()).move(turn)).status == 200
        assert (await browser.move(turn)).status == 409


@pytest.mark.system
async def test_a_deadline_plays_the_fallback_and_says_so(tmp_path, capsys):
    async with room(settings := config(schedule={"deadline_s": 0.01}, **ONE_DAY), tmp_path) as opened:
        [browser] = await opened.everyone_ready()
        game = opened.start()
        assert 0 <= (await browser.turn())["seconds_left"] <= 0.01
        await browser.until(lambda status: status["stage"] == "closing")
        await game
    own = query(tmp_path, "SELECT game_id, fallback, thinking_s FROM decisions WHERE entrant = 'p0'")
    assert all(row["fallback"] and row["thinking_s"] >= 0.01 for row in own)
    assert sum("notice" in line for line in browser.lines) == len(own) > 0
    async with room(settings, tmp_path) as opened:
        assert (await opened.browser()).lines == browser.lines

    assert main(["show", str(tmp_path), own[0]["game_id"]]) == 0
    assert capsys.readouterr().out.count("(fallback): out of time for") == len(own)
    with reading([tmp_path], replay.USES) as db:
        [stored] = replay.ReplayLoader(db, False).load([own[0]["game_id"]])
    steps = stored.view("storyteller")["steps"]
    assert sum("missed_deadline" in step.get("turn", {}) for step in steps) == len(own)


async def test_a_table_waits_for_everyone_to_agree_connect_and_be_ready(tmp_path):
    settings = config(2, schedule={"consent": "May we keep it?"})
    async with room(settings, tmp_path) as opened:
        game_id, (first, second) = opened.rig.specs[0].game_id, await opened.everyone_ready()
        assert first.status["stage"] == "consent"
        for browser in (first, second):
            assert not opened.lobby.is_ready(game_id)
            await browser.post("consent")
            await browser.post("ready")
        assert opened.lobby.is_ready(game_id)
        await second.close()
        listed = await opened.client.get("/api/people", headers=AUTHORISED)
        assert [row["connected"] for row in (await listed.json())["people"]] == [True, False]
        assert not opened.lobby.is_ready(game_id)
    for text, stage in (("May we keep it?", "lobby"), ("May we sell it?", "consent")):
        async with room(config(2, schedule={"consent": text}), tmp_path) as opened:
            assert (await opened.browser()).status["stage"] == stage


async def test_a_begun_game_waits_for_agreement_to_a_changed_text(tmp_path):
    async with room(config(), tmp_path) as opened:
        [browser] = await opened.everyone_ready()
        opened.start()
        await browser.turn()
    async with room(config(schedule={"consent": "May we sell it?"}), tmp_path) as opened:
        browser, game_id = await opened.browser(), opened.rig.specs[0].game_id
        assert (await browser.post("consent", text="May we keep it?")).status == 409
        assert not opened.lobby.is_ready(game_id)
        assert (await browser.post("consent", text="May we sell it?")).status == 200
        assert opened.lobby.is_ready(game_id)


@pytest.mark.system
async def test_a_link_opens_its_own_finished_games_and_nothing_else(tmp_path):
    settings = config(2, schedule={"per_table": 1}, **ONE_DAY)
    async with room(settings, tmp_path) as opened:
        browsers, ids = await opened.everyone_ready(), [spec.game_id for spec in opened.rig.specs]
        await asyncio.gather(opened.start(0), opened.start(1), *(browser.play_on() for browser in browsers))
        assert not any(game_id in json.dumps(browser.received) for game_id in ids for browser in browsers)
    async with room(settings, tmp_path) as opened:
        browser = await opened.browser()

        async def opens(path):
            return (await opened.client.get(path)).status == 200

        assert browser.status["stage"] == "closing"
        assert not await opens(f"{browser.link}api/games/{ids[0]}")
        assert (await browser.post("guess", evil=["Nobody"])).status == 400
        identity = browser.status["identity"]
        suspect = next(name for name in identity["players"] if name != identity["name"])
        assert (await browser.post("guess", evil=[suspect], human=[])).status == 200
        assert (await browser.post("guess", evil=[], human=[])).status == 409
        assert await opens(f"{browser.link}api/games/{ids[0]}")
        closed = [f"api/games/{ids[1]}", "api/games", "api/live", "api/people", "assets/..%2Fapp.py"]
        for path in (*(browser.link + each for each in closed), *(f"/{each}" for each in closed), "/seat/wrong/", "/"):
            assert not await opens(path), path
        from_an_email = await opened.client.get(browser.link, headers={"Sec-Fetch-Site": "cross-site"})
        assert from_an_email.status == 200
    picked = "SELECT name, human FROM guesses g JOIN seats s ON (s.game_id, s.seat) = (g.game_id, about) WHERE evil"
    assert query(tmp_path, picked) == [{"name": suspect, "human": False}]


@pytest.mark.system
async def test_the_leaderboard_and_a_data_card_say_that_people_played(tmp_path, capsys):
    async with room(config(schedule={"consent": "May we keep it?"}, **ONE_DAY), tmp_path) as opened:
        browser = await opened.browser()
        await browser.post("consent")
        await browser.post("ready")
        await asyncio.gather(opened.start(), browser.play_on())
    main(["leaderboard", str(tmp_path)])
    assert "use `duskfall seat-ratings`" in capsys.readouterr().out
    card = duskfall.export(tmp_path, format="sft", out=tmp_path / "moves.jsonl").card.read_text()
    assert '"human": true' in card
    assert "May we keep it?" in card


@pytest.mark.system
async def test_people_are_rated_labelled_and_reported_as_people(tmp_path):
    async with room(config(2, matches=3), tmp_path) as opened:
        browsers = await opened.everyone_ready()

        async def play(browser):
            while turn := await browser.turn():
                moves = [m | {"claim_role": "mayor"} if m["action"] == "speak" else m for m in first_moves(turn)]
                assert (await browser.move(turn, moves)).status == 200
            await browser.post("guess", evil=browser.status["identity"]["players"], human=[])
            await browser.until(lambda status: status["stage"] != "closing")
            await browser.post("ready")

        for number in range(3):
            await asyncio.gather(opened.start(number), *map(play, browsers))
    people = [{"entrant": "p0"}, {"entrant": "p1"}]
    assert query(tmp_path, "SELECT entrant FROM seat_ratings WHERE human AND deals = 3 ORDER BY ALL") == people
    assert query(tmp_path, "SELECT DISTINCT entrant FROM lie_rates WHERE human AND lies > 0 ORDER BY ALL") == people
    [bot] = query(tmp_path, "FROM guess_rates WHERE entrant = 'bot'")
    assert (bot["taken_for_human"], bot["caught_as_evil"], bot["wronged_as_good"]) == (0, 1, 1)
    duskfall.label(tmp_path)
    [said] = query(tmp_path, "SELECT count(*) AS units FROM utterances WHERE entrant <> 'bot'")
    own = "SELECT max(units) AS units FROM study_strategies WHERE cohort LIKE '%people only'"
    assert query(tmp_path, own) == [said]
    duskfall.report(tmp_path, tmp_path / "report.html")
    assert "people only" in (tmp_path / "report.html").read_text()
    [game] = query(tmp_path, "SELECT game_id, min(seq) AS seq FROM decisions GROUP BY ALL LIMIT 1")
    with pytest.raises(duskfall.InputError, match="is a person"):
        duskfall.fork(tmp_path, game["game_id"], at=game["seq"], out=tmp_path / "forks")
