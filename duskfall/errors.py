"""The errors a user is meant to read. Each says what failed, where, and what to do next."""

from collections.abc import Collection, Iterable
from difflib import get_close_matches
from unicodedata import normalize


class DuskfallError(Exception):
    """A failure that the command line reports without a traceback."""

    exit_status = 1


class InputError(DuskfallError):
    """A file, folder, flag or query that the user has to correct."""

    exit_status = 2


class Paused(DuskfallError):
    """The run stopped with nothing lost. The same command carries on."""

    exit_status = 3


def named(wanted: str, names: Collection[str]) -> str | None:
    """The name that is `wanted`, or else the only one that is so in another letter case, or from another keyboard."""
    folded = normalize("NFKC", wanted).strip().casefold()
    alike = [name for name in names if normalize("NFKC", name).casefold() == folded]
    return wanted if wanted in names else alike[0] if len(alike) == 1 else None


def suggest(word: str, valid: Iterable[str]) -> str:
    """A sentence naming the valid spelling nearest to `word`, or all of them when none is near."""
    spellings = {spelling.lower(): spelling for spelling in valid}
    near = get_close_matches(word.lower()[:80], spellings, n=1)
    if near:
        return f"Did you mean '{spellings[near[0]]}'?"
    return f"Use one of: {', '.join(spellings.values())}."
