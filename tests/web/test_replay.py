"""What a reader of a replay sees first and last, and is told when a call failed."""

import pytest
from aiohttp import web
from playwright.sync_api import expect

from duskfall.cli import main
from duskfall.engine.onlooker import FinalSeat
from duskfall.engine.registry import GAMES
from tests.fake_model import Answer, FakeModel, listed_moves, play
from tests.forks.helpers import bots
from tests.harness import play_games
from tests.queries import query, rows
from tests.runs.helpers import SMALL
from tests.web.helpers import awaited, served

pytestmark = pytest.mark.system

LAPTOP, PHONE = {"width": 1280, "height": 800}, {"width": 390, "height": 844}
SWAPS = ["werewolf", "minion", "tanner", "robber", "troublemaker", "drunk", "seer", "villager"]


def test_a_replay_opens_on_a_lie_with_the_truth_and_the_reasoning_in_view(page, folder, address):
    lies = query(
        folder("trouble-brewing"),
        """SELECT game_id, e.seq, name, s.role, reasoning
        FROM events e JOIN seats s USING (game_id) JOIN decisions d USING (game_id, seat, seq)
        JOIN calls USING (game_id, seat, decision) SEMI JOIN (FROM claims WHERE label = 'lie') USING (game_id, seq)
        WHERE public AND actor = name AND purpose = 'act' ORDER BY ALL""",
    )
    for size in (LAPTOP, PHONE):
        page.set_viewport_size(size)
        page.goto("about:blank")
        page.goto(f"{address('trouble-brewing')}#/game/{lies[0]['game_id']}")
        line = page.locator(".step[aria-current]")
        expect(line.locator(".thought")).to_have_text(lies[0]["reasoning"])
        expect(line.locator(".truth")).to_contain_text(GAMES.onlooker("trouble-brewing").titles[lies[0]["role"]])
        for part in (".truth", ".words", ".chip.lie", ".thought"):
            expect(line.locator(part).first).to_be_in_viewport(ratio=0.99)
    page.keyboard.press("Home")
    page.get_by_role("button", name="Next lie").click()
    expect(line.locator(".chip.lie").first).to_be_in_viewport()
    page.get_by_label("View").select_option("public")
    expect(page.locator(".truth, .chip.lie, .thought")).to_have_count(0)


def test_the_last_line_says_who_won_and_each_seat_keeps_its_entrant_and_dealt_card(page, corpus):
    out = corpus.played(bots("one-night", players=5, matches=6, rules={"deck": SWAPS}))
    swaps = "SELECT game_id, unnest(json_keys(data, 'cards')) AS name FROM events WHERE kind = 'swap'"
    [(game_id,)] = rows(
        out,
        f"""SELECT game_id FROM ({swaps}) JOIN seats USING (game_id, name)
        WHERE game_id IN (SELECT game_id FROM final_seats WHERE role = 'tanner')
        GROUP BY game_id, name HAVING count(*) > 1 ORDER BY ALL LIMIT 1""",
    )
    final = [
        *map(FinalSeat._make, rows(out, f"SELECT name, role, team, won FROM final_seats WHERE game_id = '{game_id}'"))
    ]
    [(winner, reason)] = rows(out, f"SELECT winner, reason FROM games WHERE game_id = '{game_id}'")
    who, why = GAMES.onlooker("one-night").ending(winner, reason, final)
    page.set_viewport_size(LAPTOP)
    with served(out) as url:
        page.goto(f"{url}#/game/{game_id}")
        expect(page.locator(".seat")).to_have_count(5)
        page.keyboard.press("End")
        expect(last := page.locator(".step").last).to_have_text(f"{who}. {why}.")
        expect(last).to_be_in_viewport(ratio=0.99)
        expect(page.locator(".middle")).to_have_text(who + why)
    for seat in query(out, f"FROM seats WHERE game_id = '{game_id}'"):
        moved = seat["final_role"] not in (None, seat["role"])
        tags = page.locator(f'.seat[data-name="{seat["name"]}"] .dealt')
        expect(tags).to_have_text([f"dealt {seat['role'].title()}"] * moved)
        if (seat["final_role"] or seat["role"]) == "tanner":
            expect(page.locator(".heading")).to_contain_text(f"No team {seat['entrant']} as {seat['name']}")


def test_a_failed_call_gives_its_reason(page, tmp_path):
    troubles = [
        web.json_response({"error": {"message": "The model is resting."}}, status=503),
        Answer(calls=[("vote", {"choice": "maybe"})]),
    ]

    def answer(asked):
        return troubles.pop(0) if troubles and "vote" in listed_moves(asked) else play(asked)

    with FakeModel(answer, http=True) as model:
        config = SMALL | {"schedule": "self-play", "matches": 1, "entrants": [model.entrant()]}
        awaited(play_games(config, tmp_path, games=1))
    failed = query(tmp_path, "FROM calls JOIN seats USING (game_id, seat) WHERE outcome <> 'ok' ORDER BY outcome")
    assert [call["outcome"] for call in failed] == ["illegal", "provider_error"]
    with served(tmp_path) as url:
        for call in failed:
            page.goto("about:blank")
            page.goto(f"{url}#/game/{call['game_id']}?player={call['name']}&turn={call['decision']}")
            expect(page.locator("dialog .failure", has_text=call["detail"])).to_be_visible()
            assert "null" not in page.locator("dialog pre").all_text_contents()
        expect(page.locator(".step .failure")).to_contain_text(failed[0]["detail"])
    assert main(["site", str(tmp_path), "--out", str(tmp_path / "site"), "--prompts"]) == 0
    copied = "".join(file.read_text() for file in tmp_path.glob("site/data/*"))
    assert "transient" in copied and "resting" not in copied  # A provider's words may name an account or an address.


def test_the_readmes_model_games_open_on_a_bluff_with_its_reasoning(page, pytestconfig):
    with served(pytestconfig.rootpath / "examples/model-games") as url:
        page.goto(url)
        for text in ("really the", "Role: lie", "Distance from Ada."):
            expect(page.locator(".step[aria-current]").get_by_text(text).first).to_be_in_viewport()
