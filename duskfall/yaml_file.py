"""Parses a YAML file that a person typed or pasted, leaving each value as text with its line."""

import re
from pathlib import Path
from typing import Any

import yaml
from yaml import MappingNode, Node, ScalarNode

from duskfall.decoding import text_of
from duskfall.errors import InputError

MOST_DEPTH = 30
TOO_DEEP = f"It is nested more than {MOST_DEPTH} levels deep. Flatten it."
HIDDEN = "(not shown)"

_ODD_SPACES = "\xa0\u2002\u2003\u2007\u2009\u202f\u3000"
_TIDY = str.maketrans(_ODD_SPACES, " " * len(_ODD_SPACES), "\u200b\u2060")
_CURLY_QUOTED = re.compile("[\u201c\u201e].*[\u201c\u201d]|\u2018.*\u2019")
_INDENT = re.compile(r"^[ \t]*(?:-[ \t]+)*", re.MULTILINE)
_SYNTAX = "Line it up with spaces, close quotes and brackets, drop any ``` lines, and put 'quotes' round symbols."


def document(path: Path) -> Node:
    """The file's one YAML document. Tabs may indent it if their width cannot change its meaning."""
    try:
        text = text_of(path)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}. Give the path of a YAML file that you can read.") from None
    except ValueError as error:
        fault = f": {error}"
    else:
        if isinstance(found := _compose(text, _ODD_SPACES), Node):
            return found
        fault, readings = found, {}
        for width in (2, 4, 8) if "\t" in text else ():
            spaced = _INDENT.sub(lambda indent: indent[0].expandtabs(width), text)  # noqa: B023
            if isinstance(found := _compose(spaced, _ODD_SPACES + "\t"), Node):
                readings[repr(found)] = found
        if len(readings) == 1:
            return readings.popitem()[1]
    raise InputError(f"{path}{fault}")


def _compose(text: str, blanks: str) -> Node | str:
    """The document, or what to say after the file's name. Outside quotes, `blanks` are taken for spaces."""

    class Loader(yaml.BaseLoader):
        DEFAULT_SCALAR_TAG = DEFAULT_SEQUENCE_TAG = DEFAULT_MAPPING_TAG = ""  # type: ignore[misc]

        def peek(self, index: int = 0) -> str:
            character: str = self.buffer[self.pointer + index]
            if character == "?" and self.flow_level:
                return "q"  # In YAML it is as good as a letter in `{ask: Is it so?}`, where PyYAML would stop at it.
            return " " if character in blanks else character

        def compose_node(self, parent: Node | None, index: Any) -> Node:
            if not isinstance(event := self.peek_event(), yaml.AliasEvent):  # type: ignore[no-untyped-call]
                self.anchors.pop(event.anchor, None)  # YAML lets an anchor be defined again, and PyYAML does not.
            return super().compose_node(parent, index)

    try:
        documents = [node for node in yaml.compose_all(text, Loader) if node.value != ""]
    except yaml.MarkedYAMLError as error:
        mark = error.problem_mark if "block" in (error.context or "block") else error.context_mark or error.problem_mark
        problem = re.sub(r"'[^'<]{4,}'$", HIDDEN, str(error.problem))
        return f", line {mark.line + 1 if mark else 1}: This is not valid YAML: {problem}. {_SYNTAX}"
    except yaml.YAMLError:
        return ": It holds binary data. Save it as UTF-8 text."
    except RecursionError:
        return f": {TOO_DEEP}"
    except (ValueError, OverflowError):
        return f": This is not valid YAML: an escape stands for no character. {_SYNTAX}"
    if documents[1:]:
        return f", line {line_of(documents[1])}: A second document starts here. Remove the '---' above it."
    if not isinstance(root := documents[0] if documents else MappingNode("", []), MappingNode):
        return ": It holds no settings. Write 'key: value' lines, with a space after each colon."
    return root


def line_of(node: Node) -> int:
    return node.start_mark.line + 1 if node.start_mark else 0


def scalar_text(node: Any) -> tuple[Any, bool]:
    """A scalar as it was meant, and whether it is bare, and so may stand for a number, a switch or null."""
    if not node.start_mark:
        return node.value, False
    if node.style or node.tag:  # JSON writes an emoji as two escapes, which PyYAML leaves apart.
        return node.value.encode("utf-16", "surrogatepass").decode("utf-16", "replace"), False
    text = node.value.translate(_TIDY).strip()
    return (text[1:-1], False) if _CURLY_QUOTED.fullmatch(text) else (text, True)


def is_blank(node: Node) -> bool:
    return isinstance(node, ScalarNode) and (node.value is None or (not node.style and node.value in ("", "~", "null")))
