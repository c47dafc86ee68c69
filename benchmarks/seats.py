"""Seat ratings against known strengths, at the tables that the mixed schedule really seats."""

from functools import cache
from statistics import NormalDist, fmean

import numpy as np
from scipy.special import expit

from benchmarks import Figure
from benchmarks.intervals import ADVANTAGE
from duskfall.analysis.ratings.anchors import Anchor
from duskfall.analysis.ratings.fit import CENTRE, Tally, fit
from duskfall.analysis.ratings.logistic import ELO_PER_LOGIT
from duskfall.analysis.ratings.seats import Table, fit_seats, mixing_effects
from duskfall.config.tournament import load_config
from duskfall.workloads.scheduling.matches import shared_deals
from duskfall.workloads.scheduling.people import people_deals

EFFECT = 70
_DEALT = 1000
FIELDS = {  # entrants, the Elo that they span, how often one draw of luck decides a whole deal, and the pins
    "2 entrants": ("ab", 100, 0.0, ()),
    "3 entrants": ("abc", 300, 0.0, ()),
    "6 entrants": ("abcdef", 400, 0.0, ()),
    "3 entrants, deals that favour a side": ("abc", 300, 0.6, ()),
    "2 people, who are in capitals, among 2 others": ("aBcD", 300, 0.0, ()),
    "4 entrants, two pinned to the Imp": ("abcd", 300, 0.3, (("a", "imp"), ("b", "imp"))),
}


@cache
def seatings(names, deals=_DEALT, pin=()):
    """For each deal of eight-player Trouble Brewing, the good and the evil team of each of its games."""
    entrants = [{"name": name, **({"human": True} if name.isupper() else {"bot": "random"})} for name in names]
    schedule = {"kind": "mixed", "pin": dict(pin)}
    config = load_config({"edition": 2, "schedule": schedule, "matches": deals, "entrants": entrants})
    found = []
    for deal in people_deals(config, "") if config.tables else shared_deals(config):
        teams = [seat.team for seat in config.protocol.deal(deal.games[0].seed).seats]
        seated = [list(zip(game.seats, teams, strict=True)) for game in deal.games]
        found.append([[[n for n, team in game if team == side] for side in ("good", "evil")] for game in seated])
    return found


def simulate(deals, strengths, rng, shared=0.0, evil_strength=fmean):
    """Shared luck leaves each game's chances as they are, so the true ratings stay known."""
    tables = []
    for seed, games in enumerate(deals):
        luck = np.full(len(games), rng.random()) if rng.random() < shared else rng.random(len(games))
        for (good, evil), draw in zip(games, luck, strict=True):
            gap = fmean([strengths[name] for name in good]) - evil_strength([strengths[name] for name in evil])
            tables.append(Table(seed, good, evil, float(draw < expit((gap + ADVANTAGE) / ELO_PER_LOGIT))))
    return tables


def _some(deals, count, rng):
    return [deals[number] for number in rng.choice(len(deals), count, replace=False)]


def covered(names, span, shared, pin, deals, runs, rng):
    """How often a rating's interval holds the truth, and how often one is given."""
    held, asked = [], 0
    for _ in range(runs):
        strengths = dict(zip(names, np.linspace(0, span, len(names)) + rng.normal(0, 20, len(names)), strict=True))
        ratings = fit_seats(simulate(_some(seatings(names, pin=pin), deals, rng), strengths, rng, shared)).ratings
        asked += len(ratings)
        for name, component, _, (_, low, high, _) in ratings:
            centre = fmean(strengths[each.entrant] for each in ratings if each.component == component)
            held += [] if low is None else [low <= CENTRE + strengths[name] - centre <= high]
    return np.mean(held), len(held) / asked


def coverage(_folder, runs=500):
    rng = np.random.default_rng(0)
    for label, field in FIELDS.items():
        for deals in (20, 100):
            held, given = covered(*field, deals, runs, rng)
            value = f"{held:.1%} ({given:.1%} had an interval)"
            yield Figure(f"{label}, {deals} deals", value, "92-98%", 0.92 <= held <= 0.98)


def mixing(_folder, runs=300):
    rng, strengths = np.random.default_rng(0), {"a": 0, "b": 200, "c": 400}
    for label, evil_strength in (("its mean", fmean), ("its weakest seat", min)):
        played = (simulate(_some(seatings("abc"), 200, rng), strengths, rng, 0.3, evil_strength) for _ in range(runs))
        effects = [mixing_effects(tables)["evil"] for tables in played]
        weaker, stronger = np.mean([(each.high < 0, each.low > 0) for each in effects], axis=0)
        value = f"{fmean(each.value for each in effects):+.0f} Elo; weaker in {weaker:.1%}, stronger in {stronger:.1%}"
        yield Figure(f"mixed evil teams, if evil is as strong as {label}, 200 deals", value)


def power(_folder, runs=300):
    """Each design's size comes from the width of its interval at 300 deals, and is then tried."""
    rng, z = np.random.default_rng(0), NormalDist().inv_cdf
    strengths = {"a": 0, "b": EFFECT, "c": 0}

    def mixed(names, pin=()):
        def interval(deals):
            tables = simulate(_some(seatings(names, 2 * _DEALT, pin), deals, rng), strengths, rng)
            return next(
                each.rating[1:3] for each in fit_seats(tables, Anchor(("a",), 0)).ratings if each.entrant == "b"
            )

        return len(seatings(names, 2 * _DEALT, pin)[0]), interval

    def gauntlet(matches):
        tallies = []
        for name in "ab":
            as_good, as_evil = expit((strengths[name] + np.array([ADVANTAGE, -ADVANTAGE])) / ELO_PER_LOGIT)
            counts = rng.multinomial(matches, np.outer([1 - as_good, as_good], [1 - as_evil, as_evil]).ravel())
            tallies += (Tally(name, "c", *divmod(outcome, 2), count) for outcome, count in enumerate(counts))
        return fit(tallies).gaps["b", "a"][1:]

    designs = {
        "gauntlet, the two against a third": (4, gauntlet),
        "mixed, the two alone": mixed("ab"),
        "mixed, the two and a third": mixed("abc"),
        "mixed, the two pinned to the Imp": mixed("abc", (("a", "imp"), ("b", "imp"))),
    }
    for label, (games, interval) in designs.items():
        error = np.mean([np.diff(interval(300)) for _ in range(10)]) / 2 / z(0.975)
        deals = round(300 * (error * (z(0.975) + z(0.8)) / EFFECT) ** 2)
        found = np.mean([interval(deals)[0] > 0 for _ in range(runs)])
        yield Figure(f"games to find {EFFECT} Elo, {label}", f"{deals * games} (found in {found:.0%} of {runs} runs)")
