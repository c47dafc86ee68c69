"""A fork starts from exactly where its parent stood, and pays for nothing that came before."""

import random
import shutil
from collections import Counter
from pathlib import Path

import pytest

from duskfall.actors.prompting.tokens import load_vocabulary
from duskfall.analysis.store.database import reading
from duskfall.engine.registry import GAMES
from duskfall.errors import InputError, Paused
from tests.actors.helpers import table
from tests.fake_model import Answer, FakeModel, play
from tests.forks.helpers import arms, events, first_game, fork, planned
from tests.harness import Rig, play_games, script_for
from tests.queries import rows
from tests.release import edition_cases as cases

SHORT = {"trouble-brewing": {"discussion_rounds": 1, "max_days": 2}, "werewolf": {"speeches": 2, "max_days": 2}}
SHORT["one-night"] = {"speeches": 3}
SMALL = {"threshold": 150, "short_term": 20, "long_term": 20}
CALLS = "SELECT seat, decision, purpose, step, attempt, request_hash FROM calls WHERE game_id = '{}'"


def models(model, game, **more):
    return table(model, game=game, players=6, rules=SHORT.get(game, {}), memory=SMALL) | script_for(game) | more


def fitful(asked):
    """Plays, but gives nothing usable for some prompts, so that there are retries and fallbacks."""
    return Answer() if random.Random(asked.user.split("Your last answer")[0]).random() < 0.1 else play(asked)


def sample(parent):
    """The game's id, and a query for its first and last position of each kind of decision."""
    [(game_id,)] = rows(parent, "SELECT game_id FROM games")
    return game_id, "SELECT game_id, unnest([min(seq), max(seq)]) AS seq FROM decisions GROUP BY game_id, kind"


@pytest.mark.system
@pytest.mark.parametrize("game", GAMES)
async def test_an_unchanged_fork_of_bots_gives_the_parents_events(game, corpus, tmp_path):
    game_id, query = sample(parent := first_game(corpus, game))
    await fork(parent, query, out := tmp_path / "forks")
    transcripts = "SELECT DISTINCT list((kind, audience, text, data) ORDER BY seq) FROM events GROUP BY game_id"
    assert rows(out, transcripts) == rows(parent, transcripts)
    assert rows(out, "SELECT DISTINCT parent_id, arm, source FROM forks JOIN games USING (game_id)") == [
        (game_id, "control", "fork")
    ]


@pytest.mark.system
@pytest.mark.parametrize("game", GAMES)
async def test_an_unchanged_fork_of_models_sends_the_parents_later_requests_and_no_other(game, tmp_path):
    with FakeModel(fitful) as model:
        config = models(model, game, seed=2, max_fallback_rate=1)
        await play_games(config, parent := tmp_path / "parent", games=1)
        shutil.rmtree(parent / "ledger")
        game_id, query = sample(parent)
        model.asked.clear()
        await fork(parent, query, out := tmp_path / "forks", config)
    with reading([parent, out], "forks") as db:
        made = db.sql(CALLS.format(game_id)).fetchall()
        seqs = {
            (s, n): seq
            for s, n, seq in db.sql(f"SELECT seat, decision, seq FROM decisions WHERE game_id = '{game_id}'").fetchall()
        }
        assert db.sql(f"SELECT count(*) FROM calls WHERE game_id <> '{game_id}'").fetchall() == [(len(model.asked),)]
        for fork_id, at in db.sql("SELECT game_id, at_seq FROM forks").fetchall():
            sent = db.sql(CALLS.format(fork_id)).fetchall()
            assert len(sent) == len(set(sent)) and set(sent) <= set(made)
            assert {call for call in made if seqs[call[:2]] > at} <= set(sent)
            assert all(seqs[call[:2]] >= at for call in sent)
        assert len(db.sql("SELECT DISTINCT list(text ORDER BY seq) FROM events GROUP BY game_id").fetchall()) == 1


@pytest.mark.system
async def test_another_model_takes_a_seat_with_its_memory_and_is_sent_the_same_prompt(tmp_path):
    with FakeModel() as model:
        config = models(model, "trouble-brewing")
        await play_games(config, parent := tmp_path / "parent", games=1)
        [at] = rows(parent, "SELECT game_id, max(seq) FROM decisions WHERE kind = 'discuss' GROUP BY ALL")
        config["entrants"].append(model.entrant("third"))
        await fork(parent, at, out := tmp_path / "forks", config, seats={"Mover": "third"}, until="turn")
    asked = rows(
        out, "SELECT arm, entrant = 'third', purpose, user_prompt FROM prompts JOIN forks USING (game_id) ORDER BY arm"
    )
    [prompt] = {each[-1] for each in asked}
    assert [each[:3] for each in asked] == [("control", False, "act"), ("treatment", True, "act")]
    assert "# Your notes on earlier days" in prompt
    assert rows(out, "SELECT DISTINCT winner, reason FROM games") == [(None, "stopped")]


@pytest.mark.system
async def test_a_paused_fork_resumes_within_its_budget_and_repeats_no_call(tmp_path):
    with FakeModel() as model:
        config = models(model, "werewolf")
        for entrant in config["entrants"]:
            entrant |= {"price": {"input": 1, "output": 1}, "max_output_tokens": 100}
        await play_games(config, parent := tmp_path / "parent", games=1)
        [at] = rows(parent, "SELECT game_id, min(seq) FROM decisions WHERE kind = 'bid' GROUP BY ALL")
        model.asked.clear()
        with pytest.raises(Paused, match="budget"):
            await fork(parent, at, out := tmp_path / "forks", config | {"budget_usd": 0.02})
        assert model.asked
        await fork(parent, at, out, config)
    assert set(Counter(asked.digest for asked in model.asked).values()) == {1}
    assert events(out, arms(out)["control"]) == events(parent, at[0])


