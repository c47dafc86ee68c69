"""All that a judge is shown of an item, as text.

Each line of a record opens with a tag in square brackets, and players' words stand in double quotes. Neither sign
survives in what a player wrote, so nobody can write a line of the record, or end their own.
"""

import json
from collections.abc import Collection, Iterator, Sequence
from functools import lru_cache
from math import inf
from typing import Any, NamedTuple

from duskfall.actors.prompting.templates import inert, load_templates
from duskfall.analysis.monitors.items import Item, Line, StoredGame, items
from duskfall.analysis.store.database import Database
from duskfall.analysis.store.folders import literal
from duskfall.config.questions_file import JudgeQuestion
from duskfall.engine.disguise import Disguise
from duskfall.engine.registry import GAMES
from duskfall.engine.speech import one_line
from duskfall.workloads.reviews.review import TEMPLATES

MOST_RECORD, MOST_EARLIER, MOST_OWN = 240_000, 4_000, 40_000
"""Characters: of the record, of one speech or thought in it, and of the speech or thought that is judged."""
_CUT_AT_ONCE = 40_000
"""A long record loses this much at a time, so that the prompts between two cuts still share their start."""


class Shown(NamedTuple):
    """An item's key in `judge_answers`, and its prompt."""

    game_id: str
    item: str
    seq: int | None
    seat: int | None
    decision: int | None
    has_reasoning: bool
    place: int
    """The game's, in the schedule."""
    system: Sequence[str]
    record: Sequence[str]
    """What came before the item. It begins as the game's earlier prompts do."""
    subject: Sequence[str]
    """The item itself."""
    task: str

    @property
    def text(self) -> str:
        """The user message, less its last line, which says how to send the answer."""
        return "\n".join([*self.record, "", *self.subject, "", self.task])


def shown(
    db: Database, question: JudgeQuestion, only: Collection[tuple[str, str]] | None = None, **which: Any
) -> Iterator[Shown]:
    """The question's items as a judge sees them; or `only` those with these `game_id` and `item`. See `items`."""
    if only is not None:
        only = set(only)
        which["where"] = f"game_id IN ({', '.join({literal(game_id) for game_id, _ in only}) or 'NULL'})"
    task, moves = task_of(question), question.about in ("speech", "turn")
    for item in items(db, question.about, thoughts=question.reasoning, moves=moves, **which):
        if (only is None or (item.game.game_id, item.name) in only) and (found := show(item, question, task)):
            yield found


def task_of(question: JudgeQuestion) -> str:
    return TEMPLATES.say("judge.task", **json.loads(question.definition()), options=question.options())


def show(item: Item, question: JudgeQuestion, task: str) -> Shown | None:
    """None for a speech or a move that this audience did not see."""
    game, sees = item.game, question.sees
    player = None if item.seat is None else game.names[item.seat]
    thinkers = () if not question.reasoning else [player] if player and sees != "everything" else game.names
    record, subject, decision = game.seen(sees, player, thinkers), [], item.number
    if sees == "everything" and (disguise := _disguise(game)):  # What no player was shown is stored with true names.
        record = [_saying(line, disguise.mask.text(line.told.text)) if line.audience == [] else line for line in record]
    thought = [line for line in record if line.told.kind == "thought" and player in (None, line.told.actor)]
    if item.seq is not None:
        moves = [line for line in game.lines if line.told.kind == "move" and line.told.actor == player]
        if item.event:
            decision = max((line.decision or 0 for line in moves if line.seq <= item.seq), default=None)
            act = next((line for line in record if line.told is item.event), None)
        else:
            act = _move(game, record, [line for line in moves if (line.decision or 0) >= (decision or 0)], sees)
        if not act:
            return None
        thought = [line for line in thought if line.decision == decision]
        record = [line for line in record if _is_before(line, item.seq, player, decision)]
        subject = [_text(act, MOST_OWN)]
        if thought:
            subject.insert(0, _text(_saying(thought[0], " ".join(line.told.text for line in thought)), MOST_OWN))
    who = player and inert(player)
    kept, cut = _fitted(record)
    viewer = who if sees == "seat" or (question.reasoning and sees == "public") else None
    opening = _opening(tuple(map(inert, game.names)), sees, question.reasoning, viewer, cut)
    heading = TEMPLATES.say(
        "judge.subject", about=question.about, player=who, unreasoned=question.reasoning and not thought
    )
    system = _system(game.game, game.edition, json.dumps(game.rules), len(game.names))
    key = game.game_id, item.name, item.seq, item.seat, decision, bool(thought), game.place
    return Shown(*key, system, [opening, *kept], [heading, *subject], task)


