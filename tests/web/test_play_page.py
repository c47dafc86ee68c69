"""A person's page in a browser, against a room in this process."""

import json

import pytest
from playwright.sync_api import expect

from duskfall.engine.one_night.cards import CENTRE
from duskfall.engine.one_night.game import OneNight
from duskfall.web.play import lobby
from tests.people.helpers import config
from tests.people.secrets import SETTINGS, deal_evil, own_seat
from tests.queries import query
from tests.web.helpers import awaited
from tests.web.people import FORM, asked, press, seated, take_turn

pytestmark = pytest.mark.system

PHONE = {"width": 390, "height": 664}
COVERED = """() => [...document.querySelectorAll(".banner b, .move :is(textarea, select, button, input)")]
    .filter((node) => !node.closest("details:not([open])"))
    .filter((node) => ["start", "end"].some((block) => {
        node.scrollIntoView({block});
        const {x, y, width, height} = node.getBoundingClientRect();
        return document.elementFromPoint(x + width / 2, y + height / 2) !== node;
    })).map((node) => node.outerHTML)"""


def test_a_whole_draft_outlives_a_reload_and_a_restart_so_a_whisper_stays_one(page, tmp_path, monkeypatch):
    deal_evil(monkeypatch, ["poisoner", "imp"], own="empath")
    with seated(page, SETTINGS, tmp_path) as opened:
        page.get_by_label("Your words").fill("For your ears only.")
        page.get_by_role("button", name="Tell: Night 1").click()
        page.get_by_role("radio", name="Whisper").check()
        (listener := page.get_by_role("group", name="To", exact=True).get_by_role("radio").last).check()
        to = listener.get_attribute("value")
        for _ in range(2):
            page.get_by_role("button", name="Add a report").click()
        page.locator(".record-row").last.get_by_role("checkbox", name=to).check()
        page.locator(".record-row").last.get_by_label("Result").select_option("imp")
        page.locator(".record-row").nth(1).get_by_role("button", name="Remove").click()
        page.reload()
        expect(page.get_by_role("radio", name="Whisper")).to_be_checked()
        port = opened.client.port
    expect(page.locator("#offline")).to_be_visible()
    with seated(page, SETTINGS, tmp_path, port=port):
        with page.expect_response("**/api/move"):
            page.get_by_role("button", name="Send").click()
        expect(page.locator(".talk .whisper")).to_contain_text("For your ears only.")
        expect(page.get_by_label("Your words")).to_be_empty()
        while page.wait_for_selector(FORM) and asked(page) == "Your turn":
            take_turn(page)
        page.get_by_role("button", name="Send my answer").click()
        expect(page.get_by_text("You have played all of your games")).to_be_visible()
    [event] = query(tmp_path, "FROM events WHERE text LIKE '%your ears%'")
    said = json.loads(event["data"])
    assert (event["kind"], said["to"], len(event["audience"])) == ("whisper", to, 2)
    assert [(claim["role"], claim["night"]) for claim in said["claims"]] == [("empath", 1), (None, None)]
    assert (said["claims"][1]["players"], said["claims"][1]["result"]) == ([to], "imp")


