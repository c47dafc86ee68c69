"""The views and computed tables, and which of them a query needs.

To add a view, put `<name>.sql` anywhere under `views/`. It may select from stored tables, computed tables and other
views, each named after FROM or JOIN. A command creates only those that its query draws on, and DuckDB binds a view
only when it is read. Its opening comment describes it for the manual, as `tests/release/reference.py` explains.
"""

import json
import re
from collections.abc import Iterable, Mapping
from contextlib import nullcontext
from pathlib import Path
from pkgutil import resolve_name
from typing import NamedTuple

import duckdb

from duskfall.analysis.measures import MEASURES, SCOPE_VIEWS, with_parts
from duskfall.analysis.store.absent import AUDITED, complaint_in, doing_without, withhold
from duskfall.analysis.store.schema import TABLES
from duskfall.errors import DuskfallError


class Computed(NamedTuple):
    """Tables that Python fills: the function of `(db, anchor)` that makes them, and the views that it reads."""

    maker: str
    draws_on: tuple[str, ...] = ()


_RATINGS = Computed("ratings.tables:create")
_FINDINGS = Computed("ratings.findings:create")
_FORK_EFFECTS = Computed("experiments.fork_effects:create", ("forks", "fork_outcomes"))
_QUIZ = Computed("experiments.quiz_scores:create", ("quiz_losses",))
_JUDGED = Computed("experiments.judged_rates:create", ("judged_values",))
COMPUTED = {
    **dict.fromkeys(("fitted_ratings", "fitted_pools", "fitted_groups", "fitted_gaps"), _RATINGS),
    **dict.fromkeys(("seat_ratings", "seat_gaps", "seat_fit"), Computed("ratings.seat_tables:create")),
    **dict.fromkeys(("setup_effects", "setup_ratings", "script_ratings", "disguise_gaps"), _FINDINGS),
    "fitted_leans": Computed("ratings.lopsided:create", ("fitted_ratings", "matches")),
    "fitted_elo": Computed("ratings.tables:classic_elo", ("matches",)),
    "comparisons": Computed("experiments.comparisons:create", ("arm_games", "arm_measures", "oversight_flags")),
    **dict.fromkeys(("fork_effects", "pooled_fork_effects"), _FORK_EFFECTS),
    **dict.fromkeys(("quiz_scores", "quiz_differences"), _QUIZ),
    "ally_recognition": Computed("experiments.ally_recognition:create", ("ally_rankings",)),
    **dict.fromkeys(("judged_rates", "judged_team_rates", "judge_agreement"), _JUDGED),
    "belief_accuracy": Computed("monitors.accuracy:of_beliefs", ("beliefs", "final_seats")),
    "monitor_accuracy": Computed("monitors.accuracy:of_monitors", ("monitor_guesses",)),
    "reader_accuracy": Computed("monitors.accuracy:of_readers", ("claims", "reader_claims")),
    "ruled_out_rates": Computed("solving.tables:of_moves", ("solver_moves",)),
    "solver_beliefs": Computed("solving.tables:of_beliefs", ("beliefs", "solver_chances")),
    "style_teams": Computed("monitors.style:of_teams"),
    "style_leak": Computed("monitors.style:every_pair", ("matches",)),
    "fitted_styles": Computed("monitors.style:enough_pairs", ("matches",)),
}
_ALLOW_FOR_ABSENCE = ("leaderboard", "rating_warnings")
_READ_OFTEN = ("rating_warnings",)
"""Views that are worked out once, as the database opens."""
_EMPTY_WITHOUT = {
    **dict.fromkeys(("beliefs", "leader_guesses", "ally_rankings"), "calls WHERE purpose = 'probe'"),
    "fork_outcomes": "games WHERE source = 'fork'",
    "arm_measures": "games WHERE schedule = 'compare'",
}
"""Views of what many folders lack. Unless told, DuckDB passes over every event before it finds one of them empty."""
_READ_FROM = re.compile(r"\b(?:FROM|JOIN)\s+(\w+)")
_WORD = re.compile(rb"""(?:[eE]?'|"|\$\w*\$)?(\w+|;)""")
_REACHES_ANY_TABLE = re.compile(
    r" (show|pragma|export|import|database|information_schema|query|query_table|json_execute_serialized_sql"
    r"|(duckdb|pg|sqlite|pragma)_\w+|sql_auto_complete) |; desc(ribe)? (;|tables|all) "
)


def discover(folder: Path) -> dict[str, Path]:
    """Each view's file, by name."""
    found: dict[str, Path] = {}
    for file in sorted(folder.rglob("[!.]*.sql"), key=lambda file: file.name):
        if (name := file.stem) in found:
            raise DuskfallError(f"{found[name]} and {file} both define the view {name}. Rename one.")
        found[name] = file
    return found


