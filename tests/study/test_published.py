"""The study's own games. Set DUSKFALL_STUDY_DATA to a clone of github.com/CUBoulder-DS/CSCI-5423-Final."""

import os
from pathlib import Path

import numpy as np
import pytest
from sklearn.metrics import cohen_kappa_score, f1_score

import duskfall
from duskfall.analysis.study.labelling import STRATEGIES
from duskfall.analysis.study.labelling.classifier import Classifier
from duskfall.analysis.study.labelling.training import train
from duskfall.config.tournament import load_config
from duskfall.engine.one_night.cards import ROLES

DATA = os.environ.get("DUSKFALL_STUDY_DATA")
WINNERS_IN_RELEASE_1 = (
    "ggegg-ge--geggee-ggg-eeggeggggeeeeggggegegegggegegeggegee-gggg-eegeegeeeee-ggggg"
    "g-gggggeegeggg-egeegegeeeg-geeegeggeeggggeggeegeegggee-ggg-eegeggee-egegg"
)
"""Good, evil or neither, in the order of the games' ids."""
pytestmark = [
    pytest.mark.system,
    pytest.mark.skipif(not DATA, reason="DUSKFALL_STUDY_DATA does not name the study's repository"),
]


def published_games(out):
    duskfall.import_games(DATA, out)
    duskfall.label(out, test_games=True)


@pytest.fixture(scope="module")
def out(corpus):
    return corpus.made(published_games)


@pytest.fixture(scope="module")
def rows(out):
    with duskfall.connect(out) as db:
        yield lambda sql: db.sql(sql).fetchall()


def test_the_shipped_tables_are_the_corpus_and_the_rules_judge_them_as_release_1_did(rows):
    games = rows(
        "SELECT list(role ORDER BY role), any_value(winner) FROM seats JOIN games USING (game_id)"
        " WHERE game = 'one-night' GROUP BY game_id ORDER BY game_id"
    )
    ours = [(cards, winner) for cards, winner in games if set(cards) <= set(ROLES)]
    shipped = load_config(Path(__file__).parents[2] / "examples/one-night-corpus.yaml")
    assert [sorted(table) for table in shipped.rules.tables] == [cards for cards, _ in ours]
    assert len(ours) == shipped.matches == 153
    assert "".join((winner or "-")[0] for _, winner in ours) == WINNERS_IN_RELEASE_1


def test_the_papers_figures_come_from_the_raw_rows(rows):
    assert rows("SELECT wins, games FROM study_win_rates ORDER BY source, method DESC") == [
        (61, 163), (81, 163), (11, 19), (11, 19),
    ]  # fmt: skip
    assert rows("SELECT winner, count(*) FROM games WHERE good = 'human' GROUP BY 1 ORDER BY 2") == [
        (None, 15), ("evil", 67), ("good", 81),
    ]  # fmt: skip
    assert rows("SELECT round(p_value, 3) FROM study_win_tests") == [(0.135,), (0.629,)]
    assert rows("SELECT points, round(correlation, 4) FROM study_talk_correlations") == [
        (55, 0.9713), (744, 0.046), (17, 0.8713), (346, 0.3815),
    ]  # fmt: skip
    assert rows("SELECT days, round(concentration, 3) FROM study_vote_concentration WHERE round IS NULL") == [
        (163, 0.601), (163, 0.601), (58, 0.524), (58, 0.598),
    ]  # fmt: skip


@pytest.mark.parametrize(
    ("labeller", "counts"),
    [("human", [1152, 3138, 3617, 1206, 2873, 1958, 9352]), ("published", [158, 230, 249, 377, 72, 102, 11])],
)
def test_the_papers_counts_of_labels(rows, labeller, counts):
    found = rows(
        f"SELECT strategy, uses FROM study_strategies WHERE labeller = '{labeller}' AND role IS NULL AND round IS NULL"
    )
    assert dict(found) == dict(zip([*STRATEGIES, "No Strategy"], counts, strict=True))


def test_the_classifier_meets_its_floor_by_scikit_learns_arithmetic(rows):
    scores = dict(rows("SELECT dataset, f1 FROM labeller_scores WHERE strategy IS NULL"))
    assert scores["YouTube"] >= 0.65
    assert scores["Ego4D"] >= 0.57
    both = rows("""
        SELECT dataset, h.strategies, flatten(list(c.strategies))
        FROM labels h JOIN labels c USING (game_id, seq) JOIN origins USING (game_id)
        WHERE h.labeller = 'human' AND c.labeller = 'built-in' AND h.strategies IS NOT NULL
        GROUP BY game_id, seq, dataset, h.strategies""")
    truth, given = (np.array([[name in row[place] for name in STRATEGIES] for row in both]) for place in (1, 2))
    for dataset, score in scores.items():
        own = [row[0] == dataset for row in both]
        assert score == pytest.approx(f1_score(truth[own], given[own], average="macro"))
    kappas = dict(rows("SELECT strategy, kappa FROM labeller_agreement"))
    assert [kappas[name] for name in STRATEGIES] == pytest.approx([*map(cohen_kappa_score, truth.T, given.T)])


def test_retraining_gives_the_classifier_that_ships(out, rows, tmp_path):
    train(out, tmp_path / "weights.json.gz")
    shipped, retrained = Classifier(), Classifier(tmp_path / "weights.json.gz")
    texts = rows("SELECT text FROM labels WHERE labeller = 'built-in'")
    assert np.mean([shipped.label(text, ()) == retrained.label(text, ()) for (text,) in texts]) > 0.98
