"""`duskfall play` in a real browser."""

import json
import socket

import pytest
from aiohttp import ClientSession, TCPConnector
from playwright.sync_api import expect

import duskfall
from duskfall.config.tournament import load_config
from duskfall.engine.env import Env
from tests.fake_model import Answer, FakeModel, play
from tests.people.helpers import Browser, config, room
from tests.people.secrets import EVIL_TEAMS, SETTINGS, deal_evil
from tests.queries import query
from tests.runs.helpers import NO_RAY, command, until
from tests.web.helpers import HOSTILE, awaited, begun, entered
from tests.web.people import FORM, Hosted, asked, press, seated, tab_to, take_turn, tls_proxy, type_turn

pytestmark = pytest.mark.system

PHONE = {"width": 360, "height": 700}


def play_to_the_end(page):
    while page.wait_for_selector(FORM) and asked(page) == "Your turn":
        assert page.evaluate("document.querySelector('.talk-panel').scrollWidth <= innerWidth")
        take_turn(page, HOSTILE)


def test_one_person_plays_among_bots_with_no_config_and_is_not_asked_to_guess_what_they_were_shown(page, tmp_path):
    page.set_viewport_size(PHONE)
    with Hosted(tmp_path, None, "--game", "one-night", program=NO_RAY) as hosted:
        page.goto(*hosted.links.values())
        page.get_by_role("button", name="I am ready").press("Enter")
        page.get_by_role("button", name="Notes").click()
        page.get_by_label("Notes", exact=True).fill("Trust nobody.")
        page.reload()
        expect(page.get_by_label("Notes", exact=True)).to_have_value("Trust nobody.")
        expect(page.get_by_text("The cards are turned over")).to_have_count(0)
        play_to_the_end(page)
        expect(page.locator(".talk").get_by_text("The cards are turned over")).to_be_visible()
        expect(page.get_by_text("Who do you think was evil?")).to_have_count(0)
        page.get_by_role("button", name="Continue").click()
        expect(page.locator(".outcome tbody tr")).to_have_count(8)
        expect(page.get_by_text("Your guess")).to_have_count(0)
        page.goto(page.locator(".replays a").evaluate("link => link.href"))
        expect(page.locator(".seat .role")).to_have_count(8)
        expect(page.locator("#top nav a")).to_have_count(0)
        page.locator(".step", has_text="Day breaks").click()
        expect(page.locator(".centre-cards span")).to_have_count(3)
        expect(page.locator(".centre-cards .down")).to_have_count(0)
    assert hosted.process.returncode == 3
    assert len(query(hosted.out, "FROM games WHERE schedule = 'people'")) == 1
    assert query(hosted.out, "SELECT count(*) AS asked, count(evil) AS evil FROM guesses") == [{"asked": 7, "evil": 0}]


@pytest.mark.parametrize("game", ["trouble-brewing", "werewolf"])
def test_a_game_is_played_on_a_phone_and_the_closing_answer_outlives_a_reload(game, page, tmp_path):
    page.set_viewport_size(PHONE)
    rules = {"max_days": 1} | ({"speeches": 2, "polls": True} if game == "werewolf" else {"discussion_rounds": 1})
    with seated(page, config(game=game, rules=rules), tmp_path):
        play_to_the_end(page)
        expect(page.locator(".talk .step").last).to_be_in_viewport(ratio=1)
        expect(page.locator(".talk .step").last).to_contain_text("wins. ")
        (suspect := page.get_by_role("checkbox").first).check()
        name = suspect.get_attribute("value")
        page.reload()
        page.get_by_role("button", name="Send my answer").click()
        expect(page.get_by_text("You have played all of your games")).to_be_visible()
    [picked] = query(tmp_path, "SELECT name, team FROM guesses JOIN seats s ON about = s.seat WHERE evil")
    [own] = query(tmp_path, "SELECT won, winner FROM seats JOIN games USING (game_id) WHERE entrant = 'p0'")
    heading = page.get_by_role("heading", name="You won" if own["won"] else "You lost" if own["winner"] else "Nobody")
    expect(heading).to_be_in_viewport()
    assert picked["name"] == name
    expect(page.get_by_role("row", name=name)).to_contain_text("right" if picked["team"] == "evil" else "wrong")


