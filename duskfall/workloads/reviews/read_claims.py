"""Has models turn the words of each stored speech into claims, which SQL then labels as it does attached ones."""

import json
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple

from duskfall.actors.entrants import Entrant
from duskfall.actors.models.messages import ModelFailure, Request
from duskfall.actors.prompting.forms import Form
from duskfall.actors.prompting.schemas import without_enum
from duskfall.actors.prompting.spelling import is_nothing, respelled
from duskfall.analysis.monitors.items import StoredGame, dead_after, items
from duskfall.analysis.store.database import Database
from duskfall.cluster.run import runner
from duskfall.cluster.run.runner import Place
from duskfall.cluster.run.workload import Task
from duskfall.config.tournament import ConfigSource
from duskfall.engine import Choice, Choices, IllegalAction, Records
from duskfall.engine.disguise import Disguise
from duskfall.engine.phrases import phrase
from duskfall.engine.registry import GAMES
from duskfall.engine.talk import MOST_ALTERNATIVES, Claim, alternatives, claim_of
from duskfall.errors import InputError
from duskfall.workloads.questions import Question
from duskfall.workloads.reviews.review import TEMPLATES, Review

MOST_REPORTS = 20
"""The most results that a reader may find in one speech."""

_PROTOCOLS = """
    SELECT DISTINCT ON (protocol) protocol, games.game, players, settings ->> 'rules'
    FROM games LEFT JOIN protocols USING (protocol) WHERE source IN ('duskfall', 'fork', 'env') ORDER BY protocol"""


class _Speech(NamedTuple):
    """All that a reader is shown: the bare words, who spoke to whom, and whom the table knew to be dead."""

    names: tuple[str, ...]
    dead: Sequence[str]
    day: int
    kind: str
    speaker: str | None
    to: str | None
    words: str


class _Vocabulary(NamedTuple):
    """What a player can claim under one protocol."""

    roles: tuple[str, ...]
    results: tuple[str, ...]
    most_named: int = 2
    disguise: Disguise | None = None
    """If there is one, `roles` and `results` are in its words, as the speeches are."""
    kinds: tuple[str, ...] = ()
    """The teams and types that a wide claim may give."""
    roles_only: bool = False


def read_claims(
    dir: Place, models: ConfigSource, *, matches: int | None = None, retry: bool = False, publish: Place | None = None
) -> None:
    """Adds to `readings` whatever is missing for the first `matches` matches.

    `models` is a models file, or a mapping of the same keys. `retry` asks the models again what they left unanswered.
    Raises InputError for something to correct, and Paused when calling it again will carry on.
    """
    runner.run(ReadClaims(dir, models, retry=retry, matches=matches), publish=publish)


def _vocabularies(db: Database) -> dict[str, _Vocabulary]:
    """Each protocol's, from the fields in which its players attach claims."""
    found = {}
    for protocol, game, players, stored in db.execute(_PROTOCOLS).fetchall():
        dealt = GAMES[game](players, 0, GAMES.stored_rules(game, json.loads(stored or "{}")))
        options = dealt.disguise.mask.options(dealt.repertoire()) if dealt.disguise else dealt.repertoire()
        fields = [each for option in options for each in option.fields]
        values = {each.name: each.values for each in fields if isinstance(each, Choice)}
        named = next((each.most for each in fields if isinstance(each, Choices) and each.name == "claim_players"), 2)
        if "claim_role" not in values:
            raise InputError(f"The game '{game}' has no claims for a reader to find. Give it a ClaimVocabulary.")
        roles, results = values["claim_role"], values.get("claim_result", ())
        one_of = next((each.values for each in fields if isinstance(each, Choices) and each.name == "claim_one_of"), ())
        kinds = tuple(each for each in one_of if each not in roles)
        found[protocol] = _Vocabulary(roles, results, named, dealt.disguise, kinds)
    return found


def _imported(game: StoredGame) -> _Vocabulary:
    """Its first event, the deal, lists the roles of all such games."""
    return _Vocabulary(tuple(game.lines[0].told.data["claimable"]), (), roles_only=True)


