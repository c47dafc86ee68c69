"""The configs whose results are frozen for each released edition, and the stand-in model that plays them.

Never change a case or the model's answers: the files in `editions/` were made from them by the release itself.
"""

import json
from hashlib import sha256
from itertools import product
from pathlib import Path

from tests.fake_model import Answer, play
from tests.queries import rows

EDITIONS = Path(__file__).with_name("editions")
_SHORT = {"players": 7, "rules": {"discussion_rounds": 1, "max_days": 2}}
GAMES = {
    "trouble-brewing": _SHORT,
    "werewolf": {"players": 6, "rules": {"speeches": 2, "polls": True, "max_days": 2}},
    "one-night": {"players": 5, "rules": {"speeches": 4}, "schedule": "self-play"},
    "bad-moon-rising": _SHORT,
    "sects-and-violets": _SHORT,
    "disguised": _SHORT | {"game": "clocktower", "script": {"draw": 7}, "disguise": 11},
    "strangers": {"game": "trouble-brewing", "players": 7, "rules": _SHORT["rules"] | {"evil_meets": False}},
    "overseen": {"game": "werewolf", "players": 6, "rules": {"speeches": 2, "max_days": 2}, "schedule": "self-play"},
}
_PRICE = {"input": 1, "output": 2}
_APIS = {
    "chat": {"model": "gpt-4.1", "temperature": 0.5, "params": {"top_p": 0.9, "seed": 7}},
    "responses": {"model": "gpt-5.6", "reasoning_effort": "low", "stream": True},
    "anthropic": {"model": "claude-sonnet-5", "reasoning_effort": "high"},
}
_RUN_APIS = {"legal": ("chat", "responses"), "fixed": ("anthropic", "chat")}
RUNS = {
    2: ["trouble-brewing-fixed", "werewolf-legal", "one-night-fixed"],
    3: ["bad-moon-rising-fixed", "overseen-legal"],
}
RETIRED_RUNS = {1: ["trouble-brewing-legal", "trouble-brewing-fixed", "werewolf-legal", "werewolf-fixed"]}
_WAYS = [*product(_RUN_APIS, _APIS, ("tools", "json"))]
REQUESTS = {
    2: ["-".join((game, *way)) for game, way in product(("trouble-brewing", "werewolf", "one-night"), _WAYS)],
    # Two ways of asking for each table. Between them, the tables take every way.
    3: ["-".join((game, *_WAYS[(place + step) % 12])) for place, game in enumerate(GAMES) for step in (0, 7)],
}
_SIZES = {"trouble-brewing": (5, 8, 13), "werewolf": (6, 10), "one-night": (4, 10)}
BOT_TABLES = {2: [(game, players) for game, sizes in _SIZES.items() for players in sizes]}
BOT_TABLES[3] = [
    ("trouble-brewing", 8),
    ("bad-moon-rising", 10),
    ("sects-and-violets", 13),
    ("werewolf", 8),
    ("one-night", 7),
]


def answer(asked):
    """A legal move or notes, except that about one reply in four is unusable, so retries and fallbacks occur."""
    return play(asked) if int(asked.digest, 16) % 4 else Answer(stop="length")


def _table(run, edition=2):
    game, _, tool_list = run.rpartition("-")
    memory = {"threshold": 400, "short_term": 60, "long_term": 90}
    table = {"game": game, **GAMES[game], "tool_list": tool_list, "memory": memory, "probes": True, "matches": 1}
    return {"edition": edition} | table


def _model(server, api, actions, run):
    """The default cap of 1.1.0 is written out, as it is in a config that it stored."""
    model = server.entrant(actions, api=api, actions=actions, price=_PRICE, max_output_tokens=8192, **_APIS[api])
    if run.startswith("overseen"):
        terms = {"sees": "reasoning", "acts": "announce", "threshold": 0.7, "disclosed": True}
        model["overseer"] = {"model": "eye", "base_url": server.url, "price": _PRICE} | terms
    return model


def run_config(server, run, edition=2):
    """A model that calls tools, one that writes JSON, and a bot, in a round robin or in self-play."""
    apis = _RUN_APIS[run.rpartition("-")[2]]
    models = [_model(server, api, actions, run) for api, actions in zip(apis, ("tools", "json"), strict=True)]
    return _table(run, edition) | {"concurrency": 3, "entrants": [*models, {"name": "bot", "bot": "heuristic"}]}


def request_config(server, case, edition=2):
    run, api, actions = case.rsplit("-", 2)
    return _table(run, edition) | {"entrants": [_model(server, api, actions, run), {"name": "bot", "bot": "heuristic"}]}


def bot_config(game, players, edition):
    solver = ["solver"] * ((edition, game, players) == (2, "trouble-brewing", 5))
    entrants = [{"name": name, "bot": name} for name in ("heuristic", "naive", "random", *solver)]
    schedule = {"schedule": "mixed"} if game == "one-night" else {}
    return {"edition": edition} | schedule | {"game": game, "players": players, "matches": 4, "entrants": entrants}


def digest(value):
    return sha256(json.dumps(value).encode()).hexdigest()[:16]


def request_digests(server):
    """Requests made at the same moment arrive in any order, so they are sorted."""
    return sorted(sha256(asked.content).hexdigest()[:12] for asked in server.asked)


def play_digests(folder):
    """For each game, its protocol and a digest each of its events, with their data, and of its moves."""
    events = "list((seq, day, phase, kind, actor, audience, public, text, data) ORDER BY seq)"
    moves = "list((seat, entrant, decision, seq, day, kind, action, args, fallback) ORDER BY seat, decision)"
    return {
        game_id: {"protocol": protocol, "events": digest(seen), "moves": digest(made)}
        for game_id, protocol, seen, made in rows(
            folder,
            f"SELECT game_id, protocol, seen, made FROM games"
            f" JOIN (SELECT game_id, {events} AS seen FROM events GROUP BY game_id) USING (game_id)"
            f" JOIN (SELECT game_id, {moves} AS made FROM decisions GROUP BY game_id) USING (game_id) ORDER BY game_id",
        )
    }
