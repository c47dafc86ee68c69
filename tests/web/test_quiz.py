"""The quiz's page in headless Chromium, for a folder that holds a quiz and no games."""

import pytest
from playwright.sync_api import expect

import duskfall
from duskfall.cli import main
from tests.queries import query
from tests.web.figures import agrees
from tests.web.helpers import served

pytestmark = pytest.mark.system


def test_the_quiz_is_served_and_published(page, tmp_path):
    config = {"seed": 1, "players": 6, "entrants": [{"name": "<b>bot</b>", "bot": "heuristic"}]}
    duskfall.quiz(config, out := tmp_path / "out", positions=10)
    scores = query(out, "FROM quiz_scores")
    assert main(["site", str(out), "--out", str(tmp_path / "site")]) == 0
    with served(out) as url:
        for address in (url, (tmp_path / "site/index.html").as_uri()):
            page.goto(address)
            losses, differences = page.locator("tbody").first, page.locator("tbody").last
            expect(losses.locator("td.name")).to_have_text([row["entrant"] for row in scores])
            agrees(page, out, "Log loss")
            agrees(page, out, "Paired differences")
            expect(differences.locator("tr")).to_have_count(3)
            expect(page.locator("main")).to_contain_text("deduction alone")
