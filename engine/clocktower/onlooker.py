"""What the events of any script show to a replay, a monitor or a bot."""

import sys
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, ClassVar

from duskfall.engine.clocktower import statuses
from duskfall.engine.clocktower.characters import CHARACTERS
from duskfall.engine.clocktower.reports import reports_in
from duskfall.engine.clocktower.script import Script
from duskfall.engine.clocktower.scripts import BASE_SCRIPTS
from duskfall.engine.clocktower.settings import ScriptRules
from duskfall.engine.clocktower.statuses import Effect
from duskfall.engine.clocktower.table import DEMON, GROUPS
from duskfall.engine.clocktower.wording import disguise
from duskfall.engine.events import Observation
from duskfall.engine.onlooker import Change, Mark, Nomination, Onlooker, Revealed, Sign, Unmark, Votes

_GAMES = {
    "trouble-brewing": "Trouble Brewing",
    "bad-moon-rising": "Bad Moon Rising",
    "sects-and-violets": "Sects & Violets",
    "clocktower": "Clocktower",
}
_READINGS = {"demon": {"yes": 0.5, "no": -0.25}, "evil_count": {"0": -1.0, "1": 0.5, "2": 2.0}}
"""How far a result accuses the players that it names, by what it means."""

_EFFECTS = {
    effect.id: effect
    for module in (statuses, *(sys.modules[character.__module__] for character in CHARACTERS.values()))
    for effect in vars(module).values()
    if isinstance(effect, Effect) and effect.begins
}
"""Those whose start the storyteller notes, by the kind of that note."""
_ENDED = {effect.ended: effect.id for effect in _EFFECTS.values() if effect.ended}


def _readings_on(script: Script) -> dict[str, float]:
    """A result counts for nothing unless it means the same from each of the script's abilities that name players."""
    shown = [each.shows for each in script.characters if each.shows and each.shows.means != "role"]
    return {
        result: weight * ({each.means for each in telling if each.players or each.means == means} == {means})
        for means, weights in _READINGS.items()
        for result, weight in weights.items()
        for telling in [[each for each in shown if result in each.results]]
    }


class ClocktowerOnlooker(Onlooker):
    titles: ClassVar = _GAMES | {role: character.title for role, character in CHARACTERS.items()}
    endings: ClassVar = {
        "demon_executed": "The Demon was executed",
        "demon_died": "The Demon was killed by another player's ability",
        "no_demon": "No living player was the Demon any more",
        "two_alive": "Only two players were left alive",
        "stalemate": "Too many days passed with no death",
        "day_cap": "The game reached its limit of days",
    } | {reason: text for character in CHARACTERS.values() for reason, text in character.endings.items()}
    evil_roles = frozenset(role for role, character in CHARACTERS.items() if character.team == "evil")

    def __init__(self, script: Script, disguise_seed: int | None = None) -> None:
        self._script, self._disguise_seed = script, disguise_seed
        self.readings = _readings_on(script)

    def under(self, game: str, rules: Mapping[str, Any]) -> Onlooker:
        script = BASE_SCRIPTS.get(game) or ScriptRules.model_validate(rules).script
        return ClocktowerOnlooker(script, rules.get("disguise"))

    def cast(self) -> Mapping[str, Sequence[str]]:
        script = self._script
        groups = () if script in BASE_SCRIPTS.values() else filter(script.of, GROUPS)
        return {group.title(): [script.titles[role] for role in script.of(group)] for group in groups}

    def true_names(self) -> Mapping[str, str]:
        if self._disguise_seed is None:
            return {}
        worn = disguise(self._disguise_seed)
        used = (name for key, name in worn.titles.items() if key in self._script.roles or key not in CHARACTERS)
        return {name: worn.reveal.text(name) for name in sorted(used)}

    def deaths(self, event: Observation) -> Sequence[str]:
        if event.kind == "dawn":
            return list(event.data["deaths"])
        if event.kind == "shot":
            return [event.data["target"]] if event.data["died"] else []
        return super().deaths(event)

    def revivals(self, event: Observation) -> Sequence[str]:
        return [event.data["player"]] if event.kind == "revived" else event.data.get("revived", [])

    def changes(self, event: Observation) -> Iterator[Change]:
        yield from super().changes(event)
        data, actor = event.data, event.actor or ""
        # The vote comes with the death that the table hears of, which may be long before the true one.
        if event.kind != "death":
            yield from (Mark(name, "dead", "dead, 1 vote", "1 vote") for name in self.deaths(event))
        match event.kind:
            case "dawn":  # No note records the end of a status that lasts for one night.
                yield from (Unmark(key) for key, effect in _EFFECTS.items() if not effect.ended)
            case "night" | "execution" | "game_over":
                yield from (Unmark("vote"), Unmark("block"), Nomination())
            case "feigned_death":
                yield Mark(data["player"], "feigning", "secretly alive", "alive", "red")
            case "death" | "revived":
                yield Unmark("feigning", data["player"])
            case "promotion":
                yield Revealed(data["player"], role=data.get("role") or self._script.of(DEMON)[0])
            case "changed":
                yield Revealed(data["player"], data["role"], data["team"])
            case "minion_info" | "demon_info":
                yield from (Revealed(name, team="evil") for name in (*data["minions"], data.get("demon")) if name)
            case kind if effect := _EFFECTS.get(kind):
                mark = Mark(data["player"], kind, kind, stacks=True)
                yield mark._replace(colour="green" if effect.impairs else "blue" if effect.stops else "grey")
            case kind if kind in _ENDED:
                yield Unmark(_ENDED[kind], data["player"])
            case "nomination":
                yield from (Unmark("vote"), Nomination(actor, data["nominee"]))
            case "vote" if data["yes"]:
                yield from (Votes(data["tally"]), Mark(actor, "vote", "votes yes", "yes", "purple"))
                if data["ghost"]:
                    yield Mark(actor, "dead", "dead, no vote", "no vote")
            case "tally":
                yield from (Votes(len(data["votes"]), data["needed"]), Unmark("block"))
                if data["block"]:
                    yield Mark(data["block"], "block", "on the block", "block", "red")

    def signs(self, event: Observation) -> Iterator[tuple[str, Sign]]:
        for name in self.deaths(event):
            if event.kind == "dawn":
                yield name, Sign.KILLED_AT_NIGHT
            elif event.kind == "shot":
                yield from ((event.actor or "", Sign.PROVEN_GOOD), (name, Sign.PROVEN_EVIL))

    def reports(self, event: Observation) -> Sequence[Mapping[str, Any]]:
        reports = reports_in(event.data) if event.kind == "info" else []
        return [{"role": event.data["role"], "night": event.day, **report._asdict()} for report in reports]

    def most_holders(self, role: str, rules: Mapping[str, Any]) -> int:
        return 1


ONLOOKER = ClocktowerOnlooker(BASE_SCRIPTS["trouble-brewing"])
"""Its `under` gives the one for any other script."""
