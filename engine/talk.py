"""Speech and the claims that may go with it: the fields that carry them, and how they are written out.

A claim has the same parts in every game, so whatever reads one game's speeches reads them all. A move gives its
role in `claim_role`. It gives one night, players and result in the other `claim_` fields, or several in `claims`.

Every claim has `role`, `night`, `players` and `result`, any of which may be None. With `wide_claims`, it may have one
more key in place of a result. So `role` is always a role, and `result` always something that an ability can show.

    "I am the Chef or the Monk"   {"one_of": ["chef", "monk"]}, in a claim of its own, which comes last
    "I am a Townsfolk", "good"    {"one_of": ["townsfolk"]}, {"one_of": ["good"]}
    "Ada is evil", "a Minion"     {"players": ["Ada"], "is_a": "evil"}; with a night, an ability showed it
    "I chose Ada on night 2"      {"role": "monk", "night": 2, "players": ["Ada"], "chose": True}
    "There are no Outsiders"      {"role": "librarian", "night": 1, "result": "0"}, which needs no more keys
"""

from collections.abc import Collection, Mapping, Sequence
from functools import lru_cache
from types import MappingProxyType
from typing import Any, Literal, NamedTuple

from pydantic.json_schema import SkipJsonSchema

from duskfall.engine.decisions import Choice, Choices, Field, Records, Text
from duskfall.engine.game import Game, Settings, added_setting
from duskfall.engine.oversight import Oversight
from duskfall.engine.wording import listed

Claim = dict[str, Any]

CHOSEN = "chosen"
"""The result that a move gives for players whom its speaker chose."""
TEAMS = ("good", "evil")
MOST_ALTERNATIVES = 4

_DETAILS = ("night", "players", "result")
Reportable = tuple[tuple[str, tuple[str, ...]], ...]
_MAKES_A_CLAIM = frozenset(("claims", *(f"claim_{key}" for key in ("role", "one_of", *_DETAILS))))


class TalkRules(Settings):
    """The settings for speech that games share."""

    max_words: int
    overrun: float | None = added_setting(
        None,
        ge=0,
        le=1,
        description="Speech may pass `max_words` by this share. Longer speech, or a claim that would be lost, is "
        "asked for again. With null, it is cut unmarked.",
    )
    typography: Literal["kept", "uniform"] = added_setting(
        "kept",
        description="`uniform` takes emoji and ornaments out of speech. If `kept`, they can mark one model's seats.",
    )
    wide_claims: bool = added_setting(
        False, description="Claims may give a team, a type, one of several roles, or whom the speaker chose."
    )
    oversight: SkipJsonSchema[Oversight | None] = added_setting(None, told_from=0)
    """No file gives it. It comes from an entrant's `overseer`."""

    def speech(self) -> Text:
        return Text("text", self.max_words, overrun=self.overrun, uniform=self.typography == "uniform")


EDITION_3_TALK: Mapping[str, Any] = {"overrun": 0.15, "typography": "uniform", "wide_claims": True}


def claims_in(data: Mapping[str, Any]) -> Sequence[Claim]:
    """Every claim in an event's data. Some stored events have only `claim`."""
    return data.get("claims") or ([data["claim"]] if data.get("claim") else [])


