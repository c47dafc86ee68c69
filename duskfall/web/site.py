"""Writes the leaderboard and replays as static pages.

Data is written as scripts, because a page opened from a disk may not fetch a file.
"""

import json
import re
import shutil
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from duskfall.analysis.store.absent import PROMPTS
from duskfall.analysis.store.database import reading
from duskfall.errors import InputError
from duskfall.web import pages
from duskfall.web.app import ASSETS
from duskfall.web.pages import Json
from duskfall.web.replay import USES, Replay, ReplayLoader

_GAMES_AT_ONCE = 50
_MARK = "assets/source.js"
_SOURCE = "window.STATIC = true;\n"
_PROMPT_TEXTS = ("system_prompt", "user_prompt", "request")


def write_site(
    folders: Sequence[Path], out: Path, anchor: str | None, reasoning: bool, prompts: bool, matches: int | None
) -> int:
    """Replaces any site that is there, so that nothing private outlives the flag that asked for it.

    Returns the number of replays.
    """
    folders, out = pages.absolute(folders), out.expanduser()
    with reading(folders, f"{USES};\n{pages.uses(*pages.SUMMARIES)}", anchor, without=PROMPTS) as db:
        summaries = {page: pages.filled(db, page) for page in pages.SUMMARIES}
        if not prompts:
            _withhold_requests(summaries)
        every = summaries["games"]["games"]
        kept = set([*dict.fromkeys(game["match_id"] for game in every)][:matches])
        games = summaries["games"]["games"] = [game for game in every if game["match_id"] in kept]
        if not (reasoning or prompts):
            summaries["games"]["answers"] = [row for row in summaries["games"]["answers"] if not row["from_reasoning"]]
        about = pages.about(*folders, static=True, prompts=prompts) | pages.holdings(db)
        if len(games) < len(every):
            about["partial"] = {"games": len(games), "of": len(every)}
        try:
            _prepare(out)
            for key, data in (summaries | {"about": about}).items():
                _write(out, key, data)
            loader = ReplayLoader(db, prompts)
            for start in range(0, len(games), _GAMES_AT_ONCE):
                for replay in loader.load([game["game_id"] for game in games[start : start + _GAMES_AT_ONCE]]):
                    _write_game(out, replay, reasoning or prompts)
        except OSError as error:
            raise InputError(
                f"Cannot write {error.filename or out}: {error.strerror}. Give --out another folder."
            ) from None
    return len(games)


def _withhold_requests(summaries: dict[str, Json]) -> None:
    """An entrant's instructions and settings are parts of its requests, so the pages only say that it has them."""
    for page in summaries.values():
        for row in page.get("treatments", ()):
            if row["treatment"].startswith("instructions"):
                row["value"] = "Their text is not in this copy."
        for row in page.get("warnings", ()):
            if row["warning"] == "settings_changed":
                row["message"] = row["message"].partition(":")[0] + "."


def _prepare(out: Path) -> None:
    out.mkdir(parents=True, exist_ok=True)
    if (out / _MARK).is_file() and (out / _MARK).read_bytes() == _SOURCE.encode():
        for name in ("data", "assets"):
            if (out / name).exists():
                shutil.rmtree(out / name)
    elif taken := [name for name in ("index.html", "assets", "data") if (out / name).exists()]:
        raise InputError(f"{out} already has '{taken[0]}', which Duskfall did not write. Give --out another folder.")
    for name in ("data", "assets"):
        (out / name).mkdir()
    (out / _MARK).write_text(_SOURCE, encoding="utf-8")
    for asset in ASSETS.iterdir():
        if asset.name != Path(_MARK).name:
            shutil.copyfile(asset, out / asset.name if asset.suffix == ".html" else out / "assets" / asset.name)


def _write_game(out: Path, replay: Replay, reasoning: bool) -> None:
    """The views share most of their steps, and prompts most of their lines, so each is written once."""
    name = re.sub(r"[^a-z0-9-]", lambda found: f"_{ord(found[0]):x}_", replay.game["game_id"])
    steps: list[Json] = []
    alike = defaultdict[tuple[int, str], list[int]](list)

    def place(step: Json) -> int:
        places = alike[step["day"], step["text"]]
        for each in places:
            if steps[each] == step:
                return each
        places.append(len(steps))
        steps.append(step)
        return places[-1]

    views = {view: replay.view(view, reasoning) for view in replay.views}
    for view in views.values():
        view["steps"] = [*map(place, view["steps"])]
    _write(out, f"game-{name}", {"views": views, "steps": steps})
    if calls := replay.calls():
        lines: dict[str, int] = {}
        for call in calls:
            if call["outcome"] == "provider_error":  # Only its kind is kept, as the rest may name an account or a host.
                call["detail"] = (call["detail"] or "").partition(":")[0]
            call |= {
                key: [lines.setdefault(line, len(lines)) for line in (call[key] or "").split("\n")]
                for key in _PROMPT_TEXTS
            }
        _write(out, f"calls-{name}", {"calls": calls, "lines": list(lines)})


def _write(out: Path, key: str, data: object) -> None:
    text = json.dumps(json.dumps(data, separators=(",", ":")))
    (out / "data" / f"{key}.js").write_text(f'received("{key}", JSON.parse({text}));\n', encoding="ascii")
