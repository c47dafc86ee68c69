"""Requests that travel in batches, through the real caller, ledger and HTTP clients."""

import asyncio
import json
from contextlib import asynccontextmanager, closing

import pytest
from aiohttp import web
from pydantic import SecretStr

from duskfall.actors.entrants import Entrant
from duskfall.actors.models import costs
from duskfall.actors.models.batch_services import AnthropicBatches, OpenAIBatches
from duskfall.actors.models.caller import Ask, CallContext, Caller, CallSlot, Halted
from duskfall.actors.models.messages import ModelFailure, ParsedReply, Request, Usage
from duskfall.actors.models.resolved import ResolvedEntrant
from duskfall.cluster.ledger.ledger import Ledger, LedgerOptions
from duskfall.cluster.run.resolving import priced
from duskfall.config.models_file import ModelsFile
from duskfall.config.tournament import load_config, load_entrants, load_source
from duskfall.errors import InputError, Paused
from tests.fake_batches import FakeBatches, Held, hurry
from tests.fake_model import Answer
from tests.faults import PRICE, Dropped
from tests.harness import BOT
from tests.models.helpers import APIS

KEY = "sk-batch-0123456789abcdef"
HALF_USD = (100 * 1.0 + 10 * 2.0) / 1e6 / 2
SERVICES = ["chat", "anthropic"]
over_http = pytest.mark.system


@pytest.fixture(autouse=True)
def no_waits(monkeypatch):
    hurry(monkeypatch)


def echo(asked):
    """The line separator is no end of a line in a file of results."""
    return Answer(text=f"{asked.user.splitlines()[0]}\u2028.", input_tokens=100, written=10)


def answers(count):
    return [f"q{number}\u2028." for number in range(count)]


def read(reply):
    if reply.stop == "length" or not reply.text.startswith("q"):
        raise ModelFailure("cut_off" if reply.stop == "length" else "unparseable", "No good.")
    return ParsedReply(reply.text)


class Command:
    def __init__(self, ledger, caller):
        self.ledger, self.caller = ledger, caller

    async def ask(self, numbers):
        """Each answer, or what was raised in its place."""

        async def one(number):
            context, request = CallContext(f"q{number}", 0, 0, 0, set()), Request(("Answer.",), (f"q{number}",))
            return (await self.caller.ask(context, Ask(CallSlot(0, "quiz"), request, read), lambda *_: "Again.")).answer

        async with asyncio.timeout(30):
            return await asyncio.gather(*map(one, numbers), return_exceptions=True)

    async def ask_until(self, numbers, condition):
        """Asks, and presses Ctrl-C once the condition holds."""
        asking = asyncio.create_task(self.ask(numbers))
        while not (condition() or asking.done()):
            await asyncio.sleep(0.005)
        await self.ledger.halt("Interrupted.")
        assert {repr(each) for each in await asking} == {repr(Paused("Interrupted."))}
        assert not (await self.ledger.status()).in_flight

    @property
    def open(self):
        rows = self.ledger.store.read("SELECT value FROM meta WHERE key LIKE 'batched:%'")
        return [json.loads(value)[1][-1] for (value,) in rows]

    @property
    def calls(self):
        return [json.loads(row) for (row,) in self.ledger.store.read("SELECT row FROM calls ORDER BY rowid")]

    async def spent(self):
        return (await self.ledger.status()).spent


@pytest.fixture
def command(tmp_path):
    runs = iter(range(100))

    @asynccontextmanager
    async def start(server, budget=None, key=KEY, **settings):
        entrant = Entrant(**server.entrant(**{"price": PRICE, "batch": True} | settings))
        resolved = ResolvedEntrant(entrant, SecretStr(key), variables=entrant.written_secrets)
        options = LedgerOptions(tmp_path / "l.sqlite", str(next(runs)), budget, {resolved.account: entrant.limits})
        with closing(Ledger(options)) as ledger:
            caller = Caller(resolved, ledger, "quiz", ledger.batches)
            try:
                yield Command(ledger, caller)
            finally:
                await caller.close()

    return start