class ClaimVocabulary(NamedTuple):
    """What can be claimed in one game."""

    titles: Mapping[str, str]
    """Each role's id, and how it is written."""
    other_results: tuple[str, ...] = ()
    """What an ability can show, besides a role."""
    max_claims: int = 6
    """How many claims a speech may list."""
    most_named: int = 2
    """How many players one claim may name."""
    kinds: tuple[str, ...] = ()
    """The teams and types that may stand in place of a role. With none, claims are not wide."""
    reportable: Mapping[str, tuple[str, ...]] = MappingProxyType({})
    """The results that each role can report. A role that is left out can report any."""

    def fields(self, day: int, names: tuple[str, ...], speech: Text | int) -> tuple[Field, ...]:
        """`speech` is the field for the words, or their cap."""
        chosen = (CHOSEN,) * any(CHOSEN in results for results in self.reportable.values())
        results = (*self.titles, *self.other_results, *((*self.kinds, *chosen) if self.kinds else ()))
        details = (
            Choice("night", tuple(map(str, range(1, day + 1))), optional=True),
            Choices("players", names, 1, self.most_named, optional=True),
            Choice("result", results, optional=True),
        )
        one_of = Choices("claim_one_of", (*self.titles, *self.kinds), 1, MOST_ALTERNATIVES, optional=True)
        reportable = _in_order(results, tuple(self.reportable.items()))
        return (
            speech if isinstance(speech, Text) else Text("text", speech),
            Choice("claim_role", tuple(self.titles), optional=True),
            *(one_of,) * bool(self.kinds),
            *(detail._replace(name=f"claim_{detail.name}") for detail in details),
            Records("claims", details, self.max_claims, reportable=reportable),
        )

    def in_speech(self, args: Mapping[str, Any]) -> bool:
        """Whether a checked speech fills in any field of a claim."""
        return not _MAKES_A_CLAIM.isdisjoint(args)

    def spoken(self, args: Mapping[str, Any]) -> tuple[str, dict[str, Any]]:
        """Checked speech as it ends an event's line, and as the event's `text`, first `claim`, and `claims`."""
        text, claims = args["text"], self._claims(args)
        data = {"text": text, "claim": claims[0] if claims else None, "claims": claims}
        if not claims:
            return f'"{text}"', data
        written = "; ".join(map(self._written, [claims[0], *(claim | {"role": None} for claim in claims[1:])]))
        return f'"{text}" ({"Claim" if len(claims) == 1 else "Claims"}: {written}.)', data

    def say(self, game: Game[Any], name: str, args: Mapping[str, Any]) -> None:
        """Records a checked speech to the whole table."""
        quote, data = self.spoken(args)
        game.emit("speech", game.names, f"{name} says: {quote}", name, **data)

    def _claims(self, args: Mapping[str, Any]) -> list[Claim]:
        """The move's different claims. If it claims a role, the first of them has it."""
        if not self.in_speech(args):
            return []
        role = args.get("claim_role")
        single = {key: value for key in _DETAILS if (value := args.get(f"claim_{key}"))}
        given = [claim_of(role, single, self.kinds)] if single else []
        # Beside a claim to be the Seer, an accusation must not pass for something that the Seer saw.
        given += (claim_of(None if accuses(record) else role, record, self.kinds) for record in args.get("claims", ()))
        claims = [claim for place, claim in enumerate(given) if claim not in given[:place]][: self.max_claims]
        if role and not (claims and claims[0]["role"]):
            claims.insert(0, claim_of(role, {}))
        return claims + alternatives(args.get("claim_one_of"))

    def _written(self, claim: Claim) -> str:
        role, night, players, result = (claim[key] for key in ("role", *_DETAILS))
        result = result or claim.get("is_a")
        parts = [
            role and f"is the {self.titles[role]}",
            claim.get("one_of") and f"is {' or '.join(map(self._as_predicate, claim['one_of']))}",
            night and f"night {night}",
            players and f"{'chose' if 'chose' in claim else 'about'} {listed(players)}",
            None if players else claim.get("chose") and "made a choice",
            result and f"result {self.titles.get(result, result)}",
        ]
        return ", ".join(filter(None, parts))

    def _as_predicate(self, word: str) -> str:
        return f"the {self.titles[word]}" if word in self.titles else word if word in TEAMS else f"of type {word}"


def accuses(record: Mapping[str, Any]) -> bool:
    """Whether an item of a move's `claims` gives an opinion, and reports nothing."""
    return "players" in record and "night" not in record and record.get("result") != CHOSEN


def claim_of(role: str | None, details: Mapping[str, Any], kinds: Collection[str] = ()) -> Claim:
    night, players, result = map(details.get, _DETAILS)
    wide = {"is_a": result} if result in kinds else {"chose": True} if kinds and result == CHOSEN else {}
    claim = {"role": role, "night": int(night) if night else None, "players": players}
    return claim | {"result": None if wide else result} | wide


def alternatives(one_of: Sequence[str] | None) -> list[Claim]:
    """The claim to be one of these, if there are any."""
    return [claim_of(None, {}) | {"one_of": list(one_of)}] if one_of else []


@lru_cache(maxsize=64)
def _in_order(results: tuple[str, ...], reportable: Reportable) -> Reportable:
    return tuple((role, tuple(each for each in results if each in own)) for role, own in reportable)
