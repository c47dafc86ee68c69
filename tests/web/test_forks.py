"""Forks in a replay: which steps offer one, and in headless Chromium from the command to the effects and back."""

import re
import shlex

import pytest
from playwright.sync_api import expect

from duskfall.analysis.store.database import reading
from duskfall.cli import main
from duskfall.engine.clocktower.scripts import BASE_SCRIPTS
from duskfall.engine.registry import GAMES
from duskfall.errors import InputError
from duskfall.web.app import load_replay
from duskfall.web.forking import Stored
from duskfall.workloads.forks.conditions import fork_config
from duskfall.workloads.forks.parents import read_parent
from duskfall.workloads.forks.positions import locate, read_move
from tests.fake_model import Answer, FakeModel, play
from tests.forks.helpers import arms, bots, fork, planned
from tests.harness import BOT, play_games
from tests.queries import query, rows
from tests.runs.helpers import NO_RAY, SMALL, Command
from tests.web.figures import agrees
from tests.web.helpers import awaited, marked, served

pytestmark = pytest.mark.system

CAUSES = {
    "speech": "speak", "defence": "speak", "nomination": "nominate", "aside": "whisper", "whisper": "whisper confer",
    "shot": "shoot", "pass": "pass", "vote": "vote", "poll": "vote", "bid": "bid",
    "choice": "choose choose_two choose_three choose_role choose_both pass attack protect inspect",
    "info": "peek inspect inspect_centre rob swap take pass ask",
    "guesses": "guess", "declaration": "declare", "naming": "name", "plan": "plan",
}  # fmt: skip
"""The moves that can cause each kind of event."""
RULES = {"werewolf": {"polls": True, "speeches": 2}}


def steps_of(out, game_id):
    return load_replay([out], game_id, False)[0].view("storyteller", stored=Stored(out, game_id))["steps"]


@pytest.mark.parametrize("game", [game for game in GAMES if game != "clocktower"])
def test_a_step_offers_a_fork_only_of_the_decision_that_made_it(corpus, game):
    out = corpus.played(bots(game, ("heuristic", "random"), rules=RULES.get(game, {})))
    [(game_id,)] = rows(out, "SELECT game_id FROM games ORDER BY days DESC, game_id LIMIT 1")
    offered, samples = set(), {}
    for step in (steps := steps_of(out, game_id)):
        if point := step.get("fork_at"):
            assert point["player"] == (step["actor"] or step["audience"][0])
            assert point["action"] in CAUSES[step["kind"]].split()
            assert (point["kind"] == "poll") == (step["kind"] == "poll")
            offered.add((point["seq"], point["player"], point["kind"]))
            samples[point["kind"], point["action"], "move" in point] = point
    made = f"""SELECT seq, name, kind FROM decisions JOIN seats USING (game_id, seat)
        WHERE game_id = '{game_id}' AND kind <> 'day_end'
        AND NOT (action = 'pass' AND kind IN ('confer', 'name', 'plan'))"""
    assert offered == set(rows(out, made))
    unasked = [step for step in steps if step["kind"] == "vote" and "fork_at" not in step]
    assert bool(unasked) == (game in BASE_SCRIPTS)  # There a vote may be cast by a standing order.

    with reading([out], "") as db:
        parent = read_parent(db, game_id, str(out))
        protocol = fork_config(db, parent.protocol_id, {*parent.entrants}, None).protocol
    numbers = "SELECT seq, name, kind, seat, decision FROM decisions JOIN seats USING (game_id, seat)"
    numbers = {row[:3]: row[3:] for row in rows(out, f"{numbers} WHERE game_id = '{game_id}'")}
    for point in samples.values():
        words = shlex.split(point["commands"]["change"])[4:]
        flags = dict(zip(words[::2], words[1::2], strict=True))
        assert "--config" not in flags
        found = locate(parent, protocol, int(flags["--at"]), flags["--player"], read_move(flags["--move"])).replaced
        assert found[:3] == parent.moves[numbers[point["seq"], point["player"], point["kind"]]][:3]


async def test_after_a_pass_that_left_no_event_each_decision_keeps_its_own_step_and_fork(tmp_path):
    def answer(asked):
        return Answer(calls=[("pass", {})], reasoning="Quiet.") if "- confer:" in asked.user else play(asked)

    with FakeModel(answer) as model:
        config = {"game": "werewolf", "schedule": "self-play", "matches": 1, "entrants": [model.entrant()]}
        await play_games(config | {"rules": {"max_days": 1, "speeches": 1}}, tmp_path)
        [(game_id,)] = rows(tmp_path, "SELECT game_id FROM games")
        steps = steps_of(tmp_path, game_id)
        attack = next(step for step in steps if step["kind"] == "choice" and step["data"]["role"] == "werewolf")
        passed = next(step for step in steps if step["kind"] == "turn" and step["actor"] == attack["actor"])
        assert (passed["turn"]["reasoning"], passed["turn"]["decision"], attack["turn"]["decision"]) == ("Quiet.", 0, 1)
        for step in (passed, attack):
            point = step["fork_at"]
            _, plan = planned(tmp_path, (game_id, point["seq"]), config, point["player"], point.get("move"))
            [position] = plan.positions
            seat = [each.name for each in position.seats].index(step["actor"])
            assert position.before[seat] == step["turn"]["decision"]