@over_http
@pytest.mark.parametrize("api", APIS)
async def test_questions_go_in_one_batch_at_half_price(command, api):
    with FakeBatches(echo) as server:
        async with command(server, api=api, stream=True, limits={"concurrency": 1, "requests_per_minute": 1}) as run:
            assert await run.ask(range(5)) == answers(5)
            assert [call["cost_usd"] for call in run.calls] == pytest.approx([HALF_USD] * 5)
            assert (await run.spent(), run.open) == (pytest.approx(5 * HALF_USD), [])
    assert (server.sizes, server.asked) == ([5], [])
    assert {asked.key for asked in server.billed} == {KEY}


@over_http
async def test_the_sdks_themselves_can_use_the_fake():
    from anthropic import AsyncAnthropic
    from openai import AsyncOpenAI

    messages = [{"role": "system", "content": "Answer."}, {"role": "user", "content": "q0"}]
    with FakeBatches(echo) as server:
        async with AsyncOpenAI(base_url=server.url, api_key=KEY) as openai:
            line = {"custom_id": "a", "method": "POST", "url": "/v1/chat/completions"}
            content = json.dumps(line | {"body": {"model": "m", "messages": messages}}).encode()
            file = await openai.files.create(file=("in.jsonl", content), purpose="batch")
            made = await openai.batches.create(input_file_id=file.id, endpoint=line["url"], completion_window="24h")
            output = await openai.files.content((await openai.batches.retrieve(made.id)).output_file_id)
            assert json.loads(output.text)["custom_id"] == "a"
        async with AsyncAnthropic(base_url=f"http://{server.host}", api_key=KEY) as anthropic:
            params = {"model": "m", "max_tokens": 20, "system": "Answer.", "messages": messages[1:]}
            made = await anthropic.messages.batches.create(requests=[{"custom_id": "b", "params": params}])
            [result] = [each async for each in await anthropic.messages.batches.results(made.id)]
            assert (result.custom_id, result.result.type) == ("b", "succeeded")


@over_http
@pytest.mark.parametrize("api", SERVICES)
@pytest.mark.parametrize("status", ["expired", "cancelled"])
async def test_what_a_batch_answered_is_kept_and_the_rest_is_sent_again(command, api, status):
    with FakeBatches(echo) as server:
        server.on_create = lambda batch: server.end(batch, status, answered=2)
        async with command(server, api=api) as run:
            assert await run.ask(range(5)) == answers(5)
            assert await run.spent() == pytest.approx(5 * HALF_USD)
    assert (server.sizes[0], len(server.billed)) == (5, 5)


@over_http
@pytest.mark.parametrize("api", SERVICES)
async def test_each_failure_in_a_batch_is_met_as_it_would_be_outside_one(command, api):
    firsts = {"q0": (500, "Oops."), "q1": Answer(text="What?"), "q2": Answer(reasoning="Hm.", stop="length")}

    def answer(asked):
        return (400, f"Bad key {KEY}.") if asked.user == "q3" else firsts.pop(asked.user, None) or echo(asked)

    with FakeBatches(answer) as server:
        async with command(server, api=api) as run:
            *got, rejected, last = await run.ask(range(5))
            outcomes = sorted(call["outcome"] for call in run.calls)
    assert [*got, last] == [*answers(3), answers(5)[4]]
    assert isinstance(rejected, Halted)
    assert (rejected.error.kind, "Bad key (key)" in str(rejected)) == ("rejected", True)
    assert outcomes == ["ok"] * 4 + ["provider_error"] * 2 + ["superseded", "unparseable"]
    later = {(asked.user, asked.output_cap) for batch in server.batches[1:] for asked in batch.asked.values()}
    assert {user for user, _ in later} == {"q0", "q1\nAgain.", "q2"}
    assert ("q2", 16_384) in later


