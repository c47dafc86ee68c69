import asyncio
import csv
import gc
import io
import json
import re
import shlex
import shutil
import socket
from contextlib import asynccontextmanager

import pytest
from aiohttp.test_utils import TestClient, TestServer

import duskfall
from duskfall.analysis.store.parts import annotate
from duskfall.web import console
from duskfall.web.cache import Cached
from duskfall.web.guard import new_token
from tests.analysis.helpers import Results, command, one_match
from tests.queries import query
from tests.web.helpers import AUTHORISED, HOSTILE, TOKEN, longest_game, secrets, unwarmed


@asynccontextmanager
async def client(*folders, headers=AUTHORISED, **options):
    async with TestClient(TestServer(unwarmed(*folders, **options)), headers=headers) as opened:
        yield opened


async def get(app, path, status=200, **options):
    response = await app.get(path, **options)
    assert response.status == status, await response.text()
    return await response.json()


async def ask(app, sql, status=200, **more):
    response = await app.post("/api/sql", json={"sql": sql, **more})
    assert response.status == status, await response.text()
    return await response.text()


@pytest.mark.system
@pytest.mark.parametrize("game", ["trouble-brewing", "werewolf"])
async def test_a_players_view_holds_all_that_they_saw_and_nothing_else(folder, game):
    out = folder(game)
    game_id = longest_game(out)
    events = query(out, f"FROM events WHERE game_id = '{game_id}' ORDER BY seq")
    async with client(out) as app:
        whole = await get(app, f"/api/games/{game_id}")
        assert [step["seq"] for step in whole["steps"] if "seq" in step] == list(range(len(events)))
        [turns] = query(out, f"SELECT count(DISTINCT (seat, decision)) AS n FROM calls WHERE game_id = '{game_id}'")
        assert sum("turn" in step for step in whole["steps"]) == turns["n"]
        for name in ["public", *(seat["name"] for seat in whole["seats"])]:
            view = await get(app, f"/api/games/{game_id}", params={"as": name.upper()})
            own = [e for e in events if e["actor"] == name and e["kind"] in ("bid", "poll")]
            allowed = [e["text"] for e in events if e["public"] or name in e["audience"] or e in own]
            assert [step["text"] for step in view["steps"] if step["kind"] != "turn"] == allowed
            assert {step["actor"] for step in view["steps"] if "turn" in step} <= {name}
            assert not {key for step in view["steps"] for key in step} & {"seq", "audience", "claims", "claim_labels"}
            assert ({*view["game"]}, {key for seat in view["seats"] for key in seat}) == (
                {"game_id", "game", "source"},
                {"name"},
            )
        name = next(seat["name"] for seat in whole["seats"] if seat["team"] == "good")
        hidden, seen = secrets(out, game_id, name)
        words = set(re.findall(r"[a-z]+[0-9a-f]{16}", json.dumps(await get(app, f"/api/games/{game_id}?as={name}"))))
        assert hidden and not words & hidden
        assert seen and seen <= words


@pytest.mark.system
@pytest.mark.parametrize("game", ["trouble-brewing", "werewolf"])
async def test_every_view_shows_the_deaths_of_played_and_imported_games(folder, game):
    out = folder(game)
    deaths = query(out, "SELECT game_id, list(data ->> 'player') AS dead FROM events WHERE kind = 'death' GROUP BY 1")
    assert len(deaths) > 4
    async with client(out) as app:
        assert (await get(app, "/api/about"))["titles"]["scarletwoman"] == "Scarlet Woman"
        for row in deaths:
            for view in ("storyteller", "public"):
                steps = (await get(app, f"/api/games/{row['game_id']}?as={view}"))["steps"]
                changes = [change for step in steps for change in step["changes"]]
                assert {change["player"] for change in changes if change["change"] == "died"} == set(row["dead"])
                assert view == "storyteller" or "revealed" not in {change["change"] for change in changes}


