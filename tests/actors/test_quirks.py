"""Every row of the table of chat templates' markup is read rightly, and no thinking gets past it."""

import json
import random
import re
from contextlib import nullcontext, suppress

import pytest

from duskfall.actors.models.messages import ModelFailure, Reply
from duskfall.actors.prompting.markup import QUIRKS, any_of
from duskfall.actors.prompting.replies import read_move, read_notes
from duskfall.engine import Action
from tests.actors.helpers import TOKEN_COUNTER
from tests.actors.test_replies import BALLOT, DISCUSS, HELLO, SHOT, SHOT_JSON, called, move_in


def rows(*sections):
    found = [pytest.param(row, id=f"{section}: {row['name']}") for section in sections for row in QUIRKS[section]]
    return pytest.mark.parametrize("row", found)


def notes_in(text):
    return read_notes(Reply(text), 200, TOKEN_COUNTER)


def filled(sample, thought, answer):
    return sample.replace("THOUGHT", thought).replace("ANSWER", answer)


def test_every_section_has_a_test_below():
    assert set(QUIRKS) == {"thinking", "calls", "parameters", "envelopes", "names", "wrappers", "stops"}


@rows(*QUIRKS)
def test_a_row_has_a_source_and_a_sample_that_shows_it(row):
    assert re.fullmatch(r"https://\S+", row["source"]) and row["sample"]
    for key in row.keys() & {"pattern", "opens", "closes"}:
        assert any_of([row[key]]).search(row["sample"])


@rows("calls", "parameters")
def test_the_one_group_of_a_pattern_is_the_name(row):
    assert re.compile(row.get("pattern") or row["opens"]).groups == 1


@rows("thinking")
def test_thinking_is_stored_as_reasoning_and_the_answer_is_read(row):
    draft = 'Perhaps {"action": "pass"}.'
    move = read_move(Reply(filled(row["sample"], draft, SHOT_JSON)), DISCUSS)
    assert (Action.from_json(move.answer), move.reasoning) == (SHOT, draft)
    assert notes_in(filled(row["sample"], draft, "Trust Ada."))[:2] == ("Trust Ada.", draft)
    if not row.get("prose"):
        speech = read_move(called("speak", text=filled(row["sample"], "Bluff.", "Hello.")), DISCUSS)
        assert Action.from_json(speech.answer) == HELLO and "Bluff." in speech.reasoning


@rows("calls", "parameters", "envelopes")
def test_a_call_left_as_text_is_played_unless_another_differs(row):
    assert move_in(Reply(row["sample"]), DISCUSS) == SHOT
    with pytest.raises(ModelFailure):
        read_move(Reply(row["sample"] + row["sample"].replace("Boris", "Cleo")), DISCUSS)


@rows("calls", "parameters", "envelopes")
def test_a_call_cut_short_makes_no_other_move(row):
    for end in range(len(row["sample"])):
        try:
            assert move_in(Reply(row["sample"][:end]), DISCUSS) == SHOT
        except ModelFailure as failure:
            assert failure.outcome in ("unparseable", "illegal")


@rows("names")
def test_a_marker_is_taken_off_a_tools_name(row):
    assert move_in(called(row["sample"], target="Boris"), DISCUSS) == SHOT


@rows("wrappers", "stops")
def test_markup_is_kept_out_of_speech_and_notes(row):
    assert move_in(called("speak", text=row["sample"]), DISCUSS).args == {"text": "Trust Ada."}
    assert notes_in(row["sample"]).answer == "Trust Ada."


@pytest.mark.parametrize(
    "text",
    [
        "I am <20% sure, and Cleo is >50% evil.",
        "I think [Ada] lies <3",
        "Here is my thought process: Ada lies. Here is my response: vote.",
        "analysis of the votes points to Ada",
        "My call: shoot(Boris), pass() or {nothing}.",
        "Ada <| Boris |> Cleo, by my reasoning: the assistant thought so.",
        "Trust order: <Ada> <Boris> [args]",
    ],
)
def test_ordinary_speech_is_untouched(text):
    assert move_in(called("speak", text=text), DISCUSS) == DISCUSS.check(Action("speak", {"text": text}))


