"""The positions of a quiz. Each series is fixed, so a longer quiz begins with the positions of a shorter one."""

from collections.abc import Iterable, Iterator
from functools import cache
from itertools import chain, count, islice, zip_longest
from pathlib import Path
from typing import NamedTuple

from duskfall.actors.protocol import Protocol
from duskfall.analysis.store.absent import PROMPTS
from duskfall.analysis.store.database import reading
from duskfall.config.deals import ID_MASK, seed_of
from duskfall.config.stored import stored_protocol
from duskfall.engine import DAY_END, Observation, State, stable_hash
from duskfall.engine.bot import play_turn, seat_bots
from duskfall.engine.env import Env
from duskfall.engine.registry import GAMES
from duskfall.errors import InputError
from duskfall.workloads.forks.parents import read_parent

_MOST_BARREN = 200
"""A game is taken to have no positions if this many deals in a row have none."""
_STORED = """
    SELECT game_id, seed, protocol FROM games WHERE source = 'duskfall'
    QUALIFY rank() OVER (ORDER BY coalesce(design ->> 'protocol', protocol) <> protocol) = 1
    ORDER BY match_index, game_id"""
"""A quiz has one protocol, so the games of arms with table settings are left out, if there are any others."""


class Origin(NamedTuple):
    """The game that a position comes from, and the seed of the quiz that chose it."""

    source: str
    game_id: str
    seed: int
    protocol_id: str
    protocol: Protocol
    quiz_seed: int


class Position(NamedTuple):
    """A good seat at a day's end. Whoever answers may be given `state` and `events`, and never the truth below them."""

    id: str
    origin: Origin
    state: State
    events: tuple[Observation, ...]
    evil: frozenset[str]
    leader: str | None
    """None if the table takes them for dead, or there is none. The question is asked all the same, and not scored."""

    @property
    def others(self) -> list[str]:
        return [name for name in self.state["players"] if name != self.state["name"]]

    @property
    def suspects(self) -> list[str]:
        """Those who could be evil's leader, as far as the table knows. It is empty if that is not asked."""
        return [name for name in self.others if name in self.state["alive"]] if self.leader_title else []

    @property
    def leader_title(self) -> str:
        """What the players call evil's leader. It is empty in a game with none."""
        title, disguise = _leader_title(self.origin.protocol.game), self.origin.protocol.disguise
        return disguise.mask.text(title) if disguise else title


@cache
def _leader_title(game: str) -> str:
    return solver.leader if (solver := GAMES.solver(game)) else str(GAMES[game].measure_tables().get("leader", ""))


def seeded_positions(protocol: Protocol, seed: int, wanted: int) -> list[Position]:
    """One from each of a series of games between bots. No tournament plays these deals."""
    _check_game(protocol.game)
    found: list[Position] = []
    barren, numbers = 0, count()
    while len(found) < wanted:
        deal = seed_of(protocol, next(numbers), seed, "quiz")
        game_id = f"quiz-{stable_hash(protocol.id, deal) & ID_MASK:012x}"
        origin = Origin("seeded", game_id, deal, protocol.id, protocol, seed)
        first = _positions(origin, _played_by_bots(protocol, deal))[:1]
        found += first
        barren = 0 if first else barren + 1
        if barren == _MOST_BARREN:
            raise InputError(
                f"A quiz asks at the end of a day that is followed by another, and {barren} games of {protocol.game} "
                "under these rules had none. Allow more days, or choose another game."
            )
    return found


def stored_positions(folder: Path, seed: int, wanted: int) -> list[Position]:
    """One from each game in the order of the schedule, then a second from each, and so on while there are any."""
    games: list[list[Position]] = []
    with reading([folder], "games", without=PROMPTS) as db:
        for game_id, deal, protocol_id in db.execute(_STORED).fetchall():
            origin = Origin("stored", game_id, deal, protocol_id, stored_protocol(db, protocol_id), seed)
            _check_game(origin.protocol.game)
            if own := _positions(origin, read_parent(db, game_id, str(folder)).replay(origin.protocol)):
                games.append(own)
            if len(games) == wanted:
                break
    if not games:
        raise InputError(
            f"{folder} has no game that went on past a day's end, imported games and forks aside. "
            "Give --from a folder that `duskfall run` wrote, or leave it out."
        )
    return list(islice(filter(None, chain.from_iterable(zip_longest(*games))), wanted))


def _check_game(game: str) -> None:
    if not GAMES[game].fixed_teams:
        raise InputError(
            f"A quiz is scored against a guess that knows how many players are evil, and in {game} nobody knows that. "
            "Choose another game, or measure beliefs in play with `probes: true`."
        )


def _played_by_bots(protocol: Protocol, deal: int) -> Iterator[Env]:
    kinds = GAMES.bots(protocol.game)
    kind = kinds.get("heuristic") or [*kinds.values()][-1]
    env = Env(protocol.deal(deal))
    bots = seat_bots(env.game.names, deal, dict.fromkeys(env.game.names, kind), env.game.disguise)
    return (env for _ in env.steps(lambda name, turn: play_turn(bots[name], turn)))


def _positions(origin: Origin, steps: Iterable[Env]) -> list[Position]:
    """All that one game has, in a seeded order."""
    found = []
    for env in steps:
        evil = frozenset(seat.name for seat in env.game.final_seats() if seat.team == "evil")
        for name in (each.player for each in env.pending if each.kind == DAY_END and each.player not in evil):
            seen, state = tuple(env.seen(name)), env.observe(name).state
            if state.get("team") == "evil":  # A good player who has been told otherwise is not looking for evil.
                continue
            # Two runs of one config share their games' ids however those went, so the id rests on what was seen.
            digest = stable_hash(origin.game_id, name, "\n".join(event.text for event in seen)) & ID_MASK
            leader = leader if (leader := env.game.evil_leader()) in state["alive"] else None
            found.append(Position(f"{digest:012x}", origin, state, seen, evil, leader))
    return sorted(found, key=lambda position: stable_hash(origin.quiz_seed, position.id))
