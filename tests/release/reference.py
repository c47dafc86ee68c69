"""Writes the manual's reference from the code. `make docs` runs this.

docs/reference.md is generated from `## Commands` on, out of each flag's help and each field's description.
Where no one value is the default, the description says "Default: ...", and the field's own is left out.

In docs/tables.md, edit the headings and each group's opening. What follows "### `NAME`" is generated.
A stored table is described in `analysis/store/schema.py`, a view at the head of its file, and a computed table after
`-- table: NAME` in `analysis/queries/`. The last two run to a bare `--`, and look like this:

    -- What a row is. A column, such as `speaker`, may be explained here.
    -- - `lies`, `lie_rate`: What they mean. A line may go on
    --   like this.
    -- - The rest: as in `claims`.

A column needs no line if the page's common columns or its group's opening have one, or if it is the `_low` or
`_high` of another.
"""

import json
import re
from collections import defaultdict
from pathlib import Path
from typing import Literal, get_args, get_origin

import click
from pydantic import BaseModel

from duskfall.actors.entrants import Entrant, Limits, OverseerEntrant, Price
from duskfall.analysis.store.schema import COMMON, TABLES
from duskfall.cli import root
from duskfall.cli.paid import BeforePaid
from duskfall.config.models_file import ModelsFile
from duskfall.config.questions_file import JudgeQuestion, QuestionsFile
from duskfall.config.schedule import Schedule
from duskfall.config.tournament import Config, load_config
from duskfall.engine.clocktower import scenario_file
from duskfall.engine.clocktower.solver import position
from duskfall.engine.editions import NEWEST
from tests.release.names import commands, tables

ROOT = Path(__file__).parents[2]
_TWO_BOTS = {"entrants": [{"name": name, "bot": "random"} for name in "ab"]}


def ticked(names):
    return ", ".join(f"`{name}`" for name in names)


def sentence(text, of):
    assert text, f"{of} needs a description"
    return text[0].upper() + text[1:] + "." * (not text.endswith("."))


def section(heading, opening, lines):
    return "\n\n".join(filter(None, [heading, opening, "\n".join(f"- {line}" for line in lines)])) + "\n\n"


# Commands


def spelt(flag):
    """A flag or an argument, as it is typed."""
    if isinstance(flag, click.Argument):
        return flag.metavar or flag.name.upper()
    return ", ".join(flag.opts) + f" {flag.metavar}" * bool(flag.metavar)


def flag_line(flag):
    default = flag.to_info_dict()["default"]
    shown = f" ({default})" if default and "default:" not in (flag.help or "") else ""
    choices = f" ({ticked(flag.type.choices)})" if isinstance(flag.type, click.Choice) else ""
    about, *rest = sentence(flag.help, spelt(flag)).removesuffix(".").partition(";")
    return f"`{spelt(flag)}`{shown}: {about}{choices}{''.join(rest)}."


def own_flags(command):
    if not isinstance(command, BeforePaid):
        return command.params
    run = root.commands["run"].params
    return [flag for flag in command.get_command(None, "run").params if flag_line(flag) not in map(flag_line, run)]


def command_sections():
    users = defaultdict(list)
    for name, command in commands().items():
        for flag in own_flags(command):
            users[flag_line(flag)].append(name)
    shared = [line for line, names in users.items() if len(names) > 2]
    meanings = defaultdict(list)
    for line in shared:
        earlier = meanings[line.partition(":")[0]]
        earlier.append(line.replace("`: ", f"` of {ticked(users[line])}: ", 1) if earlier else line)
    lines = [line for each in meanings.values() for line in each]
    yield section("## Commands", "Defaults are in brackets. Each command has `--help`, and several share these:", lines)
    for name, command in commands().items():
        usage = ["[COMMAND] ARGS..."] if isinstance(command, BeforePaid) else []
        for flag in own_flags(command):
            if flag.required or isinstance(flag, click.Argument) or flag_line(flag) in shared:
                word = spelt(flag) if flag.required or isinstance(flag, click.Argument) else flag.opts[0]
                usage.append(word if flag.required else f"[{word}]")
        about = sentence(command.help and command.help.partition("\n\n")[0], name)
        own = [line for line in map(flag_line, own_flags(command)) if line not in shared]
        yield section(f"**`{' '.join(['duskfall', name, *usage])}`** {about}", "", own)


# Keys


def played(game, edition=None):
    """What a file that sets nothing else really gets."""
    given = {"game": game, "schedule": "self-play", "entrants": [{"name": "a", "bot": "random"}]}
    return load_config(given | ({"edition": edition} if edition else {}))


