"""The routes under a person's link, and the organiser's list of people. docs/people.md describes them."""

import asyncio
import secrets
from collections.abc import Awaitable, Callable
from contextlib import suppress
from pathlib import Path

from aiohttp import web
from aiohttp.typedefs import Handler

from duskfall.errors import InputError
from duskfall.web import pages
from duskfall.web.app import ASSETS, load_replay
from duskfall.web.pages import Json
from duskfall.web.play.briefing import words_in
from duskfall.web.play.lobby import Lobby, TooLate
from duskfall.web.play.person import Person
from duskfall.web.replay import STORYTELLER

_OWN_ASSETS = Path(__file__).with_name("assets")
_PING_S = 10
_EXPORT_TRIES, _EXPORT_POLL_S = 20, 0.25

_SeatHandler = Callable[[web.Request, Person], Awaitable[web.StreamResponse]]


def link(person: Person) -> str:
    """Relative to the server's address."""
    return f"seat/{person.token}/"


class PlayRoutes:
    def __init__(self, lobby: Lobby, folder: Path) -> None:
        self._lobby, self._folder = lobby, folder

    def table(self) -> list[web.RouteDef]:
        own: list[tuple[str, str, _SeatHandler]] = [
            ("GET", "", self._add_slash),
            ("GET", "/", self._page),
            ("GET", "/replay", self._replay_page),
            ("GET", r"/assets/{name:[a-z_-]+\.(?:js|css|svg)}", self._asset),
            ("GET", "/api/about", self._about),
            ("GET", "/api/feed", self._feed),
            ("POST", "/api/{step:consent|ready|move|listen|guess}", self._act),
            ("POST", "/api/words", self._words),
            ("GET", "/api/games/{game_id}", self._replay),
        ]
        seats = [
            web.route(method, "/seat/{token:[^/]*}" + path, self._seated(handler)) for method, path, handler in own
        ]
        return [*seats, web.get("/api/people", self._people)]

    def _seated(self, handler: _SeatHandler) -> Handler:
        async def answer(request: web.Request) -> web.StreamResponse:
            await self._lobby.opened.wait()
            given = request.match_info["token"].encode(errors="replace")
            for person in self._lobby.people:
                if secrets.compare_digest(given, person.token.encode()):
                    return await handler(request, person)
            raise web.HTTPNotFound(text="This link opens no seat here. Check that it is whole, or ask the organiser.")

        return answer

    async def _people(self, _: web.Request) -> web.Response:
        """It says nothing of seats, roles or whose turn it is, so it may be shown in the players' room."""
        await self._lobby.opened.wait()
        tables = {name: number for number, names in enumerate(self._lobby.config.tables, 1) for name in names}
        rows = [
            {"name": each.name, "table": tables[each.name], "connected": bool(each.browsers), "stage": each.stage}
            | {"played": sum(game.stage == "done" for game in each.game_seats), "games": len(each.game_seats)}
            | {"link": link(each)}
            for each in self._lobby.people
        ]
        return web.json_response({"people": rows})

    async def _add_slash(self, _: web.Request, person: Person) -> web.Response:
        raise web.HTTPSeeOther(f"{person.token}/")

    async def _page(self, *_: object) -> web.FileResponse:
        return web.FileResponse(_OWN_ASSETS / "play.html")

    async def _replay_page(self, *_: object) -> web.FileResponse:
        return web.FileResponse(ASSETS / "index.html")

    async def _asset(self, request: web.Request, _: Person) -> web.FileResponse:
        name = request.match_info["name"]
        return web.FileResponse((_OWN_ASSETS if name.startswith("play") else ASSETS) / name)

    async def _about(self, _: web.Request, person: Person) -> web.Response:
        config = self._lobby.config
        own = {"name": person.name, "seat": True, "rules": self._lobby.briefing.rules}
        own |= {"consent": config.schedule.consent, "deadline_s": config.schedule.deadline_s}
        own |= {"asks_who_was_evil": self._lobby.briefing.asks_who_was_evil} | self._lobby.briefing.names
        about = pages.about(self._folder, static=False, prompts=False)
        return web.json_response(about | own | {"others": len(self._lobby.people) > 1})

    async def _feed(self, request: web.Request, person: Person) -> web.WebSocketResponse:
        socket = web.WebSocketResponse(heartbeat=_PING_S, compress=False, max_msg_size=1000)
        await socket.prepare(request)
        browser = person.connect()

        async def forward() -> None:
            with suppress(ConnectionError):
                while True:
                    await socket.send_json(await browser.get())

        forwarding = asyncio.create_task(forward())
        try:
            async for _ in socket:  # The page sends nothing, so this only waits for it to go.
                pass
        finally:
            person.browsers.discard(browser)
            forwarding.cancel()
        return socket

    async def _act(self, request: web.Request, person: Person) -> web.Response:
        lobby, sent = self._lobby, await _json_in(request)
        try:
            match request.match_info["step"]:
                case "consent":
                    await lobby.consent(person, sent.get("text"))
                case "ready":
                    lobby.sit_down(person, sent.get("game"))
                case "move":
                    await lobby.move(person, sent.get("game"), sent.get("turn"), sent.get("moves"))
                case "listen":
                    lobby.listen(person, sent.get("game"), sent.get("on"))
                case "guess":
                    await lobby.guess(person, sent.get("game"), sent.get("evil"), sent.get("human", []))
        except TooLate as error:
            raise web.HTTPConflict(text=str(error)) from None
        return web.json_response({})

    async def _words(self, request: web.Request, _: Person) -> web.Response:
        """The page asks, so that its count is the one by which a speech is refused."""
        if not isinstance(text := (await _json_in(request)).get("text"), str):
            raise InputError("Send the speech as `text`.")
        return web.json_response({"words": words_in(text)})

    async def _replay(self, request: web.Request, person: Person) -> web.Response:
        game_id = request.match_info["game_id"]
        if not any(each.game_id == game_id and each.stage == "done" for each in person.game_seats):
            raise web.HTTPNotFound(text="This link opens only the replays of games that you have finished.")
        for _ in range(_EXPORT_TRIES):
            with suppress(web.HTTPNotFound):
                game, _folder = await asyncio.to_thread(load_replay, [self._folder], game_id, False)
                return web.json_response(self._lobby.briefing.replay(game.view(request.query.get("as", STORYTELLER))))
            await asyncio.sleep(_EXPORT_POLL_S)
        raise web.HTTPNotFound(text="This game is still being saved. Try again later.")


async def _json_in(request: web.Request) -> Json:
    with suppress(ValueError, LookupError, RecursionError):
        if isinstance(sent := await request.json(), dict):
            return sent
    raise InputError("Send a JSON object.")
