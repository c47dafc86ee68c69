"""A report on each game that a bug stopped, in `failed/` under the results folder."""

from pathlib import Path

from duskfall.actors.game_record import unpack
from duskfall.cluster.ledger.schedule import StoredSchedule
from duskfall.cluster.ledger.store import pausing_if_unwritable


def write_reports(stored: StoredSchedule, out: Path) -> None:
    """Leaves a report for exactly the games that have failed and not since been replayed to their end."""
    folder = out / "failed"
    with pausing_if_unwritable(out):
        for game_id in stored.replayed():
            (folder / f"{game_id}.txt").unlink(missing_ok=True)
        for spec, error, packed in stored.failures():
            tables = unpack(packed)
            table = f"seats {', '.join(spec.seats)}" if spec.seats else f"{spec.good} as good, {spec.evil} as evil"
            lines = [f"Game {spec.game_id}: seed {spec.seed}, {table}.", "", error, "Events:"]
            lines += map(str, tables.get("events", {}).get("text", []))
            if moves := tables.get("decisions"):
                lines += ["", "Moves (seat, action, fields):"]
                lines += map("{} {} {}".format, moves["seat"], moves["action"], moves["args"])
            folder.mkdir(exist_ok=True)
            (folder / f"{spec.game_id}.txt").write_text("\n".join(lines) + "\n", encoding="utf-8", errors="replace")
