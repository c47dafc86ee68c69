"""Decides whether a reply that came with status 200 is the model's own.

A reply may make a move, or count against the model, only if it shows that the model ran or that its provider
moderated this prompt. Anything else is the provider's failure.
"""

import json
from functools import lru_cache, partial

from duskfall.actors.models.faults import ProviderError, finish_meaning
from duskfall.actors.models.messages import Reply, Request, ToolCall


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
    failed = partial(ProviderError, maybe_billed=True, usage=reply.usage)
    if meaning == "outage":
        raise failed("transient", f"Generation stopped: {reason}.")
    if meaning == "unknown":  # It may be moderation under a new name, which the same prompt would meet every time.
        raise failed("rejected", f"The reply has an unknown finish reason: {reason}.")
    if not ran and meaning == "length":  # This is how OpenRouter reports a prompt that does not fit.
        raise failed("rejected", f"The prompt seems too long: nothing was generated before `{reason}`.")
    if not ran:
        raise failed("transient", "Nothing was generated.")


@lru_cache(maxsize=4096)
def _words(piece: str) -> int:
    return len(piece.split())


def refuse_truncated(request: Request, reply: Reply, window: int | None) -> None:
    """Raises if the server seems to have dropped part of the prompt, as some do when it overflows their window.

    A word is at least one token, and our prompts run to about 1.3 tokens a word. So a server that reports under 0.85
    tokens a word has not read it all. A count close to a power of two, such as 4,096, looks like the size of a window,
    and is refused under 1.1 tokens a word. Where the window is known, the words must also fit in it, those of any
    thinking included: Ollama adds the thinking to the prompt, and counts it in place of what it then drops.
    """
    usage = reply.usage
    words = sum(map(_words, (*request.system, *request.user, *(message.text for message in request.later))))
    if window and reply.stop != "length" and (total := words + len(reply.reasoning.split())) * 1.1 > window:
        detail = f"The prompt and the thinking have {total:,} words, and the context window only {window:,} tokens."
        raise ProviderError("truncated", detail, maybe_billed=True, usage=usage)
    if usage is None or not usage.input:
        return
    on_a_window = usage.input > 1000 and any((usage.input + near).bit_count() == 1 for near in range(-2, 5))
    if usage.input < words * (1.1 if on_a_window else 0.85):
        raise ProviderError("truncated", f"The server read {usage.input} tokens of {words} words.", usage=usage)


def _unfinished(call: ToolCall) -> bool:
    try:
        return not (json.loads(call.arguments) if isinstance(call.arguments, str) else call.arguments)
    except (ValueError, RecursionError):
        return True
