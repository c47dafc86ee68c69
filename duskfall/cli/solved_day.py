"""One day of a stored game, as its solver sees it from one seat or from the public's place."""

from pathlib import Path
from typing import Any

from duskfall.analysis.solving.games import GameToSolve, load
from duskfall.analysis.store.catalogue import fill
from duskfall.analysis.store.database import Database, reading
from duskfall.analysis.store.game_ids import find_game, find_player
from duskfall.engine.registry import GAMES
from duskfall.engine.solver import Possible, Solver
from duskfall.errors import InputError
from duskfall.output.rows import print_rows, print_table
from duskfall.output.terminal import printable

_COLUMNS = """
    player alive:BOOLEAN claim p_evil:DOUBLE p_leader:DOUBLE {} exact:BOOLEAN fits:BOOLEAN
    can_be_good:BOOLEAN can_be_evil:BOOLEAN can_be_leader:BOOLEAN"""
_LOGIC = {
    True: "`logic` is what follows for certain if every good player has told the truth.",
    False: "No world fits in which every good player has told the truth, so logic rules nothing out.",
    None: "Too few have claimed a role for logic to try every world, so it rules nothing out.",
}


def print_day(out: Path, wanted: str, day: int | None, player: str | None, format: str) -> None:
    with reading([out], "games") as db:
        game, solver = _find(db, out, wanted)
        viewer = None if player is None else find_player(game.names, player, game.game_id)
        ends = game.day_ends()
        if (day := day or max(ends, default=1)) not in ends:
            raise InputError(f"Game {game.game_id} has no end to day {day}. Give --day from 1 to {len(ends)}.")
        view, dead = game.view(viewer, ends[day]), game.dead(ends[day])
        try:
            odds, reasons, possible = solver.odds(view), solver.reasons(view), solver.possible(view)
        except ValueError as error:
            raise InputError(f"Game {game.game_id} cannot be solved. {error}") from None
        if format != "table":
            doubts = {f"p_{doubt.lower()}": chances for doubt, chances in reasons.doubts.items()}
            columns: dict[str, Any] = {"claim": reasons.claims, "p_evil": odds.evil, "p_leader": odds.leader, **doubts}
            if possible.fits:
                columns |= {f"can_be_{kind}": getattr(possible, kind) for kind in ("good", "evil", "leader")}
            rows = (
                {"player": name, "alive": name not in dead, "exact": odds.is_exact, "fits": possible.fits}
                | {column: values[name] for column, values in columns.items()}
                for name in game.names
            )
            fill(db, "solved", _COLUMNS.format(" ".join(f"{doubt}:DOUBLE" for doubt in doubts)), rows)
            print_rows(db.sql("FROM solved"), format)
            return
        shares = {"evil": odds.evil, solver.leader: odds.leader, **reasons.doubts}
        lines = (
            {"player": name + " (dead)" * (name in dead), "claims": reasons.claims[name]}
            | {heading: f"{chances[name]:.1%}" for heading, chances in shares.items()}
            | {"logic": _verdict(possible, name, solver.leader)}
            for name in game.names
        )
        fill(db, "solved", f"player claims {' '.join(shares)} logic", lines)
        print(printable(f"Game {game.game_id} at the end of day {day}, as {viewer or 'the public'} saw it."))
        if any(event.kind == "game_over" and event.data["winner"] for event in view.events):
            print("The event that ended the game is left out, since it would give the answer away.")
        print(f"The chances are {'exact' if odds.is_exact else 'sampled'}, and allow for good players who bluff.\n")
        print_table(db.sql("FROM solved"))
        print(f"\n{_LOGIC[possible.fits]}\n\nThe likeliest stories, by the roles that were dealt:")
        for story, chance in reasons.stories:
            print(printable(f"{chance:7.1%}  {story}"))


def _find(db: Database, out: Path, wanted: str) -> tuple[GameToSolve, Solver]:
    game_id = find_game(db, wanted, out)
    kind, source = db.execute("SELECT game, source FROM games WHERE game_id = ?", [game_id]).fetchall()[0]
    if source not in ("duskfall", "fork", "env"):
        raise InputError(f"Game {game_id} was imported, so it cannot be solved. Give one that Duskfall played.")
    if not (solver := GAMES.solver(kind)):
        raise InputError(f"Game {game_id} is of '{kind}', which has no solver. Read it with `duskfall show`.")
    if not (game := next(load(db, [game_id]), None)):
        raise InputError(f"{out} lacks the events or seats of game {game_id}. Copy the whole folder.")
    return game, solver


def _verdict(possible: Possible, name: str, leader: str) -> str:
    ruled_out = {"good": possible.evil, "evil": possible.good, f"not the {leader}": possible.leader}
    return ", ".join(
        verdict
        for verdict, found in ruled_out.items()
        if possible.fits and found[name] is False and (verdict == "good" or possible.evil[name] is not False)
    )
