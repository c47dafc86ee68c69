"""Our own cap on a reply never decides a game, and neither does a server's window."""

from dataclasses import replace
from random import Random

import pytest

from duskfall.actors.entrants import Entrant
from duskfall.actors.models.resolved import Server
from duskfall.actors.prompting.replies import read_notes
from duskfall.errors import Paused
from tests.actors.helpers import TOKEN_COUNTER
from tests.fake_model import Answer, FakeModel, play, sentence
from tests.harness import BOT, play_games
from tests.models.helpers import APIS, TABLE, decide, edited, end_with, error, once
from tests.queries import rows

PROMPT = 5000


def needing(tokens, limit=None, complaint="max_tokens: {cap} > {limit}", window=None, thinks=True):
    """A model that writes this many tokens before its answer, on a server that rejects a cap over `limit`."""

    def answer(asked):
        cap = asked.output_cap
        if limit and cap > limit:
            return error(400, complaint.format(cap=cap, limit=limit))(asked)
        room = min(cap, window - PROMPT if window else cap)
        if tokens > room:
            words = {"reasoning" if thinks else "text": sentence(Random(0), min(room, 4000))}
            return Answer(stop="length", input_tokens=PROMPT, written=room, **words)
        return replace(play(asked), input_tokens=PROMPT, written=tokens)

    return answer


async def uncapped(answer, **settings):
    exchange = await decide(answer, **{"max_output_tokens": None} | settings)
    return exchange, [asked.output_cap for asked in exchange.asked]


@pytest.mark.parametrize("api", APIS)
async def test_a_cut_off_raises_the_cap_and_uses_no_attempt(api):
    exchange, caps = await uncapped(needing(100_000), api=api)
    assert (caps, exchange.outcomes) == ([32_000, 64_000, 128_000], ["superseded", "superseded", "ok"])
    assert len({asked.user for asked in exchange.asked}) == 1 and exchange.rows[0]["cost_usd"] > 0.06


async def test_a_cap_that_the_user_set_stays_the_models_problem():
    exchange, caps = await uncapped(needing(9000), max_output_tokens=8192)
    assert (caps, exchange.outcomes) == ([8192] * 3, ["cut_off"] * 3)


def test_an_entrant_with_no_cap_is_the_one_that_had_the_old_default():
    assert Entrant(name="a", model="m").identity() == Entrant(name="a", model="m", max_output_tokens=8192).identity()


@pytest.mark.parametrize(
    ("limit", "complaint", "sent"),
    [
        (16_384, "max_tokens is too large: {cap}. This model supports at most {limit}.", [32_000, 16_384]),
        (4096, "Invalid max_tokens value, the valid range is [1, 4,096]", [32_000, 4096]),
        (8192, "Provider returned error", [32_000, 8192]),
        (5000, "This model's maximum context length is 10000 tokens.", [32_000, 16_384, 8192, 4096]),
    ],
)
async def test_a_cap_that_the_server_rejects_is_lowered_at_no_cost(limit, complaint, sent):
    exchange, caps = await uncapped(needing(100, limit, complaint))
    assert (caps, exchange.outcomes[-1]) == (sent, "ok")
    assert sum(call.spent for call in exchange.calls[:-1]) == 0


@pytest.mark.parametrize("complaint", ["Internal Server Error", "The maximum context length is 20000 tokens."])
async def test_a_cap_that_the_server_keeps_failing_on_is_lowered(complaint):
    exchange, caps = await uncapped(lambda asked: (error(500, complaint) if asked.output_cap > 8192 else play)(asked))
    assert (caps, exchange.outcomes[-1]) == ([32_000, 32_000, 8192], "ok")


@pytest.mark.parametrize(
    "complaint",
    [
        "Requests with max_tokens > {limit} must have stream=true",
        "`inputs` tokens + `max_new_tokens` must be <= {limit}",
    ],
)
async def test_a_cut_off_under_a_servers_limit_makes_no_move(complaint):
    exchange, _ = await uncapped(needing(9000, 4096, complaint))
    assert "cut_off" not in exchange.outcomes and exchange.move is None and "4096" in str(exchange.halt)


async def test_a_cut_off_at_the_models_own_limit_is_its_failure_and_is_paid_for_once():
    exchange, caps = await uncapped(needing(200_000, limit=100_000))
    assert caps == [32_000, 64_000, 128_000, 100_000, 128_000, 100_000, 100_000]
    assert exchange.outcomes == ["superseded"] * 2 + ["provider_error", "superseded"] + ["cut_off"] * 3
    assert exchange.calls[4].spent == 0


async def test_a_cut_off_under_an_accounts_limit_makes_no_move():
    exchange, _ = await uncapped(needing(20_000, 17_000, "Request too large on tokens per min: Limit 30000"))
    assert "cut_off" not in exchange.outcomes and "limit of tokens a minute" in str(exchange.halt)


