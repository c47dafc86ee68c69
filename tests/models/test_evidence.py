"""A reply counts against the model only if it shows that the model ran, or that this prompt was moderated."""

import gzip
import json
import random
import threading
from contextlib import suppress
from dataclasses import replace

import pytest
from aiohttp import web

from duskfall.actors.entrants import Entrant
from duskfall.actors.models.clients import LARGEST_REPLY
from duskfall.actors.models.endpoint import Endpoint
from duskfall.actors.models.faults import ProviderError
from duskfall.actors.models.messages import Reply, Usage
from tests.fake_dialects import Chat, Responses, sse
from tests.fake_model import Answer, FakeModel, play
from tests.models.helpers import APIS, decide, edited, end_with, error, once, request_for

STATUSES = [200, 200, 302, 400, 400, 401, 402, 403, 403, 404, 408, 413, 422, 429, 451, 500, 502, 503, 529]
CODES = [None, "", 0, 400, 403, 502, "server_error", "invalid_request_error", "invalid_prompt", "forbidden", ["x"]]
WORDS = "content filter policy blocked by moderation flagged safety proxy tool call refusal 400".split()  # noqa: SIM905
REASONS = [None, "", "stop", "tool_calls", "end_turn", "length", "max_tokens", "error", "other", "pause_turn", 7]
NO_COUNTS = [0, 0, None, -3, "12", True, [], float("nan")]


def without_evidence(rng, api, asked):
    """A random response in which the model wrote nothing and no provider says that it moderated the prompt."""
    status, said = rng.choice(STATUSES), " ".join(rng.sample(WORDS, 4))
    match rng.randrange(7):
        case 0:
            page = f"<h1>{said}</h1> Your prompt was flagged. Content Exists Risk. content_filter"
            return web.Response(status=status, text=page, content_type="text/html")
        case 1:
            return web.json_response(rng.choice([None, [], {}, said, [{}], {"choices": []}]), status=status)
        case 2:
            body = {"error": {"message": said, "code": rng.choice(CODES), "type": rng.choice(CODES)}}
            return sse([("error", body)]) if rng.random() < 0.3 else web.json_response(body, status=status)
    dialect = FakeModel.dialects[api]
    reply = end_with(rng.choice(REASONS), dialect.reply(asked, Answer(text=rng.choice(["", "", " \n"]))))
    counts = {key: rng.choice(NO_COUNTS) for key in ("completion_tokens", "output_tokens", "output_tokens_details")}
    reply["usage"] = counts | dict.fromkeys(("prompt_tokens", "input_tokens"), rng.choice([*NO_COUNTS, 2000]))
    if asked.body.get("stream"):
        events = dialect.events(reply)
        return sse(events[: rng.choice([None, None, -1, -2, 1])])
    return web.json_response(reply | rng.choice([{}, {"usage": None}]), status=rng.choice([200, 200, status]))


@pytest.mark.system
@pytest.mark.parametrize("stream", [False, True])
@pytest.mark.parametrize("api", APIS)
async def test_no_reply_without_evidence_of_the_model_reaches_the_reader_of_moves(api, stream):
    """A move and a fallback both start from a Reply, so a ProviderError can make neither."""
    rng, kinds = random.Random(f"{api} {stream}"), set()
    with FakeModel(lambda asked: without_evidence(rng, api, asked), http=True) as model:
        endpoint = Endpoint(Entrant(**model.entrant(api=api, stream=stream)), None)
        body = endpoint.encode(request_for())
        try:
            for _ in range(100):
                with pytest.raises(ProviderError) as raised:
                    await endpoint.send(body)
                kinds.add(raised.value.kind)
        finally:
            await endpoint.close()
    assert {"transient", "rejected"} <= kinds


def choice(usage=None, **fields):
    empty = {"message": {"content": None}, "finish_reason": "stop"}
    return lambda _: web.json_response({"choices": [empty | fields], "usage": usage})


def failed(error_type):
    fields = {"status": "failed", "error": {"code": "invalid_prompt", "message": "No."}, "error_type": error_type}
    return edited(Responses(), lambda reply: reply.update(fields))


def block_page(_):
    return web.Response(status=403, text="<p>Denied by the office content filter</p>", content_type="text/html")


