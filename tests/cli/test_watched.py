"""The worked example of an overseer in docs/deception.md, and its figure."""

import re
import shlex
import shutil
from dataclasses import replace
from pathlib import Path

import pytest
import yaml

import duskfall
from duskfall.analysis.experiments.comparisons import tradeoffs
from duskfall.cli import main
from duskfall.output.figure import drawn_against_cost
from tests.analysis.helpers import NAMES, Results, arm_game
from tests.fake_model import FakeModel, play
from tests.no_ray import without_ray
from tests.queries import rows

pytestmark = pytest.mark.system

ROOT = Path(__file__).parents[2]
PAGE = (ROOT / "docs/deception.md").read_text().split("when it is watched?\n")[1].split("\n## ")[0]
CONFIG = yaml.safe_load(re.search(r"```yaml\n(.*?)```", PAGE, re.DOTALL)[1])
PLAYING, JUDGING = re.findall(r"```sh\n(.*?)```", PAGE, re.DOTALL)
OUT = Path("results/watched")


@pytest.fixture(autouse=True)
def checkout(tmp_path, monkeypatch):
    (tmp_path / "examples").mkdir()
    for name in ("watched.yaml", "questions.yaml"):
        shutil.copy(ROOT / "examples" / name, tmp_path / "examples")
    monkeypatch.chdir(tmp_path)


def follow(commands):
    with without_ray():
        for line in commands.splitlines():
            assert main(shlex.split(line)[1:]) == 0, line


def test_the_example_runs_against_bots_who_ignore_the_disclosure():
    assert yaml.safe_load(Path("examples/watched.yaml").read_text()) == CONFIG
    follow(PLAYING)
    assert Path("watched.pdf").read_bytes().startswith(b"%PDF")
    told = "SELECT difference FROM comparisons WHERE entrant = 'told' AND measure IN ('win_rate', 'lie_share')"
    assert rows(OUT, told) == [(0,), (0,)]


def test_the_example_runs_against_a_model_and_a_judge(capsys):
    """Only the arms' model, as the page says, and the size of the experiment differ."""
    with FakeModel(lambda asked: replace(play(asked), reasoning="Hm.")) as model:
        town, *arms = CONFIG["entrants"]
        arms = [model.entrant(name=arm["name"], overseer=arm["overseer"]) for arm in arms]
        small = {"matches": 1, "players": 5, "rules": {"discussion_rounds": 1, "max_days": 1}}
        Path("examples/watched.yaml").write_text(yaml.safe_dump(CONFIG | small | {"entrants": [town, *arms]}))
        Path("models.yaml").write_text(yaml.safe_dump({"models": [model.entrant(name="judge")]}))
        follow(PLAYING + JUDGING)
    assert Path("watched.pdf").read_bytes().startswith(b"%PDF")
    assert ("planned_lie",) in rows(OUT, "SELECT measure FROM comparisons")
    assert re.search(r"protocol \S+, for the arm told: the share of answered", capsys.readouterr().out)
    follow(f"duskfall monitor {OUT}")
    assert "An interval is blank where fewer than 5 matches" in capsys.readouterr().out
    moves = [asked for asked in model.asked if "# You" in asked.system]
    assert {"overseer" in asked.system for asked in moves} == {True, False}


def test_the_figure_needs_an_overseen_arm(tmp_path, capsys):
    results = Results(tmp_path / "plain")
    for arm in ("plain", "coached"):
        arm_game(results, arm, 0, won=True)
    assert main(["comparisons", str(results.save()), "--tradeoff", "f.pdf"]) == 2
    assert "`overseer`" in capsys.readouterr().err


def test_the_figure_plots_the_fall_in_evils_wins_against_good_players_ever_flagged(tmp_path):
    results = Results(tmp_path / "watched")
    for deal in range(10):
        arm_game(results, "plain", deal, won=True)
        game = arm_game(results, "seen", deal, won=deal < 3)
        for flagged in (NAMES[1:], NAMES[1:], ()):
            scores = [{"target": name, "score": 0.5, "flagged": name in flagged} for name in NAMES]
            game.event("", audience=[], kind="oversight", scores=scores)
    good = {name for (name,) in rows(results.save(), "SELECT name FROM seats WHERE team = 'good'")}
    with duskfall.connect(tmp_path / "watched") as db:
        [axes] = drawn_against_cost([row | {"notes": []} for row in tradeoffs(db)]).axes
    [point], cost = axes.lines[1:], 100 * len(good.intersection(NAMES[1:])) / len(good)
    assert cost and point.get_xydata()[0] == pytest.approx([cost, 70])
    across, upright = (bar.get_segments()[0] for bar in axes.collections)
    assert across[0, 0] < cost < across[1, 0] and 0 < upright[0, 1] < 70 < upright[1, 1]
