import json
import traceback
from typing import Annotated, Any, Literal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pydantic import Field, create_model, field_validator, model_validator

from duskfall.config.userfile import load, spelling, validate
from duskfall.engine.game import Settings
from duskfall.errors import InputError


class Price(Settings):
    input: float = Field(ge=0)
    output: float = 0


class Entrant(Settings):
    name: str
    bot: Literal["random", "naive"] | None = None
    model: str | None = None
    api_key_env: str | None = None
    max_tokens: int = 100
    stream: bool = False
    price: Price | None = None
    params: dict[str, Any] = Field(default_factory=dict)

    @field_validator("api_key_env")
    @classmethod
    def careless(cls, name):
        raise ValueError(f"Set the variable {name}.")

    @model_validator(mode="after")
    def plays(self):
        if not (self.bot or self.model):
            raise ValueError("Give a bot or a model.")
        if self.bot and self.model:
            raise ValueError("bot: Remove it, or the model.")
        return self


class Rules(Settings):
    rounds: int = 2
    weights: dict[Literal["spy", "recluse"], float] = Field(default_factory=dict)


class Step(Settings):
    night: dict[str, str | tuple[str, ...]]


class Config(Settings):
    game: Literal["trouble-brewing", "werewolf"] = "trouble-brewing"
    players: int = 8
    budget_usd: float | None = None
    rules: Rules = Rules()
    entrants: Annotated[tuple[Entrant, ...], Field(min_length=1)] = ()
    play: tuple[Step, ...] = ()
    judge: str | Entrant = ""
    price: Literal["free", "listed"] | Price = "free"
    headers: dict[str, str] = Field(default_factory=dict)


CLEAN = """\
game: trouble-brewing
budget_usd: 2.5  # dollars
rules:
  rounds: 3
entrants:
  - name: Zoë
    bot: naive
  - {name: b, model: m, price: {input: 0.25}}
"""
MEANT = Config(
    budget_usd=2.5,
    rules=Rules(rounds=3),
    entrants=(Entrant(name="Zoë", bot="naive"), Entrant(name="b", model="m", price=Price(input=0.25))),
)
KEY = "sk-proj-Zq81xW7vLm2Tn5Rb"


@pytest.fixture
def read(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def read(content, model=Config):
        path = tmp_path / "t.yaml"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return load(path.relative_to(tmp_path), model)

    return read


@pytest.fixture
def refusal(read):
    def refusal(content, model=Config):
        with pytest.raises(InputError) as caught:
            read(content, model)
        assert caught.value.__context__ is None
        return str(caught.value)

    return refusal


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_encoding_and_line_ends_change_nothing(read, encoding, newline):
    assert read(CLEAN.replace("\n", newline).encode(encoding)) == MEANT


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("\n", "  \n"),
        ("\n", "\t\n"),
        (" ", "\xa0"),
        (": ", ":\t"),
        ("\n  ", "\n\t"),
        ("  ", "\t"),
        ("budget_usd", "Budget-USD "),
        ("budget_usd", "'budget usd'"),
        ("trouble-brewing", "Trouble Brewing"),
        ("naive", "' NAIVE '"),
        ("Zoë", "\u201cZoë\u201d"),
        ("Zoë", "Zoë\u200b"),
        ("3", "'3'"),
        ("game", "---\ngame"),
        ("}}\n", "}}\n---\n"),
    ],
)
def test_a_file_as_people_type_it_reads_like_a_clean_one(read, old, new):
    assert read(CLEAN.replace(old, new)) == MEANT


def test_json_is_yaml_too(read):
    text = json.dumps({"entrants": [{"name": "\U0001f98a", "bot": "naive"}]}, indent="\t")
    assert read(text).entrants == (Entrant(name="\U0001f98a", bot="naive"),)


def test_tabs_whose_width_matters_are_refused(refusal):
    assert "line 2: This is not valid YAML" in (message := refusal("entrants:\n\t- price:\n\t\tinput: 1"))
    assert "Line it up with spaces" in message


def test_quoted_text_keeps_its_tabs_and_spaces(read):
    (entrant,) = read("entrants:\n\t- {name: ' a\xa0\tb', bot: naive}").entrants
    assert entrant.name == " a\xa0\tb"


@pytest.mark.parametrize(
    "name",
    ["no", "On", "off", "true", "Null", "010", "1e3", "1:30", "2025-01-02", "3.10", "4", "0x1F", ".inf"],
)
def test_a_name_stays_the_text_that_was_typed(read, name):
    config = read(f"entrants:\n- name: {name}\n  model: {name}\nplay:\n- night:\n    {name}: [{name}]")
    assert (config.entrants[0].name, config.entrants[0].model) == (name, name)
    assert config.play == (Step(night={name: (name,)}),)


