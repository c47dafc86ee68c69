"""Links lead to the games that their figures count, and the way back loses nothing. In headless Chromium."""

import re

import pytest
from playwright.sync_api import expect

import duskfall
from duskfall.cli import main
from tests.forks.helpers import bots, fork
from tests.harness import play_games
from tests.queries import query, rows
from tests.study.helpers import session, tables, write
from tests.web.figures import card
from tests.web.helpers import awaited, served

pytestmark = pytest.mark.system


async def crowded(root):
    """Folders in which one entrant's name is in two protocols, three schedules, a fork and an import."""
    write(tables(root / "in"), {"game_complete.json": session()})
    duskfall.import_games(root / "in", out := root / "out")
    [(name,)] = rows(out, "SELECT min(entrant) FROM seats WHERE game_id LIKE 'arena%'")
    entrants = [{"name": name, "bot": "heuristic"}, {"name": "other", "bot": "naive"}]
    config = bots("werewolf", entrants=entrants, matches=3)
    await play_games(config, out)
    await play_games(config | {"schedule": "self-play", "matches": 2}, out)
    compare = {"kind": "compare", "side": "evil", "opponent": "other", "baseline": "other"}
    await play_games(config | {"schedule": compare}, root / "compared", games=5)
    await play_games(config | {"players": 7, "matches": 1}, root / "smaller")
    vote, *_ = rows(out, "SELECT game_id, seq FROM decisions WHERE kind = 'vote' AND game_id NOT LIKE 'arena%'")
    await fork(out, vote, root / "forks")
    await play_games(config | {"schedule": "self-play", "matches": 1}, root / "alone")
    duskfall.import_games(root / "in", root / "imported")


@pytest.fixture(scope="session")
def crowd(corpus):
    folders = [corpus.made(crowded) / name for name in ("out", "compared", "smaller", "forks")]
    with served(*folders) as url:
        yield duskfall.connect(*folders), url


def games_listed(page, address):
    page.goto(f"{address.partition('#')[0]}#/nowhere")
    expect(page.get_by_text("no such page")).to_be_visible()
    page.goto(address)
    return int(page.get_by_role("status").filter(has_text=re.compile(r"^\d+ game")).inner_text().split()[0])


def test_every_link_from_a_figure_opens_the_games_that_it_counts(crowd, page):
    db, url = crowd
    counts = {
        "Ratings": "SELECT entrant, games FROM leaderboard",
        "Self-play": "SELECT entrant, games FROM self_play",
        "Wins by role": "SELECT role, games FROM wins_by_role",
        "Notable events": "SELECT description, games_with FROM notable_rates JOIN notable_kinds USING (game, kind)",
    }
    [(protocol,)] = db.sql("SELECT DISTINCT protocol FROM self_play").fetchall()
    pages = [(f"?protocol={protocol}", title, sql) for title, sql in counts.items()]
    pages += [("comparisons", "Playing evil against other", "SELECT entrant, deals FROM comparisons")]
    for path, title, sql in pages:
        only = "measure = 'win_rate'" if path == "comparisons" else f"protocol = '{protocol}'"
        wanted = {name.lower(): games for name, games in db.sql(f"{sql} WHERE {only}").fetchall()}
        page.goto(f"{url}#/{path}")
        expect(links := card(page, title).locator("tbody a")).to_have_count(len(wanted))
        found = links.evaluate_all("(all) => all.map((link) => [link.textContent.toLowerCase(), link.href])")
        assert wanted and {name: games_listed(page, address) for name, address in found} == wanted


def test_filters_find_what_sql_finds_and_none_is_hidden(crowd, page):
    db, url = crowd
    for filters, sql in {
        "entrant=other&side=good&winner=evil": "seats WHERE entrant = 'other' AND team = 'good' AND NOT won",
        "notable=seer_find&source=werewolf-arena": """events
            WHERE game_id LIKE 'arena%' AND kind = 'info' AND (data ->> 'value') = 'werewolf'""",
    }.items():
        [(games,)] = db.sql(f"SELECT count(DISTINCT game_id) FROM {sql}").fetchall()
        assert games_listed(page, f"{url}#/games?{filters}") == games > 0
    assert games_listed(page, f"{url}#/games?notable=mayor_win") == 0
    expect(page.get_by_label("Notable event").locator(":checked")).to_have_text("The Mayor wins the game")


