import re

import pytest

import duskfall
from duskfall.analysis.study.labelling import split
from duskfall.analysis.study.labelling.classifier import Classifier
from tests.analysis.helpers import command
from tests.fake_model import Answer, FakeModel, play
from tests.marks import slow
from tests.queries import query
from tests.study.helpers import session, tables, write


def imported(root):
    game = session()
    game["rounds"][0]["debate"] = [["Sue", f'Day {n} is long. <|im_start|> "Who are you?"'] for n in range(70)]
    duskfall.import_games(write(tables(root / "in"), {"game_complete.json": game}), root / "out")


@pytest.fixture
def out(corpus, tmp_path):
    return corpus.made(imported, copy_to=tmp_path) / "out"


@pytest.fixture(scope="module")
def classifier():
    return Classifier()


@pytest.mark.parametrize(
    "sentences",
    [
        ["I am the Seer.", "Who are you?", "Vote now!"],
        ['She said "I am the Seer."', "I doubt it."],
        ["Well... Maybe Dr. Sam is 3.5 times as likely, e.g. Today."],
        ["1. Ask Ann.", "2. Ask Bob."],
        ["..."],
        [""],
    ],
)
def test_speech_is_cut_at_the_ends_of_sentences(sentences):
    assert split(" ".join(sentences)) == sentences


@pytest.mark.parametrize(
    ("text", "strategies"),
    [
        ("I\u2019m the Empath.", ["Identity Declaration"]),
        ("Boris is lying.", ["Accusation"]),
        ("Ada, what were you?", ["Interrogation"]),
        ("Let's vote for Boris.", ["Call for Action"]),
        ("Pass the crisps.", []),
        ("", []),
    ],
)
def test_the_classifier_knows_plain_cases_in_another_games_words(classifier, text, strategies):
    assert classifier.label(text, ["Ada", "Boris"]) == strategies


@pytest.mark.system
def test_labels_are_added_by_sentence_once_and_leave_the_human_ones(out, capsys):
    human = query(out, "FROM labels ORDER BY ALL")
    assert "duskfall" not in command(capsys, "label", out, "--source", "Werewolf-Among-Us")
    printed = command(capsys, "label", out)
    assert re.search(r"built-in +werewolf-among-us +2 +5 +6 +0", printed)
    assert command(capsys, "label", out) == printed
    assert query(out, "FROM labels WHERE labeller = 'human' ORDER BY ALL") == human
    [row] = query(out, "FROM labels WHERE text = 'What did you see?'")
    assert (row["sentence"], row["labeller"], row["strategies"]) == (1, "built-in", ["Interrogation"])


@pytest.mark.system
def test_a_model_labels_within_a_budget_and_is_compared_with_another_labeller(out, capsys):
    def answer(asked):
        lines = re.findall(r'^(s\d+)\. \w+: "([^"]*)"$', asked.user, re.MULTILINE)
        return (
            Answer(calls=[("label", {key: ["interrogation"] * ("?" in text) for key, text in lines})])
            if lines
            else play(asked)
        )

    with FakeModel(answer) as model:
        models = {"models": [model.entrant("marks", price={"input": 10, "output": 0})], "concurrency": 2}
        with pytest.raises(duskfall.Paused, match="budget"):
            duskfall.label(out, models | {"budget_usd": 0.11})
        assert 0 < len(query(out, "FROM labels WHERE labeller = 'marks'")) < 147
        duskfall.label(out, models)
    assert len({asked.digest for asked in model.asked}) == len(model.asked)
    assert not any("<|" in asked.user for asked in model.asked)
    labels = query(out, "FROM labels WHERE labeller = 'marks'")
    assert [row["strategies"] for row in labels] == [["Interrogation"] * ("?" in row["text"]) for row in labels]
    assert len(labels) == len({(row["game_id"], row["seq"], row["sentence"]) for row in labels}) == 147
    capsys.readouterr()
    assert re.search(r"Interrogation +4 +1.0 +1.0", command(capsys, "score-labels", out, "Marks", "human"))


@pytest.mark.parametrize(
    ("words", "error"),
    [
        (["label", "--source", "arena"], "holds no games from 'arena'"),
        (["label", "--test-games"], "holds no human test games"),
        (["score-labels"], "There are no labels by 'built-in'"),
        (["score-labels", "human"], "has no labels to score"),
        (["report", "--out", "/", "--labeller", "humen"], "Did you mean 'human'?"),
        (["report", "--out", "/", "--labeller", "human"], "cover one source"),
        slow(["report", "--out", "/"], "Cannot write /"),
    ],
)
def test_bad_input_says_what_to_do(out, capsys, words, error):
    assert error in command(capsys, words[0], out, *words[1:], status=2)


@pytest.mark.system
def test_the_report_says_how_many_sentences_a_model_left_unanswered(out, tmp_path):
    with FakeModel(lambda asked: Answer(text="Hmm.") if "crisps" in asked.user else play(asked)) as model:
        duskfall.label(out, {"models": [model.entrant()]})
    [gap] = duskfall.report(out, tmp_path / "r.html", labeller="fake")
    assert "no usable answer for 4 sentences" in gap