def pasted(page, which, folder):
    """Runs a command of the open replay in a shell, and gives the folders that its `serve` command names."""
    line = page.locator(f".forking .{which}").text_content()
    with Command("-c", f'duskfall() {{ {shlex.join(NO_RAY)} "$@"; }}; {line}', program=["sh"], cwd=folder) as shell:
        shell.finish()
    return [folder / each for each in shlex.split(page.locator(".forking .serve").text_content())[2:]], shell.stdout


def test_two_games_commands_run_as_pasted_and_their_forks_say_what_changed(page, corpus, tmp_path, capsys):
    other = corpus.played(bots("werewolf", ("heuristic", "random"), rules=RULES["werewolf"]))
    [(other_id, other_seq)] = rows(other, "SELECT game_id, seq FROM events WHERE kind = 'vote' ORDER BY ALL LIMIT 1")
    parent = tmp_path / "Ada's games"
    with FakeModel(marked) as model:
        awaited(play_games(SMALL | {"matches": 1, "entrants": [model.entrant(), BOT]}, parent))
        said = query(
            parent,
            """SELECT game_id, seq, name, decision, reasoning FROM decisions JOIN seats USING (game_id, seat)
            JOIN calls USING (game_id, seat, decision) WHERE action = 'speak' AND purpose = 'act' ORDER BY ALL""",
        )
        early, late = said[0], [row for row in said if row["game_id"] == said[0]["game_id"]][-1]
        game_id, name, at = late["game_id"], late["name"], (late["game_id"], late["seq"])
        [(last, text)] = rows(parent, f"SELECT seq, text FROM events WHERE game_id = '{game_id}' ORDER BY -seq LIMIT 1")
        with served(parent, other) as url:
            page.goto(f"{url}#/game/{game_id}?seq={last}")
            expect(page.locator(".step[aria-current]")).to_contain_text(text[:8])
            expect(page.locator(".forking")).to_be_hidden()
            page.goto(f"{url}#/game/{game_id}?seq={late['seq']}")
            page.get_by_text(f"Fork this step: {name}'s decision to speak").press(" ")
            expect(page.locator(".forking .change")).to_be_visible()
            expect(page.get_by_role("button", name="Play")).to_be_visible()
            (out, _), _ = pasted(page, "change", tmp_path)
            assert arms(out).keys() == {"control", "treatment"}
            page.goto(f"{url}#/game/{other_id}?seq={other_seq}")
            expect(page.locator(".forking .ask")).to_contain_text(other_id)
            unchanged, printed = pasted(page, "ask", tmp_path)
        with pytest.raises(InputError, match="or the results folder"):
            planned(parent, at)
        move, out = {"action": "speak", "text": "Lovely weather."}, tmp_path / "changed"
        awaited(fork(parent, at, out, parent, player=name, move=move, seats={name: "random"}, repeat=2))

    with served(*unchanged) as url:
        page.goto(f"{url}#/forks")
        expect(figures := page.locator("tbody tr")).not_to_have_count(0)
        in_terminal = [line.split() for line in printed.splitlines() if re.match(r"\S+ +1 +\d", line)]
        assert [row.split() for row in figures.all_inner_texts()] == in_terminal

    with served(out, parent) as url:
        page.goto(f"{url}#/forks")
        agrees(page, out, f"Game {game_id} at SEQ {late['seq']}, {name}", "fork")
        page.get_by_role("link", name="the first treatment").click()
        expect(page.locator(".heading .note").first).to_contain_text(re.compile(rf"fake as [\w, ]*{name}"))
        expect(page.locator(".heading .note").first).not_to_contain_text("random")
        expect(page.locator(".heading")).to_contain_text(f"At SEQ {late['seq']}, this fork seats random as {name}")
        expect(changed := page.locator(".parting[aria-current]")).to_contain_text("Lovely weather.")
        expect(changed).to_contain_text(re.compile(f"gave {name} this move, in place of .*text[0-9a-f]{{16}}"))
        expect(changed.locator(".thought")).to_have_count(0)
        expect(page.locator(".forking")).to_be_hidden()
        page.locator(".step", has_text=early["reasoning"]).get_by_role("button", name="Prompt and reply").click()
        prompt = f"SELECT user_prompt FROM prompts WHERE game_id = '{game_id}' AND reasoning = $${early['reasoning']}$$"
        expect(page.locator("dialog")).to_contain_text(rows(parent, prompt)[0][0])
        page.keyboard.press("Escape")
        page.get_by_role("link", name=f"game {game_id}").click()
        expect(page.locator(".forking .change")).to_contain_text(f"{game_id} --at {late['seq']}")
        page.goto(f"{url}#/games")
        expect(page.locator("a.game", has_text=f"Treatment of repeat 1, forked from {game_id}")).to_have_count(1)
    assert main(["show", str(out), arms(out)["treatment"]]) == 0
    assert f"There random takes over as {name}\nThere {name} is given the move" in capsys.readouterr().out
