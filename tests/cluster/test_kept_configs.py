"""Results keep the config that made them."""

import json
from pathlib import Path

import pytest

from duskfall.cli import main
from duskfall.config.kept import in_full, keep_config
from duskfall.config.tournament import load_config
from tests.harness import BOT, Rig, play_games
from tests.queries import rows

EXAMPLES = sorted(path for path in (Path(__file__).parents[2] / "examples").glob("*.yaml") if path.stem != "questions")
COMPARE = {"kind": "compare", "side": "evil", "opponent": "a"}


def printed(folder, capsys, *more):
    assert main(["config", str(folder), *more]) == 0
    (folder / "again.yaml").write_text(capsys.readouterr().out)
    return folder / "again.yaml"


@pytest.mark.system
def test_every_example_is_printed_as_a_file_that_means_the_same(tmp_path, capsys):
    for example in EXAMPLES:
        keep_config(config := load_config(example), tmp_path)
        again = load_config(printed(tmp_path, capsys))
        assert (again.protocol.id, in_full(again)) == (config.protocol.id, in_full(config)), example
        assert [each.identity() for each in again.entrants] == [each.identity() for each in config.entrants]


def test_no_header_value_is_kept(tmp_path, capsys):
    headers = {"x-team": "secret-1", "x-pass": "secret-2 ${REST}", "x-named": "${NAMED}"}
    keep_config(load_config({"entrants": [BOT, {"name": "m", "model": "m", "headers": headers}]}), tmp_path)
    again = printed(tmp_path, capsys)
    assert "secret-" not in again.read_text()
    assert [*load_config(again).entrants[1].headers.values()] == ["${HEADER_X_TEAM}", "${HEADER_X_PASS}", "${NAMED}"]


async def test_each_change_of_config_is_kept_though_nothing_is_left_to_play(tmp_path, capsys):
    entrants = [{"name": name, "bot": "random"} for name in "abc"]
    for baseline in "bbcb":
        config = {"game": "werewolf", "matches": 1, "schedule": COMPARE | {"baseline": baseline}, "entrants": entrants}
        await play_games(config, tmp_path)
    kept = rows(tmp_path, "SELECT config_id, settings FROM configs ORDER BY run_at")
    assert [json.loads(settings)["schedule"]["baseline"] for _, settings in kept] == [*"bcb"]
    assert load_config(printed(tmp_path, capsys, kept[1][0])).schedule.baseline == "c"
    assert f"its other configs: {kept[1][0]}." in printed(tmp_path, capsys).read_text()
    async with Rig(printed(tmp_path, capsys), tmp_path) as rig:
        assert (rig.specs, rig.config.schedule.baseline) == ([], "b")


@pytest.mark.parametrize(("kept", "error"), [(False, "has kept no config"), (True, "no config with the id 'x'")])
def test_a_config_that_is_not_there_is_refused(tmp_path, capsys, kept, error):
    if kept:
        keep_config(load_config(EXAMPLES[0]), tmp_path)
    assert main(["config", str(tmp_path), "x"]) == 2
    assert error in capsys.readouterr().err