def test_three_people_and_a_model_play_through_a_reload_and_a_killed_server(browser, tmp_path):
    pages, accepted = [browser.new_page(viewport=PHONE) for _ in range(3)], []

    def play(turns):
        """Whoever is asked takes a turn, so many times or until the game is over."""
        for _ in range(turns):
            until(lambda: "Your turn" in (headings := [*map(asked, pages)]) or all(headings))
            if not (page := next((each for each in pages if asked(each) == "Your turn"), None)):
                return
            take_turn(page, words := f"Speech {len(accepted)}.")
            accepted.append((pages.index(page), words))

    with FakeModel(http=True) as model:
        schedule = {"consent": "May we keep it?", "pace_s": 0.01}
        rules = {"max_days": 1, "discussion_rounds": 1}
        hosted = Hosted(tmp_path, config(3, [model.entrant()], schedule, players=5, rules=rules))
        with hosted:
            for page, link in zip(pages, hosted.links.values(), strict=True):
                page.set_default_timeout(120_000)
                page.goto(link)
                page.get_by_role("button", name="I agree").click()
                page.get_by_role("button", name="I am ready").click()
            organiser = browser.new_page()
            organiser.goto(hosted.organiser)
            expect(organiser.get_by_text("3 of 3 connected")).to_be_visible()
            play(2)
            pages[0].reload()
            play(2)
            hosted.kill()
            expect(pages[1].locator("#offline")).to_be_visible()
            pages[2].goto("about:blank")
        links = hosted.links, hosted.organiser
        with hosted:
            assert (hosted.links, hosted.organiser) == links
            expect(pages[0].get_by_text("This game will carry on once everyone is back")).to_be_visible()
            expect(pages[0].locator(".talk .step").first).to_be_attached()
            pages[1].reload()
            expect(pages[1].get_by_text("Your game will carry on")).to_be_visible()
            organiser.reload()
            expect(organiser.get_by_text("2 of 3 connected")).to_be_visible()
            pages[2].goto(hosted.links["p2"])
            play(1000)
            talks = [page.locator(".talk .step").count() for page in pages]
            for page in pages:
                page.get_by_role("button", name="Send my answer").click()
                expect(page.get_by_text("You have played all of your games")).to_be_visible()
            hosted.wait_for("every game has been played")
    assert hosted.process.returncode == 0
    moves = query(
        hosted.out, "FROM decisions JOIN (SELECT seat, name FROM seats) USING (seat) ORDER BY seq, seat, decision"
    )
    for number, talk in enumerate(talks):
        own = [move for move in moves if move["entrant"] == f"p{number}" and move["kind"] != "day_end"]
        sent = [words for person, words in accepted if person == number]
        assert all(words in move["args"] or "text" not in move["args"] for move, words in zip(own, sent, strict=True))
        assert talk == len(query(hosted.out, f"FROM events WHERE list_contains(audience, '{own[0]['name']}')"))
    assert replayed(hosted.out, moves, rules) == [row["text"] for row in query(hosted.out, "FROM events ORDER BY seq")]
    paid_twice = (
        "FROM calls WHERE outcome = 'ok' QUALIFY count(*) OVER (PARTITION BY seat, decision, purpose, step) > 1"
    )
    assert query(hosted.out, paid_twice) == []


def test_two_tables_of_people_and_models_play_at_once_behind_a_tls_proxy_and_one_uses_only_a_keyboard(
    browser, tmp_path
):
    async def by_script(origin, path):
        """Under a public name, which the browser here cannot look up."""
        named = {"Host": "play.example.org", "Origin": "https://play.example.org"}
        async with ClientSession(origin, headers=named, connector=TCPConnector(ssl=False)) as session:
            seat = await Browser(session, path).connect()
            assert (await session.post(f"{seat.link}api/ready", headers={"Origin": origin})).status == 403
            await seat.post("consent")
            await seat.post("ready")
            await seat.play_on()
            await seat.post("guess", evil=[])
            await seat.until(lambda status: status["stage"] == "done")
            return seat.lines

    schedule = {"per_table": 2, "consent": "May we keep it?", "pace_s": 0.01}
    rules, context = {"max_days": 1, "discussion_rounds": 1}, browser.new_context(ignore_https_errors=True)
    organiser, page, errors = context.new_page(), browser.new_page(ignore_https_errors=True), []
    page.set_default_timeout(120_000)
    page.on("pageerror", lambda error: errors.append(error))
    with (
        FakeModel(http=True) as model,
        Hosted(tmp_path, config(4, [model.entrant()], schedule, players=5, rules=rules)) as hosted,
        tls_proxy(tmp_path, hosted.port) as origin,
    ):
        paths = [link.split("/", 3)[3] for link in hosted.links.values()]
        organiser.goto(f"{origin}/{hosted.organiser.split('/', 3)[3]}")
        expect(organiser.get_by_text("0 of 4 connected")).to_be_visible()
        assert [cookie["secure"] for cookie in context.cookies()] == [True]
        page.goto(f"{origin}/{paths[0]}".rstrip("/"))
        press(page, "I agree")
        press(page, "I am ready")
        neighbour = begun(by_script(origin, paths[1]))
        page.wait_for_selector(FORM)
        # The second table plays its whole game while the first waits for this turn.
        others = [each.result() for each in [begun(by_script(origin, path)) for path in paths[2:]]]
        while page.wait_for_selector(FORM) and asked(page) == "Your turn":
            type_turn(page, "Typed blind.")
        tab_to(page, page.get_by_role("checkbox").first)
        page.keyboard.press("Space")
        press(page, "Send my answer")
        expect(page.locator(".outcome h2")).to_be_focused()
        expect(page.locator(".outcome")).to_contain_text("you found 0 of 1 person")
        tab_to(page, page.get_by_role("link", name="Game 1"))
        with page.context.expect_page() as replay:
            page.keyboard.press("Enter")
        expect(replay.value.locator(".seat .role")).to_have_count(5)
        feeds = [neighbour.result(), *others]
        hosted.wait_for("every game has been played")
    assert (hosted.process.returncode, errors) == (0, [])
    assert ["Typed blind." in json.dumps(lines) for lines in feeds] == [True, False, False]
    for number, lines in enumerate(feeds, 1):
        own = f"FROM events JOIN seats USING (game_id) WHERE entrant = 'p{number}' AND list_contains(audience, name)"
        assert [line["text"] for line in lines] == [row["text"] for row in query(hosted.out, f"{own} ORDER BY seq")]
    tables = "SELECT count(DISTINCT entrant) AS entrants, bool_or(fallback) AS fell FROM decisions GROUP BY game_id"
    assert query(hosted.out, tables) == [{"entrants": 3, "fell": False}] * 2
    assert (tmp_path / "access.log").read_text() == ""


