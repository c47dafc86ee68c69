"""The schedule at which people sit. Each has one seat in a game and one game at a time, and no deal is played twice."""

import secrets
from collections.abc import Mapping, Sequence
from itertools import cycle, islice
from pathlib import Path
from typing import Protocol

from duskfall.cluster.ledger.export import export_batch
from duskfall.cluster.ledger.ledger import Ledger
from duskfall.cluster.ledger.location import ledger_path
from duskfall.cluster.ledger.schedule import ScheduledGame, StoredSchedule
from duskfall.cluster.ledger.store import peek
from duskfall.config.deals import ID_MASK
from duskfall.config.tournament import Config
from duskfall.engine import Dice, stable_hash
from duskfall.engine.spec import PEOPLE, GameSpec
from duskfall.errors import InputError
from duskfall.workloads.scheduling.matches import SharedDeal, short_id
from duskfall.workloads.scheduling.planner import Fixed

_SECRET = "secret"


class LobbyHandle(Protocol):
    """What the schedule needs of the lobby in which people wait."""

    address: str
    """The socket at which a storyteller reaches it."""
    out: Path
    secret: str
    """The `folder_secret`, from which it has made the links."""

    async def open(self, games: Sequence[ScheduledGame]) -> None:
        """Gives it every game of the schedule, in order. Those that are done are in the results."""

    def is_ready(self, game_id: str) -> bool: ...


def folder_secret(out: Path) -> str:
    """The one that the folder's ledger keeps, or else a new one for it to keep."""
    kept = peek(ledger_path(out), "SELECT value FROM meta WHERE key = ?", _SECRET)
    return kept[0][0] if kept else secrets.token_hex(16)


def people_deals(config: Config, salt: str) -> list[SharedDeal]:
    """Every table's first game, then every table's second, and so on. Each game is a match of its own."""
    others = sorted(entrant.name for entrant in config.entrants if not entrant.human)
    deals = []
    for number in range(config.matches):
        for table, people in enumerate(config.tables):
            # The id is stored and shown, so the seed must not follow from it.
            key = salt, config.protocol.id, ", ".join(sorted(people)), number
            seed, match_id = stable_hash("deal", *key) & ID_MASK, short_id("id", *key)
            spare = config.players - len(people)
            first = (number + table) * spare
            seats = Dice(stable_hash("seats", *key)).shuffled(
                [*people, *islice(cycle(others), first, first + spare)], ""
            )
            game = GameSpec(f"{match_id}-1", match_id, 0, seed, None, None, tuple(seats), PEOPLE)
            deals.append(SharedDeal(match_id, (game,)))
    return deals


class PeoplePlanner(Fixed):
    """Unless the config chooses a `seed`, the deals come from a secret that the ledger keeps."""

    export_s = 0.0

    def __init__(self, handle: LobbyHandle, config: Config, stored: StoredSchedule) -> None:
        self._lobby_handle = handle
        self._secret = stored.notes().get(_SECRET, handle.secret)
        self.lobby = handle.address
        super().__init__(config, stored)

    def check_unchanged(self, source: str, out: Path) -> None:
        if gone := sorted(self.needed() - {entrant.name for entrant in self._config.entrants}):
            raise InputError(
                f"{source} no longer lists '{gone[0]}', which has a seat in games that {out} has yet to finish. "
                "Put it back, or give --out a new folder."
            )

    async def begin(self, ledger: Ledger, forecast: Mapping[str, float]) -> list[GameSpec]:
        await ledger.schedule.note({_SECRET: self._secret})
        await ledger.streaks.settle()  # now, so that no game which it drops is offered to anyone
        await super().begin(ledger, forecast)
        while await export_batch(ledger, ledger.store.path, self._lobby_handle.out):
            pass
        games = [
            game for game in ledger.schedule.games() if game.spec.match_id in self._ids and game.state != "dropped"
        ]
        await self._lobby_handle.open(games)
        return [game.spec for game in games if game.state != "done"]

    def is_ready(self, spec: GameSpec) -> bool:
        return self._lobby_handle.is_ready(spec.game_id)

    def _matches(self) -> Sequence[SharedDeal]:
        config = self._config
        # The default is no choice, and no secret: `duskfall init` and `duskfall config` both write it out.
        is_chosen = config.seed != Config.model_fields["seed"].default
        deals = people_deals(config, str(config.seed) if is_chosen else self._secret)
        self._ids = {deal.match_id for deal in deals}
        begun = {game.spec.match_id: game.spec for game in self._earlier}
        # A game keeps the seats that it was scheduled with, whoever has been added to the config since.
        return [SharedDeal(key, (begun[key],)) if key in begun else SharedDeal(key, games) for key, games in deals]
