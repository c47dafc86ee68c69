"""What the events of Werewolf show to a replay or a monitor. Games imported from Werewolf Arena are read too."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, ClassVar

from duskfall.engine.events import Observation
from duskfall.engine.onlooker import Change, Mark, Onlooker, Revealed, Sign, Unmark
from duskfall.engine.werewolf.village import team_of


class WerewolfOnlooker(Onlooker):
    endings: ClassVar = {
        "parity": "The Werewolves were no longer outnumbered",
        "werewolves_exiled": "Every Werewolf was voted out",
        "day_cap": "The game reached its limit of days",
    }
    evil_roles = frozenset({"werewolf"})

    def deaths(self, event: Observation) -> Sequence[str]:
        if event.kind == "dawn":
            return list(event.data["deaths"])
        if event.kind == "exile" and event.data["player"]:
            return [event.data["player"]]
        return super().deaths(event)

    def changes(self, event: Observation) -> Iterator[Change]:
        yield from super().changes(event)
        data = event.data
        match event.kind:
            case "pack":
                yield from (Revealed(name, "werewolf", "evil") for name in data["werewolves"])
            case "info":  # nothing can mislead a Seer
                yield from (Revealed(name, data["value"], team_of(data["value"])) for name in data["targets"])
            case "bid":
                yield Mark(event.actor or "", "bid", f"bids {data['level']}")
            case "speech" | "pass" | "night":
                yield Unmark("bid")

    def signs(self, event: Observation) -> Iterator[tuple[str, Sign]]:
        if event.kind == "dawn":
            yield from ((name, Sign.KILLED_AT_NIGHT) for name in self.deaths(event))

    def reports(self, event: Observation) -> Sequence[Mapping[str, Any]]:
        if event.kind != "info":
            return ()
        return [{"role": "seer", "night": event.day, "players": event.data["targets"], "result": event.data["value"]}]

    def most_holders(self, role: str, rules: Mapping[str, Any]) -> int | None:
        room: dict[str, int | None] = {
            "villager": None,
            "seer": rules.get("seers", 1),
            "doctor": rules.get("doctors", 1),
        }
        return room.get(role, 1)


ONLOOKER = WerewolfOnlooker()
