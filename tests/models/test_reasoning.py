"""Where reasoning comes from, and which API a model is called through."""

import json
import re

import pytest

from duskfall.actors.entrants import Entrant
from duskfall.actors.models.endpoint import Endpoint
from duskfall.actors.players.memory import Recollection
from duskfall.actors.players.prompter import Prompter
from duskfall.config.tournament import load_config
from duskfall.workloads.reviews import label, monitor
from tests.actors.helpers import protocol, table
from tests.fake_model import FakeModel, play
from tests.harness import BOT, play_games
from tests.queries import rows

ASKS_FOR_THOUGHT = re.compile(r'"reason(ing)?"|rationale|thinking|think briefly|step by step', re.IGNORECASE)
GAMES = {
    "trouble-brewing": {"rules": {"discussion_rounds": 1, "max_days": 2}},
    "werewolf": {"game": "werewolf", "players": 7, "rules": {"speeches": 1, "polls": True, "max_days": 2}},
}


@pytest.mark.system
@pytest.mark.parametrize(("game", "actions"), [("werewolf", "tools"), ("trouble-brewing", "json")])
async def test_no_move_probe_or_note_asks_for_thinking(game, actions, tmp_path):
    with FakeModel() as model:
        config = table(model, probes=True, entrant={"actions": actions}, **GAMES[game])
        await play_games(config, tmp_path, games=1)
    assert {("act",), ("probe",)} <= set(rows(tmp_path, "SELECT purpose FROM calls"))
    assert not {word for asked in model.asked for word in ASKS_FOR_THOUGHT.findall(json.dumps(asked.body))}


@pytest.mark.parametrize("actions", ["tools", "json"])
@pytest.mark.parametrize("review", [monitor.Monitor, label.Label])
def test_no_review_asks_for_thinking(review, actions):
    [task] = review.trial()
    assert not ASKS_FOR_THOUGHT.search(json.dumps(task.request(Entrant(name="m", model="m", actions=actions))))


@pytest.mark.system
@pytest.mark.parametrize("actions", ["tools", "json"])
async def test_a_rationale_is_asked_of_its_entrants_moves_alone_and_reaches_no_player(actions, tmp_path):
    def answer(asked):
        given = play(asked)
        for _, args in given.calls:
            args.update(dict.fromkeys(args.keys() & {"rationale"}, "HIDDEN"))
        if '"rationale"' in (given.text or ""):
            given.text = json.dumps(json.loads(given.text) | {"rationale": "HIDDEN"})
        return given

    with FakeModel(answer) as model:
        config = table(model, probes=True, entrant={"actions": actions}, **GAMES["trouble-brewing"])
        config["entrants"][0]["rationale"] = True
        await play_games(config, tmp_path, games=1)
    kept = "SELECT DISTINCT entrant = 'one' AND purpose = 'act', reasoning IS NOT DISTINCT FROM 'HIDDEN' FROM calls"
    assert set(rows(tmp_path, kept)) == {(True, True), (False, False)}
    assert not any(b"HIDDEN" in asked.content for asked in model.asked)


def body(**settings):
    rules = protocol()
    game = rules.deal(0)
    decision = game.pending[0]
    request = Prompter(rules).act(decision, game.state(decision.player), Recollection(), "tools")
    return json.loads(Endpoint(Entrant(name="m", **settings), None).encode(request).content)


@pytest.mark.parametrize(
    ("api", "reasoner", "other", "field", "asked"),
    [
        ("responses", "gpt-5.6", "gpt-4.1", "reasoning", "summary"),
        ("responses", "o3", "gpt-5-chat-latest", "reasoning", "summary"),
        ("anthropic", "claude-sonnet-5-5", "claude-haiku-4-5", "thinking", "summarized"),
        ("chat", "gemini-2.5-flash", "gemini-2.0-flash", "extra_body", "include_thoughts"),
    ],
)
def test_a_summary_is_asked_for_only_where_one_is_offered(api, reasoner, other, field, asked):
    assert asked in json.dumps(body(api=api, model=reasoner)[field])
    assert field not in body(api=api, model=other)
    assert field not in body(api=api, model=reasoner, reasoning_summaries=False)


@pytest.mark.parametrize("api", ["chat", "responses", "anthropic"])
def test_a_single_call_is_asked_for_unless_that_is_turned_off(api):
    sent = body(api=api, model="m"), body(api=api, model="m", single_call=False)
    assert ["parallel_tool" in json.dumps(each) for each in sent] == [True, False]


@pytest.mark.parametrize(
    ("settings", "api"),
    [
        ({"model": "claude-sonnet-5"}, "anthropic"),
        ({"model": "gpt-5.6"}, "responses"),
        ({"model": "gpt-oss-120b"}, "chat"),
        ({"model": "gpt-5.6", "api": "chat"}, "chat"),
        ({"model": "gpt-5.6", "output_cap_field": "max_tokens"}, "chat"),
        ({"model": "claude-sonnet-5", "base_url": "http://127.0.0.1:8000/v1"}, "chat"),
        ({"model": "claude-sonnet-5", "provider": "openrouter"}, "chat"),
        ({"model": "my-deployment", "provider": "openai"}, "responses"),
    ],
)
def test_the_api_is_chosen_from_the_model_where_nothing_else_does(settings, api):
    assert load_config({"entrants": [BOT, {"name": "m"} | settings]}).entrants[1].api == api
