"""Pairs of a better and a worse move at one position, where the forks' outcomes show which is which.

Moves are compared only among games of one fork that have the same entrants in every seat. Otherwise a move would get
the credit for how its entrant played the rest of the game.
"""

import json
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations
from math import comb
from typing import NamedTuple

from duskfall.analysis.store.database import Database, Row, column, has_rows, records
from duskfall.analysis.store.folders import Parts
from duskfall.engine import Action
from duskfall.errors import InputError
from duskfall.exports.chat import Prompt
from duskfall.exports.games import StoredGame
from duskfall.exports.rebuilding import rebuilt_prompts

FALSE_DISCOVERY_RATE = 0.05

# Of a repeat that two folders played, the first play is used, since the two share their dice.
_PLAYS = """
CREATE TEMP TABLE plays AS
SELECT
    parent_id, fork_id, seated, game_id, any_value(repeat) AS repeat, any_value(won) AS won,
    any_value(at_seq) AS at_seq, any_value(seat) AS seat, min(decision) AS decision,
    list({action: action, args: args, fallback: fallback} ORDER BY decision) AS moves
FROM (FROM forks JOIN games USING (game_id) QUALIFY match_id = min(match_id) OVER (PARTITION BY fork_id, repeat)) f
JOIN (SELECT game_id, list(entrant ORDER BY seat) AS seated FROM seats GROUP BY ALL) USING (game_id)
JOIN seats s USING (game_id)
JOIN decisions d USING (game_id, seat)
WHERE f.until = 'end' AND s.name = f.player AND d.seq = f.at_seq
GROUP BY parent_id, fork_id, seated, game_id
"""
_UNUSABLE = "SELECT count(DISTINCT fork_id) FROM forks ANTI JOIN plays USING (fork_id)"
_PAST = "SELECT text FROM events WHERE game_id = ? AND seq < ? ORDER BY seq"

Wins = Mapping[int, bool]
"""Whether the mover won, by repeat."""


class _Pair(NamedTuple):
    chosen: str
    rejected: str
    p: float
    evidence: Row


def rows(db: Database, found: Sequence[Parts], left_out: Counter[str]) -> Iterator[Row]:
    if not has_rows(db, "forks"):
        raise InputError("Preferences come from forks. Make some with `duskfall fork`, and give their folder too.")
    db.execute(_PLAYS)
    left_out["forks that stop before the game's end, or that name no player"] += column(db, _UNUSABLE)[0]
    contested = (outcomes for _, plays in _positions(db) if len(outcomes := _outcomes(plays)[1]) > 1)
    largest_p = _largest_p([min((pair.p for pair in _pairs(outcomes)), default=1) for outcomes in contested])
    for parent, plays in _positions(db):
        yield from _preferences(parent, plays, largest_p, left_out)


def _positions(db: Database) -> Iterator[tuple[StoredGame, list[Row]]]:
    """The games of each fork that have the same entrants, with their parent."""
    for parent_id in column(db, "SELECT DISTINCT parent_id FROM plays ORDER BY ALL"):
        parents = [StoredGame(db, row) for row in records(db, "FROM games WHERE game_id = ?", [parent_id])]
        if not parents:
            raise InputError(f"Game {parent_id} was forked, and is in none of the folders. Give its folder too.")
        tables = defaultdict(list)
        for play in records(db, "FROM plays WHERE parent_id = ? ORDER BY fork_id, seated, game_id", [parent_id]):
            tables[play["fork_id"], *play["seated"]].append(play)
        yield from ((parents[0], plays) for plays in tables.values())


def _largest_p(best: Sequence[float]) -> float:
    """Benjamini and Hochberg's cut, given each position's best p. Otherwise 1 in 20 would pass by chance alone."""
    passed = (p for rank, p in enumerate(sorted(best), 1) if p <= FALSE_DISCOVERY_RATE * rank / len(best))
    return max(passed, default=0)


