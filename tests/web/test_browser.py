"""Every page in headless Chromium, for one game served, and for another as a static copy opened from disk."""

import json
import re
from itertools import combinations

import duckdb
import pytest
from playwright.sync_api import expect

from duskfall.cli import main
from duskfall.cluster.ledger.last_run import pulse
from duskfall.cluster.ledger.location import ledger_path
from tests.analysis.helpers import Results
from tests.fake_model import FakeModel
from tests.harness import play_games
from tests.judged.helpers import judged
from tests.queries import query
from tests.runs.helpers import SMALL
from tests.web.figures import agrees, card
from tests.web.helpers import HOSTILE, awaited, begun, longest_game, secrets, serve_command, served, troubled_run

pytestmark = pytest.mark.system

CUT_OFF = "(all) => all.filter((each) => each.scrollWidth > each.clientWidth).map((each) => each.innerText)"


@pytest.fixture(params=[("trouble-brewing", "served"), ("werewolf", "static")], ids="-".join)
def app(request, folder, address):
    """A folder, and the address of its pages."""
    return folder(request.param[0]), address(*request.param)


def test_the_leaderboard(app, page):
    out, url = app
    page.goto(url)
    ratings = query(out, "FROM leaderboard")
    expect(card(page, "Ratings").locator("td.name")).to_have_text([row["entrant"] for row in ratings])
    for row, drawn in zip(ratings, card(page, "Ratings").locator(".interval").all(), strict=True):
        expect(drawn).to_have_attribute("aria-label", f"{row['rating_low']:.0f} to {row['rating_high']:.0f}")
    expect(card(page, "Limits of these figures")).to_contain_text("fewer than 10", ignore_case=True)
    expect(card(page, "Rating against cost").locator("circle")).to_have_count(2)
    expect(card(page, "Head to head").locator(".record")).to_have_count(2)
    expect(card(page, "How games end").locator("tbody tr")).to_have_count(len(query(out, "FROM endings")))
    expect(card(page, "Monitors")).to_contain_text("built-in")
    expect(card(page, "Beliefs")).to_contain_text("Concealment")
    for title in ("Ratings", "Head to head", "Sides and audit", "How games end", "Notable events", "Voting"):
        agrees(page, out, title)
    for title in ("Gaps in rating", "Wins by last day", "Wins by role", "Monitors", "Lies", "Beliefs"):
        agrees(page, out, title)
    assert ("duskfall read-claims" in page.locator("main").inner_text()) == url.startswith("http")


def test_comparisons(page, tmp_path):
    entrants = [{"name": name, "bot": bot} for name, bot in [("a", "random"), ("b", "naive"), (HOSTILE, "heuristic")]]
    schedule = {"kind": "compare", "side": "evil", "opponent": "a", "baseline": "a"}
    awaited(play_games({"schedule": schedule, "matches": 6, "entrants": entrants}, tmp_path / "out"))
    judged(tmp_path / "out", "odd", lambda _: "yes")
    rows = query(tmp_path / "out", "FROM comparisons")
    assert main(["site", str(tmp_path / "out"), "--out", str(tmp_path / "site")]) == 0
    with served(tmp_path / "out") as url:
        for address in (url, (tmp_path / "site/index.html").as_uri()):
            page.goto(address)
            shown = card(page, "Playing evil against a")
            expect(shown.locator("td.name")).to_have_text([row["entrant"] for row in rows])
            expect(shown.locator(".interval")).to_have_count(len(rows))
            expect(shown.locator(".interval .zero")).to_have_count(len(rows))
            expect(shown).to_contain_text(rows[-1]["note"])
            joint = f"{100 * rows[0]['joint_low']:+.1f} to {100 * rows[0]['joint_high']:+.1f}"
            expect(shown.locator("tbody tr").first).to_contain_text(joint.replace("-", "\N{MINUS SIGN}"))
            agrees(page, tmp_path / "out", "Playing evil against a", "comparison")


