"""Every row of the table of quirks has a source, and its samples come out as the row says."""

from dataclasses import replace
from typing import get_args

import pytest
from aiohttp import web

from duskfall.actors.models import faults
from duskfall.actors.models.faults import Kind
from tests.fake_dialects import sse
from tests.fake_model import FakeModel, play
from tests.models.helpers import APIS, decide, end_with, once

ERRORS, FINISHES = faults.table()["errors"], faults.table()["finishes"]
BLAMED = {"moderated": "refusal", "garbled": "unparseable"}
OUTCOMES = {"done": "ok", "length": "cut_off", "refusal": "refusal", "garbled": "unparseable"}


def test_every_row_has_a_source_a_sample_and_no_unknown_field():
    for row in (*ERRORS, *FINISHES):
        assert row["source"].startswith("https://") and row["samples"], row
    for row in ERRORS:
        assert row.keys() <= {"name", "kind", "status", "code", "message", "source", "samples"}
        assert row["kind"] in get_args(Kind) and row.keys() & {"code", "message"}
    assert {row["means"] for row in FINISHES} == {*OUTCOMES, "outage"}


@pytest.mark.parametrize("streamed", [False, True], ids=["whole", "in-a-stream"])
@pytest.mark.parametrize(
    ("row", "sample"), [pytest.param(row, sample, id=row["name"]) for row in ERRORS for sample in row["samples"]]
)
async def test_a_reported_error_is_of_the_kind_that_its_row_says(row, sample, streamed, monkeypatch):
    matched, look_up = [], faults.error_row
    monkeypatch.setattr(
        "duskfall.actors.models.faults.error_row", lambda *error: matched.append(look_up(*error)) or matched[-1]
    )
    body = {"type": "error", "error": sample["error"]}
    response = sse([("error", body)]) if streamed else web.json_response(body, status=sample["status"])
    exchange = await decide(once(lambda _: response), api=sample.get("api", "chat"), stream=streamed, patience_s=0)
    assert matched == [row]
    if row["kind"] in BLAMED:
        assert exchange.outcomes == [BLAMED[row["kind"]], "ok"]
    else:
        assert (exchange.halt.error.kind, exchange.move) == (row["kind"], None)


@pytest.mark.parametrize(("means", "reason"), [(row["means"], each) for row in FINISHES for each in row["samples"]])
async def test_a_reported_finish_reason_means_what_its_row_says(means, reason):
    def answer(asked):
        return web.json_response(
            end_with(reason, FakeModel.dialects["chat"].reply(asked, replace(play(asked), written=8192)))
        )

    exchange = await decide(once(answer), patience_s=0)
    assert exchange.outcomes[0] == OUTCOMES.get(means, "provider_error")
    assert means != "outage" or exchange.halt.error.passing


@pytest.mark.parametrize("stream", [False, True])
@pytest.mark.parametrize("api", APIS)
async def test_a_finish_reason_that_no_row_knows_makes_no_move_even_from_a_legal_call(api, stream):
    def answer(asked):
        dialect = FakeModel.dialects[api]
        reply = end_with("house_rule_7", dialect.reply(asked, play(asked)))
        return sse(dialect.events(reply)) if stream else web.json_response(reply)

    exchange = await decide(answer, api=api, stream=stream)
    assert (exchange.outcomes, exchange.move, exchange.halt.error.kind) == (["provider_error"], None, "rejected")
    assert "house_rule_7" in str(exchange.halt) and exchange.rows[0]["cost_usd"] > 0
