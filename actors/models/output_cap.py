"""How many tokens a reply may take.

A cap that the user set never moves. Ours must never decide a game, so it starts high, rises when a reply is cut off,
and falls when the server or the budget will not have it.
"""

import re
import zlib
from math import inf

from duskfall.actors.entrants import Entrant
from duskfall.actors.models.faults import TOO_LONG, ProviderError
from duskfall.actors.models.messages import Reply, Request
from duskfall.identity import USUAL_OUTPUT_CAP

LONGEST_ANSWER = 1024
"""No move, form or notes of the usual sizes take more tokens than this, thinking aside."""
HIGH, HIGHEST_OUTPUT_CAP = 32_000, 128_000

_STEPS = (LONGEST_ANSWER, 2048, 4096, USUAL_OUTPUT_CAP, 16_384, HIGH, 64_000, HIGHEST_OUTPUT_CAP)
_SLACK = 1.1
"""Two counts of tokens that differ by less than this factor are as good as equal."""
_ABOUT_THE_CAP = re.compile(r"max\w*tokens|tokens per min", re.IGNORECASE)
_SERVERS_LIMIT = re.compile(rf"{TOO_LONG.pattern}|tokens per min|inputs?\W+(tokens|length)|\bstream", re.IGNORECASE)
_OPENS_THINKING = re.compile(r"\s*[<\[\u25c1]\W*th(ink|ought)", re.IGNORECASE)


class OutputCaps:
    """What one process has learned of the cap that a model needs, and that its server takes."""

    def __init__(self, entrant: Entrant, window: int | None) -> None:
        self.chosen = entrant.max_output_tokens
        self.window = window or inf
        self.taken = 0
        """The highest cap that the server has taken."""
        # A cap counts towards a limit on tokens, and a model that rambles fills whatever it is given of a window.
        self.least = int(min(HIGH, max(LONGEST_ANSWER, self.window / 8)))
        self.start = int(min(self.least, max(USUAL_OUTPUT_CAP, (entrant.limits.tokens_per_minute or inf) / 16)))
        if entrant.batch:  # The budget must cover the caps of a whole batch at once.
            self.start = min(self.start, USUAL_OUTPUT_CAP)

    def for_request(self, request: Request) -> "OutputCap":
        most_prompt_tokens = sum(map(len, (*request.system, *request.dialogue))) / 3
        ours = min(self.start, max(self.least, self.window - most_prompt_tokens))
        return OutputCap(self, self.chosen or int(ours), fixed=self.chosen is not None)


class OutputCap:
    """The cap on one question, through all its attempts."""

    def __init__(self, learned: OutputCaps, tokens: int, fixed: bool) -> None:
        self._learned = learned
        self._fixed = fixed
        self._most = tokens if fixed else _STEPS[-1]
        self._moved = False
        self.tokens = tokens
        self.outgrown = 0
        """The highest cap at which a reply to this attempt was cut off."""

    @property
    def can_rise(self) -> bool:
        return self.tokens < self._most

    def higher(self, prompt_tokens: int) -> int | None:
        step = next((step for step in _STEPS if step > self.tokens * _SLACK), 0)
        tokens = int(min(step, self._most, self._room(prompt_tokens)))
        return tokens if tokens > self.tokens * _SLACK else None

    def rise(self, prompt_tokens: int) -> None:
        self.outgrown, self._moved = self.tokens, True
        if higher := self.higher(prompt_tokens):
            self.tokens = higher
        else:
            self._most = self.tokens

    @property
    def cheaper(self) -> int | None:
        """What to ask for when the budget cannot cover this cap."""
        lower = self._below(_STEPS)
        return lower if lower and lower >= USUAL_OUTPUT_CAP else None

    def fall(self, error: ProviderError, recurring: bool) -> bool:
        """Lowers the cap if it may be what the server rejected, or keeps failing on, and says whether it did."""
        if lower := self._after(error) or (self._if_untried() if recurring else None):
            self.tokens, self._moved = lower, True
        return bool(lower)

    def meets_models_limit(self, error: ProviderError) -> bool:
        """Whether the server rejected a raised cap as more than its model writes. The cap then goes back for good."""
        elsewhere = _SERVERS_LIMIT.search(error.detail)
        raised = 0 < self.outgrown < self.tokens
        if error.kind != "rejected" or error.usage or not raised or elsewhere or self._after(error):
            return False
        self.tokens = self._most = self.outgrown
        return True

    def served(self, usable: bool) -> None:
        """Later questions start from a cap that had to move, and then gave a usable answer."""
        self._learned.taken = max(self._learned.taken, self.tokens)
        if usable and self._moved:
            self._learned.start = self.tokens

    def wants_more(self, reply: Reply) -> bool:
        """For a reply that was cut off, whether to ask again with a higher cap.

        Raises ProviderError if it was the server's window that cut it off, unless the model was rambling.
        """
        sent, written = (reply.usage.input, reply.usage.output) if reply.usage else (0, 0)
        short = 0 < written * _SLACK < self.tokens
        text = reply.text + "".join(str(call.arguments) for call in reply.calls)
        if not short and self.higher(sent):
            return not _loops(reply.reasoning + text)
        window_is_full = short or (not self._fixed and self._room(sent) <= self.tokens * _SLACK)
        if window_is_full and not _rambles(reply, text, written):
            detail = (
                f"The reply was cut off after {written:,} tokens, with {sent:,} of prompt, so the server's context "
                f"window seems to be {sent + written:,} tokens."
            )
            raise ProviderError("truncated", detail, usage=reply.usage)
        return False

    def _room(self, prompt_tokens: int) -> float:
        return self._learned.window - prompt_tokens - 1

    def _after(self, error: ProviderError) -> int | None:
        if error.kind != "rejected" or error.usage:
            return None
        if TOO_LONG.search(error.detail):
            return self._below(_STEPS)
        named = tuple(int(number.replace(",", "")) for number in re.findall(r"\b\d{1,3},?\d{3}\b", error.detail))
        if named and _ABOUT_THE_CAP.search(error.detail):  # One of them may well be the model's limit.
            return self._below(named) or self._below(_STEPS)
        return None if error.maybe_billed else self._if_untried()

    def _if_untried(self) -> int | None:
        return self._below((USUAL_OUTPUT_CAP,)) if self.tokens > self._learned.taken else None

    def _below(self, caps: tuple[int, ...]) -> int | None:
        useful = (cap for cap in caps if max(self.outgrown * _SLACK, LONGEST_ANSWER) <= cap < self.tokens)
        return None if self._fixed else max(useful, default=None)


def _rambles(reply: Reply, text: str, written: int) -> bool:
    """Whether the model wrote more than any answer takes, and none of it was thinking."""
    thinking = reply.reasoning or (reply.usage and reply.usage.reasoning) or _OPENS_THINKING.match(text)
    # A token is at least a character, so a shorter text shows that there was thinking which the server kept back.
    return not thinking and LONGEST_ANSWER <= written <= len(text)


def _loops(text: str) -> bool:
    """Whether it ends by repeating itself, so that no cap would be enough. Prose shrinks to about half."""
    ending = text[-4 * LONGEST_ANSWER :].encode(errors="replace")  # it may stop in the middle of a character
    return len(zlib.compress(ending)) * 20 < len(ending)
