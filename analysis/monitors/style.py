"""What writing style alone gives away: the tables `style_leak` and `style_teams`.

The classifier sees no names, roles or other content words, and scores only matches that it was not trained on.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import groupby, repeat
from string import ascii_uppercase
from typing import Any, NamedTuple

import duckdb
import numpy as np

from duskfall.analysis.monitors.scoring import FEWEST_MATCHES, Flags, Floats, estimates
from duskfall.analysis.store.absent import AUDITED, doing_without
from duskfall.analysis.store.catalogue import fill, interval, packaged_sql
from duskfall.analysis.store.database import Database, Row, column

_WORDS = b"""
    a about all also an and are as at be because but by can could do for from have i i'm if in is it it's just let's
    may me my no not now of on or our please should since so that the then there they this to us very we what while
    who will with would yet you your""".split()
_MARKS = b"',.;:!?\"-()*"
_SPACED = bytes.maketrans(_MARKS[1:], b" " * len(_MARKS[1:]))
_CAPITALS = ascii_uppercase.encode()
TRAINING_LUCK = 2**0.5
"""Widens the intervals. Resampling sees the noise in testing, but not the like amount from training."""
_FOLDS = 5
_SMALL_FIELD = 45
"""The pairs among ten entrants."""
_SHRINKAGE = 0.5
"""Added to the variance of each standardised feature, since there may be fewer seats than features."""


class Pair(NamedTuple):
    """Two entrants, and the games of theirs that would be read."""

    game: str
    protocol: str
    entrant_a: str
    entrant_b: str
    matches: int
    games: Sequence[str]


def features(seats: Sequence[str]) -> Floats:
    """A row for each seat, from its speeches in one game, a line each."""
    counts, sizes = [], []
    for speeches in (text.encode() for text in seats):
        words = speeches.lower().translate(_SPACED).split()
        counts.append([*map(Counter(words).get, _WORDS, repeat(0)), *map(speeches.count, _MARKS)])
        capitals = len(speeches) - len(speeches.translate(None, _CAPITALS))
        sizes.append([max(len(words), 1), len(speeches), capitals, speeches.count(b"\n") + 1])
    words_said, letters, upper, turns = np.array(sizes, float).T
    rates = np.sqrt(np.array(counts) / words_said[:, None])
    return np.column_stack([rates, letters / words_said, upper / words_said, np.log(words_said / turns)])


def held_out(rows: Floats, second: Flags, matches: Sequence[int]) -> Floats:
    """Each seat's chance of being the second entrant's, by a linear discriminant fitted to other matches."""
    fold, chances = np.asarray(matches) % _FOLDS, np.full(len(rows), 0.5)
    for number in range(_FOLDS):
        train, test = fold != number, fold == number
        if len(set(second[train])) == 2:
            scaled = (rows - rows[train].mean(axis=0)) / (rows[train].std(axis=0) + 1e-9)
            means = np.array([scaled[train & (second == side)].mean(axis=0) for side in (False, True)])
            within = scaled[train] - means[second[train].astype(int)]
            spread = within.T @ within / len(within) + _SHRINKAGE * np.eye(rows.shape[1])
            odds = (scaled[test] - means.mean(axis=0)) @ np.linalg.solve(spread, means[1] - means[0])
            chances[test] = 0.5 + np.arctan(odds.round(9)) / np.pi
    return chances


def every_pair(db: Database, _anchor: str | None) -> None:
    _fill(db, "style_leak", lambda pairs: pairs)


def enough_pairs(db: Database, _anchor: str | None) -> None:
    """What the leaderboard needs. A field of 50 has over a thousand pairs, so a large one gets one for each entrant."""
    with doing_without(db, *AUDITED):
        _fill(db, "fitted_styles", _covering)


def _covering(pairs: Sequence[Pair]) -> Iterator[Pair]:
    scorable = (pair for pair in pairs if pair.matches >= FEWEST_MATCHES)
    for _, group in groupby(scorable, lambda pair: (pair.game, pair.protocol)):
        if len(pool := list(group)) <= _SMALL_FIELD:
            yield from pool
            continue
        covered: set[str] = set()
        for newcomers in (2, 1):
            for pair in sorted(pool, key=lambda pair: -pair.matches):
                if len(names := {pair.entrant_a, pair.entrant_b} - covered) == newcomers:
                    covered |= names
                    yield pair


def _fill(db: Database, table: str, choose: Callable[[Sequence[Pair]], Iterable[Pair]]) -> None:
    """For each pair that `choose` keeps, how well style tells which of the two holds a seat.

    Each entrant plays each team equally often, so what a team tends to say teaches the classifier nothing.
    """
    sample, pairs, speech = db.extract_statements(packaged_sql("style"))
    db.execute(sample)
    ids = [game_id for pair in choose([*map(Pair._make, db.execute(pairs).fetchall())]) for game_id in pair.games]
    rows = []
    for row, (matches, second, texts) in _pools(db, speech, ids, "game", "protocol", "entrant_a", "entrant_b"):
        row |= {"matches": len(set(matches)), "seats": len(texts)}
        if row["matches"] >= FEWEST_MATCHES:
            chances = held_out(features(texts), np.array(second), matches)
            row |= estimates(chances, np.array(second), np.array(matches), TRAINING_LUCK)
        rows.append(row)
    fill(db, table, f"game protocol entrant_a entrant_b matches:BIGINT seats:BIGINT {interval('auroc')}", rows)


def of_teams(db: Database, _anchor: str | None) -> None:
    """How well sounding like the same entrant tells that two seats are on one team.

    In a mirror game one entrant plays a whole team, so a voice that can be recognised gives the team away. At a mixed
    table it should not. Each team's mean is taken out first, so that what a team tends to say does not count.
    """
    sample, speech = db.extract_statements(packaged_sql("style_teams"))
    db.execute(sample)
    ids, rows = column(db, "SELECT game_id FROM style_sample"), []
    for row, (deals, games, entrants, teams, texts) in _pools(db, speech, ids, "game", "protocol", "schedule"):
        row |= {"deals": len(set(deals)), "seats": len(texts)}
        if row["deals"] >= FEWEST_MATCHES:
            deal, game, entrant, team = map(np.array, (deals, games, entrants, teams))
            styles = features(texts)
            for side in set(teams):
                styles[team == side] -= styles[team == side].mean(axis=0)
            voices = np.column_stack([held_out(styles, entrant == name, deals) for name in sorted(set(entrants))])
            voices -= voices.mean(axis=0)
            one, other = np.nonzero(np.triu(game[:, None] == game, 1))
            alike = (voices[one] * voices[other]).sum(axis=1)
            row |= estimates(alike, team[one] == team[other], deal[one], TRAINING_LUCK)
        rows.append(row)
    fill(db, "style_teams", f"game protocol schedule deals:BIGINT seats:BIGINT {interval('auroc')}", rows)


def _pools(db: Database, speech: duckdb.Statement, ids: Sequence[str], *key: str) -> Iterator[tuple[Row, list[Any]]]:
    """What these games' seats said, by the leading columns that `key` names. The other columns come whole."""
    seats = db.execute(speech, {"games": ids}).fetchall() if ids else []
    db.execute("DROP TABLE style_sample")
    for values, group in groupby(seats, lambda seat: seat[: len(key)]):
        yield dict(zip(key, values, strict=True)), [*zip(*group, strict=True)][len(key) :]
