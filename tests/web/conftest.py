import asyncio
import re
import shutil
from contextlib import ExitStack
from functools import cache

import pytest

import duskfall
from duskfall.cli import main
from duskfall.engine.registry import GAMES
from tests.fake_model import FakeModel
from tests.harness import BOT, play_games
from tests.study.helpers import session, tables, write
from tests.web.helpers import AUTHORISED, CONFIGS, HOSTILE, INSTRUCTIONS, marked, served

FOLDER = "games [it's]"
AS_IN_SAFARI_16 = """
    delete Map.groupBy; delete Object.groupBy; delete Promise.withResolvers;
    for (const name of ["union", "intersection", "difference", "isSubsetOf"]) delete Set.prototype[name];"""


async def marked_games(root, game):
    imported = session()
    imported["rounds"][0]["debate"][0][1] = HOSTILE
    write(tables(root / "in"), {"game_complete.json": imported})
    with FakeModel(marked) as model:
        entrants = [BOT, model.entrant(HOSTILE, price={"input": 1, "output": 1}, instructions=INSTRUCTIONS)]
        config = {"game": game, "matches": 2, "probes": True, "entrants": entrants} | CONFIGS[game]
        await play_games(config, out := root / FOLDER)
    duskfall.import_games(root / "in", out)
    await asyncio.to_thread(duskfall.label, out)
    if GAMES.onlooker(game).evil_roles:
        await asyncio.to_thread(duskfall.monitor, out)


def whole_site(site, out):
    assert main(["site", str(out), "--out", str(site), "--prompts"]) == 0


@pytest.fixture(scope="session")
def folder(corpus):
    """Gives a game's results folder, with imported games, labels and a monitor's scores in it too."""
    return lambda game: corpus.made(marked_games, game) / FOLDER


@pytest.fixture(scope="session")
def address(corpus, folder):
    """Gives the address of that folder's pages, `served` or `static`."""
    with ExitStack() as servers:

        @cache
        def opened(game, how="served"):
            if how == "served":
                return servers.enter_context(served(folder(game)))
            return (corpus.made(whole_site, folder(game)) / "index.html").as_uri()

        yield opened


@pytest.fixture(scope="session")
def chromium():
    """Playwright leaves its event loop marked as running in this thread, which async tests need for their own."""
    from playwright.sync_api import expect, sync_playwright

    expect.set_options(timeout=60_000)
    # The first needs under half of the others' CPU.
    if not (
        program := next(filter(None, map(shutil.which, ("chromium-headless-shell", "chromium", "google-chrome"))), None)
    ):
        pytest.skip("needs chromium on PATH")
    with sync_playwright() as playwright:
        # It is given no way to look up a name, so it reaches nothing but the test's own server.
        browser = playwright.chromium.launch(
            executable_path=program, args=["--disable-gpu", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
        )
        loop = asyncio.get_running_loop()
        asyncio._set_running_loop(None)
        yield browser, loop
        asyncio._set_running_loop(loop)
        browser.close()


@pytest.fixture
def browser(chromium):
    browser, loop = chromium
    asyncio._set_running_loop(loop)
    try:
        yield browser
        for context in browser.contexts:
            context.close()
    finally:
        asyncio._set_running_loop(None)


@pytest.fixture
def page(browser):
    """Fails the test on a script error, an alert, markup that came from text, or a request to another site."""
    page, troubles = browser.new_page(extra_http_headers=AUTHORISED), []
    page.set_default_timeout(120_000)
    page.add_init_script(AS_IN_SAFARI_16)
    page.on("pageerror", lambda error: troubles.append(error))
    page.on("dialog", lambda dialog: (troubles.append(dialog.message), dialog.dismiss()))
    page.on("console", lambda line: "Content Security Policy" in line.text and troubles.append(line.text))
    page.on("request", lambda r: re.match(r"(blob:)?http://127\.0\.0\.1:|file:", r.url) or troubles.append(r.url))
    yield page
    assert page.locator("main img, main script").count() == 0
    assert troubles == []
