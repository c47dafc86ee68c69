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
_VERSION = ("version", _TEXT, "Tells apart two that share a name: a hash of their settings, weights or code.")
COMMON = Table("They mean the same in every table.", _GAME_ID, _GAME, _PROTOCOL, _ENTRANT, _SEAT, _DAY, _VERSION)
_CALL = (
    ("attempt", _INT, "From 1; rises after the model's own failure, and not after a provider's."),
    (
        "outcome",
        _TEXT,
        "`ok`; the model's failures `cut_off`, `refusal`, `unparseable` and `illegal`; `provider_error`; "
        "or `superseded`, a reply that was paid for but is no part of the game as it was finally played.",
    ),
    ("detail", _TEXT, "What was wrong, when the outcome is not `ok`."),
    ("input_tokens", _LONG, "All prompt tokens, cached or not."),
    ("cached_tokens", _LONG, "The part of the input read from the provider's cache."),
    ("cache_write_tokens", _LONG, "The part of the input written to the provider's cache."),
    ("output_tokens", _LONG, "All generated tokens, reasoning included."),
    ("reasoning_tokens", _LONG, "The part of the output spent on reasoning."),
    ("cost_usd", _REAL, "As the provider reported it, or else from the price; null if neither is known."),
    ("unconfirmed_usd", _REAL, "What a call may have cost beyond `cost_usd`, as when it broke off. Counts as spent."),
    ("latency_s", _REAL, "From sending the request to the end of the reply."),
    ("started_at", _TIME, "When the request was sent."),
    ("host", _TEXT, "Who served it: the host that a router names, or else the endpoint's."),
    ("request_hash", _TEXT, "Hash of the request body."),
)
_CALL_END = (
    ("reply", _TEXT, "The provider's reply as JSON; for a stream, its pieces put together."),
    ("reasoning", _TEXT, "Private reasoning. No player is ever shown it."),
    ("answer", _TEXT, "What was taken from the reply, as JSON; or the memory as kept."),
    ("served_model", _TEXT, "The model that the provider says answered."),
    ("usage_problem", _TEXT, "Why the reported usage was not believed, so that the call counts at its worst case."),
)
_WHOLE_CALL = (
    *_CALL,
    ("system_prompt", _TEXT, "The system prompt, exactly as sent."),
    ("user_prompt", _TEXT, "The user message, exactly as sent."),
    ("request", _TEXT, "JSON: the rest of the request."),
    *_CALL_END,
)

