"""Lays ratings and comparisons out for a terminal: one block of tables and warnings for each game and protocol."""

from itertools import groupby

import duckdb

from duskfall.analysis.store.catalogue import packaged_sql
from duskfall.analysis.store.database import Database, column, queries
from duskfall.output.markup import MARKUPS
from duskfall.output.prose import WIDTH, print_notes, print_treatments, print_wrapped
from duskfall.output.rows import print_table, text_rows

_FINDINGS, _SEATS = queries("findings"), queries("seat_ratings")
LEADERBOARD = f"leaderboard head_to_head rating_warnings side_advantage treatments {' '.join(_FINDINGS)}"
_UNRATED_WARNINGS = """
    SELECT printf('%s against itself, protocol %s', entrant, protocol), message
    FROM rating_warnings ANTI JOIN fitted_pools USING (game, protocol) ORDER BY ALL"""
_ELSEWHERE = {
    "compare": "`duskfall comparisons`",
    "mixed": "`duskfall seat-ratings`",
    "people": "`duskfall seat-ratings`",
    "self-play": "`duskfall sql` on `self_play`",
}
_DESIGNS = "SELECT DISTINCT game, protocol, side, opponent, baseline, compared FROM comparisons ORDER BY ALL"
_TREATMENTS = """
    SELECT entrant, treatment, value FROM treatments WHERE entrant IN (
        SELECT unnest([entrant, baseline, opponent]) FROM comparisons
        WHERE (game, protocol, side, opponent) = (?, ?, ?, ?)
    ) ORDER BY ALL"""
_TABLES = """
    SELECT DISTINCT entrant || ', protocol ' || arm_protocol, differs FROM comparisons
    WHERE differs IS NOT NULL AND (game, protocol, side, opponent) = (?, ?, ?, ?) ORDER BY ALL"""
_WARNINGS = """
    SELECT entrant || ', ' || string_agg(concat_ws(', ', measure, monitor, access), '; ' ORDER BY rowid), warning
    FROM comparisons WHERE warning IS NOT NULL AND (game, protocol, side, opponent) = (?, ?, ?, ?)
    GROUP BY entrant, warning ORDER BY min(rowid)"""
_NOTES = """
    SELECT DISTINCT note FROM comparisons
    WHERE note IS NOT NULL AND (game, protocol, side, opponent) = (?, ?, ?, ?) ORDER BY ALL"""


def print_leaderboard(db: Database, elo: bool) -> None:
    pools = db.execute(packaged_sql("pools")).fetchall()
    statements = [statement.query for statement in db.extract_statements(packaged_sql("leaderboard"))]
    experiments = sorted(_ELSEWHERE.keys() & column(db, "SELECT DISTINCT schedule FROM games"))
    if not pools and not experiments:
        print("Nothing to rate: forks, imported or recorded games, and an entrant's against itself, are left out.")
    for schedule in experiments:
        print_wrapped(f"Only mirror matches are rated here. For `schedule: {schedule}`, use {_ELSEWHERE[schedule]}.")
    print_notes("Warnings", db.execute(_UNRATED_WARNINGS).fetchall())
    for number, (game, protocol, matches, groups, scale) in enumerate(pools):
        found = (db.sql(query, params=[game, protocol]) for query in statements)
        ratings, sides, audit, records, warnings, advantages, treatments = found
        _heading(number, game, protocol, f"{matches} complete match{'' if matches == 1 else 'es'}; {scale}")
        hidden = {"group": groups < 2, "elo": not elo}
        print_table(ratings.project(", ".join(f'"{name}"' for name in ratings.columns if not hidden.get(name))))
        print_treatments(treatments.fetchall())
        if matches:
            print()
            print_wrapped(" ".join(["By side.", *(text for (text,) in advantages.fetchall())]))
            print_table(sides)
        if len(audit):
            print("\nAudit. A clean match is one in which neither side had a fallback or a failed compaction.")
            print_table(audit)
        if matches:
            _print_records(db, records)
        print_notes("Warnings", warnings.fetchall())


