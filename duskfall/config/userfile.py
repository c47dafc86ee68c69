"""Reads what a user wrote, as a YAML file or a Python dict, into a pydantic model.

PyYAML gives each value's text and line, and the model's JSON schema says what the text is, since only the model can
tell whether `no` or `3.10` is a name. A value with two plausible meanings is refused, and pydantic judges the rest.
Every failure is an InputError, and none repeats a possible API key.
"""

import os
import re
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from decimal import Decimal
from functools import cache, partial
from pathlib import Path
from typing import Any, TypeVar, cast
from unicodedata import normalize

from pydantic import BaseModel, ValidationError
from yaml import MappingNode, Node, ScalarNode, SequenceNode

from duskfall.config.named_files import read_json
from duskfall.errors import InputError, suggest
from duskfall.written_secrets import looks_secret
from duskfall.yaml_file import HIDDEN, MOST_DEPTH, TOO_DEEP, document, is_blank, line_of, scalar_text

M = TypeVar("M", bound=BaseModel)
Schema = Mapping[str, Any]
KeyPath = tuple[Any, ...]

_MOST_VALUES, _MOST_PROBLEMS = 20_000, 12
_NUMBER = re.compile(r"[-+]?(\d+(_\d+)*(\.\d*)?|\.\d+)(e[-+]?\d{1,2})?", re.ASCII)
_TRUTH = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}
_TOO_MANY = f"It holds more than {_MOST_VALUES:,} values, counting what aliases repeat. Shorten it."
_NO_COMMAS = "Write a number without commas, and its decimals after a point: 1000, 0.25. Put text in quotes."


def load(path: Path, model: type[M] | Callable[[Mapping[str, Any]], type[M]]) -> M:
    """The file as a `model`. A callable picks the model from the top-level data, whose keys are lowercased."""
    path = Path(os.path.expanduser(path))  # noqa: PTH111 (pathlib's raises on "~nobody")
    if not (root := document(path)).value:
        raise InputError(f"{path}: It is empty, or holds no settings. Write 'key: value' lines.")
    return validate(root, model, str(path), path.parent)


def validate(
    data: Mapping[str, Any] | Node,
    model: type[M] | Callable[[Mapping[str, Any]], type[M]],
    source: str,
    folder: Path = Path(),
) -> M:
    """Like `load`. Errors call the data `source`, and validators find their `folder` in the context."""
    context = {"folder": folder, "read_json": partial(read_json, folder=folder), "warn": partial(_warn, source)}
    reading = _Reading(data, {}, source)
    try:
        if not isinstance(model, type):
            model = model({str(key).strip().lower(): value for key, value in reading.data.items()})
        reading = _Reading(data, _schema_of(model), source)
        if not reading.problems:
            return cast(type[M], model).model_validate(reading.data, context=context)
    except ValidationError as error:
        reading.problems = dict(reading.explain(error))
    except ValueError as error:
        reading.problems = {(): str(error)}
    # This is raised outside the handlers, because a chained exception would carry the user's values along.
    raise InputError(reading.report())


@cache  # A command may read its file more than once.
def _warn(source: str, message: str) -> None:
    sys.stderr.write(f"Warning: {source}: {message}\n")


def spelling(word: object, valid: Iterable[str]) -> str | None:
    """The one of `valid` that `word` is, letter case, spaces, hyphens and underscores aside."""
    if word in (valid := [*valid]):
        return str(word)
    matches = [candidate for candidate in valid if _fold(candidate) == _fold(word)]
    return matches[0] if len(matches) == 1 else None


def _fold(word: object) -> str:
    return re.sub(r"[\s_\u2010-\u2015-]", "", normalize("NFKC", str(word))).casefold()


@cache
def _schema_of(model: type[BaseModel]) -> Schema:
    return model.model_json_schema()


