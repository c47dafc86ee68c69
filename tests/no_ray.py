"""Whole runs, from the trial calls to the export, with what the actors would hold kept in the run's own process.

Starting a private Ray and a table's actors takes some 8 seconds of CPU, nearly all of it for the actors, which runs
cannot share. So only the tests of Ray itself use it. Run as a script, this is the `duskfall` command without Ray.
"""

import asyncio
import pickle
import sys
from contextlib import contextmanager
from unittest.mock import patch

from duskfall.cluster.fleet import runtime


class Fleet:
    """Stands in for `duskfall.cluster.fleet.fleet.Fleet`, with one shard."""

    ready, nodes, lost = True, 1, False

    def __init__(self, protocol, entrants, vocabulary, options, scaling=False, lobby=None):
        from ray import cloudpickle

        from duskfall.actors.rpc.calls import Proxy
        from duskfall.actors.rpc.local_socket import dial
        from duskfall.actors.seat_host import SeatHost, hosts_needed
        from duskfall.actors.storyteller import Storyteller
        from duskfall.cluster.ledger.ledger import Ledger

        async def fetch():
            return vocabulary

        protocol, entrants = pickle.loads(cloudpickle.dumps((protocol, entrants)))
        self.ledger, self._games, self._dismissed = Ledger(options), set(), False
        ledger = Proxy(lambda: asyncio.sleep(0, self))
        count = hosts_needed(protocol, entrants)
        seats = [SeatHost(protocol, entrants, fetch, ledger, f"0.{seat}/here") for seat in range(count)]
        keyless = {name: resolved.entrant for name, resolved in entrants.items()}
        people = (dial(lobby.socket), lobby.pace_s) if lobby else ()
        self._storyteller = Storyteller(protocol, keyless, seats, ledger, *people)
        self._closing = asyncio.create_task(self._close_with_the_loop(seats))

    async def call(self, method, *args):
        """The shard's line to the ledger, which is cut when its actors would be killed."""
        if self._dismissed:
            raise asyncio.CancelledError
        return await getattr(self.ledger, method)(*args)

    async def refresh(self, games, waiting):
        pass

    def play(self, spec):
        self._games.add(game := asyncio.create_task(self._storyteller.see_through(spec)))
        return game

    def dismiss_shards(self):
        self._dismissed = True
        for game in self._games:
            game.cancel()

    def close(self):
        self.dismiss_shards()
        self.ledger.close()

    async def _close_with_the_loop(self, seats):
        try:
            await asyncio.Event().wait()
        finally:
            for seat in seats:
                await seat.close()


def without_ray():
    @contextmanager
    def here():
        with patch("duskfall.cluster.fleet.fleet.Fleet", Fleet), patch("duskfall.cluster.run.dispatcher._TICK_S", 0.02):
            yield

    return patch.object(runtime, "_private", here)


if __name__ == "__main__":
    from duskfall.cli import main

    with without_ray():
        sys.exit(main())
