"""The built-in labeller: logistic regression on TF-IDF features of one sentence, with no context.

Its weights are gzipped JSON, which `training.py` writes. They were fitted to the labels of Lai et al.'s annotators.
"""

import gzip
import json
import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from hashlib import sha256
from math import log, log2, sqrt
from pathlib import Path

import numpy as np

from duskfall.analysis.study.labelling import STRATEGIES

NAME = "built-in"
WEIGHTS = Path(__file__).with_name("classifier.json.gz")

_TOKEN = re.compile(r"\w+|'\w+|[?!.,-]")
_PLAIN = str.maketrans("\u2019\u2018\u2014\u2013", "''--")
_EVIL = "werewolf werewolves wolf wolves minion minions tanner demon imp poisoner spy baron"
_GOOD = """
    seer robber troublemaker villager villagers insomniac hunter mason masons drunk doppelganger revealer doctor
    townsfolk outsider washerwoman librarian investigator chef empath teller undertaker monk ravenkeeper virgin slayer
    soldier mayor butler recluse saint"""
_KINDS = dict.fromkeys(_EVIL.split(), "EVIL") | dict.fromkeys(_GOOD.split(), "GOOD")
"""Standing for a role by its side carries what One Night taught over to other games' roles."""
_REACH = 5
_MOST_TOKENS = 400
_REMEMBERED = 20_000
"""Sentences. Bots, and models too, say the same things of different players."""


def features(text: str, names: Iterable[str]) -> list[Counter[str]]:
    """In three groups, each to be scaled by itself: words; phrases with roles masked; and words near one another."""
    return _features(_words(text, names))


def _words(text: str, names: Iterable[str]) -> tuple[str, ...]:
    players = {name.casefold() for name in names}
    tokens = _TOKEN.findall(text.translate(_PLAIN).casefold())[:_MOST_TOKENS]
    return "^", *("NAME" if token in players else token for token in tokens), "$"


def _features(words: Sequence[str]) -> list[Counter[str]]:
    masked = [_KINDS.get(word, word) for word in words]
    near = Counter(f"n {word} {other}" for at, word in enumerate(masked) for other in masked[at + 1 : at + 1 + _REACH])
    return [_phrases("w", words, 2) + Counter([f"w #{int(2 * log2(len(words)))}"]), _phrases("m", masked, 3), near]


def _phrases(group: str, words: Sequence[str], longest: int) -> Counter[str]:
    spans = ((at, at + size) for size in range(1, longest + 1) for at in range(len(words) - size + 1))
    return Counter(" ".join((group, *words[start:end])) for start, end in spans)


def weighed(groups: Iterable[Counter[str]], idf: Mapping[str, float]) -> dict[str, float]:
    found = {}
    for group in groups:
        values = {name: (1 + log(count)) * idf[name] for name, count in group.items() if name in idf}
        length = sqrt(sum(value * value for value in values.values()))
        found.update({name: value / length for name, value in values.items()})
    return found


class Classifier:
    def __init__(self, path: Path = WEIGHTS) -> None:
        content = gzip.decompress(path.read_bytes())
        stored = json.loads(content)
        self.version = sha256(content).hexdigest()[:12]
        self._idf = dict(zip(stored["features"], stored["idf"], strict=True))
        self._rows = {name: row for row, name in enumerate(self._idf)}
        self._weights = np.array([stored["weights"][name] for name in STRATEGIES]).T
        self._cutoffs = np.array([stored["cutoffs"][name] for name in STRATEGIES])
        self._remembered = lru_cache(_REMEMBERED)(self._strategies)

    def label(self, text: str, names: Iterable[str]) -> list[str]:
        return list(self._remembered(_words(text, names))) if text else []

    def _strategies(self, words: tuple[str, ...]) -> list[str]:
        values = weighed(_features(words), self._idf)
        scores = np.array([*values.values()]) @ self._weights[[self._rows[name] for name in values]]
        return [name for name, given in zip(STRATEGIES, scores > self._cutoffs, strict=True) if given]