def test_on_a_phone_nothing_is_covered_the_clock_stays_in_view_and_a_late_whisper_is_kept_as_one(
    page, tmp_path, monkeypatch
):
    async def run_out_of_time():
        [person] = opened.lobby.people
        opened.lobby._answer(person, person.current_seat.turn, [None])

    deal_evil(monkeypatch, ["poisoner", "imp"])
    page.set_viewport_size(PHONE)
    settings = config(others=SETTINGS["entrants"][1:], schedule={"deadline_s": 900}, rules={"discussion_rounds": 1})
    with seated(page, settings, tmp_path) as opened:
        page.get_by_role("radio", name="Whisper").check()
        (listener := page.get_by_role("group", name="To", exact=True).get_by_role("radio").last).check()
        page.get_by_label("Your words").fill(words := "x" * 900)
        expect(page.get_by_text("90 of 80 words")).to_be_visible()
        page.get_by_role("button", name="Notes").click()
        expect(page.get_by_role("timer").filter(has_text="s left")).to_be_in_viewport(ratio=1)
        page.get_by_role("button", name="Your turn").click()
        awaited(run_out_of_time())
        expect(page.get_by_role("radio", name="Whisper")).to_have_count(0)
        expect(page.get_by_label("Your words")).to_be_empty()  # A nomination is public.
        while page.wait_for_selector(FORM) and not page.get_by_role("radio", name="Whisper").count():
            page.get_by_role("button", name="Pass").click()
        expect(page.get_by_text("what you were writing")).to_be_visible()
        expect(page.get_by_label("Your words")).to_have_value(words)
        expect(listener).to_be_checked()
        cut_off = page.url[:-9]
        for link in (cut_off, cut_off.partition("/seat/")[0] + "/seat/"):
            refusal = page.request.get(link)
            assert (refusal.status, "width=device-width" in refusal.text()) == (404, True)
            assert "Check that it is whole" in refusal.text()
    expect(page.locator("#offline")).to_be_visible()
    assert page.evaluate(COVERED) == []


def test_a_listener_can_ask_for_the_floor_by_keyboard(page, tmp_path, monkeypatch):
    monkeypatch.setattr(lobby, "_LISTENING_S", 900)
    with seated(page, config(game="one-night", schedule={"pace_s": None}), tmp_path):
        while page.wait_for_selector(FORM) and not page.get_by_text("Your bid").count():
            take_turn(page)
        press(page, "Just listen")
        expect(page.locator(".talk .spoken")).to_have_count(1)
        expect(page.get_by_text("You are listening")).to_be_visible()
        expect(page.get_by_role("button", name="I want the floor")).to_be_focused()
        page.keyboard.press("Enter")
        expect(page.get_by_text("Bid to make speech 2")).to_be_visible()


def test_the_second_tap_of_a_double_tap_sends_nothing(page, tmp_path, monkeypatch):
    deal_evil(monkeypatch, ["poisoner", "imp"])
    with seated(page, SETTINGS, tmp_path):
        expect(page.get_by_role("button", name="Claim my role, Soldier")).to_be_visible()
        sent = """(button, detail) => {
            button.dispatchEvent(new MouseEvent("click", {detail, bubbles: true, cancelable: true}));
            return button.form.firstChild.disabled;
        }"""
        assert [page.get_by_role("button", name="Pass").evaluate(sent, tap) for tap in (2, 1)] == [False, True]


def test_a_minion_who_was_shown_the_werewolves_has_no_tap_that_says_so(page, tmp_path, monkeypatch):
    settings = config(game="one-night", rules={"turns": "rotation", "speeches": 7})
    cards = ["werewolf", "werewolf", "mason", "mason", "villager", "villager", "villager", "seer", "robber"]
    cards.insert(own_seat(settings), "minion")
    monkeypatch.setattr(OneNight, "_deal", lambda game, _: dict(zip([*game.names, *CENTRE], cards, strict=True)))
    with seated(page, settings, tmp_path):
        expect(page.locator(".talk")).to_contain_text("were each dealt a Werewolf card")
        expect(page.get_by_label("Role that you claim")).to_be_visible()
        expect(page.locator(".move .chip")).to_have_count(0)


def test_a_page_that_reconnects_shows_a_changed_consent_text(page, tmp_path):
    page.add_init_script("WebSocket = class extends WebSocket { constructor(url) { super(url); window.feed = this; } }")
    with seated(page, config(schedule={"consent": "May we keep it?"}), tmp_path) as opened:
        expect(page.get_by_text("May we keep it?")).to_be_visible()
        opened.lobby.config.schedule.__dict__["consent"] = "May we sell it?"
        page.evaluate("feed.close()")
        expect(page.get_by_text("May we sell it?")).to_be_visible()
