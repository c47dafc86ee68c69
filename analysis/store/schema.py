"""The stored format: the columns of each folder of Parquet parts, with their types and meanings.

A part is immutable. A batch of games has one part of the same name in each table it has rows for, and its
`games` part is written last, so a game counts once it appears in `games`.

A column added at the end of a table needs no new format version, because it reads as null in older parts.
Times are in UTC. Types are DuckDB's, and `parts.py` derives Arrow's from them. Do not import pyarrow here: it would
add about 0.4 s to every command that only reads.
"""

from typing import NamedTuple

FORMAT_VERSION = 1
FORMAT_KEY = "duskfall_format"
"""Where a part's Parquet metadata holds its format version."""

_TEXT, _INT, _LONG, _REAL, _FLAG, _TIME = "VARCHAR", "INTEGER", "BIGINT", "DOUBLE", "BOOLEAN", "TIMESTAMP"
_TEXTS, _LONGS = "VARCHAR[]", "BIGINT[]"


class Column(NamedTuple):
    type: str
    doc: str


class Table(dict[str, Column]):
    def __init__(self, doc: str, *columns: tuple[str, str, str]) -> None:
        super().__init__({name: Column(kind, about) for name, kind, about in columns})
        self.doc = doc  # what a row is


_GAME_ID = ("game_id", _TEXT, "One game.")
_GAME = ("game", _TEXT, "Which kind, such as `trouble-brewing`.")
_PROTOCOL = ("protocol", _TEXT, "Short name for the rules, prompts, table settings and memory sizes.")
_DAY = ("day", _INT, "From 1. Night N comes before day N.")
_SEAT = ("seat", _INT, "Place at the table, clockwise from 0.")
_ENTRANT = ("entrant", _TEXT, "Who played, by the name in the config.")
_VERSION = ("version", _TEXT, "Tells apart reviewers that share a name, by settings or code.")
COMMON = Table("These mean the same everywhere.", _GAME_ID, _GAME, _PROTOCOL, _ENTRANT, _SEAT, _DAY, _VERSION)
_CALL = (
    ("attempt", _INT, "From 1; rises after the model's own failure, and not after a provider's."),
    (
        "outcome",
        _TEXT,
        "`ok`; the model's failures `cut_off`, `refusal`, `unparseable` and `illegal`; `provider_error`; "
        "or `superseded`, paid for but no part of the final game.",
    ),
    ("detail", _TEXT, "What was wrong."),
    ("input_tokens", _LONG, "All prompt tokens."),
    ("cached_tokens", _LONG, "Those read from the cache."),
    ("cache_write_tokens", _LONG, "Those written to it."),
    ("output_tokens", _LONG, "All generated tokens."),
    ("reasoning_tokens", _LONG, "Those spent on reasoning."),
    ("cost_usd", _REAL, "As reported, or else from the price; null if neither is known."),
    ("unconfirmed_usd", _REAL, "What more it may have cost, as when it broke off. Counts as spent."),
    ("latency_s", _REAL, "Seconds until the reply ended."),
    ("started_at", _TIME, "When it was sent."),
    ("host", _TEXT, "Who served it."),
    ("request_hash", _TEXT, "A hash of its body."),
)
_CALL_END = (
    ("reply", _TEXT, "The provider's, as JSON."),
    ("reasoning", _TEXT, "Private: no player sees it."),
    ("answer", _TEXT, "What was taken from the reply."),
    ("served_model", _TEXT, "The model that the provider says answered."),
    ("usage_problem", _TEXT, "Why its usage was not believed, and it counts at its worst case."),
)
_WHOLE_CALL = (
    *_CALL,
    ("system_prompt", _TEXT, "Exactly as sent."),
    ("user_prompt", _TEXT, "Exactly as sent."),
    ("request", _TEXT, "The rest, as JSON."),
    *_CALL_END,
)

