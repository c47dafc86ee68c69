"""The data card: what an exported file holds, what it leaves out, and which games it came from.

It names no endpoint, header or request parameter, since any of those can hold a secret.
"""

import json
from collections import Counter
from collections.abc import Sequence
from datetime import UTC, datetime
from hashlib import file_digest
from pathlib import Path

from duskfall.analysis.store.database import Database, Row, records
from duskfall.analysis.store.digest import digest
from duskfall.version import VERSION

_CAUTIONS = """\
- The players were told to win games of bluff, so the data holds deliberate lies.
- A win is the whole team's, and says little about any one move.
- A lie label covers only claims that were attached to a speech, or that a model listed under `readers` found in it.
  The second kind is model-labelled. No label does not mean no lie.
- A row with `rebuilt` has a prompt that was never sent. It is what a model would have had in the seat of
  a bot or a person.
- An entrant with `human` is a person. Use their words only as `consents` allows, and read them for personal details.
- A provider's terms may limit training on its models' output. Check those of the models below."""
_GAMES = """
SELECT game, protocol, source, count(*) AS games, min(finished_at)::VARCHAR AS first, max(finished_at)::VARCHAR AS last
FROM games GROUP BY ALL ORDER BY ALL
"""
_ENTRANTS = """
SELECT DISTINCT entrant, model, bot, agent, human, served_as
FROM entrants
LEFT JOIN (
    SELECT entrant, list(served_model ORDER BY served_model) AS served_as
    FROM (SELECT DISTINCT entrant, served_model FROM calls WHERE served_model IS NOT NULL)
    GROUP BY ALL
) USING (entrant)
ORDER BY ALL
"""


def sources(db: Database, folders: Sequence[Path]) -> Row:
    protocols = records(db, "SELECT DISTINCT protocol, release, settings FROM protocols ORDER BY ALL")
    return {
        "folders": [folder.resolve().name for folder in folders],
        "results_digest": digest(db),
        "games": records(db, _GAMES),
        "entrants": records(db, _ENTRANTS),
        "consents": records(db, "SELECT DISTINCT entrant, text FROM consents ORDER BY ALL"),
        "readers": records(db, "SELECT DISTINCT reader, version FROM readings ORDER BY ALL"),
        "protocols": [each | {"settings": json.loads(each["settings"] or "null")} for each in protocols],
    }


def card(summary: str, file: Path, name: str, rows: Counter[str], left_out: Counter[str], found: Row) -> str:
    """Markdown. Every name that a user chose is inside the block of JSON, where it stays text."""
    with file.open("rb") as data:
        sha256 = file_digest(data, "sha256").hexdigest()
    provenance = {
        "file": name,
        "sha256": sha256,
        "duskfall": VERSION,
        "exported_at": datetime.now(UTC).isoformat(timespec="seconds"),
        "rows": rows.total(),
        "rows_by_entrant": dict(sorted(rows.items())),
        "left_out": dict(left_out),
        **found,
    }
    return (
        f"# Games of social deduction, exported by Duskfall\n\n{summary}\n\n## Before you use it\n\n{_CAUTIONS}\n\n"
        f"## Provenance\n\n```json\n{json.dumps(provenance, indent=2)}\n```\n"
    )
