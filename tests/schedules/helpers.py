"""The real dispatcher over an in-process rig, with games that finish in a shuffled order."""

import asyncio
import random
from contextlib import closing
from typing import NamedTuple

from duskfall.cluster.run.interrupts import Interrupts
from duskfall.cluster.run.progress import Progress
from duskfall.errors import Paused
from duskfall.workloads.games.dispatcher import GameDispatcher
from duskfall.workloads.scheduling.admission import Admission
from tests.harness import Rig

FIELD = [{"name": name, "bot": name} for name in ("random", "heuristic", "naive")]


def config(schedule, entrants=FIELD, **more):
    return {"players": 5, "rules": {"discussion_rounds": 1}, "schedule": schedule, "entrants": entrants, **more}


class SmallFleet:
    """Ctrl-C comes as game number `stop_after` ends: it is in the ledger, and the dispatcher never hears of it."""

    ready, nodes = True, 1

    def __init__(self, rig, order, stop_after, broken):
        self.ledger, self.interrupts = rig.ledger, Interrupts()
        self.started, self.ended = [], []
        self._rig, self._dice, self._stop_after = rig, random.Random(order), stop_after
        self.tasks = []
        play = rig.storyteller.play

        async def play_slowly(spec, epoch):
            record = await play(spec, epoch)
            await asyncio.sleep(self._dice.choice([0, 0, 0.005, 0.06]))
            return record._replace(error="Bug: boom") if spec.match_index == broken else record

        rig.storyteller.play = play_slowly

    async def refresh(self, games, waiting):
        pass

    def play(self, spec):
        self.started.append(spec)
        self.tasks.append(asyncio.create_task(self._play(spec)))
        return self.tasks[-1]

    async def _play(self, spec):
        result = await self._rig.storyteller.see_through(spec)  # which fails for a game that is not in the ledger
        self.ended.append(spec.game_id)
        if len(self.ended) == self._stop_after:
            self.interrupts.count = 1
            self.ready = False
            await asyncio.Event().wait()
        return result

    def dismiss_shards(self):
        for task in self.tasks:
            task.cancel()


class Run(NamedTuple):
    schedule: list
    sentence: str | None
    started: list
    ended: list
    """In order. A pause may cut off the news of a game that the ledger has, so count games in the results."""
    failed: dict
    paused: bool
    games: tuple
    needed: set


async def dispatch(settings, out, order=0, stop_after=None, broken=None, forecast=None, drop=()):
    async with Rig(settings, out, forecast, drop) as rig:
        fleet, paused = SmallFleet(rig, order, stop_after, broken), False
        with closing(Progress(*rig.planner.games())) as progress:
            admission = Admission(rig.config.budget_usd, forecast or {})
            dispatcher = GameDispatcher(
                fleet, rig.planner, rig.specs, rig.config.concurrency, admission, progress, fleet.interrupts
            )
            try:
                await asyncio.wait_for(dispatcher.play(out / "ledger" / "ledger.sqlite", out), 120)
            except Paused:
                paused = True
        await asyncio.gather(*fleet.tasks, return_exceptions=True)
        schedule = rig.ledger.store.read(
            "SELECT match_index, match_id, good, evil FROM games WHERE good < evil ORDER BY 1"
        )
        sentence, games = rig.planner.conclude(out), rig.planner.games()
        return Run(schedule, sentence, fleet.started, fleet.ended, dispatcher.failed, paused, games, rig.needed)
