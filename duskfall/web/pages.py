"""The data behind each page that is not a replay."""

from collections.abc import Sequence
from contextlib import suppress
from importlib.resources import files
from math import isfinite
from pathlib import Path
from typing import Any

import duckdb

from duskfall.analysis.store.absent import PROMPTS
from duskfall.analysis.store.catalogue import named_statements
from duskfall.analysis.store.database import reading, records
from duskfall.analysis.store.digest import digest
from duskfall.analysis.store.folders import real_path
from duskfall.analysis.store.querying import querying
from duskfall.analysis.study.importers import GAME_TITLES
from duskfall.cluster.ledger.live import HEALTH_VIEWS, alerts, reading_live, standings
from duskfall.engine.registry import GAMES
from duskfall.errors import InputError
from duskfall.version import VERSION

Json = dict[str, Any]

SUMMARIES = ("leaderboard", "games", "comparisons", "statistics", "deception", "forks", "quiz")
"""The pages that depend on the saved games alone, most wanted first."""
_SLOW = {"statistics": "voting_accuracy", "deception": "lie_rates"}
"""The key that costs more than all the rest of its page."""
SERVED = (*(f"{page}/quick" if page in _SLOW else page for page in SUMMARIES), *(f"{page}/slow" for page in _SLOW))
"""The same pages as a server builds them: some in two parts, so that their other cards need not wait."""

_SQL = named_statements(files(__package__).joinpath("pages.sql").read_text(encoding="utf-8"))


def statements(page: str) -> dict[str, str]:
    whole, _, part = page.partition("/")
    own = {name.partition(".")[2]: sql for name, sql in _SQL.items() if name.startswith(f"{whole}.")}
    return {key: sql for key, sql in own.items() if part in ("", "slow" if key == _SLOW.get(whole) else "quick")}


def absolute(folders: Sequence[Path]) -> list[Path]:
    """Each folder once, in the order given."""
    return [*{real_path(folder): folder.expanduser().absolute() for folder in folders}.values()]


def uses(*pages: str) -> str:
    return ";\n".join(sql for page in pages for sql in statements(page).values())


def summary(folders: Sequence[Path], page: str, anchor: str | None = None) -> Json:
    with reading(folders, uses(page), anchor, empty_ok=True, without=PROMPTS) as db:
        return filled(db, page)


def filled(db: duckdb.DuckDBPyConnection, page: str) -> Json:
    own: Json = {"digest": digest(db)} if page == "leaderboard" else {}
    return own | {key: _rows(db, sql) for key, sql in statements(page).items()}


def about(*folders: Path, static: bool, prompts: bool) -> Json:
    titles, endings = dict(GAME_TITLES), dict[str, str]()
    for game in GAMES:
        with suppress(InputError):  # a page that needs the broken game will say so
            titles |= GAMES.onlooker(game).titles
            endings |= GAMES.onlooker(game).endings
    site = {"name": ", ".join(folder.name for folder in folders), "version": VERSION, "static": static}
    return site | {"prompts": prompts, "titles": titles, "endings": endings}


def holdings(db: duckdb.DuckDBPyConnection) -> Json:
    """The part of `about` that says which pages have something to show."""
    return {"holds": records(db, _SQL["about.holds"])[0]}


def schema(folders: Sequence[Path]) -> Json:
    """Every table and view with its columns."""
    with querying(folders, _SQL["schema.tables"], None, empty_ok=True) as db:
        return {"tables": records(db, _SQL["schema.tables"])}


def live(folder: Path) -> Json:
    runs = []
    for run in standings(folder):
        games, set_aside = ([game._asdict() for game in each] for each in (run.in_play, run.set_aside))
        runs.append(run._asdict() | {"in_play": len(games), "games": games, "set_aside": set_aside})
    return {"run": next((run for run in runs if not run["purpose"]), None), "others": [r for r in runs if r["purpose"]]}


def health(folder: Path) -> Json:
    with reading_live([folder], HEALTH_VIEWS, empty_ok=True) as (db, run):
        # The alerts read this view too, and it passes over every call.
        db.execute("CREATE TABLE figures AS FROM health; CREATE OR REPLACE VIEW health AS FROM figures")
        return {"health": _rows(db, "FROM health"), "alerts": alerts(db, run)}


def _rows(db: duckdb.DuckDBPyConnection, sql: str) -> list[Json]:
    """The query's rows, with None for NaN and the infinities, which JSON lacks."""
    return [
        {name: None if isinstance(value, float) and not isfinite(value) else value for name, value in row.items()}
        for row in records(db, sql)
    ]
