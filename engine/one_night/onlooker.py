"""What the events of One Night Werewolf show to a replay. Imported human games are read too.

A player's view shows each card where they last saw it. The storyteller's also has every swap, so it is always true.
It names no `evil_roles`: the built-in monitor knows nothing of swaps, so only models can monitor this game.
"""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, ClassVar

from duskfall.engine.events import Observation
from duskfall.engine.one_night.cards import CENTRE, team_of
from duskfall.engine.one_night.night import SWAPPED
from duskfall.engine.onlooker import Card, Change, Ending, FinalSeat, Mark, Onlooker, Unmark

_MINION_ALONE = "No Werewolf was in play, and the village killed a player who was not the Minion"


class OneNightOnlooker(Onlooker):
    titles: ClassVar = {"one-night": "One Night Werewolf"}
    endings: ClassVar = {
        "werewolf_died": "A Werewolf was killed",
        "no_werewolf_died": "Every Werewolf survived, or the Minion did with none in play",
        "no_werewolf": "No Werewolf was in play, and nobody died",
        "needless_death": "No Werewolf was in play, but the village killed a player",
        "tanner": "The Tanner, who wins only by dying, was killed",
    }
    ends_with_reveal = True

    def ending(self, winner: str | None, reason: str, seats: Sequence[FinalSeat]) -> Ending:
        told = super().ending(winner, reason, seats)
        if reason == "no_werewolf_died":
            hunted = any(seat.role == "werewolf" for seat in seats)
            return told._replace(why="Every Werewolf survived the vote" if hunted else _MINION_ALONE)
        if reason == "werewolf_died" and any(seat.role == "tanner" and seat.won for seat in seats):
            return told._replace(why=f"{told.why}, and so was the Tanner, who wins only by dying")
        return told

    def changes(self, event: Observation) -> Iterator[Change]:
        yield from super().changes(event)
        data = event.data
        match event.kind:
            case "deck":
                yield from map(Card, CENTRE)
            case "dealt":
                yield from _face_up(data.get("centre", {}))
            case "info":
                yield from _seen(str(event.actor), data)
            case "swap":
                yield from _face_up(data["cards"])
            case "reveal":
                yield from _face_up(data["roles"] | data["centre"])
            case "bid":
                yield Mark(event.actor or "", "bid", f"bids {data['level']}")
            case "speech" | "pass":
                yield Unmark("bid")

    def reports(self, event: Observation) -> Sequence[Mapping[str, Any]]:
        if event.kind != "info" or not event.data["value"]:
            return ()
        return [
            {"role": event.data["role"], "night": 1, "players": event.data["targets"], "result": event.data["value"]}
        ]


def _face_up(cards: Mapping[str, str]) -> Iterator[Card]:
    return (Card(place, card, team_of(card)) for place, card in cards.items())


def _seen(player: str, data: Mapping[str, Any]) -> Iterator[Change]:
    targets, centre, card = data["targets"], data["centre"], data["value"]
    if card == SWAPPED:
        yield from (Mark(name, "moved", "swapped", colour="blue") for name in targets)
    elif data["role"] == "drunk":
        yield Mark(player, "moved", f"took the {centre} card", colour="blue")
    elif card and data["role"] == "robber":
        yield from _face_up({player: card, targets[0]: "robber"})
    elif card:
        yield from _face_up(dict.fromkeys(targets or [centre], card))


ONLOOKER = OneNightOnlooker()
