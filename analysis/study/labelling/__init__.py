"""Labels speech with the persuasion strategies of Lai et al."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from duskfall.analysis.store.database import Database, column
from duskfall.errors import InputError, named, suggest

STRATEGIES = ("Identity Declaration", "Accusation", "Interrogation", "Call for Action", "Defense", "Evidence")
_END = re.compile(r"""(?<=[^.][.!?])\s+(?![a-z])|(?<=[.!?]["')\u2019\u201d*])\s+(?![a-z])|\s*\n\s*""")
_UNENDED = re.compile(r"(?:\b(?:Mr|Mrs|Ms|Dr|vs|e\.g|i\.e)\.|\A\W*\d*\W*)\Z")


class Sentence(NamedTuple):
    """What is labelled. A model's speech is some twenty times as long as a person's, so only sentences compare."""

    game_id: str
    seq: int
    sentence: int
    speaker: str | None
    text: str
    names: Sequence[str]
    """Everyone at the table."""


def split(text: str) -> list[str]:
    """At least one sentence, so that every utterance gets a label."""
    sentences: list[str] = []
    for piece in filter(None, _END.split(text.strip())):
        if sentences and _UNENDED.search(sentences[-1][-12:]):
            sentences[-1] += f" {piece}"
        else:
            sentences.append(piece)
    return sentences or [""]


def known_labeller(db: Database, wanted: str) -> str:
    """The name as `labels` spells it. Raises InputError."""
    names = column(db, "SELECT DISTINCT labeller FROM labels ORDER BY ALL")
    if name := named(wanted, names):
        return name
    advice = f"{suggest(wanted, names)} Or run" if names else "Run"
    raise InputError(f"There are no labels by '{wanted}'. {advice} `duskfall label` first.")