def test_null_is_nothing_only_where_nothing_is_allowed(read):
    assert read("entrants: [{name: null, model: null, bot: naive}]").entrants == (Entrant(name="null", bot="naive"),)


@pytest.mark.parametrize(("typed", "number"), [("010", 10), ("1e3", 1000), ("1_000", 1000), ("8.0", 8)])
def test_numbers_are_decimal(read, typed, number):
    assert read(f"players: {typed}").players == number


def test_a_switch_may_be_yes_or_no(read):
    config = read("entrants: [{name: a, model: m, stream: Yes}, {name: b, model: m, stream: OFF}]")
    assert [entrant.stream for entrant in config.entrants] == [True, False]


def test_free_form_settings_keep_their_keys_and_read_as_json(read):
    params = "{Top-K: 5, p: 1e-3, Name: Naive, x: [False, null, 'no', 1:30, 2025-01-02], 7: {}}"
    (entrant,) = read(f"entrants: [{{name: a, model: m, params: {params}}}]").entrants
    assert entrant.params == {
        "Top-K": 5,
        "p": 0.001,
        "Name": "Naive",
        "x": [False, None, "no", "1:30", "2025-01-02"],
        "7": {},
    }


def test_an_empty_block_means_its_defaults(read):
    assert read("rules:\nplay:\n- Night:") == Config(play=(Step(night={}),))


def test_a_value_may_be_a_word_or_a_block(read):
    assert read("judge: 3.10\nprice: LISTED") == Config(judge="3.10", price="listed")
    assert read("judge: {Name: no, model: 3.10}\nprice: {INPUT: 1}") == Config(
        judge=Entrant(name="no", model="3.10"), price=Price(input=1)
    )


def test_free_form_text_keeps_its_keys_and_values(read):
    assert read("headers: {X-Title: no, x_title: 010}").headers == {"X-Title": "no", "x_title": "010"}


def test_a_question_mark_in_brackets_is_text(read):
    assert read("headers: {a: Is it so?, b: Est-ce ainsi ?}").headers == {"a": "Is it so?", "b": "Est-ce ainsi ?"}


def test_a_key_may_be_typed_in_wide_letters(read):
    assert read("\uff4a\uff55\uff44\uff47\uff45: Ann").judge == "Ann"


def test_an_anchor_may_be_defined_again(read):
    assert read("headers: {a: &x one, b: &x two, c: *x}").headers["c"] == "two"