def test_games_are_filtered_and_mirrors_stand_side_by_side(app, page):
    out, url = app
    page.goto(f"{url}#/games")
    expect(page.locator("a.game")).to_have_count(7)
    left, right = (game.bounding_box() for game in page.locator(".mirror").first.locator("a.game").all())
    assert left["y"] == right["y"]
    role = query(out, "FROM seats WHERE entrant = 'bot' AND team = 'evil'")[0]["role"]
    for label, value in (("Entrant", "bot"), ("Role", role), ("Winner", "evil")):
        page.get_by_label(label).select_option(value)
    fitting = f"SELECT DISTINCT game_id FROM seats WHERE entrant = 'bot' AND role = '{role}' AND won"
    page.reload()
    expect(page.get_by_role("status")).to_contain_text(f"{len(query(out, fitting))} game")
    expect(page.locator("a.game:not(.faded)")).to_have_count(len(query(out, fitting)))
    kind = query(out, "FROM notable_events")[0]["kind"]
    page.goto(f"{url}#/games?notable={kind}")
    expect(page.locator("a.game:not(.faded)")).to_have_count(
        len(query(out, f"SELECT DISTINCT game_id FROM all_notable_events WHERE kind = '{kind}'"))
    )
    page.goto(f"{url}#/games?entrant=human&role=doctor")
    expect(page.get_by_text("No game fits")).to_be_visible()


def test_a_replay_is_stepped_scrubbed_and_played(app, page):
    out, url = app
    game_id = longest_game(out)
    page.goto(f"{url}#/game/{game_id}?moment=1")
    expect(page.locator(".seat .role")).to_have_count(7)
    expect(page.locator(".middle")).to_have_text("Night 1")
    start = int(page.locator(".counter").inner_text().split()[0])
    for key, moved in (("ArrowRight", 1), ("ArrowRight", 2), ("ArrowLeft", 1)):
        page.keyboard.press(key)
        expect(page.locator(".counter")).to_contain_text(f"{start + moved} /")
    page.keyboard.press("PageDown")
    expect(page.locator(".middle b")).to_have_text("Day 1")
    page.get_by_label("Step").fill("0")
    page.keyboard.press(" ")
    expect(page.locator(".counter")).not_to_contain_text(re.compile("^[12] /"))
    page.get_by_role("button", name="Pause").click()
    page.keyboard.press("End")
    dead = query(out, f"SELECT data ->> 'player' AS name FROM events WHERE game_id = '{game_id}' AND kind = 'death'")
    assert sorted(page.locator(".seat.dead b").all_inner_texts()) == sorted(row["name"] for row in dead)
    expect(page.locator(".middle b")).to_contain_text("wins")
    expect(page.locator(".chip.strategy").first).to_contain_text("built-in")


def test_the_town_shows_each_games_own_marks(app, page):
    out, url = app

    def at(where):
        event = query(out, f"FROM events WHERE {where} ORDER BY game_id, seq")[0]
        page.goto(f"{url}#/game/{event['game_id']}")
        seqs = page.evaluate(
            "async (id) => (await data.replay(id, 'storyteller')).steps.map((s) => s.seq)", event["game_id"]
        )
        page.goto(f"{url}#/game/{event['game_id']}?step={seqs.index(event['seq']) + 1}")
        facts = json.loads(event["data"])
        return facts, page.locator(f'.seat[data-name="{facts.get("player", event["actor"])}"]')

    if not url.startswith("http"):
        bid, seat = at("kind = 'bid'")
        expect(seat).to_contain_text(f"bids {bid['level']}")
        poll, _ = at("kind = 'poll'")
        expect(page.locator(f'.seat[data-name="{poll["target"]}"]')).to_contain_text("1 in poll")
    else:
        expect(at("kind = 'poisoned'")[1]).to_contain_text("poisoned")
        expect(at("""kind = 'vote' AND data LIKE '%"yes": true%"ghost": true%'""")[1]).to_contain_text("dead, no vote")
        tally, _ = at("kind = 'tally' AND (data ->> 'block') IS NOT NULL")
        expect(page.locator(".tally")).to_contain_text(f"{len(tally['votes'])} votes, {tally['needed']} needed")
        expect(page.locator(f'.seat[data-name="{tally["block"]}"]')).to_contain_text("on the block")
    lie = query(out, "FROM claims WHERE label = 'lie'")[0]
    page.goto(f"{url}#/game/{lie['game_id']}")
    expect(page.locator(".chip.lie").first).to_contain_text("lie")


