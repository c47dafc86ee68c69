"""Writes this release's fixtures: `python -m tests.release.make_fixtures`. A released one is never rewritten.

Each folder is named for its release, except `1` and `2`, which 1.0.0 and 1.1.0 wrote.
"""

import asyncio
import csv
import json
import shutil
import signal
import sys
import tempfile
from contextlib import suppress
from hashlib import sha256
from pathlib import Path

import duskfall
from duskfall.analysis.store.schema import TABLES
from duskfall.cli import main
from duskfall.engine.editions import NEWEST
from duskfall.errors import Paused
from tests.fake_batches import FakeBatches
from tests.fake_model import FakeModel
from tests.harness import BOT, Rig, play_games
from tests.people.helpers import config as people_config
from tests.people.helpers import room
from tests.release import fixture_protocol
from tests.release.freeze_edition import tidy
from tests.runs.helpers import Command, until, write_config
from tests.study.helpers import session, tables, write

FIXTURES = Path(__file__).with_name("formats")
PEOPLE = people_config(
    2, schedule={"consent": "May we keep it?"}, game="one-night", players=4, matches=2, rules={"speeches": 2}
)
QUESTIONS = {"questions": [{"name": "bold", "about": "seat", "sees": "seat", "ask": "Was this player bold?"}]}


def digest(db, table, columns):
    rows = db.sql(f"SELECT {', '.join(map(json.dumps, columns))} FROM {table} ORDER BY ALL").fetchall()
    return f"{len(rows)} rows, {sha256(json.dumps(rows, default=str).encode()).hexdigest()[:16]}"


async def with_people(out):
    """A table of two people, who have finished one game and are part-way through the next."""
    async with room(PEOPLE, out) as opened:
        browsers = [await opened.browser(number) for number in range(2)]
        for browser in browsers:
            await browser.post("consent")
            await browser.post("ready")
        await asyncio.gather(opened.start(0), *(browser.play_on() for browser in browsers))
        for browser in browsers:
            await browser.post("guess", evil=[], human=[])
            await browser.until(lambda status: status["stage"] == "lobby")
            await browser.post("ready")
        opened.start(1)

        async def one_move(browser):
            assert (await browser.move(await browser.turn())).status == 200

        await asyncio.gather(*map(one_move, browsers))


def quiz_in_batches(server):
    entrant = server.entrant(price={"input": 1, "output": 2}, batch=True)
    return {"edition": 3, "game": "werewolf", "seed": 1, "rules": {"speeches": 3, "max_days": 2}, "entrants": [entrant]}


def with_open_batch(out):
    """A quiz that was paused while the provider held its batch, and beside it what the provider held."""
    with FakeBatches(ends=False) as server, tempfile.TemporaryDirectory() as files:
        looks = []
        server.on_look = lambda: looks.append(1)
        config = write_config(Path(files), **quiz_in_batches(server))
        with Command("quiz", config, "--out", out, "--positions", 2) as running:
            until(lambda: looks or not running.running)
            running.signal_group(signal.SIGINT)
            running.finish(3)
    [batch] = server.batches
    held = {"id": batch.id, "order": batch.order, "bodies": {key: asked.body for key, asked in batch.asked.items()}}
    out.with_suffix(".json").write_text(json.dumps(held) + "\n")


def judge_and_label(out, model, files):
    (questions := files / "questions.yaml").write_text(json.dumps(QUESTIONS))
    duskfall.judge(out, questions, {"models": [model]})
    assert main(["judge", str(out), "--questions", str(questions), "--sample", "4"]) == 0
    [sheet] = out.glob("sample-*.csv")
    drawn = [*csv.DictReader(sheet.read_text(encoding="utf-8-sig").splitlines(keepends=True))]
    lines = ["question,game_id,item,label", *(f"bold,{row['game_id']},{row['item']},yes" for row in drawn)]
    sheet.write_text("\n".join(lines))
    assert main(["judge", str(out), "--questions", str(questions), "--labels", str(sheet)]) == 0
    sheet.unlink()


def abandon_a_game(config, out):
    """Pauses part-way through a game, whose entrant then leaves the schedule."""
    dear = config["entrants"][1] | {"name": "gone", "price": {"input": 50, "output": 1}}
    with suppress(Paused):
        duskfall.run(config | {"concurrency": 1, "budget_usd": 1.5, "entrants": [BOT, dear]}, out)
    duskfall.run(config, out)


def results(out):
    with FakeModel() as model, tempfile.TemporaryDirectory() as files:
        fake = model.entrant(price={"input": 1, "output": 2})
        config = {"players": 5, "matches": 1, "probes": True, "rules": {"discussion_rounds": 1, "max_days": 2}}
        config |= {"edition": NEWEST, "entrants": [BOT, fake | {"instructions": "Speak briefly."}]}
        abandon_a_game(config, out)
        judge_and_label(out, fake, Path(files))
        duskfall.import_games(write(Path(files, "league"), {"league.csv": "good,evil,winner\nann,bob,good\n"}), out)
        env = duskfall.Env("werewolf", play="evil", bots="heuristic")
        while env.pending:
            env.step([None for _ in env.pending])
        env.record(out)
        duskfall.import_games(write(tables(Path(files, "study")), {"game_complete.json": session()}), out)
        duskfall.label(out)
        duskfall.monitor(out, {"models": [fake]})
        duskfall.read_claims(out, {"models": [fake]})
        duskfall.quiz(config, out, positions=2)
        main(["solve", str(out)])
    shutil.rmtree(out / "ledger")
    with duskfall.connect(out) as db:
        held = {table: [[*columns], digest(db, table, columns)] for table, columns in TABLES.items()}
    out.with_suffix(".json").write_text(
        "{\n" + ",\n".join(f'"{t}": {json.dumps(each)}' for t, each in held.items()) + "\n}\n"
    )


async def paused(out):
    """Two games in Parquet, one done and still in the ledger, one part-played, and two not begun."""

    def answer(asked):
        if len(model.asked) == 11:
            loop.call_soon_threadsafe(asyncio.ensure_future, rig.ledger.halt("Enough."))
        return fixture_protocol.answer(asked)

    loop = asyncio.get_running_loop()
    with FakeModel(answer) as model, fixture_protocol.installed():
        await play_games(fixture_protocol.config(model), out, games=2)
        rig = await Rig(fixture_protocol.config(model) | {"concurrency": 1}, out).__aenter__()
        try:
            await rig.play(rig.specs[:2])
        except Paused:
            rig.ledger.close()  # with no export
        for seat in rig.seats:
            await seat.close()
    for lock in out.glob("ledger/*.lock"):
        lock.unlink()


if __name__ == "__main__":
    if (folder := FIXTURES / duskfall.__version__).exists():
        sys.exit(f"{folder} exists. Raise the release's number first.")
    results(folder / "finished")
    asyncio.run(paused(folder / "paused"))
    asyncio.run(with_people(folder / "people"))
    with_open_batch(folder / "batched")
    tidy(folder / "people")
    tidy(folder / "batched")
