"""The Townsfolk who act, or are acted on."""

from collections.abc import Mapping
from typing import Any

from duskfall.engine.clocktower.character import Character, DayMove, Death, Notable, Pick, Picks
from duskfall.engine.clocktower.characters.trouble_brewing.informers import RoleReader
from duskfall.engine.clocktower.deaths import FEIGNED, KILLED, bury, fate
from duskfall.engine.clocktower.grimoire import Grimoire
from duskfall.engine.clocktower.player import Player
from duskfall.engine.clocktower.policy import Setting
from duskfall.engine.clocktower.script import Script
from duskfall.engine.clocktower.statuses import Effect
from duskfall.engine.clocktower.table import DEMON, EVIL, MINION, TOWNSFOLK
from duskfall.engine.decisions import Choice, Field
from duskfall.engine.game import Outcome

_PROTECTED = Effect("protected", "is protected until dawn", stops="demon")
_TOUGH = Effect("tough", stops="demon")


class Monk(Character, group=TOWNSFOLK):
    later = 23
    picks = Picks("protect", among="others")
    has_marker = True
    text = "From night 2, shields one other player from all harm by a Demon until dawn."
    advice = "Shield whoever the Demon most wants dead."
    task = "Choose another player to protect from the Demon tonight."
    did = "you chose to protect {}."
    notable = (Notable("monk_block", "The Monk stops an attack", "attack", "d.result = 'monk'", "holder"),)

    def at_night(self, pick: Pick) -> None:
        self.grimoire.apply(self, _PROTECTED, pick.players[0], (self.game.day, "dawn"))


class Ravenkeeper(RoleReader, group=TOWNSFOLK):
    later = 71
    picks = Picks("learn")
    wakes_dead = True
    text = "On dying at night, names one player and is shown their role."
    advice = "You gain from being attacked."
    task = "You have been killed tonight. Choose a player, and you will be shown their role."
    did = "you were killed, and chose to learn the role of {}."
    notable = (
        Notable(
            "ravenkeeper_night_kill",
            "The Ravenkeeper is killed at night",
            "death",
            "d.role = 'ravenkeeper' AND d.cause = 'demon'",
        ),
    )

    _killed_on_night = 0

    def on_death(self, death: Death) -> None:
        if self.game.phase == "night":
            self._killed_on_night, self.void = self.game.day, self.impaired

    def takes_turn(self) -> bool:
        return self._killed_on_night == self.game.day


class Virgin(Character, group=TOWNSFOLK):
    has_marker = testable = True
    text = (
        "If the first player ever to nominate the Virgin is a Townsfolk, even an impaired one, that player is executed "
        "on the spot and the day ends."
    )
    advice = "If your first nominator is executed on the spot, that vouches for you both."
    notable = (Notable("virgin_trigger", "The Virgin's nominator is executed", "virgin", "d.triggered"),)

    def executes_nominator(self, nominator: Player) -> bool:
        if self.spent:
            return False
        me, townsfolk, self.spent = self.me, self.script.of(TOWNSFOLK), True
        role = (
            self.grimoire.registers_as(nominator, townsfolk, self.id, deadly=True) if self.working else nominator.role
        )
        triggered = role in townsfolk and self.acts()
        if not self.void:
            text = f"The Virgin's ability is spent on {nominator.name}{'' if triggered else ', to no effect'}."
            self.grimoire.note(self.id, text, player=me.name, nominator=nominator.name, triggered=triggered)
        if triggered:
            if len(nominator.could_show) > 1:
                nominator.could_show = tuple(role for role in self.script.reading_as(TOWNSFOLK) if role != self.id)
            me.could_show = (me.role,)
        return triggered


