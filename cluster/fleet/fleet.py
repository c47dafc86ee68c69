"""A run's actors: the ledger beside the results, and shards on every node.

A shard is a storyteller's actor and one player actor for each seat, all on one node. Ray restarts an actor
that dies. A shard whose node is lost is dropped, and its games are played again elsewhere from the ledger.
A game otherwise stays on its node, so a node that joins takes games as they start.
"""

import asyncio
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import count
from math import ceil
from typing import Any

import ray
from ray.autoscaler.sdk import request_resources

from duskfall.actors.audience import LobbyAddress
from duskfall.actors.models.resolved import ResolvedEntrant
from duskfall.actors.prompting.tokens import Vocabulary
from duskfall.actors.protocol import Protocol
from duskfall.actors.rpc.calls import ActorDead
from duskfall.actors.rpc.shell import Handle, connect, start, this_node
from duskfall.actors.seat_host import hosts_needed
from duskfall.actors.storyteller import Result
from duskfall.cluster.fleet.shells import player_actor, storyteller_actor, withdrawer_actor
from duskfall.cluster.ledger.ledger import Ledger, LedgerOptions
from duskfall.cluster.log import log
from duskfall.engine.spec import GameSpec
from duskfall.errors import DuskfallError

_GAMES_FOR_A_SHARD = 64
_CPUS_FOR_A_SHARD = 4
_MOST_FAILURES = 5
"""How many times in a row a live node may lose its shards, with no game finishing there, before it is left out."""


@dataclass(eq=False)
class _Shard:
    node: str
    seats: list[str]
    actors: list[Handle]
    storyteller: Any
    games: set[asyncio.Task[Result]] = field(default_factory=set)