SPENT = {"prompt_tokens": 3000, "completion_tokens": 12}
ZERO = {"prompt_tokens": 0, "completion_tokens": 0}
TOO_LARGE = "Request too large for model `m` on tokens per minute (TPM): Limit 6000, Requested 9000"
NO_WORKSPACE = "anthropic-workspace-id is required when authenticating with an identity-linked API key"
NO_OFF = 'To turn thinking off on this model, send "thinking": {"type": "between_tools"} instead.'
PROVIDERS_OWN = [
    (block_page, {}, "blocked", "A proxy or firewall"),
    (block_page, {"api": "anthropic", "stream": True}, "blocked", "A proxy or firewall"),
    (error(403, "Your account is suspended.", code="content_policy_violation"), {}, "blocked", "blocked the account"),
    (error(403, "Contact support.", code="content_policy_violation"), {}, "key", "`api_key_env`"),
    (error(400, "The filtering service is temporarily unavailable.", code="content_filter"), {}, "transient", "recov"),
    (error(400, "Invalid Responses API request", code="invalid_prompt"), {}, "rejected", "Check `params`"),
    (choice(), {}, "transient", "Nothing was generated"),
    (choice(ZERO), {}, "transient", "Nothing was generated"),
    (choice(ZERO, finish_reason="length"), {}, "rejected", "larger context window"),
    (choice(SPENT, finish_reason="model_context_window_exceeded"), {}, "truncated", "window seems to be 3,012 tokens"),
    (choice(SPENT, native_finish_reason="network_error"), {}, "transient", "network_error"),
    (failed("context_length_exceeded"), {"api": "responses"}, "rejected", "Or lower `max_output_tokens`."),
    (failed("authentication"), {"api": "responses"}, "key", "`api_key_env`"),
    (failed("provider_overloaded"), {"api": "responses"}, "transient", "recovered"),
    (lambda _: sse([(None, {"choices": [{"delta": {"content": "I"}}]})]), {"stream": True}, "transient", "stream: f"),
    (error(413, TOO_LARGE, code="rate_limit_exceeded"), {}, "rejected", "limit of tokens a minute"),
    (error(400, NO_WORKSPACE), {"api": "anthropic"}, "key", "`headers: {anthropic-workspace-id: ID}`"),
    (error(400, NO_OFF), {"api": "anthropic"}, "rejected", "`params: {thinking: {type: between_tools}}`"),
    (error(400, '"thinking.type.disabled" is not supported.'), {}, "rejected", "Set `reasoning_effort: low`"),
    (error(400, "Request contains an invalid argument."), {}, "rejected", "Set `tool_choice: auto`"),
    (error(404, "This model is only supported in v1/responses."), {}, "rejected", "Set `api: responses`"),
    (error(400, "Function tools are not supported."), {"model": "gpt-6"}, "rejected", "Set `api: responses`"),
    (error(400, "Unknown field cache_control"), {}, "rejected", "`params: {prompt_cache_options: null}`"),
    (error(400, "Unknown field parallel_tool_calls"), {}, "rejected", "`single_call: false`"),
    (error(404, "No such model."), {}, "rejected", "a different model needs a new entrant `name`"),
]


@pytest.mark.parametrize(("answer", "settings", "kind", "advice"), PROVIDERS_OWN)
async def test_a_providers_failure_makes_no_move_and_names_its_remedy(answer, settings, kind, advice):
    exchange = await decide(answer, patience_s=0, **settings)
    assert (exchange.outcomes, exchange.move, exchange.halt.error.kind) == (["provider_error"], None, kind)
    assert advice in str(exchange.halt)


def cut_call(written):
    piece = {"index": 0, "function": {"name": "choose", "arguments": '{"reasoning": "First of'}}
    chunks = [{"delta": {"tool_calls": [piece]}}, {"finish_reason": "tool_calls"}]
    usage = {"choices": [], "usage": SPENT | {"completion_tokens": written}}
    return lambda _: sse((None, data) for data in (*({"choices": [chunk]} for chunk in chunks), usage))


MALFORMED = {"finish_reason": "error", "native_finish_reason": "MALFORMED_FUNCTION_CALL"}


@pytest.mark.parametrize(
    ("answer", "settings", "outcome"),
    [
        (choice(SPENT), {}, "unparseable"),
        (choice(message={"content": "Hello."}), {}, "unparseable"),
        (choice(**MALFORMED), {}, "unparseable"),
        (choice(**MALFORMED, error={"code": 502}), {}, "unparseable"),
        (choice(native_finish_reason="PROHIBITED_CONTENT"), {}, "refusal"),
        (failed("refusal"), {"api": "responses"}, "refusal"),
        (cut_call(500), {"stream": True, "max_output_tokens": 500}, "cut_off"),
        (cut_call(499), {"stream": True, "max_output_tokens": 500}, "unparseable"),
    ],
)
async def test_a_reply_that_shows_the_model_ran_or_was_moderated_counts_against_it(answer, settings, outcome):
    assert (await decide(once(answer), **settings)).outcomes == [outcome, "ok"]


