"""The Minions and the Demon."""

from typing import TypedDict

from duskfall.engine.clocktower.character import CHARACTERS, Character, Death, Notable, Pick, Picks, Shows
from duskfall.engine.clocktower.deaths import Attacker
from duskfall.engine.clocktower.information import inform, lies_to
from duskfall.engine.clocktower.player import Player
from duskfall.engine.clocktower.policy import Setting
from duskfall.engine.clocktower.statuses import POISONED
from duskfall.engine.clocktower.table import DEMON, GOOD, GROUPS, MINION
from duskfall.engine.dice import Dice


class Poisoner(Character, group=MINION):
    first, later = 32, 16
    picks = Picks("harm")
    text = "Every night, poisons one player for that night and the next day."
    advice = "Poison players whose information matters."
    task = "Choose whom to poison. The poison lasts until the coming day ends."
    did = "you chose to poison {}."

    def at_night(self, pick: Pick) -> None:
        self.grimoire.apply(self, POISONED, pick.players[0], (self.game.day, "dusk"))


class _Entry(TypedDict):
    role: str
    markers: list[str]


class Spy(Character, group=MINION):
    """An impaired Spy sees the impairment on somebody else, and two good players with their roles exchanged.

    Good roles seldom move, so the exchange starts on the first night or never, and lasts while the impairment does.
    """

    first, later = 71, 88
    shows = Shows("role", GROUPS, 1)
    passes_as = GOOD
    misregisters = Setting(
        "spy_misregisters",
        0.5,
        "Chance, at each check, that the Spy reads as good.",
        "At each check, the Spy reads as good {} of the time.",
        helps="evil",
        in_edition_3=0.8,
        always_stored=True,
    )
    text = (
        "Every night, is shown every player's role and condition. Other abilities may take the Spy for good, a "
        "Townsfolk or an Outsider, alive or dead."
    )
    advice = "What you see can guide the Demon and back a bluff."

    _exchanged: tuple[Player, ...] = ()

    def at_night(self, pick: Pick) -> None:
        seen = {
            player.name: _Entry(role=player.role, markers=self._markers(player)) for player in self.grimoire.players
        }
        for ability in self.grimoire.abilities:
            for name, marker in ability.markers():
                seen[name]["markers"].append(marker)
        if self.impaired:
            self._forge(seen)
        else:
            self._exchanged = ()
        for entry in seen.values():
            entry["markers"].sort()
        seats = "; ".join(self._line(name, entry) for name, entry in seen.items())
        inform(self, f"you see the grimoire. {seats}.", {"value": seen}, not self.impaired)

    @staticmethod
    def _markers(player: Player) -> list[str]:
        statuses = {status.effect.id for status in player.statuses if status.active and status.effect.begins}
        turned = [player.team] * (player.team != CHARACTERS[player.role].team)
        return [*["dead"] * (not player.seems_alive), *statuses, *turned, *Spy._belief(player)]

    @staticmethod
    def _belief(player: Player) -> list[str]:
        return [f"thinks_{player.shown}"] * (player.shown != player.role)

    def _forge(self, seen: dict[str, _Entry]) -> None:
        grimoire, day, me = self.grimoire, self.game.day, self.me
        if day == 1 and lies_to(self):
            names = self.dice.shuffled((p.name for p in grimoire.players if p.group in GOOD), "spy.exchange")
            good = sorted((grimoire.named[name] for name in names), key=lambda p: CHARACTERS[p.believed].has_marker)
            self._exchanged = tuple(good[:2])
        for player, other in zip(self._exchanged, reversed(self._exchanged), strict=True):
            kept = [marker for marker in seen[player.name]["markers"] if not marker.startswith("thinks_")]
            seen[player.name] = _Entry(role=other.role, markers=kept + self._belief(other))
        # An impaired protector or Demon would not square with the night's protection or death.
        others = [p.name for p in grimoire.living() if p is not me and p.group != DEMON and not _protects(p)]
        moved = {status.effect.id for status in me.statuses if status.active and status.effect.impairs}
        seen[me.name]["markers"] = [marker for marker in seen[me.name]["markers"] if marker not in moved]
        if others:
            scapegoat = seen[self.dice.pick(others, "spy.scapegoat", day)]
            scapegoat["markers"] = [*{*scapegoat["markers"], *moved}]

    @staticmethod
    def _line(name: str, entry: _Entry) -> str:
        notes = [
            f"thinks they are the {CHARACTERS[marker.removeprefix('thinks_')].title}"
            if marker.startswith("thinks_")
            else {"master": "the Butler's master", "spent": "ability spent"}.get(marker, marker)
            for marker in entry["markers"]
        ]
        aside = f" ({', '.join(notes).replace('_', ' ')})" if notes else ""
        return f"{name}: {CHARACTERS[entry['role']].title}{aside}"


def _protects(player: Player) -> bool:
    picks = CHARACTERS[player.role].picks
    return picks is not None and picks.aim == "protect"


class ScarletWoman(Character, group=MINION):
    later = 33
    text = (
        "If the last Demon dies while five or more are alive, counting it, she becomes that Demon and the game goes "
        "on. She is told at night, before the Demon's turn."
    )
    advice = "Stay alive and unsuspected."
    notable = (
        Notable(
            "scarlet_woman_promotion",
            "The Scarlet Woman replaces an executed or slain Demon",
            "promotion",
            "d.cause <> 'star_pass'",
        ),
    )

    def witness(self, death: Death) -> None:
        grimoire, victim = self.grimoire, death.victim
        # Five alive at the Demon's death, who is no longer among them.
        is_due = victim.group == DEMON and not grimoire.demons() and len(grimoire.living()) + 1 >= 5
        if is_due and self.me.alive and self.acts():
            cause = "star_pass" if death.source and death.source.me is victim else "scarlet_woman"
            grimoire.become([(self.me, victim.role, self.me.team)], cause, inherited=True)


class Baron(Character, group=MINION):
    text = "A game that is dealt with the Baron has two more Outsiders and two fewer Townsfolk."
    advice = "Your ability has done its work, so you can afford to draw suspicion."

    @classmethod
    def extra_outsiders(cls, usual: int, dice: Dice) -> int:
        return 2


class Imp(Attacker, group=DEMON):
    later = 40
    text = "From night 2, attacks one player, who dies. An Imp who kills themself hands the role to a living Minion."
    advice = "Attack those who threaten you most."
    endings = {"demon_self_kill": "The Demon killed itself, and no Minion took its place"}
    notable = (
        Notable("star_pass", "The Imp kills themself, and a Minion takes over", "promotion", "d.cause = 'star_pass'"),
    )

    def on_death(self, death: Death) -> None:
        grimoire = self.grimoire
        minions = [player.name for player in grimoire.living() if player.group == MINION]
        if death.source is self and minions and not any(player.alive for player in grimoire.holders(self.id)):
            heir = grimoire.named[self.dice.pick(minions, "heir", self.game.day)]
            grimoire.become([(heir, self.id, heir.team)], "star_pass", inherited=True)