@pytest.mark.system
async def test_later_repeats_roll_anew_after_the_cut_and_both_arms_share_the_roll(corpus, tmp_path):
    parent = first_game(corpus, "trouble-brewing")
    [(game_id, seq, move)] = rows(
        parent,
        "SELECT game_id, seq, json_merge_patch(args, json_object('action', action))"
        " FROM decisions WHERE action = 'speak' ORDER BY seq LIMIT 1",
    )
    await fork(parent, (game_id, seq), out := tmp_path / "forks", move=move, repeat=2)
    async with Rig({}, out, fork=planned(parent, (game_id, seq), move=move, repeat=3)) as rig:
        assert len(await rig.play()) == 2
    played = [[events(out, each) for each in arms(out, repeat).values()] for repeat in range(3)]
    assert all(first == second and first[: seq + 1] == played[0][0][: seq + 1] for first, second in played)
    assert events(parent, game_id) == played[0][0] != played[1][0] != played[2][0]


@pytest.mark.system
@pytest.mark.parametrize("game", ["trouble-brewing", "werewolf"])
async def test_a_fork_can_stop_as_its_day_ends(game, corpus, tmp_path):
    parent = first_game(corpus, game)
    [(game_id, first, dusk)] = rows(
        parent, "SELECT game_id, min(seq), min(seq) FILTER (kind = 'day_end') FROM decisions GROUP BY ALL"
    )
    await fork(parent, (game_id, first), out := tmp_path / "forks", until="day")
    assert events(out, arms(out)["control"]) == events(parent, game_id)[:dusk]


@pytest.mark.system
@pytest.mark.parametrize("run", cases.RUNS[2])
async def test_a_game_that_a_release_played_is_forked_with_its_own_requests(run, tmp_path):
    parent = cases.EDITIONS / "2" / run / "finished"
    [at] = rows(
        parent,
        "SELECT game_id, quantile_disc(seq, 0.5) FROM calls JOIN decisions USING (game_id, seat, decision)"
        " GROUP BY ALL ORDER BY ALL LIMIT 1",
    )
    with FakeModel(cases.answer) as model:
        await fork(parent, at, tmp_path, cases.run_config(model, run), vocabulary=load_vocabulary("gpt2"))
    control = arms(tmp_path)["control"]
    assert events(tmp_path, control) == events(parent, at[0])
    # The hash also covers the cache key, which is no part of an edition.
    prompts = CALLS.replace("request_hash", "(system_texts, user_texts, request_text)::VARCHAR")
    assert set() < set(rows(tmp_path, prompts.format(control))) < set(rows(parent, prompts.format(at[0])))


def test_a_game_of_a_retired_edition_is_refused_with_the_way_forward():
    with pytest.raises(InputError, match=r"retired.*new folder"):
        planned(cases.EDITIONS / "1/werewolf-legal/finished", "SELECT game_id, seq FROM decisions LIMIT 1")


@pytest.mark.system
async def test_forks_that_a_release_paused_resume_without_paying_again(tmp_path):
    """The release's own command made the folder. Repeat 0 is done, and repeat 1 has 10 of its control's replies."""
    parent, at = cases.EDITIONS / "2/werewolf-legal/finished", ("f92a7b0eb0ec-b", 25)
    out = shutil.copytree(Path(__file__).with_name("paused-by-1.1.0"), tmp_path / "out")
    done = arms(out)
    with FakeModel(cases.answer) as model:
        config = cases.run_config(model, "werewolf-legal")
        await fork(parent, at, out, config, load_vocabulary("gpt2"), seats={"evil": "bot"}, until="day", repeat=2)
    assert arms(out) == done and rows(out, "SELECT count(*), count(DISTINCT fork_id) FROM forks") == [(4, 1)]
    later = "SELECT count(*) FROM calls JOIN forks USING (game_id) WHERE repeat = 1 AND outcome <> 'provider_error'"
    assert rows(out, later) == [(len(model.asked) + 10,)]


@pytest.mark.system
async def test_an_agents_earlier_calls_are_not_made_again(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(cases.EDITIONS.parents[2] / "examples/own_agent")
    with FakeModel() as model:
        config = models(model, "werewolf")
        config["entrants"][0]["agent"] = "my_agents:SecondThoughts"
        await play_games(config, parent := tmp_path / "parent", games=1)
        [at] = rows(parent, "SELECT game_id, max(seq) FROM decisions WHERE kind = 'bid' GROUP BY ALL")
        await fork(parent, at, out := tmp_path / "forks", config)
    control = arms(out)["control"]
    later = " AND purpose IN ('draft', 'ask', 'act')"
    later += f" AND (seat, decision) IN (SELECT (seat, decision) FROM decisions WHERE seq >= {at[1]})"
    assert events(out, control) == events(parent, at[0])
    assert sorted(rows(out, CALLS.format(control) + later)) == sorted(rows(parent, CALLS.format(at[0]) + later))
    assert rows(out, "FROM calls WHERE purpose = 'draft'")
