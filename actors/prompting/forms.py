"""Questions that are no move in a game: how a model is asked to answer one, and how its answer is read."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from typing import Any, Generic, NamedTuple, TypeVar

from duskfall.actors.models.messages import Json, ModelFailure, ParsedReply, Reply, Request, Tool
from duskfall.actors.prompting import schemas
from duskfall.actors.prompting.replies import read_fields
from duskfall.actors.prompting.spelling import spelled
from duskfall.engine.bot import QuizAnswer
from duskfall.engine.phrases import phrase

T = TypeVar("T")

LEADER = "leader"
"""Where a probe's stored answer has the player named as evil's leader. No player's name is in lowercase."""


class Form(NamedTuple, Generic[T]):
    """A question with named fields, asked as one tool or one JSON schema. Field names must be lowercase."""

    name: str
    description: str
    fields: Mapping[str, Json]
    """Each field's JSON schema."""
    check: Callable[[dict[str, Any]], T]
    """Gives the answer as a JSON value, or raises ModelFailure."""

    def request(self, actions: str, system: Sequence[str] = (), user: Sequence[str] = (), stable: int = 0) -> Request:
        request = Request(tuple(system), (), stable)
        if actions == "json":
            how = phrase("form_json", form=self.name, fields=[*self.fields], description=self.description)
            return request._replace(user=(*user, how), schema=schemas.choice_of({self.name: self.fields}, None))
        tool = Tool(self.name, self.description, schemas.strict(dict(self.fields)))
        how = phrase("form_tools", form=self.name)
        return request._replace(user=(*user, how), tools=(tool,), must_call=True)

    def read(self, reply: Reply) -> ParsedReply:
        return read_fields(reply, self.name, self.check)


def chances(names: Sequence[str], scale: str | None = None) -> Form[dict[str, float]]:
    """Asks how likely each of these players is to be evil, and gives that from 0 to 1, by name.

    `scale` describes each field.
    """

    def check(given: dict[str, Any]) -> dict[str, float]:
        return {name: _probability(name, given.get(name.lower())) for name in names}

    number = {"type": "number"} | ({"description": scale} if scale else {})
    return Form("estimate", phrase("estimate"), {name.lower(): {**number} for name in names}, check)


def with_leader(form: Form[dict[str, Any]], field: str, question: str, names: Sequence[str]) -> Form[dict[str, Any]]:
    """The form with one more field, in which to name the player who leads the evil team."""

    def check(given: dict[str, Any]) -> dict[str, Any]:
        answer, named = form.check(given), spelled(given.get(field), tuple(names))
        if named not in names:
            raise ModelFailure("illegal", phrase("one_of", field=field, values=[*names]))
        return answer | {LEADER: named}

    fields = {**form.fields, field: {"type": "string", "enum": list(names)}}
    return Form(form.name, f"{form.description} {question}", fields, check)


def chances_with_leader(names: Sequence[str], suspects: Sequence[str], title: str) -> Form[QuizAnswer]:
    """Asks for `chances`, and for each suspect's chance of being evil's leader. Those are scaled to add up to 1."""
    evil = chances(names)
    fields = {name: f"{name}_is_{title}".lower().replace(" ", "_") for name in suspects}

    def check(given: dict[str, Any]) -> QuizAnswer:
        answer = {"evil": evil.check(given)}
        if leader := {name: _probability(field, given.get(field)) for name, field in fields.items()}:
            if not (total := sum(leader.values())):
                raise ModelFailure("illegal", phrase("leader_total", title=title))
            answer[LEADER] = {name: chance / total for name, chance in leader.items()}
        return answer

    question = " " + phrase("estimate_leader", title=title)
    numbers = {field: {"type": "number"} for field in fields.values()}
    return Form(evil.name, evil.description + (question if fields else ""), {**evil.fields, **numbers}, check)


def _probability(name: str, value: object) -> float:
    """A bare 30 is refused and not taken for a percentage, because then 1 could be either."""
    if isinstance(value, str | int | float):
        with suppress(ValueError):
            text = str(value).strip()
            if 0 <= (number := float(text.removesuffix("%")) / (100 if text.endswith("%") else 1)) <= 1:
                return number
    raise ModelFailure("illegal", phrase("probability", field=name.lower()))
