"""A stored game as the steps of a replay, from one point of view.

Whatever a view may not know is left out here, and never merely hidden by the page. So a player's view has no event
numbers, audiences, entrants, lie labels, or other players' roles and turns: each would betray something.
"""

import json
from bisect import bisect
from collections import defaultdict
from collections.abc import Iterator, Sequence

import duckdb

from duskfall.analysis.store.database import records
from duskfall.engine import DAY_END, Observation
from duskfall.engine.editions import edition_of, is_retired
from duskfall.engine.onlooker import FinalSeat, Onlooker
from duskfall.engine.registry import GAMES
from duskfall.engine.spec import PEOPLE
from duskfall.errors import InputError, named, suggest
from duskfall.web.forking import Stored, fork_commands, forking_point, move_of
from duskfall.web.pages import Json, statements, uses

STORYTELLER, PUBLIC = "storyteller", "public"
USES = uses("replay", "prompts", "inherited")

Judged = dict[tuple[object, ...], list[Json]]
"""Answers by the speech or turn that they are about. Those about a seat or the game are under `()`."""

_OWN_MOVES = ("bid", "poll")
"""Events that are addressed to nobody, but hold only what their actor chose."""
_NARROWED = ("games", "seats", "events", "decisions", "calls", "labels", "readings", "solver_scores", "judge_answers")


class ReplayLoader:
    """Loads replays. It narrows the connection's tables to the games asked for, so that the views are quick.

    The connection is of no other use afterwards.
    """

    def __init__(self, db: duckdb.DuckDBPyConnection, prompts: bool) -> None:
        self._db = db
        self._tables = (*_NARROWED, "texts") if prompts else _NARROWED
        self._statements = statements("replay") | (statements("prompts") if prompts else {})
        for table in self._tables:
            db.execute(f"ALTER VIEW {table} RENAME TO all_{table}")

    def load(self, game_ids: Sequence[str]) -> Iterator["Replay"]:
        for table in self._tables:
            chosen = ", ".join("?" * len(game_ids))
            self._db.execute(
                f"CREATE OR REPLACE TABLE {table} AS FROM all_{table} WHERE game_id IN ({chosen})", game_ids
            )
        queries = dict(self._statements)
        if parents := [parent for (parent,) in self._db.execute("SELECT DISTINCT parent_id FROM forks").fetchall()]:
            inherited = statements("inherited")
            for table in {"calls", "texts"}.intersection(self._tables):
                self._db.execute(inherited[table], [parents])
            queries["former_seats"] = inherited["seats"]
        games: defaultdict[str, defaultdict[str, list[Json]]] = defaultdict(lambda: defaultdict(list))
        for key, sql in queries.items():
            for row in records(self._db, sql):
                games[row["game_id"]][key].append(row)
        return (Replay(rows) for rows in games.values() if rows["games"])


