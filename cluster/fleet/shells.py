"""What each kind of Ray actor holds."""

import asyncio
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any
from uuid import uuid4

import ray

from duskfall.actors.audience import LobbyAddress
from duskfall.actors.entrants import Entrant
from duskfall.actors.models.resolved import ResolvedEntrant
from duskfall.actors.protocol import Protocol
from duskfall.actors.rpc.calls import ActorDead
from duskfall.actors.rpc.local_socket import dial
from duskfall.actors.rpc.shell import Handle, connect
from duskfall.actors.seat_host import SeatHost
from duskfall.actors.storyteller import Storyteller

_HEARTBEAT_S = 5.0

_pulses: set[asyncio.Task[None]] = set()


def player_actor(
    name: str, protocol: Protocol, entrants: Mapping[str, ResolvedEntrant], vocabulary: Any, ledger: Handle
) -> SeatHost:
    """`vocabulary` is a reference into Ray's object store, or None when only bots play."""
    call_ledger, holder = connect(ledger), f"{name}/{uuid4().hex[:8]}"
    if vocabulary:
        _pulses.add(asyncio.get_event_loop().create_task(_beat(call_ledger, holder)))
    seat = SeatHost(protocol, entrants, lambda: vocabulary, call_ledger, holder)
    seat.warm_up()
    return seat


def storyteller_actor(
    protocol: Protocol,
    entrants: Mapping[str, Entrant],
    hosts: Sequence[Handle],
    ledger: Handle,
    lobby: LobbyAddress | None,
) -> Storyteller:
    people = (dial(lobby.socket), lobby.pace_s) if lobby else ()
    return Storyteller(protocol, entrants, [connect(host) for host in hosts], connect(ledger), *people)


async def _beat(call_ledger: Any, holder: str) -> None:
    with suppress(ActorDead):
        while True:
            await call_ledger.heartbeat(holder)
            await asyncio.sleep(_HEARTBEAT_S)


def withdrawer_actor(ledger: Handle) -> object:
    """Outlives a run that is killed outright, whose request to the autoscaler would keep idle nodes for ever."""
    return asyncio.get_event_loop().create_task(_withdraw_after(connect(ledger)))


async def _withdraw_after(ledger: Any) -> None:
    from ray.autoscaler.sdk import request_resources  # which the other actors need not load

    with suppress(ActorDead):
        while True:
            await ledger.status()
            await asyncio.sleep(_HEARTBEAT_S)
    await asyncio.to_thread(request_resources, num_cpus=0)
    ray.kill(ray.get_runtime_context().current_actor)
