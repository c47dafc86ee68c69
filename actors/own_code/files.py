"""Which files make up a user's own player, so that they can be sent to a cluster and a change in them noticed."""

import ast
from collections.abc import Iterator
from functools import cache
from hashlib import sha256
from importlib.util import find_spec
from pathlib import Path


def files_of(module: Path) -> list[Path]:
    """A module's file, or all the files of a package."""
    return sorted(file for file in [module, *module.rglob("*")] if file.is_file())


def modules_used(home: Path) -> list[Path]:
    """The module or package at `home`, and those beside it that it imports, however indirectly."""
    found = [home]
    if home.parent.name not in ("site-packages", "dist-packages"):
        for module in found:  # it grows as it is read
            imported = {other for file in files_of(module) for other in _neighbours(file, home.parent)}
            found += imported.difference(found)
    return sorted(found)


def code_version(home: Path) -> str:
    """A hash of the Python files that `modules_used` finds. It is the same on any machine, whatever the line ends."""
    digest = sha256()
    for module in modules_used(home):
        for file in files_of(module):
            name = file.relative_to(home.parent)
            if file.suffix == ".py" and not any(part.startswith(".") for part in name.parts):
                digest.update(b"\n".join([name.as_posix().encode(), *file.read_bytes().splitlines(), b"\0"]))
    return digest.hexdigest()[:12]


def _neighbours(file: Path, folder: Path) -> Iterator[Path]:
    """The modules in `folder` that `file` imports. As in a local run, none of them hides an installed one."""
    for name in _imported(file.read_bytes()) if file.suffix == ".py" else ():
        for place in (folder / name, folder / f"{name}.py"):
            if place.exists() and _is_what_imports(name, place):
                yield place


@cache
def _imported(source: bytes) -> frozenset[str]:
    """The top-level modules that this code imports, other than Duskfall."""
    try:
        nodes = list(ast.walk(ast.parse(source)))
    except (SyntaxError, ValueError):
        return frozenset()  # the bot imported cleanly, so it does not use this file
    names = [alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names]
    names += [node.module for node in nodes if isinstance(node, ast.ImportFrom) and node.module and not node.level]
    return frozenset(name.partition(".")[0] for name in names) - {"duskfall"}


def _is_what_imports(name: str, place: Path) -> bool:
    spec = find_spec(name)
    return spec is None or str(place) in (spec.origin, *(spec.submodule_search_locations or ()))
