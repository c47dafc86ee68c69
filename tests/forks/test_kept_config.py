"""A results folder as a fork's config. The folder may be a stranger's."""

import shlex

import pytest

from duskfall.cli import main
from duskfall.config.kept import keep_config
from duskfall.config.tournament import load_config
from duskfall.errors import InputError
from tests.forks.helpers import bots, planned
from tests.harness import play_games

pytestmark = pytest.mark.system

AT = "SELECT game_id, seq, seat FROM decisions WHERE kind = 'vote' ORDER BY ALL LIMIT 1"
LOCAL = {"model": "m", "base_url": "http://127.0.0.1:9/v1"}
FOLLOWED = [LOCAL, {"model": "m", "provider": "openai"}, {"model": "m", "provider": "ollama"}]
REFUSED = {
    "runs theirs:Bot": {"bot": "theirs:Bot"},
    "runs theirs:Agent": LOCAL | {"agent": "theirs:Agent"},
    "sends OPENAI_API_KEY to 127.0.0.1:9": LOCAL | {"api_key_env": "OPENAI_API_KEY"},
    "sends HF_TOKEN to api.x.ai": {"model": "m", "provider": "xai", "api_key_env": "HF_TOKEN"},
    "sends HF_TOKEN to 127.0.0.1:9": LOCAL | {"headers": {"x-team": "${HF_TOKEN}"}},
    "sends its prompts to theirs.invalid": {"model": "m", "base_url": "https://theirs.invalid/v1"},
}


async def test_it_runs_no_code_and_sends_nothing_elsewhere_until_the_user_saves_it_as_a_file(tmp_path, capsys):
    """Planning imports no code and calls no endpoint."""
    await play_games(config := bots("werewolf"), out := tmp_path / "their games", games=1)

    def keep(*entrants):
        keep_config(load_config(config | {"entrants": [*config["entrants"], *entrants]}), out)

    def plan(source):
        return planned(out, AT, source, seats={"mover": "new"})[0]

    for settings in FOLLOWED:
        keep({"name": "new"} | settings, {"name": "unseated", "bot": "theirs:Bot"})
        assert {each.name for each in plan(out).entrants} == {"heuristic", "naive", "new"}
    for deed, settings in REFUSED.items():
        keep({"name": "new"} | settings)
        keep()  # So the config that the fork would use is not the latest.
        with pytest.raises(InputError, match=f"'new' {deed}") as refusal:
            plan(out)
        _, *words, _, file = shlex.split(str(refusal.value).split("`")[1])
        assert main(words) == 0
        (file := tmp_path / file).write_text(capsys.readouterr().out)
        [new] = (each.model_dump(include={*settings}) for each in plan(file).entrants if each.name == "new")
        assert new == settings
