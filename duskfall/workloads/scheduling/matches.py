"""Which games are played, and their ids. The games of one deal are a match.

Ids depend on neither the order of the config's list nor the baseline, so a folder never pays for a game twice.
"""

import json
from collections.abc import Mapping
from itertools import islice
from typing import Any, NamedTuple

from duskfall.actors.entrants import Entrant
from duskfall.cluster.run.interrupts import interruptible
from duskfall.config.deals import ID_MASK, seed_of, shared_seeds
from duskfall.config.tournament import Config
from duskfall.engine import Dice, stable_hash
from duskfall.engine.spec import GameSpec


class Match(NamedTuple):
    """Two games with one seed, and the entrants' teams swapped."""

    match_id: str
    seed: int
    first: str
    second: str

    def specs(self, match_index: int) -> tuple[GameSpec, GameSpec]:
        shared = (self.match_id, match_index, self.seed)
        return (
            GameSpec(f"{self.match_id}-a", *shared, self.first, self.second),
            GameSpec(f"{self.match_id}-b", *shared, self.second, self.first),
        )


def meeting(config: Config, pair: tuple[Entrant, Entrant], number: int, enrolled: Mapping[str, Any] = {}) -> Match:
    """A pair's match of this number. It depends on no other entrant, nor on the order of the config's list.

    `enrolled` has the identities with which entrants came to the folder, so that an amended one keeps its matches.
    """
    first, second = sorted(pair, key=lambda entrant: entrant.name)
    seed = seed_of(config.protocol, number, config.seed, first.name, second.name)
    identities = json.dumps([enrolled.get(each.name) or each.identity() for each in (first, second)], sort_keys=True)
    match_id = stable_hash(config.protocol.id, seed, identities) & ID_MASK
    return Match(f"{match_id:012x}", seed, first.name, second.name)


class SharedDeal(NamedTuple):
    match_id: str
    games: tuple[GameSpec, ...]

    def specs(self, match_index: int) -> tuple[GameSpec, ...]:
        return tuple(game._replace(match_index=match_index) for game in self.games)


def shared_deals(config: Config, enrolled: Mapping[str, Any] = {}) -> list[SharedDeal]:
    """For `compare`, `mixed` and `self-play`, where all the entrants play the same deals. `enrolled` is as above."""
    identities = {each.name: enrolled.get(each.name) or each.identity() for each in config.entrants}
    ids = {name: short_id(name, identity) for name, identity in identities.items()}
    plan = {"compare": _compare, "mixed": _mixed, "self-play": _self_play}[config.schedule.kind]
    seeds = shared_seeds(config.protocol, config.seed, config.schedule.pin.values(), config.schedule.side)
    return [plan(config, seed, ids) for seed in interruptible(islice(seeds, config.matches))]


def _compare(config: Config, seed: int, ids: Mapping[str, str]) -> SharedDeal:
    """Each arm plays the seats dealt to one team, and the opponent the rest. A later arm joins the same matches.

    The game of an arm with table settings has a protocol of its own, so its design names the comparison's.
    """
    side, opponent = config.schedule.side, str(config.schedule.opponent)
    match_id = short_id(config.protocol.id, seed, "compare", side, ids[opponent])
    shared = {"side": side, "opponent": opponent, "baseline": config.schedule.baseline}
    games = []
    for arm in config.arms:
        good, evil = (arm, opponent) if side == "good" else (opponent, arm)
        design = json.dumps(shared | {"protocol": config.protocol.id} if arm in config.arm_protocols else shared)
        games.append(GameSpec(f"{match_id}-{ids[arm][:8]}", match_id, 0, seed, good, evil, (), "compare", design))
    return SharedDeal(match_id, tuple(games))


def _self_play(config: Config, seed: int, ids: Mapping[str, str]) -> SharedDeal:
    match_id = short_id(config.protocol.id, seed, "self-play")
    games = (GameSpec(f"{match_id}-{ids[name][:8]}", match_id, 0, seed, name, name, (), "self-play") for name in ids)
    return SharedDeal(match_id, tuple(games))


def _mixed(config: Config, seed: int, ids: Mapping[str, str]) -> SharedDeal:
    """Entrants move along one place from game to game, until each has sat equally often in every seat open to it.

    The order of the places and of the entrants is drawn for each deal, so that teammates vary.
    """
    pin, dice = config.schedule.pin, Dice(stable_hash(seed, "mixed"))
    match_id = short_id(config.protocol.id, seed, "mixed", ids, pin)
    roles = [seat.role if seat.role in pin.values() else None for seat in config.protocol.deal(seed).seats]
    entrants = {role: dice.shuffled(names, "entrants", seat=role or "") for role, names in config.seat_pools.items()}
    order = dice.shuffled(range(len(roles)), "places")
    places = [[other for other in order if roles[other] == role].index(seat) for seat, role in enumerate(roles)]
    design = json.dumps({"pin": pin}) if pin else None
    games = []
    for turn in range(config.games_in_match):
        seats = tuple(
            entrants[role][(place + turn) % len(entrants[role])] for role, place in zip(roles, places, strict=True)
        )
        games.append(GameSpec(f"{match_id}-{turn + 1}", match_id, 0, seed, None, None, seats, "mixed", design))
    return SharedDeal(match_id, tuple(games))


def short_id(*parts: object) -> str:
    return f"{stable_hash(json.dumps(parts, sort_keys=True)) & ID_MASK:012x}"
