"""Decides whether a reply that came with status 200 is the model's own.

A reply may make a move, or count against the model, only if it shows that the model ran or that its provider
moderated this prompt. Anything else is the provider's failure.
"""

import json

from duskfall.actors.models.faults import ProviderError, finish_meaning
from duskfall.actors.models.messages import Reply, ToolCall


def with_finish(reply: Reply, reason: str, output_cap: int) -> Reply:
    """The reply with its `stop` set from the provider's finish reason."""
    meaning = finish_meaning(reason)
    if "refusal" in (meaning, reply.stop):
        return reply._replace(stop="refusal")
    if meaning == "garbled":
        return reply._replace(text="", calls=())  # what is left of such a reply is not what the model meant
    # vLLM says `tool_calls` even when the cap fell in the middle of the call.
    at_the_cap = reply.usage is not None and reply.usage.output >= output_cap
    if meaning == "length" or (at_the_cap and any(map(_unfinished, reply.calls))):
        return reply._replace(stop="length")
    return reply


def require_evidence(reply: Reply, reason: str) -> None:
    """Raises ProviderError unless the reply is the model's own. `reason` is empty if the server gave none."""
    meaning = finish_meaning(reason) if reason else "done"
    if reply.stop == "refusal" or meaning == "garbled":
        return
    wrote = reply.text.strip() or reply.reasoning.strip() or any(call.name or call.arguments for call in reply.calls)
    ran = wrote or (reason and reply.usage and reply.usage.output)
    if meaning == "outage":
        error = ProviderError("transient", f"Generation stopped: {reason}.")
    elif meaning == "unknown":
        # It may be moderation under a new name, which the same prompt would meet every time.
        error = ProviderError("rejected", f"The reply has an unknown finish reason: {reason}.")
    elif ran:
        return
    elif meaning == "length":
        # This is how OpenRouter reports a prompt that does not fit.
        error = ProviderError("rejected", f"The prompt seems too long: nothing was generated before `{reason}`.")
    else:
        error = ProviderError("transient", "Nothing was generated.")
    error.maybe_billed, error.usage = True, reply.usage
    raise error


def _unfinished(call: ToolCall) -> bool:
    try:
        return not (json.loads(call.arguments) if isinstance(call.arguments, str) else call.arguments)
    except (ValueError, RecursionError):
        return True