class _Reading:
    """One walk over a document: its `data` for the model, and the `problems` met on the way, by key path."""

    def __init__(self, root: object, schema: Schema, source: str) -> None:
        self._definitions, self._source, self._size = schema.get("$defs", {}), source, 0
        self._lines: dict[KeyPath, int] = {}
        self._keys: dict[KeyPath, list[str]] = {}
        self._texts: list[tuple[KeyPath, object]] = []
        self.problems: dict[KeyPath, str] = {}
        self.data: dict[Any, Any] = self._read(_node(root), self._forms(schema), (), 0, 0)

    def _forms(self, schema: object) -> list[Schema]:
        """The alternatives that a schema allows, of which one at most is a block and one a list. `{}` allows all."""
        if not isinstance(schema, Mapping):
            return [{}]
        if "$ref" in schema:
            return self._forms(self._definitions[schema["$ref"].rpartition("/")[2]])
        return [form for option in schema.get("anyOf", ()) for form in self._forms(option)] or [schema]

    def _read(self, node: Node, forms: list[Schema], path: KeyPath, line: int, depth: int) -> Any:
        # Long text counts by its length, or aliases could fill memory.
        self._size += 1 + (len(node.value) // 100 if isinstance(node.value, str) else 0)
        if depth > MOST_DEPTH or self._size > _MOST_VALUES:
            raise InputError(f"{self._place(line)}: {TOO_DEEP if depth > MOST_DEPTH else _TOO_MANY}")
        self._lines.setdefault(path, line)
        if node.tag not in ("", "tag:yaml.org,2002:str"):
            self.problems[path] = "YAML tags (!) are not read. Remove the tag, or put the value in quotes."
        if isinstance(node, MappingNode):
            return self._block(node, _form(forms, "object"), path, depth + 1)
        if isinstance(node, SequenceNode):
            each, items = self._forms(_form(forms, "array").get("items")), enumerate(map(_node, node.value))
            return [self._read(item, each, (*path, index), line_of(item), depth + 1) for index, item in items]
        if is_blank(node) and (kinds := {form.get("type") for form in forms}) in ({"object"}, {"array"}):
            return {} if "object" in kinds else []
        text, bare = scalar_text(node)
        self._texts.append((path, text))
        try:
            return _scalar(text, bare, forms)
        except ValueError as error:
            self.problems[path] = str(error)

    def _block(self, block: MappingNode, form: Schema, path: KeyPath, depth: int) -> dict[Any, Any]:
        fields, data, seen, merges = form.get("properties", {}), {}, set[Any](), list[Node]()
        self._keys[path] = [*fields, *_choices(self._forms(form.get("propertyNames")))]
        for name, node in (map(_node, pair) for pair in block.value):
            if not isinstance(name, ScalarNode):
                self.problems[path] = "A key must be plain text. Put quotes round text in brackets."
                continue
            key, bare = scalar_text(name)
            if bare and key == "<<":
                merges += node.value if isinstance(node, SequenceNode) else [node]
                continue
            self._texts.append(((), key))
            key = spelling(key, self._keys[path]) or key
            allowed = self._forms(fields.get(key, form.get("additionalProperties")))
            data[key] = self._read(node, allowed, (*path, key), line_of(name), depth)
            if key in seen:
                self._lines[*path, key], self.problems[*path, key] = line_of(name), "This key is given twice. Keep one."
            elif block.flow_style and seen and is_blank(node) and not node.value and re.fullmatch(r"[\d.]+", key):
                self.problems[*path, key] = _NO_COMMAS  # YAML reads `{cost: 0,25}` as `cost: 0` and a key `25`.
            elif is_blank(node) and data[key] in ({}, []) and key in fields.keys() - form.get("required", ()):
                del data[key]
            seen.add(key)
        for source in merges:
            if isinstance(source, MappingNode):
                merged = self._read(source, [form], path, line_of(source), depth)
                data |= {key: value for key, value in merged.items() if key not in seen and key not in data}
            else:
                self.problems[path] = "'<<' merges blocks of settings. Write it as '<<: *anchor'."
        return data

    def explain(self, error: ValidationError) -> Iterator[tuple[KeyPath, str]]:
        """Pydantic complains for every member of a union, so this keeps the most specific complaint of each value."""
        found: dict[KeyPath, Any] = {}
        for detail in sorted(error.errors(), key=lambda detail: detail["type"].endswith(("_type", "literal_error"))):
            path: KeyPath = ()
            for part in detail["loc"]:
                # A part that is not in the document is pydantic's label for a member of a union.
                path = (*path, part) if (*path, part) in self._lines else path
            found.setdefault(path, detail)
        outer = {path[:end] for path in found for end in range(len(path))}
        return (self._advice(path, detail) for path, detail in found.items() if path not in outer)

    def _advice(self, path: KeyPath, detail: Mapping[str, Any]) -> tuple[KeyPath, str]:
        kind = detail["type"]
        if kind == "missing":
            return path, f"Add the key '{detail['loc'][-1]}', which is required."
        if kind in ("value_error", "assertion_error"):
            # A message that opens with a key path below its model, as in `play[0].day: ...`, gets that line.
            opening, _, rest = (message := str(detail["ctx"]["error"])).partition(": ")
            parts = [int(index) if index else key for index, key in re.findall(r"\[(\d{1,6})\]|([^.\[]+)", opening)]
            return ((*path, *parts), rest) if rest and (*path, *parts) in self._lines else (path, message)
        if kind == "extra_forbidden" and path[:-1] in self._keys:
            return path, f"Unknown key. {_advice_on_key(str(path[-1]), self._keys[path[:-1]])}"
        if kind == "literal_error" and (words := re.findall("'(.+?)'", detail["ctx"]["expected"])):
            return path, f"This is not one of the choices. {suggest(str(detail['input']), words)}"
        message = detail["msg"].replace("tuple", "list").replace("Tuple", "List")
        return path, re.sub(r"dictionary( or instance of \w+)?", "block of settings", message) + "."

    def report(self) -> str:
        """One line for each problem, in the order of the file."""
        secrets = sorted((str(text).strip() for path, text in self._texts if _is_secret(path, text)), key=len)
        shown = []
        for path in sorted(self.problems, key=self._lines.__getitem__)[:_MOST_PROBLEMS]:
            message = self.problems[path]
            for secret in reversed(secrets):
                message = message.replace(secret, HIDDEN).replace(secret.lower(), HIDDEN)
            shown.append(f"{self._place(self._lines[path], path)}: {message}")
        if more := len(self.problems) - len(shown):
            shown.append(f"... and {more} more.")
        return "\n  ".join([f"{len(self.problems)} problems:", *shown]) if shown[1:] else shown[0]

    def _place(self, line: int, path: KeyPath = ()) -> str:
        """As in `t.yaml, line 3, entrants[0].bot`. A key is shown only if it is short and plain."""
        dotted = ""
        for part in path:
            plain = re.fullmatch(r"[\w .,/+$%'-]{1,30}", str(part)) and not _is_secret((), part)
            dotted += f"[{part}]" if isinstance(part, int) else f".{part if plain else HIDDEN}"
        return ", ".join(filter(None, [self._source, f"line {line}" if line else "", dotted.removeprefix(".")]))


def _is_secret(path: KeyPath, text: object) -> bool:
    """Text in capitals is taken for a variable's name, whatever key it is under."""
    return isinstance(text, str) and len(text.strip()) >= 8 and looks_secret("" if text.isupper() else str(path), text)


def _node(value: object) -> Node:
    """Python's data stands as quoted YAML would."""
    if isinstance(value, Node):
        return value
    if isinstance(value, Mapping):
        return MappingNode("", list(value.items()))
    return SequenceNode("", value) if isinstance(value, list | tuple) else ScalarNode("", value, style='"')


def _form(forms: list[Schema], kind: str) -> Schema:
    return next((form for form in forms if form.get("type") == kind), {})


def _choices(forms: list[Schema]) -> dict[str, Any]:
    return {
        str(value): value for form in forms for value in ([form["const"]] if "const" in form else form.get("enum", ()))
    }


def _scalar(text: object, bare: bool, forms: list[Schema]) -> object:
    """The value that `text` stands for in a field of these forms. Raises ValueError if that is in doubt."""
    kinds, fixed = {form.get("type") for form in forms}, _choices(forms)
    numeric, anything = bool(kinds & {"integer", "number"}), None in kinds and not fixed
    free_text = any(form.get("type") == "string" and not _choices([form]) for form in forms)
    if isinstance(text, bool) and numeric and "boolean" not in kinds:
        raise ValueError("Give a number, not true or false.")
    if not isinstance(text, str) or (anything and not bare):
        return text
    if bare and (text in ("", "~") or (text == "null" and "null" in kinds)):
        return None
    if choice := spelling(text, fixed):
        return fixed[choice]
    word = text.strip().lower()
    is_number = len(word) <= 40 and _NUMBER.fullmatch(word)
    if free_text and not bare:
        return text
    if (numeric or anything) and re.fullmatch(r"[-+]?\d[\d.]*(,[\d.]+)+", word):
        raise ValueError(_NO_COMMAS)
    if word == "null" and (anything or ("null" in kinds and not free_text)):
        return None
    if word in ("true", "false") and (anything or "boolean" in kinds):
        return _TRUTH[word]
    if anything:  # Such text, as in `params`, is read as JSON would have it. Match ids depend on this.
        if word in _TRUTH:
            raise ValueError("This could be a switch or a word. Write true or false, or put the word in quotes.")
        if is_number and re.match(r"[-+]?0\d", word):
            raise ValueError("This could be a number or text. Drop the leading zero, or put it in quotes.")
        return text if not is_number else float(word) if "." in word or "e" in word else int(word)
    if numeric and is_number:
        if "number" not in kinds and re.fullmatch(r"[1-9]\d{0,2}\.\d{3}", word):
            raise ValueError("Write a whole number without a point: 1000.")
        number = Decimal(word)
        return int(number) if "integer" in kinds and number == int(number) else float(number)
    return _TRUTH.get(word, text) if "boolean" in kinds and not free_text else text


def _advice_on_key(key: str, valid: list[str]) -> str:
    if _fold(key) in ("apikey", "key", "token", "secret"):
        return "Put an API key in an environment variable, and give that variable's name as api_key_env."
    if ":" in key or "=" in key:
        return "Write 'key: value', with a space after the colon."
    return suggest(key, valid) if valid else "Nothing can be set here."
