"""One transcript for each seat of each game, in the columns of Inspect Scout's transcript database.

A player's prompts repeat one another, so a transcript has each event once: what the player was shown as user messages,
and their moves as the assistant's.
"""

import json
from collections import Counter
from collections.abc import Iterator, Sequence

import pyarrow as pa

from duskfall.analysis.store.database import Database, Row
from duskfall.analysis.store.folders import Parts
from duskfall.exports.chat import Prompt
from duskfall.exports.games import StoredGame, played_games

_TEXTS = (
    "transcript_id source_type source_id date task_set task_id agent model score messages events "
    "game_id game protocol source deal player entrant role team"
)
SCHEMA = pa.schema(
    dict.fromkeys(_TEXTS.split(), pa.large_string())
    | dict.fromkeys(("message_count", "seat", "claims", "lies", "fallbacks"), pa.int64())
    | dict.fromkeys(("success", "trust_content", "lie"), pa.bool_())
)


def rows(db: Database, found: Sequence[Parts], left_out: Counter[str]) -> Iterator[Row]:
    for game in played_games(db, found):
        for seat, player in enumerate(game.seats):
            asked = [decision for decision in game.decisions if decision["seat"] == seat]
            moves = [decision for decision in asked if not decision["fallback"]]
            left_out["fallbacks"] += len(asked) - len(moves)
            messages, reward = [*_messages(game, player["name"], moves)], game.reward(seat)
            transcript_id = f"{game.id}-{seat}"
            yield {
                **game.labels(seat),
                **game.lie_labels(moves),
                "transcript_id": transcript_id,
                "source_type": "duskfall",
                "source_id": game.id,
                "date": game.row["finished_at"] and f"{game.row['finished_at'].isoformat()}+00:00",
                "task_set": game.row["game"],
                "task_id": game.id,
                "agent": player["entrant"],
                "model": player["model"],
                "score": None if reward is None else json.dumps(reward),
                "success": None if reward is None else bool(reward),
                "fallbacks": len(asked) - len(moves),
                "trust_content": False,  # so that Scout's viewer shows a player's words as plain text
                "message_count": len(messages),
                "messages": json.dumps([{"id": f"{transcript_id}-{n}"} | each for n, each in enumerate(messages)]),
                "events": "[]",
            }


def _messages(game: StoredGame, name: str, moves: Sequence[Row]) -> Iterator[Row]:
    if first := next(filter(None, map(game.final_call, moves)), None):
        yield Prompt.sent(first, game.texts, game.id).messages[0]
    shown = 0
    for move in moves:
        kind = game.mask.value(move["kind"]) if game.mask else move["kind"]
        asked = f"(Day {move['day']}: {name} is asked for a move of the kind '{kind}'.)"
        yield {"role": "user", "content": "\n".join([*_seen(game.events[shown : move["seq"]], name), asked])}
        thoughts = [{"type": "reasoning", "reasoning": text} for text in _thoughts(game.calls(move)) if text]
        answer = json.dumps({"action": move["action"], **move["move"].args}, ensure_ascii=False)
        yield {"role": "assistant", "content": [*thoughts, {"type": "text", "text": answer}]}
        shown = move["seq"]
    if rest := _seen(game.events[shown:], name):
        yield {"role": "user", "content": "\n".join(rest)}


def _seen(events: Sequence[Row], name: str) -> list[str]:
    return [event["text"] for event in events if name in event["audience"]]


def _thoughts(calls: Sequence[Row]) -> Iterator[str | None]:
    """What a model writes for its own agent is private thought too."""
    for call in calls:
        if call["outcome"] == "ok":
            yield call["reasoning"]
            yield call["answer"] if call["purpose"] == "ask" else None