@over_http
@pytest.mark.parametrize(("api", "batch_again"), [("responses", True), ("anthropic", False)])
async def test_a_pause_leaves_the_batch_running_for_the_next_command(command, api, batch_again):
    with FakeBatches(echo, ends=False) as server:
        async with command(server, api=api) as run:
            await run.ask_until(range(4), lambda: any(run.open))
        async with command(server, api=api, batch=batch_again) as run:
            assert (await run.spent(), (await run.ledger.status()).in_flight) == (0, 4)
            assert run.ledger.store.read("SELECT * FROM permits") == []
            server.end(server.batches[0])
            assert await run.ask(range(2)) == answers(2)
        async with command(server, api=api, batch=batch_again) as run:
            assert await run.ask(range(4)) == answers(4)
            assert (await run.spent(), run.open) == (pytest.approx(4 * HALF_USD), [])
    assert (server.sizes, server.asked) == ([4], [])


@over_http
@pytest.mark.parametrize("api", SERVICES)
@pytest.mark.parametrize("created", [True, False])
async def test_a_batch_whose_id_was_never_heard_is_looked_for(command, api, created):
    with FakeBatches(echo) as server:
        server.on_create = lambda _: Dropped(stall=True)
        async with command(server, api=api) as run:
            await run.ask_until(range(3), lambda: server.batches)
            assert run.open == [None] * 3
        ours = server.batches.pop()
        for number in range(4):
            asked = {f"{number}-{key}": each for key, each in ours.asked.items()}
            server.batches.append(other := Held(f"other{number}", api, asked, ours.order | {"metadata": None}))
            server.end(other)
        server.billed.clear()
        if created:
            server.batches.insert(0, ours)
            server.end(ours)
        server.on_create = server.end
        async with command(server, api=api) as run:
            assert await run.ask(range(3)) == answers(3)
            assert await run.spent() == pytest.approx(3 * HALF_USD)
    assert len(server.billed) == 3


@over_http
@pytest.mark.parametrize("api", SERVICES)
async def test_a_batch_that_was_created_despite_an_error_is_not_sent_again(command, api):
    with FakeBatches(echo) as server:
        server.on_create = lambda batch: server.end(batch) or web.Response(status=504)
        async with command(server, api=api) as run:
            assert await run.ask(range(3)) == answers(3)
    assert server.sizes == [3]


@over_http
async def test_a_failure_to_look_at_a_batch_never_gives_it_up(command):
    looks = iter([web.Response(status=503), web.Response(text="<html>"), web.Response(status=401)])
    with FakeBatches(echo) as server:
        server.on_look = lambda: next(looks, None)
        async with command(server) as run:
            [paused] = await run.ask([0])
        assert (type(paused), "HTTP 401" in str(paused)) == (Paused, True)
        async with command(server) as run:
            assert await run.ask([0]) == answers(1)
    assert server.sizes == [1]


@over_http
async def test_a_batch_that_is_gone_counts_at_its_worst_unless_the_key_has_changed(command):
    with FakeBatches(echo, ends=False) as server:
        async with command(server) as run:
            await run.ask_until([0], lambda: any(run.open))
        server.batches.clear()
        server.on_create = server.end
        async with command(server, key="sk-another-0123456789") as run:
            assert "another key" in str(await run.ask([0]))
        assert not server.batches
        async with command(server) as run:
            assert await run.ask([0]) == answers(1)
            assert run.calls[0]["unconfirmed_usd"] > 8192 * PRICE["output"] / 1e6 / 2


@over_http
async def test_the_budget_holds_over_open_batches_and_restarts(command, monkeypatch):
    monkeypatch.setattr("duskfall.cluster.ledger.permit_queue.SILENCE_S", 0.2)
    budget = 0.03  # three requests at their worst
    with FakeBatches(echo, ends=False) as server:
        async with command(server, budget) as run:
            await run.ask_until(range(7), lambda: any(run.open))
        async with command(server, budget) as run:
            assert "The budget of" in str(await run.ask([9]))
        assert server.sizes == [3]
        server.end(server.batches[0])
        server.on_create = server.end
        async with command(server, budget) as run:
            assert await run.ask(reversed(range(7))) == answers(7)[::-1]
            assert await run.spent() == pytest.approx(7 * HALF_USD)
    assert server.sizes == [3, 3, 1]