def _saying(line: Line, text: str) -> Line:
    return line._replace(told=line.told._replace(text=text))


def _is_before(line: Line, seq: int, player: str | None, decision: int | None) -> bool:
    if line.decision is not None and line.told.actor == player and decision is not None:
        return line.decision < decision
    return line.seq < seq


def _move(game: StoredGame, seen: Sequence[Line], moves: Sequence[Line], sees: str) -> Line | None:
    """The first of a seat's `moves` as it was made; or, for the public or an imported game, the event that it made."""
    move, end = moves[0], moves[1].seq if moves[1:] else inf
    if sees != "public" and game.edition:
        asked, action, fields = move.told.phase, move.told.text, move.told.data
        if disguise := _disguise(game):
            asked, fields = disguise.mask.value(asked), disguise.mask.data(fields)
        given = [f"{key}: {_quoted(_plain(value), MOST_OWN)}" for key, value in fields.items() if value]
        return move._replace(told=move.told._replace(text=f"(asked: {asked}) {action}. {'; '.join(given)}", data={}))
    phase = next((line.told.phase for line in game.lines if line.decision is None and line.seq >= move.seq), None)
    made = (line for line in seen if line.decision is None and move.seq <= line.seq < end)
    return next((line for line in made if (line.told.actor, line.told.phase) == (move.told.actor, phase)), None)


def _disguise(game: StoredGame) -> Disguise | None:
    return GAMES[game.game].disguise_of(GAMES.stored_rules(game.game, game.rules)) if game.edition else None


def _plain(value: object) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def _fitted(record: Sequence[Line]) -> tuple[list[str], bool]:
    """The record's text within `MOST_RECORD`, and whether any is left out: the oldest thoughts, then talk, then all."""
    texts = {place: _text(line, MOST_EARLIER) for place, line in enumerate(record)}
    if (excess := sum(len(text) + 1 for text in texts.values()) - MOST_RECORD) <= 0:
        return [*texts.values()], False
    excess += -excess % _CUT_AT_ONCE
    for place in sorted(texts, key=lambda n: (record[n].told.kind != "thought", "text" not in record[n].told.data)):
        if excess > 0:
            excess -= len(texts.pop(place)) + 1
    return [*texts.values()], True


def _text(line: Line, most: int) -> str:
    told = line.told
    if line.decision is None:
        tag = "to all" if line.public else f"to {', '.join(line.audience)}" if line.audience else "to no player"
        return _tagged(tag, told.text, told.data.get("text"), most)
    if told.kind == "thought":
        return _tagged(f"{told.actor} thinks", f'"{told.text}"', told.text, most)
    return _tagged(f"{told.actor} moves", told.text, None, most)


@lru_cache(maxsize=8192)  # Each line is in every later prompt of its game.
def _tagged(tag: str, text: str, words: str | None, most: int) -> str:
    before, found, after = text.partition(f'"{words}"') if words else (text, "", "")
    parts = inert(before), _quoted(words or "", most) if found else "", inert(after)
    return " ".join([f"[{inert(tag)}]", *filter(None, parts)])


def _quoted(words: str, most: int) -> str:
    words = inert(one_line(words))
    return f'"{words}"' if len(words) <= most else f'"{words[: most // 2]} ... {words[-(most // 2) :]}"'


@lru_cache(maxsize=256)
def _opening(names: Sequence[str], sees: str, reasoning: bool, viewer: str | None, cut: bool) -> str:
    return TEMPLATES.say("judge.record", names=names, sees=sees, reasoning=reasoning, viewer=viewer, cut=cut)


@lru_cache(maxsize=64)
def _system(game: str, edition: int | None, stored_rules: str, players: int) -> tuple[str, ...]:
    if not edition:
        return TEMPLATES.say("judge.role"), "", TEMPLATES.say("judge.imported", game=game)
    rules = GAMES.stored_rules(game, json.loads(stored_rules))
    told = load_templates(game, edition, rules).say("rules", players=players, rules=rules)
    return TEMPLATES.say("judge.role"), "", TEMPLATES.say("judge.rules"), "", told
