"""The Ray actor that goes round a plain asyncio object, and the way to call that object."""

import gc
import os
import pickle
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial
from typing import Any

import ray
from ray import cloudpickle
from ray.exceptions import ActorDiedError, ActorUnschedulableError, RayError, RayTaskError
from ray.util.scheduling_strategies import NodeAffinitySchedulingStrategy

from duskfall.actors.rpc.batching import BatchClient, BatchServer
from duskfall.actors.rpc.calls import ActorDead, ActorUnavailable, Client, Proxy
from duskfall.actors.rpc.local_socket import invite, serve_at

Handle = Any

_DEATHS_FOR_GOOD = 5
"""A restarting actor can look dead for a moment. One that keeps looking dead is."""


class Shell(BatchServer):
    """Serves an object: over a local socket to its own node, and in batches through Ray to the others."""

    def __init__(self, arguments: bytes) -> None:
        """Arguments come pickled: Ray cannot promise to restart an actor that was given handles or references."""
        gc.disable()  # Starting is mostly importing, which leaves no garbage to find.
        build, args = pickle.loads(arguments)
        super().__init__(build(*args))
        _tune_process()

    async def is_on(self, node: str) -> bool:
        return node == this_node()

    async def serve_at(self, path: str) -> bool:
        return await serve_at(self._service, path)


def start(kind: str, node: str, build: Callable[..., object], *args: Any, detached: bool = False) -> Handle:
    """An actor on this node that serves `build(*args)`, and builds it again whenever it restarts."""
    options = {
        "num_cpus": 0,  # actors mostly wait on a model, and other work on the cluster can use the CPU
        "max_restarts": -1,
        "lifetime": "detached" if detached else None,
        "enable_task_events": False,
        "scheduling_strategy": NodeAffinitySchedulingStrategy(node, soft=False),
    }
    arguments = cloudpickle.dumps((build, args))  # type: ignore[no-untyped-call]
    return _actor_class(kind).options(**options).remote(arguments)


@cache
def _actor_class(kind: str) -> Any:
    """Only its name differs, for Ray and `ps` to show. So an actor's callers need not import what it holds."""
    return ray.remote(type(f"{kind}Actor", (Shell,), {}))


def connect(handle: Handle) -> Any:
    """The object inside a `Shell`, as if it were here."""
    deaths = 0

    async def through_ray(method: Any, *args: Any) -> Any:
        nonlocal deaths
        try:
            answer = await method.remote(*args)
        except RayError as error:
            deaths = deaths + 1 if isinstance(error, ActorDiedError | ActorUnschedulableError | RayTaskError) else 0
            raise (ActorDead if deaths >= _DEATHS_FOR_GOOD else ActorUnavailable)(str(error)) from None
        deaths = 0
        return answer

    async def client() -> Client:
        is_near = await through_ray(handle.is_on, this_node())
        local = await invite(partial(through_ray, handle.serve_at)) if is_near else None
        return local or BatchClient(partial(through_ray, handle.exchange))

    return Proxy(client)


def this_node() -> str:
    return str(ray.get_runtime_context().get_node_id())


def _tune_process() -> None:
    """Tunes the process for a long life of many short tasks."""
    gc.freeze()  # or every full collection would walk all that Ray and the SDKs have imported
    gc.set_threshold(10_000)
    gc.enable()
    if sys.platform == "linux":
        # An actor that is woken then waits its turn, instead of pushing out the one that woke it mid-task.
        with suppress(OSError):
            os.sched_setscheduler(0, os.SCHED_BATCH, os.sched_param(0))
