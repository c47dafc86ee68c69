"""The words that a model reads, as Jinja templates in YAML files.

Players' words are only ever values in a template, never part of one.
"""

import json
import re
from collections.abc import Mapping, Sequence
from functools import cache, lru_cache
from importlib.resources import files
from importlib.resources.abc import Traversable
from typing import Any

import yaml
from jinja2 import Environment, StrictUndefined, Template

from duskfall.engine import Settings, stable_hash
from duskfall.engine.disguise import Disguise
from duskfall.engine.editions import prompts_files
from duskfall.engine.registry import GAMES
from duskfall.engine.speech import room, visible
from duskfall.errors import InputError

_JINJA = Environment(undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True)
_JINJA.filters["names"] = lambda names: ", ".join(names) or "nobody"
_JINJA.globals["room"] = room

# Servers turn text such as <|im_start|> or [INST] into the control tokens that open a new turn.
# Some tokenizers read the wide and small forms of a bracket as the bracket.
_ALL_BUT_SIGNS = str.maketrans("[]\uff3b\uff3d\ufe47\ufe48\u3008\u3009\uff1c\uff1e\ufe64\ufe65", "()()()()<><>")
_TAG = re.compile(r"[<\u25c1](?=[\d.=-]*[A-Za-z/|_\uff5c\u2016])([\w/|:.=!'\"\uff5c\u2016\u2581-]*)[>\u25b7]", re.ASCII)
_MAY_OPEN_A_TAG = re.compile(r" ?([<\u25c1])(?![ =$\u00a3\u00a5\u20ac-]|\.?\d|$)")
_MARKUP = re.compile(r"[<\[\]]")
_WORD = re.compile(r"\w+")
_MOST_REPEATS = 512


def inert(text: str) -> str:
    """`text` as one line that no chat template can mistake for its own markup.

    Square brackets and those of a tag become round. A sign before a number is left alone, as in "<20%", and any other
    is set apart by spaces, as in "Ada < Boris".
    """
    if (text := visible(text)).isascii() and not _MARKUP.search(text):
        return text
    text = _TAG.sub(r"(\1)", text.translate(_ALL_BUT_SIGNS))
    return visible(_MAY_OPEN_A_TAG.sub(r" \1 ", text))


_JINJA.filters["inert"] = inert


class Templates:
    """Templates named by their path in a file, such as `decisions.vote`. A later file adds to an earlier one."""

    def __init__(
        self,
        sources: Sequence[Traversable | Mapping[str, Any]],
        values: Mapping[str, Any],
        disguise: Disguise | None = None,
    ) -> None:
        """Every template can use `values`, and can read the files' own contents as `book`.

        Under a `disguise`, it is given the invented names, and all that it gives out has them.
        """
        self.book: dict[str, Any] = {}
        for source in sources:
            sections = source if isinstance(source, Mapping) else _parsed(source.read_text(encoding="utf-8"))
            for section, value in sections.items():
                self.book[section] = self.book.get(section, {}) | value if isinstance(value, dict) else value
        self.source: dict[str, Any] = disguise.mask.value(self.book) if disguise else self.book
        self._disguise = disguise
        self._values = {**values, "book": self.book}
        self._compiled: dict[str, Template] = {}

    def say(self, path: str, /, **values: Any) -> str:
        if not (disguise := self._disguise):
            return self._render(path, values)
        return disguise.mask.text(self._render(disguise.reveal.text(path), disguise.reveal.data(values)))

    def words(self, path: str) -> list[str]:
        """The words in a template, among which is the name of every value that it reads."""
        return _WORD.findall(self._text(self._disguise.reveal.text(path) if self._disguise else path))

    def _text(self, path: str) -> str:
        section, _, entry = path.partition(".")
        return str(self.book[section][entry] if entry else self.book[section])

    def _render(self, path: str, values: Mapping[str, Any]) -> str:
        if path not in self._compiled:
            template = self._compiled[path] = _JINJA.from_string(self._text(path))
            template.globals = {**template.globals, **self._values}  # Jinja's own chain of maps is slow to copy.
        return self._compiled[path].render(values).strip()


class Repeats:
    """Says a template of JSON values, and renders it only if those that it reads are new."""

    def __init__(self, templates: Templates, **constants: Any) -> None:
        self._templates, self._constants = templates, constants
        self._words: dict[str, frozenset[str]] = {}
        self._said: dict[tuple[str, str], str] = {}

    def say(self, path: str, values: Mapping[str, Any]) -> str:
        if (words := self._words.get(path)) is None:
            words = self._words[path] = frozenset(self._templates.words(path))
        read = {name: value for name, value in values.items() if name in words}
        if (said := self._said.get(key := (path, repr(read)))) is None:
            if len(self._said) >= _MOST_REPEATS:
                self._said.clear()
            said = self._said[key] = self._templates.say(path, **(self._constants | read))
        return said


@cache
def _parsed(text: str) -> Mapping[str, Any]:
    return dict(yaml.safe_load(text))


def load_templates(game: str, edition: int, rules: Settings | None = None) -> Templates:
    """The wording that all games share in this edition, with the game's own under these rules, or its default ones."""
    return _load(game, edition, rules.model_dump_json() if rules else "{}")


@lru_cache(maxsize=64)
def _load(game: str, edition: int, rules_json: str) -> Templates:
    kind, names, own = GAMES[game], prompts_files(edition), GAMES.folder(game)
    if not any((own / name).is_file() for name in names):
        raise InputError(f"The game '{game}' has no prompts: {own / names[0]} is missing. Add it to its package data.")
    found = (folder / name for name in names for folder in (files("duskfall.engine"), own))
    sources = [_parsed(file.read_text(encoding="utf-8")) for file in found if file.is_file()]
    rules = kind.Rules.model_validate_json(rules_json)
    sources += [kind.prompt_sections(rules)] * any(source.get("sections_from_rules") for source in sources)
    return Templates(sources, kind.prompt_values, kind.disguise_of(rules))


def fingerprint(game: str, edition: int, rules: Settings | None = None) -> str:
    """Changes with any word of the game's prompts."""
    return f"{stable_hash(json.dumps(load_templates(game, edition, rules).book, sort_keys=True)):016x}"