def blocks():
    """Each block of keys: its heading, its model, and any instances with the newest edition's defaults and 2's."""

    def editions(game, part):
        found = [part(played(game, edition)) for edition in (None, 2)]
        return type(found[0]), *found

    for game in ("bad-moon-rising", "sects-and-violets"):
        assert played(game).rules == played("trouble-brewing").rules, f"{game} needs a section of its own"
    yield "The tournament file", Config, *(load_config(_TWO_BOTS | edition) for edition in ({}, {"edition": 2}))
    yield "An entrant", Entrant
    yield "An entrant's `price`", Price
    yield "An entrant's `limits`", Limits
    yield "An entrant's `overseer`", OverseerEntrant
    yield "The `schedule` block", Schedule
    yield "The `memory` block", *editions("trouble-brewing", lambda config: config.memory)
    yield "Clocktower's `rules`", *editions("trouble-brewing", lambda config: config.rules)
    yield "Clocktower's `rules.storyteller`", *editions("trouble-brewing", lambda config: config.rules.storyteller)
    yield "Werewolf's `rules`", *editions("werewolf", lambda config: config.rules)
    yield "One Night's `rules`", *editions("one-night", lambda config: config.rules)
    yield "The models file", ModelsFile
    yield "The questions file", QuestionsFile
    yield "A question", JudgeQuestion
    yield "The scenario file", scenario_file.Scenario
    yield "A scenario's move", scenario_file.Move
    yield "The position file", position.Position


def keys_of(model):
    return {key: model.model_fields[key] for key in model.model_json_schema()["properties"]}


def within(annotation):
    """A type, and all that it is made of."""
    return [annotation, *(each for part in get_args(annotation) for each in within(part))]


def inner_models(field):
    return [each for each in within(field.annotation) if isinstance(each, type) and issubclass(each, BaseModel)]


def inner_keys(field, listed):
    """The keys of blocks within this one that have no section, and so are its description's to name."""
    models = [model for model in inner_models(field) if model not in listed]
    return {
        name for model in models for key, each in keys_of(model).items() for name in (key, *inner_keys(each, listed))
    }


def value(given):
    if isinstance(given, BaseModel):
        return getattr(given, "kind", "")
    if isinstance(given, bool):
        return json.dumps(given)
    return f"{given:g}" if isinstance(given, int | float) else given if isinstance(given, str) else ""


def key_line(key, field, instances, listed):
    about = sentence(field.description, f"the key `{key}`")
    assert not (lacking := {each for each in inner_keys(field, listed) if not re.search(rf"\b{each}\b", about)}), (
        f"the description of `{key}` must name {lacking}"
    )
    values = [value(getattr(each, key)) for each in instances] or [value(field.default)]
    default = "required" if field.is_required() else "" if "Default:" in about else values[0]
    if values[-1] != values[0] and "Default:" not in about:
        default += f"; edition 2: {values[-1] or 'null'}"
    forms = [field.annotation, *get_args(field.annotation)]
    choices = [word for form in forms if get_origin(form) is Literal for word in get_args(form)]
    if any(isinstance(word, str) and f"`{word}`" not in about and word not in values for word in choices):
        about += f" One of {ticked(choices)}."
    return f"`{key}`{f' ({default})' * bool(default)}: {about}"


def key_sections():
    yield section("## Keys", f"Defaults are in brackets: edition {NEWEST}'s, and edition 2's where it differs.", [])
    found, first_in = list(blocks()), {}
    listed = {model for _, model, *_ in found}
    for heading, model, *instances in found:
        lines, repeated = [], defaultdict(list)
        for key, field in keys_of(model).items():
            if model is OverseerEntrant and key in Entrant.model_fields and key != "name":
                continue
            line = key_line(key, field, instances, listed)
            if first_in.setdefault(line, heading) != heading:
                repeated[first_in[line]].append(key)
            elif lines and lines[-1].endswith(line.removeprefix(f"`{key}")):
                lines[-1] = lines[-1].removesuffix(line.removeprefix(f"`{key}`")) + f", {line}"
            else:
                lines.append(line)
        lines += (
            f"{ticked(keys)}: As in {other[0].lower() + other[1:] if other.startswith('The ') else other}."
            for other, keys in repeated.items()
        )
        yield section(f"### {heading}", " ".join((model.__doc__ or "").split()), lines)


def reference_page(page):
    return (page.partition("## Commands\n")[0] + "".join([*command_sections(), *key_sections()])).rstrip() + "\n"


# Tables

_LINE = re.compile(r"^- ((?:`\w+`(?:, )?)+): (.*)", re.MULTILINE)
_REST = re.compile(r"\n- The rest: as in `(\w+)`\.")
_COMMENT = r"((?:-- .*\n)+)"


