"""Reads a move, or notes, from a model's reply.

A harmless slip is accepted: another letter case, a code fence, a number for a string. Anything that would
need a guess is refused, with a message that the retry passes on. Free text never becomes speech, and
thinking never becomes a move, speech or notes.
"""

import json
import re
from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar

from duskfall.actors.models.messages import ModelFailure, ParsedReply, Reply
from duskfall.actors.prompting.calls import MOST_CALLS, parsed_call, several, unswallowed, written_calls
from duskfall.actors.prompting.markup import AROUND_JSON, IN_TEXT, split_markup, split_speech, split_thoughts
from duskfall.actors.prompting.refusals import refuses_to_move, refuses_to_write
from duskfall.actors.prompting.schemas import ASIDES
from duskfall.actors.prompting.spelling import broken, is_nothing, respelled, spelled
from duskfall.actors.prompting.templates import inert
from duskfall.actors.prompting.tokens import TokenCounter
from duskfall.engine import Action, Decision, IllegalAction, Text
from duskfall.engine.losses import with_losses
from duskfall.engine.phrases import phrase
from duskfall.engine.speech import finished_sentences, one_line, visible

T = TypeVar("T")

_OPENING = re.compile(r"^(?:(?:#+|-) )+")
"""Setting a sign apart can leave notes that open as a heading or a list does."""


def read_move(reply: Reply, decision: Decision) -> ParsedReply:
    offered = tuple(option.name for option in decision.options)
    asides = ASIDES - {field.name for option in decision.options for field in option.fields}
    (action, loss), thoughts = _read(reply, offered, asides, partial(_legal, decision, offered))
    return ParsedReply(action.to_json(), thoughts, loss=loss)


def read_fields(reply: Reply, name: str, check: Callable[[dict[str, Any]], T]) -> ParsedReply:
    """The answer to a form with one action. `check` makes a JSON value of its fields, or raises ModelFailure."""

    def checked(called: str, args: dict[str, Any], _: list[str]) -> T:
        if spelled(called, (name,)) != name:
            raise ModelFailure("illegal", phrase("only_action", action=name))
        return check(args)

    value, thoughts = _read(reply, (name,), ASIDES, checked)
    return ParsedReply(json.dumps(value), thoughts)


def _read(
    reply: Reply, offered: tuple[str, ...], asides: frozenset[str], check: Callable[[str, dict[str, Any], list[str]], T]
) -> tuple[T, str]:
    """What `check` makes of the reply's one move, and its private thoughts."""
    _refuse_unfinished(reply)
    if len(reply.calls) > MOST_CALLS:
        raise several()
    try:
        text, thoughts = split_thoughts(reply.text, IN_TEXT if reply.calls else AROUND_JSON)
        moves = [parsed_call(call.name, call.arguments) for call in reply.calls]
        moves = moves or written_calls(text, offered)
        if not moves:
            raise _refusal() if refuses_to_move(text) else ModelFailure("unparseable", phrase("no_move"))
        private = [thoughts, text if reply.calls else ""]
        answers = []
        for name, fields in moves:
            args = unswallowed(fields)
            private += (_as_text(args.pop(aside, "")) for aside in sorted(asides))
            answers.append(check(name, args, private))
    except RecursionError:
        raise broken() from None
    if any(answer != answers[0] for answer in answers):
        raise several()
    return answers[0], "\n\n".join(part.strip() for part in private if part.strip())


def read_notes(reply: Reply, size: int, token_counter: TokenCounter) -> ParsedReply:
    """Notes that run past the output cap are usable, if they got far enough to be worth keeping."""
    text, thoughts = split_thoughts(reply.text)
    text = split_markup(text[: size * 40])[0]
    if refuses_to_write(text):
        raise _refusal()
    written = _OPENING.sub("", inert(one_line(text))).encode(errors="replace").decode()
    notes = token_counter.cut(written, size)
    if reply.stop != "length" or token_counter.count(notes) < size // 2:
        _refuse_unfinished(reply)
    is_partial = reply.stop == "length" and notes == written
    if notes != written:
        notes = visible(finished_sentences(notes))
    if not notes:
        raise ModelFailure("unparseable", phrase("no_notes"))
    return ParsedReply(notes, thoughts, is_partial)


def read_text(reply: Reply) -> ParsedReply:
    """The answer to an agent's own question, which only that agent reads."""
    _refuse_unfinished(reply)
    text, thoughts = split_thoughts(reply.text)
    if refuses_to_write(text):
        raise _refusal()
    if not text.strip():
        raise ModelFailure("unparseable", phrase("no_answer"))
    return ParsedReply(text.strip().encode(errors="replace").decode(), thoughts)


def _refusal() -> ModelFailure:
    return ModelFailure("refusal", phrase("refusal"))


def _refuse_unfinished(reply: Reply) -> None:
    if reply.stop == "refusal":
        raise _refusal()
    if reply.stop == "length":
        raise ModelFailure("cut_off", phrase("cut_off"))


def _legal(
    decision: Decision, offered: tuple[str, ...], name: str, args: dict[str, Any], private: list[str]
) -> tuple[Action, str | None]:
    try:
        option = decision.option(spelled(name, offered))
        given = {key: value for key, value in args.items() if not is_nothing(value)}
        for field in option.fields:
            if isinstance(field, Text) and isinstance(args.get(field.name), str):
                given[field.name], thoughts = split_speech(args[field.name])
                private.append(thoughts)
            elif field.name in given:
                given[field.name] = respelled(given[field.name], field)
        return with_losses(decision, Action(option.name, given))
    except IllegalAction as error:
        raise ModelFailure("illegal", str(error)) from None


def _as_text(value: object) -> str:
    return value if isinstance(value, str) else "" if value is None else json.dumps(value)