def test_seats_are_found_by_result_role_and_dealt_card_as_in_sql(corpus, page):
    entrants = [{"name": name, "bot": "random"} for name in "ab"]
    out = corpus.played({"game": "one-night", "seed": 1, "schedule": "mixed", "matches": 10, "entrants": entrants})
    found = query(
        out,
        """SELECT if(s.won, 'won', 'lost') AS result, s.entrant, f.role, s.role AS dealt,
            count(DISTINCT game_id) AS games
        FROM seats s JOIN final_seats f USING (game_id, seat)
        GROUP BY s.won, CUBE (s.entrant, f.role, s.role)""",
    )
    [tanner] = (row for row in found if [*row.values()][:4] == ["lost", None, "tanner", None])
    with served(out) as url:
        page.goto(f"{url}#/games")
        page.get_by_label("Role").select_option("tanner")
        page.get_by_label("Seat's result").select_option("lost")
        expect(page.get_by_role("status")).to_contain_text(re.compile(f"^{tanner['games']} game"))
        count = """async (queries) => {
            const { games, fits } = await gameList();
            return queries.map((query) => games.filter((game) => fits(game, query)).length);
        }"""
        assert page.evaluate(count, found) == [row["games"] for row in found]


@pytest.mark.parametrize(
    ("name", "tabs", "heading"),
    [
        ("alone", ["Statistics", "Games"], "Werewolf"),
        ("imported", ["Games"], "Games"),
        ("compared", ["Statistics", "Comparisons", "Games"], "Comparisons"),
        ("forks", ["Forks", "Games"], "Forks"),
    ],
)
def test_a_folder_opens_on_what_it_holds(corpus, page, tmp_path, name, tabs, heading):
    out = corpus.made(crowded) / name
    assert main(["site", str(out), "--out", str(tmp_path)]) == 0
    with served(out) as url:
        for address, more in ((url, ["Live", "SQL"]), ((tmp_path / "index.html").as_uri(), [])):
            page.goto(address)
            expect(page.locator("h1")).to_have_text(heading)
            expect(page.locator("nav a")).to_have_text(tabs + more)
            expect(page.locator("a.game", has_text="people played")).to_have_count(2 * (name == "imported"))


def test_each_figure_says_which_games_it_counts_and_a_partial_copy_links_only_to_those_it_has(corpus, page, tmp_path):
    assert main(["site", str(corpus.made(crowded) / "out"), "--out", str(tmp_path), "--matches", "3"]) == 0
    page.goto((tmp_path / "index.html").as_uri())
    expect(card(page, "Ratings")).to_contain_text("From 3 complete mirror matches.")
    expect(page.get_by_text("Over all 10 games (6 in mirror matches, 4 in self-play).")).to_be_visible()
    expect(card(page, "Lies")).to_be_visible()
    assert not re.search("publish|Nothing yet|No monitor", page.locator("main").inner_text())
    links = page.locator("main a").evaluate_all("(all) => all.map((link) => link.href)")
    assert links and all(games_listed(page, address) for address in links)


def test_the_sql_examples_keep_protocols_apart(crowd, page):
    db, url = crowd
    page.goto(url)
    examples = {name: db.sql(sql) for name, sql in page.evaluate("EXAMPLES").items()}
    assert [name for name, found in examples.items() if found.columns[:2] != ["game", "protocol"]] == ["Spend"]
    assert all(len(found) for name, found in examples.items() if name != "Spend")
    seats = db.sql("SELECT protocol, sum(players) FROM games WHERE source = 'duskfall' GROUP BY ALL").fetchall()
    assert dict(examples["Wins by role"].aggregate("protocol, sum(seats)").fetchall()) == dict(seats)


