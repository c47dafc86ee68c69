"""A new kind of paid work: `python own_workload.py RESULTS MODELS_FILE` has models give each game a title."""

import sys

from duskfall.actors.prompting.forms import Form
from duskfall.actors.prompting.templates import inert
from duskfall.cluster.run import runner
from duskfall.cluster.run.workload import Task
from duskfall.workloads.questions import Question, Questions, terms_of

FORM = Form("title", "Give the game a title.", {"title": {"type": "string"}}, lambda given: str(given.get("title")))
UNTITLED = """
    SELECT game_id, list(text ORDER BY seq) FROM events
    WHERE public AND game_id NOT IN (
        SELECT game_id FROM review_calls WHERE purpose = 'title' AND reviewer = ? AND outcome = 'ok'
    )
    GROUP BY game_id"""


def request(model, lines=("Ada is executed, and good wins.",)):
    return FORM.request(model.actions, ["You read the record of a game of hidden roles."], [*map(inert, lines)])


class Titles(Questions):
    purpose, reads = "title", "events review_calls"

    def trial(self):
        return [Task("a title", request, FORM.read)]

    def questions(self, model):
        for game_id, lines in self.db.execute(UNTITLED, [model.name]).fetchall():
            yield Question(game_id, "title", request(model, lines), FORM.read)


if __name__ == "__main__":
    runner.run(Titles(sys.argv[1], terms_of(sys.argv[2])))
