"""Cuts a prompt into blocks and marks them, for the providers that cache only up to a marked block.

The blocks add up to exactly the pieces joined by newlines. A cut falls at the same piece however long the
prompt grows, so a prefix that one call stored ends on a block of the next.
"""

import re
from collections.abc import Iterable
from typing import Literal

from duskfall.actors.entrants import Entrant
from duskfall.actors.models.messages import Json, Request
from duskfall.actors.providers import OPENAI_MODEL
from duskfall.engine import stable_hash

Style = Literal["claude", "gpt"]
"""Whose rules on the number and place of marks apply."""

CACHE_CONTROL: Json = {"cache_control": {"type": "ephemeral"}}
BREAKPOINT: Json = {"prompt_cache_breakpoint": {"mode": "explicit"}}

_GPT_VERSION = re.compile(r"(?:.*openai/)?(?:ft:)?gpt-(\d)(?:\.(\d+))?(?!\d)")
_ROUTED_CLAUDE = re.compile(r".*anthropic/claude")
_PIECES_IN_A_BLOCK = 4
"""Anthropic looks for a stored prefix in the 20 blocks before a mark. At four lines to a block, it finds the last
turn's prefix unless more than about 80 lines have been added since."""


def style_of(entrant: Entrant) -> Style | None:
    """The marks that a model honours through Chat or Responses, by its name. None if it honours none or they are off.

    From GPT-5.6 an unmarked prompt is stored whole, at a premium, and no later prompt of ours repeats it.
    """
    model = str(entrant.model)
    if entrant.params.get("prompt_cache_options", True) is None:
        return None
    if _ROUTED_CLAUDE.match(model) or (entrant.api == "chat" and model.startswith("claude")):
        return "claude"
    version = _GPT_VERSION.match(model)
    return "gpt" if version and (int(version[1]), int(version[2] or 0)) >= (5, 6) else None


def cache_key(entrant: Entrant, request: Request) -> Json:
    """Sends one table's calls to one of OpenAI's caches, or one of OpenRouter's hosts. Others may refuse the field."""
    model = str(entrant.model)
    honoured = OPENAI_MODEL.match(model) or ("/" in model and style_of(entrant))
    if "prompt_cache_key" in entrant.params or not honoured:
        return {}
    return {"prompt_cache_key": f"{stable_hash(request.table, *request.system[:1]):x}"}


def marked(request: Request, style: Style, part_type: str, mark: Json) -> tuple[list[Json], list[Json]]:
    """The system prompt and the user message as content parts, with `mark` on those that end a prefix to store.

    OpenAI looks for a stored prefix only at a mark, so every stable block gets one. Claude allows four: the rules,
    the system prompt, the oldest notes, and the newest stable line.
    """
    system = [{"type": part_type, "text": text} | mark for text in system_blocks(request)]
    user: list[Json] = [{"type": part_type, "text": text} for text in user_blocks(request)]
    stable = user[:-1]
    if style == "claude":
        # Notes replace the text they are made from, so storing that text would be paid for and never read.
        stable = [*stable[:1], *stable[-1:]] if request.must_call or request.schema else []
    for part in stable:
        part |= mark
    return system, user


def messages(entrant: Entrant, request: Request, part_type: str, claude_mark: Json) -> list[Json]:
    """The messages of a Chat or Responses request: in marked parts if the model honours marks, else as text."""
    contents: Iterable[str | list[Json]] = ("\n".join(request.system), "\n".join(request.user))
    if style := style_of(entrant):
        contents = marked(request, style, part_type, claude_mark if style == "claude" else BREAKPOINT)
    first = [{"role": role, "content": content} for role, content in zip(("system", "user"), contents, strict=True)]
    return [*first, *request.later_messages()]


def system_blocks(request: Request) -> list[str]:
    """The rules, which every player shares, and then the rest."""
    return _cut(request.system, [1])


def user_blocks(request: Request) -> list[str]:
    """The next request is likely to repeat all but the last."""
    return _cut(request.user, range(_PIECES_IN_A_BLOCK, request.stable + 1, _PIECES_IN_A_BLOCK))


def _cut(pieces: tuple[str, ...], ends: Iterable[int]) -> list[str]:
    """Joins the pieces into blocks at `ends`. It skips a cut that would leave a blank block, which providers refuse."""
    blocks, start = [], 0
    for end in ends:
        if any(map(str.strip, pieces[start:end])) and any(map(str.strip, pieces[end:])):
            blocks.append("\n".join(pieces[start:end]) + "\n")
            start = end
    return [*blocks, "\n".join(pieces[start:])]
