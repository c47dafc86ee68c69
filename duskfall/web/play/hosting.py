"""Runs a tournament with people in it, and serves their pages beside it."""

import asyncio
import signal
import threading
from collections.abc import Awaitable, Callable, Iterator, Mapping, Sequence
from contextlib import AsyncExitStack, contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import TypeVar

from duskfall.actors.rpc.local_socket import listening
from duskfall.cluster.ledger.location import ledger_path
from duskfall.cluster.ledger.schedule import ScheduledGame
from duskfall.cluster.log import log
from duskfall.cluster.run import runner
from duskfall.config.tournament import ConfigSource, describe, load_config
from duskfall.errors import InputError
from duskfall.web.app import application
from duskfall.web.guard import new_token
from duskfall.web.play.lobby import ORGANISER, Lobby
from duskfall.web.play.routes import PlayRoutes, link
from duskfall.web.server import organisers_link, serving
from duskfall.workloads.games.folder_protocol import played_edition, played_script
from duskfall.workloads.games.workload import Games
from duskfall.workloads.scheduling.people import PeoplePlanner

T = TypeVar("T")

Announce = Callable[[Mapping[str, str], str], None]
"""Is given each person's link by name, and the organiser's."""


def host_people(config: ConfigSource, out: Path, host: str, port: int, announce: Announce, drop: str = "") -> None:
    """Returns when interrupted, if every game has been played by then. Otherwise it raises as `run` does."""
    settings = load_config(config, played_edition(ledger_path(out.expanduser())), played_script(out))
    if not settings.tables:
        raise InputError(
            f"{describe(config)} seats no people. Add an entrant such as `{{name: me, human: true}}`, or use "
            "`duskfall run`."
        )
    out = out.expanduser().absolute()
    lobby = Lobby(settings, out)
    token = new_token(lobby.token_for(ORGANISER))
    app = application(out, token=token, routes=PlayRoutes(lobby, out).table())
    app.cleanup_ctx.clear()  # No page is built ahead: the folder may not exist yet, and each game changes it.
    servers = AsyncExitStack()
    with _background_loop() as call:
        try:
            url = call(servers.enter_async_context(serving(app, host, port)))
            socket = call(servers.enter_async_context(listening(lobby)))

            def opened() -> None:
                announce({each.name: url + link(each) for each in lobby.people}, organisers_link(url, token))

            handle = _ThreadSafeLobby(lobby, socket, call, opened)
            runner.run(Games(settings, config, out, None, drop, partial(PeoplePlanner, handle)))
            _wait_for_interrupt()
        finally:
            call(servers.aclose())


class _ThreadSafeLobby:
    """The lobby, as the run's own threads reach it."""

    def __init__(
        self, lobby: Lobby, address: str, call: Callable[[Awaitable[None]], None], opened: Callable[[], None]
    ) -> None:
        self.address, self.out, self.secret, self.is_ready = address, lobby.out, lobby.secret, lobby.is_ready
        self._lobby, self._call, self._opened = lobby, call, opened

    async def open(self, games: Sequence[ScheduledGame]) -> None:
        self._call(self._lobby.open(games))
        self._opened()


@contextmanager
def _background_loop() -> Iterator[Callable[[Awaitable[T]], T]]:
    """Gives a function that awaits work on an event loop with a thread of its own."""
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, name="duskfall-play", daemon=True).start()

    async def awaited(work: Awaitable[T]) -> T:
        return await work

    try:
        yield lambda work: asyncio.run_coroutine_threadsafe(awaited(work), loop).result()
    finally:
        loop.call_soon_threadsafe(loop.stop)


def _wait_for_interrupt() -> None:
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt):
        log.info("every game has been played; press Ctrl-C once people have finished with their pages")
        threading.Event().wait()