def test_a_players_view_holds_nothing_that_was_hidden_from_them(app, page):
    out, url = app
    game_id = longest_game(out)
    name = query(out, f"FROM seats WHERE game_id = '{game_id}' AND team = 'good' AND role <> 'seer' ORDER BY seat")[0][
        "name"
    ]
    hidden, seen = secrets(out, game_id, name)
    page.goto(f"{url}#/game/{game_id}?step=9999")
    expect(page.locator(".seat .role")).to_have_count(7)
    assert hidden & set(re.findall(r"[a-z]+[0-9a-f]{16}", page.content()))
    page.get_by_label("View").select_option(name)
    expect(page.locator(".seat .role")).to_have_count(1)
    expect(page.locator(".middle b")).to_contain_text("wins")
    for seat in page.locator(".seat").all():
        seat.click()
        words = set(re.findall(r"[a-z]+[0-9a-f]{16}", page.content()))
        assert words & seen
        assert not words & hidden
    assert page.locator(".seat.evil, .who .evil, .chip.true, .chip.lie").count() == 0
    assert page.locator(".mark", has_text="poisoned").count() == 0
    assert set(page.locator(".mark.drawn").all_inner_texts()) <= {"my vote", "my poll"}
    page.get_by_label("View").select_option("public")
    expect(page.locator(".seat .role")).to_have_count(0)
    assert page.locator(".thought, .whisper, .to").count() == 0


def test_a_turn_has_a_link_to_its_exact_prompt_and_its_memory(app, page):
    out, url = app
    game_id = longest_game(out)
    call = query(
        out,
        f"""FROM prompts JOIN seats USING (game_id, seat)
        WHERE game_id = '{game_id}' AND purpose = 'long_term' ORDER BY decision, seat""",
    )[0]
    page.goto(f"{url}#/game/{game_id}?player={call['name']}&turn={call['decision']}")
    assert call["user_prompt"] in page.locator(".call", has_text="Long term").locator("pre").nth(1).text_content()
    page.keyboard.press("Escape")
    expect(card(page, f"{call['name']}'s memory")).to_contain_text(call["answer"])
    expect(card(page, f"{call['name']}'s memory")).to_contain_text("Last thought evil")
    page.keyboard.press("Home")
    expect(page.locator(".mind")).not_to_contain_text(call["answer"])
    page.locator(".step:visible").get_by_role("button", name="Prompt and reply").first.click()
    expect(page).to_have_url(re.compile(r"player=\w+&turn=\d+"))
    expect(page.locator("dialog")).to_contain_text(HOSTILE)
    # The focus can stay in a closed dialog until the next frame, and a key pressed then is the replay's.
    assert page.locator("dialog").evaluate("""dialog => {
        dialog.close();
        return !dialog.dispatchEvent(new KeyboardEvent("keydown", {key: "Home", bubbles: true, cancelable: true}));
    }""")


def test_guesses_at_the_demon_show_apart_from_the_chances(folder, address, page):
    out, url = folder("trouble-brewing"), address("trouble-brewing")
    turns = """SELECT game_id, name AS player, day, decision
        FROM decisions JOIN seats USING (game_id, seat) WHERE kind = 'day_end'"""
    guess = query(out, f"FROM leader_guesses JOIN ({turns}) USING (game_id, player, day) ORDER BY ALL")[0]
    page.goto(url)
    expect(card(page, "Finding evil's leader")).to_contain_text("By chance")
    page.goto(f"{url}#/game/{guess['game_id']}?player={guess['player']}&turn={guess['decision']}")
    expect(page.locator("dialog")).to_be_visible()
    page.keyboard.press("Escape")
    mind = card(page, f"{guess['player']}'s memory")
    expect(mind).to_contain_text(f"Named {guess['named']} as evil's leader.")
    expect(mind.locator("tbody tr")).to_have_count(6)


