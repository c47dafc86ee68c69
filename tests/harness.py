"""Plays a config's games in this process, with no Ray, on the real ledger, storyteller and seats.

    with FakeModel() as model:
        await play_games({"players": 5, "matches": 1, "entrants": [model.entrant(), BOT]}, tmp_path)
    duskfall.connect(tmp_path).sql("FROM calls")

No trial call is made first. Playing into the same folder again resumes. `Rig` gives a test the parts themselves.
"""

import asyncio
import re
from functools import partial
from itertools import combinations
from pathlib import Path
from uuid import uuid4

from tiktoken_ext.openai_public import r50k_pat_str

from duskfall.actors.prompting.templates import load_templates
from duskfall.actors.prompting.tokens import Vocabulary
from duskfall.actors.seat_host import SeatHost, hosts_needed
from duskfall.actors.storyteller import Storyteller
from duskfall.cluster.ledger import enrolment
from duskfall.cluster.ledger.export import export_batch
from duskfall.cluster.ledger.ledger import Ledger, LedgerOptions
from duskfall.cluster.ledger.location import ledger_path
from duskfall.cluster.run.resolving import account_limits, resolve_entrants
from duskfall.config.kept import keep_config
from duskfall.config.tournament import DEFAULT_GAME, load_config, own_bots
from duskfall.engine.game import NAMES
from duskfall.engine.registry import GAMES
from duskfall.workloads.forks.planner import ForkPlanner
from duskfall.workloads.games import folder_protocol
from duskfall.workloads.games.workload import planner_for
from duskfall.workloads.scheduling.matches import meeting
from duskfall.workloads.scheduling.people import PeoplePlanner
from tests.fake_model import PROSE

BOT = {"name": "bot", "bot": "heuristic"}


def script_for(game):
    return {"script": {"draw": 1}} if game == "clocktower" else {}


def schedule_for(game):
    """Mirror matches, where the game allows them."""
    return {} if GAMES[game].fixed_teams else {"schedule": "mixed"}


def _vocabulary():
    text = f"{load_templates(DEFAULT_GAME, 2).source} {PROSE} {NAMES} says whispers votes nominates answers"
    words = sorted(set(re.findall(r"[A-Za-z]{2,}", text)))
    tokens = [bytes([byte]) for byte in range(256)] + [(gap + word).encode() for word in words for gap in ("", " ")]
    return Vocabulary(r50k_pat_str, {token: rank for rank, token in enumerate(tokens)})


VOCABULARY = _vocabulary()
"""Needs no download: a word of the prompts or the fake model is one token, and anything else one for each byte."""


class Rig:
    """One shard and its ledger, as an async context manager. Leaving it exports the finished games.

    `config` is a mapping or a YAML file. A test may replace an item of `seats`, even while a game is on.
    `fork` is what `plan_forks` gave, to play that in place of the schedule. `lobby` is for a config with people.
    """

    def __init__(self, config, out, forecast=None, drop=(), vocabulary=VOCABULARY, fork=None, lobby=None):
        self._vocabulary = vocabulary
        self._drop = drop
        self._forecast = forecast or {}
        self.config = fork[0] if fork else load_config(config)
        self._make_planner = partial(ForkPlanner, fork[1]) if fork else planner_for
        self._lobby = lobby
        if lobby:
            self._make_planner = partial(PeoplePlanner, lobby)
        self.out = Path(out)
        own = own_bots(self.config, config)
        entrants = [entrant.with_own_bot(own.get(entrant.name)) for entrant in self.config.everyone]
        self._entrants = resolve_entrants(entrants, self.config.budget_usd, "config")
        self._opened = []

    async def __aenter__(self):
        self._path = ledger_path(self.out)
        self._path.parent.mkdir(parents=True, exist_ok=True)
        limits = self.config.budget_usd, account_limits(self._entrants), self.config.max_fallback_rate
        self.ledger = Ledger(LedgerOptions(self._path, uuid4().hex, *limits))
        try:
            folder_protocol.check_unchanged(self.ledger.store, self.config, "config", self.out)
            await self.ledger.schedule.drop(self._drop)
            self.planner = self._make_planner(self.config, self.ledger.schedule)
            self.planner.check_unchanged("config", self.out)
            self.needed = self.planner.needed()
            await folder_protocol.record_protocol(self.ledger.store, self.config)
            await enrolment.add_entrants(self.ledger.store, self.config.everyone, {})
            await self.ledger.streaks.settle()
            keep_config(self.config, self.out)
            self.specs = await self.planner.begin(self.ledger, self._forecast)
        except BaseException:
            self.ledger.close()
            raise
        self.seats = [self.new_seat() for _ in range(hosts_needed(self.config.protocol, self._entrants))]
        entrants = {name: resolved.entrant for name, resolved in self._entrants.items()}
        self.storyteller = Storyteller(
            self.config.protocol, entrants, self.seats, self.ledger, self._lobby, self.config.schedule.pace_s
        )
        return self

    async def __aexit__(self, *_):
        try:
            for seat in self._opened:
                await seat.close()
            # As at the end of a real run, a ledger that has only just been opened exports whatever is done.
            self.ledger.streaks._latest.clear()
            while await export_batch(self.ledger, self._path, self.out):
                pass
        finally:
            self.ledger.close()

    def new_seat(self):
        """A seat that knows nothing, as after a restart."""

        async def vocabulary():
            return self._vocabulary

        seat = SeatHost(self.config.protocol, self._entrants, vocabulary, self.ledger, f"{len(self._opened)}/test")
        self._opened.append(seat)
        return seat

    async def play(self, specs=None):
        """The result of each game; by default, for all that are left. Raises Paused on a halt."""
        room = asyncio.Semaphore(self.config.concurrency)

        async def one(spec):
            async with room:
                return await self.storyteller.see_through(spec)

        results = await asyncio.gather(*map(one, self.specs if specs is None else specs), return_exceptions=True)
        for result in results:
            if isinstance(result, BaseException):
                raise result
        return results


async def play_games(config, out, games=None, vocabulary=VOCABULARY):
    """Plays the config, or the first `games` that are left of it, into `out`. A game that hits a bug fails the test."""
    async with Rig(config, out, vocabulary=vocabulary) as rig:
        for result in await rig.play(rig.specs[:games]):
            assert result.error is None, result.error


def round_robin(config):
    """Every pair's matches, whatever the config's schedule."""
    return (meeting(config, pair, n) for n in range(config.matches) for pair in combinations(config.entrants, 2))
