"""The Demons."""

from duskfall.engine.clocktower.character import Character, Death
from duskfall.engine.clocktower.deaths import Attacker
from duskfall.engine.clocktower.grimoire import Grimoire
from duskfall.engine.clocktower.player import Player
from duskfall.engine.clocktower.statuses import POISONED, UNDYING
from duskfall.engine.clocktower.table import DEMON, MINION, OUTSIDER, TOWNSFOLK
from duskfall.engine.dice import Dice
from duskfall.engine.game import Outcome

_SIDES = (1, -1)


def _nearest_townsfolk(grimoire: Grimoire, player: Player, side: int) -> list[Player]:
    """One, alive or dead, if there is any."""
    return [other for other in grimoire.around(player, side) if other.group == TOWNSFOLK][:1]


class FangGu(Attacker, group=DEMON):
    later = 45
    renews = changes_teams = True
    text = (
        "From night 2, attacks one player. The first time that this would kill an Outsider, the Fang Gu dies instead, "
        "and they become an evil Fang Gu. The deal has one more Outsider."
    )
    advice = "Passing the role to an Outsider makes the town's evidence stale."
    jinxes = {"scarletwoman": "The Scarlet Woman is not promoted when the Fang Gu dies in an Outsider's place."}

    @classmethod
    def extra_outsiders(cls, usual: int, dice: Dice) -> int:
        return 1

    def before_kill(self, death: Death) -> Death:
        if death.victim.group != OUTSIDER or self.id in self.grimoire.happened:
            return death
        self.grimoire.happened.add(self.id)
        self.grimoire.become([(death.victim, self.id, "evil")], self.id)
        return Death(self.me, self.id, self)


class Vigormortis(Attacker, group=DEMON):
    later = 49
    text = (
        "From night 2, attacks one player. A Minion that it kills keeps their ability, and the nearest Townsfolk on "
        "one side of them is poisoned. The deal has one fewer Outsider."
    )
    advice = "A Minion that you kill looks innocent, and works on."

    _kept: tuple[tuple[Player, int], ...] = ()
    """Each Minion that it killed, with the side that is poisoned."""

    @classmethod
    def extra_outsiders(cls, usual: int, dice: Dice) -> int:
        return -1

    def before_kill(self, death: Death) -> Death:
        if (minion := death.victim).group == MINION:
            sides = self.dice.shuffled(_SIDES, "vigormortis.side", self.game.day)
            side = max(sides, key=lambda each: any(p.alive for p in _nearest_townsfolk(self.grimoire, minion, each)))
            self._kept += ((minion, side),)
            self._keep()
        return death

    def on_change(self) -> None:
        self._kept = tuple((minion, side) for minion, side in self._kept if minion.group == MINION and not minion.alive)
        self._keep()

    def _keep(self) -> None:
        grimoire = self.grimoire
        grimoire.sustain(self, UNDYING, [minion for minion, _ in self._kept])
        grimoire.sustain(self, POISONED, [p for each in self._kept for p in _nearest_townsfolk(grimoire, *each)])


class NoDashii(Attacker, group=DEMON):
    later = 46
    text = "From night 2, attacks one player. The nearest Townsfolk on each side, alive or dead, is always poisoned."
    advice = "Your poisoned neighbours mislead the town, so let them live."

    def on_change(self) -> None:
        poisoned = [player for side in _SIDES for player in _nearest_townsfolk(self.grimoire, self.me, side)]
        self.grimoire.sustain(self, POISONED, poisoned)


class Vortox(Attacker, group=DEMON):
    later = 47
    text = (
        "From night 2, attacks one player. All that Townsfolk abilities show is false, even when impaired. Evil wins "
        "if a day ends with no execution."
    )
    advice = "The town must execute every day, and can invert its information once it knows of you."
    endings = {"vortox": "A day passed with no execution while the Vortox lived"}

    def falsifies(self, ability: Character) -> bool:
        return ability.group == ability.me.group == TOWNSFOLK and self.working and not ability.me.is_safe_from_demon

    def at_day_end(self, executed: bool) -> Outcome | None:
        return Outcome("evil", self.id) if not executed and self.working else None