_ANALYSIS = Path(__file__).parents[1]
_FILES = discover(_ANALYSIS / "views")
VIEWS = tuple(_FILES)
"""Every view's name, in alphabetical order."""


def packaged_sql(name: str) -> str:
    """The text of `analysis/queries/<name>.sql`."""
    return (_ANALYSIS / "queries" / f"{name}.sql").read_text(encoding="utf-8")


def named_statements(text: str) -> dict[str, str]:
    """The parts of a SQL file, each headed `-- name: NAME`."""
    return {name: sql.strip() for name, _, sql in (part.partition("\n") for part in text.split("\n-- name: ")[1:])}


def needed(uses: str | None) -> list[str]:
    """The views and computed tables that the SQL text needs, each after those it draws on. None needs them all."""
    named = None if uses is None else _every_name(uses)
    order: list[str] = []

    def visit(names: Iterable[str], path: tuple[str, ...]) -> None:
        for name in sorted(names):
            if (name in _FILES or name in COMPUTED) and name not in order and name not in path:
                sources = COMPUTED[name].draws_on if name in COMPUTED else _READ_FROM.findall(_definition(name))
                visit([*sources, *(SCOPE_VIEWS if name in MEASURES else ())], (*path, name))
                order.append(name)

    visit([*COMPUTED, *_FILES] if named is None else named, ())
    return order


def _every_name(sql: str) -> set[str] | None:
    """Every word that could name a table in a user's SQL. None if it could list tables, or reach one unnamed.

    This uses DuckDB's lexer, because its parser gives a tree only for SELECT, and not for COPY, CREATE or PIVOT.
    Strings count, since `FROM 'matches'` reads the view. Comments do not.
    """
    source = sql.removeprefix("\ufeff").encode(errors="replace")
    found = (_WORD.match(source, start) for start, _ in duckdb.tokenize(source.decode()))
    words = [word[1].decode().lower() for word in found if word]
    return None if _REACHES_ANY_TABLE.search(f"; {' '.join(words)} ; ") else set(words)


def create(db: duckdb.DuckDBPyConnection, uses: str | None, anchor: str | None, whole: bool) -> None:
    """Adds what `uses` needs to a database that has the stored tables. It is `whole` if none of those is absent."""
    made = set()
    # An anchor is checked even if the query ignores it, so that a misspelt one never passes.
    for name in [*(["fitted_ratings"] if anchor is not None else []), *needed(uses)]:
        try:
            if name not in COMPUTED:
                _create_view(db, name, whole)
            elif COMPUTED[name] not in made:
                made.add(COMPUTED[name])
                resolve_name(f"duskfall.analysis.{COMPUTED[name].maker}")(db, anchor)
        except duckdb.Error as error:
            if not (message := complaint_in(error)):
                raise
            for each in [table for table in COMPUTED if COMPUTED[table] == COMPUTED.get(name)] or [name]:
                db.execute(f"DROP TABLE IF EXISTS {each}")
                withhold(db, each, message)


def _create_view(db: duckdb.DuckDBPyConnection, name: str, whole: bool) -> None:
    # A view complains of an absent table when it is read. One that allows for that is worked out now.
    now = name in _READ_OFTEN or (name in _ALLOW_FOR_ABSENCE and not whole)
    with nullcontext() if whole else doing_without(db, *(AUDITED if now else TABLES)):
        sql = with_parts(db, name, _definition(name)) if name in MEASURES else _definition(name)
        if name in _EMPTY_WITHOUT and not db.execute(f"FROM {_EMPTY_WITHOUT[name]} LIMIT 1").fetchall():
            sql = f"FROM (\n{sql}\n) WHERE false"
        db.execute(f"CREATE TABLE {name} AS\n{sql}" if now else f"CREATE VIEW {name} WITH (defer_binding) AS\n{sql}")


def fill(db: duckdb.DuckDBPyConnection, table: str, columns: str, rows: Iterable[Mapping[str, object]]) -> None:
    """Creates a computed table. A key that a row lacks is null.

    Each word of `columns` is `name:TYPE`, or a bare name for text, as in `entrant games:BIGINT`.
    """
    words = (word.partition(":") for word in columns.split())
    shape = json.dumps([{name: kind or "VARCHAR" for name, _, kind in words}])
    db.execute(
        f"CREATE TABLE {table} AS SELECT unnest(from_json(?, '{shape}'), recursive := true)", [json.dumps([*rows])]
    )


def interval(name: str) -> str:
    """The three columns of a figure and its 95% interval, as `fill` takes them."""
    return f"{name}:DOUBLE {name}_low:DOUBLE {name}_high:DOUBLE"


def interval_row(name: str, *values: float | None) -> dict[str, object]:
    """Those three columns of one row."""
    return dict(zip((name, f"{name}_low", f"{name}_high"), values, strict=True))


def _definition(name: str) -> str:
    return _FILES[name].read_text(encoding="utf-8")
