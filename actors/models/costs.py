"""What a call costs, and the most that it could.

A call counts for its reported usage only if that is whole and could be true. Otherwise it counts at its worst case.
"""

from datetime import UTC, datetime
from math import ceil
from typing import Any, NamedTuple

from duskfall.actors.entrants import Entrant, Price, Tariff
from duskfall.actors.models.call_ledger import CallRecord
from duskfall.actors.models.messages import Usage

_BATCH = "batch"
_TIER_FACTORS = {_BATCH: 0.5, "flex": 0.5, "priority": 2.0, "fast": 2.0, "ultrafast": 3.0}
"""What a service tier usually costs, as a multiple of the standard price."""
OVERCLAIM = "The usage would cost more than the call's worst case"
"""Opens the `usage_problem` of a call that, if its usage were true after all, has spent more than it counts for."""

_STANDARD = "default"
_TIER_KEYS = ("service_tier", "speed", "processing")
_CACHE_WRITE_MARKUP = 1.25
_HIDDEN_PROMPT_TOKENS = 1000
"""Room for what a provider adds to a prompt, such as its instructions on calling tools."""
_LONGEST_OUTPUT = 131_072
"""A server that ignores the output cap is believed up to this many tokens, about the most that models will write."""
_DEAREST_TOKEN_USD = 1e-3
"""No model costs $1,000 for a million tokens, so a reported cost above that is not believed."""
_LARGEST_GROK_WINDOW = 2_000_000


class WorstCase(NamedTuple):
    usd: float
    tokens: int
    """A generous estimate for rate limits. The other fields are outright bounds."""
    input: int
    output: int


def bill(
    entrant: Entrant, worst: WorstCase, usage: Usage | None, maybe_billed: bool, sent_at: float, latency_s: float = 0.0
) -> CallRecord:
    """A call's time, tokens and cost, before its reply is read. A count that is not believed is None.

    `maybe_billed` says whether the model may have run, if there is no usage to tell.
    """
    call = CallRecord(entrant.name, "unparseable", entrant.host, int(sent_at * 1000), latency_s)
    if usage is None or not (usage.input or usage.output or usage.cost_usd):
        said_free = usage is not None and usage.cost_usd == 0 and not usage.missing
        if maybe_billed and not said_free:
            return call._replace(unconfirmed_usd=worst.usd, usage_problem="No usage was reported.")
        return call._replace(cost_usd=0.0, input_tokens=0, output_tokens=0)

    usd, doubt = _priced(entrant, usage, sent_at, sent_at + latency_s)
    bad_input = _input_problem(usage, worst)
    bad_output = _output_problem(usage, worst, may_be_empty=not maybe_billed or bool(usage.cost_usd))
    if not bad_input:
        call = call._replace(input_tokens=usage.input, cached_tokens=usage.cached, cache_write_tokens=usage.cache_write)
    if not bad_output:
        call = call._replace(output_tokens=usage.output, reasoning_tokens=usage.reasoning)
    tokens = (worst.input if bad_input else usage.input) + (worst.output if bad_output else usage.output)
    problem = "; ".join(filter(None, (bad_input, bad_output, _cost_problem(usage, worst, tokens))))
    if not problem:
        return call._replace(cost_usd=usd, unconfirmed_usd=doubt)
    opening = OVERCLAIM if (usd or 0.0) + doubt > worst.usd else "The usage is not believed"
    return call._replace(unconfirmed_usd=worst.usd, usage_problem=f"{opening}: {problem}.")


def list_cost(entrant: Entrant, usage: Usage) -> float | None:
    """What a call costs in the tier that the entrant asks for, at the dearest hour. None if it has no price."""
    tariff = entrant.tariff
    return tariff and _cost(tariff, usage, requested_tier(entrant), tariff.times)


def worst_case(entrant: Entrant, body_bytes: int) -> WorstCase:
    """The most that a request of this size can cost: a token for each byte, at the dearest hour and tier."""
    tariff = entrant.tariff
    sent, written = body_bytes + _HIDDEN_PROMPT_TOKENS, entrant.output_cap
    if escapes_output_cap(entrant):
        written = max(written, (tariff and tariff.listing and tariff.listing.context_window) or _LARGEST_GROK_WINDOW)
    usd = 0.0
    if tariff:
        usages = Usage(sent, output=written), Usage(sent, sent, output=written), Usage(sent, 0, sent, written)
        usd = max(_cost(tariff, usage, tier, tariff.times) for usage in usages for tier in possible_tiers(entrant))
    return WorstCase(usd, ceil(body_bytes / 3) + entrant.output_cap, sent, written)