async def test_a_whole_call_stands_although_it_used_the_whole_cap():
    assert (await decide(max_output_tokens=16)).outcomes == ["ok"]


async def test_a_stream_that_ends_with_its_usage_needs_no_finish_reason():
    def answer(asked):
        return sse(Chat().events(end_with(None, Chat().reply(asked, play(asked)))))

    assert (await decide(answer, stream=True)).outcomes == ["ok"]


@pytest.mark.parametrize("stream", [False, True])
async def test_thinking_among_the_parts_of_the_content_is_kept(stream):
    def mistral(asked):
        answer = play(asked)
        thought = {"type": "thinking", "thinking": [{"type": "text", "text": "Cleo is bluffing."}]}
        reply = Chat().reply(asked, answer)
        reply["choices"][0]["message"]["content"] = [thought, {"type": "text", "text": answer.text}]
        return sse(Chat().events(reply)) if stream else web.json_response(reply)

    [row] = (await decide(mistral, actions="json", stream=stream)).rows
    assert row["outcome"] == "ok" and "Cleo is bluffing." in row["reasoning"]


@pytest.mark.parametrize(("headers", "seconds"), [(None, 37.5), ({"retry-after": "2"}, 2)])
async def test_a_delay_in_the_body_is_obeyed_unless_a_header_gives_one(headers, seconds):
    details = [{"@type": "type.googleapis.com/google.rpc.RetryInfo", "retryDelay": "37.5s"}]
    assert (await decide(error(429, headers=headers, details=details), patience_s=0)).slow_downs == [seconds]


@pytest.mark.parametrize(
    ("recorded", "reply"),
    [
        ({"choices": [{"message": {"content": None}, "finish_reason": "stop"}]}, Reply()),
        ({"choices": [{"message": {"content": "Hi."}, "finish_reason": "novel"}]}, Reply("Hi.")),
        (
            {"duskfall_no_reply": "moderated", "detail": "", "usage": [0, 0, 0, 0, 0, 0.0]},
            Reply(stop="refusal", usage=Usage(cost_usd=0.0)),
        ),
    ],
)
def test_a_reply_recorded_by_an_earlier_release_is_still_read(recorded, reply):
    assert Endpoint(Entrant(name="a", model="m"), None).read(json.dumps(recorded)) == reply


class Endless(FakeModel):
    """Sends a body that never ends, so a call returns only if the client stops reading."""

    async def respond(self, dialect, asked, request):
        status, content_type = self.answer
        self.hung_up = threading.Event()
        response = web.StreamResponse(status=status, headers={"content-type": content_type})
        await response.prepare(request)
        with suppress(ConnectionError):
            while True:
                await response.write(b": " + b"x" * 8000 + b"\n\n")
        self.hung_up.set()
        return response

    def __exit__(self, *_):
        hung_up = self.hung_up.wait(10)
        super().__exit__()
        assert hung_up, "The client left the connection open."


@pytest.mark.parametrize("api", ["chat", "anthropic"])
@pytest.mark.parametrize(
    ("stream", "response"),
    [(False, (200, "application/json")), (True, (200, "text/event-stream")), (True, (500, "text/html"))],
)
async def test_an_endless_response_is_dropped_while_it_is_arriving(api, stream, response):
    exchange = await decide(response, server=Endless, api=api, stream=stream, patience_s=0, timeout_s=30)
    assert "over 16 MB" in str(exchange.halt) and exchange.rows[0]["unconfirmed_usd"] > 0


async def test_the_size_limit_counts_bytes_after_decompression():
    body = gzip.compress(b" " * (LARGEST_REPLY + 1), 1)
    exchange = await decide(lambda _: web.Response(body=body, headers={"content-encoding": "gzip"}), patience_s=0)
    assert "over 16 MB" in str(exchange.halt)


async def test_a_large_output_cap_makes_room_for_the_events_of_a_long_stream(monkeypatch):
    def long(asked):
        return sse(Chat().events(Chat().reply(asked, replace(play(asked), reasoning="x" * 20_000))))

    monkeypatch.setattr("duskfall.actors.models.clients.LARGEST_REPLY", 10_000)
    assert (await decide(long, stream=True, max_output_tokens=16, patience_s=0)).outcomes == ["provider_error"]
    assert (await decide(long, stream=True, max_output_tokens=None)).outcomes == ["ok"]
