"""How many matches a schedule may play, how many it is likely to, and what they can show."""

from collections import defaultdict
from collections.abc import Collection
from math import ceil, sqrt

from duskfall.cluster.run.workload import Interval
from duskfall.config.tournament import MOST_MATCHES, Config
from duskfall.engine.spec import GameSpec

_ONE_GAME_ELO = 681
"""The 95% half-width that one even game gives: 1.96 * 2 * 400 / ln 10. It shrinks with the root of the games."""
_ONE_GAME_POINTS = 98
"""The same for a win rate: 1.96 * 50."""
DUEL_CAP = 3
"""A duel's default cap, as a multiple of a fixed-size test. It is shorter on average, but has a long tail."""


def cap(config: Config) -> int:
    """The most matches for a pair."""
    schedule = config.schedule
    if "matches" in config.model_fields_set or not schedule.sequential:
        return config.matches
    enough = DUEL_CAP * _fixed_size(config) if schedule.kind == "duel" else 2 * _matches_each(config)
    return min(max(enough, config.matches), MOST_MATCHES // len(config.pairs))


def most_games(config: Config) -> int:
    return config.games_in_match * cap(config) * (len(config.pairs) if config.schedule.mirrored else 1)


def wanted_games(config: Config) -> int:
    """What a duel or an adaptive schedule looks to need, whatever its cap."""
    if config.schedule.kind == "duel":
        return 2 * _fixed_size(config)
    return 2 * ceil(_matches_each(config) * len(config.entrants) / 2)


def teams_in(config: Config, games: Collection[GameSpec], count: float) -> dict[str, float]:
    """How many teams' worth of seats each entrant fills in `count` games like these. That is half a table each."""
    filled: defaultdict[str, float] = defaultdict(float)
    overseers = config.overseers
    for game in games:
        # In a mirror match the teams are swapped, so their sizes even out.
        mirrored = game.schedule == "mirror"
        table = (str(game.good), str(game.evil)) if mirrored else game.entrants(config.protocol.deal(game.seed).seats)
        for name in game.names & overseers.keys():  # An overseer watches both halves.
            filled[overseers[name]] += 2 * count / len(games)
        for name in table:
            filled[name] += 2 / len(table) * count / len(games)
    return filled


def interval(config: Config, games: int) -> Interval:
    """For even sides and entrants of like strength, and with no gain from shared deals, all of which is cautious."""
    schedule = config.schedule
    if config.plays_forks or schedule.kind == "compare":
        each = games / (len(config.arms) if schedule.kind == "compare" else 2)
        return Interval(of="a difference in win rate, in points", half_width=_ONE_GAME_POINTS * sqrt(2 / max(each, 1)))
    if not schedule.mirrored:
        each = games / (len(config.entrants) if schedule.kind == "self-play" else 1)
        return Interval(of="an entrant's win rate, in points", half_width=_ONE_GAME_POINTS / sqrt(max(each, 1)))
    # Two that met rarely are also linked through the others, as if each of their games were half as telling.
    linking = games / len(config.pairs) * (1 if schedule.newcomer else len(config.entrants) / 2)
    return Interval(of="a gap between two ratings, in Elo", half_width=_ONE_GAME_ELO / sqrt(max(linking, 1)))


def outlook(config: Config) -> list[str]:
    """What a schedule that follows results, or a comparison, can be expected to do."""
    schedule = config.schedule
    if schedule.kind == "compare":
        return [_power(config.matches, len(config.arms) - 1)]
    if not schedule.sequential:
        return []
    wanted, most = wanted_games(config), most_games(config)
    lines = [
        f"A test of fixed size would take {wanted:,} games. The duel stops as soon as it knows."
        if schedule.kind == "duel"
        else f"Entrants of like strength reach ±{schedule.interval:g} Elo in roughly {wanted:,} games. "
        "A field that is spread out takes more, and dear entrants play less than their share."
    ]
    if wanted < most:
        at_cap = f"If the run goes to its cap, it costs {most / wanted:.1f} times as much."
        return [*lines, f"The forecast is for that many. {at_cap}"]
    if "matches" in config.model_fields_set:
        return [*lines, f"`matches: {config.matches}` may well end the run first. Remove it to have a cap chosen."]
    key = "margin" if schedule.kind == "duel" else "interval"
    return [*lines, f"The limit on a run's size may well end it first. Raise `{key}`."]


def _power(deals: int, compared: int) -> str:
    from duskfall.analysis.experiments.paired import POWER, detectable

    alone, jointly = detectable(deals), detectable(deals, compared)
    if alone is None:
        return f"`matches: {deals}` is too few deals to detect any but the very largest difference in win rate."
    several = f", or {100 * jointly:.0f} allowing for {compared} comparisons" if compared > 1 and jointly else ""
    return (
        f"{deals:,} deals can detect a difference in win rate of about {100 * alone:.0f} points{several}. "
        "Half of that takes about four times the deals.\n"
        f"That is for {POWER:.0%} power with a 95% interval. It assumes win rates near 50% and no gain from sharing "
        "deals, which is cautious."
    )


def _matches_each(config: Config) -> int:
    return ceil((_ONE_GAME_ELO / config.schedule.interval) ** 2 / 2)


def _fixed_size(config: Config) -> int:
    from duskfall.analysis.ratings.duel import fixed_size  # a fixed schedule has no need of the numerical libraries

    return fixed_size(config.schedule.margin, config.schedule.alpha, config.schedule.beta)
