"""A provider's failures, and what each calls for. Errors that one provider words its own way are in quirks.yaml."""

import re
import time
from collections.abc import Mapping
from dataclasses import dataclass
from email.utils import mktime_tz, parsedate_tz
from functools import cache, lru_cache
from http import HTTPStatus
from importlib.resources import files
from typing import Any, Literal

import yaml

from duskfall.actors.models.messages import Json, Stop, Usage

Kind = Literal[
    "transient",  # an outage
    "rate_limit",
    "unreachable",
    "billing",
    "key",
    "blocked",  # a proxy's block page, or a suspended account
    "rejected",  # this request was turned down, and another may not be
    "truncated",  # the server's window did not hold this prompt and its reply
    "overflow",  # the server ran out of room, which its calls in flight may share
    "moderated",  # the provider's moderation declined this prompt, which counts as the model's refusal
    "garbled",  # the server could not parse what the model wrote, which counts against the model
]

Meaning = Stop | Literal["garbled", "outage", "unknown"]
"""Of a reason that a provider gives for ending a reply."""

TOO_LONG = re.compile(r"context.(length|window|size)|too long|maximum context", re.IGNORECASE)

_NO_MEMORY = re.compile(r"out of memory|kv.cache")
_STANDARD_STATUSES = frozenset(HTTPStatus)
_LONGEST_WAIT_S = 3600.0
_OUTAGE = re.compile(r"(temporarily|service( is)?( currently)?) unavailable")
_RETRY_DELAY = re.compile(r"retryDelay\W+(\d+(?:\.\d+)?)s")
_STATUS_OF_CODE = (
    (re.compile(r"rate_?limit|resource_exhausted"), 429),
    (re.compile(r"authentication|invalid_api_key|permission"), 401),
    (re.compile(r"invalid_(request|prompt)|not_found|(length|tokens|token_limit)_exceeded|too_l|unprocessable"), 400),
)
"""The status that an error inside a 200 stands for, if it names none."""


@dataclass(eq=False)
class ProviderError(Exception):
    kind: Kind
    detail: str
    retry_after: float | None = None
    maybe_billed: bool = False
    """The model may have run, and there is no usage to say for how long."""
    usage: Usage | None = None
    timed_out: bool = False
    status: int | None = None
    suspect: bool = False
    """It is in words that we do not know, and came as servers report that they choked on what a model wrote."""

    def __str__(self) -> str:
        return self.detail

    @property
    def crowded(self) -> bool:
        """Whether fewer calls in flight may cure it."""
        return self.timed_out or self.kind in ("rate_limit", "overflow")

    @property
    def passing(self) -> bool:
        """Whether waiting can cure it."""
        return self.kind in ("transient", "rate_limit", "unreachable", "overflow")

    @property
    def worth_waiting(self) -> bool:
        """Whether it says nothing against the entrant's settings, even on a first call."""
        return self.kind in ("transient", "rate_limit", "billing")


def cut_short() -> ProviderError:
    return ProviderError("transient", "The stream ended before the reply did.", maybe_billed=True)


