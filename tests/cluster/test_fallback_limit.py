"""With no `max_fallback_rate`, a run pauses once a model's share of fallbacks is clearly above a tenth."""

import random

import pytest

from duskfall.actors.models.call_ledger import CallKey, CallRecord
from duskfall.cluster.ledger.call_counts import CallCounts
from duskfall.errors import Paused
from tests.actors.helpers import call, table
from tests.fake_model import FakeModel, play
from tests.harness import play_games
from tests.queries import rows


def decisions_until_a_pause(rate, seed, most=3000):
    counts, rng = CallCounts(None), random.Random(seed)
    for number in range(1, most):
        outcome = rng.choice(["illegal"] * 4 + ["cut_off"]) if rng.random() < rate else "ok"
        if excess := counts.add(CallKey("g", 0, number, "act", 0, 3), CallRecord("m", outcome, detail="Why.")):
            assert f"is {excess.outcome}. The last: Why." in excess.reason
            return number
    return None


@pytest.mark.parametrize(("rate", "latest"), [(0.9, 20), (0.3, 200), (0.15, 2500)])
def test_the_higher_the_share_the_sooner_the_pause(rate, latest):
    assert all(decisions_until_a_pause(rate, seed) <= latest for seed in range(10))


def test_a_share_under_a_tenth_plays_on():
    assert {decisions_until_a_pause(0.08, seed) for seed in range(10)} == {None}


@pytest.mark.system
@pytest.mark.parametrize(("mended", "limit"), [(True, None), (False, 0.9)])
async def test_nothing_is_rated_until_the_model_is_mended_or_its_share_is_accepted(tmp_path, mended, limit):
    def answer(asked):
        """One decision in three fails at every attempt."""
        fails = int(asked.digest, 16) % 3 == 0 or "The moves open to you now" in asked.user
        return call("dance") if fails and asked.body["model"] == "one" else play(asked)

    with FakeModel(answer) as model:
        # Many games' retries could come back together, as a streak, which pauses a run for another reason.
        config = table(model, matches=6) | {"concurrency": 1}
        with pytest.raises(Paused, match=r"clearly over 10%. The commonest cause, in \d+ of them, is illegal"):
            await play_games(config, tmp_path)
        assert not any(tmp_path.glob("games/*.parquet")) or not rows(tmp_path, "FROM decisions WHERE fallback")
        model.answer = play if mended else model.answer
        await play_games(config | {"max_fallback_rate": limit}, tmp_path)
    assert rows(tmp_path, "SELECT count(DISTINCT game_id), bool_or(fallback) FROM decisions") == [(12, not mended)]