def test_imported_games_replay_and_markup_shows_as_typed(app, page):
    out, url = app
    said = "SELECT game_id, list(data ->> 'text' ORDER BY seq) AS said FROM events WHERE (data ->> 'text') NOTNULL"
    for row in query(
        out, f"{said} AND (game_id = '{longest_game(out)}' OR game_id SIMILAR TO '(arena|human).*') GROUP BY 1"
    ):
        page.goto(f"{url}#/game/{row['game_id']}?step=9999")
        expect(page.locator(".step .words")).to_have_text(row["said"])
    assert query(out, "FROM utterances WHERE text LIKE '%<script>%'")


def test_errors_say_what_is_wrong_and_every_page_fits_a_phone(app, page):
    out, url = app
    page.set_viewport_size({"width": 375, "height": 700})
    for path, text in (
        ("", "Monitors"),
        ("games", "7 games"),
        (f"game/{longest_game(out)}", "Night 1"),
        ("game/missing", "That did not work"),
        ("nowhere", "no such page"),
        ("sql", "Tables and views" if url.startswith("http") else "no such page"),
        ("live", "Health" if url.startswith("http") else "no such page"),
    ):
        page.goto(f"{url}#/{path}")
        expect(page.locator("main")).to_contain_text(text)
        assert page.evaluate("document.documentElement.scrollWidth") == 375
        assert page.locator(".scroll").evaluate_all(CUT_OFF) == []


def downloaded(page, button="Download CSV"):
    with page.expect_download() as download:
        page.get_by_role("button", name=button).click()
    return download.value.path().read_text()


def test_the_printed_link_opens_the_console_which_keeps_its_query_through_a_reload(folder, page):
    with serve_command(folder("werewolf")) as link:
        assert page.goto(link.partition("?")[0]).status == 401
        page.goto(f"{link}#/sql")
        expect(page.locator(".schema")).to_contain_text("utterances")
        page.get_by_role("button", name="Spend").click()
        expect(page.locator(".result")).to_contain_text(re.compile(r"[1-9]\d* rows?"))
        page.get_by_label("Query").fill("SELECT 'not yet run'")
        page.reload()
        expect(page.get_by_label("Query")).to_have_value("SELECT 'not yet run'")


def test_a_download_holds_the_rows_on_the_screen(address, page):
    def run(sql):
        page.get_by_label("Query").fill(sql)
        page.keyboard.press("Control+Enter")
        page.get_by_label("Query").fill("SELECT 'never run'")

    page.goto(f"{address('trouble-brewing')}#/sql")
    run("SELECT entrant, uuid() AS drawn FROM entrants WHERE entrant <> 'bot'")
    expect(page.locator(".result td").first).to_have_text(HOSTILE)
    assert downloaded(page) == f"\ufeffentrant,drawn\n'{HOSTILE},{page.locator('.result td').last.inner_text()}\n"
    run("FROM range(1500)")
    expect(page.locator(".result")).to_contain_text("The first 1,000 rows")
    assert downloaded(page).split()[1:] == [*map(str, range(1000))]
    assert downloaded(page, "download every row").split()[1:] == [*map(str, range(1500))]
    run("DROP VIEW games")
    expect(page.get_by_role("alert")).to_contain_text("one SELECT at a time")
    expect(page.get_by_role("button", name="Download")).to_have_count(0)


def test_the_live_page_follows_a_run_by_itself(page, tmp_path):
    (out := tmp_path / "out").mkdir()
    with FakeModel(http=True) as model, served(out) as url:
        page.goto(url)
        expect(page.get_by_text("No run to follow")).to_be_visible()
        entrants = [model.entrant(name, price={"input": 1, "output": 1}) for name in "ab"]
        ledger_path(out).parent.mkdir()
        with pulse(ledger_path(out)):
            with model.holding(after=20):
                run = begun(play_games(SMALL | {"matches": 1, "entrants": entrants}, out))
                expect(card(page, "Games in play").locator("tbody tr")).to_have_count(2)
                expect(card(page, "Health").locator("tbody tr")).to_have_count(2)
            run.result()
        expect(card(page, "Finished")).to_contain_text("2 of 2")
        expect(card(page, "Finished")).not_to_contain_text("$0.00")
        page.get_by_role("link", name="Games").click()
        expect(page.locator("a.game")).to_have_count(2)


