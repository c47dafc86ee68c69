"""Has each stored game's solver work through it, and keeps the answers."""

import time
from pathlib import Path

from duskfall.analysis.solving.games import SQL, load, scores
from duskfall.analysis.store.database import Row, column, reading
from duskfall.cluster.ledger import folder
from duskfall.cluster.log import log
from duskfall.engine.registry import GAMES
from duskfall.errors import InputError
from duskfall.workloads.questions import add_rows

_GAMES_AT_ONCE = 20
_SECONDS_BETWEEN_SAVES = 20


def solve(out: Path, matches: int | None = None) -> None:
    """Adds to `solver_scores` the games that it lacks, of the first `matches` matches. A game is saved whole or not."""
    with reading([out], "games") as db:
        played = column(db, "SELECT DISTINCT game FROM games WHERE source IN ('duskfall', 'env') ORDER BY game")
    if not played:
        raise InputError(f"{out} holds only imported games, forks or a quiz. Give a folder that `duskfall run` wrote.")
    solvers = {game: solver for game in played if (solver := GAMES.solver(game))}
    if not solvers:
        raise InputError(f"{out} holds games of '{played[0]}', which has no solver. Try `duskfall monitor`.")
    with folder.claim_for("solve", out, paying=False), reading([out], "games") as db:
        game_ids = column(db, SQL["unsolved"], [list(solvers), matches])
        rows: list[Row] = []
        saved_at = time.monotonic()
        batches = (game_ids[start : start + _GAMES_AT_ONCE] for start in range(0, len(game_ids), _GAMES_AT_ONCE))
        for solved, game in enumerate((game for some in batches for game in load(db, some)), 1):
            rows += scores(game, solvers[game.game])
            if rows and time.monotonic() - saved_at >= _SECONDS_BETWEEN_SAVES:
                add_rows(out, "solver_scores", rows)
                log.info("progress", solved=solved, of=len(game_ids))
                rows, saved_at = [], time.monotonic()
        if rows:
            add_rows(out, "solver_scores", rows)
