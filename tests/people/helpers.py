"""People's seats played through their routes, over real HTTP, with no Ray."""

import asyncio
from contextlib import asynccontextmanager, suppress

from aiohttp.test_utils import TestClient, TestServer

from duskfall.config.tournament import load_config
from duskfall.errors import Paused
from duskfall.web.play.lobby import Lobby
from duskfall.web.play.routes import PlayRoutes, link
from tests.harness import BOT, Rig
from tests.web.helpers import unwarmed


def config(people=1, others=(BOT,), schedule=None, **keys):
    entrants = [*({"name": f"p{number}", "human": True} for number in range(people)), *others]
    schedule = {"kind": "people", "pace_s": 0, **(schedule or {})}
    if keys.get("game") == "clocktower" and "script" not in keys.get("rules", {}):
        keys["script"] = {"draw": 1}
    return {"players": 7, "seed": 2, "matches": 1, "schedule": schedule, "entrants": entrants} | keys


def first_moves(turn):
    """The first of everything that a turn's form offers."""

    def value(field):
        return (
            "I am good."
            if field["type"] == "text"
            else field["values"][: field["fewest"]]
            if "fewest" in field
            else field["values"][0]
        )

    options = (decision["options"][0] for decision in turn["decisions"])
    return [{"action": o["name"], **{f["name"]: value(f) for f in o["fields"] if not f["optional"]}} for o in options]


class Browser:
    """`received` is every message of one person's feed."""

    def __init__(self, client, link):
        self.client, self.link, self.received, self.status = client, f"/{link}", [], {}

    async def connect(self):
        self._feed = await self.client.ws_connect(f"{self.link}api/feed")
        await self.until(lambda status: True)
        return self

    async def close(self):
        await self._feed.close()

    async def until(self, holds):
        """Reads on to the next status that passes the test."""
        while True:
            self.received.append(message := await self._feed.receive_json(timeout=60))
            if "status" in message and holds(message["status"]):
                self.status = message["status"]
                return self.status

    async def turn(self):
        """The next open turn, or None once the game is over."""
        return (await self.until(lambda status: "turn" in status or status["stage"] == "closing")).get("turn")

    async def post(self, step, **body):
        return await self.client.post(f"{self.link}api/{step}", json={"game": self.status.get("game"), **body})

    async def move(self, turn, moves=None):
        return await self.post("move", turn=turn["number"], moves=first_moves(turn) if moves is None else moves)

    async def play_on(self):
        while turn := await self.turn():
            assert (await self.move(turn)).status == 200

    @property
    def lines(self):
        return [message["line"] for message in self.received if "line" in message]


class Room:
    def __init__(self, rig, lobby, client):
        self.rig, self.lobby, self.client, self._games = rig, lobby, client, []

    async def browser(self, number=0):
        return await Browser(self.client, link(self.lobby.people[number])).connect()

    async def everyone_ready(self):
        browsers = [await self.browser(number) for number in range(len(self.lobby.people))]
        for browser in browsers:
            await browser.post("ready")
        return browsers

    def start(self, number=0):
        self._games.append(game := asyncio.create_task(self.rig.storyteller.see_through(self.rig.specs[number])))
        return game

    async def finished(self):
        await asyncio.gather(*self._games)

    async def stop(self):
        for game in (*self._games, *self.rig.storyteller._playing.values()):
            game.cancel()
            with suppress(asyncio.CancelledError, Paused):
                await game


@asynccontextmanager
async def room(settings, out, port=None):
    """Leaving it stops any game where it stands, as a killed server would."""
    out.mkdir(exist_ok=True)
    lobby = Lobby(load_config(settings), out)
    lobby.address = "in this process"
    server = TestServer(unwarmed(out, routes=PlayRoutes(lobby, out).table()), port=port or 0)
    await server.start_server(shutdown_timeout=0.01)  # or a move that is still being sent holds it for two minutes
    async with Rig(settings, out, lobby=lobby) as rig, TestClient(server) as client:
        opened = Room(rig, lobby, client)
        try:
            yield opened
        finally:
            await opened.stop()
