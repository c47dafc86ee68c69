"""Freezes an edition: `python -m tests.release.freeze_edition N`. A released one is never rewritten.

The runs are made by the real command line, with the real prompts and vocabulary.
"""

import asyncio
import json
import signal
import sqlite3
import sys
import tempfile
from contextlib import closing
from pathlib import Path

from duskfall.actors.prompting.tokens import load_vocabulary
from tests.fake_model import FakeModel
from tests.harness import play_games
from tests.release import edition_cases as cases
from tests.runs.helpers import ON_RAY, Command, command, until, write_config


def freeze_run(edition, run, home, scratch):
    """A finished run, and the same one stopped two thirds of the way: by Ctrl-C, or with a fixed list by SIGKILL."""
    with FakeModel(cases.answer) as model:
        config = write_config(scratch, **cases.run_config(model, run, edition))
        command("run", config, "--out", home / "finished", program=ON_RAY)
        part = len(model.asked) * 2 // 3
        model.asked.clear()
        with Command("run", config, "--out", home / "paused", program=ON_RAY) as running:
            with model.holding(part):
                until(lambda: len(model.asked) > part)
                running.signal_group(signal.SIGKILL if run.endswith("fixed") else signal.SIGINT)
                until(lambda: not running.running or "pausing" in running.stderr)
            running.process.wait()


def tidy(folder):
    """Leaves each ledger as one file, with no traceback in it to name the machine that made it."""
    for ledger in folder.rglob("ledger.sqlite"):
        with closing(sqlite3.connect(ledger, isolation_level=None)) as db:
            db.executescript("UPDATE games SET error = 'RuntimeError' WHERE error IS NOT NULL; VACUUM")
        for other in set(ledger.parent.iterdir()) - {ledger}:
            other.unlink()


def goldens(edition, scratch):
    found = {"requests": {}, "bots": {}}
    for case in cases.REQUESTS[edition]:
        with FakeModel(cases.answer) as model:
            asyncio.run(
                play_games(
                    cases.request_config(model, case, edition), scratch / case, vocabulary=load_vocabulary("gpt2")
                )
            )
        found["requests"][case] = " ".join(cases.request_digests(model))
    for game, players in cases.BOT_TABLES[edition]:
        asyncio.run(play_games(cases.bot_config(game, players, edition), out := scratch / f"{game}-{players}"))
        found["bots"][out.name] = cases.play_digests(out)
    return found


if __name__ == "__main__":
    if (folder := cases.EDITIONS / sys.argv[1]).exists():
        sys.exit(f"{folder} exists, and a released edition is never rewritten.")
    folder.mkdir()
    edition = int(sys.argv[1])
    with tempfile.TemporaryDirectory() as temporary:
        for name, golden in goldens(edition, Path(temporary)).items():
            (folder / f"{name}.json").write_text(json.dumps(golden, indent=1) + "\n")
        for name in cases.RUNS[edition]:
            freeze_run(edition, name, folder / name, Path(temporary))
    tidy(folder)
