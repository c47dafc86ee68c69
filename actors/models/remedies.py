"""Turns a provider's failure into the setting to change.

Every remedy must work when the run is resumed in the same folder. So none may advise a change to the protocol, such
as `memory` or `tool_list`, and one that concerns `model` says that another model needs another entrant.
"""

import re

from duskfall.actors.entrants import Entrant
from duskfall.actors.models.faults import TOO_LONG, ProviderError
from duskfall.actors.providers import OPENAI_MODEL

LARGER_WINDOW = (
    "Give the server a larger context window (llama.cpp: -c; Ollama: OLLAMA_CONTEXT_LENGTH; vLLM: --max-model-len)."
)
_ADDRESS = "Check `base_url` (most end in /v1) and `api`."
_MODEL = (
    "Check `model` against the provider's list, and that this key may use it. Once an entrant has played, "
    "a different model needs a new entrant `name`."
)
_RESPONSES = (
    "Set `api: responses`, and remove any `output_cap_field`. Current OpenAI models take tools only through that API."
)
_JSON = "Set `actions: json`."
_WORKSPACE = "Set `headers: {anthropic-workspace-id: ID}`, with the id of the workspace that this key should use."

_BY_KIND = {
    "billing": "Add credit, or raise the spend limit, with the provider.",
    "blocked": (
        "A proxy or firewall is blocking this address, or the provider has blocked the account. "
        "Have the block lifted, or change `base_url` or `api_key_env`."
    ),
    "unreachable": "Check `base_url`, and that the server is running.",
    "rate_limit": "Set lower `limits`, or raise `patience_s` to wait longer.",
    "overflow": f"{LARGER_WINDOW} If its calls share one window, or fill its memory, lower `limits.concurrency`.",
}

# In each table the first match wins, so the narrower complaints come first.
_OUTAGES = (
    (r"^the reply (is not in the form|was not json)", _ADDRESS),
    (r"^no reply within", "Raise `timeout_s`, lower `limits.concurrency`, or set `stream: true`."),
    (r"^the stream ended", "Set `stream: false`, or try again once the provider has recovered."),
    (r"", "Try again once the provider has recovered, or raise `patience_s` to wait longer."),
)
_TRUNCATIONS = (
    (
        r"^the server read",
        f"{LARGER_WINDOW} If it only leaves cached tokens out of its count, set `detect_truncation: false`.",
    ),
    (
        r"^the reply was cut off",
        f"{LARGER_WINDOW} If the model itself writes no more, set that as `max_output_tokens`.",
    ),
    (r"", LARGER_WINDOW),
)
_REJECTIONS = (
    (r"^http 3", _ADDRESS),
    (
        r"request too large.*tokens per min",
        "One request is over the account's limit of tokens a minute. Lower `max_output_tokens`, which counts "
        "towards it, or raise the limit with the provider.",
    ),
    (
        r"^the reply has an unknown finish reason",
        "Duskfall cannot tell whether the model finished, so it made no move. Try again, or use another `base_url`.",
    ),
    (r"request blocked:", "Relax the guardrail that the provider or gateway applies to this key."),
    (r"^http 429", _BY_KIND["rate_limit"]),
    (r"model_not_found", _MODEL),
    (
        r"tools.*reasoning_effort|reasoning_effort.*tools|v1/responses instead|(use|in|through) (the )?/?v1/responses",
        _RESPONSES,
    ),
    (r"(use|only \w+ (in|through|with)) the responses api", _RESPONSES),
    (
        r"send.*between_tools",
        "To keep thinking off, add `params: {thinking: {type: between_tools}}`. Or set `reasoning_effort: low`.",
    ),
    (r"thinking.type.disabled", "This model always thinks. Set `reasoning_effort: low`."),
    (r"parallel.tool", "Set `single_call: false`."),
    (r"handle the requested parameters", "Set `single_call: false`, or remove a setting that this host lacks."),
    (r"reasoning.summar|include_thoughts", "Set `reasoning_summaries: false`, and play without them."),
    (r"prompt_cache_key", "Set `params: {prompt_cache_key: null}`."),
    (
        r"prompt_cache_(options|breakpoint)|cache_control|content.*(must|should) be a (valid )?string",
        "Set `params: {prompt_cache_options: null}`, which turns cache marks off in `api: chat` and `api: responses`.",
    ),
    (TOO_LONG.pattern, LARGER_WINDOW),
    (
        r"request contains an invalid argument|too many states",
        "Gemini may refuse a forced call or a schema that lists many values. Set `tool_choice: auto` with "
        "`actions: tools`. If that is already set, check `params`.",
    ),
    (r"--jinja", "Start llama.cpp with --jinja, or set `actions: json`."),
    (r"auto-tool-choice", "Start vLLM with --enable-auto-tool-choice and a parser, or set `actions: json`."),
    (r"tool.choice|forced tool", "Set `tool_choice: auto`, or `tool_choice: omit`."),
    (r"use '?max_completion_tokens", "Set `output_cap_field: max_completion_tokens`."),
    (r"greater than .*budget_tokens", "Raise `max_output_tokens` above the thinking budget."),
    (r"max_\w*tokens", "Lower `max_output_tokens`."),
    (r"temperature", "Remove `temperature`."),
    (r"effort|reasoning|thinking", "Change or remove `reasoning_effort`."),
    (r"\bstream", "Set `stream: false`."),
    (r"response_format|json_schema|output_config|text\.format", "Set `actions: tools`."),
    (r"tool|function", _JSON),
    (r"model", _MODEL),
    (r"^http 40[45]", _ADDRESS),
    (r"", "Check `params` and the entrant's other settings against that message."),
)


def explain(entrant: Entrant, error: ProviderError) -> str:
    return f"Entrant '{entrant.name}' at {entrant.host}: {error.detail.rstrip('.')}. {_remedy(entrant, error)}"


def _remedy(entrant: Entrant, error: ProviderError) -> str:
    # A model's name, such as `k2-thinking`, says nothing about what is wrong.
    complaint = re.sub(rf"(?<!\w){re.escape(str(entrant.model).lower())}(?!\w)", "model", error.detail.lower())
    if "anthropic-workspace-id" in complaint:
        return _WORKSPACE
    if error.kind == "key" and "model_not_found" not in complaint:
        if entrant.key_variable:
            return f"Check the key in {entrant.key_variable}."
        return "Set `api_key_env` to the name of the variable that holds the key."
    if error.kind in _BY_KIND:
        return _BY_KIND[error.kind]
    table = _OUTAGES if error.passing else _TRUNCATIONS if error.kind == "truncated" else _REJECTIONS
    remedy = next(remedy for pattern, remedy in table if re.search(pattern, complaint))
    if remedy == LARGER_WINDOW and entrant.max_output_tokens:
        return f"{remedy} Or lower `max_output_tokens`."
    needs_responses = remedy == _JSON and entrant.api == "chat" and OPENAI_MODEL.match(str(entrant.model))
    return _RESPONSES if needs_responses else remedy


def too_long(error: ProviderError) -> bool:
    """Whether the prompt was more than the model takes."""
    return error.kind == "truncated" or (error.kind in ("rejected", "overflow") and bool(TOO_LONG.search(error.detail)))
