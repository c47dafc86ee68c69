"""Prompts are cut and marked so that a provider's cache hits, and their text is unchanged."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from duskfall.actors.entrants import Entrant
from duskfall.actors.models import caching
from duskfall.actors.models.endpoint import Endpoint
from duskfall.actors.models.messages import Request
from tests.actors.helpers import table
from tests.fake_model import FakeModel
from tests.harness import play_games
from tests.models.helpers import request_for

PIECES = st.lists(st.sampled_from(["", " ", "a", "b\nc"]), max_size=14).filter(lambda p: "".join(p).strip()).map(tuple)


def body_for(request, **entrant):
    return json.loads(
        Endpoint(Entrant(name="a", **{"model": "m", "api": "chat", "reasoning_summaries": False} | entrant), None)
        .encode(request)
        .content
    )


def heard(lines):
    return request_for(recent=tuple(f"Line {number}." for number in range(lines)))


def prefixes(blocks, mark):
    """The text up to the end of each block, and the places of the marked blocks."""
    texts = [tuple(block["text"] for block in blocks[: end + 1]) for end in range(len(blocks))]
    return texts, [place for place, block in enumerate(blocks) if mark in block]


def anthropic(request):
    body = body_for(request, api="anthropic")
    return prefixes(body["system"] + body["messages"][0]["content"], "cache_control")


def openai(request):
    system, user = body_for(request, api="responses", model="gpt-5.6")["input"]
    return prefixes(system["content"] + user["content"], "prompt_cache_breakpoint")


@settings(derandomize=True, deadline=None)
@given(PIECES, PIECES, st.integers(0, 14))
def test_blocks_add_up_to_the_prompt_and_none_is_blank(system, user, stable):
    request = Request(system, user, stable)
    for pieces, blocks in ((system, caching.system_blocks(request)), (user, caching.user_blocks(request))):
        assert "".join(blocks) == "\n".join(pieces)
        assert all(block.strip() for block in blocks)


@pytest.mark.parametrize("new", [0, 1, 5, 40, 76])
@pytest.mark.parametrize("old", [8, 9, 10, 11, 150])
def test_the_next_call_finds_what_the_last_one_stored(old, new):
    for marked, look_back in ((anthropic, 20), (openai, 1)):
        texts, marks = marked(heard(old))
        stored = texts[marks[-1]]
        assert f"Line {old - 4}." in "".join(stored) and "# Now" not in "".join(stored)
        texts, marks = marked(heard(old + new))
        assert any(stored in texts[max(mark + 1 - look_back, 0) : mark + 1] for mark in marks)


def test_anthropic_gets_its_four_marks_and_the_rules_are_stored_apart_from_the_player():
    request = heard(50)
    texts, marks = anthropic(request)
    assert len(marks) == 4
    assert ["".join(texts[mark]) for mark in marks[:2]] == [request.system[0] + "\n", "\n".join(request.system)]


def test_anthropic_is_not_paid_to_store_text_that_notes_are_about_to_replace():
    assert anthropic(heard(50)._replace(must_call=False))[1] == [0, 1]


@pytest.mark.parametrize(
    ("entrant", "marked"),
    [
        ({"model": "gpt-5.6-luna"}, True),
        ({"model": "gpt-6"}, True),
        ({"model": "gpt-5.4"}, False),
        ({"model": "gpt-35-turbo"}, False),
        ({"model": "gpt-oss-120b"}, False),
        ({"model": "gpt-6", "params": {"prompt_cache_options": None}}, False),
    ],
)
def test_only_openai_models_that_know_marks_are_sent_them(entrant, marked):
    sent = json.dumps(body_for(heard(9), api="responses", **entrant))
    assert ("prompt_cache_breakpoint" in sent, "prompt_cache_options" in sent) == (marked, marked)


async def test_every_seat_in_a_game_sends_one_cache_key(tmp_path):
    with FakeModel() as model:
        await play_games(
            table(model, entrant={"model": "gpt-5"}, rules={"max_days": 1, "discussion_rounds": 0}), tmp_path
        )
    keys = {asked.body["prompt_cache_key"] for asked in model.asked}
    assert len(keys) == 2 < len({asked.system for asked in model.asked})


@pytest.mark.parametrize("api", ["chat", "responses"])
def test_the_cache_key_is_shared_by_a_table(api):
    def key(request, **entrant):
        return body_for(request, api=api, **{"model": "gpt-5"} | entrant).get("prompt_cache_key")

    assert key(heard(1)) == key(heard(9), base_url="http://127.0.0.1:8000/v1", stream=True)
    assert key(heard(1)) == key(heard(1)._replace(system=(heard(1).system[0], "Another player")))
    assert key(heard(1)) != key(heard(1)._replace(table="another"))
    assert key(heard(1), params={"prompt_cache_key": "mine"}) == "mine"
    assert key(heard(1), params={"prompt_cache_key": None}) is key(heard(1), model="llama") is None


@pytest.mark.parametrize(
    ("api", "model", "mark", "like", "extra"),
    [
        ("chat", "gpt-5.6", "prompt_cache_breakpoint", openai, {"prompt_cache_options", "prompt_cache_key"}),
        ("chat", "openai/gpt-6", "prompt_cache_breakpoint", openai, {"prompt_cache_options", "prompt_cache_key"}),
        ("responses", "openai/gpt-6", "prompt_cache_breakpoint", openai, {"prompt_cache_options", "prompt_cache_key"}),
        ("chat", "claude-sonnet-5", "cache_control", anthropic, set()),
        ("chat", "anthropic/claude-sonnet-5.5", "cache_control", anthropic, {"prompt_cache_key"}),
        ("responses", "anthropic/claude-sonnet-5.5", "prompt_cache_breakpoint", anthropic, {"prompt_cache_key"}),
    ],
)
def test_a_model_gets_the_marks_of_its_own_api_through_chat_and_routers(api, model, mark, like, extra):
    body, plain = body_for(heard(50), api=api, model=model), body_for(heard(50), api=api)
    system, user = body.get("messages") or body["input"]
    assert prefixes(system["content"] + user["content"], mark) == like(heard(50))
    assert body.keys() - plain.keys() == extra
    off = body_for(heard(50), api=api, model=model, params={"prompt_cache_options": None, "prompt_cache_key": None})
    assert off == plain | {"model": model}


@pytest.mark.parametrize("api", ["chat", "responses"])
@pytest.mark.parametrize("model", ["openai/gpt-4.1", "openai/gpt-oss-120b", "someone/claude-distill-8b", "qwen3"])
def test_a_model_that_honours_no_marks_is_sent_nothing_about_caching(api, model):
    assert body_for(heard(9), api=api, model=model) == body_for(heard(9), api=api) | {"model": model}
