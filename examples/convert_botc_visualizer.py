"""Converts the logs of github.com/james-sullivan/botc-visualizer to the format in docs/data.md.

    python convert_botc_visualizer.py LOGS games.jsonl

LOGS is a folder, or one log. The pickle in a log's `save_game` is never loaded.
"""

import gzip
import json
import re
import sys
import zlib
from pathlib import Path

from duskfall.engine.clocktower.characters import CHARACTERS

SENT = re.compile(r"(.+?) → (.+?): (.*)", re.DOTALL)
REASONING = re.compile(r"\s*(Your|Their) reasoning:.*", re.DOTALL)
UNTOLD = ("player_pass", "saint_executed")  # One holds only private thought, and the other gives the result away.


def entries(path):
    """Some logs have lines that are not JSON. A broken entry is another matter, since the game would have a hole."""
    data = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
    return [json.loads(line) for line in data.decode("utf-8-sig").split("\n") if line.lstrip().startswith("{")]


def players(entry):
    """The truth about each player. Early logs keep it under another key, and some entries lack it."""
    state = entry.get("game_state") or entry.get("public_game_state") or {}
    return {player["name"]: player for player in state.get("player_state", ())}


def card(player):
    role = re.sub(r"[\W_]", "", player["character"].lower())
    return {"role": role, "team": CHARACTERS[role].team}


def told(entry):
    """What players said or were told. Other descriptions name true roles or hold private reasoning."""
    kind, details = entry["event_type"], entry.get("metadata") or {}
    sent = SENT.fullmatch(entry.get("description") or "")
    speaker = next(filter(None, map(details.get, ("voter", "nominator", "player_name", "player"))), None)
    if kind == "message":
        by, to = details.get("sender") or sent[1], details.get("recipients") or sent[2].split(", ")
        yield {"type": "talk", "by": by, "to": to, "text": details["message"] if "message" in details else sent[3]}
    elif kind == "nomination":
        yield {"type": "note", "to": "all", "text": f"{speaker} nominates {details['nominee']}."}
    elif kind == "voting":
        if details.get("vote") not in ("Yes", "No"):  # a total, or a dead player with no vote left
            return
        yield {"type": "vote", "by": speaker, "target": details["nominee"], "yes": details["vote"] == "Yes"}
    elif sent and sent[1] == "Storyteller" and kind not in UNTOLD:
        yield {"type": "note", "to": sent[2].split(", "), "text": REASONING.sub("", sent[3])}
    if speaker and details.get("public_reasoning"):
        yield {"type": "talk", "by": speaker, "to": "all", "text": details["public_reasoning"]}


def convert(path):
    log = entries(path)
    table = next(filter(None, map(players, log)), None)
    if not table:
        raise ValueError("no entry lists the players")
    details = {entry["event_type"]: entry.get("metadata") or {} for entry in log}
    end = details.get("game_end")
    billed = ((end or {}).get("api_cost_summary") or {}).get("models_used") or ()
    model = details.get("game_setup", {}).get("model") or " + ".join(sorted(billed)) or "unknown"
    seats = [
        {"name": name, "entrant": model, **card(player)}
        | ({"told": player["drunk_character"]} if player.get("drunk_character") else {})
        for name, player in table.items()
    ]
    events, executed = [], None
    for entry in log:
        found, now = [*told(entry)], players(entry)
        if entry["event_type"] == "execution":
            executed = entry["participants"][0]
        for name, player in now.items():  # Not every death has an entry of its own.
            if table[name]["alive"] and not player["alive"]:
                found.append({"type": "death", "player": name, "cause": "execution" if name == executed else None})
            if player["character"] != table[name]["character"]:
                found.append({"type": "change", "player": name, **card(player)})
        table |= now
        events += ({"day": entry["round_number"], "night": entry["phase"].lower() != "day"} | each for each in found)
    winner = ((end or {}).get("winner") or "").lower() or None
    reason = "recorded" if winner else "unfinished" if end is None else "day_cap"
    name = path.name.partition(".")[0]
    return {"id": name, "game": "trouble-brewing", "seats": seats, "events": events, "winner": winner, "reason": reason}


def main(logs, out):
    games = []
    for path in sorted([*logs.rglob("*.jsonl"), *logs.rglob("*.jsonl.gz")]) if logs.is_dir() else [logs]:
        try:
            games += [convert(path)] if path.resolve() != out.resolve() else []
        except (
            OSError,
            EOFError,
            zlib.error,
            ValueError,
            LookupError,
            TypeError,
            AttributeError,
            RecursionError,
        ) as error:
            print(f"Skipped {path}: {type(error).__name__}: {error}", file=sys.stderr)
    if not games:
        sys.exit(f"{logs} holds no log that can be read.")
    out.write_text("".join(json.dumps(game) + "\n" for game in games), encoding="utf-8")
    print(f"Wrote {len(games)} games to {out}.")


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    main(*map(Path, sys.argv[1:]))