@pytest.mark.system
async def test_a_turn_gives_its_exact_prompt(folder):
    out = folder("werewolf")
    stored = query(out, "FROM prompts JOIN seats USING (game_id, seat) WHERE purpose = 'act' ORDER BY ALL LIMIT 1")[0]
    async with client(out) as app:
        route = f"/api/games/{stored['game_id']}/turns/{stored['name']}"
        call = (await get(app, f"{route}/{stored['decision']}"))["calls"][-1]
        assert all(call[key] == stored[key] for key in ("system_prompt", "user_prompt", "request", "reply"))
        assert "no call" in (await get(app, f"{route}/9999", 404))["error"]
        assert "no saved game" in (await get(app, "/api/games/it's", 404))["error"]
        assert "has no 'Zed'" in (await get(app, f"/api/games/{stored['game_id']}?as=Zed", 400))["error"]


@pytest.mark.system
async def test_a_replay_that_has_been_opened_shows_what_is_added_to_its_game(folder, tmp_path):
    out = shutil.copytree(folder("werewolf"), tmp_path / "out")
    game_id = longest_game(out)
    [speech] = query(out, f"SELECT game_id, seq FROM events WHERE game_id = '{game_id}' AND kind = 'speech' LIMIT 1")

    async def read():
        return [step["seq"] for step in (await get(app, f"/api/games/{game_id}"))["steps"] if "reading" in step]

    async with client(out) as app:
        assert await read() == []
        annotate(out, "readings", [speech | {"reader": "eye", "version": "1", "claims": "[]"}])
        assert await read() == [speech["seq"]]


@pytest.mark.system
async def test_an_empty_folder_is_served_and_its_first_games_appear(tmp_path):
    async with client(tmp_path) as app:
        for page in ("leaderboard", "games", "statistics", "deception", "health", "live"):
            assert not any(
                rows for key, rows in (await get(app, f"/api/{page}")).items() if key not in ("notable_kinds", "digest")
            )
        one_match(tmp_path)
        for _ in range(100):
            if ratings := (await get(app, "/api/leaderboard"))["ratings"]:
                break
        assert [row["entrant"] for row in ratings] == ["alpha", "beta"]


@pytest.mark.system
async def test_a_page_is_its_quick_and_slow_parts_together(folder):
    async with client(folder("werewolf")) as app:
        for page, key in (("statistics", "voting_accuracy"), ("deception", "lie_rates")):
            quick, slow, whole = [await get(app, f"/api/{page}{part}") for part in ("/quick", "/slow", "")]
            assert [*slow] == [key] and slow[key] and key not in quick
            assert whole == quick | slow


async def test_a_build_that_fails_after_its_asker_has_gone_prints_nothing(caplog):
    cached = Cached(lambda: 1 / 0, lambda: None)
    asker = asyncio.create_task(cached.get())
    asyncio.get_running_loop().call_soon(asker.cancel)
    await asyncio.wait([asker])
    await cached.settled()
    del cached, asker
    await asyncio.to_thread(gc.collect)
    assert not caplog.records


@pytest.mark.system
async def test_several_folders_are_read_as_one_and_each_game_is_traced_to_its_own(tmp_path):
    folders = [tmp_path / "b", tmp_path / "a's"]
    for out, winner in zip(folders, ("good", "evil"), strict=True):
        results = Results(out)
        results.game("same-id", winner=winner).event("It begins.")
        results.save()
    merged = dict(duskfall.connect(*folders).sql("SELECT game_id, winner FROM games").fetchall())
    async with client(*folders) as app:
        assert (await get(app, "/api/about"))["folders"] == ["b", "a's"]
        assert {game["game_id"]: game["winner"] for game in (await get(app, "/api/games"))["games"]} == merged
        assert len(merged) == 2
        for game_id, winner in merged.items():
            replay = await get(app, f"/api/games/{game_id}")
            assert replay["game"]["winner"] == winner
            assert shlex.split(replay["stored_as"]) == [str(folders[winner == "evil"]), "same-id"]
        assert "from 0 to 1" in (await get(app, "/api/live?folder=2", 400))["error"]


