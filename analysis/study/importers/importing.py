"""Finds what a path holds, reads all of it, and only then adds what is new to a results folder."""

import os
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple

from duskfall.analysis.store.catalogue import packaged_sql
from duskfall.analysis.store.database import reading
from duskfall.analysis.store.parts import BATCH_TABLES, annotate, table_of, write_part
from duskfall.analysis.study.importers import arena, humans, lines, outcomes, published
from duskfall.analysis.study.importers.chronicle import Chronicle, Row
from duskfall.analysis.study.importers.files import has_columns, read_text
from duskfall.errors import InputError

MOST_FILES = 100_000
_BATCH_GAMES = 100
_ARENA_FILES = ("game_complete.json", "game_partial.json", "game_logs.json")
_TABLES = {
    "seats": (humans.SEAT_COLUMNS, "allrounds"),
    "speech": (humans.SPEECH_COLUMNS, "alltext"),
    "published": (published.COLUMNS, "alltext"),
}
"""Each kind of table: the columns that it is known by, and its name in the study."""


class Found(NamedTuple):
    games: list[Chronicle]
    label_tables: list[Path]
    notes: list[str]
    """What was skipped or reconciled."""


def find(path: Path) -> Found:
    """Raises InputError if anything that it recognises is malformed, or if it recognises nothing."""
    found = Found([], [], [])
    for files in _folders(path):
        named = {file.name.casefold(): file for file in files}
        wanted = files if path.is_dir() else [path]
        record = named.get("game_complete.json") or named.get("game_partial.json")
        games = [file for file in wanted if _holds_games(file)]
        if path.is_file() and path.suffix.casefold() == ".json" and path.name.casefold() != "game_logs.json":
            record = None if games else path
            _refuse_lai_json(path)
        if record and any(file.suffix.casefold() == ".json" for file in wanted):
            found.games.append(arena.read_session(record, named.get("game_logs.json"), found.notes))
            if (partial := named.get("game_partial.json", record)) != record:
                found.notes.append(f"{partial}: skipped in favour of {record.name}.")
        elif (logs := named.get("game_logs.json")) in wanted:
            found.notes.append(f"{logs}: skipped, as there is no game_complete.json or game_partial.json beside it.")
        found.games.extend(game for file in games for game in lines.read_lines(file, found.notes))
        _read_tables([file for file in files if _is_table(file) or (file == path and not games)], wanted, found)
    if not (found.games or found.label_tables):
        raise InputError(
            "\n".join(found.notes[:5])
            + "\n" * bool(found.notes)
            + f"{path} holds nothing to import. Give games as JSON or JSON Lines, a table with the columns good, "
            "evil and winner, a clone of the study's repository, its tables allrounds.csv "
            f"({', '.join(humans.SEAT_COLUMNS)}) and alltext.csv ({', '.join(humans.SPEECH_COLUMNS)}), or a "
            "folder with Werewolf Arena's game_complete.json."
        )
    return found


def store(found: Found, out: Path) -> list[str]:
    """Adds what `out` lacks, and says what it did. A game's `games` part is written last."""
    with reading([out], "utterances", empty_ok=True) as db:
        had, placed = (
            {row[0] for row in db.execute(f"SELECT game_id FROM {t}").fetchall()} for t in ("games", "origins")
        )
        labelled = set(db.execute("SELECT DISTINCT game_id, labeller FROM labels").fetchall())
        sizes = {game_id: tuple(counts) for game_id, *counts in db.execute(packaged_sql("imported")).fetchall()}
        speeches = db.execute(
            "SELECT game_id, seq, speaker, text FROM utterances WHERE source = ? ORDER BY ALL", [arena.SOURCE]
        ).fetchall()
        unfinished = {row[0] for row in db.execute("SELECT game_id FROM games WHERE reason = 'unfinished'").fetchall()}
    # Werewolf Arena can finish a partial game, which gives it another id. It is known by its first speech.
    openings = {game_id: (name, text) for game_id, _, name, text in reversed(speeches) if game_id in unfinished}
    had |= {game.game_id for game in found.games if game.speeches and game.speeches[0][2:] in openings.values()}
    new = list({game.game_id: game for game in found.games if game.game_id not in had}.values())
    sizes |= {game.game_id: game.size() for game in new}
    if changed := [game for game in found.games if game.size() != sizes.get(game.game_id)]:
        found.notes.append(
            f"{len(changed):,} games, such as '{changed[0].rows['origins'][0]['original_id']}', differ from the copy "
            "that is stored, which was kept. To take the changes, import into a new folder."
        )
    speeches += (speech for game in new if game.source == arena.SOURCE for speech in game.speeches)
    labels = _rows(new, "labels")
    for table in found.label_tables:
        seen = {(row["game_id"], row["labeller"]) for row in labels}
        rows = published.read_published(table, speeches, found.notes)
        labels += (row for row in rows if (row["game_id"], row["labeller"]) not in seen)
    labels = [row for row in labels if (row["game_id"], row["labeller"]) not in labelled]

    for name, rows in (
        ("labels", labels),
        ("origins", [r for r in _rows(new, "origins") if r["game_id"] not in placed]),
    ):
        if rows:
            annotate(out, name, rows)
    for start in range(0, len(new), _BATCH_GAMES):
        batch = new[start : start + _BATCH_GAMES]
        part = "import-" + sha256(" ".join(game.game_id for game in batch).encode()).hexdigest()[:16]
        for name in BATCH_TABLES:
            write_part(out, name, part, table_of(name, _rows(batch, name)))

    added = Counter(game.source for game in new)
    return [
        *(
            f"{source}: added {added[source]:,} games"
            + f" with {sum(len(game.speeches) for game in new if game.source == source):,} utterances"
            * (source != outcomes.SOURCE)
            + (f"; {count - added[source]:,} were already there." if count > added[source] else ".")
            for source, count in sorted(Counter(game.source for game in found.games).items())
        ),
        *(f"Added {count:,} {who} labels." for who, count in Counter(row["labeller"] for row in labels).items()),
        *(f"- {note}" for note in found.notes),
    ]