class Fleet:
    def __init__(
        self,
        protocol: Protocol,
        entrants: Mapping[str, ResolvedEntrant],
        vocabulary: Vocabulary | None,
        options: LedgerOptions,
        scaling: bool = False,
        lobby: LobbyAddress | None = None,
    ) -> None:
        """With `scaling`, games that are waiting ask the cluster's autoscaler for CPUs."""
        self._protocol = protocol
        self._entrants = entrants
        self._vocabulary = ray.put(vocabulary) if vocabulary else None
        self._ledger = start("Ledger", this_node(), Ledger, options)
        self.ledger = connect(self._ledger)
        self._shards: list[_Shard] = []
        self._numbers = count()
        self._scaling = scaling
        self._lobby = lobby
        self._requested = 0
        self._withdrawer: Handle = None
        self._starved = False
        self._lost: list[tuple[_Shard, str]] = []
        """The shards lost since the last refresh, each with what Ray said."""
        self._failures: Counter[str] = Counter()

    @property
    def ready(self) -> bool:
        return bool(self._shards)

    @property
    def nodes(self) -> int:
        return len({shard.node for shard in self._shards})

    async def refresh(self, games: int, waiting: int) -> None:
        """Fits the shards to the nodes that are alive now, for `games` in flight and `waiting` still to start."""
        alive = [node for node in await asyncio.to_thread(ray.nodes) if node["Alive"]]
        cpus = {node["NodeID"]: node["Resources"]["CPU"] for node in alive if node["Resources"].get("CPU")}
        for shard in [shard for shard in self._shards if shard.node not in cpus]:
            self._lose(shard, "Its node is gone.")
        await self._review_losses(cpus)
        cpus = {node: cpu for node, cpu in cpus.items() if self._failures[node] < _MOST_FAILURES}
        if not cpus and not self._starved:
            log.warning("waiting for a node with CPUs: the cluster has none, and games are played only on those")
        self._starved = not cpus
        await asyncio.to_thread(self._request, min(games, waiting))
        if not waiting:
            # Even an idle actor keeps the autoscaler from taking its node away.
            for shard in [shard for shard in self._shards if not shard.games]:
                self._drop(shard)
            return
        for node, cpu in cpus.items():
            wanted = min(ceil(games / len(cpus) / _GAMES_FOR_A_SHARD), max(int(cpu // _CPUS_FOR_A_SHARD), 1))
            while sum(shard.node == node for shard in self._shards) < wanted and len(self._shards) < games:
                self._shards.append(self._shard(node))

    def play(self, spec: GameSpec) -> asyncio.Task[Result]:
        """Gives a game to the least busy shard. If that shard is lost, the task is cancelled."""
        shard = min(self._shards, key=lambda shard: len(shard.games))
        task = asyncio.create_task(self._play(shard, spec))
        shard.games.add(task)
        task.add_done_callback(shard.games.discard)
        return task

    def dismiss_shards(self) -> None:
        for shard in list(self._shards):
            self._drop(shard)

    def close(self) -> None:
        self.dismiss_shards()
        ray.kill(self._ledger)
        self._request(0)
        if self._withdrawer:
            ray.kill(self._withdrawer)

    async def _play(self, shard: _Shard, spec: GameSpec) -> Result:
        try:
            result: Result = await shard.storyteller.see_through(spec)
        except ActorDead as error:
            if shard in self._shards:
                self._lose(shard, str(error))
            raise asyncio.CancelledError from error
        del self._failures[shard.node]
        return result

    async def _review_losses(self, cpus: Mapping[str, float]) -> None:
        """Writes off the calls of lost shards, and counts a failure against each of their nodes that is still alive."""
        lost, self._lost = self._lost, []
        # Word from a seat's successor has the ledger write its calls off now, instead of after a long silence.
        await asyncio.gather(*(self.ledger.heartbeat(f"{seat}/lost") for shard, _ in lost for seat in shard.seats))
        for node, error in {shard.node: error for shard, error in lost}.items():
            if node not in cpus:
                log.warning("node lost; its games move, and its calls in flight count as spent", node=node[:8])
                continue
            self._failures[node] += 1
            if all(self._failures[each] >= _MOST_FAILURES for each in cpus):
                fix = "\nEvery node needs Duskfall's dependencies." if "ModuleNotFoundError" in error else ""
                raise DuskfallError(f"Actors keep dying before any game ends. The last said:\n{error.strip()}{fix}")
            if self._failures[node] >= _MOST_FAILURES:
                log.warning("node left out: its actors keep dying", node=node[:8], last=error.strip()[-500:])

    def _request(self, games: int) -> None:
        """Asks the autoscaler for these games' CPUs. It asks every time, as another program may replace the request."""
        cpus = ceil(games * _CPUS_FOR_A_SHARD / _GAMES_FOR_A_SHARD)
        if self._scaling and (cpus or self._requested):
            if not self._withdrawer:
                self._withdrawer = start("Withdrawer", this_node(), withdrawer_actor, self._ledger, detached=True)
            request_resources(num_cpus=cpus)
            self._requested = cpus

    def _shard(self, node: str) -> _Shard:
        number = next(self._numbers)
        # On another node, a relay stands in for the ledger, so that all of a shard's calls share their Ray messages.
        relays = [] if node == this_node() else [start("Relay", node, connect, self._ledger)]
        ledger = relays[0] if relays else self._ledger
        shared = (self._protocol, self._entrants, self._vocabulary, ledger)
        names = [f"{number}.{seat}" for seat in range(hosts_needed(self._protocol, self._entrants))]
        seats = [start("Player", node, player_actor, name, *shared) for name in names]
        keyless = {name: resolved.entrant for name, resolved in self._entrants.items()}
        storyteller = start("Storyteller", node, storyteller_actor, self._protocol, keyless, seats, ledger, self._lobby)
        return _Shard(node, names, [storyteller, *seats, *relays], connect(storyteller))

    def _lose(self, shard: _Shard, error: str) -> None:
        self._lost.append((shard, error))
        self._drop(shard)

    def _drop(self, shard: _Shard) -> None:
        self._shards.remove(shard)
        for game in shard.games:
            game.cancel()
        for actor in shard.actors:
            ray.kill(actor)
