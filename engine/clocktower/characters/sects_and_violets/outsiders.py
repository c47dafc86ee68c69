"""The Outsiders."""

from collections.abc import Sequence

from duskfall.engine.clocktower.character import Character, Death, Pick, Picks
from duskfall.engine.clocktower.player import Player
from duskfall.engine.clocktower.policy import Setting
from duskfall.engine.clocktower.statuses import DRUNK, Status
from duskfall.engine.clocktower.table import DEMON, OUTSIDER, TOWNSFOLK, other_team
from duskfall.engine.game import Outcome


class Mutant(Character, group=OUTSIDER):
    text = "Breaks madness by claiming any Outsider role, in public or in a whisper."
    advice = "Claim a Townsfolk role, or none."

    def breakers(self) -> Sequence[Player]:
        outsiders = (OUTSIDER, *self.script.of(OUTSIDER))
        claimed = (role for player, role, _ in self.grimoire.today.claims if player is self.me)
        return [self.me] if any(role in outsiders for role in claimed) and self.acts() else []


class Sweetheart(Character, group=OUTSIDER):
    later = 59
    on_demon = Setting(
        "sweetheart_drunks_demon", 0.0, "Chance that the Sweetheart's death makes the Demon the drunk one."
    )
    text = "On dying, makes some player drunk for good."
    advice = "Once you die, somebody's information goes wrong."

    def on_death(self, death: Death) -> None:
        grimoire = self.grimoire
        living = [player for player in grimoire.living() if player.group != DEMON]
        townsfolk = [player for player in living if player.group == TOWNSFOLK]
        victim = self.draw(grimoire.demons() if self.rolls(self.on_demon) else townsfolk or living, "drunk")
        if victim and self.acts(while_dead=True):
            grimoire.add_status(Status(DRUNK, victim, self, needs_source=False))


class Barber(Character, group=OUTSIDER):
    later = 58
    disrupts = renews = True
    picks = Picks("other", 2, optional=True)
    text = (
        "On dying, lets a Demon trade the roles of two players that night, alive or dead, itself too. Teams stay. "
        "Naming another Demon trades nothing."
    )
    advice = "After your death, roles may have moved."
    task = "The Barber has died. You may name two players to trade roles, keeping their teams, or pass."
    did = "you chose to trade the roles of {}."

    _is_due = False
    _demon: Player | None = None

    def on_death(self, death: Death) -> None:
        self._is_due = self.acts(while_dead=True)

    def takes_turn(self) -> bool:
        if self._is_due and self._demon not in self.grimoire.demons():
            self._demon = self.draw(self.grimoire.demons(), "demon")
        return self._is_due and self._demon is not None

    def chooser(self) -> Player:
        return self._demon or self.me

    def heading(self) -> str:
        return "after the Barber's death"

    def at_night(self, pick: Pick) -> None:
        self._is_due = False
        # Were other Demons left off the list of choices, the list would give them away.
        if pick.players and all(player is self._demon or player.group != DEMON for player in pick.players):
            one, other = pick.players
            self.grimoire.become([(one, other.role, one.team), (other, one.role, other.team)], self.id)


class Klutz(Character, group=OUTSIDER):
    names_on_death = True
    text = "Once announced dead, must publicly name a living player. If that player is evil, the Klutz's team loses."
    advice = "Keep in mind one player who is surely good."
    endings = {"klutz": "The Klutz died, had to name a good player, and named an evil one"}

    def on_named(self, target: Player) -> None:
        if target.team == "evil" and self.acts(while_dead=True):
            self.grimoire.judge([Outcome(other_team(self.me.team), self.id)])
