"""The tables `setup_effects` and `setup_ratings`: the fit again, with a shrunk term for each part of the set-up.

One role's presence is another's absence, so a term means nothing alone. An effect is what its factor's terms add to the
games that have it, less what they add to the rest.
"""

import json
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from duskfall.analysis.ratings.contests import Contest, Field, fields, numbered
from duskfall.analysis.ratings.fit import Interval, in_elo, intervals, place
from duskfall.analysis.ratings.logistic import ELO_PER_LOGIT, PRIOR_SD, Estimate, estimate_by_deal
from duskfall.analysis.ratings.seats import FEWEST_DEALS
from duskfall.analysis.ratings.tables import Terms
from duskfall.analysis.store.catalogue import fill, interval, interval_row
from duskfall.analysis.store.database import Database, Row

SETUP_SD = 150 / ELO_PER_LOGIT
_MOST_VALUES = 16
_CHOSEN = "setup"
_NO_SETUP = re.compile(
    r"\b(id|uuid|index|seed|match|url|file|note|comment|date|time|timestamp|year|month|week|started|finished|created"
    r"|day|night|round|turn|length|duration|minute|second|cost|usd|token|call|message|word|fallback|error"
    r"|win|winner|winning|won|lost|loser|result|outcome|reason|end|ended|ending|final|last|score|point"
    r"|alive|dead|died|death|kill|killed|survived|survivor|executed|execution|vote|nomination)s?\b"
)
_DATE = re.compile(r"\d{4}-\d\d|\d+[-/.]\d+[-/.]\d+|\d+:\d\d")

Term = tuple[str, str]  # a factor, and one of its values


class Effect(NamedTuple):
    term: Term
    games: int
    effect: Interval


def fit_setup(field: Field) -> tuple[list[Effect], Estimate] | None:
    """The effects that enough deals have and lack, and the strengths in Elo. None if there is no such effect."""
    held = _terms(field.games)
    terms, deals = sorted(held), numbered(each.match for each in field.games)
    has = np.zeros((len(deals), len(terms)), bool)
    for column, term in enumerate(terms):
        has[held[term], column] = True
    shown = [n for n, on in enumerate(has.T) if min(len(set(deals[on])), len(set(deals[~on]))) >= FEWEST_DEALS]
    if not shown:
        return None
    first = len(field.names) + 1
    rows = np.hstack([field.rows(), has - has.mean(axis=0)])
    points = np.array([each.points for each in field.games])
    whole = estimate_by_deal(rows, points, deals, np.repeat([PRIOR_SD, SETUP_SD], [first, len(terms)]))
    part, effects = in_elo(whole, first + np.arange(len(terms))), []
    for column in shown:
        on, kin = has[:, column], [factor == terms[column][0] for factor, _ in terms]
        contrast = (has[on].mean(axis=0) - has[~on].mean(axis=0)) * kin
        effect = intervals(contrast @ part.values, np.sqrt(contrast @ part.covariance @ contrast))
        effects.append(Effect(terms[column], int(on.sum()), tuple(effect.tolist())))
    return effects, in_elo(whole, np.arange(first - 1))


def _terms(games: Sequence[Contest]) -> dict[Term, list[int]]:
    """The numbers of the games that have each term."""
    factors = defaultdict[str, defaultdict[str, list[int]]](lambda: defaultdict(list))
    for number, game in enumerate(games):
        for column, value in json.loads(game.imported).items() if game.imported else ():
            if value not in (None, ""):
                factors[column][str(value)].append(number)
    if chosen := [name for name in factors if name.lower().startswith(_CHOSEN)]:
        kept = [name for name in chosen if _is_repeated(factors[name])]
    else:
        kept = [name for name, values in factors.items() if _is_setup(name, values, games)]
    terms = defaultdict(list, {(name, value): held for name in kept for value, held in factors[name].items()})
    for number, game in enumerate(games):
        for role in game.roles:
            terms["evil role", role].append(number)
    return terms


def _is_repeated(values: Mapping[str, Sequence[int]]) -> bool:
    return len(values) <= max(_MOST_VALUES, sum(map(len, values.values())) / FEWEST_DEALS)


def _is_setup(name: str, values: Mapping[str, Sequence[int]], games: Sequence[Contest]) -> bool:
    """Whether a column looks settled before play. One whose values mostly give the winner away does not."""
    words = re.sub(r"[\W_\d]+|(?<=[a-z])(?=[A-Z])", " ", name).lower()
    if _NO_SETUP.search(words) or len(values) > _MOST_VALUES or any(map(_DATE.match, values)):
        return False
    telling = sum(len(held) for held in values.values() if len({games[number].points for number in held}) == 1)
    return 2 * telling < sum(map(len, values.values()))


def create(db: Database, games: Mapping[str, Sequence[Contest]], terms: Mapping[str, Terms]) -> None:
    effects: list[Row] = []
    ratings: list[Row] = []
    for protocol, own in games.items():
        for component, field in enumerate(fields(own), 1):
            if not (fitted := fit_setup(field)):
                continue
            key = {"game": own[0].game, "protocol": protocol, "component": component}
            for (factor, value), count, effect in sorted(fitted[0], key=lambda each: (each.term[0], -each.effect[0])):
                row = key | {"factor": factor, "value": value, "games": count}
                effects.append(row | interval_row("effect", *effect))
            if field.games[0].imported:  # here, every match gives both entrants the same set-up
                placed = zip(place(fitted[1], field.names, terms[protocol].anchor).tolist(), field.names, strict=True)
                ratings += (key | {"entrant": name} | interval_row("rating", *at) for at, name in sorted(placed)[::-1])
    shared = "game protocol component:INTEGER"
    fill(db, "setup_effects", f"{shared} factor value games:BIGINT {interval('effect')}", effects)
    fill(db, "setup_ratings", f"{shared} entrant {interval('rating')}", ratings)