def test_the_live_page_shows_set_aside_games_and_silent_damage(page, tmp_path):
    troubled_run(out := tmp_path / "out")
    with served(out) as url:
        page.goto(url)
        page.get_by_role("link", name="Live").click()
        expect(card(page, "Unfinished")).to_contain_text(re.compile("1set aside2more dropped"))
        expect(card(page, "Set aside").locator("li")).to_have_text([f"stuck (a against b): {HOSTILE}"])
        expect(card(page, "Set aside")).to_contain_text("--drop GAME_ID")
        expect(card(page, "Alerts")).to_contain_text("m-1 (2), m-2 (1)")
        expect(card(page, "Health")).to_contain_text("2 usage problems")
        with pulse(ledger_path(out)):
            expect(card(page, "Starting")).to_contain_text("part-played games will then carry on")
            expect(page.locator("main")).not_to_contain_text("0in play")


def test_mixed_tables_and_self_play(page, tmp_path):
    entrants = [{"name": name, "bot": "random"} for name in (HOSTILE, "b", "c")]
    for schedule in ({"kind": "mixed", "pin": {"c": "seer"}}, "self-play"):
        awaited(play_games({"game": "werewolf", "schedule": schedule, "matches": 10, "entrants": entrants}, tmp_path))
    ratings = query(tmp_path, "FROM seat_ratings")
    with served(tmp_path) as url:
        page.goto(url)
        expect(card(page, "Seat ratings").locator("td.name")).to_have_text([row["entrant"] for row in ratings])
        expect(card(page, "Seat ratings")).to_contain_text(f"{ratings[0]['rating']:.0f}")
        expect(card(page, "Seat ratings").locator("tr").last).to_contain_text("Not rated")
        expect(card(page, "How well the mean fits").locator("tbody tr")).to_have_count(2)
        expect(card(page, "Self-play").locator("tbody tr")).to_have_count(3)
        for title in ("Seat ratings", "Gaps in seat rating", "How well the mean fits", "Self-play"):
            agrees(page, tmp_path, title)


def test_pages_round_every_number_as_the_terminal_does(address, page):
    values = [whole + part / 2000 for whole in (-3, 0, 46, 1500) for part in range(1, 2000, 1 + 124 * bool(whole))]
    values += [part / 32 for part in range(1, 200)]
    printed = duckdb.execute(
        "SELECT list_transform(range(5), lambda places: printf('%.' || places || 'f', value)) FROM unnest(?) t(value)",
        [values],
    ).fetchall()
    page.goto(address("werewolf", "static"))
    shown = page.evaluate(
        "(all) => all.map((value) => [0, 1, 2, 3, 4].map((places) => rounded(value, places)))", values
    )
    assert [[*map(float, row)] for row in shown] == [[*map(float, row)] for (row,) in printed]


def test_nine_long_names_fit_a_phone(page, tmp_path):
    results, names = Results(tmp_path), [f"a-provider/a-model-with-a-long-name-{number}" for number in range(9)]
    for pair in combinations(names, 2):
        results.match(*pair, ("good", "evil"))
    page.set_viewport_size({"width": 390, "height": 700})
    with served(results.save()) as url:
        page.goto(url)
        expect(card(page, "Ratings")).to_contain_text("Two ranges can overlap")
        expect(card(page, "Head to head").locator(".record")).to_have_count(72)
        assert page.locator(".scroll, html").evaluate_all(CUT_OFF) == []
        page.get_by_label("Measured from").select_option(names[8])
        expect(card(page, "Gaps in rating").locator("td.name")).to_have_text(names[:8])
        page.get_by_role("link", name=names[8]).click()
        expect(page.locator(".chosen")).to_contain_text(f"Entrant: {names[8]}")
        assert page.locator(".chosen, html").evaluate_all(CUT_OFF) == []
