"""The manual's SQL runs, its commands and configs are valid, and its links lead somewhere."""

import re
import shlex
from contextlib import chdir
from dataclasses import replace
from functools import cache
from pathlib import Path

import jsonschema
import pytest
import yaml

import duskfall
from duskfall.cli import root
from duskfall.cli.paid import COMMANDS, BeforePaid
from duskfall.cli.setup import json_schema
from duskfall.config import userfile
from duskfall.config.models_file import ModelsFile
from duskfall.config.questions_file import QuestionsFile
from duskfall.config.tournament import load_config
from duskfall.engine.clocktower.scenario import Scenario
from duskfall.engine.clocktower.solver.position import Position
from tests.fake_model import FakeModel, play
from tests.harness import BOT, play_games

ROOT = Path(__file__).parents[2]
DOCS = {path: path.read_text(encoding="utf-8") for path in (ROOT / "README.md", *sorted(ROOT.glob("docs/*.md")))}
MANUAL = "\n#\n".join([*DOCS.values(), ""])
EXAMPLES = [*(path for path in sorted(ROOT.glob("examples/**/*.yaml")) if not {"kuberay", "toy_game"} & {*path.parts})]


def blocks(*languages):
    fence = re.compile(rf"```(?:{'|'.join(languages)})\n(.*?)```", re.DOTALL)
    return [
        pytest.param(text, id=f"{path.name}-{n}") for path in DOCS for n, text in enumerate(fence.findall(DOCS[path]))
    ]


def answer(asked):
    return replace(play(asked), reasoning="Let me think.")


async def every_kind_of_thing(root):
    with FakeModel(answer) as model:
        config = {"players": 7, "matches": 5, "probes": True, "rules": {"discussion_rounds": 1, "max_days": 4}}
        await play_games(config | {"entrants": [BOT, model.entrant()]}, root / "results/mine")
    duskfall.monitor(root / "results/mine")


@pytest.fixture(scope="module")
def db(corpus):
    with chdir(corpus.made(every_kind_of_thing)), duskfall.connect("results/mine") as connection:
        yield connection


@pytest.mark.system
@pytest.mark.parametrize("sql", blocks("sql"))
def test_every_query_finds_rows(db, sql):
    [(game_id,)] = db.sql("SELECT min(game_id) FROM games").fetchall()
    assert db.sql(sql.replace("GAME_ID", game_id)).fetchall()


def test_every_command_in_the_manual_parses():
    scripts = "\n".join(block.values[0] for block in blocks("sh", "bash")).replace("\\\n", " ")
    lines = re.findall(r"^(?:\.venv/bin/)?duskfall (.*?)(?: > \S+)?$", scripts, re.MULTILINE)
    assert len(lines) > 20
    for line in lines:
        name, *words = shlex.split(line, comments=True)
        command, parent = root.commands[name], root.make_context("duskfall", [name])
        if isinstance(command, BeforePaid):
            command = command.get_command(parent, words.pop(0) if words[0] in COMMANDS else "run")
        assert command.make_context(name, words, parent).params, line


def test_every_link_leads_to_a_file_and_a_heading():
    for page, text in DOCS.items():
        for name, _, anchor in (link.partition("#") for link in re.findall(r"\]\((?!https?:)([^)]+)\)", text)):
            target = (page.parent / name).resolve() if name else page
            assert target.exists(), f"{page.name}: {name}"
            headings = re.findall(r"^#+ (.*)", DOCS.get(target, ""), re.MULTILINE)
            assert not anchor or anchor in (re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings), (
                f"{page.name}: {anchor}"
            )


@cache
def editor(kind):
    jsonschema.Draft202012Validator.check_schema(json_schema(kind))
    return jsonschema.Draft202012Validator(json_schema(kind))


def check(path):
    """Duskfall loads the file, and the schema for editors agrees."""
    data = yaml.safe_load(path.read_text())
    if "seats" in data:
        return userfile.load(path, Position if "claims" in data else Scenario)
    if "questions" in data:
        editor("questions").validate(data)
        return userfile.load(path, QuestionsFile)
    editor("models" if "models" in data else "tournament").validate(data)
    return userfile.load(path, ModelsFile) if "models" in data else load_config(path)


@pytest.mark.parametrize("path", [*EXAMPLES, ROOT / "duskfall/cli/starter.yaml"], ids=lambda path: path.name)
def test_every_example_file_loads(path):
    assert check(path)


@pytest.mark.parametrize("text", blocks("yaml"))
def test_every_config_in_the_manual_loads(tmp_path, text):
    whole = re.search(r"^(seats|models|entrants|questions):", text, re.MULTILINE)
    (tmp_path / "t.yaml").write_text(
        text if whole else text + "entrants: [{name: a, bot: naive}, {name: b, bot: naive}]"
    )
    assert check(tmp_path / "t.yaml")


@pytest.mark.parametrize(
    "wrong", [{"rules": {"speeches": 3}}, {"game": "werewolf", "players": 15}, {"schedule": "swiss"}, {"macthes": 1}]
)
def test_the_schema_marks_a_mistake(wrong):
    with pytest.raises(jsonschema.ValidationError):
        editor("tournament").validate({"entrants": [BOT, BOT], **wrong})
