"""What a call counts for against the budget, whatever its provider reports."""

import random
import time
from datetime import UTC, datetime

import pytest
from aiohttp import web

import duskfall
from duskfall.actors.entrants import Entrant, Limits
from duskfall.actors.models import costs
from duskfall.actors.models.call_ledger import CallKey, PermitRequest
from duskfall.actors.models.messages import Usage
from duskfall.cluster.ledger.permit_queue import PermitQueue
from duskfall.cluster.run.resolving import resolve_entrants
from duskfall.errors import InputError, Paused
from tests.fake_model import Chat, FakeModel, play
from tests.harness import BOT
from tests.models.helpers import decide

PRICE = {"input": 1, "output": 2, "cache_write": 1}
USED = Usage(input=1000, output=100)
USED_USD, WORST_USD = 0.0012, 0.007
BYTES = 4000
GATEWAY = "https://gateway.example/v1"


def resolved(budget=None, **settings):
    settings = {"name": "a", "model": "m", "base_url": GATEWAY, "price": PRICE, "max_output_tokens": 1000} | settings
    return resolve_entrants([Entrant(**settings)], budget, "config")["a"].entrant


def billed(entrant, usage, at=None, latency_s=0.0):
    return costs.bill(entrant, costs.worst_case(entrant, BYTES), usage, True, at or time.time(), latency_s)


def charged(call):
    return call.cost_usd, call.unconfirmed_usd, call.usage_problem


class NoDisk:
    def read(self, sql):
        return [(0.0,)] if "total" in sql else []

    async def write(self, statement):
        pass


def permit_queue(budget):
    return PermitQueue(NoDisk(), "run", budget, {"account": Limits()})


async def call(queue, entrant, usage):
    worst = costs.worst_case(entrant, BYTES)
    key = CallKey("game", 0, 0, "act", 0, 1)
    request = PermitRequest("id", key, 1, "hash", "holder", "account", 0, worst.usd, worst.tokens)
    await queue.admit(request)
    return queue.settle(request, billed(entrant, usage)._replace(outcome="ok"), None)


@pytest.mark.parametrize(
    ("usage", "why", "counts"),
    [
        (None, "No usage", (None, None)),
        (Usage(), "No usage", (None, None)),
        (Usage(cost_usd=0.0, missing=("input", "output")), "No usage", (None, None)),
        (Usage(output=30, missing=("input",)), "no input", (None, 30)),
        (Usage(output=30), "no input", (None, 30)),
        (Usage(input=1000, missing=("output",)), "no output", (1000, None)),
        (Usage(input=1000), "no output", (1000, None)),
        (USED._replace(input=5001), "more than the request could hold", (None, 100)),
        (USED._replace(cached=600, cache_write=401), "more tokens are cached", (None, 100)),
        (USED._replace(output=2**32 - 1), "4,294,967,295 output tokens", (1000, None)),
        (USED._replace(reasoning=101), "more reasoning than output", (1000, None)),
        (USED._replace(cost_usd=4295.0), "$4,295.00", (1000, 100)),
    ],
)
def test_usage_that_cannot_be_true_counts_at_the_worst_case(usage, why, counts):
    bill = billed(resolved(), usage)
    assert (bill.cost_usd, bill.unconfirmed_usd) == (None, pytest.approx(WORST_USD))
    assert why in bill.usage_problem and (bill.input_tokens, bill.output_tokens) == counts


@pytest.mark.parametrize(
    ("usage", "usd"), [(USED, USED_USD), (USED._replace(cost_usd=0.001), 0.001), (Usage(cost_usd=0.0), 0.0)]
)
def test_sound_usage_counts_for_what_it_cost(usage, usd):
    assert charged(billed(resolved(), usage)) == (pytest.approx(usd), 0, None)


def test_a_priced_reply_that_is_said_to_be_free_still_counts_against_the_budget():
    assert charged(billed(resolved(), USED._replace(cost_usd=0.0))) == (0, pytest.approx(USED_USD), None)