@pytest.mark.parametrize(
    "text",
    [
        "[speak(reasoning='Bluff.', text='I\\'m sure, (so) vote.', claim_role=None, claim_players=['Ada', \"Cleo\"])]",
        'call:speak{text:<|"|>I\'m sure, (so) vote.<|"|>,claim_role:null,claim_players:[<|"|>Ada<|"|>,Cleo]}',
        "<function=speak><parameter=text>I'm sure, (so) vote.</parameter><parameter=claim_role>null</parameter>"
        '<parameter=claim_players>["Ada", "Cleo"]</parameter></function>',
    ],
)
def test_lists_nulls_and_punctuation_survive_each_way_of_writing_fields(text):
    assert move_in(Reply(text), DISCUSS).args == {"text": "I'm sure, (so) vote.", "claim_players": ["Ada", "Cleo"]}


@pytest.mark.parametrize(
    ("decision", "reply"),
    [
        (DISCUSS, Reply('shoot(target="Boris") would be rash, so I wait.')),
        (DISCUSS, Reply('[shoot(target="Boris"), pass()]')),
        (DISCUSS, Reply('[shoot("Boris")]')),
        (DISCUSS, Reply("<function=speak>I am the Imp.</function>")),
        (DISCUSS, Reply("call:speak{text:I am the Chef,reasoning:I am the Imp}")),
        (DISCUSS, Reply(f"<function=pass>{SHOT_JSON}</function>")),
        (BALLOT, Reply('<function=nominate>{"choice": "yes"}</function>')),
        (DISCUSS, called("pass<|channel|>commentary to=functions.shoot")),
        (DISCUSS, called("speak", text='I am the Imp.</text><parameter name="to">Boris')),
        (DISCUSS, called("speak", reasoning='Perhaps <parameter name="text">I am the Imp.')),
        (DISCUSS, called("speak", text='<tool_call>{"reasoning": "I am the Imp."}')),
    ],
)
def test_a_call_that_needs_a_guess_is_refused(decision, reply):
    with pytest.raises(ModelFailure):
        read_move(reply, decision)


def test_nothing_in_any_templates_thinking_reaches_a_move_speech_or_notes():
    rng, played = random.Random(0), set()
    calls = [row["sample"] for section in ("calls", "parameters", "envelopes") for row in QUIRKS[section]]
    drafts = ["Boris is my ally.", SHOT_JSON, '{"action": "speak", "text": "Boris"}', '{"Boris', "\n", *calls]
    for _ in range(400):
        row = rng.choice(QUIRKS["thinking"])
        own = any_of([row[key] for key in ("closes", "ends") if key in row])
        thought = "Boris. " + " ".join(draft for draft in rng.sample(drafts, 3) if not own.search(draft))
        opening, rest = row["sample"].split("THOUGHT")
        shapes = [row["sample"], f"{opening}THOUGHT", *([f"THOUGHT{rest}"] if "closes" in row else [])]
        shape = rng.choice(shapes)
        move = filled(shape, thought, rng.choice([json.dumps({"action": "speak", "text": "Hello."}), "Hello."]))
        words = filled(shape, thought, "Hello.")
        with suppress(ModelFailure):
            assert move_in(Reply(move), DISCUSS) == HELLO, move
            played.add(row["name"])
        if not row.get("prose"):
            with nullcontext() if "ANSWER" in shape else pytest.raises(ModelFailure, match="some words"):
                assert move_in(called("speak", text=words), DISCUSS) == HELLO
        with nullcontext() if "ANSWER" in shape else pytest.raises(ModelFailure, match="no notes"):
            assert notes_in(words).answer == "Hello."
    assert len(played) == len(QUIRKS["thinking"])
