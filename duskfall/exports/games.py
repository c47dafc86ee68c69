"""Reads stored games one at a time, with all that an export says of them."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache
from math import inf

from duskfall.analysis.store.database import Database, Row, column, records
from duskfall.analysis.store.folders import Parts
from duskfall.analysis.store.merging import each_batch
from duskfall.engine import DAY_END, Action
from duskfall.engine.disguise import Translation
from duskfall.engine.registry import GAMES

_GAMES = "FROM games WHERE source = ? ORDER BY match_index, game_id"
_CLAIMS = """
SELECT game_id, seq, speaker, count(*) AS claims, count(*) FILTER (label = 'lie') AS lies FROM claims GROUP BY ALL
"""
_CHANGES = """
SELECT seq, data ->> 'player' AS name, data ->> 'team' AS team
FROM events WHERE game_id = ? AND kind = 'changed' ORDER BY seq
"""
_RULES = "SELECT any_value(settings ->> 'rules') FROM protocols WHERE protocol = ?"
_CALLS = """
SELECT seat, decision, purpose, attempt, outcome, system_texts, user_texts, request_text, reply, reasoning, answer
FROM calls
WHERE game_id = ? AND purpose IN ('act', 'draft', 'ask') AND outcome NOT IN ('provider_error', 'superseded')
ORDER BY purpose = 'act', step, attempt
"""


class StoredGame:
    """One game. Each table is read when first used, so use a game before asking for the next."""

    def __init__(self, db: Database, row: Row, claims: Sequence[Row] = ()) -> None:
        self.db = db
        self.row = row
        self.id: str = row["game_id"]
        self.fork: Row = json.loads(row["design"]) if row["source"] == "fork" else {}
        self._claims = claims

    @cached_property
    def mask(self) -> Translation | None:
        """Puts true ids into the words that its players met, if it was played under a disguise."""
        [rules] = column(self.db, _RULES, [self.row["protocol"]])
        return _mask(self.row["game"], rules or "{}")

    def as_played(self, move: Action) -> Action:
        """A stored move as its player would have written it."""
        return self.mask.action(move) if self.mask else move

    @cached_property
    def seats(self) -> list[Row]:
        """In seat order, each with its entrant's `model`, which is null for a bot or a person."""
        models = "SELECT entrant, any_value(model) AS model FROM entrants GROUP BY ALL"
        return self._rows(f"FROM seats LEFT JOIN ({models}) USING (entrant) WHERE game_id = ? ORDER BY seat")

    @cached_property
    def events(self) -> list[Row]:
        return self._rows("SELECT seq, audience, text FROM events WHERE game_id = ? ORDER BY seq")

    @cached_property
    def decisions(self) -> list[Row]:
        """The choices, in order, less those that a fork inherited from before its cut. Each has its `move`."""
        rows = self._rows(
            "FROM decisions SEMI JOIN seats USING (game_id, seat) WHERE game_id = ? ORDER BY seq, seat, decision"
        )
        return [
            row | {"move": self.as_played(Action(row["action"], json.loads(row["args"])))}
            for row in rows
            if row["kind"] != DAY_END and row["seq"] >= self.fork.get("at_seq", 0)
        ]

    @cached_property
    def texts(self) -> dict[int, str]:
        return dict(self.db.execute("SELECT text_id, text FROM texts WHERE game_id = ?", [self.id]).fetchall())

    def calls(self, decision: Row) -> list[Row]:
        """The answered calls that led to a move, in order. A usable one whose purpose is `act` gave the move."""
        return self._calls.get((decision["seat"], decision["decision"]), [])

    def final_call(self, decision: Row) -> Row | None:
        return next((c for c in self.calls(decision) if (c["purpose"], c["outcome"]) == ("act", "ok")), None)

    def labels(self, seat: int, seq: float = inf) -> Row:
        """What every format says of a player: the role dealt, and the team played for at `seq`. Text is never null."""
        player = self.seats[seat]
        for change in self._changes:
            if change["name"] == player["name"] and change["seq"] < seq:
                player = player | {"team": change["team"]}
        return {
            **{key: self.row[key] for key in ("game_id", "game", "protocol", "source")},
            "deal": str(self.row["seed"]),
            "seat": seat,
            "player": player["name"],
            **{key: player[key] or "" for key in ("entrant", "model", "role", "team")},
        }

    def reward(self, seat: int) -> int | None:
        """None in a fork that was stopped before the end."""
        return None if self.row["reason"] == "stopped" else int(self.seats[seat]["won"])

    def lie_labels(self, decisions: Sequence[Row]) -> Row:
        """How many claims these moves made, and how many of those were lies."""
        counts = sum((self._said[each["seat"], each["decision"]] for each in decisions), Counter[str]())
        return {"claims": counts["claims"], "lies": counts["lies"], "lie": counts["lies"] > 0}

    @cached_property
    def _changes(self) -> list[Row]:
        return self._rows(_CHANGES)

    @cached_property
    def _said(self) -> dict[tuple[int, int], Counter[str]]:
        """A speech belongs to the last move with words that its speaker made before it."""
        said: dict[tuple[int, int], Counter[str]] = defaultdict(Counter)
        spoken = [each for each in self.decisions if "text" in each["move"].args]
        seat_of = {seat["name"]: seat["seat"] for seat in self.seats}
        for speech in self._claims:
            seat = seat_of[speech["speaker"]]
            if before := [each["decision"] for each in spoken if each["seat"] == seat and each["seq"] <= speech["seq"]]:
                said[seat, before[-1]].update(claims=speech["claims"], lies=speech["lies"])
        return said

    @cached_property
    def _calls(self) -> dict[tuple[int, int], list[Row]]:
        calls = defaultdict(list)
        for call in self._rows(_CALLS):
            calls[call["seat"], call["decision"]].append(call)
        return calls

    def _rows(self, query: str) -> list[Row]:
        return records(self.db, query, [self.id])


@lru_cache(maxsize=64)
def _mask(game: str, rules: str) -> Translation | None:
    disguise = GAMES[game].disguise_of(GAMES.stored_rules(game, json.loads(rules))) if game in GAMES else None
    return disguise.mask if disguise else None


def played_games(db: Database, found: Sequence[Parts]) -> Iterator[StoredGame]:
    """Every game that Duskfall played, and then every fork."""
    for source in column(db, "SELECT DISTINCT source FROM games WHERE source IN ('duskfall', 'fork') ORDER BY ALL"):
        for _ in each_batch(db, found):
            if games := records(db, _GAMES, [source]):
                claims = defaultdict(list)
                for speech in records(db, _CLAIMS):
                    claims[speech["game_id"]].append(speech)
                yield from (StoredGame(db, game, claims[game["game_id"]]) for game in games)
