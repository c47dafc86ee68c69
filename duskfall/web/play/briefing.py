"""What a person's page is sent. It is made from the prompts and decisions that a model in that seat would be given.

Under a disguise all of it has the invented names, and so do a person's replays, since they may play again.
"""

from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from math import ceil
from typing import Any

from duskfall.actors.audience import Finale
from duskfall.actors.players.prompter import Prompter
from duskfall.actors.prompting.templates import load_templates
from duskfall.actors.protocol import Protocol
from duskfall.engine import Action, Decision, IllegalAction, Observation, Option, State, Text
from duskfall.engine.decisions import Field, Records, Turn
from duskfall.engine.disguise import Translation
from duskfall.engine.losses import with_losses
from duskfall.engine.onlooker import FinalSeat
from duskfall.engine.registry import GAMES
from duskfall.engine.speech import CHARACTERS_PER_WORD, one_line, worth
from duskfall.errors import InputError
from duskfall.web.pages import Json
from duskfall.web.replay import changes_of

_UNNAMED_GAME = "a game of hidden roles"
_LONGEST_COUNTED = 20_000


class Briefing:
    def __init__(self, protocol: Protocol) -> None:
        self._prompter = Prompter(protocol)
        self._templates = load_templates(protocol.game, protocol.edition, protocol.rules)
        self._onlooker = onlooker = GAMES.onlooker(protocol.game).under(protocol.game, protocol.settings["rules"])
        self._mask = protocol.disguise.mask if protocol.disguise else None
        self._evil_roles = self._masked([*onlooker.evil_roles])
        self.names: Json = {"game": protocol.game}
        """What replaces the names that other pages use."""
        if self._mask:
            self.names = {"game": _UNNAMED_GAME, "titles": {}, "endings": self._masked(onlooker.endings)}
        self.rules = self._prompter.rulebook
        self.asks_who_was_evil = not self._onlooker.ends_with_reveal

    def identity(self, state: State) -> Json:
        own = {key: state[key] for key in ("name", "role", "team", "players")}
        return {**self._masked(own), "text": self._templates.say("identity", **state)}

    def line(self, event: Observation) -> Json:
        """An event, with what it changes in the town, what it adds to the hard facts, and the claims that tell it."""
        read = {"changes": changes_of(self._onlooker, event), "reports": self._onlooker.reports(event)}
        line: Json = self._masked(event._asdict() | read)
        is_fact = event.kind in self._templates.source.get("facts", ())
        return line | {"fact": self._templates.say(f"facts.{event.kind}", **event._asdict()) if is_fact else None}

    def result(self, finale: Finale, people: Collection[int]) -> Json:
        """Who won and why, which all may know, and the secrets of the `seats`."""
        winner, reason, winners = finale.outcome
        final = [FinalSeat(*seat, seat.name in (winners or ())) for seat in finale.final]
        seats = [
            seat._asdict() | {"dealt": dealt.role, "human": place in people}
            for place, (seat, dealt) in enumerate(zip(final, finale.dealt, strict=True))
        ]
        return dict(self._masked({"ending": self._onlooker.ending(winner, reason, final)._asdict(), "seats": seats}))

    def replay(self, view: Json) -> Json:
        if not self._mask:
            return view
        game = view["game"] | {"game": _UNNAMED_GAME}
        masked = self._masked({key: part for key, part in view.items() if key != "true_names"} | {"game": game})
        return {**masked, "view": view["view"], "game": masked["game"] | {"game_id": game["game_id"]}}

    def turn(self, turn: Turn, lines: Sequence[Json]) -> Json:
        """`lines` are those that the person has been sent."""
        return {
            "number": turn.number,
            "identity": self.identity(turn.state),
            "situation": self._templates.say("state", asked=turn.decisions[0].kind, **turn.state),
            "shortcuts": [each for each in _shortcuts(turn.state, lines) if each["role"] not in self._evil_roles],
            "decisions": [
                {"task": self._prompter.task(each, turn.state), "options": [*map(self._option, self._offered(each))]}
                for each in turn.decisions
            ],
        }

    def read(self, turn: Turn, moves: object) -> list[Action]:
        """The checked moves, from a list of objects that are written as `calls.answer` is. Raises InputError."""
        with suppress(TypeError, KeyError, AttributeError):
            if isinstance(moves, list) and len(moves) == len(turn.decisions):
                return [*map(self._checked, turn.decisions, moves)]
        raise InputError('Send one move for each decision of the turn, such as [{"action": "pass"}].')

    def _checked(self, decision: Decision, move: Mapping[str, Any]) -> Action:
        """Speech that would lose anything is refused, so that the person can mend it."""
        decision = decision._replace(options=self._offered(decision))
        try:
            action, loss = with_losses(
                decision, Action(move["action"], {key: move[key] for key in move if key != "action"})
            )
        except IllegalAction as error:
            raise InputError(f"That move is not allowed. {error}") from None
        for field in decision.option(action.name).fields:
            if isinstance(field, Text) and field.name in action.args and field.overlong(move[field.name]):
                count = words_in(move[field.name])
                raise InputError(f"That counts as {count} words, which is too long for a limit of {field.max_words}.")
        if loss:
            raise InputError(f"That move is not allowed. {loss}")
        return action

    def _masked(self, value: Any) -> Any:
        return _translated(value, self._mask) if self._mask else value

    def _offered(self, decision: Decision) -> tuple[Option, ...]:
        return self._prompter.offered(decision.options)

    def _option(self, option: Option) -> Json:
        about = self._templates.source["moves"].get(option.name)
        return {"name": option.name, "about": about, "fields": [*map(self._field, option.fields)]}

    def _field(self, field: Field) -> Json:
        described = field._asdict() | {"type": type(field).__name__.lower()}
        if isinstance(field, Records):
            described["fields"] = [*map(self._field, field.fields)]
            del described["reportable"]
        return described | {"about": self._templates.source["fields"].get(field.name)}


def words_in(speech: str) -> int:
    """As the cap counts them: very long words, and scripts that have no spaces, go by their characters."""
    line = one_line(speech[:_LONGEST_COUNTED])
    return ceil(max(worth(line), len(line) / CHARACTERS_PER_WORD))


def _translated(value: Any, mask: Translation, is_data: bool = False) -> Any:
    """Keys too, since a browser is sent them. The `text` in an event's data is a player's own words."""
    if isinstance(value, Mapping):
        return {
            mask.text(key): part if is_data and key == "text" else _translated(part, mask, key == "data")
            for key, part in value.items()
        }
    return [_translated(part, mask) for part in value] if isinstance(value, list | tuple) else mask.value(value)


def _shortcuts(state: State, lines: Sequence[Json]) -> list[Json]:
    """The true claims that one tap makes: the player's role, and each thing that they were shown.

    The truth would give away anyone who was dealt, or has seen that they hold, a card that is not good. They get none.
    """
    changes = (change for line in lines for change in line.get("changes", ()))
    cards = (change for change in changes if change.get("place") == state["name"] and change["role"])
    if {state["team"], *(card["team"] for card in cards)} != {"good"}:
        return []
    return [{"role": state["role"]}, *(report for line in lines for report in line.get("reports", ()))]