@pytest.mark.parametrize("name", ["Zoë", "Zoës", "\u201cé\u201d \u2013 5€", "ÀÉÎÕÜ àéîõü", "«\xa0café\xa0»"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be", "cp1252"])
def test_a_short_file_keeps_its_accents(read, name, encoding):
    assert read(f"judge: '{name}'".encode(encoding)).judge == name


@pytest.mark.parametrize("name", ["\u2192 ±", "«ea±", "Пa€½", "°"])
def test_utf8_is_never_taken_for_another_encoding(read, name):
    assert read(f"# coding: latin-1\njudge: '{name}'".encode()).judge == name


def test_bytes_that_are_no_text_are_refused(refusal):
    assert "Save it as UTF-8 text" in refusal(CLEAN.encode() + b"# \x81")


def test_own_keys_win_over_merged_ones_and_earlier_merges_over_later(read):
    config = read(
        "entrants:\n- &a {Name: a, model: m}\n- &b {name: b, model: n, stream: true}\n- {<<: [*a, *b], name: c}"
    )
    assert config.entrants[2] == Entrant(name="c", model="m", stream=True)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("\nplayrs: 5", "line 2, playrs: Unknown key. Did you mean 'players'?"),
        ("rounds: 5", "line 1, rounds: Unknown key."),
        ("rules:\n  players: 5", "line 2, rules.players: Unknown key. Use one of: rounds, weights."),
        (
            "rules: {weights: {spi: 1}}",
            "line 1, rules.weights.spi: This is not one of the choices.",
        ),
        ("rules: {rounds:3}", "line 1, rules.(not shown): Unknown key. Write 'key: value'"),
        ("entrants:\n- nme: a\n  bot: naive", "line 2, entrants[0].nme: Unknown key. Did you mean 'name'?"),
        ("entrants:\n- bot: naive", "line 2, entrants[0]: Add the key 'name'"),
        ("entrants:\n\n- name: a", "line 3, entrants[0]: Give a bot or a model."),
        ("entrants: []", "line 1, entrants: List should have at least 1 item"),
        ("entrants: {name: a}", "line 1, entrants: Input should be a valid list."),
        ("players: 5\n\nPlayers: 6", "line 3, players: This key is given twice. Keep one."),
        ("play:\n- night:\n    A: b\n    A: c", "line 4, play[0].night.A: This key is given twice"),
        ("play:\n- night: {}\n  dusk: 1", "line 3, play[0].dusk: Unknown key."),
        ("judge:\n  name: a\n  modl: m", "line 3, judge.modl: Unknown key. Did you mean 'model'?"),
        ("judge: {name: a}", "line 1, judge: Give a bot or a model."),
        ("judge: [a]", "line 1, judge: Input should be a valid string."),
        ("price: fre", "line 1, price: This is not one of the choices. Did you mean 'free'?"),
        ("price: {output: 1}", "line 1, price: Add the key 'input'"),
        ("headers:\n  A: [b]", "line 2, headers.A: Input should be a valid string."),
        ("entrants:\n- name: a\n  bot: random\n  model: m", "line 3, entrants[0].bot: Remove it, or the model."),
        ("play:\n- night: {A: [b, [c]]}", "line 2, play[0].night.A[1]: Input should be a valid string."),
        ("game: werwolf", "line 1, game: This is not one of the choices. Did you mean 'werewolf'?"),
        ("players: true", "line 1, players: Input should be a valid integer"),
        ("players: 1:30", "line 1, players: Input should be a valid integer"),
        ("players: 7.5", "line 1, players: Input should be a valid integer"),
        ("players: 1.000", "line 1, players: Write a whole number without a point"),
        ("players: 1,000", "line 1, players: Write a number without commas"),
        ("players:", "line 1, players: Input should be a valid integer"),
        ("budget_usd: 0,25", "line 1, budget_usd: Write a number without commas"),
        ("budget_usd: nan", "line 1, budget_usd: Input should be a finite number."),
        ("rules: {<<: {rounds: 1,000}}", "line 1, rules.000: Write a number without commas"),
        ("rules: {rounds: 1,000}", "line 1, rules.000: Write a number without commas"),
        ("entrants: [{name: a, model: m, params: {t: 0,7}}]", "line 1, entrants[0].params.7: Write a number"),
        ("entrants: [{name: a, model: m, params: {t: no}}]", "line 1, entrants[0].params.t: This could be"),
        ("entrants: [{name: a, model: m, params: {t: 010}}]", "line 1, entrants[0].params.t: This could be"),
        ("entrants: [{name: a, model: m, price: {input: -1}}]", "line 1, entrants[0].price.input: Input should"),
        ("players: 5\ngame: 'a\n\n", "line 2: This is not valid YAML: found unexpected end of stream. Line it up"),
        ("players: 5\nplay: [a,\n\n", "line 4: This is not valid YAML: expected the node content"),
        ("players: 5\n  game: a", "line 2: This is not valid YAML: mapping values are not allowed here. Line it up"),
        ("players: 5\n---\nplayers: 6", "line 3: A second document starts here."),
        ("```yaml\nplayers: 5\n```", "line 1: This is not valid YAML: found character '`'"),
        ("players: !!python/name:os.getcwd x", "line 1, players: YAML tags (!) are not read."),
        ("rules: 5", "line 1, rules: Input should be a valid block of settings."),
        ("play: &a [*a]", "line 1: It is nested more than 30 levels deep."),
        ("rules: &a {<<: *a}", "line 1: It is nested more than 30 levels deep."),
        ("rules: {<<: a}", "line 1, rules: '<<' merges blocks of settings."),
    ],
    ids=lambda value: value[:30],
)
def test_one_mistake_gets_one_line_with_its_place_and_fix(refusal, text, message):
    assert refusal(text).startswith(f"t.yaml, {message}")


def test_problems_come_together_in_file_order_up_to_a_cap(refusal):
    lines = refusal("players: x\ngame: y\n" + "".join(f"k{n}: 1\n" for n in range(20))).splitlines()
    assert (lines[0], lines[-1]) == ("22 problems:", "  ... and 10 more.")
    assert [line.split(", ")[1] for line in lines[1:-1]] == [f"line {n}" for n in range(1, 13)]


def test_what_is_not_a_settings_file_is_named_for_what_it_is(refusal, tmp_path):
    assert "empty" in refusal("# nothing\n")
    assert "binary" in refusal(b"\x89PNG\r\n\x1a\n\x81\x00")
    assert "binary" in refusal("players: 5\n\x00")
    assert "'key: value' lines" in refusal("- a")
    assert "no character" in refusal('game: "\\UFFFFFFFF"')
    assert "30 levels deep" in refusal("play: " + "[\n" * 5000)
    assert "1 MB" in refusal("#" * 1_000_001)
    with pytest.raises(InputError, match="Is a directory"):
        load(tmp_path, Config)
    with pytest.raises(InputError, match=r"gone\.yaml: No such file"):
        load(tmp_path / "gone.yaml", Config)


