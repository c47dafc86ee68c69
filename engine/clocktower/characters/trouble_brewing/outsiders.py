"""The Outsiders."""

from collections.abc import Collection, Sequence

from duskfall.engine.clocktower.character import Character, Notable, Picks
from duskfall.engine.clocktower.player import Player
from duskfall.engine.clocktower.policy import Setting
from duskfall.engine.clocktower.table import EVIL, OUTSIDER, TOWNSFOLK, other_team
from duskfall.engine.game import Outcome


class Butler(Character, group=OUTSIDER):
    """Bound even when poisoned, since being offered the vote would reveal the poison."""

    first, later = 57, 87
    picks = Picks("trust", among="others")
    has_marker = testable = True
    text = "Every night, names a master, and next day can vote yes only if the master does. Votes freely when dead."
    advice = "Choose a master whom you trust."
    task = "Choose another player as your master. In the coming day you can vote yes only if they do."
    did = (
        "you chose {0} as your master. In the coming day you can vote yes on a nomination only after {0} has voted "
        "yes on it."
    )

    def read_back(self, ability: Character, chosen: str) -> str:
        if self.game.rules.voting == "together":
            return (
                f"you chose {chosen} as your master. In the coming day your yes counts only if {chosen} votes yes too."
            )
        return super().read_back(ability, chosen)

    def _masters(self) -> list[str]:
        night, pick = self.last_pick
        return [player.name for player in pick.players if night == self.game.day and self.me.alive]

    def may_vote(self, voted_yes: Collection[str]) -> bool:
        return all(master in voted_yes for master in self._masters())

    def markers(self) -> Sequence[tuple[str, str]]:
        return [(master, "master") for master in self._masters()]


class Drunk(Character, group=OUTSIDER):
    supposes = (TOWNSFOLK,)
    bluffable = False  # Nobody can know that they are the Drunk.
    secret_key, secret_text = "drunk_believes", "The Drunk thinks they are the {}"
    text = "Is told a Townsfolk role that nobody has, and believes it, but is drunk all game."
    notable = (
        Notable(
            "drunk_shot", "The Drunk shoots, believing they are the Slayer", "slayer", "NOT d.real AND told = 'slayer'"
        ),
    )

    def draw_secret(self) -> str:
        return self.me.shown


class Recluse(Character, group=OUTSIDER):
    passes_as = EVIL
    misregisters = Setting(
        "recluse_misregisters",
        0.5,
        "Chance, at each check, that the Recluse reads as evil.",
        "At each check, the Recluse reads as evil {} of the time.",
        helps="evil",
        in_edition_3=0.7,
        always_stored=True,
    )
    text = "Other abilities may take the Recluse for evil, a Minion or a Demon, alive or dead."
    advice = "Information that points at you may be your own doing."


class Saint(Character, group=OUTSIDER):
    text = "If an execution kills the Saint, the Saint's team loses."
    advice = "Do not let yourself be executed."
    notable = tuple(
        Notable(kind, about, "death", f"d.role = 'saint' AND d.cause = 'execution' AND reason {sign} 'saint_executed'")
        for kind, about, sign in (
            ("saint_execution", "The Saint is executed, and good loses", "="),
            ("poisoned_saint_execution", "The Saint is executed while poisoned", "<>"),
        )
    )
    endings = {"saint_executed": "The Saint was executed, which loses their team the game"}

    def if_executed(self, player: Player, dies: bool) -> Outcome | None:
        loses = player is self.me and dies and self.acts()
        return Outcome(other_team(player.team), "saint_executed") if loses else None