def classify(status: int, body: Any, headers: Mapping[str, str]) -> ProviderError:
    """Reads an error. Status 200 means that it came inside a reply or a stream. A `body` of text was not JSON."""
    error = _error_in(body)
    metadata = error["metadata"] if isinstance(error.get("metadata"), dict) else {}
    codes = " ".join(str(error[key]) for key in ("type", "code", "status") if error.get(key)).lower()
    number = re.search(r"\b[45]\d\d\b", codes)
    # OpenRouter squeezes many errors into one code of the API that it imitates, and keeps the true one apart.
    if error_type := error.get("error_type") or metadata.get("error_type"):
        codes = f"error_type={error_type}".lower()
    if metadata.get("limit_source"):
        codes += f" {metadata['limit_source']}"
    message = " ".join(str(error.get("message", error) or "(no message)").split())
    if metadata.get("raw"):
        message += f" ({metadata['raw']})"
    if error.get("param"):
        message += f" (param: {error['param']})"
    detail = f"HTTP {status}{f' {codes}' if codes else ''}: {message}"

    named = int(number[0]) if status == 200 and number else status
    said, should_retry = message[:2000].lower(), headers.get("x-should-retry")
    row = error_row(named, codes, said)
    kind = _kind(row, named, codes, said, should_retry, isinstance(body, str))
    # A gateway that gave up waiting does not stop the model behind it.
    maybe_billed = status in (200, 504, 524) or kind == "garbled"
    wait = _retry_after(headers)
    if wait is None and (delay := _RETRY_DELAY.search(f"{error.get('details')} {message}")):
        wait = min(float(delay[1]), _LONGEST_WAIT_S)
    suspect = (
        (named == 500 or (status, named) == (200, 400))
        and kind in ("transient", "rejected")
        and not (row or should_retry or wait or isinstance(body, str) or TOO_LONG.search(detail))
    )
    return ProviderError(kind, detail, wait, maybe_billed, status=status, suspect=suspect)


def _error_in(body: Any) -> Json:
    """The innermost error object, with any `error_type` from around it."""
    error = body[0] if isinstance(body, list) and body else body
    if not isinstance(error, dict):
        return {"message": error}
    if not error.get("error"):
        return error
    return ({"error_type": error["error_type"]} if error.get("error_type") else {}) | _error_in(error["error"])


def _kind(row: Json | None, status: int, codes: str, message: str, should_retry: str | None, is_page: bool) -> Kind:
    kind: Kind = row["kind"] if row else _kind_of_status(status, codes, message, should_retry)
    # Whatever a web page says, it may be a proxy's, and shows nothing about the model.
    if is_page and kind != "billing":
        kind = "blocked" if status in (403, 407, 451) else _kind_of_status(status, codes, message, should_retry)
    if kind in ("moderated", "rejected", "key") and should_retry != "false" and _OUTAGE.search(message):
        return "transient"
    return kind


def _kind_of_status(status: int, codes: str, message: str, should_retry: str | None) -> Kind:
    if status == 200:
        status = next((number for pattern, number in _STATUS_OF_CODE if pattern.search(codes)), 500)
    if status == 402:
        return "billing"
    if status == 500 and (TOO_LONG.search(message) or _NO_MEMORY.search(message)):
        return "overflow"
    # A status of a provider's own making, such as Groq's 498, tells of the provider and not of the request.
    passes = status in (408, 409, 429) or status >= 500 or status not in _STANDARD_STATUSES
    if should_retry == "true" or (should_retry != "false" and passes):
        return "rate_limit" if status == 429 else "transient"
    return "key" if status in (401, 403) or "api key" in message else "rejected"


def _retry_after(headers: Mapping[str, str]) -> float | None:
    for name, scale in (("retry-after-ms", 0.001), ("retry-after", 1.0)):
        if (value := headers.get(name)) is None:
            continue
        try:
            wait = float(value) * scale
        except ValueError:
            if (date := parsedate_tz(value)) is None or date[0] > 9999:
                continue
            wait = max(mktime_tz(date) - time.time(), 0.0)
        if wait >= 0:
            return min(wait, _LONGEST_WAIT_S)
    return None


@cache
def table() -> dict[str, list[Json]]:
    return dict(yaml.safe_load(files(__package__).joinpath("quirks.yaml").read_text(encoding="utf-8")))


def error_row(status: int, codes: str, message: str) -> Json | None:
    """The first row that describes this error. `codes` and `message` are in lower case."""
    rows = (row for row in table()["errors"] if status in row.get("status", [status]))
    return next(
        (row for row in rows if re.search(row.get("code", ""), codes) and re.search(row.get("message", ""), message)),
        None,
    )


@lru_cache(maxsize=256)
def finish_meaning(reason: str) -> Meaning:
    rows = (row for row in table()["finishes"] if re.fullmatch(row["reason"], reason.lower()))
    meaning: Meaning = next((row["means"] for row in rows), "unknown")
    return meaning
