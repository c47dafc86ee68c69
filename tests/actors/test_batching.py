"""Calls between actors, over a wire that a test can delay, cut or point at a restarted actor."""

import asyncio
import gc
import random
import threading
from collections import Counter

import pytest

from duskfall.actors.rpc.batching import BatchClient, BatchServer
from duskfall.actors.rpc.calls import ActorDead, ActorUnavailable, Proxy


class Service:
    def __init__(self):
        self.ran = Counter()
        self.entered = asyncio.Event()
        self.finish = asyncio.Event()

    async def echo(self, value, delay=0):
        self.ran[value] += 1
        await asyncio.sleep(delay)
        return value

    async def slow(self):
        self.entered.set()
        await self.finish.wait()
        return "slow"

    async def fail(self, portable):
        raise KeyError("lost" if portable else threading.Lock())

    async def lock(self):
        return threading.Lock()

    async def abandoned(self):
        awaited = asyncio.get_running_loop().create_future()
        awaited.cancel()
        await awaited


class Wire:
    def __init__(self, lag=lambda: 0):
        self.lag = lag
        self.sent = []
        self.faults = []
        self.restart()
        self.link = BatchClient(self.exchange)

    def restart(self):
        self.service = Service()
        self.board = BatchServer(self.service)

    async def exchange(self, link, expected, calls):
        self.sent.append(len(calls))
        await asyncio.sleep(self.lag())
        if self.faults:
            raise self.faults.pop()
        answer = await self.board.exchange(link, expected, calls)
        await asyncio.sleep(self.lag())
        return answer


def soon(awaitable):
    """A lost call fails its test instead of hanging it."""
    return asyncio.wait_for(awaitable, 20)


async def test_calls_made_together_travel_in_one_message():
    wire = Wire()
    assert await soon(asyncio.gather(*(wire.link.call("echo", n) for n in range(50)))) == list(range(50))
    assert [size for size in wire.sent if size] == [50]


async def test_a_slow_call_holds_up_no_other_and_is_awaited_without_polling():
    wire = Wire()
    slow = asyncio.create_task(wire.link.call("slow"))
    assert await soon(wire.link.call("echo", "with")) == "with"
    assert await soon(wire.link.call("echo", "after")) == "after"
    await asyncio.sleep(0.05)
    assert not slow.done() and len(wire.sent) <= 5
    wire.service.finish.set()
    assert await soon(slow) == "slow"


@pytest.mark.parametrize("seed", range(3))
async def test_each_call_runs_once_and_gets_its_own_answer_however_messages_overtake(seed):
    rng = random.Random(seed)
    wire = Wire(lambda: rng.choice([0, 0, 0.001, 0.004]))
    links = [wire.link, BatchClient(wire.exchange)]

    async def caller(number):
        await asyncio.sleep(rng.random() / 20)
        return await links[number % 2].call("echo", number, rng.choice([0, 0.002, 0.02]))

    assert await soon(asyncio.gather(*map(caller, range(200)))) == list(range(200))
    assert wire.service.ran == Counter(range(200))


async def test_an_error_reaches_its_own_caller_alone():
    link = Wire().link
    calls = link.call("fail", True), link.call("fail", False), link.call("abandoned"), link.call("echo", 1)
    plain, unpicklable, abandoned, fine = await soon(asyncio.gather(*calls, return_exceptions=True))
    assert isinstance(plain, KeyError) and "in fail" in plain.__notes__[0]
    assert isinstance(unpicklable, RuntimeError) and "KeyError" in str(unpicklable)
    assert isinstance(abandoned, RuntimeError) and "cancelled" in str(abandoned)
    assert fine == 1


async def test_an_argument_or_a_result_that_cannot_travel_fails_its_own_call_alone():
    link = Wire().link
    calls = link.call("lock"), link.call("echo", threading.Lock()), link.call("echo", 1)
    assert list(map(type, await soon(asyncio.gather(*calls, return_exceptions=True)))) == [TypeError, TypeError, int]


async def test_a_caller_that_gives_up_disturbs_no_other():
    wire = Wire()
    given_up, kept = (asyncio.create_task(wire.link.call("slow")) for _ in range(2))
    await wire.service.entered.wait()
    given_up.cancel()
    wire.service.finish.set()
    assert await soon(kept) == "slow"


async def test_a_restart_fails_every_unanswered_call_and_repeats_none():
    wire = Wire()
    lost = asyncio.create_task(wire.link.call("slow"))
    await soon(wire.link.call("echo", "before"))
    wire.restart()
    for call in (wire.link.call("echo", "unaware"), lost):
        with pytest.raises(ActorUnavailable):
            await soon(call)
    assert await soon(wire.link.call("echo", "after")) == "after"
    assert set(wire.service.ran.values()) == {1} and not wire.service.entered.is_set()


async def test_a_failure_to_connect_after_every_caller_has_left_prints_nothing(caplog):
    began, left, failed = asyncio.Event(), asyncio.Event(), asyncio.Event()

    async def connect():
        began.set()
        await left.wait()
        failed.set()
        raise ActorUnavailable("shut down")

    call = asyncio.create_task(Proxy(connect).echo("never"))
    await began.wait()
    call.cancel()
    await asyncio.wait([call])
    left.set()
    await failed.wait()
    await asyncio.sleep(0)  # one turn of the loop, for the task's callbacks
    del call
    gc.collect()
    assert "never retrieved" not in caplog.text


async def test_a_proxy_waits_out_a_restart_but_not_a_death():
    wire = Wire()
    proxy = Proxy(lambda: asyncio.sleep(0, wire.link))
    await soon(proxy.echo("before"))
    wire.restart()
    wire.faults = [ActorUnavailable("unreachable")]
    assert await soon(proxy.echo("again")) == "again" and wire.service.ran == {"again": 1}
    wire.faults = [ActorDead("dead")]
    with pytest.raises(ActorDead):
        await soon(proxy.echo("never"))
