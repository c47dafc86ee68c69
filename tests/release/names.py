"""The names that a manual shows, and those that the product has, in the same words: "key rules.speeches"."""

import inspect
import re
import tempfile
from functools import cache
from importlib import import_module
from pathlib import Path

import duskfall
from duskfall.analysis.store.database import reading
from duskfall.cli import root
from duskfall.cli.paid import COMMANDS, BeforePaid
from duskfall.cli.setup import KINDS, json_schema
from duskfall.engine import Dice
from duskfall.engine.clocktower.scenario import Scenario
from duskfall.engine.clocktower.solver.position import Position
from duskfall.web.app import application
from duskfall.web.play.routes import PlayRoutes

_OTHER_FILES = {"scenario": Scenario, "position": Position}
_OF_OTHER_PROGRAMS = "# Providers"
"""On this page, a flag that follows no command is a model server's."""
_OBJECTS = {
    "env": duskfall.Env,
    "turn": duskfall.AgentTurn,
    "decision": duskfall.Decision,
    "event": duskfall.Observation,
    "dice": Dice,
}
"""The class of each object, by what the manual calls it."""


def commands():
    """Each command that `--help` lists."""
    return {name: command for name, command in root.commands.items() if not command.hidden}


def flags(command):
    found = commands()[command]
    forms = [found.get_command(None, name) for name in COMMANDS] if isinstance(found, BeforePaid) else [found]
    return {"--help", *(flag for form in forms for each in form.params for flag in each.opts if flag.startswith("-"))}


@cache
def routes():
    router = application(Path(), token="", routes=PlayRoutes(None, Path()).table()).router
    found = (f"{route.method} {route.resource.canonical}" for route in router.routes() if route.method != "HEAD")
    return [route for route in found if "/api/" in route]


@cache
def config_keys(kind):
    """Every key of a kind of file, as a tuple of the keys that lead to it."""
    whole = _OTHER_FILES[kind].model_json_schema() if kind in _OTHER_FILES else json_schema(kind)

    def walk(node, path):
        if isinstance(node, bool):
            return
        if "$ref" in node:
            yield from walk(whole["$defs"][node["$ref"].rpartition("/")[2]], path)
        cases = (case["then"] for case in node.get("allOf", ()))
        for part in (*node.get("anyOf", ()), *cases, node.get("items"), node.get("additionalProperties")):
            if isinstance(part, dict):
                yield from walk(part, path)
        for key, part in node.get("properties", {}).items():
            yield (*path, key)
            yield from walk(part, (*path, key))

    return set(walk(whole, ()))


@cache
def tables():
    """The type of each column of each table and view."""
    with tempfile.TemporaryDirectory() as empty, reading([Path(empty)], "SHOW TABLES", empty_ok=True) as db:
        found = db.sql("SELECT name, column_names, column_types FROM (SHOW ALL TABLES)").fetchall()
    return {table: dict(zip(names, types, strict=True)) for table, names, types in found}


@cache
def _listed():
    names = {f"route {route}" for route in routes()}
    for command in commands():
        names |= {
            f"command {command}",
            *(f"flag {each}{flag}" for flag in flags(command) for each in ("", f"{command} ")),
        }
    for kind in (*KINDS, *_OTHER_FILES):
        names |= {f"key {'.'.join(path[start:])}" for path in config_keys(kind) for start in range(len(path))}
    for table, columns in tables().items():
        names |= {f"table {table}", *(f"column {table}.{column}" for column in columns)}
    return names | {"flag --version"}


