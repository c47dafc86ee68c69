import pytest

from duskfall.cli import main
from duskfall.config.tournament import load_config
from duskfall.errors import InputError
from tests.harness import round_robin

TWO_BOTS = "entrants:\n  - {name: a, bot: random}\n  - {name: b, bot: naive}\n"
KEY = "sk-proj-Zx81kQ0aLm3nB7vC9dE2fG4hJ6"


def read(tmp_path, text):
    (tmp_path / "t.yaml").write_text(text)
    return load_config(tmp_path / "t.yaml")


def test_init_writes_a_config_that_loads_and_never_overwrites_one(tmp_path, capsys):
    path = tmp_path / "t.yaml"
    assert main(["init", str(path)]) == 0
    assert [entrant.bot for entrant in load_config(path).entrants] == ["heuristic", "naive", "random"]
    path.write_text("mine")
    assert main(["init", str(path)]) == 2
    assert path.read_text() == "mine"


def test_only_entrants_are_required(tmp_path):
    config = read(tmp_path, TWO_BOTS)
    assert (config.game, config.players, config.matches, config.budget_usd) == ("trouble-brewing", 8, 10, 20)
    assert config.rules.discussion_rounds == 2


def test_another_spelling_of_the_same_settings_is_the_same_protocol(tmp_path):
    plain = read(tmp_path, TWO_BOTS)
    typed = read(tmp_path, "Game: Trouble Brewing\nrules:\nmemory: {Threshold: 3000}\n" + TWO_BOTS.upper())
    assert typed.protocol.id == plain.protocol.id
    assert read(tmp_path, "rules: {max_words: 50}\n" + TWO_BOTS).protocol.id != plain.protocol.id


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("mathces: 3\n" + TWO_BOTS, ["line 1", "mathces", "Did you mean 'matches'"]),
        ("matches: 3\nmatches: 4\n" + TWO_BOTS, ["line 2", "matches"]),
        ("game: trouble-brewin\n" + TWO_BOTS, ["game", "Did you mean 'trouble-brewing'"]),
        ("rules: {max_word: 9}\n" + TWO_BOTS, ["rules.max_word", "Did you mean 'max_words'"]),
        ("players: 4\n" + TWO_BOTS, ["line 1", "players", "5 to 15"]),
        ("memory: {encoding: o200k}\n" + TWO_BOTS, ["memory", "Did you mean 'o200k_base'"]),
        ("entrants: [{name: a, bot: random}]", ["entrants", "at least two"]),
        (TWO_BOTS + "  - {name: A, bot: random}", ["1 and 3", "rename one"]),
        (TWO_BOTS + "  - {name: c, bot: heuristik}", ["line 4", "Did you mean 'heuristic'"]),
        (TWO_BOTS + "  - {name: c}", ["line 4", "`bot` or `model`"]),
        (TWO_BOTS + "  - {name: c, bot: naive, stream: true}", ["remove: stream"]),
        (TWO_BOTS + "  - {name: c, model: m, api: respones}", ["Did you mean 'responses'"]),
        (TWO_BOTS + "  - {name: c, model: m, base_url: 'localhost:80'}", ["base_url", "http://"]),
        (TWO_BOTS + "  - {name: c, model: m, params: {max_tokens: 9}}", ["max_output_tokens"]),
    ],
)
def test_an_error_names_the_file_the_place_and_the_fix(tmp_path, text, expected):
    with pytest.raises(InputError) as error:
        read(tmp_path, text)
    for part in ["t.yaml", *expected]:
        assert part in str(error.value)


@pytest.mark.parametrize(
    "setting",
    [
        f"api_key_env: {KEY}",
        f"api_key_env: {KEY.replace('-', '_')}",
        f"api_key: {KEY}",
        f"params: {{api_key: {KEY}}}",
        f"base_url: 'https://me:{KEY}@example.com/v1'",
        f"base_url: 'https://example.com/v1?key={KEY}'",
    ],
)
def test_a_pasted_key_is_refused_and_never_echoed(tmp_path, setting):
    with pytest.raises(InputError, match="api_key_env") as error:
        read(tmp_path, TWO_BOTS + f"  - {{name: c, model: m, {setting}}}")
    assert KEY[-12:] not in str(error.value)


def test_a_providers_usual_key_is_sent_to_that_provider_alone(tmp_path):
    text = "entrants: [{name: a, model: m}, {name: b, model: m, base_url: 'http://127.0.0.1:1/v1'}]"
    assert [entrant.key_variable for entrant in read(tmp_path, text).entrants] == ["OPENAI_API_KEY", None]


def test_a_pairs_matches_depend_on_no_other_entrant_nor_on_the_order_of_the_list(tmp_path):
    before = set(round_robin(read(tmp_path, TWO_BOTS)))
    more = "matches: 12\nentrants: [{name: c, bot: naive}, {name: b, bot: naive}, {name: a, bot: random}]"
    after = list(round_robin(read(tmp_path, more)))
    assert before < set(after)
    assert len({match.seed for match in after}) == 3 * 12


def test_a_name_may_hold_an_emoji_of_several_parts():
    entrants = [{"name": (name := "Ann \U0001f469\u200d\U0001f52c"), "bot": "random"}, {"name": "b", "bot": "naive"}]
    assert load_config({"entrants": entrants}).entrants[0].name == name
