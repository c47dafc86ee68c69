"""The Minions."""

from collections.abc import Mapping, Sequence
from itertools import combinations
from typing import Any

from duskfall.engine.clocktower.character import CHARACTERS, Character, Death, Pick, Picks, Shows
from duskfall.engine.clocktower.deaths import Attacker, attack
from duskfall.engine.clocktower.grimoire import NO_DEMON, TWO_ALIVE
from duskfall.engine.clocktower.information import Informer
from duskfall.engine.clocktower.player import Player
from duskfall.engine.clocktower.statuses import UNDYING, Effect
from duskfall.engine.clocktower.table import MINION, OUTSIDER, other_team
from duskfall.engine.dice import Dice
from duskfall.engine.game import Outcome
from duskfall.engine.wording import listed

_PARDONED = Effect("pardoned", "will survive an execution in the coming day", ended="pardoned_ended", stops="execution")


class Godfather(Attacker, Informer[tuple[str, ...]], group=MINION):
    first, later = 37, 55
    shows = Shows("in_play", (OUTSIDER, "0"))
    text = (
        "On night 1, is told which Outsiders are in play. On the night after an Outsider dies by day, attacks one "
        "player. The deal has one more Outsider, or one fewer."
    )
    advice = "You know which Outsiders are safe to claim."
    task = "An Outsider died today. Choose a player to attack tonight."

    @classmethod
    def extra_outsiders(cls, usual: int, dice: Dice) -> int:
        return dice.pick((1, -1) if usual else (1,), "deal.godfather")

    def introduce(self) -> None:
        self.answer(Pick())

    def _in_play(self) -> tuple[str, ...]:
        return tuple(role for role in self.script.of(OUTSIDER) if self.grimoire.holders(role))

    def read(self) -> tuple[tuple[str, ...], Sequence[Player]]:
        return self._in_play(), ()

    def believable(self) -> Mapping[tuple[str, ...], float]:
        return dict.fromkeys(combinations(self.script.of(OUTSIDER), len(self._in_play())), 1.0)

    def is_true(self, answer: tuple[str, ...]) -> bool:
        return answer == self._in_play()

    def show(self, answer: tuple[str, ...]) -> tuple[str, dict[str, Any]]:
        titles = listed([CHARACTERS[role].title for role in answer])
        text = f"you learn the Outsiders in play: {titles}." if answer else "you learn that no Outsiders are in play."
        return text, {"value": list(answer)}

    def takes_turn(self) -> bool:
        return super().takes_turn() and OUTSIDER in self.grimoire.today.dead_groups


class DevilsAdvocate(Character, group=MINION, title="Devil's Advocate"):
    first, later = 39, 25
    picks = Picks("protect", among="living", no_repeat=True)
    text = "Every night, names a living player, not last night's, who survives execution the next day."
    advice = "Save an ally, or make a good player's survival look suspicious."
    task = "Choose a living player, who will survive if they are executed in the coming day."

    def at_night(self, pick: Pick) -> None:
        self.grimoire.apply(self, _PARDONED, pick.players[0], (self.game.day, "dusk"))


class Assassin(Character, group=MINION):
    later = 54
    disrupts = has_marker = True
    picks = Picks("harm", optional=True, once=True, in_order=True)
    text = "Once, from night 2, kills one player, whatever protects them."
    advice = "Keep your kill for a player whom the Demon cannot reach."
    task = "Choose a player to kill, whatever protects them, or pass to keep your one use."
    did = "you chose to attack {}."

    def at_night(self, pick: Pick) -> None:
        for target in pick.players:
            was_working = self.working  # What the target does to its attacker comes too late.
            self.aim_at(target)
            attack(self, target, movable=False, unstoppable=was_working)


class Mastermind(Character, group=MINION):
    text = (
        "If executing the Demon would end the game, one more night and day are played, and nobody is told. If a player "
        "is executed on that day, their team loses. Otherwise good wins."
    )
    advice = "If the Demon is executed, get a good player executed next."
    jinxes = {"vigormortis": "A Mastermind whom the Vigormortis killed still works once the Vigormortis is dead."}
    endings = {"mastermind": "The Demon was executed, and the Mastermind's extra day decided the game"}

    _last_day = 0
    _is_decided = False
    """Whether the extra day has had its execution, which stands whatever the death goes on to do."""
    _keeper: Character | None = None
    """The ability that killed it and kept it working."""

    def on_death(self, death: Death) -> None:
        self._keeper = death.source if self.me.has(UNDYING) else None

    @property
    def working(self) -> bool:
        keeper = self._keeper
        outlasts_keeper = keeper is not None and keeper in keeper.me.abilities and not keeper.me.alive
        return super().working or (outlasts_keeper and not self.impaired)

    def witness(self, death: Death) -> None:
        self._is_decided = self._is_decided or (death.executed and self._last_day == self.game.day and self.working)

    def postpones(self, outcome: Outcome) -> bool:
        if outcome.reason == "demon_executed" and not self._last_day and self.acts():
            self._last_day = self.game.day + 1
            self.grimoire.note("extra_day", "The Mastermind keeps the game going for a day.", player=self.me.name)
        is_running = bool(self._last_day) and (self.working or self._is_decided)
        return is_running and outcome.reason in ("demon_executed", NO_DEMON, TWO_ALIVE)

    def if_executed(self, player: Player, dies: bool) -> Outcome | None:
        is_decisive = self._last_day == self.game.day and self.working
        return Outcome(other_team(player.team), self.id) if is_decisive else None

    def at_day_end(self, executed: bool) -> Outcome | None:
        return Outcome("good", self.id) if self._last_day == self.game.day else None