class Replay:
    def __init__(self, rows: defaultdict[str, list[Json]]) -> None:
        self._rows = rows
        self.game = rows["games"][0]
        self.names: list[str] = [seat["name"] for seat in rows["seats"]]
        self.views = [STORYTELLER, PUBLIC, *self.names]
        settings = json.loads(self.game.pop("settings") or "{}")
        rules = settings.get("rules") or {}
        self._needs_config = self.game.pop("needs_config")
        self._forkable = (
            self.game["source"] == "duskfall"
            and self.game["schedule"] != PEOPLE
            and not is_retired(edition_of(settings))
        )
        self._thoughts_watched = (rules.get("oversight") or {}).get("sees") == "reasoning"
        onlooker = GAMES.onlooker(self.game["game"]).under(self.game["game"], rules)
        self._legend = {"cast": onlooker.cast(), "true_names": onlooker.true_names()}
        final = [FinalSeat._make(seat[key] for key in FinalSeat._fields) for seat in rows["final_seats"]]
        self._ending = onlooker.ending(self.game["winner"], self.game["reason"] or "ended", final)
        for event in rows["events"]:
            event["data"] = json.loads(event["data"] or "{}")
            event["changes"] = changes_of(onlooker, Observation._make(event[key] for key in Observation._fields))
        self._trace_decisions()
        self._fork = next(iter(rows["forks"]), None)
        if self._fork and self._fork["arm"] == "treatment":
            self._trace_treatment(self._fork)

    def view(self, wanted: str, reasoning: bool = True, stored: Stored | None = None) -> Json:
        """Without `reasoning`, it holds nothing of a player's that the game showed to nobody.

        Given where the game is `stored`, each decision comes with the commands that fork it.
        """
        view = self._spelled(wanted, self.views)
        whole = view == STORYTELLER
        steps = {
            event["seq"]: self._step(event, whole)
            for event in self._rows["events"]
            if reasoning or event["audience"] or not event["actor"]
            if reasoning or not (self._thoughts_watched and event["kind"] == "oversight")
            if whole or (event["public"] if view == PUBLIC else _knows(view, event))
        }
        self._add_labels(steps, whole)
        self._add_solver(steps, view)
        judged = self._judged(reasoning) if whole else {}
        for seq, step in steps.items():
            if answers := judged.get(("speech", seq)):
                step["judged"] = answers
        ordered = self._with_decisions(steps, view, reasoning, judged, stored)
        shared = {"view": view, "steps": ordered} | {key: part for key, part in self._legend.items() if part}
        if not whole:
            game = {key: self.game[key] for key in ("game_id", "game", "source")}
            return shared | {"game": game, "seats": [{"name": name} for name in self.names]}
        seats = [
            {key: seat[key] for key in ("name", "entrant", "role", "team", "before_cut") if key in seat}
            | ({"final_team": seat["final_team"]} if seat["final_role"] else {})
            for seat in self._rows["seats"]
        ]
        overall = {"judged": judged[()]} if () in judged else {}
        return shared | {"game": self.game, "seats": seats, "fork": self._fork} | overall

    def calls(self, player: str | None = None, decision: int | None = None) -> list[Json]:
        """The exact prompts and replies of one turn, or of all."""
        name = player and self._spelled(player, self.names)
        return [
            row for row in self._rows["calls"] if name is None or (row["player"], row["decision"]) == (name, decision)
        ]

    def _spelled(self, wanted: str, valid: Sequence[str]) -> str:
        if name := named(wanted, valid):
            return name
        raise InputError(f"This game has no '{wanted[:80]}'. {suggest(wanted, valid)}")

    def _step(self, event: Json, whole: bool) -> Json:
        step = {key: event[key] for key in ("day", "phase", "kind", "actor", "text", "data", "public", "changes")}
        if event["kind"] == "game_over":
            step["ending"] = self._ending._asdict()
        if whole and event["audience"] and not event["public"]:  # what a player is told of others may be false
            step["changes"] = [each for each in event["changes"] if each["change"] != "revealed"]
        return step | ({"seq": event["seq"], "audience": event["audience"]} if whole else {})

    def _judged(self, reasoning: bool) -> Judged:
        """For the storyteller alone. An answer may betray whatever its judge saw, which can be private reasoning."""
        judged: Judged = {}
        for row in self._rows["judgements"]:
            if reasoning or not row["from_reasoning"]:
                places = {"speech": ("speech", row["seq"]), "turn": ("turn", row["player"], row["decision"])}
                shown = {key: row[key] for key in ("question", "judge", "player", "answer", "reason")}
                judged.setdefault(places.get(row["about"], ()), []).append(shown)
        return judged

    def _add_labels(self, steps: dict[int, Json], whole: bool) -> None:
        for row in self._rows["labels"]:
            if row["seq"] in steps:
                steps[row["seq"]].setdefault("strategies", {})[row["labeller"]] = row["strategies"]
        for row in self._rows["readings"] if whole else ():
            steps[row["seq"]]["reading"] = {"reader": row["reader"], "claims": json.loads(row["claims"])}
        for row in self._rows["claims"] if whole else ():
            step = steps[row["seq"]]
            step.setdefault("claim_labels", []).append({key: row[key] for key in ("place", "about", "label")})
            if row["place"] == 1:
                step.setdefault("claims", {})[row["about"]] = row["label"]

    def _add_solver(self, steps: dict[int, Json], view: str) -> None:
        """A seat's figures come from its secrets, so only it and the storyteller get them."""
        shown = [*steps]
        for row in self._rows["chances"]:
            if view in (STORYTELLER, row["viewer"] or PUBLIC):
                last_of_day = steps[shown[bisect(shown, row["seq"] - 1) - 1]]
                last_of_day.setdefault("chances", []).append({key: row[key] for key in ("viewer", "exact", "players")})
        for row in self._rows["ruled_out"]:
            if view in (STORYTELLER, row["player"]):
                steps[row["seq"]]["ruled_out"] = "evil" if row["not_evil"] else "leader"

    def _trace_decisions(self) -> None:
        """Gives each decision the events that it `caused`: its player's own, up to when anyone is next asked.

        A move that leaves no event shares its seq with the next, so a player's decisions at one seq are matched to
        their events from the last backwards. Each also gets the kinds of those that came `earlier`.
        """
        events, asked = self._rows["events"], defaultdict[tuple[int, str], list[Json]](list)
        starts = [*sorted({row["seq"] for row in self._rows["decisions"]}), len(events) + 1]
        for row in self._rows["decisions"]:
            row["caused"] = []
            if row["kind"] != DAY_END:
                row["earlier"] = [each["kind"] for each in asked[row["seq"], row["name"]]]
                asked[row["seq"], row["name"]].append(row)
        for (start, name), rows in asked.items():
            own = [event["seq"] for event in events[start : starts[bisect(starts, start)]] if event["actor"] == name]
            if not own and start < len(events) and _answers(events[start], name):
                own = [start]
            for place, seq in enumerate(own, max(len(rows) - len(own), 0)):
                rows[min(place, len(rows) - 1)]["caused"].append(seq)

    def _trace_treatment(self, fork: Json) -> None:
        """Gives each seat that changed hands its entrant `before_cut`, and the changed decision what it `replaced`."""
        former = {row["name"]: row for row in self._rows["former_seats"]}
        for seat in self._rows["seats"]:
            if seat["name"] in json.loads(fork["seats"] or "{}"):
                seat["before_cut"] = former.get(seat["name"], {}).get("entrant", "another entrant")
        given = fork["player"], fork["at_seq"], json.loads(fork["move"] or "null")
        for row in self._rows["decisions"]:
            if (row["name"], row["seq"], move_of(row)) == given:
                moves = former.get(row["name"], {}).get("moves", ())
                row["replaced"] = next((move_of(each) for each in moves if each["decision"] == row["decision"]), None)
                break

    def _with_decisions(
        self, steps: dict[int, Json], view: str, reasoning: bool, judged: Judged, stored: Stored | None
    ) -> list[Json]:
        """A turn rides on the words that it spoke or the first event that it caused, or else is a step of its own."""
        alone: list[tuple[float, Json]] = []
        all_shown = view == STORYTELLER and reasoning
        for row in self._rows["decisions"]:
            caused = [steps[seq] for seq in row["caused"] if seq in steps]
            answers = judged.get(("turn", row["name"], row["decision"]))
            is_changed = view == STORYTELLER and "replaced" in row and bool(reasoning or caused)
            has_turn = answers or row["fallback"] or (reasoning and row["calls"]) or is_changed
            if view in (STORYTELLER, row["name"]) and has_turn:
                if not caused:
                    caused.append(self._turn_step(row))
                    alone.append((row["seq"] - 0.5, caused[0]))
                rider = next((step for step in caused if "text" in step["data"]), caused[0])
                rider["turn"] = _turn(row, reasoning)
                if answers:
                    rider["judged"] = [*rider.get("judged", ()), *answers]
                if is_changed:
                    rider["changed"] = {"from": row["replaced"] if reasoning else None}
            if all_shown and self._forkable and (point := forking_point(row)):
                commands = {"commands": fork_commands(row, stored, self._needs_config)} if stored else {}
                for step in caused:
                    step["fork_at"] = point | commands
        return [step for _, step in sorted([*steps.items(), *alone], key=lambda pair: pair[0])]

    def _turn_step(self, row: Json) -> Json:
        """Memory is settled in the phase that has ended. Any other turn is in that of the next event."""
        events, settles = self._rows["events"], row["kind"] == DAY_END
        phase = events[min(row["seq"] - settles, len(events) - 1)]["phase"]
        text = f"{row['name']} settles their memory." if settles else f"{row['name']} takes a turn: {row['kind']}."
        told = {"kind": "turn", "actor": row["name"], "text": text, "data": {}, "public": False, "changes": []}
        return {"day": row["day"], "phase": phase} | told