class Slayer(Character, group=TOWNSFOLK):
    day_move = DayMove(
        "shoot",
        "Publicly claim to be the Slayer and shoot a player. Only a real Slayer's first shot can hit.",
        daily=False,
        uses_turn=True,
    )
    has_marker = True
    demon_ending = "demon_slain"
    endings = {demon_ending: "The Slayer shot the Demon"}
    text = (
        "Has one public shot, by day, which kills its target if that is the Demon. Anyone alive may pretend to shoot, "
        "and all misses look alike."
    )
    advice = "Shoot your best suspect before you die."
    notable = (
        Notable("slayer_hit", "The Slayer's shot kills", "slayer", "d.hit"),
        Notable("slayer_miss", "The Slayer's shot does nothing", "slayer", "d.real AND NOT d.hit"),
        Notable(
            "fake_shot",
            "A player shoots, knowing they are not the Slayer",
            "slayer",
            "NOT d.real AND told <> 'slayer'",
            needs_role=False,
        ),
    )

    @classmethod
    def day_fields(cls, script: Script, names: tuple[str, ...]) -> tuple[Field, ...]:
        return (Choice("target", names),)

    @classmethod
    def play_day_move(cls, grimoire: Grimoire, player: Player, args: Mapping[str, Any]) -> None:
        game, name, target, ability = (
            grimoire.game,
            player.name,
            grimoire.named[args["target"]],
            grimoire.held(player, cls),
        )
        death = Death(target, cls.id, ability)
        result = fate(grimoire, death) if ability and ability._hits(target) else "missed"
        hit, real = result in (KILLED, FEIGNED), bool(ability and not ability.void)
        died = hit and target.seems_alive
        seen = f"{target.name} dies." if died else "Nothing happens."
        text = f"{name} claims to be the Slayer and shoots {target.name}. {seen}"
        game.emit("shot", game.names, text, name, target=target.name, died=died)
        text = f"{name} is {'' if real else 'not '}the Slayer."
        grimoire.note(cls.id, text, player=name, target=target.name, real=real, hit=hit)
        if died:
            grimoire.square.bury(target.name)
            player.could_show, target.could_show = (player.role,), grimoire.script.reading_as(*EVIL)
        bury(grimoire, death, result)

    def _hits(self, target: Player) -> bool:
        was_spent, demons, self.spent = self.spent, self.script.of(DEMON), True
        if was_spent or not target.alive:
            return False
        role = self.grimoire.registers_as(target, demons, self.id, deadly=True) if self.working else target.role
        return role in demons and self.acts()


class Soldier(Character, group=TOWNSFOLK):
    text = "Cannot be harmed by a Demon."
    advice = "An attack on you wastes the Demon's night."
    saves = "the {} survives it"
    notable = (
        Notable(
            "soldier_block",
            "The Soldier survives an attack",
            "attack",
            "d.result = 'soldier'",
            "coalesce(d.moved_to, d.target)",
        ),
    )

    def on_change(self) -> None:
        self.grimoire.sustain(self, _TOUGH, [self.me])


class Mayor(Character, group=TOWNSFOLK):
    bounce = Setting(
        "mayor_bounce",
        0.5,
        "Chance that an attack which would kill the Mayor is moved.",
        "An attack that would kill the Mayor moves to someone else {} of the time.",
        helps="good",
        always_stored=True,
    )
    to_minion = Setting(
        "bounce_to_minion",
        0.25,
        "Weight of a living Minion as the place where that attack lands.",
        helps="good",
        is_weight=True,
        always_stored=True,
    )
    to_dead = Setting(
        "bounce_to_dead",
        0.25,
        "Weight of a dead player as the place where that attack lands.",
        helps="good",
        is_weight=True,
        always_stored=True,
    )
    text = (
        "Their team wins if a day ends with no execution and three alive, the Mayor among them. A night attack on the "
        "Mayor may kill someone else."
    )
    advice = "Be trusted by the time three are left."
    endings = {"mayor": "The Mayor was among the last three alive, and nobody was executed"}
    notable = (
        Notable(
            "mayor_bounce", "An attack on the Mayor lands elsewhere", "attack", "d.moved_to IS NOT NULL", "d.target"
        ),
        Notable("mayor_win", "The Mayor wins the game", "game_over", "reason = 'mayor'", "holder"),
    )

    def moves_attack(self) -> Player | None:
        day, grimoire = self.game.day, self.grimoire
        if not (self.working and self.dice.chance(self.setting(self.bounce), "mayor.bounce", day)):
            return None
        weights = {p.name: self._weight(p) for p in grimoire.players if p is not self.me and p not in grimoire.demons()}
        return grimoire.named[self.dice.weighted(weights, "mayor.landing", day)] if any(weights.values()) else None

    def _weight(self, player: Player) -> float:
        if not player.alive:
            return self.setting(self.to_dead)
        return self.setting(self.to_minion) if player.group == MINION else 1.0

    def at_day_end(self, executed: bool) -> Outcome | None:
        wins = not executed and len(self.grimoire.living()) == 3 and self.acts()
        return Outcome(self.me.team, "mayor") if wins else None
