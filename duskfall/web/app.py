"""The routes of `duskfall serve`. docs/web.md describes them."""

import asyncio
import shlex
import time
from collections.abc import AsyncIterator, Hashable, Sequence
from contextlib import suppress
from functools import lru_cache, partial
from pathlib import Path

from aiohttp import web
from aiohttp.typedefs import Handler

from duskfall.analysis.store.absent import PROMPTS
from duskfall.analysis.store.database import reading
from duskfall.analysis.store.merging import where_stored
from duskfall.cluster.ledger.last_run import running_since
from duskfall.cluster.ledger.location import ledger_path
from duskfall.errors import DuskfallError, InputError
from duskfall.web import console, pages
from duskfall.web.cache import Cached, parts_stamp
from duskfall.web.forking import Stored
from duskfall.web.guard import HEADERS, guard
from duskfall.web.replay import STORYTELLER, USES, Replay, ReplayLoader

ASSETS = Path(__file__).with_name("assets")

_LARGEST_REQUEST = 100_000
_QUERIES_AT_ONCE = 2
_HEALTH_S = 3
_REPLAYS_KEPT = 8


def application(
    *folders: Path, token: str, anchor: str | None = None, routes: Sequence[web.RouteDef] = ()
) -> web.Application:
    """The folders are read as one, but each has a run of its own to follow. `routes` are `duskfall play`'s."""

    def stamp() -> Hashable:
        return tuple(map(parts_stamp, folders))

    def progress(folder: Path) -> Hashable:
        return parts_stamp(folder), running_since(ledger_path(folder)) and time.time() // _HEALTH_S

    def folder_in(request: web.Request) -> Path:
        if (number := request.query.get("folder", "0")) not in map(str, range(len(folders))):
            raise InputError(f"`folder` is a place in the list of folders, from 0 to {len(folders) - 1}.")
        return folders[int(number)]

    def about() -> pages.Json:
        own = {"people": bool(routes), "folders": [folder.name for folder in folders]}
        with reading(folders, "games quiz_answers", empty_ok=True) as db:
            return pages.about(*folders, static=False, prompts=True) | pages.holdings(db) | own

    @lru_cache(_REPLAYS_KEPT)
    def loaded(game_id: str, prompts: bool, _stamp: Hashable) -> tuple[Replay, tuple[Path, str]]:
        """A reader asks for one game again with each change of view, and each turn that they open."""
        return load_replay(folders, game_id, prompts)

    cached = {"about": Cached(about, stamp)}
    cached |= {page: Cached(partial(pages.summary, folders, page, anchor), stamp) for page in pages.SERVED}
    cached["schema"] = Cached(partial(pages.schema, folders), lambda: None)
    healths = {folder: Cached(partial(pages.health, folder), partial(progress, folder)) for folder in folders}
    queries = asyncio.Semaphore(_QUERIES_AT_ONCE)

    async def page(request: web.Request) -> web.Response:
        asked = request.path.removeprefix("/api/")
        return await _compressed(*(part for name, part in cached.items() if asked in (name, name.partition("/")[0])))

    async def health(request: web.Request) -> web.Response:
        return await _compressed(healths[folder_in(request)])

    async def index(_: web.Request) -> web.FileResponse:
        return web.FileResponse(ASSETS / "index.html")

    async def live(request: web.Request) -> web.Response:
        return web.json_response(await asyncio.to_thread(pages.live, folder_in(request)))

    async def replay(request: web.Request) -> web.Response:
        game, (folder, own_id) = await asyncio.to_thread(loaded, request.match_info["game_id"], False, stamp())
        view = game.view(request.query.get("as", STORYTELLER), stored=Stored(folder, own_id))
        return web.json_response(view | {"stored_as": shlex.join([str(folder), own_id])})

    async def turn(request: web.Request) -> web.Response:
        game, _ = await asyncio.to_thread(loaded, request.match_info["game_id"], True, stamp())
        if not (calls := game.calls(request.match_info["player"], int(request.match_info["decision"]))):
            raise web.HTTPNotFound(text="That turn made no call to a model.")
        return web.json_response({"calls": calls})

    async def sql(request: web.Request) -> web.Response:
        query, format = await _query_in(request)
        async with queries:
            body = await console.run(folders, anchor, query, format)
        return web.Response(
            body=body, content_type="text/csv" if format == "csv" else "application/json", charset="utf-8"
        )

    async def warm(_: web.Application) -> AsyncIterator[None]:
        async def build_all() -> None:
            every = [*cached.values(), *healths.values()]
            for each in every:
                for asked in every:  # a page that somebody is waiting for has the cores first
                    await asked.settled()
                with suppress(DuskfallError):  # the page that needs it will say so
                    await each.get()

        task = asyncio.create_task(build_all())
        yield
        task.cancel()

    app = web.Application(middlewares=[_errors, guard(token)], client_max_size=_LARGEST_REQUEST)
    app.add_routes([
        web.get("/", index),
        web.static("/assets", ASSETS),
        *(web.get(f"/api/{name}", page) for name in {*cached, *pages.SUMMARIES}),
        web.get("/api/health", health),
        web.get("/api/live", live),
        web.get("/api/games/{game_id}", replay),
        web.get(r"/api/games/{game_id}/turns/{player}/{decision:[0-9]{1,9}}", turn),
        web.post("/api/sql", sql),
        *routes,
    ])  # fmt: skip
    app.cleanup_ctx.append(warm)
    app.on_response_prepare.append(_add_headers)
    return app


def load_replay(folders: Sequence[Path], game_id: str, prompts: bool) -> tuple[Replay, tuple[Path, str]]:
    """Also gives the folder that holds the game, and its id there."""
    with reading(folders, USES, empty_ok=True, without=PROMPTS) as db:
        for game in ReplayLoader(db, prompts).load([game_id]):
            return game, where_stored(db, folders, game_id)
    raise web.HTTPNotFound(
        text="There is no saved game with that id. One that has just ended is saved within a minute. "
        "If another folder holds it, give `duskfall serve` that folder too."
    )


async def _compressed(*parts: Cached) -> web.Response:
    """One JSON object, with the members of every part."""
    members = [(await part.get())[1:-1] for part in parts]
    response = web.Response(body=b"{%b}" % b",".join(members), content_type="application/json")
    response.enable_compression()
    return response


async def _query_in(request: web.Request) -> tuple[str, str]:
    with suppress(ValueError, LookupError, TypeError, RecursionError):
        asked = await request.json()
        if isinstance(asked["sql"], str) and asked.get("format", "json") in console.ROWS:
            return asked["sql"].encode().decode(), asked.get("format", "json")
    raise InputError('Send JSON like {"sql": "FROM games", "format": "csv"}. The format is json or csv.')


@web.middleware
async def _errors(request: web.Request, handler: Handler) -> web.StreamResponse:
    try:
        return await handler(request)
    except DuskfallError as error:
        return web.json_response({"error": str(error)}, status=400 if isinstance(error, InputError) else 500)
    except web.HTTPError as error:
        if "/api/" not in request.path:
            raise
        return web.json_response({"error": error.text}, status=error.status)


async def _add_headers(_: web.Request, response: web.StreamResponse) -> None:
    response.headers.update(HEADERS)
