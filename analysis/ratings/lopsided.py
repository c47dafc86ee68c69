"""The table `fitted_leans`: the fields in which one side clearly wins too often, with the cost and the remedy.

A game that level entrants' good side wins with chance p says p(1 - p) about their gap, against 1/4 at an even table.
So the same interval takes 1 / (4p(1 - p)) times the games.
"""

import json
from collections.abc import Sequence
from math import sqrt
from statistics import NormalDist, fmean, pvariance
from typing import NamedTuple

from duskfall.analysis.store.absent import AUDITED, doing_without
from duskfall.analysis.store.catalogue import fill, packaged_sql
from duskfall.analysis.store.database import Database
from duskfall.engine.editions import edition_of
from duskfall.engine.game import Team
from duskfall.engine.registry import GAMES
from duskfall.errors import InputError

_TOO_OFTEN = 0.7
"""A smaller share costs under a fifth more games."""
_FAIR = 0.6
"""The whole interval must lie above this share."""
_Z = NormalDist().inv_cdf(0.975)


class Lean(NamedTuple):
    side: Team
    share: float
    low: float
    """The lower end of the share's 95% interval."""


def lean(scores: Sequence[float], games_each: int) -> Lean | None:
    """`scores` has good's share of each deal's games. Those of one deal count for less the more they agree."""
    good = fmean(scores)
    share, spread = max(good, 1 - good), pvariance(scores, good)
    worth = min(share * (1 - share) / spread, games_each) if spread else 1
    games = len(scores) * worth
    low = (games * share + _Z**2 / 2 - _Z * sqrt(games * share * (1 - share) + _Z**2 / 4)) / (games + _Z**2)
    return Lean("good" if good > 0.5 else "evil", share, low) if share >= _TOO_OFTEN and low > _FAIR else None


def create(db: Database, _anchor: str | None) -> None:
    rows = []
    with doing_without(db, *AUDITED):
        fields = db.execute(packaged_sql("side_scores")).fetchall()
    for game, protocol, settings, entrants, games_each, scores in fields:
        if (found := lean(scores, games_each)) and _has_fixed_teams(game):
            message = f"{_cost(found, games_each * len(scores))} {_remedy(game, settings, found.side)}".strip()
            rows += [{"game": game, "protocol": protocol, "entrant": name, "message": message} for name in entrants]
    fill(db, "fitted_leans", "game protocol entrant message", rows)


def _has_fixed_teams(game: str) -> bool:
    """Results stay readable where their game is missing or broken, and most games have fixed teams."""
    try:
        return GAMES[game].fixed_teams
    except (KeyError, ValueError, InputError):
        return True


def _cost(found: Lean, games: int) -> str:
    times = f"at least {_times(found.low)}"
    if found.share < 1:
        times = f"about {_times(found.share)} ({times})"
    return (
        f"{found.side} took {found.share:.0%} of the points in {games:,} games, so many mirror matches split. For the "
        f"same interval, level entrants need {times} times the games of an even table."
    )


def _times(share: float) -> str:
    return f"{1 / (4 * share * (1 - share)):.1f}"


def _remedy(game: str, stored: str | None, favoured: Team) -> str:
    """Nothing, if the protocol is lost or its game cannot be played here."""
    try:
        settings = json.loads(stored or "{}")
        rules = GAMES.stored_rules(game, settings["rules"])
        changes = GAMES[game].evening_changes(settings["players"], rules, favoured)
    except (KeyError, ValueError, InputError):
        return ""
    newest = max(GAMES[game].editions)
    place = "In a new folder" + f" with `edition: {newest}`" * (edition_of(settings) < newest)
    return f"{place}, try {' or '.join(f'`{each}`' for each in changes)}." if changes else ""