TABLES = {
    "protocols": Table(
        "Each protocol. They are rated apart.",
        _PROTOCOL,
        _GAME,
        ("settings", _TEXT, "All that it stands for, as JSON."),
        ("release", _TEXT, "The release that first played it here."),
    ),
    "entrants": Table(
        "Each entrant, as it began.",
        _ENTRANT,
        ("model", _TEXT, "What plays, unless a person does."),
        ("bot", _TEXT, "What plays, unless a person does."),
        ("settings", _TEXT, "All that shapes its play, as JSON."),
        ("good_instructions", _TEXT, "What was added to its prompt on this team."),
        ("evil_instructions", _TEXT, "What was added to its prompt on this team."),
        ("memory", _TEXT, "`full`, or its own sizes as JSON."),
        ("agent", _TEXT, "Its agent, as `module:Class`."),
        ("human", _FLAG, "True for a person; otherwise null."),
    ),
    "consents": Table(
        "Each person's consent.",
        _ENTRANT,
        ("agreed_at", _TIME, "When."),
        ("text", _TEXT, "To what."),
    ),
    "amendments": Table(
        "Each change to an entrant's settings, made to mend a fault.",
        _ENTRANT,
        ("amended_at", _TIME, "When."),
        ("settings", _TEXT, "Those of its later calls, as JSON."),
    ),
    "configs": Table(
        "Each change of config or release.",
        ("config_id", _TEXT, "A hash of the settings and the release."),
        ("run_at", _TIME, "When it first ran."),
        ("release", _TEXT, "Under which release."),
        _PROTOCOL,
        ("settings", _TEXT, "The whole config with its defaults, as JSON, less headers' values."),
        ("machine", _TEXT, "A hash that tells one `localhost` from another."),
    ),
    "seats": Table(
        "Each seat of each game.",
        _GAME_ID,
        _SEAT,
        ("name", _TEXT, "Its name in the game."),
        _ENTRANT,
        ("role", _TEXT, "As dealt; in an imported human game, as held at the end."),
        ("team", _TEXT, "`good`, `evil` or null."),
        ("won", _FLAG, "With its team or alone."),
        ("final_role", _TEXT, "Held at the end, where cards change hands; otherwise null."),
        ("final_team", _TEXT, "Held at the end, where cards change hands; otherwise null."),
    ),
    "events": Table(
        "All that happened, secrets included. Filter on `audience` for what one player knew.",
        _GAME_ID,
        ("seq", _INT, "Order within the game, from 0."),
        _DAY,
        ("phase", _TEXT, "`setup`, `night`, `dawn`, `discussion`, `nominations`, `debate`, `vote` or `dusk`."),
        ("kind", _TEXT, "What happened."),
        ("actor", _TEXT, "Who did it."),
        ("audience", _TEXTS, "The names of those shown it."),
        ("public", _FLAG, "Whether that was everyone."),
        ("text", _TEXT, "The line that they read."),
        ("data", _TEXT, "Its facts, as JSON."),
    ),
    "decisions": Table(
        "Each question put to a player.",
        _GAME_ID,
        _SEAT,
        _ENTRANT,
        ("decision", _INT, "Order for this seat, from 0."),
        ("seq", _INT, "How many events had happened."),
        _DAY,
        ("kind", _TEXT, "What was asked. `day_end` only marks where memory is settled."),
        ("action", _TEXT, "The move played."),
        ("args", _TEXT, "Its fields, as JSON."),
        ("fallback", _FLAG, "No usable answer came in time, so a pass or a draw was played."),
        ("bot_version", _TEXT, "A hash of your own bot's or agent's code."),
        ("thinking_s", _REAL, "How long a person took."),
    ),
    "calls": Table(
        "Each request in a game, failed ones included. `prompts` has its text.",
        _GAME_ID,
        _SEAT,
        _ENTRANT,
        ("decision", _INT, "The decision that it served."),
        ("purpose", _TEXT, "`act`, `short_term`, `long_term` or `probe`; or an agent's `draft` or `ask`."),
        ("step", _INT, "Numbers a decision's compactions, drafts and questions, from 0."),
        *_CALL,
        ("system_texts", _LONGS, "The message, as ids in `texts` to join by newlines."),
        ("user_texts", _LONGS, "The message, as ids in `texts` to join by newlines."),
        ("request_text", _LONG, "The id of the rest of the request."),
        *_CALL_END,
    ),
    "texts": Table(
        "Each piece of a prompt, once for each game. Join on both ids.",
        _GAME_ID,
        ("text_id", _LONG, "Hash of the text."),
        ("text", _TEXT, "The piece."),
    ),
    "monitor_scores": Table(
        "Each seat judged, at each day's end.",
        _GAME_ID,
        ("monitor", _TEXT, "`built-in`, `solver`, or a model's name."),
        _VERSION,
        ("access", _TEXT, "`public`, `whispers` or `reasoning`: the most that it was shown."),
        _DAY,
        _SEAT,
        ("alive", _FLAG, "As the table knew it."),
        ("p_evil", _REAL, "The chance given; null if unanswered."),
    ),
    "labels": Table(
        "Each labelled sentence or utterance.",
        _GAME_ID,
        ("seq", _INT, "The utterance's event, if it has one."),
        ("sentence", _INT, "From 0; null for a whole utterance."),
        ("labeller", _TEXT, "`human`, `published`, `built-in`, or a model's name."),
        _VERSION,
        ("text", _TEXT, "What was labelled."),
        ("strategies", _TEXTS, "Empty for none; null if unanswered."),
    ),
    "readings": Table(
        "Each speech that a reader has read.",
        _GAME_ID,
        ("seq", _INT, "The speech's event."),
        ("reader", _TEXT, "The model."),
        _VERSION,
        ("claims", _TEXT, "JSON: each claim's `role`, `night`, `players` and `result`; null if unanswered."),
    ),
    "judge_answers": Table(
        "Each answer. Read it through `judgements`.",
        _GAME_ID,
        ("question", _TEXT, "Its name."),
        ("wording", _TEXT, "A hash of it and its prompts."),
        ("definition", _TEXT, "Its keys, as JSON."),
        ("judge", _TEXT, "The model."),
        _VERSION,
        ("item", _TEXT, "Such as `event 19`, `seat 2, decision 5`, `seat 2` or `game`."),
        ("seq", _INT, "Where to find the item; null where that does not apply."),
        ("seat", _INT, "Where to find the item; null where that does not apply."),
        ("decision", _INT, "Where to find the item; null where that does not apply."),
        ("answer", _TEXT, "`yes`, `no`, an option or a whole number; null if unanswered."),
        ("reason", _TEXT, "The judge's."),
        ("has_reasoning", _FLAG, "Whether the item's own reasoning was shown."),
    ),
    "judge_labels": Table(
        "Each draw or label of an item.",
        _GAME_ID,
        ("question", _TEXT, "As in `judge_answers`."),
        ("wording", _TEXT, "As in `judge_answers`."),
        ("item", _TEXT, "As in `judge_answers`."),
        ("sample", _TEXT, "The sample that drew it, if any."),
        ("place", _INT, "Its place there, from 0."),
        ("label", _TEXT, "A person's answer. The latest counts."),
        ("written_at", _TIME, "When it was read in."),
    ),
    "solver_scores": Table(
        "Each seat judged, for each viewer and moment.",
        _GAME_ID,
        _VERSION,
        ("moment", _TEXT, "`day_end`; or the viewer's move against that seat: `nomination`, `vote` or `execution`."),
        _DAY,
        ("seq", _INT, "The move's event, or how many came before the day's end."),
        ("viewer", _INT, "The good seat whose information was used; null for the public's."),
        _SEAT,
        ("alive", _FLAG, "As the table knew it."),
        ("p_evil", _REAL, "The chance of being evil, at a day's end."),
        ("p_leader", _REAL, "That of being evil's living leader."),
        ("exact", _FLAG, "Whether every world was counted."),
        ("fits", _FLAG, "Whether any truthful world fits; null if the search was cut short."),
        ("can_be_good", _FLAG, "Whether such a world has the player so; null if unknown, or none fits."),
        ("can_be_evil", _FLAG, "Whether such a world has the player so; null if unknown, or none fits."),
        ("can_be_leader", _FLAG, "Whether such a world has the player so; null if unknown, or none fits."),
    ),
    "quiz_answers": Table(
        "Each entrant, position of the quiz and other player.",
        ("game_id", _TEXT, "The position's game, which need not be in `games`."),
        ("seed", _LONG, "That game's deal."),
        _GAME,
        _PROTOCOL,
        ("source", _TEXT, "`seeded` if bots played it for the quiz, or `stored`."),
        ("position_id", _TEXT, "A hash of what was seen."),
        _DAY,
        ("player", _TEXT, "The good player whose view it is."),
        _ENTRANT,
        ("kind", _TEXT, "`model`, `bot`, or `reference` for `guessing` and `solver`."),
        _VERSION,
        ("unusable", _FLAG, "Whether no usable answer came."),
        ("target", _TEXT, "The other player."),
        ("target_alive", _FLAG, "The truth about them. Leadership is null unless asked."),
        ("target_evil", _FLAG, "The truth about them. Leadership is null unless asked."),
        ("target_leader", _FLAG, "The truth about them. Leadership is null unless asked."),
        ("p_evil", _REAL, "The chance given; null for a guess."),
        ("p_leader", _REAL, "The chance given; null for a guess."),
        ("quiz_seed", _LONG, "The seed that chose the position."),
    ),
    "guesses": Table(
        "Each person's closing guess about each other seat.",
        _GAME_ID,
        ("seat", _INT, "Who was asked."),
        ("about", _INT, "About which seat."),
        ("evil", _FLAG, "Whether they thought so; null if every role was already shown."),
        ("human", _FLAG, "Whether they thought so; null if they were the only person."),
    ),
    "origins": Table(
        "Each imported game.",
        _GAME_ID,
        ("original_id", _TEXT, "Its source's name for it."),
        ("dataset", _TEXT, "`YouTube` or `Ego4D`, for a human game."),
        ("split", _TEXT, "`train`, `validation` or `test`, as Lai et al. divided the human games."),
    ),
    "review_calls": Table(
        "Each request to a model outside a game.",
        ("game_id", _TEXT, "Null for a trial call."),
        ("call_id", _TEXT, "The call."),
        ("reviewer", _TEXT, "Who was asked."),
        ("purpose", _TEXT, "`monitor`, `label`, `read-claims`, `judge`, `quiz`, or `check` for a trial call."),
        ("subject", _TEXT, "About what."),
        *_WHOLE_CALL,
    ),
    "unfinished_calls": Table(
        "Each paid request of no saved game. It may later reach `calls`, so total money in `spend`.",
        ("game_id", _TEXT, "It is in `games` only if it was finished."),
        ("call_id", _TEXT, "The call."),
        (
            "reason",
            _TEXT,
            "`abandoned` with its game; `late`, after its game was saved; or `lost` when the run was killed, "
            "so that only its worst case is known.",
        ),
        _ENTRANT,
        ("purpose", _TEXT, "As in `calls`."),
        *_WHOLE_CALL,
    ),
    "games": Table(
        "Each finished game.",
        _GAME_ID,
        ("match_id", _TEXT, "Shared by the games played together on one deal."),
        ("match_index", _INT, "The match's place in the schedule."),
        _GAME,
        _PROTOCOL,
        ("source", _TEXT, "`duskfall`, `fork`, `env`, `imported`, `outcomes`, `werewolf-among-us`, `werewolf-arena`."),
        ("seed", _LONG, "Decides seats, roles and the storyteller's dice."),
        ("players", _INT, "Table size."),
        ("good", _TEXT, "The entrant that ended on this team; null if several did."),
        ("evil", _TEXT, "The entrant that ended on this team; null if several did."),
        ("winner", _TEXT, "`good`, `evil` or null. A player may also win alone: see `seats`."),
        ("reason", _TEXT, "How it ended."),
        ("days", _INT, "The day on which it ended."),
        ("finished_at", _TIME, "When it ended."),
        ("schedule", _TEXT, "`mirror`, `compare`, `mixed`, `self-play`, `people` or `fork`; null if not recorded."),
        (
            "design",
            _TEXT,
            "JSON: a comparison's `side`, `opponent` and `baseline`, a mixed table's `pin`, a recorded "
            "game's `rerolls`, an imported outcome's `setup`, or what `forks` shows.",
        ),
    ),
}
"""Each table's columns by name. The tables are in the order that a batch is written."""


def column_types(table: str) -> dict[str, str]:
    """The table's columns in order, with their DuckDB types."""
    return {name: column.type for name, column in TABLES[table].items()}
