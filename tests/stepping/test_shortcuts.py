"""What makes `Env` fast changes nothing that it gives out."""

from copy import deepcopy

import pytest

from duskfall import Env
from duskfall.actors.players import prompter
from duskfall.actors.prompting.templates import Repeats, Templates
from duskfall.engine import Text


def first_prompt(**settings):
    env = Env("werewolf", 8, 1, **settings)
    return env.prompt(env.pending[0])


def emptied(value):
    if isinstance(value, dict | list):
        for part in value.values() if isinstance(value, dict) else value:
            emptied(part)
        value.clear()


def test_a_prompt_is_the_callers_own_although_games_share_a_prompter():
    prompt = first_prompt()
    before = deepcopy(prompt)
    emptied(prompt)
    assert before["tools"]
    assert first_prompt() == before


def test_games_with_other_instructions_share_no_prompter():
    for instructions in ("Be brief.", "Be bold."):
        assert instructions in first_prompt(instructions=instructions)["messages"][0]["content"]


def test_each_event_is_read_once_for_a_player_however_many_prompts_follow(monkeypatch):
    read, inert = [], prompter._inert
    monkeypatch.setattr(prompter, "_inert", lambda text: read.append(text) or inert(text))
    env, shown = Env("werewolf", 8, 1, play="Ada", bots="random"), 0
    while env.pending:
        shown += len(env.observe("Ada").unseen)
        prompts = [env.prompt(decision) for decision in env.pending]
        assert len(read) == shown
        env.step([None for _ in prompts])
    assert shown > 10


def test_a_template_is_rendered_again_when_a_value_that_it_reads_has_changed():
    say = Repeats(Templates([{"state": "{{ alive | names }} {{ day is defined }}"}], {})).say
    alive = ["Ada", "Boris"]
    assert say("state", {"alive": alive}) == "Ada, Boris False"
    alive.pop()
    assert say("state", {"alive": alive}) == "Ada False"
    assert say("state", {"alive": alive, "day": None}) == "Ada True"


@pytest.mark.parametrize(
    ("line", "written"),
    [("No!! Why??", "No! Why?"), ("Well.... no", "Well... no"), ("Ada (yes) , me", "Ada (yes), me")],
)
def test_plain_english_is_made_uniform_too(line, written):
    assert Text("text", 20, uniform=True).check(line) == written