def test_a_game_that_a_failing_model_spoiled_is_not_offered_again(tmp_path):
    async def visit(link, plays):
        async with ClientSession(link.split("/seat/")[0]) as session:
            seat = await Browser(session, link.split("/", 3)[3]).connect()
            if plays:
                await seat.post("ready")
                await seat.play_on()
            return seat.status

    with FakeModel(http=True) as model:
        hosted = Hosted(tmp_path, config(others=[model.entrant()], matches=2), program=NO_RAY)
        with hosted:
            model.answer = lambda _: Answer(text="no move")
            playing = begun(visit(hosted.links["p0"], plays=True))
            assert hosted.process.wait(120) == 3
            hosted.wait_for("failed alike")
            playing.cancel()
        model.answer = play
        with hosted:
            status = awaited(visit(hosted.links["p0"], plays=False))
    assert (status["stage"], status["game"]) == ("lobby", 2)


def test_a_busy_port_gives_one_line_and_makes_no_folder(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as busy:
        refused = command("play", "--port", busy.getsockname()[1], "--out", tmp_path / "new", status=2)
    [line] = refused.stderr.splitlines()
    assert "Give another --port" in line
    assert not (tmp_path / "new").exists()


def replayed(out, moves, rules):
    """The events that the stored moves give, from the stored seed."""
    env = Env(load_config(config(players=5, rules=rules)).protocol.deal(query(out, "FROM games")[0]["seed"]))
    while env.pending:
        step = moves[len(env.moves) :][: len(env.pending)]
        env.step([None if m["fallback"] else duskfall.Action(m["action"], json.loads(m["args"])) for m in step])
    return [event.text for event in env.game.events]


def test_a_changed_secret_changes_nothing_that_the_browser_receives(browser, tmp_path, monkeypatch):
    async def start(opened):
        return opened.start()

    received, racing = [], (".svg", "/words")
    for place, evil in enumerate(EVIL_TEAMS):
        deal_evil(monkeypatch, evil)
        page, frames, responses = browser.new_page(), [], []
        page.on("websocket", lambda feed, frames=frames: feed.on("framereceived", lambda frame: frames.append(frame)))
        page.on("requestfinished", lambda request, responses=responses: responses.append(request.response()))
        with entered(room(SETTINGS, tmp_path / str(place))) as opened:
            page.goto(link := str(opened.client.make_url(f"/seat/{opened.lobby.people[0].token}/")))
            page.get_by_role("button", name="I am ready").click()
            expect(page.get_by_text("Setting the table")).to_be_visible()
            awaited(start(opened))
            play_to_the_end(page)
            page.wait_for_load_state("networkidle")
            bodies = {(r.url.removeprefix(link), r.body()) for r in responses if not r.url.endswith(racing)}
            received.append((frames, bodies))
            page.close()
    assert received[0] == received[1]
    assert len(received[0][0]) > 10
