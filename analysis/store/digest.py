"""One name for a set of results, whatever files they lie in, and in whatever order.

It covers what ratings rest on. Published digests must stay true, so the columns here never change.
"""

from duskfall.analysis.store.absent import doing_without
from duskfall.analysis.store.database import Database

_DIGEST = """
WITH lines AS (
    SELECT json_array(
        game_id, match_id, match_index, game, protocol, source, seed, players, good, evil, winner, reason, days,
        schedule, design
    ) AS line
    FROM games
    UNION ALL
    SELECT json_array(game_id, seat, name, entrant, role, team, won, final_role, final_team) FROM seats
    UNION ALL
    SELECT DISTINCT json_array(entrant, model, bot) FROM entrants SEMI JOIN seats USING (entrant)
)
SELECT sha256(coalesce(string_agg(line, chr(10) ORDER BY line), ''))[:32] FROM (SELECT line::VARCHAR AS line FROM lines)
"""


def digest(db: Database) -> str:
    with doing_without(db, "seats", "entrants"):
        return str(db.execute(_DIGEST).fetchall()[0][0])


def digest_line(db: Database) -> str:
    return f"Results digest: {digest(db)}"