@over_http
async def test_a_pause_at_the_budget_waits_for_what_is_paid_for(command):
    with FakeBatches(echo, ends=False) as server:
        async with command(server) as run:
            asking = asyncio.create_task(run.ask([0]))
            while not any(run.open):
                await asyncio.sleep(0.005)
            await run.ledger.halt("The budget of $1 is used up.")
            server.on_look = lambda: server.end(server.batches[0])
            assert await asking == answers(1)


@over_http
@pytest.mark.parametrize(("api", "service"), [("chat", OpenAIBatches), ("anthropic", AnthropicBatches)])
async def test_the_limits_on_count_and_size_hold(command, monkeypatch, api, service):
    with FakeBatches(echo) as server:
        monkeypatch.setattr(service, "most_requests", 3)
        async with command(server, api=api) as run:
            assert await run.ask(range(7)) == answers(7)
            assert sorted(server.sizes) == [1, 3, 3]
            monkeypatch.setattr(service, "most_bytes", max(batch.size for batch in server.batches) - 50)
            assert await run.ask(range(7, 10)) == answers(10)[7:]
    assert sorted(server.sizes[3:]) == [1, 2]


@over_http
async def test_a_full_queue_makes_for_smaller_batches(command):
    def take_four(batch):
        if len(batch.asked) > 4:
            return server.fail(batch, "token_limit_exceeded", "Enqueued token limit reached for fake.")
        return server.end(batch)

    with FakeBatches(echo) as server:
        server.on_create = take_four
        async with command(server) as run:
            assert await run.ask(range(8)) == answers(8)
            assert await run.spent() == pytest.approx(8 * HALF_USD)


@over_http
async def test_results_may_be_larger_than_any_one_reply(command, monkeypatch):
    monkeypatch.setattr("duskfall.actors.models.clients.LARGEST_REPLY", 1000)
    with FakeBatches(echo) as server:
        async with command(server) as run:
            assert await run.ask(range(9)) == answers(9)


@over_http
@pytest.mark.parametrize("api", SERVICES)
async def test_no_secret_is_stored(command, tmp_path, api):
    written = "written-0123456789abcdef"

    def leak(asked):
        leaked = f"{asked.key} {asked.body['access_token']}"
        return (400, leaked) if asked.user == "q0" else Answer(text=f"q {leaked}")

    with FakeBatches(leak) as server:
        async with command(server, api=api, params={"access_token": written}) as run:
            await run.ask(range(2))
            stored = b"".join(path.read_bytes() for path in tmp_path.glob("l.sqlite*"))
    assert server.billed[0].body["access_token"] == written
    assert (b"batched:" in stored, KEY.encode() in stored, written.encode() in stored) == (True, False, False)


@pytest.mark.parametrize(
    "settings", [{"model": "claude-haiku-4-5"}, {"model": "gpt-5"}, {"model": "m", "price": PRICE}]
)
def test_a_batch_is_forecast_and_reserved_at_half_price(settings):
    whole, half = (priced(Entrant(name="m", batch=batch, **settings))[0] for batch in (False, True))
    usage = Usage(2000, output=500)
    assert costs.list_cost(half, usage) == pytest.approx(costs.list_cost(whole, usage) / 2)
    assert costs.worst_case(half, 9000).usd <= costs.worst_case(whole, 9000).usd / 2 * 1.001
    assert half.identity() == whole.identity()


def test_batch_at_the_top_of_a_file_is_for_each_model_that_does_not_say():
    models = [{"name": "a", "model": "a"}, {"name": "b", "model": "b", "batch": False}]
    assert [each.batch for each in load_source({"batch": True, "models": models}, ModelsFile).models] == [True, False]
    quiz = load_entrants({"batch": True, "entrants": [*models, BOT]})
    assert [each.batch for each in quiz.entrants] == [True, False, False]


@pytest.mark.parametrize(("top", "own", "place"), [(True, False, "batch"), (False, True, r"entrants\[1\].batch")])
def test_a_tournament_refuses_batches(top, own, place):
    with pytest.raises(InputError, match=f"{place}: each move of a game waits for the last"):
        load_config({"batch": top, "entrants": [BOT, {"name": "a", "model": "a", "batch": own}]})
