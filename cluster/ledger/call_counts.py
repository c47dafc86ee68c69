"""What has come of the calls since the ledger was opened, and the limit on fallbacks."""

from collections import Counter, defaultdict, deque
from math import log
from typing import NamedTuple

from duskfall.actors.models.call_ledger import CHECK, OVERSEE, CallKey, CallRecord
from duskfall.actors.models.caller import ATTEMPTS

WINDOW = 100
"""A `max_fallback_rate` applies to this many of a model's latest decisions, and likewise to its other tasks."""
_USUAL_LIMIT = 0.1
_FEWEST = 10
_EVIDENCE = log(10_000)
"""A model that is at the usual limit shows a count this far above it at most once in 10,000 looks."""
_NOUNS = {"act": "decisions", "short_term": "compactions", "long_term": "compactions", "draft": "drafts"}
_UNCOUNTED = {CHECK, OVERSEE, "probe", "ask"}


class Excess(NamedTuple):
    """Too many of an entrant's fallbacks."""

    reason: str
    share: float
    outcome: str
    """The commonest cause."""
    since_ms: int
    """When the first of those was asked for."""


class _Tally:
    def __init__(self) -> None:
        self.asked = 0
        self.failures: list[CallRecord] = []
        self.latest: deque[bool] = deque(maxlen=WINDOW)


class CallCounts:
    def __init__(self, max_fallback_rate: float | None) -> None:
        self._limit = max_fallback_rate
        self._tallies: defaultdict[tuple[str, str], _Tally] = defaultdict(_Tally)
        self.outcomes: Counter[tuple[str, str]] = Counter()
        self.tokens: Counter[tuple[str, str]] = Counter()
        self.last_errors: dict[str, str] = {}

    def add(self, key: CallKey, call: CallRecord) -> Excess | None:
        """Counts a call, and says if that takes its entrant over the limit on fallbacks."""
        entrant, outcome = call.entrant, call.outcome
        self.outcomes[entrant, outcome] += 1
        self.tokens[entrant, "input"] += call.input_tokens or 0
        self.tokens[entrant, "cached"] += call.cached_tokens or 0
        self.tokens[entrant, "output"] += call.output_tokens or 0
        if outcome == "provider_error":
            self.last_errors[entrant] = str(call.detail)
        elif key.purpose not in _UNCOUNTED and outcome != "superseded" and (outcome == "ok" or key.attempt == ATTEMPTS):
            noun = _NOUNS.get(key.purpose, "questions")
            tally = self._tallies[entrant, noun]
            tally.asked += 1
            tally.latest.append(outcome != "ok")
            if outcome != "ok":
                tally.failures.append(CallRecord(entrant, outcome, started_at=call.started_at, detail=call.detail))
                return self._excess(tally, noun)
        return None

    def _excess(self, tally: _Tally, noun: str) -> Excess | None:
        failed, asked = sum(tally.latest), len(tally.latest)
        if self._limit is None and not _is_clearly_high(failed, asked):
            failed, asked = len(tally.failures), tally.asked  # A small excess shows only in the long run.
        # A limit that the user set is out of the whole window, so that a bad first few never pause a run.
        if not (_is_clearly_high(failed, asked) if self._limit is None else failed / WINDOW > self._limit):
            return None
        failures = tally.failures[-failed:]
        [(outcome, count)] = Counter(each.outcome for each in failures).most_common(1)
        alike = [each for each in failures if each.outcome == outcome]
        limit = (
            f"clearly over {_USUAL_LIMIT:.0%}" if self._limit is None else f"over `max_fallback_rate: {self._limit:g}`"
        )
        reason = (
            f"'{alike[0].entrant}' gave no usable answer to {failed} of its last {asked} {noun}, which is {limit}. "
            f"The commonest cause, in {count} of them, is {outcome}. The last: {alike[-1].detail}"
        )
        return Excess(reason, failed / asked, outcome, alike[0].started_at)


def _is_clearly_high(failed: int, asked: int) -> bool:
    """By Chernoff's bound on the binomial's tail."""
    counts = (failed, _USUAL_LIMIT), (asked - failed, 1 - _USUAL_LIMIT)
    surprise = sum(count * log(count / asked / chance) for count, chance in counts if count)
    return failed >= _FEWEST and failed > asked * _USUAL_LIMIT and surprise > _EVIDENCE