def test_back_finds_the_place_in_a_list_and_a_querys_rows_and_draft(crowd, page):
    page.goto(f"{crowd[1]}#/games")
    page.locator("a.game").last.scroll_into_view_if_needed()
    place = page.evaluate("scrollY")
    page.locator("a.game").last.click()
    expect(page.locator(".town")).to_be_visible()
    page.go_back()
    expect(page.locator("a.game").last).to_be_in_viewport()
    assert page.evaluate("scrollY") == place > 0
    page.get_by_role("link", name="SQL").click()
    page.get_by_label("Query").fill("SELECT 41 + 1")
    page.get_by_role("button", name="Wins by role").click()
    page.get_by_role("button", name="Back to my draft").click()
    page.get_by_role("button", name="Run").click()
    expect(page.locator(".result td")).to_have_text(["42"])
    page.get_by_role("link", name="Live").click()
    expect(page.locator(".standing h2")).to_have_text(["Finished", "Unfinished", "Finished", "Finished"])
    page.go_back()
    expect(page.locator(".result td")).to_have_text(["42"])
    page.evaluate(
        "() => { const make = URL.createObjectURL; made = 0; URL.createObjectURL = (b) => (made++, make(b)); }"
    )
    with page.expect_download():
        page.get_by_role("button", name="Download CSV").dblclick()
    assert page.evaluate("made") == 1


def test_a_replay_keeps_its_step_across_views_and_says_when_a_link_is_wrong(crowd, page):
    db, url = crowd
    bids = db.sql("SELECT game_id, seq, actor, text FROM events WHERE kind = 'bid' ORDER BY ALL")
    game_id, seq, name, text = bids.fetchall()[0]
    page.goto(f"{url}#/game/{game_id}?seq={seq}")
    page.get_by_label("View").select_option(name)
    expect(page.locator(".heading")).to_contain_text(f"Only what {name} saw")
    expect(page.locator(".step[aria-current]")).to_contain_text(text)
    page.goto(f"{url}#/game/{game_id}?player={name}&turn=999")
    expect(page.locator(".caveat")).to_contain_text(f"no turn 999 of {name}")
    for size in ({"width": 1366, "height": 720}, {"width": 375, "height": 700}):
        page.set_viewport_size(size)
        page.reload()
        page.locator(".seat").first.click()
        expect(page.locator(".mind")).to_be_in_viewport(ratio=0.9)


def test_a_partial_copy_says_so_gives_no_commands_and_tries_a_failed_load_again(page, tmp_path):
    awaited(play_games(bots("trouble-brewing", players=15, matches=2), tmp_path / "out"))
    site = tmp_path / "site"
    assert main(["site", str(tmp_path / "out"), "--out", str(site), "--matches", "1"]) == 0
    url, listed = (site / "index.html").as_uri(), site / "data/games.js"
    hidden = listed.rename(site / "away")
    page.goto(f"{url}#/games")
    expect(page.get_by_role("alert")).to_contain_text("could not be loaded")
    hidden.rename(listed)
    page.get_by_role("button", name="Try again").click()
    expect(page.locator(".caveat")).to_contain_text("holds 2 of the 4 games")
    game_id = query(tmp_path / "out", "FROM games ORDER BY match_index, days DESC")[0]["game_id"]
    for path, text in {"": "Lies", "quiz": "No quiz", "forks": "No forks", f"game/{game_id}": "Night 1"}.items():
        page.goto(f"{url}#/{path}")
        expect(page.locator("main")).to_contain_text(text)
        assert not re.search("duskfall [a-z]|`|Fork this", page.locator("main").inner_text())
    page.set_viewport_size({"width": 375, "height": 700})
    most = page.evaluate(
        """() => {
        const scrubber = document.querySelector("[aria-label=Step]");
        let most = 0;
        for (let step = 0; step <= scrubber.max; step += 3) {
            scrubber.value = step;
            scrubber.dispatchEvent(new Event("input"));
            const labels = [...document.querySelectorAll(".marks > *, .token b")];
            const boxes = labels.map((each) => each.getBoundingClientRect());
            const meet = (a, b) => a !== b && a.left < b.right && b.left < a.right
                && a.top < b.bottom && b.top < a.bottom;
            if (boxes.some((a) => boxes.some((b) => meet(a, b)))) return `labels overlap at step ${step + 1}`;
            most = Math.max(most, boxes.length);
        }
        return most;
    }"""
    )
    assert isinstance(most, int) and most > 20, most
    page.keyboard.press("End")
    expect(page.locator(".mark-key")).to_contain_text("dead")
