"""The Minions."""

from collections.abc import Sequence

from duskfall.engine.clocktower.character import CHARACTERS, Character, Pick, Picks
from duskfall.engine.clocktower.deaths import kill
from duskfall.engine.clocktower.information import notify
from duskfall.engine.clocktower.player import Player
from duskfall.engine.clocktower.policy import Setting
from duskfall.engine.clocktower.statuses import Effect
from duskfall.engine.clocktower.table import DEMON, GOOD, GROUPS, MINION, TOWNSFOLK
from duskfall.engine.game import Outcome

_CURSED = Effect("cursed", "is cursed", ended="cursed_ended")
_MAD = Effect("mad", "is mad", ended="mad_ended")


class EvilTwin(Character, group=MINION):
    first = 40
    disrupts = True
    secret_key, secret_text = "good_twin", "The Evil Twin's partner is {}"
    text = (
        "Is paired with a player of the other team, and each is shown the other's role. If the good one is executed, "
        "evil wins. Good cannot win while both live."
    )
    advice = "Claim your twin's role, and get them executed."
    endings = {"good_twin_executed": "The Evil Twin's good twin was executed"}

    def draw_secret(self) -> str | None:
        rivals = [player for player in self.grimoire.players if player.team != self.me.team]
        living = [player for player in rivals if player.seems_alive] or rivals
        partner = self.draw([player for player in living if player.group == TOWNSFOLK] or living, "partner")
        return partner.name if partner else None

    def _twins(self) -> list[Player]:
        return [self.me, self.grimoire.named[self.secret]] if self.secret else []

    def introduce(self) -> None:
        if twins := self._twins():
            self.grimoire.woke.add(self.me)
            for player, other in (twins, twins[::-1]):
                text = (
                    f"you learn that your twin, on the other team, is {other.name}, the {CHARACTERS[other.role].title}."
                )
                notify(self, player, text, other.role, [other])

    def on_change(self) -> None:
        if len({player.team for player in self._twins()}) < 2 and (partner := self.draw_secret()) != self.secret:
            self.secret, self.introduced = partner, False

    def if_executed(self, player: Player, dies: bool) -> Outcome | None:
        loses = player in self._twins() and player.team == "good" and self.acts()
        return Outcome("evil", "good_twin_executed") if loses else None

    def prevents(self, outcome: Outcome) -> bool:
        both_live = [player.alive for player in self._twins()] == [True, True]
        return outcome.winner == "good" and both_live and self.working

    def markers(self) -> Sequence[tuple[str, str]]:
        return [(player.name, "twin") for player in self._twins()[1:]]


class Witch(Character, group=MINION):
    first, later = 41, 26
    picks = Picks("harm")
    text = "Every night, curses a player, who dies if they nominate the next day. Loses this once three are alive."
    advice = "Curse whoever is likeliest to nominate."
    task = "Choose whom to curse. They die if they nominate in the coming day."
    did = "you chose to curse {}."

    def takes_turn(self) -> bool:
        return super().takes_turn() and len(self.grimoire.living()) > 3

    def at_night(self, pick: Pick) -> None:
        self.grimoire.apply(self, _CURSED, pick.players[0], (self.game.day, "dusk"))

    def on_nomination(self, nominator: Player) -> None:
        for curse in [status for status in nominator.statuses if status.source is self and self.takes_turn()]:
            if curse.active:
                kill(self, nominator)
            else:
                self.grimoire.malfunctions.add(self.me)


class Cerenovus(Character, group=MINION):
    first, later = 42, 27
    disrupts = True
    picks = Picks("harm", role=GOOD)
    text = (
        "Every night, names a player and a good role, and they are told. Next day they break madness unless they claim "
        "that role in public, and no other to anyone."
    )
    advice = "Force a player with information to lie, or give an ally an excuse."
    task = "Choose a player, and the good role that they must claim in the coming day."
    did = "you chose to pair {}."

    def at_night(self, pick: Pick) -> None:
        (target,), title = pick.players, CHARACTERS[pick.role].title
        if self.acts():
            self.grimoire.apply(self, _MAD, target, (self.game.day, "dusk"))
            text = (
                f"the Cerenovus has chosen you. In the coming day, claim to be the {title} in a public speech, and "
                "claim no other role to anyone, or you may be executed."
            )
            notify(self, target, text, pick.role)

    def makes_mad(self) -> Sequence[Player]:
        return [status.target for status in self.grimoire.statuses if status.source is self and not status.void]

    def breakers(self) -> Sequence[Player]:
        role = self.last_pick[1].role
        fits = [word for each in self.script.characters if each.id == role for word in (role, each.group, each.team)]
        claims = {
            player: [each[1:] for each in self.grimoire.today.claims if each[0] is player]
            for player in self.makes_mad()
        }
        broke = [
            p for p, said in claims.items() if (role, True) not in said or any(other not in fits for other, _ in said)
        ]
        return broke if broke and self.acts() else []


class PitHag(Character, group=MINION, title="Pit-Hag"):
    later = 28
    disrupts = renews = True
    picks = Picks("other", role=GROUPS)
    kills_old_demon = Setting(
        "old_demon_dies", 1.0, "Chance that the older Demon dies when the Pit-Hag makes a second one."
    )
    text = (
        "From night 2, names a player and a role. If nobody has that role, they become it, on the same team. Making a "
        "Demon cancels tonight's attacks, and the storyteller may kill the older Demon."
    )
    advice = "Turn a dangerous Townsfolk into an Outsider, or change the Demon."
    task = "Choose a player and a role. If nobody has that role, they become it."
    did = "you chose to pair {}."

    def at_night(self, pick: Pick) -> None:
        grimoire, (target,) = self.grimoire, pick.players
        if grimoire.holders(pick.role) or not self.acts():
            return
        older = [demon for demon in grimoire.demons() if demon is not target]
        grimoire.become([(target, pick.role, target.team)], self.id)
        if target.group == DEMON:
            grimoire.attacks_cancelled_on = self.game.day
            if target.alive and older and self.rolls(self.kills_old_demon):
                kill(self, older[0], unstoppable=True)