def test_aliases_count_as_all_they_stand_for(refusal):
    def chain(first, link, length):
        return f"a0: &a0 {first}\n" + "".join(
            f"a{n + 1}: &a{n + 1} {link.replace('*', f'*a{n}')}\n" for n in range(length)
        )

    assert "more than 20,000 values" in refusal(chain("x", "[*, *, *, *]", 20))
    assert "more than 20,000 values" in refusal(chain("{k: x}", "{<<: [*, *, *, *]}", 20))
    assert "more than 20,000 values" in refusal(chain("x" * 50_000, "[*, *, *, *]", 4))
    assert "levels deep" in refusal(chain("x", "[*]", 100))


@pytest.mark.parametrize(
    "text",
    [
        "entrants: [{name: a, model: m, api_key: KEY}]",
        "entrants: [{name: a, model: m, api_key_env: KEY}]",
        "entrants: [{name: a, model: m, api_key_env:KEY}]",
        "entrants: [{name: a, bot: KEY}]",
        "players: KEY",
        "KEY: 1\nKEY: 2",
        "KEY",
        "a: 'KEY",
        "a: KEY: b",
        "a: *KEY",
        "a: !KEY b",
        "a: !KEY!x b",
    ],
)
@pytest.mark.parametrize("key", [KEY, "0f3a9c1e77b24d05a6c8e1f09b3d7a42"])
def test_an_error_never_repeats_a_key(read, text, key):
    with pytest.raises(InputError) as caught:
        read(text.replace("KEY", key))
    assert key[-8:] not in "".join(traceback.format_exception(caught.value))


def test_even_a_plain_value_is_hidden_under_a_key_that_hints_at_a_secret(refusal):
    assert "swordfish" not in refusal("entrants: [{name: a, model: m, max_tokens: swordfish}]")
    assert "swordfish" not in refusal("entrants: [{name: a, model: m, API Key Env: swordfish}]")


def test_a_validator_may_name_a_variable(refusal):
    assert "Set the variable MY_API_KEY." in refusal("entrants: [{name: a, model: m, api_key_env: MY_API_KEY}]")


def test_a_pasted_key_is_pointed_to_api_key_env(refusal):
    assert "variable's name as api_key_env" in refusal(f"entrants: [{{name: a, model: m, api_key: {KEY}}}]")


def test_the_data_can_pick_its_model(read, refusal):
    speeches = create_model("Speeches", __base__=Settings, speeches=(int, 1))
    werewolf = create_model("Werewolf", __base__=Config, rules=(speeches, speeches()))

    def pick(raw):
        if spelling(raw.get("game"), ["werewolf"]):
            return werewolf
        raise ValueError("Name a game.")

    assert read("GAME : WereWolf\nrules: {speeches: 4}", pick).rules.speeches == 4
    assert refusal("players: 5", pick) == "t.yaml: Name a game."


def test_python_data_is_read_by_the_same_rules():
    data = {"Budget USD": 2.5, "rules": {"rounds": 3}, "play": None, "entrants": MEANT.entrants}
    assert validate(data, Config, "config") == MEANT
    loop = {}
    loop["rules"] = loop
    for bad, message in [
        ({"players": True}, "config, players: Give a number, not true or false."),
        ({"playrs": 5}, "config, playrs: Unknown key. Did you mean 'players'?"),
        ({"players": 5, "Players": 6}, "config, players: This key is given twice. Keep one."),
        (loop, "config: It is nested more than 30 levels deep. Flatten it."),
    ]:
        with pytest.raises(InputError) as caught:
            validate(bad, Config, "config")
        assert str(caught.value) == message


PIECES = [*"\n\t :-,[]{}'\"#|>?!%\\", "\n  ", "&a ", "*a", "<<: ", "---", "1", "null", "play: ", "night: "]


@pytest.mark.system
@settings(derandomize=True, deadline=None, max_examples=300, database=None)
@given(edits=st.lists(st.tuples(st.integers(0, len(CLEAN)), st.sampled_from(PIECES)), max_size=5))
def test_a_damaged_file_is_read_or_refused_by_name(tmp_path_factory, edits):
    text = CLEAN
    for at, piece in edits:
        text = text[:at] + piece + text[at:]
    path = tmp_path_factory.getbasetemp() / "damaged.yaml"
    path.write_text(text, encoding="utf-8")
    try:
        assert isinstance(load(path, Config), Config)
    except InputError as error:
        assert "damaged.yaml" in str(error)
