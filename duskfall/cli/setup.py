"""The commands that help to write a config: `init` and `schema`."""

import json
import sys
from pathlib import Path
from typing import Any

import click

from duskfall.cli import flags
from duskfall.errors import InputError

KINDS = ("tournament", "models", "questions")


@click.command()
@click.argument("file", type=flags.PATH, default="duskfall.yaml", help="where to write; default: duskfall.yaml")
def init(file: Path) -> None:
    """Write a commented starter config."""
    starter = Path(__file__).with_name("starter.yaml").read_text(encoding="utf-8")
    try:
        with file.open("x", encoding="utf-8") as new:
            new.write(starter)
    except FileExistsError:
        raise InputError(f"{file} already exists. Name another file, or remove it first.") from None
    except OSError as error:
        raise InputError(f"Cannot write {file}: {error.strerror}. Name another file.") from None
    print(f"Wrote {file}. Play it with: duskfall run {file} --out results/mine", file=sys.stderr)


@click.command()
@click.argument("kind", type=flags.one_of(*KINDS), default=KINDS[0], help=f"which file; default: {KINDS[0]}")
def schema(kind: str) -> None:
    """Print a config file's JSON Schema, for an editor."""
    print(json.dumps(json_schema(kind), indent=2))


def json_schema(kind: str) -> dict[str, Any]:
    """It describes the tidy spelling. Duskfall itself also reads other letter case and stray spaces."""
    from duskfall.config.json_schema import tournament_schema
    from duskfall.config.models_file import ModelsFile
    from duskfall.config.questions_file import QuestionsFile

    files = {"models": ModelsFile.model_json_schema, "questions": QuestionsFile.model_json_schema}
    keys = files.get(kind, tournament_schema)()
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **keys}