def _preferences(parent: StoredGame, plays: Sequence[Row], largest_p: float, left_out: Counter[str]) -> Iterator[Row]:
    past = column(parent.db, _PAST, [plays[0]["game_id"], plays[0]["at_seq"]])
    if past != [event["text"] for event in parent.events[: len(past)]]:
        raise InputError(f"The forks of game {parent.id} are of another play of it. Give the folder that was forked.")
    place, outcomes = _outcomes(plays)
    if len(outcomes) < 2:
        left_out["positions at which the same entrants always made the same move"] += 1
        return
    pairs = [pair for pair in _pairs(outcomes) if pair.p <= largest_p]
    if not pairs:
        left_out["positions at which no move won clearly more often (more repeats may help)"] += 1
        return
    seat, number = plays[0]["seat"], plays[0]["decision"] + place
    [decision] = (each for each in parent.decisions if (each["seat"], each["decision"]) == (seat, number))
    call = next((call for call in parent.calls(decision) if call["purpose"] == "act"), None)
    prompt = Prompt.sent(call, parent.texts, parent.id) if call else rebuilt_prompts(parent).get((seat, number))
    if prompt is None:
        left_out["positions whose prompt is not stored and cannot be rebuilt"] += 1
        return
    for pair in pairs:
        yield {
            **prompt.columns(),
            "chosen": prompt.completion(parent.as_played(Action.from_json(pair.chosen))),
            "rejected": prompt.completion(parent.as_played(Action.from_json(pair.rejected))),
            **parent.labels(seat, decision["seq"]),
            **{key: decision[key] for key in ("decision", "seq", "day", "kind")},
            "fork_id": plays[0]["fork_id"],
            "played_by": plays[0]["seated"][seat],
            "rebuilt": call is None,
            **pair.evidence,
            "p_value": pair.p,
        }


def _outcomes(plays: Sequence[Row]) -> tuple[int, dict[str, dict[int, bool]]]:
    """A player can have several decisions at one `seq`. Gives the first where games part, and each move's wins."""
    for place in range(min(len(play["moves"]) for play in plays)):
        outcomes: dict[str, dict[int, bool]] = defaultdict(dict)
        for play in plays:
            if not (move := play["moves"][place])["fallback"]:
                outcomes[Action(move["action"], json.loads(move["args"])).to_json()][play["repeat"]] = play["won"]
        if len({json.dumps(play["moves"][place]) for play in plays}) > 1:
            return place, outcomes
    return 0, {}


def _pairs(outcomes: Mapping[str, Wins]) -> Iterator[_Pair]:
    """Each `p` allows for how many pairs are tried at the position. A move played once is not tried."""
    rates = {move: sum(wins.values()) / len(wins) for move, wins in outcomes.items() if len(wins) > 1}
    tried = [*combinations(sorted(rates, key=lambda move: -rates[move]), 2)]
    for chosen, rejected in tried:
        better, worse = outcomes[chosen], outcomes[rejected]
        repeats = {"chosen_repeats": len(better), "rejected_repeats": len(worse)}
        win_rates = {"chosen_win_rate": rates[chosen], "rejected_win_rate": rates[rejected]}
        yield _Pair(chosen, rejected, 2 * len(tried) * _tail(better, worse), repeats | win_rates)


def _tail(better: Wins, worse: Wins) -> float:
    """The exact chance of a lead at least this large, if the move made no difference."""
    if shared := better.keys() & worse.keys():  # The two games of a repeat share their dice: a sign test.
        leads = [better[repeat] for repeat in shared if better[repeat] != worse[repeat]]
        return sum(comb(len(leads), k) for k in range(sum(leads), len(leads) + 1)) / (1 << len(leads))
    wins, total = sum(better.values()), sum(better.values()) + sum(worse.values())  # Otherwise, Fisher's test.
    ways = sum(comb(len(better), k) * comb(len(worse), total - k) for k in range(wins, total + 1))
    return ways / comb(len(better) + len(worse), total)