def escapes_output_cap(entrant: Entrant) -> bool:
    """xAI's cap leaves out reasoning and tool calls, so only the context window bounds what Grok writes."""
    return entrant.host.lower().endswith("api.x.ai") or "grok" in str(entrant.model).lower()


def requested_tier(entrant: Entrant) -> str:
    """The tier that the entrant's `params` ask for. At Anthropic, `speed` sets the price in place of a tier."""
    if entrant.batch:
        return _BATCH
    return str(entrant.params.get("speed" if entrant.api == "anthropic" else "service_tier") or _STANDARD).lower()


def possible_tiers(entrant: Entrant) -> set[str]:
    """The service tiers that may bill a request.

    Outside a batch, the standard tier may. A request to OpenAI that names none gets its project's, perhaps priority.
    """
    if (tier := requested_tier(entrant)) == _BATCH:
        return {tier}
    left_open = tier == "auto" or (not entrant.params.get("service_tier") and entrant.host.lower() == "api.openai.com")
    return {_STANDARD, "priority" if left_open else tier}


def _priced(entrant: Entrant, usage: Usage, start: float, end: float) -> tuple[float | None, float]:
    """The cost, and how much more it may be if the reply names no tier, or says that priced work was free."""
    if usage.cost_usd == 0 and usage.output:
        usd, doubt = _priced(entrant, usage._replace(cost_usd=None), start, end)
        return 0.0, (usd or 0.0) + doubt
    if usage.cost_usd is not None or (tariff := entrant.tariff) is None:
        return usage.cost_usd, 0.0
    if usage.service_tier and not entrant.batch:
        return _cost(tariff, usage, usage.service_tier.lower(), (start, end)), 0.0
    by_tier = {tier: _cost(tariff, usage, tier, (start, end)) for tier in possible_tiers(entrant)}
    usd = by_tier[tier if (tier := requested_tier(entrant)) in by_tier else _STANDARD]
    return usd, max(by_tier.values()) - usd


def _cost(tariff: Tariff, usage: Usage, tier: str, times: tuple[float, ...]) -> float:
    """At the dearest of these times. A listed model gets no discount for its tier but a batch's, or one listed."""
    usual = _TIER_FACTORS.get(tier, 1.0)
    written = _written_cost(tariff.written, usage) if tariff.written else None
    if tariff.listing is None:
        return (written or 0.0) * usual
    found, unlisted = [], usual if tier == _BATCH else max(usual, 1.0)
    for time in times:
        at = datetime.fromtimestamp(time, UTC)
        prices = tariff.listing.get_prices(at)
        in_tier = prices if usual == 1 else tariff.listing.get_prices(at, dict.fromkeys(_TIER_KEYS, tier))
        standard = _listed_cost(prices, usage)
        factor = _listed_cost(in_tier, usage) / standard if standard and in_tier != prices else unlisted
        found.append((standard if written is None else written) * factor)
    return max(found)


def _written_cost(price: Price, usage: Usage) -> float:
    cached = price.input if price.cached is None else price.cached
    written = price.input * _CACHE_WRITE_MARKUP if price.cache_write is None else price.cache_write
    fresh = max(usage.input - usage.cached - usage.cache_write, 0)
    sent = fresh * price.input + usage.cached * cached + usage.cache_write * written
    return (sent + usage.output * price.output) / 1e6


def _listed_cost(prices: Any, usage: Usage) -> float:
    """The library knows of prices that rise with the prompt's length, and of fees for each request."""
    import genai_prices

    counts = genai_prices.Usage(
        input_tokens=max(usage.input, usage.cached + usage.cache_write),
        cache_read_tokens=usage.cached,
        cache_write_tokens=usage.cache_write,
        output_tokens=usage.output,
    )
    return float(prices.calc_price(counts)["total_price"])


def _input_problem(usage: Usage, worst: WorstCase) -> str | None:
    if "input" in usage.missing or not usage.input:
        return "it counts no input"
    if usage.input > worst.input:
        return f"{usage.input:,} input tokens are more than the request could hold"
    if usage.cached + usage.cache_write > usage.input:
        return "more tokens are cached than were sent"
    return None


def _output_problem(usage: Usage, worst: WorstCase, may_be_empty: bool) -> str | None:
    if "output" in usage.missing or not (usage.output or may_be_empty):
        return "it counts no output"
    if usage.output > max(worst.output, _LONGEST_OUTPUT):
        return f"{usage.output:,} output tokens are more than a model writes"
    if usage.reasoning > usage.output:
        return "it counts more reasoning than output"
    return None


def _cost_problem(usage: Usage, worst: WorstCase, tokens: int) -> str | None:
    if usage.cost_usd and usage.cost_usd > max(worst.usd, tokens * _DEAREST_TOKEN_USD):
        return f"a cost of ${usage.cost_usd:,.2f} is more than any model charges"
    return None
