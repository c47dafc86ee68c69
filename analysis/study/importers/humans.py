"""Human games of One Night Werewolf, from the study's table of seats and its table of labelled speech.

The games, their labels and the split are the work of Lai et al., "Werewolf Among Us" (2022), and their annotators.
"""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from functools import cache
from importlib.resources import files
from pathlib import Path
from unicodedata import normalize

from duskfall.analysis.study.importers.chronicle import Chronicle
from duskfall.analysis.study.importers.files import CsvRow, read_table
from duskfall.engine.one_night import verdict
from duskfall.engine.one_night.cards import team_of
from duskfall.errors import InputError

SOURCE = "werewolf-among-us"
SEAT_COLUMNS = ("game_id", "speaker", "source", "voted_for", "role")
SPEECH_COLUMNS = ("game_id", "rec_id", "speaker", "text", "strategy")

_RESPELT = {"doppleganger": "doppelganger", "centercard": "unknown"}
_ON_NO_TEAM = ("moderator", "unknown")
_ENDINGS = {
    "werewolf_died": "The village wins: a Werewolf died.",
    "no_werewolf": "The village wins: there was no Werewolf, and nobody died.",
    "tanner": "The Tanner wins alone.",
    "no_werewolf_died": "The village loses: no Werewolf died.",
    "needless_death": "Nobody wins: there was no Werewolf, and somebody died.",
}
_DATASETS = {"youtube": "YouTube", "ego4d": "Ego4D"}
_NOTES = {
    "abstained": "blank votes count as abstentions",
    "silent": "seats have no speech under their own name, and are kept",
    "unseated": "utterances are by someone with no seat, and are kept without a role",
    "unlabelled": "utterances have an empty list of strategies, and are stored as unlabelled",
    "doppleganger": "roles spelt 'Doppleganger' are stored as doppelganger",
    "centercard": "roles given as 'Center card' are stored as unknown, on no team",
    "moderator": "moderators keep their seats, on no team",
    "repeated": "rows repeat an earlier row exactly, and are skipped",
    "overturned": "games have another winner by the rules than in the table; the rules are followed",
}


def read_humans(seats: Path, speech: Path, notes: list[str]) -> list[Chronicle]:
    found: Counter[str] = Counter()
    tables = _by_game(read_table(seats, SEAT_COLUMNS, notes), "speaker", SEAT_COLUMNS, found)
    talk = _by_game(read_table(speech, SPEECH_COLUMNS, notes), "rec_id", SPEECH_COLUMNS, found)
    for key in talk.keys() - tables.keys():
        first = talk[key][0]
        raise InputError(f"{first.place}: game '{first.cells['game_id']}' has no seats in {seats}. Add them there.")
    if mute := len(tables.keys() - talk.keys()):
        notes.append(f"{speech}: {mute:,} games have no speech.")
    games = [_game(key, tables[key], talk.get(key, ()), found) for key in sorted(tables)]
    notes += (f"{seats.parent}: {found[kind]:,} {text}." for kind, text in _NOTES.items() if found[kind])
    return games


def _folded(text: str) -> str:
    return " ".join(normalize("NFKC", text).casefold().split())


def _by_game(
    records: Sequence[CsvRow], column: str, compared: Sequence[str], found: Counter[str]
) -> dict[str, list[CsvRow]]:
    """Each game's rows in the order of `column`, so that sorting the file changes nothing."""
    games: defaultdict[str, dict[int | str, CsvRow]] = defaultdict(dict)
    for record in records:
        key: int | str = _folded(record.required(column))
        if column == "rec_id":
            if not (number := re.fullmatch(r"(\d{1,9})(?:[.,]0*)?", str(key))):
                raise InputError(f"{record.place}: `Rec_Id` must be a whole number, not '{str(key)[:40]}'.")
            key = int(number[1])
        first = games[_folded(record.required("game_id"))].setdefault(key, record)
        if any(first.cells[name] != record.cells[name] for name in compared):
            raise InputError(f"{record.place} has the same game and `{column}` as {first.place}. Remove one.")
        found["repeated"] += first is not record
    return {game: [rows[key] for key in sorted(rows)] for game, rows in games.items()}


def _game(key: str, seats: Sequence[CsvRow], speech: Sequence[CsvRow], found: Counter[str]) -> Chronicle:
    game = Chronicle("human", key, "one-night", SOURCE)
    dataset = seats[0].cells["source"]
    origin = {"dataset": _DATASETS.get(dataset.casefold(), dataset), "split": _splits().get(key)}
    game.add("origins", original_id=seats[0].cells["game_id"], **origin)
    roles, votes = {}, {}
    for seat in seats:
        name, role = _player(seat.cells["speaker"]), re.sub(r"\W", "", seat.required("role").casefold())
        found[role] += role in ("moderator", *_RESPELT)
        roles[name] = _RESPELT.get(role, role)
        game.seat(name, "human", roles[name], None if roles[name] in _ON_NO_TEAM else team_of(roles[name]))
    game.emit("dealt", (), f"At the end: {'; '.join(f'{name}: {role}' for name, role in roles.items())}.", roles=roles)

    game.phase = "discussion"
    for record in speech:
        name, text, strategies = _player(record.required("speaker")), record.cells["text"], record.strategies()
        game.add("labels", seq=game.say(name, text), sentence=None, labeller="human", text=text, strategies=strategies)
        found.update(unseated=name not in roles, unlabelled=strategies is None)
    found["silent"] += len(roles.keys() - {_player(record.cells["speaker"]) for record in speech})

    game.phase = "vote"
    for name, seat in zip(roles, seats, strict=True):
        target = _player(seat.cells["voted_for"])
        if target not in (*roles, "None") and not seat.is_missing("voted_for"):
            raise InputError(f"{seat.place}: nobody called '{target[:40]}' has a seat. Use one of: {', '.join(roles)}.")
        votes[name] = chosen = target if target in roles else None
        found["abstained"] += chosen is None
        game.emit("vote", game.names, f"{name} votes for {chosen or 'nobody'}.", name, target=chosen)

    winner = _settle(game, roles, votes)
    if stated := seats[0].cells.get("winner", "").casefold():
        found["overturned"] += winner != {"villagers": "good", "werewolves": "evil"}.get(stated)
    return game


def _settle(game: Chronicle, roles: Mapping[str, str], votes: Mapping[str, str | None]) -> str | None:
    """The game's own rules decide. A role that they lack, such as the Doppelganger, counts as one of the village."""
    dead = verdict.deaths(roles, votes)
    game.phase = "dusk"
    for name, cause in dead.items():
        game.emit(
            "execution", game.names, f"{name} dies{' by the Hunter' * (cause == 'hunter')}.", player=name, died=True
        )
        game.die(name, cause)
    winner, reason, winners = verdict.outcome(roles, dead)
    game.end(winner, reason, _ENDINGS[reason], [name for name in winners or () if roles[name] not in _ON_NO_TEAM])
    return winner


def _player(name: str) -> str:
    return _folded(name).title()


@cache
def _splits() -> dict[str, str]:
    """splits.json lists, under each split, the numbers of each recording's games."""
    splits = json.loads(files(__package__).joinpath("splits.json").read_text(encoding="utf-8"))
    return {
        f"game{number} - {recording}": split
        for split, recordings in splits.items()
        for recording, numbers in recordings.items()
        for number in numbers
    }