async def test_half_a_usage_from_a_server_is_flagged_on_its_call():
    def answer(asked):
        usage = {"prompt_tokens": None, "completion_tokens": 30}
        return web.json_response(Chat().reply(asked, play(asked)) | {"usage": usage})

    [row] = (await decide(answer)).rows
    assert (row["outcome"], row["cost_usd"], row["input_tokens"], row["output_tokens"]) == ("ok", None, None, 30)
    assert row["unconfirmed_usd"] > 8192 * 2e-6 and "no input" in row["usage_problem"]


async def test_one_garbage_count_spares_the_budget_and_the_rate_limit_but_a_third_pauses():
    queue, entrant, garbage = permit_queue(1.0), resolved(), USED._replace(output=2**32 - 1)
    for _ in range(2):
        _, stored = await call(queue, entrant, garbage)
    assert (queue.halted, queue.limiter.spent) == (None, pytest.approx(2 * WORST_USD))
    assert costs.worst_case(entrant, BYTES).tokens in stored
    await call(queue, entrant, garbage)
    assert "keeps reporting usage" in queue.halted


@pytest.mark.parametrize(("usage", "usd"), [(USED._replace(output=20_000), 0.041), (USED._replace(cost_usd=0.1), 0.1)])
async def test_an_ignored_cap_or_too_low_a_price_counts_in_full_and_pauses(usage, usd):
    queue = permit_queue(1.0)
    await call(queue, resolved(), usage)
    assert queue.limiter.spent == pytest.approx(usd) and "cannot be held" in queue.halted


@pytest.mark.parametrize(
    ("asked", "served", "forecast", "reserved", "settled", "unconfirmed"),
    [
        ("flex", "flex", 0.5, 1, 0.5, 0),
        ("flex", "default", 0.5, 1, 1, 0),
        ("flex", None, 0.5, 1, 0.5, 0.5),
        ("priority", "priority", 2, 2, 2, 0),
        ("fast", "priority", 2, 2, 2, 0),
        ("priority", "default", 2, 2, 1, 0),
        ("priority", None, 2, 2, 2, 0),
        ("auto", "priority", 1, 2, 2, 0),
    ],
)
@pytest.mark.parametrize("settings", [{}, {"model": "gpt-6-luna", "price": None}, {"model": "gpt-6-luna"}])
def test_a_service_tier_scales_a_price_whether_written_or_listed(
    settings, asked, served, forecast, reserved, settled, unconfirmed
):
    standard, tiered = resolved(**settings), resolved(**settings, params={"service_tier": asked})
    usd = billed(standard, USED).cost_usd
    assert costs.list_cost(tiered, USED) == pytest.approx(usd * forecast)
    assert costs.worst_case(tiered, BYTES).usd == pytest.approx(costs.worst_case(standard, BYTES).usd * reserved)
    assert charged(billed(tiered, USED._replace(service_tier=served)))[:2] == pytest.approx(
        (usd * settled, usd * unconfirmed)
    )


@pytest.mark.parametrize(
    ("settings", "factor"),
    [
        ({"model": "gpt-5.5", "params": {"service_tier": "priority"}}, 2.5),
        ({"model": "deepseek-chat", "params": {"service_tier": "flex"}}, 1),
        ({"api": "anthropic", "params": {"speed": "fast"}}, 2),
        ({"api": "anthropic", "params": {"service_tier": "auto"}}, 1),
    ],
)
def test_a_tier_costs_what_it_does_for_that_model(settings, factor):
    usage = USED._replace(service_tier=settings["params"].get("service_tier", "fast").replace("auto", "standard"))
    assert billed(resolved(**settings), usage).cost_usd == pytest.approx(USED_USD * factor)


def test_openai_may_serve_at_priority_unless_a_tier_is_named(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "unused")
    assert costs.worst_case(resolved(base_url=None), BYTES).usd == pytest.approx(2 * WORST_USD)
    named = resolved(base_url=None, params={"service_tier": "default"})
    assert costs.worst_case(named, BYTES).usd == pytest.approx(WORST_USD)