@pytest.mark.system
async def test_a_listed_game_counts_the_people_who_played_it(tmp_path):
    results = Results(tmp_path)
    results.add("entrants", entrant="ann", human=True)
    results.game("with", evil="ann")
    results.game("without")
    [seats] = query(out := results.save(), "SELECT count(*) AS held FROM seats WHERE entrant = 'ann'")
    async with client(out) as app:
        people = {game["game_id"]: game["people"] for game in (await get(app, "/api/games"))["games"]}
    assert people == {"with": seats["held"], "without": 0} and people["with"]


@pytest.mark.system
async def test_the_console_has_the_pages_folders_and_anchor_and_explains_mistakes(tmp_path):
    other = Results(tmp_path / "b").match("gamma", "beta", ("good", "evil")).save()
    async with client(one_match(tmp_path / "a"), other, anchor="beta=1000") as app:
        shown = {row["entrant"]: row["rating"] for row in (await get(app, "/api/leaderboard"))["ratings"]}
        found = json.loads(await ask(app, "SELECT entrant, rating FROM leaderboard"))["rows"]
        assert {name: float(rating) for name, rating in found} == pytest.approx(shown)
        assert (len(shown), shown["beta"]) == (3, 1000)
        assert "PIVOT" not in await ask(app, "DELETE FROM games", 400)
        assert "must list its values" in await ask(app, "pivot games ON winner", 400)
        assert "LINE 2:" in await ask(app, "SELECT 1,\n winner::INTEGER\nFROM games", 400)


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Host": "localhost:1"}, 200),
        ({"Host": "[::1]:1", "Origin": "http://[::1]:1"}, 200),
        ({"Host": "["}, 403),
        ({"Origin": "http://other.example"}, 403),
        ({"Origin": "http://127.0.0.1:1"}, 403),
        ({"Origin": "null"}, 403),
        ({"Sec-Fetch-Site": "cross-site"}, 403),
    ],
)
async def test_host_and_origin_are_checked(tmp_path, headers, status):
    async with client(tmp_path) as app:
        response = await app.get("/api/about", headers=headers)
    assert response.status == status
    assert "default-src 'self'" in response.headers["Content-Security-Policy"]


async def test_every_route_needs_the_token_even_on_loopback(tmp_path, monkeypatch):
    assert new_token() != new_token()
    monkeypatch.setenv("DUSKFALL_TOKEN", TOKEN)
    assert new_token() == TOKEN
    async with client(tmp_path, headers={}) as app, client(tmp_path, headers={}) as on_another_port:
        for path in ("/", "/?token=wrong", "/assets/main.js", "/api/about", f"/api/about?token={TOKEN}"):
            assert (await app.get(path, headers={"Authorization": "Bearer é"})).status == 401
        await ask(app, "SELECT 1", 401)
        await get(app, "/api/about", headers={"Authorization": f"Bearer {TOKEN}", "Host": "lab.example"})
        assert "token" not in str((await app.get(f"/?token={TOKEN}")).url)
        await get(app, "/api/about")
        other = await on_another_port.get(f"/?token={TOKEN}", allow_redirects=False)
        assert other.cookies.keys().isdisjoint(cookie.key for cookie in app.session.cookie_jar)


