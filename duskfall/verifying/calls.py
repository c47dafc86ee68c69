"""Answers a seat's requests from a game's recorded calls, checking each prompt and reading each reply again."""

import json
from collections import defaultdict
from collections.abc import Sequence

from duskfall.actors.driving import drive
from duskfall.actors.models.call_ledger import CallRecord
from duskfall.actors.models.caller import Ask, RetryNote, attempts, judged
from duskfall.actors.models.endpoint import Endpoint
from duskfall.actors.models.messages import Request
from duskfall.analysis.store.database import Row
from duskfall.engine import stable_hash
from duskfall.verifying.report import Differs, compare

COLUMNS = (
    "game_id, seat, entrant, decision, purpose, step, attempt, outcome, detail, system_texts, user_texts, "
    "request_text, reply, reasoning, answer, served_model"
)
_Key = tuple[int, int, str, int, int]


class RecordedCalls:
    def __init__(self, calls: Sequence[Row], texts: Sequence[Row] | None) -> None:
        """Raises Differs. `texts` is None if that table was left out."""
        self.read = 0
        self._texts = {row["text_id"]: row["text"] for row in texts or ()}
        self._requests: set[tuple[int, str]] = set()
        self._has_texts = texts is not None
        self._unused: dict[_Key, Row] = {}
        self._thoughts: dict[tuple[int, int], list[str]] = defaultdict(list)
        for row in texts or ():
            if stable_hash(row["text"]) != row["text_id"]:
                raise Differs(f"text {row['text_id']} of its prompts is not the one that its id was made from.")
        for call in sorted(calls, key=lambda call: (call["purpose"] == "act", call["step"], call["purpose"])):
            if call["outcome"] in ("provider_error", "superseded"):
                continue
            key = call["seat"], call["decision"], call["purpose"], call["step"], call["attempt"]
            if self._unused.setdefault(key, call) is not call:
                raise Differs(f"{_place(key)} is recorded twice.")
            if call["purpose"] in ("act", "draft", "ask") and call["outcome"] == "ok":
                said = call["reasoning"], call["purpose"] == "ask" and call["answer"]
                self._thoughts[key[:2]] += filter(None, said)
        self.has_probes = any(key[2] == "probe" for key in self._unused)

    def has(self, seat: int, ask: Ask) -> bool:
        return (seat, *ask.slot, 1) in self._unused

    def thoughts(self, seat: int, decision: int) -> list[str]:
        return self._thoughts[seat, decision]

    def answer(self, seat: int, endpoint: Endpoint, ask: Ask, retry_note: RetryNote, prompts: bool) -> str | None:
        """What the recorded replies give. Without `prompts`, those are not compared. Raises Differs."""
        entrant = endpoint.entrant

        def attempt(numbered: tuple[int, Request]) -> CallRecord:
            number, request = numbered
            place = _place(key := (seat, *ask.slot, number))
            if (call := self._unused.pop(key, None)) is None:
                raise Differs(f"{place} is not among its calls.")
            if prompts and self._has_texts:
                self._check_request(place, call, request, endpoint)
            reply = endpoint.read(call["reply"])
            read, _ = judged(CallRecord(entrant.name, "unparseable"), reply, ask.read, number)
            compare(place, call, {"entrant": entrant.name})
            right = {column: getattr(read, column) for column in ("outcome", "answer", "reasoning")}
            compare(place, call, right | {"served_model": reply.served_model}, "its reply")
            self.read += 1
            return read._replace(detail=call["detail"])  # The next prompt quotes it as it was worded then.

        return drive(attempts(ask.request, retry_note), attempt).answer

    def check_all_used(self, excused: set[int]) -> None:
        """Raises Differs if a seat that is not `excused` has a call that the replay did not ask for."""
        for key in self._unused:
            if key[0] not in excused:
                raise Differs(f"{_place(key)} is recorded, but the game has no such call.")

    def _check_request(self, place: str, call: Row, request: Request, endpoint: Endpoint) -> None:
        texts = self._texts
        for name, ids, pieces in (
            ("system_prompt", call["system_texts"], request.system),
            ("user_prompt", call["user_texts"], request.dialogue),
        ):
            if (stored := tuple(map(texts.get, ids))) != pieces:
                compare(place, {name: "\n".join(each or "" for each in stored)}, {name: "\n".join(pieces)})
        if (key := (call["request_text"], endpoint.entrant.name)) not in self._requests:
            self._requests.add(key)
            right = endpoint.arguments(request)
            sent = json.loads(texts.get(call["request_text"], "{}"))
            compare(place, sent, {name: right.get(name) for name in ("model", "tools", "temperature")})


def _place(key: _Key) -> str:
    return f"seat {key[0]}'s `{key[2]}` call at decision {key[1]} (attempt {key[4]})"
