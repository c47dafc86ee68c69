"""What it takes to call each entrant: its key, its variables, and its price.

Prices come from genai-prices, as bundled with the installed release of it. Nothing is fetched.
"""

import os
import ssl
import time
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime, timedelta
from ipaddress import ip_address
from typing import Any
from urllib.parse import urlsplit

from pydantic import SecretStr

from duskfall.actors.entrants import Entrant, Limits, Tariff
from duskfall.actors.models import costs
from duskfall.actors.models.messages import Usage
from duskfall.actors.models.resolved import ResolvedEntrant
from duskfall.cluster.ledger.limiter import strictest
from duskfall.errors import InputError

_PRIVATE_DOMAINS = (".localhost", ".local", ".internal", ".lan", ".home.arpa", ".svc")


def resolve_entrants(entrants: Sequence[Entrant], budget: float | None, source: str) -> dict[str, ResolvedEntrant]:
    """Raises InputError for a missing key, or for a budget that an unpriced remote model would escape."""
    if any(entrant.model for entrant in entrants):
        _check_certificates()
    return {each.name: _resolved(each, budget, source) if each.model else ResolvedEntrant(each) for each in entrants}


def account_limits(entrants: Mapping[str, ResolvedEntrant]) -> dict[str, Limits]:
    accounts: dict[str, list[Limits]] = {}
    for resolved in entrants.values():
        if resolved.entrant.model:
            accounts.setdefault(resolved.account, []).append(resolved.entrant.limits)
    return {account: strictest(limits) for account, limits in accounts.items()}


def _resolved(entrant: Entrant, budget: float | None, source: str) -> ResolvedEntrant:
    place = f"{source}: entrant '{entrant.name}'"
    key = _secret(entrant.key_variable, f"{place}: api_key_env", "key") if entrant.key_variable else None
    variables = {name: entrant.written_secrets.get(name) or _secret(name, place, "value") for name in entrant.variables}
    entrant, listed_by = priced(entrant)
    if budget is not None and entrant.tariff is None and not is_private(entrant.url):
        raise InputError(
            f"{place}: no price is known for {entrant.model}, so the budget of ${budget:g} cannot be held. Add "
            "`price: {input: ..., output: ...}` in USD for a million tokens, with 0 if it is free. To spend with no "
            "cap, write `budget_usd: unlimited`."
        )
    if budget is not None and costs.escapes_output_cap(entrant) and (usd := costs.worst_case(entrant, 0).usd) > budget:
        raise InputError(
            f"{place}: xAI does not cap reasoning, so one call could cost ${usd:.2f}, which is more than "
            "`budget_usd`. Raise it by that much for each call that you want in flight."
        )
    return ResolvedEntrant(entrant, key, listed_by and f"genai-prices ({listed_by})", variables)


def _check_certificates() -> None:
    """An SDK reads this file as it makes its client, even for a plain HTTP address."""
    if file := os.environ.get("SSL_CERT_FILE"):
        try:
            ssl.create_default_context(cafile=file)
        except OSError as error:
            raise InputError(
                f"SSL_CERT_FILE names {file}, which gives no certificates ({error.strerror}). "
                "Point it at a PEM file, or run `unset SSL_CERT_FILE`."
            ) from None


def _secret(variable: str, place: str, noun: str) -> SecretStr:
    value = os.environ.get(variable, "").strip()
    if not value:
        raise InputError(f"{place}: the variable {variable} is not set. Run `export {variable}=<the {noun}>`.")
    if not (value.isascii() and value.isprintable()):
        raise InputError(f"{place}: {variable} holds characters that no {noun} has. Set it again.")
    return SecretStr(value)


def priced(entrant: Entrant) -> tuple[Entrant, str | None]:
    """The entrant with its tariff, and who lists its price if the config gives none.

    A listed price is the endpoint's, or for an unknown public endpoint, the model's maker's.
    """
    if entrant.price:
        # Loading the listings takes a moment, and most written prices need nothing from them.
        if len(costs.possible_tiers(entrant)) == 1 and not costs.escapes_output_cap(entrant):
            return entrant, None
        return entrant.with_tariff(Tariff(entrant.price, _listing(entrant)[1], (time.time(),))), None
    whose, model = (None, None) if is_private(entrant.url) else _listing(entrant)
    if model is None:
        return entrant, None
    listed = entrant.with_tariff(Tariff(None, model, _price_changes(model)))
    # A model listed with no price is not known to be free, unless its name says so.
    if costs.list_cost(listed, Usage(1, output=1)) or str(entrant.model).endswith(":free"):
        return listed, whose
    return entrant, None


def rates(entrant: Entrant) -> tuple[float, ...]:
    """For a short call by a priced entrant: dollars for a million tokens in, for a million out, and for the request."""
    usages = Usage(1000), Usage(0, output=1000), Usage()
    sent, written, fee = (costs.list_cost(entrant, usage) or 0.0 for usage in usages)
    return round((sent - fee) * 1000, 6), round((written - fee) * 1000, 6), fee


def _listing(entrant: Entrant) -> tuple[str | None, Any]:
    """The name of the provider that lists the model, and its entry. Both are None if there is none."""
    from genai_prices.data_snapshot import get_snapshot

    snapshot, name = get_snapshot(), str(entrant.model)
    try:
        provider = snapshot.find_provider(name, None, entrant.url)
    except LookupError:
        provider = None
    try:
        provider, model = snapshot.find_provider_model(name, provider, None, None)
    except LookupError:
        return None, None
    return provider.name, model


def is_private(url: str) -> bool:
    """A model served here may bear a maker's name, but the maker does not bill for it."""
    host = str(urlsplit(url).hostname).rstrip(".")
    try:
        return not ip_address(host).is_global
    except ValueError:
        return "." not in host or host.endswith(_PRIVATE_DOMAINS)


def _price_changes(model: Any) -> tuple[float, ...]:
    day = (datetime.now(UTC) + timedelta(minutes=minutes) for minutes in range(0, 24 * 60, 15))
    return tuple({id(model.get_prices(at)): at.timestamp() for at in day}.values())
