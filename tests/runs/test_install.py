"""Duskfall as users install it: outside the checkout, beside files of their own."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.runs.helpers import command

pytestmark = pytest.mark.system

ROOT = Path(__file__).parents[2]
EVERY_GAME = """
import duskfall

for game in ("trouble-brewing", "bad-moon-rising", "sects-and-violets", "werewolf", "one-night"):
    env = duskfall.Env(game, play="good", bots="heuristic")
    while env.pending:
        assert env.prompt(env.pending[0])["messages"]
        env.step([None for _ in env.pending])
    print(env.outcome is not None)
"""


def uv(*args, cwd):
    subprocess.run([sys.executable, "-m", "uv", *map(str, args), "--quiet"], cwd=cwd, check=True)


def files_in(package):
    return {
        Path(at, name).relative_to(package) for at, _, names in os.walk(package, followlinks=True) for name in names
    }


def test_make_installs_a_package_that_a_folder_of_its_name_does_not_hide(tmp_path):
    (tmp_path / "duskfall").mkdir()
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    found = [sys.executable, "-c", "import duskfall; print(duskfall.__file__)"]
    assert "__init__.py" in subprocess.check_output(found, cwd=tmp_path, env=environment, text=True)


def test_a_wheel_and_git_install_the_same_duskfall_which_runs_beside_the_users_own_modules(tmp_path):
    subprocess.run(["git", "clone", "--quiet", ROOT, tmp_path / "clone"], check=True)
    uv("build", "--out-dir", tmp_path / "dist", cwd=tmp_path / "clone")
    uv("venv", "--python", sys.executable, "env", cwd=tmp_path)
    install = ("pip", "install", "--python", "env/bin/python")
    uv(*install, *(tmp_path / "dist").glob("*.whl"), cwd=tmp_path)
    uv(*install, "--no-deps", "--target", "from-git", f"git+{(tmp_path / 'clone').as_uri()}", cwd=tmp_path)
    [from_wheel] = tmp_path.glob("env/lib/*/site-packages/duskfall")
    assert files_in(from_wheel) == files_in(tmp_path / "from-git/duskfall") == files_in(tmp_path / "clone/duskfall")

    work = tmp_path / "my study"
    work.mkdir()
    for module in ("analysis", "engine", "actors", "cluster", "jinja2"):
        (work / f"{module}.py").write_text("raise SystemExit('the wrong module was imported')\n")
    installed = {"program": [tmp_path / "env/bin/duskfall"], "cwd": work, "env": {"PYTHONDONTWRITEBYTECODE": ""}}
    command("init", **installed)
    assert "heuristic" in command("run", "duskfall.yaml", "--out", "results", **installed).stdout
    (work / "jinja2.py").unlink()
    played = subprocess.run([tmp_path / "env/bin/python", "-c", EVERY_GAME], cwd=work, check=True, capture_output=True)
    assert played.stdout.split() == [b"True"] * 5
