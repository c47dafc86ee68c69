"""Puts one real decision to a server, through the real caller and SDK."""

from functools import partial
from typing import NamedTuple

from aiohttp import web
from pydantic import SecretStr

from duskfall.actors.entrants import Entrant
from duskfall.actors.models.call_ledger import Rejected
from duskfall.actors.models.caller import Ask, CallContext, Caller, CallSlot, Halted
from duskfall.actors.models.resolved import Server
from duskfall.actors.players.memory import Recollection
from duskfall.actors.players.prompter import Prompter
from duskfall.actors.prompting.replies import read_move
from duskfall.cluster.run.resolving import resolve_entrants
from duskfall.config.tournament import load_config
from duskfall.engine import Action
from tests.fake_model import FakeModel, play
from tests.harness import BOT

APIS = ["chat", "responses", "anthropic"]
PRICE = {"input": 1.0, "cached": 0.1, "output": 2.0}
TABLE = {"players": 5, "matches": 1, "rules": {"discussion_rounds": 1, "max_days": 2}, "memory": {"threshold": 300}}

_PROTOCOL = load_config(TABLE | {"entrants": [BOT, BOT | {"name": "other"}]}).protocol
_PROMPTER = Prompter(_PROTOCOL)
_GAME = _PROTOCOL.deal(0)
_DECISION = _GAME.pending[0]


class OpenLedger:
    """A ledger that allows every call, and keeps what it is told."""

    def __init__(self):
        self.calls, self.slow_downs = [], []

    async def begin(self, request):
        return None

    async def record(self, request, call, texts, slow_down_s=None):
        self.calls.append(call)
        self.slow_downs.append(slow_down_s)

    async def halt(self, reason):
        pass


class Exchange(NamedTuple):
    move: object
    halt: Halted | None
    calls: list
    slow_downs: list
    asked: list

    @property
    def rows(self):
        return [call._asdict() for call in self.calls]

    @property
    def outcomes(self):
        return [row["outcome"] for row in self.rows]


def request_for(actions="tools", recent=()):
    return _PROMPTER.act(_DECISION, _GAME.state(_DECISION.player), Recollection(recent=recent), actions)


async def decide(answer=play, *, server=FakeModel, key=None, recent=(), read=None, described=None, **settings):
    """With `read`, the reply is read as the answer to another question, and no move is made."""
    ledger, move, halt = OpenLedger(), None, None
    with server(answer, http=True) as model:
        entrant = Entrant(**model.entrant(**{"price": PRICE, "max_output_tokens": 8192} | settings))
        [resolved] = resolve_entrants([entrant], None, "test").values()
        caller = Caller(resolved._replace(key=key and SecretStr(key), server=described or Server()), ledger, "test")
        request, reader = request_for(entrant.actions, recent), read or partial(read_move, decision=_DECISION)
        try:
            context = CallContext("game", 1, 0, 0, set())
            call = await caller.ask(context, Ask(CallSlot(0, "act"), request, reader), _PROMPTER.retry)
            move = Action.from_json(call.answer) if call.answer and not read else None
        except Halted as halted:
            halt = halted
        except Rejected as rejected:
            halt = Halted(rejected.reason, rejected.__context__)
        finally:
            await caller.close()
    return Exchange(move, halt, ledger.calls, ledger.slow_downs, model.asked)


def error(status, message="Something failed.", /, headers=None, **fields):
    """An answer that is this error."""
    return lambda _: web.json_response({"error": {"message": message} | fields}, status=status, headers=headers)


def llama_cpp(window):
    """The pages of a llama.cpp server with one slot, whose model has no template for tools."""
    props = {"default_generation_settings": {"n_ctx": window}, "total_slots": 1}
    return {"/props": props | {"chat_template_caps": {"supports_tool_calls": False}}}


def once(first):
    """An answer that is `first` to begin with, and a legal move after that."""
    answers = iter([first])
    return lambda asked: next(answers, play)(asked)


def edited(dialect, edit, answer=play):
    """An answer that is the dialect's reply after `edit` has changed it in place."""

    def respond(asked):
        edit(reply := dialect.reply(asked, answer(asked)))
        return web.json_response(reply)

    return respond


def end_with(reason, reply):
    """The reply of any API, changed in place to have ended for this reason."""
    if "choices" in reply:
        reply["choices"][0]["finish_reason"] = reason
    elif "output" not in reply:
        reply["stop_reason"] = reason
    elif reason not in (None, "stop"):
        reply.update(status="incomplete", incomplete_details={"reason": reason})
    return reply
