"""Worked figures for what a call costs, and for where a price comes from."""

import time

import genai_prices
import pytest

from duskfall.actors.entrants import Entrant, Price
from duskfall.actors.models import costs
from duskfall.actors.models.anthropic import Anthropic
from duskfall.actors.models.messages import Usage
from duskfall.cluster.run import resolving

FULL = Price(input=3, cached=0.3, cache_write=6, output=15)
USED = Usage(input=10_000, cached=6000, cache_write=1000, output=500, reasoning=400)


@pytest.mark.parametrize(
    ("usage", "price", "usd"),
    [
        (USED, FULL, 0.009 + 0.0018 + 0.006 + 0.0075),
        (USED, Price(input=3, output=15), 0.009 + 0.018 + 0.00375 + 0.0075),
        (USED, Price(input=3, cached=0, cache_write=0, output=15), 0.009 + 0.0075),
        (USED._replace(cost_usd=0.5), FULL, 0.5),
        (USED._replace(cost_usd=0.0), FULL, 0.0),
        (USED._replace(cost_usd=0.5), None, 0.5),
        (USED, None, None),
    ],
)
def test_a_call_costs_what_was_reported_or_else_each_token_at_its_price(usage, price, usd):
    entrant = Entrant(name="a", model="m", provider="groq", price=price)
    assert costs.bill(entrant, costs.worst_case(entrant, 99_000), usage, True, 0).cost_usd == pytest.approx(usd)


def test_the_worst_case_is_a_token_for_each_byte_at_the_dearest_price_and_a_full_reply():
    entrant = Entrant(name="a", model="m", provider="groq", price=FULL, max_output_tokens=2000)
    assert costs.worst_case(entrant, 9000) == pytest.approx((10_000 * 6e-6 + 2000 * 15e-6, 3000 + 2000, 10_000, 2000))


def look_up(model, **settings):
    entrant, whose = resolving.priced(Entrant(name="a", model=model, **settings))
    return entrant.tariff and (entrant, whose)


@pytest.mark.parametrize(
    ("model", "settings", "figures", "whose"),
    [
        ("gpt-4.1-mini", {}, (0.4, 0.1, 0.4, 1.6), "OpenAI"),
        ("gpt-4.1-mini-2025-04-14", {"api": "responses"}, (0.4, 0.1, 0.4, 1.6), "OpenAI"),
        ("claude-haiku-4-5", {"api": "anthropic"}, (1, 0.1, 1.25, 5), "Anthropic"),
        ("openai/gpt-4.1-mini", {"base_url": "https://openrouter.ai/api/v1"}, (0.4, 0.1, 0.4, 1.6), "OpenRouter"),
        ("gpt-4.1-mini", {"base_url": "https://gateway.example/v1"}, (0.4, 0.1, 0.4, 1.6), "OpenAI"),
    ],
)
def test_a_price_is_the_endpoints_or_else_the_makers(model, settings, figures, whose):
    entrant, provider = look_up(model, **settings)
    usages = Usage(1000), Usage(1000, cached=1000), Usage(1000, cache_write=1000), Usage(output=1000)
    assert [1000 * costs.list_cost(entrant, usage) for usage in usages] == pytest.approx(figures)
    assert provider == whose


def test_a_price_that_changes_with_the_hour_is_taken_at_its_dearest():
    entrant, _ = look_up("deepseek-chat", base_url="https://api.deepseek.com")
    assert resolving.rates(entrant) == pytest.approx((0.27, 1.1, 0))


@pytest.mark.parametrize(
    ("model", "provider", "sent"),
    [("claude-sonnet-4-5", "anthropic", 300_000), ("gpt-5.5", "openai", 300_000), ("sonar", "perplexity", 900)],
)
def test_a_long_prompt_or_a_fee_for_each_request_costs_what_the_library_says(model, provider, sent):
    entrant, _ = look_up(model, base_url="https://api.perplexity.ai" if model == "sonar" else "https://gateway.example")
    worst, used = costs.worst_case(entrant, sent), genai_prices.Usage(input_tokens=sent, output_tokens=1000)
    billed = costs.bill(entrant, worst, Usage(sent, output=1000), True, time.time())
    assert billed.cost_usd == pytest.approx(
        float(genai_prices.calc_price(used, model, provider_id=provider).total_price)
    )
    rate_in, rate_out, _ = resolving.rates(entrant)
    assert (sent * rate_in + 1000 * rate_out) / 1e6 < billed.cost_usd < worst.usd


@pytest.mark.parametrize(("served", "factor"), [("standard", 1), ("fast", 2), (None, 2)])
def test_anthropic_bills_the_speed_that_it_served(served, factor):
    entrant = Entrant(name="a", model="m", api="anthropic", price=FULL, params={"speed": "fast"})
    used = {"input_tokens": 1000, "output_tokens": 1000, "service_tier": "standard", "speed": served}
    billed = costs.bill(entrant, costs.worst_case(entrant, 9000), Anthropic(entrant).usage({"usage": used}), True, 0)
    assert billed.cost_usd == pytest.approx(0.018 * factor)


def test_a_model_is_free_only_if_its_name_says_so():
    free, _ = look_up("meta-llama/llama-3.3-70b-instruct:free", base_url="https://openrouter.ai/api/v1")
    assert resolving.rates(free) == (0, 0, 0)
    assert look_up("no-such-model") is None
    assert look_up("my-finetune", base_url="http://127.0.0.1:8000/v1") is None
