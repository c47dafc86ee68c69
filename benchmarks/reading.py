"""Reading a large folder, made of one real batch of games copied under new ids."""

import asyncio
import json
import random
import shutil
import time
from contextlib import contextmanager
from urllib.request import Request, urlopen

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from benchmarks import Figure
from benchmarks.alone import seconds
from duskfall.analysis.store.parts import write_part
from duskfall.cluster.ledger.ledger import BATCH_GAMES
from duskfall.web.pages import SERVED
from tests.fake_model import FakeModel
from tests.harness import play_games
from tests.runs.helpers import Command, until

_PLAYED = 10
_ENTRANTS = [f"entrant-{number}" for number in range(50)]


def large_folder(folder, sizes, **settings):
    """Grows a results folder through `sizes` games, and yields it and a game's id at each."""
    with FakeModel() as model:
        config = {"matches": _PLAYED // 2, "entrants": [model.entrant("a"), model.entrant("b")]}
        asyncio.run(play_games(config | settings, folder / "played"))
    parts = {path.parent.name: pq.read_table(path) for path in folder.glob("played/*/*.parquet")}
    out, rng = folder / "large", random.Random(0)
    for table in ("protocols", "entrants"):
        shutil.copytree(folder / "played" / table, out / table)
    tables = sorted((name for name in parts if "game_id" in parts[name].schema.names), key=lambda name: name == "games")
    for batch in range(max(sizes) // BATCH_GAMES):
        copies = range(batch * BATCH_GAMES // _PLAYED, (batch + 1) * BATCH_GAMES // _PLAYED)
        pairs = {copy: rng.sample(_ENTRANTS, 2) for copy in copies}
        for table in tables:
            rows = pa.concat_tables(_renamed(parts[table], copy, pairs[copy]) for copy in copies)
            write_part(out, table, f"00000000-{batch:06d}", rows)
        if (batch + 1) * BATCH_GAMES in sizes:
            yield out, rows["game_id"][0].as_py()


def _renamed(rows, copy, pair):
    for place, field in enumerate(rows.schema):
        column = rows[field.name]
        if field.name in ("game_id", "match_id"):
            column = pc.binary_join_element_wise(f"{copy * 2654435761 % 2**32:08x}", column, "")
        elif field.name in ("entrant", "good", "evil"):
            column = pc.if_else(pc.equal(column, "a"), *pair)
        elif field.name == "match_index":
            column = pc.add(column, copy * _PLAYED).cast(field.type)
        rows = rows.set_column(place, field, column)
    return rows


def commands(folder):
    taken = [
        {
            "leaderboard": seconds("-m", "duskfall", "leaderboard", out),
            "show": seconds("-m", "duskfall", "show", out, game),
        }
        for out, game in large_folder(folder, (1000, 10_000))
    ]
    bare = seconds("-c", "import duckdb; duckdb.sql('SELECT 1').fetchall()")
    for name in ("leaderboard", "show"):
        few, many = (each[name] for each in taken)
        value = f"{many:.2f} s over 10,000 games, {few:.2f} s over 1,000; DuckDB alone starts in {bare:.2f} s"
        yield Figure(f"duskfall {name}", value, "2 s, and no worse than linear", many <= min(2, 10 * few))


def web_pages(folder):
    """Each whole-folder page is timed as the first request to a new server, and again once it has been built."""
    [(out, game)] = large_folder(folder, (10_000,))

    @contextmanager
    def timer():
        def taken(route, body=None):
            began = time.monotonic()
            urlopen(Request(f"{url}api/{route}", body, {"Authorization": f"Bearer {token}"})).read()
            return time.monotonic() - began

        with Command("serve", out, "--port", "0") as server:
            url, token = until(lambda: server.stdout).split()[-1].split("?token=")
            yield taken

    pages = (*SERVED, "health", "schema")
    for page in pages:
        with timer() as taken:
            first = taken(page)
        yield Figure(f"/api/{page}, asked for first", f"{first:.1f} s", "2 s", first <= 2)
    with timer() as taken:
        for page in pages:
            taken(page)
        times = {route: taken(route) for route in (*pages, "live", f"games/{game}", f"games/{game}/turns/Ada/0")}
        for sql in ("SELECT role, avg(won::INTEGER) FROM seats GROUP BY ALL", "SHOW TABLES"):
            times[f"sql, {sql}"] = taken("sql", json.dumps({"sql": sql}).encode())
    for route, value in times.items():
        yield Figure(f"/api/{route}", f"{value:.2f} s", "2 s", value <= 2)
