"""One row for each move: its prompt, the move as the answer to it, and labels to filter on."""

import json
from collections import Counter
from collections.abc import Iterator, Sequence

from duskfall.analysis.store.database import Database, Row, column
from duskfall.analysis.store.folders import Parts
from duskfall.engine import stable_hash
from duskfall.exports.chat import Prompt
from duskfall.exports.games import StoredGame, played_games
from duskfall.exports.rebuilding import rebuilt_prompts

_PARENTS = "SELECT DISTINCT design ->> 'parent_id' FROM games WHERE source = 'fork'"


def rows(db: Database, found: Sequence[Parts], left_out: Counter[str]) -> Iterator[Row]:
    """A fork can play just as its parent or another fork did, so hashes are kept of the moves of those games alone."""
    parents = set(column(db, _PARENTS))
    written: set[int] = set()
    for game in played_games(db, found):
        for row in _moves(game, left_out):
            if game.fork or game.id in parents:
                digest = stable_hash(json.dumps([row["prompt"], row["completion"]]))
                if game.fork and digest in written:
                    left_out["moves of forks that repeat an exported one word for word"] += 1
                    continue
                written.add(digest)
            yield row


def _moves(game: StoredGame, left_out: Counter[str]) -> Iterator[Row]:
    rebuilt = rebuilt_prompts(game)
    for decision in game.decisions:
        seat, call = decision["seat"], game.final_call(decision)
        prompt = Prompt.sent(call, game.texts, game.id) if call else rebuilt.get((seat, decision["decision"]))
        if decision["fallback"]:
            left_out["fallbacks"] += 1
        elif prompt is None:
            left_out[_why_no_prompt(game, seat)] += 1
        else:
            yield {
                **prompt.columns(),
                "completion": prompt.completion(decision["move"], call["reply"] if call else None),
                **game.labels(seat, decision["seq"]),
                **{key: decision[key] for key in ("decision", "seq", "day", "kind", "action")},
                "reward": game.reward(seat),
                **game.lie_labels([decision]),
                "rebuilt": call is None,
                "attempt": call["attempt"] if call else 1,
                "reasoning": (call and call["reasoning"]) or "",
            }


def _why_no_prompt(game: StoredGame, seat: int) -> str:
    if game.fork:
        return "moves of forks for which no model was asked"
    if game.seats[seat]["model"]:
        return "moves that an agent made without `turn.move`"
    return "moves of bots or people in games that the installed rules do not replay"