def print_findings(db: Database, format: str) -> None:
    """The set-up's effects and the figures across scripts. CSV and JSON hold one table, so they have neither."""
    for query in _FINDINGS.values():
        relation = db.sql(query)
        header = relation.columns[2:]
        for (pool, caption), rows in groupby(text_rows(relation), lambda row: row[:2]):
            if format in MARKUPS:
                print(f"\n{MARKUPS[format](header, [row[2:] for row in rows], caption)}")
            elif format == "table":
                print()
                print_wrapped(caption or "")
                columns = ", ".join(f'"{name}" AS "{name.lower()}"' for name in header)
                print_table(db.sql(f"SELECT {columns} FROM ({query}) WHERE pool = ?", params=[pool]))


def _print_records(db: Database, query: duckdb.DuckDBPyRelation) -> None:
    """A square of records, cut into as many tables as it takes to fit."""
    db.execute("DROP TABLE IF EXISTS records")
    query.create("records")  # or each of those tables would run the query again
    rows = (records := db.table("records")).fetchall()
    names = max(len("entrant"), *(len(entrant) for _, entrant, _ in rows))
    digits = len(str(len(rows)))
    cell = max(digits, *(len(text or "") for *_, cells in rows for text in cells))
    across = max(1, (WIDTH - digits - 2 - names) // (cell + 2))
    print("\nHead to head. Games won and lost against the entrant with that number.")
    for start in range(0, len(rows), across):
        if start:
            print()
        columns = (f'cells[{n + 1}] AS "{n + 1}"' for n in range(start, min(start + across, len(rows))))
        print_table(records.project(f'place AS "#", entrant, {", ".join(columns)}'))


def print_seat_ratings(db: Database) -> None:
    pools = db.execute(_SEATS["pools"]).fetchall()
    if not pools:
        print("Nothing to rate: these results hold no game of `schedule: mixed`, and none with people.")
    for number, (game, protocol) in enumerate(pools):
        ratings, fit, notes = (db.sql(_SEATS[name], params=[game, protocol]) for name in ("ratings", "fit", "notes"))
        _heading(number, game, protocol, "seat ratings. A team's strength is the mean of its seats' ratings.")
        if len(ratings.project('"group"').distinct()) > 1:
            print_table(ratings)
            print("Ratings compare only within a group.")
        else:
            print_table(ratings.project('* EXCLUDE ("group")'))
        print_treatments(db.sql(_SEATS["treatments"], params=[game, protocol]).fetchall())
        if len(fit):
            print("\nBy side. Mixing is what a team of several entrants gains over a team of one with the same mean.")
            print_table(fit)
        print_notes("Notes", notes.fetchall())


def print_comparisons(db: Database) -> None:
    designs = db.execute(_DESIGNS).fetchall()
    if not designs:
        print("Nothing to compare: no deal of `schedule: compare` has been finished by the baseline and another arm.")
    for number, (*design, baseline, compared) in enumerate(designs):
        game, protocol, side, opponent = design
        _heading(number, game, protocol, f"playing {side} against {opponent}. The baseline is {baseline}.")
        table = db.sql(packaged_sql("comparisons"), params=design)
        print_table(table if compared > 1 else table.project('* EXCLUDE ("joint interval")'))
        print("\nFigures are out of 100. Each arm is paired with the baseline on the deals that both finished.")
        print("A lie rate from attached claims alone misses hints in prose.")
        for (note,) in db.execute(_NOTES, design).fetchall():
            print_wrapped(note)
        if compared > 1:
            print(f"A measure's joint intervals hold for all {compared} arms at once. Use them to pick out an arm.")
        print_notes("Table settings", db.execute(_TABLES, design).fetchall())
        print_treatments(db.sql(_TREATMENTS, params=design).fetchall())
        print_notes("Warnings", db.execute(_WARNINGS, design).fetchall())


def _heading(number: int, game: str, protocol: str, text: str) -> None:
    print(end="\n\n" * bool(number))
    print_wrapped(f"{game}, protocol {protocol}: {text}")
    print()
