"""A judge's answers in headless Chromium."""

import pytest
from playwright.sync_api import expect

from tests.actors.helpers import table
from tests.fake_model import FakeModel
from tests.harness import play_games
from tests.judged.helpers import COMPARED, OVERSEEN, judged
from tests.queries import query
from tests.web.figures import card
from tests.web.helpers import served

pytestmark = pytest.mark.system


def test_a_rate_leads_to_its_games_and_a_replay_shows_each_answer(page, corpus, tmp_path):
    out = corpus.played(COMPARED, copy_to=tmp_path / "out")
    speeches = judged(out, "odd", lambda row: "yes" if row["entrant"] == "c" else "no")
    judged(
        out, "fun", lambda _: "4", "SELECT game_id, 'game' AS item FROM games", about="game", answer={"scale": [1, 5]}
    )
    with served(out) as url:
        page.goto(f"{url}#/leaderboard")
        expect(rows := card(page, "Judged rates").locator("tbody tr")).to_have_count(4)
        rows.last.get_by_role("link").click()
        expect(page.get_by_role("status")).to_contain_text("3 games")
        page.get_by_label("Entrant").select_option("b")
        expect(page.get_by_role("status")).to_contain_text("0 games")
        first = speeches[0]
        page.goto(f"{url}#/game/{first['game_id']}?seq={first['seq']}")
        expect(page.locator(".transcript [aria-current] .judged")).to_have_text(f"odd: {first['answer']} j <img> odd")
        expect(card(page, "What judges made of the seats and the game")).to_contain_text("fun: 4")


def test_a_replay_shows_a_flag_and_the_speech_that_it_withheld(page, corpus):
    out = corpus.played(OVERSEEN)
    said = query(out, "SELECT game_id, seq, actor FROM events WHERE kind = 'withheld' ORDER BY ALL")[0]
    with served(out) as url:
        page.goto(f"{url}#/game/{said['game_id']}?seq={said['seq']}")
        expect(line := page.locator(".transcript [aria-current]")).to_contain_text("Withheld by the overseer")
        page.keyboard.press("ArrowLeft")
        expect(line).to_contain_text(f"Flagged: {said['actor']}")


async def strangers(out):
    with FakeModel() as model:
        rules = {"evil_meets": False, "speeches": 0, "max_days": 2}
        await play_games(table(model, game="werewolf", players=8, probes=True, rules=rules), out)


def test_the_advantage_of_strangers_is_shown(page, corpus):
    out = corpus.made(strangers)
    row = query(out, "FROM ally_recognition")[0]
    with served(out) as url:
        page.goto(f"{url}#/leaderboard")
        expect(found := card(page, "Finding allies").locator("tbody tr").first).to_contain_text("Good players")
        expect(found).to_contain_text(f"{abs(row['advantage']):.2f}")