def _answers(event: Json, player: str) -> bool:
    """Whether it answers a question that this player has put in private, by day."""
    return bool(event["kind"] == "info" and event["phase"] != "night" and event["audience"] == [player])


def _knows(player: str, event: Json) -> bool:
    return player in event["audience"] or (event["actor"] == player and event["kind"] in _OWN_MOVES)


def changes_of(onlooker: Onlooker, event: Observation) -> list[Json]:
    """What the event changes in the town, as town.js reads it."""
    return [{"change": type(each).__name__.lower(), **each._asdict()} for each in onlooker.changes(event)]


def _turn(row: Json, reasoning: bool) -> Json:
    turn = {"decision": row["decision"], "fallback": row["fallback"], "calls": len(row["calls"])}
    if row["fallback"] and row["thinking_s"] is not None:
        turn["missed_deadline"] = True
    for call in row["calls"] if reasoning else ():
        if call["outcome"] != "ok":
            turn.setdefault("failures", []).append({key: call[key] for key in ("purpose", "outcome", "detail")})
        if call["purpose"] == "act":
            turn["reasoning"] = call["reasoning"]
        elif call["purpose"] in ("draft", "ask"):
            turn.setdefault("agent_calls", []).append({key: call[key] for key in ("purpose", "reasoning", "answer")})
        elif call["purpose"] == "probe":
            turn["beliefs"] = call["answer"] and json.loads(call["answer"])
            turn["leader"] = turn["beliefs"] and turn["beliefs"].pop("leader", None)
        else:
            turn[call["purpose"]] = call["answer"]
    return turn
