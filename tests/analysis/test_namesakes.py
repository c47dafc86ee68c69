"""Entrants of one name in several folders."""

import json

import pytest

from duskfall.analysis.store.parts import annotate
from tests.analysis.helpers import START, Results, arm_game, command
from tests.queries import rows

SETTINGS = json.dumps({"model": "default"})


def lab(folder, host=None, machine=None, listed=(), **config):
    """`host` answered alpha's calls. `listed` is what the config says of alpha."""
    results = Results(folder)
    results.add("entrants", entrant="alpha", model="default", settings=SETTINGS)
    results.add("entrants", entrant="beta", bot="naive", settings='{"bot": "naive"}')
    results.game(f"{folder.name}-0", match_id=folder.name).call("Ada", host=host)
    results.game(f"{folder.name}-1", "beta", "alpha", match_id=folder.name)
    entrants = [{"name": "alpha", "base_url": host and f"http://{host}/v1", **dict(listed)}, {"name": "beta"}]
    settings = json.dumps({"entrants": entrants, **config})
    results.add("configs", config_id="c", protocol="p1", run_at=START, settings=settings, machine=machine)
    return results


def seated(folders):
    return rows(folders, "SELECT good, count(*) FROM games WHERE good <> 'beta' GROUP BY ALL ORDER BY 2, 1")


@pytest.mark.parametrize(
    ("one", "other", "pooled"),
    [
        ({"host": "gpu.lab-a.test"}, {"host": "gpu.lab-b.test"}, False),
        ({"host": "api.test", "machine": "1"}, {"host": "API.test", "machine": "2"}, True),
        ({"host": "localhost:8000", "machine": "1"}, {"host": "localhost:8000", "machine": "2"}, False),
        ({"host": "localhost:8000", "machine": "1"}, {"host": "localhost:8000", "machine": "1"}, True),
        ({"listed": {"provider": "openrouter"}}, {"listed": {"provider": "together"}}, False),
        ({"listed": {"base_url": "https://api.test/v1"}}, {"host": "api.test"}, True),
    ],
)
def test_they_are_pooled_only_if_one_provider_or_address_served_them(tmp_path, one, other, pooled):
    found = seated([lab(tmp_path / "a", **one).save(), lab(tmp_path / "b", **other).save()])
    assert [(name[:6], games) for name, games in found] == ([("alpha", 2)] if pooled else [("alpha@", 1)] * 2)


@pytest.mark.system
def test_an_alias_joins_them_and_a_folders_anchor_follows(tmp_path):
    folders = [lab(tmp_path / name, name, anchor="alpha=0").save() for name in "abc"]
    for folder, text in zip(folders, ("alpha: llama", "Alpha:\xa0\u201cllama\u201d\r\n", "# None yet."), strict=True):
        (folder / "aliases.yaml").write_text(text, encoding="utf-8")
    assert seated(folders) == [("alpha", 1), ("llama", 2)]
    assert rows(folders[:2], "SELECT anchor FROM fitted_pools") == [("llama",)]


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("alpah: x", "Did you mean 'alpha'"),
        ("alpha: beta", "both be 'beta'"),
        ("- a", "'key: value' lines"),
        ("alpha:", "line 1: write `NAME: ALIAS`"),
        ("alpha: x\nalpha: y", "line 2: 'alpha' already has the alias 'x'"),
        ("a: [", "line 1"),
    ],
)
def test_a_bad_alias_names_its_file(tmp_path, capsys, text, said):
    folders = [lab(tmp_path / name).save() for name in "ab"]
    (file := folders[1] / "aliases.yaml").write_text(text)
    error = command(capsys, "sql", *folders, "FROM games", status=2)
    assert str(file) in error and said in error


@pytest.mark.system
def test_a_comparison_keeps_its_baseline_when_that_is_renamed(tmp_path):
    results = lab(tmp_path / "a", "a", schedule={"side": "evil", "opponent": "judge", "baseline": "alpha"})
    for arm in ("alpha", "beta"):
        arm_game(results, arm, 0, won=True, baseline="beta")
    sql = "SELECT DISTINCT entrant, baseline[:6] FROM comparisons"
    assert rows([results.save(), lab(tmp_path / "b", "b").save()], sql) == [("beta", "alpha@")]


def test_reviewers_and_takers_of_a_quiz_are_told_apart_too(tmp_path):
    folders = [lab(tmp_path / name).save() for name in "ab"]
    for folder in folders:
        about = {"game_id": "a-0", "version": "1"}
        annotate(folder, "review_calls", [{"game_id": "a-0", "call_id": "c", "reviewer": "eye", "host": folder.name}])
        annotate(folder, "readings", [about | {"seq": 0, "reader": "eye", "claims": "[]"}])
        annotate(folder, "quiz_answers", [about | {"position_id": "p", "entrant": "eye", "target": "Ada"}])
    sql = "SELECT (SELECT count(DISTINCT reader) FROM readings), (SELECT count(DISTINCT entrant) FROM quiz_losses)"
    assert rows(folders, sql) == [(2, 2)]
