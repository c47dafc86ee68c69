"""The tables `script_ratings` and `disguise_gaps`, from protocols that differ only in script and disguise.

An entrant has a strength of its own under each protocol, and both figures are weighted sums of those. So neither
assumes that it is as good at one script as at another. Games with one seed are one unit, whatever their protocol.
"""

import json
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from duskfall.analysis.ratings.anchors import CENTRE, Anchor
from duskfall.analysis.ratings.contests import Contest, fields, numbered
from duskfall.analysis.ratings.duel import STOPPING_WIDENS
from duskfall.analysis.ratings.fit import place
from duskfall.analysis.ratings.logistic import ELO_PER_LOGIT, Estimate, estimate_by_deal
from duskfall.analysis.ratings.tables import Terms
from duskfall.analysis.store.catalogue import fill, interval, interval_row
from duskfall.analysis.store.database import Database, Row, column
from duskfall.engine import stable_hash
from duskfall.engine.registry import GAMES
from duskfall.errors import InputError

_SHARED = "protocols:VARCHAR[] component:INTEGER entrant matches:BIGINT"


class Version(NamedTuple):
    """What may differ within a family of protocols."""

    protocol: str
    script: str
    disguised: bool
    prompts: str = ""


class Joint:
    """One fit to several protocols' games."""

    def __init__(self, games: Mapping[str, Sequence[Contest]]) -> None:
        parts = [(protocol, field) for protocol, own in games.items() for field in fields(own)]
        played = [each for _, field in parts for each in field.games]
        rows = np.zeros((len(played), sum(len(field.names) + 1 for _, field in parts)))
        self._columns: dict[tuple[str, str], int] = {}
        self._fields: defaultdict[str, dict[str, int]] = defaultdict(dict)
        top = left = 0
        for protocol, field in parts:
            rows[top : top + len(field.games), left : left + len(field.names) + 1] = field.rows()
            for at, name in enumerate(field.names, left):
                self._columns[protocol, name], self._fields[name][protocol] = at, left
            top, left = top + len(field.games), left + len(field.names) + 1
        deals = numbered(each.match if each.seed is None else each.seed for each in played)
        self._fit = estimate_by_deal(rows, np.array([each.points for each in played]), deals)

    def groups(self, protocols: Collection[str]) -> list[list[str]]:
        """The sets of entrants that are linked under every one of these protocols, largest first."""
        found = defaultdict(list)
        for name, own in sorted(self._fields.items()):
            if all(protocol in own for protocol in protocols):
                found[tuple(own[protocol] for protocol in protocols)].append(name)
        return sorted((names for names in found.values() if len(names) > 1), key=len, reverse=True)

    def summed(self, weights: Mapping[str, float], names: Sequence[str]) -> Estimate:
        """Each entrant's strengths under these protocols, weighted and added up, in Elo."""
        sums = np.zeros((len(names), len(self._fit.values)))
        for protocol, weight in weights.items():
            sums[np.arange(len(names)), [self._columns[protocol, name] for name in names]] = weight * ELO_PER_LOGIT
        return Estimate(sums @ self._fit.values, sums @ self._fit.covariance @ sums.T)


def mean_weights(family: Sequence[Version]) -> dict[str, float]:
    """Each script counts equally, however much it was played, and its protocols share its weight."""
    versions = Counter(each.script for each in family)
    return {each.protocol: 1 / len(versions) / versions[each.script] for each in family}


def gap_weights(versions: Sequence[Version]) -> dict[str, float]:
    """Known less disguised, for one script. Empty unless it was played both ways."""
    ways = Counter(each.disguised for each in versions)
    return {each.protocol: (-1) ** each.disguised / ways[each.disguised] for each in versions if len(ways) == 2}


def _families(db: Database, rated: Collection[str]) -> Iterator[list[Version]]:
    alike = defaultdict(list)
    for protocol, game, text in db.execute("SELECT DISTINCT protocol, game, settings FROM protocols").fetchall():
        settings = json.loads(text or "{}")
        if protocol not in rated or "rules" not in settings:
            continue
        try:
            kind: object = type(GAMES.stored_rules(game, settings["rules"]))
        except (KeyError, ValueError, InputError):
            kind = game
        script, disguise = (settings["rules"].pop(key, None) for key in ("script", "disguise"))
        name = f"{game} {stable_hash(sorted(map(str, script))) & 0xFFFFFF:06x}" if script else game
        version = Version(protocol, name, disguise is not None, settings.get("prompts", ""))
        alike[kind, json.dumps(settings | {"game": None, "prompts": None}, sort_keys=True)].append(version)
    for family in sorted(map(sorted, alike.values())):
        # Prompts differ with the script. Where they differ within one, nothing says which go with another script's.
        is_mixed = len({(each.script, each.prompts) for each in family}) > len({each.script for each in family})
        parts = defaultdict(list)
        for each in family:
            parts[each.prompts if is_mixed else ""].append(each)
        yield from (part for part in parts.values() if len(part) > 1)


def _rows(
    joint: Joint,
    weights: Mapping[str, float],
    games: Mapping[str, Sequence[Contest]],
    terms: Mapping[str, Terms],
    bots: Collection[str] | None = None,
) -> Iterator[Row]:
    """Ratings, or gaps if `bots` is given. An entrant that is not linked under every protocol has a row without one."""
    played = Counter(name for protocol in weights for each in games[protocol] for name in (each.good, each.evil))
    anchors = [anchor for protocol in weights if (anchor := terms[protocol].anchor)]
    widening = STOPPING_WIDENS if any(terms[protocol].duels for protocol in weights) else 1
    key: Row = {"protocols": sorted(weights)}
    for component, names in enumerate(joint.groups(weights), 1):
        fixed = tuple(name for name in names if name in (bots or ())) or tuple(names)
        anchor = next((each for each in anchors if each.is_among(names)), Anchor(fixed, CENTRE))
        if bots is not None:
            anchor = anchor._replace(rating=0)
        title = "the average entrant" if len(anchor.entrants) == len(names) else anchor.title
        values, covariance = joint.summed(weights, names)
        placed = place(Estimate(values, covariance * widening**2), names, anchor).tolist()
        for figures, name in sorted(zip(placed, names, strict=True), reverse=True):
            row = {"component": component, "entrant": name, "matches": played.pop(name) // 2, "anchor": title}
            yield key | row | interval_row("rating" if bots is None else "gap", *figures)
    yield from (key | {"entrant": name, "matches": count // 2} for name, count in sorted(played.items()))


def create(db: Database, games: Mapping[str, Sequence[Contest]], terms: Mapping[str, Terms]) -> None:
    ratings: list[Row] = []
    gaps: list[Row] = []
    # A user's own bot could be anything, but the built-in ones recall nothing.
    bots = column(db, "SELECT entrant FROM entrants WHERE bot NOT LIKE '%:%'")
    for family in _families(db, games):
        joint = Joint({each.protocol: games[each.protocol] for each in family})
        scripts = sorted({each.script for each in family})
        ratings += (row | {"scripts": scripts} for row in _rows(joint, mean_weights(family), games, terms))
        for script in scripts:
            if weights := gap_weights([each for each in family if each.script == script]):
                gaps += (row | {"script": script} for row in _rows(joint, weights, games, terms, bots))
    fill(db, "script_ratings", f"scripts:VARCHAR[] {_SHARED} {interval('rating')} anchor", ratings)
    fill(db, "disguise_gaps", f"script {_SHARED} {interval('gap')} anchor", gaps)