async def test_the_first_cap_leaves_room_for_other_calls_under_a_limit_on_tokens():
    assert (await uncapped(play, limits={"tokens_per_minute": 100_000}))[1] == [8192]


async def test_notes_that_were_cut_short_are_asked_for_again_unless_they_are_already_full():
    def read(reply):
        return read_notes(reply, 100, TOKEN_COUNTER)

    def writing(words):
        return lambda asked: Answer(text="the the. " * words, stop="length" if asked.output_cap < 64_000 else "done")

    assert (await uncapped(writing(25), read=read))[0].outcomes == ["superseded", "ok"]
    assert (await uncapped(writing(99), read=read))[0].outcomes == ["ok"]


@pytest.mark.parametrize("cap", [None, 8192])
@pytest.mark.parametrize("said", [Server(), Server(window=5900)], ids=["silent", "named"])
@pytest.mark.parametrize("thinks", [False, True])
async def test_a_reply_that_the_window_cut_off_makes_no_move(thinks, said, cap):
    exchange, _ = await uncapped(needing(2000, window=5900, thinks=thinks), max_output_tokens=cap, described=said)
    assert (exchange.outcomes, exchange.move) == (["provider_error"], None)
    assert "context window seems to be 5,900 tokens" in str(exchange.halt)


async def test_a_model_that_thinks_until_the_window_is_full_is_not_blamed_and_one_that_rambles_is():
    window = {"described": Server(window=8192)}
    exchange, caps = await uncapped(needing(9000, window=8192), **window)
    assert (caps, exchange.outcomes) == ([1024, 2048, 3191], ["superseded", "superseded", "provider_error"])
    exchange, _ = await uncapped(needing(9000, window=8192, thinks=False), **window)
    assert (exchange.outcomes[2:], exchange.halt) == (["cut_off"] * 3, None)


async def test_thinking_that_the_server_keeps_back_is_no_ramble():
    exchange, _ = await uncapped(lambda _: Answer(text="I", stop="length", written=3000))
    assert exchange.outcomes == ["provider_error"]


@pytest.mark.parametrize("part", ["text", "reasoning"])
async def test_a_model_that_repeats_itself_is_given_no_higher_cap(part):
    exchange, caps = await uncapped(lambda _: Answer(**{part: "And so on. " * 9000}, stop="length"))
    assert (caps, exchange.outcomes) == ([32_000] * 3, ["cut_off"] * 3)


async def test_a_call_that_is_cut_off_in_the_middle_of_an_emoji_is_given_a_higher_cap():
    def cut(reply):
        end_with("length", reply)["choices"][0]["message"]["tool_calls"][0]["function"]["arguments"] = '{"a": "\ud83d'

    exchange, caps = await uncapped(once(edited(FakeModel.dialects["chat"], cut, needing(32_000))), api="chat")
    assert (caps, exchange.outcomes) == ([32_000, 64_000], ["superseded", "ok"])


async def test_thinking_that_pushes_the_prompt_out_of_the_window_makes_no_move():
    """Ollama's second pass counts the thinking as prompt, so its count looks whole."""

    def answer(asked):
        return replace(play(asked), reasoning="hm " * 3000)

    exchange, _ = await uncapped(answer, described=Server(window=4096))
    assert exchange.outcomes == ["provider_error"] and "context window only 4,096" in str(exchange.halt)
    assert (await uncapped(answer, described=Server(window=8192)))[0].outcomes == ["ok"]


def game(model, **changes):
    entrant = model.entrant(price={"input": 0, "output": 10})
    return TABLE | {"rules": {"discussion_rounds": 1, "max_days": 1}, "entrants": [entrant, BOT]} | changes


async def test_the_cap_gives_way_to_a_budget_that_has_money_left(tmp_path):
    with FakeModel() as model:
        await play_games(game(model, budget_usd=0.2), tmp_path, games=1)
    assert {asked.output_cap for asked in model.asked} <= {16_384, 8192}


async def test_a_cap_that_the_budget_cannot_raise_pauses_the_run_and_is_not_paid_for_twice(tmp_path):
    with FakeModel(needing(40_000)) as model:
        with pytest.raises(Paused, match="budget"):
            await play_games(game(model, budget_usd=0.5), tmp_path, games=1)
        await play_games(game(model, budget_usd=100), tmp_path, games=1)
    sent = [(asked.digest, asked.output_cap) for asked in model.asked]
    assert len(sent) == len(set(sent))
    assert rows(tmp_path, "SELECT bool_or(fallback) FROM decisions") == [(False,)]
    wasted = rows(tmp_path, "SELECT count(*) FILTER (outcome = 'superseded'), count(DISTINCT seat) FROM calls")
    assert wasted[0][0] == wasted[0][1], "each seat's process learns the cap from its first cut-off"
