"""The main journeys in Firefox and WebKit. The tests in Chromium hold the detail."""

import re
import shutil
from functools import partial
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

import pytest
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.support.expected_conditions import staleness_of

from duskfall.web import app
from duskfall.web.play import routes
from tests.people.helpers import room
from tests.people.secrets import SETTINGS, deal_evil
from tests.queries import query
from tests.web.helpers import HOSTILE, TOKEN, awaited, entered, longest_game, served
from tests.web.other_browsers import Tab, firefox, listening, webkit

# Selenium warns of its own call when it starts WebKit.
pytestmark = [pytest.mark.system, pytest.mark.filterwarnings("ignore:setting remote_server_addr")]

THOUGHT = re.compile("reasoning[0-9a-f]{16}")
SEND = "//form//button[starts-with(normalize-space(), 'Send')][not(ancestor::fieldset[@disabled])]"


@pytest.mark.parametrize("launch", [firefox, webkit])
def test_the_main_journeys(launch, folder, address, tmp_path, monkeypatch):
    """One test for each browser, so that it starts once however the tests are shared out."""
    assets = listening(shutil.copytree(app.ASSETS, tmp_path / "assets"))
    for module in (app, routes):
        monkeypatch.setattr(module, "ASSETS", assets)
    site = shutil.copytree(Path(url2pathname(urlsplit(address("werewolf", "static")).path)).parent, tmp_path / "site")
    listening(site / "assets")
    deal_evil(monkeypatch, ["poisoner", "imp"], own="empath")
    with served(folder("trouble-brewing")) as url, launch(tmp_path) as driver:
        driver.set_window_size(1280, 1000)
        tab = Tab(driver)
        browse(tab, folder("trouble-brewing"), f"{url}?token={TOKEN}")
        run_a_query(tab)
        browse(tab, folder("werewolf"), (site / "index.html").as_uri())
        play_a_seat(tab, tmp_path / "played")

        driver.execute_script("provoke()")
        with pytest.raises(AssertionError, match="provoked"):
            tab.shows("words that no page has")


def browse(tab, out, url):
    tab.driver.get(url)
    for row in query(out, "FROM leaderboard"):
        tab.one(f"//tr[contains(., '{row['entrant']}') and contains(., '{row['rating']:.0f}')]")
    tab.shows("Wins by role")
    tab.press("Games")
    tab.shows(f"{len(query(out, 'FROM games'))} games")
    won = query(out, "SELECT winner, count(*) AS games FROM games WHERE 'bot' IN (good, evil) GROUP BY 1 ORDER BY 1")[0]
    tab.choose("Entrant", "bot")
    tab.choose("Winner", won["winner"])
    tab.one(f"//*[@role = 'status'][starts-with(normalize-space(), '{won['games']} game')]")
    step_through(tab, longest_game(out))


def step_through(tab, game_id):
    tab.choose("Entrant", "")
    tab.choose("Winner", "")
    tab.one(f"//a[contains(@href, '{game_id}')]").click()

    def step():
        return int(tab.field("Step").get_property("value"))

    start = step()
    ActionChains(tab.driver).send_keys(Keys.RIGHT).perform()
    tab.until(lambda: step() > start, "a later step")
    tab.press("Back")
    tab.until(lambda: step() == start, "the first step again")
    ActionChains(tab.driver).send_keys(Keys.END).perform()
    tab.until(lambda: step() == int(tab.field("Step").get_property("max")), "the end")
    tab.shows(HOSTILE)
    assert THOUGHT.search(tab.text())
    tab.choose("View", "public")
    tab.until(lambda: HOSTILE in (text := tab.text()) and not THOUGHT.search(text), "speech without its reasons")


def run_a_query(tab):
    tab.press("SQL")
    tab.field("Query").clear()
    tab.field("Query").send_keys("SELECT 6 * 7 AS answer")
    tab.press("Run")
    tab.one("//table[.//th[normalize-space() = 'answer']]//td[normalize-space() = '42']")


def play_a_seat(tab, out):
    async def begin():
        opened.start()

    with entered(room(SETTINGS, out)) as opened:
        tab.driver.get(str(opened.client.make_url(f"/{routes.link(opened.lobby.people[0])}")))
        tab.press("I am ready")
        tab.shows("Setting the table")
        awaited(begin())
        while (send := tab.one(SEND)).text != "Send my answer":
            for box in tab.all("//form//textarea"):
                box.send_keys("I am on your side.")
            for first_choice in tab.all("//form//fieldset[legend]/label[1][input[@type = 'radio']]"):
                first_choice.click()
            send.click()
            tab.until(partial(staleness_of(send), tab.driver), "the move to be taken")
        send.click()
        tab.shows("You have played all of your games")
        awaited(opened.finished())
    assert query(out, "FROM events WHERE text LIKE '%I am on your side.%'")