@pytest.mark.system
async def test_the_console_reads_the_results_and_keeps_text_as_text(folder):
    async with client(folder("werewolf")) as app:
        sql = "SELECT entrant, -1 AS n FROM leaderboard WHERE entrant <> 'bot'; -- done"
        assert json.loads(await ask(app, sql))["rows"] == [[HOSTILE, "-1"]]
        assert list(csv.reader(io.StringIO(await ask(app, sql, format="csv"))))[1] == [f"'{HOSTILE}", "-1"]
        many = json.loads(await ask(app, "SELECT * FROM range(5000) ORDER BY 1 DESC"))
        assert (many["rows"][0], len(many["rows"]), many["truncated"]) == (["4999"], 1000, True)
        assert "game_id" in await ask(app, "DESCRIBE games")
        assert "over 100,000 rows" in await ask(app, "FROM range(100001)", 400, format="csv")
        assert 'Did you mean \\"games' in await ask(app, "FROM gamez", 400)
        assert "Send JSON" in await ask(app, ["FROM games"], 400)


@pytest.mark.system
async def test_tables_are_listed_without_reading_a_game(tmp_path, capsys):
    for part in one_match(tmp_path).glob("seats/*.parquet"):
        part.write_text("Computing any rating would stop here.")
    for sql, name in (("SHOW TABLES", "leaderboard"), ("DESCRIBE leaderboard", "rank_best")):
        assert name in command(capsys, "sql", tmp_path, sql)
        assert "not a folder" in command(capsys, "sql", tmp_path / "nowhere", sql, status=2)
    async with client(tmp_path) as app:
        for sql in ("-- all\nSHOW TABLES", "FROM information_schema.tables"):
            assert "leaderboard" in await ask(app, sql)
        assert "rank_best" in await ask(app, "DESCRIBE leaderboard")
        for sql in ("SUMMARIZE seats", "FROM (SHOW TABLES), seats"):
            assert "damaged" in await ask(app, sql, 400)


@pytest.mark.system
async def test_the_console_writes_nothing_and_reaches_no_other_file(tmp_path):
    out = one_match(tmp_path / "out")
    for file in (tmp_path / "secret.csv", out / "secret.csv"):
        file.write_text("a\nhush\n")
    before = {file: file.read_bytes() for file in tmp_path.rglob("*") if file.is_file()}
    async with client(out) as app:
        for sql in (
            f"FROM read_text('{tmp_path}/secret.csv')",
            f"FROM '{out}/secret.csv'",
            f"FROM read_text('{out}/games/../../secret.csv')",
            f"FROM glob('{tmp_path}/*')",
            f"COPY games TO '{out}/games/00000.parquet'",
            f"SELECT 1; COPY games TO '{out}/games/new.parquet'",
            f"EXPLAIN ANALYZE COPY games TO '{out}/games/new.parquet'",
            f"FROM query('COPY games TO ''{out}/games/new.parquet''')",
            f"ATTACH '{out}/games/new.db'",
            "SET enable_external_access = true",
        ):
            assert "hush" not in await ask(app, sql, 400)
    assert {file: file.read_bytes() for file in tmp_path.rglob("*") if file.is_file()} == before


@pytest.mark.parametrize(
    ("limit", "value", "sql", "error"),
    [
        ("SECONDS", 1, "SELECT max(hash(range)) FROM range(1000000000000)", "ran for over 1 s"),
        ("MOST_MEMORY", 300_000_000, "SELECT list(range::VARCHAR) FROM range(1000000000)", "too much memory"),
        ("MOST_OUTPUT", 1_000_000, "SELECT repeat('x', 2000) FROM range(1000)", "over 1 MB"),
    ],
)
@pytest.mark.system
async def test_a_query_past_a_limit_is_stopped(tmp_path, monkeypatch, limit, value, sql, error):
    monkeypatch.setattr(console, limit, value)
    async with client(one_match(tmp_path)) as app:
        assert error in await ask(app, sql, 400)


def test_serve_says_why_it_cannot_start(tmp_path, capsys, monkeypatch):
    assert "is not a folder" in command(capsys, "serve", tmp_path / "none", status=2)
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "another --port" in command(capsys, "serve", tmp_path, "--port", taken.getsockname()[1], status=2)
    monkeypatch.setenv("DUSKFALL_TOKEN", "short")
    assert "16 or more" in command(capsys, "serve", tmp_path, status=2)