def exists(name):
    kind, _, rest = name.partition(" ")
    if kind != "python":
        return name in _listed()
    path, _, parameter = rest.removesuffix(")").partition("(")
    start, *members = path.split(".")
    thing = _OBJECTS.get(start, duskfall)
    for member in members:
        if hasattr(thing, member):
            thing = getattr(thing, member)
        elif inspect.ismodule(thing):
            try:
                thing = import_module(f"{thing.__name__}.{member}")
            except ModuleNotFoundError:
                return False
        else:  # a class's own attribute, or a member of a property's value
            return not inspect.isclass(thing) or f"self.{member}" in inspect.getsource(thing)
    parameters = inspect.signature(thing).parameters if parameter else {}
    return (
        not parameter or parameter in parameters or any(each.kind is each.VAR_KEYWORD for each in parameters.values())
    )


def shown(page):
    """The names on one page of a manual."""
    fence = re.compile(r"^```(\w*)\n(.*?)^```", re.MULTILINE | re.DOTALL)
    prose = fence.sub("", page)
    scripts = "\n".join(text for language, text in fence.findall(page) if language in ("sh", "bash"))
    spans = [" ".join(span.split()) for span in re.findall(r"`([^`]+)`", prose)]
    for line in (*spans, *scripts.replace("\\\n", " ").splitlines()):
        if found := re.match(r"(?:\.venv/bin/)?duskfall ([a-z][a-z-]*)([^#|]*)", line):
            yield f"command {found[1]}"
            yield from (f"flag {found[1]} {flag}" for flag in re.findall(r"(?<= )--[a-z][a-z-]*", found[2]))
        elif (found := re.match(r"--[a-z][a-z-]*", line)) and not page.startswith(_OF_OTHER_PROGRAMS):
            yield f"flag {found[0]}"
        elif re.fullmatch(r"(GET|POST) /\S*api/\S+", line):
            yield f"route {line}"
    for code in (*spans, *(text for language, text in fence.findall(page) if language == "python")):
        yield from _python(code)
    for section in re.split(r"^#+ ", prose, flags=re.MULTILINE):
        yield from _tabled(section)
    yield from (f"key {name}" for name in _leading(prose.partition("\n## Keys\n")[2]))
    if page.startswith("# Tables and views"):
        for table, section in re.findall(r"^### `(\w+)`\n(.*?)(?=^#|\Z)", prose, re.M | re.S):
            yield from (f"table {table}", *(f"column {table}.{name}" for name in _leading(section)))


def _leading(text):
    """The names that open the items of a list."""
    return re.findall(r"\w+", " ".join(re.findall(r"(?m)^- ((?:`\w+`(?:, )?)+)", text)))


def _python(code):
    for module, names in re.findall(r"from (duskfall[\w.]*) import ([\w, ]+)", code):
        yield from (f"python {module}.{name}" for name in names.replace(",", " ").split())
    roots = "|".join(["duskfall", *_OBJECTS])
    for path, arguments in re.findall(rf"(?<![\w/=-])((?:{roots})(?:\.\w+)+)(?:\(([^()]*))?", code):
        if not re.search(r"\.(yaml|json|py)$", path):
            yield f"python {path}"
            by_name = re.findall(r"(?:^|\s)(\w+)=", arguments) + re.findall(r"\w+", arguments.partition("*, ")[2])
            yield from (f"python {path}({name})" for name in by_name)


def _tabled(section):
    """What the first column names, in tables of keys, of columns and of an object's members."""
    table = re.match(r"`(\w+)`\n", section)
    for head, rows in re.findall(r"^\| (.*)\n\|[-|]+\n((?:\|.*\n)+)", section, re.MULTILINE):
        cells = " ".join(re.findall(r"^\| (`.*?) \|", rows, re.MULTILINE))
        names = re.findall(r"`([\w.]+)[`(]", cells)
        if re.match(r"Key\b.*\| (Default|Kind) \|", head):
            yield from (f"key {name}" for name in names)
        elif table and head.startswith("Column |"):
            yield from (f"table {table[1]}", *(f"column {table[1]}.{name}" for name in names))
        elif head.startswith("On `turn` |"):
            yield from (f"python turn.{name}" for name in names)
        elif head.startswith("Name | Gives |"):
            yield from (f"python env.{name}" for name in names if "." not in name)
