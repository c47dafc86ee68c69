"""Games from any engine, a line of JSON each, told with the events that all games share."""

import json
from collections import defaultdict
from collections.abc import Collection
from contextlib import suppress
from functools import cache
from pathlib import Path

from duskfall.analysis.study.importers.chronicle import Chronicle
from duskfall.analysis.study.importers.files import parsed, read_text
from duskfall.analysis.study.importers.lines_file import Change, Death, Event, GameLine, Note, Talk, Vote, role_id
from duskfall.engine import Choice
from duskfall.engine.clocktower.characters import CHARACTERS
from duskfall.engine.registry import GAMES
from duskfall.engine.speech import one_line
from duskfall.errors import InputError

SOURCE = "imported"
SUFFIXES = (".jsonl", ".ndjson")


def holds_games(text: str) -> bool:
    return '"seats"' in text and '"events"' in text


def read_lines(path: Path, notes: list[str]) -> list[Chronicle]:
    """Whatever cannot be read is named in `notes`, and skipped."""
    try:
        text = read_text(path)
    except InputError as error:
        notes.append(f"Skipped {error}")
        return []
    if not (written := _written_games(text)):
        notes.append(f"{path}: skipped, as no line is a whole game, with `seats` and `events`. See docs/data.md.")
    records, roles = [], defaultdict[str, set[str]](set)
    for place, game in written.items():
        try:
            records.append(parsed(game, GameLine))
        except ValueError as error:
            problem = str(error).removeprefix("line 1, " * ("\n" not in game))
            notes.append(f"Skipped {path}, {place}{_its_id(game)}: {problem}. See docs/data.md.")
    for record in records:
        held = (getattr(each, key, None) for each in (*record.seats, *record.events) for key in ("role", "told"))
        roles[record.game].update(record.roles, filter(None, held), _our_roles(record.game))
    return [_game(record, roles[record.game]) for record in records]


def _written_games(text: str) -> dict[str, str]:
    """Each game's JSON, by its place. The file is a game to a line, or else one game or a list, laid out in any way."""
    with suppress(ValueError, RecursionError):
        if isinstance(whole := json.loads(text, strict=False), list) and holds_games(text):
            return {f"game {number}": json.dumps(game) for number, game in enumerate(whole, 1)}
    lines = {f"line {number}": line for number, line in enumerate(text.split("\n"), 1) if line.strip()}
    if any(map(holds_games, lines.values())):
        return lines
    return {"read as one game": text} if holds_games(text) else {}


def _its_id(line: str) -> str:
    with suppress(ValueError, RecursionError, KeyError, TypeError):
        return f" ({str(json.loads(line)['id'])[:80]!r})"
    return ""


@cache
def _our_roles(name: str) -> list[str]:
    """The roles that can be claimed in Duskfall's game of that name, if it has one that needs no settings."""
    with suppress(KeyError, ValueError):
        kind = GAMES["-".join(name.casefold().split())]
        fields = (each for option in kind(kind.table_sizes[-1], 0, kind.Rules()).repertoire() for each in option.fields)
        return [
            role_id(r) for each in fields if isinstance(each, Choice) and each.name == "claim_role" for r in each.values
        ]
    return []


def _game(record: GameLine, roles: Collection[str]) -> Chronicle:
    # Its name is set apart, or the measures of our game of that name would look for events that it lacks.
    game = Chronicle("import", record.model_dump_json(exclude_defaults=True), f"{record.game} (imported)", SOURCE)
    game.add("origins", original_id=record.id)
    for seat in record.seats:
        game.seat(seat.name, seat.entrant, seat.role, seat.team)
    dealt = {seat.name: seat.role for seat in record.seats}
    line = "; ".join(f"{name}: {role}" for name, role in dealt.items())
    game.emit("dealt", (), f"{line}.", roles=dealt, claimable=sorted(roles))
    for seat in record.seats:
        is_misled = seat.role in CHARACTERS and CHARACTERS[seat.role].supposes
        if told := seat.told if "told" in seat.model_fields_set or is_misled else seat.role:
            game.emit(
                "role", [seat.name], f"Your role is {told}.", role=told, team=seat.team if told == seat.role else None
            )
    for event in record.events:
        if (game.day, game.phase) != (when := (event.day, "night" if event.night else "day")):
            game.day, game.phase = when
            game.emit("night" if event.night else "dawn", game.names, f"{game.phase.title()} {game.day} begins.")
        _tell(game, event)
    teams = {row["name"]: row.get("final_team", row["team"]) for row in game.rows["seats"]}
    winners = [name for name, team in teams.items() if team and team == record.winner]
    game.end(record.winner, record.reason, f"{(record.winner or 'no team').capitalize()} wins.", winners)
    return game


def _tell(game: Chronicle, event: Event) -> None:
    to, by = getattr(event, "to", "all"), getattr(event, "by", None)
    audience = [name for name in game.names if to == "all" or name in to or name == by]
    match event:
        case Talk():
            listeners = None if audience == game.names else ", ".join(n for n in audience if n != by) or "nobody"
            line = f'{by} {f"whispers to {listeners}" if listeners else "says"}: "{one_line(event.text)}"'
            said = {"text": event.text, "claim": None} | ({"to": listeners} if listeners else {})
            seq = game.emit("whisper" if listeners else "speech", audience, line, event.by, **said)
            game.speeches.append((game.game_id, seq, event.by, event.text))
        case Vote(yes=True):
            game.emit("vote", audience, f"{by} votes for {event.target or 'nobody'}.", by, target=event.target)
        case Vote():
            game.emit(
                "vote", audience, f"{by} votes no on {event.target or 'nobody'}.", by, nominee=event.target, yes=False
            )
        case Death():
            line = f"{event.player} dies{f' ({one_line(event.cause)})' if event.cause else ''}."
            game.emit("death", audience, line, player=event.player, cause=event.cause)
        case Note():
            game.emit("note", audience, one_line(event.text))
        case Change(player=name, role=role, team=team):
            game.rows["seats"][game.names.index(name)].update(final_role=role, final_team=team)
            game.emit("changed", (), f"{name} becomes {role}.", player=name, role=role, team=team)
            game.emit("role_change", [name], f"Your role becomes {role}.", role=role, team=team)