def named_by_lines(text):
    return [name for names, _ in _LINE.findall(text) for name in re.findall(r"\w+", names)]


def comments():
    """The description of each view and computed table, with each paragraph on one line."""
    found = {}
    for path in ROOT.glob("analysis/views/**/*.sql"):
        found[path.stem] = "".join(re.findall(rf"\A{_COMMENT}", path.read_text(encoding="utf-8")))
    for path in ROOT.glob("analysis/queries/*.sql"):
        found |= re.findall(rf"-- table: (\w+)\n{_COMMENT}", path.read_text(encoding="utf-8"))
    return {name: re.sub(r"\n(?!- ) *", " ", re.sub(r"(?m)^-- ", "", text).strip()) for name, text in found.items()}


def stored(name, first_in):
    """A stored table's description, in the form of a view's. `first_in` has where each column was first described."""
    lines = defaultdict(list)
    for column, (_, doc) in TABLES[name].items():
        if COMMON.get(column) != TABLES[name][column]:
            first = first_in.setdefault((column, doc), name)
            lines[sentence(doc, f"{name}.{column}") if first == name else f"As in `{first}`."].append(column)
    return "\n".join([f"*Stored.* {TABLES[name].doc}", *(f"- {ticked(each)}: {doc}" for doc, each in lines.items())])


def own_columns(name, texts):
    """Those that a table describes in its own way, or as another table does."""
    return {
        *named_by_lines(texts[name]),
        *(each for like in _REST.findall(texts[name]) for each in own_columns(like, texts)),
    }


def table_section(name, texts, common):
    """Names every column. Fails on one that is not described, or that is described but gone."""
    like, every = "".join(_REST.findall(texts[name])), tables()[name]
    row, *lines = _REST.sub("", texts[name]).split("\n")
    described = named_by_lines(texts[name])
    assert row, f"{name} needs a description"
    assert all(map(_LINE.fullmatch, lines)), f"{name}: start each line with its columns"
    assert not (gone := set(described) - set(every)), f"{name} has no column {gone}"

    def shown(names):
        return ", ".join(
            ticked([each, f"{each}_low", f"{each}_high"] if f"{each}_low" in every else [each]) for each in names
        )

    left = [
        each for each in every if each not in described and re.sub("_(low|high)$", "", each) not in {*every} - {each}
    ]
    in_row = [each for each in left if f"`{each}`" in row]
    plain = [each for each in left if each in set(common) - own_columns(name, texts) and each not in in_row]
    rest = [each for each in left if each not in in_row + plain]
    assert not (unknown := set(rest) - set(tables().get(like, ()))), f"{name}: describe {unknown}"
    lines = [f"{shown(named_by_lines(line))}: {_LINE.match(line)[2]}" for line in lines]
    lines += [f"{shown(rest)}: As in `{like}`."] * bool(rest)
    lines = [re.sub(r"(?<=As in )`(\w+)`", r"[`\1`](#\1)", line) for line in lines]
    lines = [shown(plain + in_row)] * bool(plain + in_row) + lines
    return section(f"### `{name}`", row, lines)


def tables_page(page):
    names, texts, first_in = re.findall(r"^### `(\w+)`$", page, re.MULTILINE), comments(), {}
    public = sorted(name for name in tables() if not name.startswith("fitted_"))
    assert sorted(names) == public, f"add or remove these headings in docs/tables.md: {set(names) ^ set(public)}"
    assert set(texts) <= set(public), f"these are described but gone: {set(texts) - set(public)}"
    texts = {name: stored(name, first_in) if name in TABLES else texts.get(name, "") for name in names}
    common = section("## Common columns", COMMON.doc, [f"`{name}`: {doc}" for name, (_, doc) in COMMON.items()])
    page = re.sub(r"(?ms)^## Common columns\n.*?(?=^In views)", lambda _: common, page)
    opening, shared, *groups = re.split(r"(?m)^(?=## )", page)
    parts = [opening, shared]
    for group in groups:
        parts.append(lead := group.partition("### ")[0])
        for name in re.findall(r"^### `(\w+)`$", group, re.MULTILINE):
            parts.append(table_section(name, texts, named_by_lines(shared + lead)))
    return "".join(parts).rstrip() + "\n"


PAGES = {ROOT / "docs/reference.md": reference_page, ROOT / "docs/tables.md": tables_page}

if __name__ == "__main__":
    for path, rewritten in PAGES.items():
        path.write_text(rewritten(path.read_text(encoding="utf-8")), encoding="utf-8")