TABLES = {
    "protocols": Table(
        "Each protocol. Results under different ones are rated apart.",
        _PROTOCOL,
        _GAME,
        ("settings", _TEXT, "JSON: everything that the name stands for."),
        ("release", _TEXT, "The Duskfall release that first played it in this folder."),
    ),
    "entrants": Table(
        "Each entrant, as it began.",
        _ENTRANT,
        ("model", _TEXT, "The model id; null for a bot or a person."),
        ("bot", _TEXT, "The bot; null for a model or a person."),
        ("settings", _TEXT, "JSON: every setting that shapes its play."),
        ("good_instructions", _TEXT, "What its seats on the good team were told, beyond the standard prompt."),
        ("evil_instructions", _TEXT, "The same for its seats on the evil team."),
        ("memory", _TEXT, "`full`, or its own sizes as JSON; null if it has the protocol's."),
        ("agent", _TEXT, "The user's agent that played its seats, as `module:Class`."),
        ("human", _FLAG, "True for a person who played through `duskfall play`; otherwise null."),
    ),
    "consents": Table(
        "Each time that a person agreed to the consent text.",
        _ENTRANT,
        ("agreed_at", _TIME, "When they agreed."),
        ("text", _TEXT, "What they agreed to."),
    ),
    "amendments": Table(
        "Each change to an entrant's settings, made to mend a fault.",
        _ENTRANT,
        ("amended_at", _TIME, "When. Its calls from then on have these settings."),
        ("settings", _TEXT, "JSON: every setting that shapes its play, as in `entrants`."),
    ),
    "configs": Table(
        "Each change of config or release. `duskfall config` prints one as a file to run again.",
        ("config_id", _TEXT, "A hash of the settings and the release."),
        ("run_at", _TIME, "When a run began with it in place of the config before."),
        ("release", _TEXT, "The Duskfall release that ran it."),
        _PROTOCOL,
        ("settings", _TEXT, "JSON: the whole config with its defaults filled in, less the values of headers."),
        ("machine", _TEXT, "A hash of the machine's name, which tells one `localhost` from another."),
    ),
    "seats": Table(
        "Each seat of each game.",
        _GAME_ID,
        _SEAT,
        ("name", _TEXT, "The player's name in the game."),
        _ENTRANT,
        ("role", _TEXT, "The true role, as dealt; in an imported human game, as held at the end."),
        ("team", _TEXT, "That role's team: `good`, `evil`, or null for neither."),
        ("won", _FLAG, "Whether this seat won, with its team or alone."),
        ("final_role", _TEXT, "The role held at the end, in a game whose cards change hands; otherwise null."),
        ("final_team", _TEXT, "That role's team. `final_seats` fills both in for every game."),
    ),
    "events": Table(
        "All that happened, secrets included. Filter on `audience` for what one player knew.",
        _GAME_ID,
        ("seq", _INT, "Order within the game, from 0."),
        _DAY,
        ("phase", _TEXT, "The part of the day or night."),
        ("kind", _TEXT, "What sort of event."),
        ("actor", _TEXT, "Name of the player who did it, if any."),
        ("audience", _TEXTS, "Names of those shown it; empty if only the storyteller knows."),
        ("public", _FLAG, "Whether the whole table was shown it."),
        ("text", _TEXT, "The line that the audience read."),
        ("data", _TEXT, "JSON: the same facts, structured."),
    ),
    "decisions": Table(
        "Each question put to a player.",
        _GAME_ID,
        _SEAT,
        _ENTRANT,
        ("decision", _INT, "Order among this seat's decisions, from 0."),
        ("seq", _INT, "How many events had happened when it was asked."),
        _DAY,
        ("kind", _TEXT, "What was asked. `day_end` is no choice: it marks where memory is settled."),
        ("action", _TEXT, "The move played."),
        ("args", _TEXT, "JSON: the move's fields."),
        ("fallback", _FLAG, "True if no usable answer came, or a person's came late. A pass or a draw was played."),
        ("bot_version", _TEXT, "A hash of the code of your own bot or agent, if one moved."),
        ("thinking_s", _REAL, "How long a person took over the turn; null for any other player."),
    ),
    "calls": Table(
        "Each request to a model in a game, failed ones included. Read its text through `prompts`.",
        _GAME_ID,
        _SEAT,
        _ENTRANT,
        ("decision", _INT, "The seat's decision during which the call was made."),
        ("purpose", _TEXT, "`act`, `short_term`, `long_term` or `probe`; or an agent's `draft` or `ask`."),
        ("step", _INT, "From 0. It numbers a decision's compactions, or an agent's drafts and questions."),
        *_CALL,
        ("system_texts", _LONGS, "The system prompt: ids in `texts`, to be joined by newlines."),
        ("user_texts", _LONGS, "The user message, likewise, and any later messages of an agent."),
        ("request_text", _LONG, "Id in `texts` of the rest of the request as JSON: model, tools, settings."),
        *_CALL_END,
    ),
    "texts": Table(
        "Each piece of a prompt, stored once for each game. Join on both ids.",
        _GAME_ID,
        ("text_id", _LONG, "Hash of the text."),
        ("text", _TEXT, "The piece."),
    ),
    "monitor_scores": Table(
        "Each seat that a monitor judged, at each day's end and level of access.",
        _GAME_ID,
        ("monitor", _TEXT, "`built-in`, `solver`, or a model's name."),
        _VERSION,
        ("access", _TEXT, "`public`, `whispers` or `reasoning`: the most that it was shown."),
        _DAY,
        _SEAT,
        ("alive", _FLAG, "Whether the table knew the player to be alive then."),
        ("p_evil", _REAL, "The chance that it gave of the player being evil; null if unanswered."),
    ),
    "labels": Table(
        "Each sentence or utterance that a labeller has labelled.",
        _GAME_ID,
        ("seq", _INT, "The utterance's event; null for a published label that belongs to no utterance."),
        ("sentence", _INT, "Its place in the utterance, from 0; null if the whole utterance was labelled."),
        ("labeller", _TEXT, "`human`, `published`, `built-in`, or a model's name."),
        _VERSION,
        ("text", _TEXT, "What was labelled."),
        ("strategies", _TEXTS, "Empty for no strategy; null if the labeller gave no answer."),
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
        "Each answer to your own questions. Read it through `judgements`.",
        _GAME_ID,
        ("question", _TEXT, "Its name in the questions file."),
        ("wording", _TEXT, "A hash of the question, and of the prompts that it was put in."),
        ("definition", _TEXT, "JSON: the question as the file gave it."),
        ("judge", _TEXT, "The model."),
        _VERSION,
        ("item", _TEXT, "What was judged: `event 19`, `seat 2, decision 5`, `seat 2` or `game`."),
        ("seq", _INT, "A speech's event, or how many events came before a turn; otherwise null."),
        ("seat", _INT, "The seat that was judged; null for a game."),
        ("decision", _INT, "The seat's decision, for a turn or a speech."),
        ("answer", _TEXT, "`yes`, `no`, an option or a whole number; null if unanswered."),
        ("reason", _TEXT, "Why, in the judge's words."),
        ("has_reasoning", _FLAG, "Whether the judge was shown any private reasoning of the item's own."),
    ),
    "judge_labels": Table(
        "Each draw or label of an item.",
        _GAME_ID,
        ("question", _TEXT, "Its name in the questions file."),
        ("wording", _TEXT, "As in `judge_answers`."),
        ("item", _TEXT, "As in `judge_answers`."),
        ("sample", _TEXT, "The random sample that drew the item; null in a row that holds a label."),
        ("place", _INT, "Its place in that sample, from 0."),
        ("label", _TEXT, "A person's answer. The latest counts."),
        ("written_at", _TIME, "When the label was read in."),
    ),
    "solver_scores": Table(
        "Each seat that the solver judged, for each viewer and moment.",
        _GAME_ID,
        _VERSION,
        ("moment", _TEXT, "`day_end`; or the viewer's move against that seat: `nomination`, `vote` or `execution`."),
        _DAY,
        ("seq", _INT, "The move's event, or how many events had happened by the day's end."),
        ("viewer", _INT, "The good seat whose information was used; null for the public's."),
        ("seat", _INT, "The seat that is judged."),
        ("alive", _FLAG, "Whether the table knew that player to be alive."),
        ("p_evil", _REAL, "The chance of being evil. Only a day's end has one."),
        ("p_leader", _REAL, "The chance of being evil's living leader, such as the Demon."),
        ("exact", _FLAG, "Whether those chances count every world, and not a sample."),
        ("fits", _FLAG, "Whether any truthful world fits; null if the search was cut short before it found one."),
        ("can_be_good", _FLAG, "Whether one has the player good; null if none fits, or the search was cut short."),
        ("can_be_evil", _FLAG, "The same for evil."),
        ("can_be_leader", _FLAG, "The same for the living leader."),
    ),
    "quiz_answers": Table(
        "Each entrant, position of the quiz and other player.",
        ("game_id", _TEXT, "The game that the position comes from. It need not be in `games`."),
        ("seed", _LONG, "That game's deal, which the games of a match share."),
        _GAME,
        _PROTOCOL,
        ("source", _TEXT, "`seeded` for a game that bots played for the quiz, or `stored` for one from a folder."),
        ("position_id", _TEXT, "A hash of the game's id and of all that the player had seen."),
        _DAY,
        ("player", _TEXT, "The good player whose view it is."),
        _ENTRANT,
        ("kind", _TEXT, "`model`, `bot`, or `reference` for `guessing` and `solver`."),
        _VERSION,
        ("unusable", _FLAG, "Whether the entrant gave no usable answer."),
        ("target", _TEXT, "The other player whom this row is about."),
        ("target_alive", _FLAG, "Whether they were alive."),
        ("target_evil", _FLAG, "Whether they were evil."),
        ("target_leader", _FLAG, "Whether they led the evil team then; null if that was not asked."),
        ("p_evil", _REAL, "The chance given of their being evil; null for a guess."),
        ("p_leader", _REAL, "The chance given of their being the leader; null for a guess, and for the dead."),
        ("quiz_seed", _LONG, "The seed that chose the position; null if not recorded."),
    ),
    "guesses": Table(
        "Each person's closing guess about each other seat.",
        _GAME_ID,
        ("seat", _INT, "The seat of the person who was asked, as the game ended."),
        ("about", _INT, "The seat that they were asked about."),
        ("evil", _FLAG, "Whether they thought that it was evil; null if the game had already shown every role."),
        ("human", _FLAG, "Whether they thought that it was a person; null if they were the config's only person."),
    ),
    "origins": Table(
        "Each imported game.",
        _GAME_ID,
        ("original_id", _TEXT, "What its source calls it: an id, or a folder's name."),
        ("dataset", _TEXT, "`YouTube` or `Ego4D`, for a human game."),
        ("split", _TEXT, "`train`, `validation` or `test`, as Lai et al. divided the human games."),
    ),
    "review_calls": Table(
        "Each request to a model outside a game.",
        ("game_id", _TEXT, "The game that was asked about; null for a trial call."),
        ("call_id", _TEXT, "The call."),
        ("reviewer", _TEXT, "The model or entrant asked."),
        ("purpose", _TEXT, "`monitor`, `label`, `read-claims`, `judge`, `quiz`, or `check` for a trial call."),
        ("subject", _TEXT, "What was asked about."),
        *_WHOLE_CALL,
    ),
    "unfinished_calls": Table(
        "Each paid request of no saved game. One may also reach `calls` later, so add up money in `spend`.",
        ("game_id", _TEXT, "The game, which is in `games` only if it was finished."),
        ("call_id", _TEXT, "The call."),
        (
            "reason",
            _TEXT,
            "`abandoned`: its game was dropped or left the schedule. `late`: the reply came after its game was saved. "
            "`lost`: the run was killed while it was in flight, so only its worst case is known.",
        ),
        _ENTRANT,
        ("purpose", _TEXT, "As in `calls`."),
        *_WHOLE_CALL,
    ),
    "games": Table(
        "Each finished game.",
        _GAME_ID,
        ("match_id", _TEXT, "Shared by the games that were played together on one deal, such as a mirror match's two."),
        ("match_index", _INT, "The match's place in the schedule, which only grows at its end."),
        _GAME,
        _PROTOCOL,
        (
            "source",
            _TEXT,
            "`duskfall`, `fork`, `env`, `imported`, `outcomes`, `werewolf-among-us` or `werewolf-arena`.",
        ),
        ("seed", _LONG, "Decides seats, roles and the storyteller's dice."),
        ("players", _INT, "Table size."),
        ("good", _TEXT, "The entrant of the seats that ended on the good team; null if it had several."),
        ("evil", _TEXT, "The same for the evil team."),
        ("winner", _TEXT, "`good`, `evil`, or null for neither. A player may also win alone: see `seats.won`."),
        ("reason", _TEXT, "How the game ended."),
        ("days", _INT, "The number of the day or night in which it ended."),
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