def _refuse_lai_json(file: Path) -> None:
    """Their own files are the likeliest JSON to be offered that is not Werewolf Arena's."""
    text = read_text(file).casefold()
    if '"dialogue"' in text and '"rec_id"' in text:
        raise InputError(
            f"{file} is in the JSON of Lai et al., which Duskfall does not read. Their games are also in the tables "
            "allrounds.csv and alltext.csv of Jonnalagadda and Jones's study. Import a clone of its repository, as "
            "docs/study.md describes."
        )


def _rows(games: Sequence[Chronicle], table: str) -> list[Row]:
    return [row for game in games for row in game.rows[table]]


def _holds_games(file: Path) -> bool:
    """A `.json` file may be anything, so it is known by its keys."""
    if file.suffix.casefold() == ".json" and file.name.casefold() not in _ARENA_FILES:
        with suppress(InputError):
            return lines.holds_games(read_text(file))
    return file.suffix.casefold() in lines.SUFFIXES


def _is_table(file: Path) -> bool:
    return file.suffix.casefold() in (".csv", ".tsv", ".txt")


def _folders(path: Path) -> Iterator[list[Path]]:
    """Each folder's files. Given a file, only its own folder, where its companions are."""
    if not path.exists():
        raise InputError(f"There is no {path}. Check the path.")

    def refuse(error: OSError) -> None:
        raise InputError(f"Cannot read {error.filename}: {error.strerror}. Check its permissions.")

    seen = 0
    for folder, below, names in os.walk(path if path.is_dir() else path.parent, onerror=refuse):
        below[:] = sorted(name for name in below if path.is_dir() and not name.startswith((".", "__MACOSX")))
        if (seen := seen + len(names) + 1) > MOST_FILES:
            raise InputError(f"{path} holds over {MOST_FILES:,} files. Give the folder that has the games.")
        yield [file for name in sorted(names) if not name.startswith(".") and (file := Path(folder, name)).is_file()]


def _read_tables(files: Sequence[Path], wanted: Sequence[Path], found: Found) -> None:
    results = [file for file in files if has_columns(file, outcomes.COLUMNS)]
    found.games.extend(game for file in results if file in wanted for game in outcomes.read_outcomes(file, found.notes))
    files = [file for file in files if file not in results]
    chosen: dict[str, Path] = {}
    for kind, (columns, usual) in _TABLES.items():
        fits = [file for file in files if file not in chosen.values() and has_columns(file, columns)]
        fits = [file for file in fits if file in wanted] or fits
        if len(fits := [file for file in fits if file.stem.casefold() == usual] or fits) > 1:
            raise InputError(f"{fits[0]} and {fits[1].name} have the same columns. Move one of them away.")
        if fits:
            chosen[kind] = fits[0]
    seats, speech = chosen.get("seats"), chosen.get("speech")
    if seats in wanted or speech in wanted:
        if not (seats and speech):
            columns, usual = _TABLES["speech" if seats else "seats"]
            raise InputError(f"{seats or speech} needs {usual}.csv beside it, with the columns {', '.join(columns)}.")
        found.games.extend(humans.read_humans(seats, speech, found.notes))
    if (labels := chosen.get("published")) and labels in wanted:
        found.label_tables.append(labels)
    for file in files:
        if file in wanted and file not in chosen.values() and file.suffix.casefold() not in (".txt", ".json"):
            found.notes.append(f"{file}: skipped, as it is no table of the study's, and lacks good, evil or winner.")