class ReadClaims(Review):
    purpose, table, maker = "read-claims", "readings", "reader"
    where = "source IN ('duskfall', 'fork', 'env', 'imported')"
    unsuited = "outcomes, the study's imported games or a quiz"
    measure, one_game = "the share of evil's claims that are lies, in points", 9

    def check_games(self) -> None:
        super().check_games()
        self._vocabularies = _vocabularies(self.db)

    @staticmethod
    def trial() -> list[Task]:
        vocabulary = _Vocabulary(("scout", "guard", "thief"), ("scout", "guard", "thief", "0", "1", "2"))
        speech = _Speech(("Ada", "Ben", "Cleo"), (), 1, "speech", "Ada", None, "I am the Scout, and I got a 1.")
        return [Task("a reader's question", partial(_request, vocabulary, speech), _form(vocabulary, speech).read)]

    def questions(self, model: Entrant) -> Iterator[Question]:
        done = self.done(model.name, "'event ' || seq")
        for game, name, seq, _, _, said in items(self.db, "speech", self.where, done, self.matches):
            assert said and seq is not None
            vocabulary = self._vocabularies.get(game.protocol) or _imported(game)
            to = said.data.get("to") or said.data.get("nominee")
            dead = dead_after(GAMES.onlooker(game.game), (line.told for line in game.seen("public") if line.seq < seq))
            kind = said.kind if said.kind != "withheld" else "whisper" if to else "speech"
            speech = _Speech(tuple(game.names), dead, said.day, kind, said.actor, to, said.data["text"])
            request, key = _request(vocabulary, speech, model), {"game_id": game.game_id, "seq": seq}
            yield Question(game.game_id, name, request, _form(vocabulary, speech).read, key)

    def rows(self, context: dict[str, Any], answer: Any) -> list[dict[str, Any]]:
        return [context | {"claims": None if answer is None else json.dumps(answer)}]


def _request(vocabulary: _Vocabulary, speech: _Speech, model: Entrant) -> Request:
    role = "read_roles" if vocabulary.roles_only else "read_claims.role"
    system = TEMPLATES.say(role, most=MOST_REPORTS, **vocabulary._asdict())
    if vocabulary.kinds:
        system += "\n" + TEMPLATES.say("read_wide_claims", most=MOST_ALTERNATIVES, **vocabulary._asdict())
    user = TEMPLATES.say("read_claims.speech", **speech._asdict())
    form = _form(vocabulary, speech, bounded=model.actions == "json")
    return form.request(model.actions, [system], [user, ""])


def _form(vocabulary: _Vocabulary, speech: _Speech, bounded: bool = False) -> Form[list[Claim]]:
    role = Choice("claim_role", vocabulary.roles)
    details = (
        Choice("night", tuple(map(str, range(1, speech.day + 1))), optional=True),
        Choices("players", speech.names, 1, vocabulary.most_named, optional=True),
        Choice("result", vocabulary.results, optional=True),
    )
    reports = Records("claims", details, MOST_REPORTS)
    one_of = Choices("claim_one_of", (*vocabulary.roles, *vocabulary.kinds), 1, MOST_ALTERNATIVES)

    def check(given: Mapping[str, Any]) -> list[Claim]:
        if not given.keys() & {role.name, reports.name}:
            raise ModelFailure("illegal", phrase("both_fields", first=role.name, second=reports.name))
        claimed, listed = _checked(role, given), [] if vocabulary.roles_only else _checked(reports, given) or []
        claims = [claim_of(claimed, report, vocabulary.kinds) for report in listed if "result" in report]
        different = [claim for place, claim in enumerate(claims) if claim not in claims[:place]]
        found = different or ([claim_of(claimed, {})] if claimed else [])
        found += alternatives(_checked(one_of, given) if vocabulary.kinds else None)
        return [*map(vocabulary.disguise.reveal.data, found)] if vocabulary.disguise else found

    asked: tuple[Choice | Choices | Records, ...] = (role, one_of, reports) if vocabulary.kinds else (role, reports)
    fields = {field.name: without_enum(field, bounded) for field in (asked[:1] if vocabulary.roles_only else asked)}
    return Form("record", phrase("record"), fields, check)


def _checked(field: Choice | Choices | Records, given: Mapping[str, Any]) -> Any:
    value = given.get(field.name)
    try:
        return None if is_nothing(value) else field.check(respelled(value, field))
    except IllegalAction as error:
        raise ModelFailure("illegal", str(error)) from None