@pytest.mark.parametrize(("hour", "minute", "peak"), [(12, 0, True), (20, 0, False), (0, 10, False), (0, 29, True)])
def test_a_price_that_changes_with_the_hour_is_settled_at_the_dearer_end_of_the_call(hour, minute, peak):
    entrant = resolved(model="deepseek-chat", base_url="https://api.deepseek.com", price=None)
    at = datetime(2026, 12, 1, hour, minute, tzinfo=UTC).timestamp()
    assert billed(entrant, USED, at, latency_s=120).cost_usd == pytest.approx(0.00038 if peak else 0.00019)


@pytest.mark.parametrize("host", ["127.0.0.1:11434", "localhost", "[::1]", "10.0.0.5", "gpu-box:8000", "gpu.local"])
def test_a_model_at_a_private_address_does_not_get_its_makers_price(host):
    assert resolved(model="deepseek-r1:8b", base_url=f"http://{host}/v1", price=None).tariff is None


@pytest.mark.parametrize(("model", "window"), [("grok-4.7", 500_000), ("grok-99", 2_000_000)])
def test_grok_may_reason_to_the_end_of_its_window(model, window):
    entrant = resolved(model=model)
    assert costs.worst_case(entrant, BYTES).usd == pytest.approx(0.005 + window * 2e-6)
    assert charged(billed(entrant, Usage(1000, output=200_000, reasoning=199_900))) == (pytest.approx(0.401), 0, None)
    with pytest.raises(InputError, match="xAI does not cap reasoning"):
        resolved(budget=0.5, model=model)


def misreported(true, dice):
    """The usage with up to three of the faults that providers are known for."""
    huge = dice.choice([2**31 - 1, 2**32 - 1, 10**6])
    faults = [
        {"input": 0, "cached": 0, "missing": ("input",)},
        {"output": 0, "missing": ("output",)},
        *({name: wrong} for name in ("input", "output") for wrong in (0, huge)),
        *({name: huge} for name in ("cached", "cache_write", "reasoning", "cost_usd")),
        {"service_tier": None},
        {"cost_usd": 0.0},
    ]
    for fault in dice.sample(faults, dice.randrange(4)):
        true = true._replace(**fault)
    says_nothing_was_used = not (true.input or true.output or true.missing) and true.cost_usd == 0
    return None if says_nothing_was_used or dice.random() < 0.1 else true


@pytest.mark.parametrize("seed", range(40))
async def test_whatever_usage_is_reported_the_true_bill_stays_within_the_budget(seed):
    dice = random.Random(seed)
    tier, budget = dice.choice(["default", "flex", "priority", "auto"]), dice.uniform(0.02, 0.3)
    entrant, queue, paid = resolved(params={"service_tier": tier}), permit_queue(budget), 0.0
    while True:
        served = dice.choice(["default", "priority" if tier == "auto" else tier])
        true = Usage(dice.randint(1, BYTES), output=dice.randint(1, 1000), service_tier=served)
        try:
            await call(queue, entrant, misreported(true, dice))
        except Paused as paused:
            if "budget of" in str(paused):
                break
            queue.halted = None  # as a user who resumes without looking
            continue
        paid += (true.input + 2 * true.output) / 1e6 * {"default": 1, "flex": 0.5, "priority": 2}[served]
        assert paid <= queue.limiter.spent + 1e-12 <= budget + 1e-12
    assert queue.limiter.spent > budget - 2 * WORST_USD


@pytest.mark.system
def test_costs_that_a_local_gateway_reports_stay_within_the_budget(tmp_path):
    def answer(asked):
        reply = Chat().reply(asked, play(asked))
        reply["usage"]["cost"] = 0.0625
        return web.json_response(reply)

    with FakeModel(answer, http=True) as model, pytest.raises(Paused, match="budget of") as pause:
        duskfall.run({"matches": 10, "budget_usd": 0.5, "entrants": [model.entrant(), BOT]}, tmp_path)
    assert len(model.asked) <= 8 and "$0.00" not in str(pause.value)
